"""Tell nuclei from the other things that pass a threshold."""

from __future__ import annotations

import numpy as np

from ..core.filters import erode
from ..core.labels import object_sizes, touches_border

_CUT_ALLOWANCE = 0.4  # of the least size, for an object that the border cuts
# Of the image's median: an outline is haze if it is both this faint and this soft.
_FAINT = 0.4
_SOFT = 0.85
_VERY_SOFT = 0.6


def large_enough(labels: np.ndarray, least_size: float, mask: np.ndarray | None) -> np.ndarray:
    """For the labels 1..max, whether the object reaches `least_size` pixels."""
    sizes = object_sizes(labels)
    cut = touches_border(labels, len(sizes), mask)
    return (sizes > 0) & (sizes >= np.where(cut, _CUT_ALLOWANCE, 1) * least_size)


def has_outline(
    labels: np.ndarray, image: np.ndarray, gradient: np.ndarray, width: np.ndarray, least_size: float
) -> np.ndarray:
    """For the labels 1..max, whether the object ends in an edge like the others', as haze does not.

    A dim nucleus passes, since its edge is steep for its height.
    """
    sizes, inside = object_sizes(labels), labels > 0
    rim = np.flatnonzero(inside & ~erode(inside, 1))
    owner = labels.take(rim) - 1
    length = np.bincount(owner, None, len(sizes))
    reference = (length > 0) & (sizes >= least_size)
    if not reference.any():
        return np.ones(len(sizes), bool)

    def rim_mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values.take(rim), len(sizes)) / np.maximum(length, 1)

    steepness = rim_mean(gradient)
    brightness = np.bincount(labels[inside] - 1, image[inside], len(sizes)) / np.maximum(sizes, 1)
    height = brightness - rim_mean(erode(image, np.ceil(0.12 * width).astype(int)))
    sharpness = steepness / np.maximum(height, 1e-9)
    faint = steepness < _FAINT * np.median(steepness[reference])
    soft = sharpness < np.where(faint, _SOFT, _VERY_SOFT) * np.median(sharpness[reference])
    return ~soft | (length == 0)
