"""Estimate the nucleus diameter from the image alone.

The image is cut at a few grey levels, and every blob votes for its own diameter. A vote counts
for more the sharper the blob's edge and the closer it is to an ellipse, so that clusters,
shading and noise have little say.
"""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from .filters import blur, erode
from .grid import shrink
from .labels import find_runs
from .moments import second_moments
from .stats import sample, weighted_quantile

SMALLEST_ESTIMATE = 6.0  # pixels; also the answer for a field with nothing in it
_VIEW_SIDE = 200  # blocks; the estimate looks at an area about this wide, whatever the image
_SAMPLES = 6000
_COARSEST_BLOCK = 6  # pixels
_RESOLVED = 7.0  # blocks; a smaller estimate is made again on a finer grid
_LEVEL_SHARES = np.array([0.2, 0.4, 0.6, 0.8])  # of all edge strength, lying below each level
_NOISE_GRADIENTS = 4.0  # times the lower quartile of the gradient
_BLUR_CORRECTION = 0.9  # blobs come out this much wider than labelled nuclei


def typical_diameter(image: np.ndarray, valid: np.ndarray | None) -> float:
    """The diameter, in xy pixels, of a disc as large as the typical nucleus."""
    block = int(np.clip(np.sqrt(image.size) / _VIEW_SIDE, 1, _COARSEST_BLOCK))
    while True:
        view = shrink(image, (block, block))
        window = _busiest_window(view)
        usable = None if valid is None else valid[::block, ::block][window]
        blocks = _voted_diameter(view[window], usable)
        if blocks >= _RESOLVED or block == 1:
            return round(max(_BLUR_CORRECTION * blocks * block, SMALLEST_ESTIMATE), 1)
        block //= 2


def _busiest_window(view: np.ndarray) -> tuple[slice, ...]:
    """The whole view if it is small; else the part of it with the most contrast."""
    side, cell = 2 * _VIEW_SIDE, _VIEW_SIDE // 10
    if view.size <= side**2:
        return (slice(None), slice(None))
    variance = shrink(view**2, (cell, cell)) - shrink(view, (cell, cell)) ** 2
    busy = ndimage.uniform_filter(np.sqrt(np.abs(variance)), side // cell, mode="constant")
    centre = (np.array(np.unravel_index(busy.argmax(), busy.shape)) + 0.5) * cell
    starts = np.maximum(np.minimum(centre - side / 2, np.subtract(view.shape, side)), 0).astype(int)
    return tuple(slice(start, start + side) for start in starts)


def _voted_diameter(view: np.ndarray, usable: np.ndarray | None) -> float:
    if min(view.shape) < 2 or (usable is not None and not usable.any()):
        return 0.0
    view = blur(view, 1)
    picked = sample(np.arange(view.size) if usable is None else np.flatnonzero(usable), _SAMPLES)
    dark, bright = np.percentile(view.take(picked), [2, 99.5])
    bright = max(bright, dark + 0.25 * (view.max() - dark))  # in a sparse field, the percentile is noise
    # The root keeps a few glaring objects from outvoting many dim ones.
    view = np.sqrt(np.maximum(view - np.float32(dark), 0) + np.float32(0.1 * (bright - dark)))
    slope = np.sqrt(sum(part * part for part in np.gradient(view)))
    slope -= np.float32(_NOISE_GRADIENTS * np.percentile(slope.take(picked), 25))
    slope = np.maximum(slope, 0) * (1 if usable is None else usable)
    edges = sample(np.flatnonzero(slope > 0), _SAMPLES)
    if not len(edges):
        return 0.0
    levels = weighted_quantile(view.take(edges), slope.take(edges), _LEVEL_SHARES)
    votes = [_blob_votes(view > level, slope, usable) for level in levels]
    diameters, weights = np.concatenate(votes, axis=1)
    return float(weighted_quantile(diameters, weights, 0.5)) if weights.any() else 0.0


def _blob_votes(above: np.ndarray, slope: np.ndarray, usable: np.ndarray | None) -> np.ndarray:
    if usable is not None:
        above &= usable
    blobs, count = ndimage.label(above)
    area, _, covariance = second_moments(find_runs(blobs), count)
    spread = np.sqrt(covariance[:, 0, 0] * covariance[:, 1, 1] - covariance[:, 0, 1] ** 2)
    ellipse_fill = np.minimum(area / (4 * np.pi * spread), 1)
    roundness = 2 * spread / np.trace(covariance, axis1=1, axis2=2)
    rim = np.flatnonzero(above & ~erode(above, 1))
    owner = blobs.take(rim) - 1
    edge = np.bincount(owner, slope.take(rim), count) / np.maximum(np.bincount(owner, None, count), 1)
    weight = area**0.75 * edge * ellipse_fill**15 * roundness**2 * (area > 4)
    return np.array([2 * np.sqrt(area / np.pi), weight])
