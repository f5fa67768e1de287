"""A Gaussian model of one whole nucleus, fitted to the image's own objects (Lin 2003, Eq. 8-9)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, NamedTuple

import numpy as np

from .features import Feature


class _Prior(NamedTuple):
    logarithmic: bool
    spread: float
    """What the model assumes with no objects to learn from, and the least that it ever assumes."""
    penalty_above: float
    """The share of the usual penalty for lying above the mean."""
    penalty_below: float
    penalty_below_if_cut: float


# Nuclei double before they divide, none is too round or too convex, and a cut one is small for a reason.
_PRIORS = {
    Feature.VOLUME: _Prior(True, 0.35, 0.5, 1, 0.3),
    Feature.TEXTURE: _Prior(True, 0.8, 1, 1, 1),
    Feature.CONVEXITY: _Prior(False, 0.05, 0, 1, 1),
    Feature.SHAPE: _Prior(True, 0.35, 1, 0, 0),
    Feature.CIRCULARITY: _Prior(False, 0.25, 0, 1, 0.3),
    Feature.AREA: _Prior(True, 0.5, 0.5, 1, 0.3),
    Feature.MEAN_RADIUS: _Prior(True, 0.3, 0.5, 1, 0.3),
    Feature.ECCENTRICITY: _Prior(True, 0.5, 1, 0, 0),
}
_PRIOR_CONVEXITY = 0.98
_PRIOR_OBJECTS = 3
_SMALLEST_TRAINING_OBJECT = 0.3  # nuclei
_LOG_FLOOR = 1e-3  # keeps the texture of a flat object finite
TRAINING_FEATURES = (Feature.VOLUME, Feature.CONVEXITY, Feature.CIRCULARITY)


@dataclass(frozen=True)
class ObjectModel:
    features: tuple[Feature, ...]
    mean: np.ndarray
    covariance: np.ndarray
    """Both are of the logarithm, for all features but convexity and circularity."""
    training_count: int
    lenient: bool

    def log_score(self, features: Mapping[Feature, np.ndarray], cut: np.ndarray) -> np.ndarray:
        """The log of Eq. 9, less its constant: 0 for an ideal nucleus, negative otherwise."""
        offset = _matrix(features, self.features) - self.mean
        if self.lenient:
            above, below, below_if_cut = np.array([_PRIORS[each][2:] for each in self.features]).T
            offset *= np.where(offset > 0, above, np.where(cut[:, None], below_if_cut, below))
        return -0.5 * np.einsum("of,fg,og->o", offset, np.linalg.inv(self.covariance), offset)


def select_training_objects(
    features: Mapping[Feature, np.ndarray],
    cut: np.ndarray,
    nucleus_size: float,
    selectivity: float | None = None,
) -> np.ndarray:
    """Which objects look like whole nuclei. None that the border cuts does.

    With a `selectivity`, this is Eq. 8 with that t. Eq. 8 takes the larger half of the objects,
    clusters included; so the default takes the more convex half of all that are not specks.
    """
    chosen = ~cut
    if selectivity is None:
        chosen = chosen & (features[Feature.VOLUME] > _SMALLEST_TRAINING_OBJECT * nucleus_size)
    if not chosen.any():
        return chosen
    criteria = [
        features[each] for each in ([Feature.CONVEXITY] if selectivity is None else TRAINING_FEATURES)
    ]
    limits = [values[chosen].mean() + (selectivity or 0) * values[chosen].std() for values in criteria]
    return chosen & np.all([values >= limit - 1e-9 for values, limit in zip(criteria, limits)], axis=0)


def fit_object_model(
    features: Mapping[Feature, np.ndarray],
    training: np.ndarray,
    nucleus_size: float,
    use: tuple[Feature, ...] = tuple(Feature),
    *,
    lenient: bool = True,
) -> ObjectModel:
    """Learn mean and covariance from the training objects, leaning on a prior where those are few."""
    values = _matrix(features, use)
    prior_mean = (
        np.average(values, axis=0, weights=features[Feature.VOLUME]) if len(values) else np.zeros(len(use))
    )
    known = {Feature.VOLUME: np.log(nucleus_size), Feature.CONVEXITY: _PRIOR_CONVEXITY}
    prior_mean = np.array([known.get(feature, usual) for feature, usual in zip(use, prior_mean)])
    prior = np.diag([_PRIORS[feature].spread ** 2 for feature in use])
    examples = values[training]
    weight = len(examples) + _PRIOR_OBJECTS
    mean = (examples.sum(axis=0) + _PRIOR_OBJECTS * prior_mean) / weight
    covariance = ((examples - mean).T @ (examples - mean) + _PRIOR_OBJECTS * prior) / weight
    covariance += np.diag(np.maximum(np.diag(prior - covariance), 0))
    return ObjectModel(tuple(use), mean, covariance, len(examples), lenient)


def _matrix(features: Mapping[Feature, np.ndarray], use: tuple[Feature, ...]) -> np.ndarray:
    return np.column_stack(
        [np.log(features[each] + _LOG_FLOOR) if _PRIORS[each].logarithmic else features[each] for each in use]
    )
