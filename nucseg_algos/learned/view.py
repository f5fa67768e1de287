"""The field as the network sees it: nuclei of one size, background 0, a typical nucleus 1."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from ..core.field import Field
from ..core.filters import dilate, morphological_gradient
from ..core.grid import enlarge, resample, shrink
from ..core.stats import flicker_level, noise_level, sample, weighted_quantile
from ..cues.levels import estimate_background

WORKING_DIAMETER = 20.0  # pixels
KNEE = 0.3  # of a typical nucleus; brighter values are compressed like a logarithm
_LEAST_BRIGHTNESS = 8.0  # standard deviations of the noise, so that an empty field stays dark
_NOISE_MARGIN = 5.0
_FLICKER_TO_NOISE = 0.9
_FAINTEST = 1e-3  # of the image's range


@dataclass(frozen=True)
class View:
    image: np.ndarray
    """Resampled, in the field's units."""
    background: np.ndarray
    brightness: float
    noise: float
    """Over the brightness, at half the view's resolution."""
    valid: np.ndarray | None
    factors: tuple[float, ...]
    """Pixels of the field for each of the view."""

    @functools.cached_property
    def signal(self) -> np.ndarray:
        return (self.image - self.background) / np.float32(self.brightness)


def working_view(field: Field) -> View:
    factors = tuple(float(width) / WORKING_DIAMETER for width in field.width)
    image, halves = resample(field.image, factors), (2,) * field.image.ndim
    coarse = shrink(image, halves)
    mask = None if field.mask is None else resample(field.mask, factors) > 0.5
    valid = None if mask is None else mask[::2, ::2]
    background = estimate_background(coarse, np.full(image.ndim, WORKING_DIAMETER / 2))
    signal, noise = coarse - background, noise_level(coarse, valid, lag=2)
    # An opening runs along the bottom of the noise.
    background += np.float32(min(2 * noise, np.percentile(signal[::2, ::2], 25)))
    signal = coarse - background
    noise = max(noise, noise_level(field.image, field.mask, robust=False) / max(2 * factors[-1], 1))
    peak = dilate(signal, 2)
    bright = peak > max(_NOISE_MARGIN * noise, _FAINTEST)
    pixels = sample(np.flatnonzero(bright if valid is None else bright & valid), 5000)
    # Sharp edges vote for the brightness beside them; haze has none, and glare no more than its share.
    peak, step = peak.take(pixels), morphological_gradient(signal, 1).take(pixels)
    typical = float(weighted_quantile(peak, step**2 / peak**1.25, 0.5)) if len(pixels) else 0.0
    brightness = max(typical, _LEAST_BRIGHTNESS * noise, _FAINTEST)
    noise = max(noise, _FLICKER_TO_NOISE * flicker_level(field.image, field.mask))
    return View(
        image, enlarge(background, halves, image.shape), brightness, noise / brightness, mask, factors
    )
