"""Tell the edges of real things from noise and glow."""

from __future__ import annotations

import numpy as np

from ..core.field import Field
from ..core.filters import blur, dilate, erode, morphological_gradient
from ..core.labels import remove_specks
from ..core.stats import noise_level, sample

_LEAST_STEEPNESS = 3.5  # times the lower quartile of the gradient
_LEAST_EDGE = 1.0  # diameters; noise makes shorter ones
_LEAST_VALLEY = 5.0  # standard deviations of the noise
_VALLEY_SHARE = 0.15  # of the range
_VALLEY_RADIUS = 2
_PACKED = 0.05  # the share of deep valleys from which the field is full of nuclei


def find_steep(coarse: np.ndarray, field: Field, steps: np.ndarray) -> np.ndarray:
    """Where the field, shrunk by `steps`, is far steeper than usual.

    Among packed nuclei steep is usual, so a field that is full of valleys counts whole.
    """
    smooth = blur(coarse, 0.6)
    gradient = morphological_gradient(smooth, 1)
    valleys = erode(dilate(smooth, _VALLEY_RADIUS), _VALLEY_RADIUS) - smooth
    valleys = valleys[..., _VALLEY_RADIUS:-_VALLEY_RADIUS, _VALLEY_RADIUS:-_VALLEY_RADIUS]  # a side fakes one
    noise = noise_level(field.image, field.mask, robust=False) / np.sqrt(steps.prod())
    deep = max(_LEAST_VALLEY * noise, _VALLEY_SHARE * np.ptp(np.percentile(sample(smooth, 5000), [2, 98])))
    steep = gradient > _LEAST_STEEPNESS * np.percentile(sample(gradient, 5000), 25)
    steep = remove_specks(steep, _LEAST_EDGE * field.diameter / steps[-1])
    return steep | (np.count_nonzero(valleys > deep) > _PACKED * valleys.size)
