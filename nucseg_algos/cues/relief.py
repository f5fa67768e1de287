"""The landscapes that the watershed divides: low inside nuclei, high between them."""

from __future__ import annotations

from enum import Enum
from typing import Sequence

import numpy as np

from ..core.grid import along, slabs
from ..core.stats import sample

_LARGEST_SQUARE = 2**15 - 1  # two of these add up within 16 bits
_STEEPEST = 99  # percentile; Lin's Gmax, made proof against a few extreme pixels


class Relief(str, Enum):
    WEIGHTED_DISTANCE = "Gradient-weighted distance"
    GRADIENT = "Gradient"
    IMAGE = "The input image"
    NONE = "None: do not split"


def distance_to_background(
    foreground: np.ndarray, spacing: Sequence[float] | np.ndarray, reach: float
) -> np.ndarray:
    """The Euclidean distance in the units of `spacing`, or `reach` where it is further than that.

    Squared distances add up axis by axis. Nuclei are shallow, so trying each shift in turn on
    16-bit integers takes a fraction of the time and memory of scipy's unbounded transform.
    """
    scale = _LARGEST_SQUARE / reach**2
    squared = foreground * np.uint16(_LARGEST_SQUARE)
    for axis, step in enumerate(spacing):
        for part in slabs(squared.shape, across=axis):
            squared[part] = _spread(np.ascontiguousarray(squared[part]), axis, scale * step**2)
    distance = squared * np.float32(1 / scale)
    return np.sqrt(distance, out=distance)


def _spread(source: np.ndarray, axis: int, step_cost: float) -> np.ndarray:
    squared, furthest = source.copy(), int(source.max())
    for shift in range(1, source.shape[axis]):
        cost = round(step_cost * shift**2)
        if shift % 4 == 0:
            furthest = int(squared.max())
        if cost >= furthest:
            break
        moved = source + np.uint16(cost)
        before, after = along(axis, slice(-shift)), along(axis, slice(shift, None))
        np.minimum(squared[before], moved[after], out=squared[before])
        np.minimum(squared[after], moved[before], out=squared[after])
    return squared


def weight_by_gradient(
    distance: np.ndarray, gradient: np.ndarray, foreground: np.ndarray, weight: float = 1.0
) -> np.ndarray:
    """Lin 2003, Eq. 3: distance counts for more where the image is flat. There `weight` is 1."""
    if not foreground.any():
        return distance
    flattest, steepest = np.percentile(sample(gradient[foreground], 20_000), [0, _STEEPEST])
    steepness = (gradient - np.float32(flattest)) / np.float32(max(steepest - flattest, 1e-12))
    return distance * np.exp(np.float32(weight) * (1 - np.clip(steepness, 0, 1)))
