"""Find nuclei with the shipped network."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Sequence

import numpy as np

from .core.checks import require_range
from .core.diameter import SMALLEST_ESTIMATE
from .core.field import Field, prepare_field
from .core.grid import enlarge, enlarge_labels
from .core.labels import keep_objects, object_sizes, touches_border, typical_diameter
from .learned.objects import find_objects
from .learned.predict import Cues, full_size_logit, predict_cues
from .learned.view import WORKING_DIAMETER, working_view
from .learned.weights import Weights, load_weights
from .quality.confidence import quality_features, quality_scores

_TOLERATED_SIZE_ERROR = 1.35
_DIAMETER_RANGE = (SMALLEST_ESTIMATE, 400.0)  # pixels, for an estimate


@dataclass(frozen=True)
class IdentifyOptions:
    """The parameters of `identify_nuclei`."""

    discard_border: bool = False
    """Drop the objects that the image's side or the mask's edge cuts."""
    least_quality: float = 0.5
    """Objects of a lower quality are dropped."""
    single_quality: float = 0.9
    """Objects of at least this quality are trusted as one whole nucleus."""
    weights: str | Path | None = None
    """A file from `python -m training`, in place of the shipped weights."""

    def __post_init__(self) -> None:
        require_range(self.least_quality, 0, 1, "least quality of an object")
        require_range(self.single_quality, 0, 1, "least quality of a single nucleus")


@dataclass(frozen=True)
class Identification:
    labels: np.ndarray
    """0 is background, then 1..n without gaps."""
    quality: np.ndarray
    """For each object, the chance that it matches one whole nucleus."""
    single: np.ndarray
    diameter: float
    weights_name: str
    quality_features: np.ndarray
    """What the quality was judged from, one row an object."""
    with_border: np.ndarray | None
    """The labels before border objects were dropped, if they were."""
    _logit: np.ndarray
    _cues: Cues
    _field: Field

    @property
    def doubtful_share(self) -> float:
        """Of the objects, those that are not single; 0 if there are none."""
        return float(np.mean(~self.single)) if len(self.single) else 0.0

    @property
    def foreground(self) -> np.ndarray:
        """The network's mask, before any object was dropped."""
        return self._field.masked(self._logit > 0)

    @property
    def relief(self) -> np.ndarray:
        """0 at the centres of nuclei, and 1 at their edges and outside."""
        return enlarge(1 - self._cues.distance, self._cues.view.factors, self.labels.shape)


class _Pass(NamedTuple):
    cues: Cues
    labels: np.ndarray
    """At the resolution of the cues."""
    features: np.ndarray
    quality: np.ndarray


def identify_nuclei(
    image: Any,
    *,
    diameter: float | None = None,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    options: IdentifyOptions = IdentifyOptions(),
) -> Identification:
    """Find the nuclei in a 2D image, and say how far each can be trusted.

    `diameter` is in pixels, and is estimated unless given. Pixels where `mask` is false are ignored.

    >>> from nucseg_algos.simulation import simulate_field
    >>> field = simulate_field((200, 200), seed=0)
    >>> bool(identify_nuclei(field.image).labels.max() == field.labels.max())
    True
    """
    weights = load_weights(options.weights)
    field = prepare_field(image, diameter=diameter, spacing=spacing, mask=mask, dimensions=(2,))
    found = _one_pass(field, weights)
    if diameter is None and found.labels.any():
        error = typical_diameter(found.labels) / WORKING_DIAMETER
        if abs(np.log(error)) > np.log(_TOLERATED_SIZE_ERROR):
            field = replace(
                field, diameter=round(float(np.clip(error * field.diameter, *_DIAMETER_RANGE)), 1)
            )
            found = _one_pass(field, weights)

    logit = full_size_logit(found.cues, field)
    labels = enlarge_labels(found.labels, found.cues.view.factors, field.masked(logit > 0))
    sizes = object_sizes(labels)
    keep = (sizes > 0) & (found.quality[: len(sizes)] >= options.least_quality)
    with_border = None
    if options.discard_border:
        with_border = keep_objects(labels, keep)
        keep &= ~touches_border(labels, len(sizes), field.mask)
    kept = np.flatnonzero(keep)
    return Identification(
        labels=labels if keep.all() else keep_objects(labels, keep),
        quality=found.quality[kept],
        single=found.quality[kept] >= options.single_quality,
        diameter=field.diameter,
        weights_name=weights.name,
        quality_features=found.features[kept],
        with_border=with_border,
        _logit=logit,
        _cues=found.cues,
        _field=field,
    )


def _one_pass(field: Field, weights: Weights) -> _Pass:
    view = working_view(field)
    cues = predict_cues(view, weights)
    labels = find_objects(cues)
    features = quality_features(labels, cues, view.valid)
    return _Pass(cues, labels, features, quality_scores(features, weights))
