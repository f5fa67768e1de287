"""The foreground of a stack (Lin 2003): threshold, removal of specks and holes, opening."""

from __future__ import annotations

from enum import Enum
from typing import Sequence

import numpy as np

from ..core.filters import blur, dilate, wide_blur
from ..core.grid import block_factors, enlarge, shrink
from ..core.labels import ball_size, fill_small_holes, nucleus_size, remove_specks
from ..core.stats import noise_level, otsu_threshold, sample
from .levels import background_trend
from .relief import distance_to_background

_SAMPLES = 100_000
_WORKING_DIAMETER = 12  # blocks
_LEAST_SMOOTHING = (0, 0.7, 0.7)  # blocks; with less, the counts of a few photons show no noise level
# In diameters.
_SMOOTHING = 0.05
_TRIAL_SURROUND = 0.5
_GAP, _SHELL = 0.12, 0.35
# Haze is the brightness of the shell round the nuclei, over theirs. The more there is, the
# narrower the surround that is subtracted. A narrow one in a clear stack would shrink the nuclei.
_HAZE_RANGE = (0.09, 0.17)
_SURROUND_RANGE = (0.8, 0.25)
_SPARSE = 0.005
_LOWEST_EDGE = 0.3  # of the foreground's median
_NOISE_MARGIN = 2.5  # standard deviations
_LEAST_CONTRAST = 5.0
_LARGEST_SPECK = 0.05  # nuclei
_LARGEST_HOLE = 0.5  # of a nucleus's cross-section


class StackThreshold(str, Enum):
    LOCAL_CONTRAST = "Local contrast"
    OTSU = "Global Otsu (Lin)"


def threshold_stack(
    stack: np.ndarray,
    width: np.ndarray,
    valid: np.ndarray | None,
    method: StackThreshold,
    flicker: float = 0.0,
) -> np.ndarray:
    """Where the nuclei are. `width` is a typical one's, in voxels along each axis."""
    if method is StackThreshold.OTSU:
        foreground = stack > otsu_threshold(_sampled(stack, valid))
    else:
        foreground = _threshold_contrast(stack, width, valid, flicker)
    return foreground if valid is None else foreground & valid


def remove_specks_and_holes(foreground: np.ndarray, diameter: float, spacing: Sequence[float]) -> np.ndarray:
    """Holes are filled slice by slice: a nucleolus often opens to the background along z."""
    largest = _LARGEST_HOLE * ball_size(diameter, spacing[1:])
    filled = np.array([fill_small_holes(plane, largest) if plane.any() else plane for plane in foreground])
    return remove_specks(filled, _LARGEST_SPECK * nucleus_size(diameter, spacing, foreground.shape))


def open_with_ball(foreground: np.ndarray, radius: float, spacing: Sequence[float]) -> np.ndarray:
    """The morphological opening by a ball of `radius` xy pixels, however coarse the slices are."""
    reach, limit = radius + 1, radius + 0.01
    core = distance_to_background(foreground, spacing, reach) > limit
    return distance_to_background(~core, spacing, reach) <= limit


def _threshold_contrast(
    stack: np.ndarray, width: np.ndarray, valid: np.ndarray | None, flicker: float
) -> np.ndarray:
    """Otsu's threshold of the root of the brightness above the surround."""
    factors = block_factors(1, _WORKING_DIAMETER, 1 / width)
    blocks = width / factors
    usable = None if valid is None else shrink(valid, factors) > 0.5
    smooth = blur(shrink(stack, factors), np.maximum(_SMOOTHING * blocks, _LEAST_SMOOTHING))
    noise = noise_level(smooth, usable, lag=2)
    smooth -= background_trend(smooth.min(axis=0), blocks[1:])
    haze = _haze(smooth, blocks, usable)
    contrast = wide_blur(smooth, np.interp(haze, _HAZE_RANGE, _SURROUND_RANGE) * blocks)
    np.subtract(smooth, contrast, out=contrast)
    threshold = max(_root_otsu(contrast, usable), _NOISE_MARGIN * noise)
    above = contrast[contrast > threshold]
    if not len(above) or above.mean() < max(_LEAST_CONTRAST * noise, flicker):
        return np.zeros(stack.shape, bool)
    if (
        np.count_nonzero(above >= _LEAST_CONTRAST * noise) < _SPARSE * contrast.size
    ):  # Otsu's method then divides the noise, and nuclei would swell
        threshold = max(threshold, _LOWEST_EDGE * float(np.median(above[above >= _LEAST_CONTRAST * noise])))
    return enlarge(contrast, factors, stack.shape) > threshold


def _haze(smooth: np.ndarray, width: np.ndarray, valid: np.ndarray | None) -> float:
    contrast = smooth - wide_blur(smooth, _TRIAL_SURROUND * width)
    nuclei = contrast > _root_otsu(contrast, valid)
    shell = dilate(nuclei, np.maximum(np.round(_SHELL * width), 1).astype(int))
    shell &= ~dilate(nuclei, np.round(_GAP * width).astype(int))
    if valid is not None:
        nuclei, shell = nuclei & valid, shell & valid
    if not (shell.any() and nuclei.any()):
        return 0.0
    dark = np.percentile(_sampled(smooth, valid), 10)
    return float((smooth[shell].mean() - dark) / max(smooth[nuclei].mean() - dark, 1e-9))


def _root_otsu(contrast: np.ndarray, valid: np.ndarray | None) -> float:
    return otsu_threshold(np.sqrt(np.maximum(_sampled(contrast, valid), 0))) ** 2


def _sampled(values: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    picked = sample(values, _SAMPLES)
    return picked if valid is None else picked[sample(valid, _SAMPLES)]
