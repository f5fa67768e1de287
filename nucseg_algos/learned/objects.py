"""From the network's cues to objects, by the watershed and merging that all methods share."""

from __future__ import annotations

import numpy as np

from ..core.filters import blur, morphological_gradient
from ..core.grid import shrink
from ..core.labels import find_runs, keep_objects, relabel
from ..core.stats import sample
from ..regions.graph import region_graph
from ..regions.merge_depth import merge_by_depth
from ..regions.watershed import watershed
from .predict import Cues
from .view import View

_RELIEF_SMOOTHING = 0.7  # working pixels
_MAX_DEPTH = 0.28  # of a nucleus's central distance; shallower basins are not nuclei of their own
_LEAST_AREA = 8  # working pixels
_LEAST_CONTRAST = 2.5  # standard deviations of the noise
_LEAST_STEEPNESS = 3.5  # times the lower quartile of the view's gradient


def find_objects(cues: Cues) -> np.ndarray:
    """Labels 1..n, at the resolution of the cues."""
    view, relief = cues.view, -blur(cues.distance, _RELIEF_SMOOTHING)
    basins = watershed(relief, cues.logit > 0 if view.valid is None else (cues.logit > 0) & view.valid)
    owner = merge_by_depth(basins, relief, region_graph(basins, relief, relief), _MAX_DEPTH, _LEAST_AREA)
    labels = relabel(basins, np.unique(owner, return_inverse=True)[1] + 1)
    real = _stands_out(labels, view)
    return labels if real.all() else keep_objects(labels, real)


def _stands_out(labels: np.ndarray, view: View) -> np.ndarray:
    """In an empty field, the network's input is magnified noise or glow, in which it can see things."""
    pixels, starts, area = find_runs(labels).pixels(labels.shape)
    brightness = np.add.reduceat(view.signal.take(pixels), starts) / area
    gradient = morphological_gradient(blur(shrink(view.image, (2,) * labels.ndim), 0.7), 1)
    steepest = np.maximum.reduceat(
        gradient[tuple(axis // 2 for axis in np.unravel_index(pixels, labels.shape))], starts
    )
    has_edge = steepest > _LEAST_STEEPNESS * np.percentile(sample(gradient, 5000), 25)
    return (area >= _LEAST_AREA) & (brightness > _LEAST_CONTRAST * view.noise) & has_edge
