"""A Gaussian model of one whole nucleus, fitted to the image's own objects (Lin 2003, Eq. 8-9)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .table import RegionTable

# Log size and convexity: what the model assumes with no objects to learn from, and its least spread.
_PRIOR_CONVEXITY = 0.98
_PRIOR_SPREAD = np.array([0.35, 0.05])
_PRIOR_OBJECTS = 3
_SMALLEST_TRAINING_OBJECT = 0.3  # nuclei
# Share of the usual penalty: nuclei double before they divide, and a cut one is small for a reason.
_OVERSIZE_PENALTY = 0.5
_CUT_PENALTY = 0.3


@dataclass(frozen=True)
class ObjectModel:
    mean: np.ndarray
    spread: np.ndarray
    training_count: int

    def log_score(self, regions: RegionTable) -> np.ndarray:
        """The log of Eq. 9, less its constant: 0 for an ideal nucleus, negative otherwise."""
        size, convexity = ((_features(regions) - self.mean) / self.spread).T
        size = size * np.where(size > 0, _OVERSIZE_PENALTY, np.where(regions.cut, _CUT_PENALTY, 1))
        return -0.5 * (size**2 + np.minimum(convexity, 0) ** 2)


def fit_object_model(regions: RegionTable, nucleus_size: float) -> ObjectModel:
    """Learn from the regions that look whole, and lean on a prior when those are few."""
    features = _features(regions)
    whole = ~regions.cut & (regions.size > _SMALLEST_TRAINING_OBJECT * nucleus_size)
    if whole.any():
        whole &= features[:, 1] >= features[whole, 1].mean()
    training = features[whole]
    weight = len(training) + _PRIOR_OBJECTS
    mean = (
        training.sum(axis=0) + _PRIOR_OBJECTS * np.array([np.log(nucleus_size), _PRIOR_CONVEXITY])
    ) / weight
    variance = (((training - mean) ** 2).sum(axis=0) + _PRIOR_OBJECTS * _PRIOR_SPREAD**2) / weight
    return ObjectModel(mean, np.maximum(np.sqrt(variance), _PRIOR_SPREAD), len(training))


def _features(regions: RegionTable) -> np.ndarray:
    return np.column_stack([np.log(regions.size), np.minimum(regions.convexity, 1.05)])
