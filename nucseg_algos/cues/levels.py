"""The local brightness of the background and of the nuclei, and thresholds between the two."""

from __future__ import annotations

import numpy as np

from ..core.filters import dilate, erode, morphological_gradient, wide_blur
from ..core.grid import block_factors, enlarge, shrink
from ..core.stats import sample, weighted_quantile

# In diameters.
_OPENING_RADIUS = 2.0
_BACKGROUND_BLUR = 0.6
_RIM = 0.07
_NUCLEUS_REACH = 0.3
_SURROUND_REACH = 0.5

_FAINTEST_EDGE = 0.09  # of the typical nucleus's brightness
_NOISE_MARGIN = 3.0  # standard deviations
_FAR_AWAY = 1e-3  # the local share of pixels below which a mean falls back on the typical value


def estimate_background(image: np.ndarray, width: np.ndarray) -> np.ndarray:
    """A smoothed grey opening, four nuclei wide. `width` is a nucleus's, along each axis."""
    factors = block_factors(1, 4, 1 / width)
    radius = np.round(_OPENING_RADIUS * width / factors).astype(int)
    coarse = shrink(image, factors)
    # An opening cuts off the top of a slope at the image's side, so the slope is taken out first.
    slope = _fit_plane(dilate(erode(coarse, radius), radius))
    opened = dilate(erode(coarse - slope, radius), radius)
    return enlarge(wide_blur(opened, _BACKGROUND_BLUR * width / factors) + slope, factors, image.shape)


def _fit_plane(image: np.ndarray) -> np.ndarray:
    """The least-squares tilt along y and x. On a full grid, the two are independent."""
    plane = np.zeros(image.shape[-2:], np.float32)
    for axis, places in ((-2, np.arange(image.shape[-2])[:, None]), (-1, np.arange(image.shape[-1]))):
        ramp = places - places.mean()
        if image.shape[axis] > 1:
            plane += ramp * (np.mean(image * ramp) / np.mean(ramp**2))
    return plane


def edge_thresholds(
    signal: np.ndarray,
    rough: np.ndarray,
    valid: np.ndarray | None,
    width: np.ndarray,
    noise: float,
    edge_level: float,
) -> np.ndarray:
    """Move `rough` thresholds to `edge_level` of the way from the surround up to each nucleus.

    One threshold for a neighbourhood swells its bright nuclei and shrinks its dim ones.
    """
    inside = signal > rough if valid is None else (signal > rough) & valid
    if not inside.any():
        return rough
    typical = _typical_brightness(signal, inside)
    rim = np.round(_RIM * width).astype(int)
    rim[-2:] = np.maximum(rim[-2:], 1)
    # The rim has a small say, for the sake of objects too thin to have a core.
    core = erode(inside, rim) + np.float32(0.02) * inside
    nucleus = _local_mean(signal, core, _NUCLEUS_REACH * width, typical)
    surround = _local_mean(signal, ~dilate(inside, rim), _SURROUND_REACH * width, 0.0)
    least = max(_FAINTEST_EDGE * typical, _NOISE_MARGIN * noise)
    return surround + np.maximum(edge_level * (nucleus - surround), least)


def _typical_brightness(signal: np.ndarray, inside: np.ndarray) -> float:
    """The median where edges are sharp, so that neither haze nor a few glaring objects set it."""
    pixels = sample(np.flatnonzero(inside), 10_000)
    values = signal.take(pixels)
    return float(weighted_quantile(values, morphological_gradient(signal, 1).take(pixels) ** 2 / values, 0.5))


def _local_mean(values: np.ndarray, weights: np.ndarray, sigma: np.ndarray, far: float) -> np.ndarray:
    return (wide_blur(values * weights, sigma) + _FAR_AWAY * far) / (wide_blur(weights, sigma) + _FAR_AWAY)
