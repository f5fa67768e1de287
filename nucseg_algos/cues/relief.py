"""The landscapes that the watershed divides: low inside nuclei, high between them."""

from __future__ import annotations

from enum import Enum
from typing import Sequence

import numpy as np
from scipy import ndimage

from ..core.stats import sample

_STEEPEST = 99  # percentile; Lin's Gmax, made proof against a few extreme pixels


class Relief(str, Enum):
    WEIGHTED_DISTANCE = "Gradient-weighted distance"
    GRADIENT = "Gradient"


def distance_to_background(foreground: np.ndarray, spacing: Sequence[float]) -> np.ndarray:
    """The exact Euclidean distance, in the units of `spacing`."""
    if foreground.all():
        return distance_to_background(np.pad(foreground, 1), spacing)[(slice(1, -1),) * foreground.ndim]
    nearest = ndimage.distance_transform_edt(foreground, spacing, return_distances=False, return_indices=True)
    squared = np.zeros(foreground.shape, np.float32)
    for there, here, step in zip(nearest, np.ogrid[tuple(map(slice, foreground.shape))], spacing):
        offset = np.subtract(there, here, dtype=np.float32)
        offset *= np.float32(step)
        squared += offset * offset
    return np.sqrt(squared, out=squared)


def weight_by_gradient(
    distance: np.ndarray, gradient: np.ndarray, foreground: np.ndarray, weight: float = 1.0
) -> np.ndarray:
    """Lin 2003, Eq. 3: distance counts for more where the image is flat. There `weight` is 1."""
    if not foreground.any():
        return distance
    flattest, steepest = np.percentile(sample(gradient[foreground], 20_000), [0, _STEEPEST])
    steepness = (gradient - np.float32(flattest)) / np.float32(max(steepest - flattest, 1e-12))
    return distance * np.exp(np.float32(weight) * (1 - np.clip(steepness, 0, 1)))
