"""Find the dark seams where nuclei meet."""

from __future__ import annotations

import numpy as np

from ..core.filters import blur, dilate, erode
from ..core.grid import block_factors, enlarge, shrink

_WORKING_DIAMETER = 14  # blocks
# In diameters.
_SEAM_SIGMA = 0.05
_SEAM_RADIUS = 0.1
_NECK_SIGMA = 0.2
_BACKGROUND_RADIUS = 0.5

_CURVATURE_TO_DEPTH = 4.0  # for a valley as wide as the filter
_PIT_PENALTY = 4.0
# How far the depth may exceed what the closing and the wide filter see of it.
_CLOSING_SLACK = 4.0
_NECK_SLACK = 8.0
_DEEPEST = 0.3  # of the banks' height above the background


def seam_depth(image: np.ndarray, diameter: float, gain: float) -> np.ndarray:
    """How much darker each pixel of a 2D image would be, were its seams `gain` times as deep.

    A seam is a narrow valley. Curvature along it tells it from a round nucleolus; a closing,
    from the foot of a lone nucleus; and a wide filter that still sees a neck, from chromatin.
    """
    factors = block_factors(diameter, _WORKING_DIAMETER, (1, 1))
    width = diameter / factors[0]
    coarse = shrink(image, factors)
    across, along = _curvatures(coarse, _SEAM_SIGMA * width)
    valley = _CURVATURE_TO_DEPTH * (across - _PIT_PENALTY * np.maximum(along, 0))
    radius = max(1, round(_SEAM_RADIUS * width))
    enclosed = erode(dilate(coarse, radius), radius) - coarse
    neck = _curvatures(coarse, _NECK_SIGMA * width)[0]
    seam = np.minimum(valley, np.minimum(_CLOSING_SLACK * enclosed, _NECK_SLACK * neck))
    height = coarse - erode(coarse, round(_BACKGROUND_RADIUS * width))
    depth = np.minimum((gain - 1) * seam, height - _DEEPEST * (height + enclosed))
    return enlarge(np.maximum(depth, 0), factors, image.shape)


def _curvatures(image: np.ndarray, sigma: float) -> tuple[np.ndarray, np.ndarray]:
    """The larger and the smaller eigenvalue of the Hessian, times sigma squared."""
    padded = np.pad(blur(image, sigma) * np.float32(sigma**2), 1, mode="edge")
    twice = 2 * padded[1:-1, 1:-1]
    yy = padded[2:, 1:-1] + padded[:-2, 1:-1] - twice
    xx = padded[1:-1, 2:] + padded[1:-1, :-2] - twice
    xy = (padded[2:, 2:] + padded[:-2, :-2] - padded[2:, :-2] - padded[:-2, 2:]) / 4
    mean, spread = (yy + xx) / 2, np.sqrt(((yy - xx) / 2) ** 2 + xy**2)
    return mean + spread, mean - spread
