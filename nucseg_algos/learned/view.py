"""The field as the network sees it: nuclei of one size, background 0, a typical nucleus 1."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from ..core.blocks import Window, window_shape, window_start
from ..core.field import Field
from ..core.filters import dilate, morphological_gradient
from ..core.grid import enlarge, resample
from ..core.stats import noise_level, sample, weighted_quantile
from ..cues.levels import estimate_background
from ..cues.steepness import find_steep

WORKING_WIDTH = {2: (20.0, 20.0), 3: (10.0, 14.0, 14.0)}  # of the typical nucleus, in pixels along each axis
FINEST_DETAIL = {2: 3.0, 3: 1.7}  # pixels for each working pixel, on which outlines were trained
KNEE = 0.3  # of a typical nucleus; brighter values are compressed like a logarithm
DARKEST = 0.01  # of a typical nucleus; the least signal of which a logarithm is taken
_LARGEST_OVERVIEW = 16_000_000  # pixels
_LEAST_BRIGHTNESS = 8.0  # standard deviations of the noise, so that an empty field stays dark
_NOISE_MARGIN = 5.0
_FAINTEST = 1e-3  # of the image's range


@dataclass(frozen=True)
class Survey:
    """What is measured once for the whole field, on an overview at about half the working resolution."""

    field: Field
    factors: np.ndarray
    """Pixels of the field for each working pixel."""
    coarseness: np.ndarray
    """Working pixels for each of the overview."""
    background: np.ndarray
    edges: np.ndarray
    """Where the overview has edges that neither noise nor glow can make."""
    brightness: float
    noise: float
    """Over the brightness, in the overview."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the working grid."""
        return tuple(np.ceil(self.field.image.shape / self.factors).astype(int).tolist())

    def view(self, window: Window) -> View:
        mask = self.field.mask
        valid = None if mask is None else resample(mask, self.factors, window) > 0.5
        return View(self, window, resample(self.field.image, self.factors, window), valid)


@dataclass(frozen=True)
class View:
    """A window of the working grid."""

    survey: Survey
    window: Window
    image: np.ndarray
    """In the field's units."""
    valid: np.ndarray | None

    @functools.cached_property
    def signal(self) -> np.ndarray:
        survey, window = self.survey, self.window
        background = enlarge(survey.background, survey.coarseness, window_shape(window), window_start(window))
        return (self.image - background) / np.float32(survey.brightness)

    def is_edge(self, pixels: np.ndarray) -> np.ndarray:
        """For flat indices."""
        survey, places = self.survey, np.unravel_index(pixels, self.image.shape)
        cells = [
            (np.arange(part.start, part.stop) / step).astype(int).clip(max=side - 1)[place]
            for part, step, side, place in zip(self.window, survey.coarseness, survey.edges.shape, places)
        ]
        return survey.edges[tuple(cells)]


def survey_field(field: Field) -> Survey:
    factors = field.width / WORKING_WIDTH[field.image.ndim]
    steps = np.maximum(2 * factors, 1)
    steps[-2:] *= np.sqrt(max(field.image.size / steps.prod() / _LARGEST_OVERVIEW, 1))
    overview = resample(field.image, steps)
    valid = None if field.mask is None else resample(field.mask, steps) > 0.5
    background, noise = (
        estimate_background(overview, field.width / steps),
        noise_level(overview, valid, lag=2),
    )
    signal = overview - background
    # An opening runs along the bottom of the noise.
    floor = np.float32(min(2 * noise, np.percentile(sample(signal, 10_000), 25)))
    background += floor
    signal -= floor
    noise = max(noise, noise_level(field.image, field.mask, robust=False) / np.sqrt(steps.prod()))
    brightness = max(_typical_brightness(signal, valid, noise), _LEAST_BRIGHTNESS * noise, _FAINTEST)
    edges = find_steep(overview, field, steps)
    noise = max(noise, field.flicker)
    return Survey(field, factors, steps / factors, background, edges, brightness, noise / brightness)


def _typical_brightness(signal: np.ndarray, valid: np.ndarray | None, noise: float) -> float:
    """Sharp edges vote for the brightness beside them; haze has none, and glare no more than its share."""
    peak = dilate(signal, (1, 2, 2)[-signal.ndim :])
    bright = peak > max(_NOISE_MARGIN * noise, _FAINTEST)
    pixels = sample(np.flatnonzero(bright if valid is None else bright & valid), 5000)
    peak, step = peak.take(pixels), morphological_gradient(signal, (0, 1, 1)[-signal.ndim :]).take(pixels)
    return float(weighted_quantile(peak, step**2 / peak**1.25, 0.5)) if len(pixels) else 0.0
