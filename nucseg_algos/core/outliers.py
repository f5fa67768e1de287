"""Hot pixels, dust and glare, which would otherwise set every scale."""

from __future__ import annotations

import numpy as np

from .filters import dilate
from .grid import along
from .stats import noise_level, sample

_CONTENT = 8.0  # standard deviations of the noise, by which something real stands out
_GLARE = 15.0  # times the image's bright parts
_EDGE_LAG, _EDGE_SHARE = 12, 0.01  # pixels, and the share of such pairs that span an edge
_HOT = 3.0  # times both the image's bright parts and the pixel's neighbourhood
_LARGEST_CLUSTER = 5  # hot pixels within 5 x 5
# Dust is small, saturated, and at least four times as bright as anything else.
_DUST_SHARE, _DUST_LEVEL, _DUST_PLATEAU = 0.01, 0.25, 0.3
_LARGEST_DUST, _DUST_HALO = 300, 4  # pixels
_DIMMED_DUST = 1.5  # times the brightest of the rest, so that a saturated nucleus is still found


def tame_outliers(image: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """A copy of an image that starts at 0."""
    image = _lower_lone_pixels(image)
    if valid is not None and not valid.any():
        return image
    values = sample(image, 5000) if valid is None else sample(image[valid], 5000)
    usual, bright = np.percentile(values, [20, 98]).tolist()
    peak = float(image.max())
    if peak - usual > _HOT * (bright - usual) > 0:
        _lower_clusters(image, usual, bright)
        noise, peak = noise_level(image, valid), float(image.max())
        is_content = bright - usual > _CONTENT * noise > 0 and _has_edges(image, usual, bright)
        ceiling = usual + _GLARE * (bright - usual) if is_content else peak
        np.minimum(image, np.float32(min(ceiling, _dust_ceiling(image, usual, peak, noise))), out=image)
    return image


def _has_edges(image: np.ndarray, usual: float, bright: float) -> bool:
    """Whether that brightness belongs to objects. Under a few nuclei, it may be uneven light."""
    rows = image.reshape(-1, image.shape[-1])[:: image.size // 50_000 | 1]
    near, far = rows[:, :-_EDGE_LAG], rows[:, _EDGE_LAG:]
    steps = (np.abs(near - far) > (bright - usual) / 2) & (np.maximum(near, far) < 2 * bright - usual)
    return bool(np.count_nonzero(steps) > _EDGE_SHARE * steps.size)


def _lower_lone_pixels(image: np.ndarray) -> np.ndarray:
    """Lower each pixel to the brightest of its four neighbours in the plane."""
    brightest = np.zeros_like(image)
    for axis in (image.ndim - 2, image.ndim - 1):
        before, after = along(axis, slice(-1)), along(axis, slice(1, None))
        np.maximum(brightest[before], image[after], out=brightest[before])
        np.maximum(brightest[after], image[before], out=brightest[after])
    return np.minimum(image, brightest, out=brightest)


def _lower_clusters(image: np.ndarray, usual: float, bright: float) -> None:
    """In place. Only the few very bright pixels are looked at."""
    reach, mirrored = np.arange(5), [np.pad(np.arange(side), 2, "reflect") for side in image.shape[-2:]]
    for plane in image.reshape(-1, *image.shape[-2:]):
        y, x = np.divmod(np.flatnonzero(plane > usual + _HOT * (bright - usual)), plane.shape[1])
        rows, columns = (each[place[:, None] + reach] for place, each in zip((y, x), mirrored))
        around = np.sort(plane[rows[:, :, None], columns[:, None]].reshape(-1, reach.size**2))
        around = around[:, -1 - _LARGEST_CLUSTER]
        hot = plane[y, x] - usual > _HOT * (around - usual)
        plane[y[hot], x[hot]] = around[hot]


def _dust_ceiling(image: np.ndarray, usual: float, peak: float, noise: float) -> float:
    level = usual + _DUST_LEVEL * (peak - usual)
    if np.mean(sample(image, 5000) > level) > _DUST_SHARE:
        return peak
    speck = image > level
    if np.count_nonzero(speck.reshape(-1, *image.shape[-2:]).any(axis=0)) > _LARGEST_DUST:
        return peak
    if np.mean(image[speck] > usual + 0.98 * (peak - usual)) < _DUST_PLATEAU:
        return peak
    clear = ~dilate(speck, _DUST_HALO)
    rest = float(np.max(image, where=clear, initial=0)) - usual
    return usual + _DIMMED_DUST * rest if rest > _CONTENT * noise > 0 else peak
