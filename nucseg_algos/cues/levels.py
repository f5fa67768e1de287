"""The local brightness of the background and of the nuclei, and thresholds between the two."""

from __future__ import annotations

import numpy as np

from ..core.filters import dilate, erode, morphological_gradient, wide_blur
from ..core.grid import along, block_factors, enlarge, shrink
from ..core.stats import sample, weighted_quantile

# In diameters.
_OPENING_RADIUS = 2.0
_BACKGROUND_BLUR = 0.6
_RIM = 0.07
_NUCLEUS_REACH = 0.3
_SURROUND_REACH = 0.5

_HEADROOM = 1.5  # over the pixels nearby
_VERY_BRIGHT = 2.5  # times the common nucleus
_FAINTEST_EDGE = 0.09  # of the typical nucleus's brightness
_NOISE_MARGIN = 3.0  # standard deviations
_FAR_AWAY = 1e-3  # the local share of pixels below which a mean falls back on the typical value


def estimate_background(image: np.ndarray, width: np.ndarray) -> np.ndarray:
    """A smoothed grey opening, four nuclei wide. `width` is a nucleus's, along each axis."""
    factors, coarse, radius = _coarse(image, width)
    # Smoothing would flatten a slope at the image's side, so the slope is taken out first.
    slope = _fit_trend(_opened(coarse, radius), degree=1)
    smooth = wide_blur(_opened(coarse - slope, radius), _BACKGROUND_BLUR * width / factors)
    return enlarge(smooth + slope, factors, image.shape)


def background_trend(plane: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Only the tilt and the bend that uneven light gives the background."""
    factors, coarse, radius = _coarse(plane, width)
    return enlarge(_fit_trend(_opened(coarse, radius), degree=2), factors, plane.shape)


def _coarse(image: np.ndarray, width: np.ndarray) -> tuple[tuple[int, ...], np.ndarray, np.ndarray]:
    """The block size, the image in blocks, and the opening's radius."""
    factors = block_factors(1, 4, 1 / width)
    return factors, shrink(image, factors), np.round(_OPENING_RADIUS * width / factors).astype(int)


def _opened(image: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """The window may hang over one side, or it would cut off the top of a slope there."""
    openings = []
    for axis in (image.ndim - 2, image.ndim - 1):
        pads, overhang = [(0, 0)] * image.ndim, radius[axis]
        pads[axis] = (overhang, overhang)
        opened = dilate(erode(np.pad(image, pads, "edge"), radius), radius)
        openings.append(opened[along(axis, slice(overhang, overhang + image.shape[axis]))])
    return np.maximum(*openings)


def _fit_trend(image: np.ndarray, degree: int) -> np.ndarray:
    """The least-squares polynomial along y plus that along x. On a full grid, all terms are independent."""
    trend = np.zeros(image.shape[-2:], np.float32)
    for axis, shape in ((-2, (-1, 1)), (-1, (1, -1))):
        ramp = np.linspace(-1, 1, image.shape[axis])
        profile = np.moveaxis(image, axis, 0).reshape(len(ramp), -1).mean(axis=1)
        for term in (ramp, ramp**2 - np.mean(ramp**2))[: min(degree, len(ramp) - 1)]:
            trend += (term * np.sum(profile * term) / np.sum(term**2)).reshape(shape)
    return trend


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
    typical, common = _brightness_levels(signal, inside)
    rim = np.round(_RIM * width).astype(int)
    rim[-2:] = np.maximum(rim[-2:], 1)
    # The rim has a small say, for the sake of objects too thin to have a core.
    core = erode(inside, rim) + np.float32(0.02) * inside
    nucleus = _local_mean(signal, core, _NUCLEUS_REACH * width, typical)
    # A dim nucleus beside a very bright one must not take its level.
    nucleus = np.minimum(nucleus, np.maximum(_HEADROOM * dilate(signal, rim), _VERY_BRIGHT * common))
    surround = _local_mean(signal, ~dilate(inside, rim), _SURROUND_REACH * width, 0.0)
    least = max(_FAINTEST_EDGE * typical, _NOISE_MARGIN * noise)
    return surround + np.maximum(edge_level * (nucleus - surround), least)


def _brightness_levels(signal: np.ndarray, inside: np.ndarray) -> tuple[float, float]:
    """Two medians where edges are sharp, so that haze sets neither. The first favours bright nuclei."""
    pixels = sample(np.flatnonzero(inside), 10_000)
    values, steps = signal.take(pixels), morphological_gradient(signal, 1).take(pixels)
    typical, common = (float(weighted_quantile(values, steps**2 / values**power, 0.5)) for power in (1, 2))
    return typical, common


def _local_mean(values: np.ndarray, weights: np.ndarray, sigma: np.ndarray, far: float) -> np.ndarray:
    return (wide_blur(values * weights, sigma) + _FAR_AWAY * far) / (wide_blur(weights, sigma) + _FAR_AWAY)
