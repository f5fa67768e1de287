"""Estimate the size of the nuclei from the image alone.

The image is cut at a few grey levels, and every blob votes for its own size. A vote counts for
more the sharper the blob's edge and the closer it is to an ellipse or ellipsoid, so that
clusters, shading and noise have little say.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np
from scipy import ndimage

from .blocks import Window, divide, whole, window_shape
from .filters import blur, erode, wide_blur
from .grid import shrink
from .labels import ball_size, find_runs
from .moments import second_moments
from .stats import sample, weighted_quantile

SMALLEST_ESTIMATE = 6.0  # pixels; also the answer for a field with nothing in it
_LARGEST_VOTER = 290.0  # pixels; a larger blob is an embryo or a colony
_VIEW_SIDE = {2: 200, 3: 60}  # blocks; the estimate looks at a part about this wide, whatever the image
_MOST_BLOCKS = {2: 200_000, 3: 900_000}
_SAMPLES = 6000
_COARSEST_BLOCK = 6  # pixels
_RESOLVED = {2: 7.0, 3: 5.0}  # blocks; a smaller estimate is made again on a finer grid
_LEVEL_SHARES = np.array([0.2, 0.4, 0.6, 0.8])  # of all edge strength, lying below each level
_NOISE_GRADIENTS = {2: 4.0, 3: 2.0}  # times the lower quartile of the gradient
_BLUR_CORRECTION = {2: 0.9, 3: 1.0}  # blobs against labelled nuclei
# Smoothing adds this many blocks, in quadrature, to a 3D blob. That of 2-pixel blocks offsets other errors.
_SWELLING = 5.5
_VOTE_POWER = {2: 0.75, 3: 0.5}  # of a blob's size: as its diameter to the power 1.5
_TALLEST = 2.0  # height over width, beyond which a blob soon loses its vote
_HAZE_SHARE, _HAZE_SIGMA = 0.7, 8.0  # the latter in blocks


class Size(NamedTuple):
    diameter: float
    """In xy pixels: that of a disc as large as the typical nucleus, seen from above."""
    height: float | None
    """In slices; None in 2D, or where there is nothing to measure."""


def typical_size(image: np.ndarray, valid: np.ndarray | None, spacing: Sequence[float]) -> Size:
    if image.ndim == 3 and len(image) == 1:
        return typical_size(image[0], None if valid is None else valid[0], spacing[1:])
    ndim = image.ndim
    wide = np.sqrt(np.prod(image.shape[-2:]))
    block = int(np.clip(wide / _VIEW_SIDE[ndim], 1, _COARSEST_BLOCK))
    while True:
        factors = [max(1, int(block / step)) for step in spacing]
        view = shrink(image, factors)
        window = busiest_window(view, _MOST_BLOCKS[ndim])
        usable = None if valid is None else shrink(valid, factors)[window] > 0.5
        width, height = _voted_size(
            view[window], usable, np.multiply(spacing, factors) / block, _LARGEST_VOTER / block
        )
        if ndim == 3 and block > 2 and width:
            shrinkage = np.sqrt(max(1 - _SWELLING**2 * (1 - 4 / block**2) / width**2, 0.25))
            width, height = float(width * shrinkage), float(height * shrinkage)
        if width >= _RESOLVED[ndim] or block == 1:
            diameter = round(max(_BLUR_CORRECTION[ndim] * width * block, SMALLEST_ESTIMATE), 1)
            return Size(diameter, height * factors[0] if ndim == 3 and width else None)
        block //= 2


def typical_width(labels: np.ndarray) -> np.ndarray:
    """Along each axis, of the objects 1..n, of which there must be some. Specks have little say."""
    size, _, covariance = second_moments(find_runs(labels), int(labels.max()))
    if labels.ndim == 2:
        widths = np.tile(2 * np.sqrt(size / np.pi), (2, 1))
    else:
        diameter = np.linalg.det(20 * covariance[:, 1:, 1:]) ** 0.25
        widths = np.array([np.sqrt(20 * covariance[:, 0, 0]), diameter, diameter])
    typical = np.array([weighted_quantile(width, size ** (1 / labels.ndim), 0.5) for width in widths])
    return np.maximum(typical, (1, SMALLEST_ESTIMATE, SMALLEST_ESTIMATE)[-labels.ndim :])


def busiest_window(view: np.ndarray, most_pixels: float) -> Window:
    """The whole view if it is small; else the part of it with the most contrast."""
    if view.size <= most_pixels:
        return whole(view.shape)
    sides = np.array(window_shape(divide(view.shape, most_pixels)[0].core))
    cell = np.maximum(sides // 20, 2)
    variance = shrink(view**2, cell) - shrink(view, cell) ** 2
    busy = ndimage.uniform_filter(np.sqrt(np.abs(variance)), np.maximum(sides // cell, 1), mode="constant")
    centre = (np.array(np.unravel_index(busy.argmax(), busy.shape)) + 0.5) * cell
    starts = np.clip(centre - sides / 2, 0, view.shape - sides).astype(int)
    return tuple(map(slice, starts.tolist(), (starts + sides).tolist()))


def _voted_size(
    view: np.ndarray, usable: np.ndarray | None, steps: np.ndarray, largest: float
) -> tuple[float, float]:
    """The diameter and the extent along the first axis, in blocks; 0 where nothing stands out."""
    if min(view.shape) < 2 or (usable is not None and not usable.any()):
        return 0.0, 0.0
    view = blur(view, 1 / steps)
    if view.ndim == 3:  # stacks are hazy where nuclei crowd
        view -= np.float32(_HAZE_SHARE) * wide_blur(view, _HAZE_SIGMA / steps)
    picked = sample(np.arange(view.size) if usable is None else np.flatnonzero(usable), _SAMPLES)
    dark, bright = np.percentile(view.take(picked), [2, 99.5])
    bright = max(bright, dark + 0.25 * (view.max() - dark))  # in a sparse field, the percentile is noise
    # The root keeps a few glaring objects from outvoting many dim ones.
    view = np.sqrt(np.maximum(view - np.float32(dark), 0) + np.float32(0.1 * (bright - dark)))
    slope = np.sqrt(sum(part * part for part in np.gradient(view, axis=(-2, -1))))
    slope -= np.float32(_NOISE_GRADIENTS[view.ndim] * np.percentile(slope.take(picked), 25))
    slope = np.maximum(slope, 0) * (1 if usable is None else usable)
    edges = sample(np.flatnonzero(slope > 0), _SAMPLES)
    if not len(edges):
        return 0.0, 0.0
    levels = weighted_quantile(view.take(edges), slope.take(edges), _LEVEL_SHARES)
    *sizes, weights = np.concatenate(
        [_blob_votes(view > level, slope, usable, steps[0]) for level in levels], axis=1
    )
    weights *= sizes[0] < largest
    if not weights.any():
        return 0.0, 0.0
    return float(weighted_quantile(sizes[0], weights, 0.5)), float(weighted_quantile(sizes[1], weights, 0.5))


def _blob_votes(above: np.ndarray, slope: np.ndarray, usable: np.ndarray | None, step: float) -> np.ndarray:
    if usable is not None:
        above &= usable
    ndim, (blobs, count) = above.ndim, ndimage.label(above)
    size, _, covariance = second_moments(find_runs(blobs), count)
    # Of the ellipse or ellipsoid with the same moments.
    squared_axes = 4 * (ndim + 2) * covariance
    fill = np.minimum(size / (ball_size(1, (1,) * ndim) * np.sqrt(np.linalg.det(squared_axes))), 1)
    plane = squared_axes[:, -2:, -2:]
    diameter = np.linalg.det(plane) ** 0.25
    roundness = 2 * diameter**2 / np.trace(plane, axis1=1, axis2=2)
    rim = np.flatnonzero(above & ~erode(above, (0, 1, 1)[-ndim:]))
    owner = blobs.take(rim) - 1
    edge = np.bincount(owner, slope.take(rim), count) / np.maximum(np.bincount(owner, None, count), 1)
    weight = size ** _VOTE_POWER[ndim] * edge * fill**15 * roundness**2 * (size > 4)
    height = np.sqrt(squared_axes[:, 0, 0])
    if ndim == 3:  # blur along z joins nuclei into columns
        weight *= np.minimum(_TALLEST * diameter / (np.maximum(height - 2, 1) * step), 1) ** 8
    return np.array([diameter, height, weight])
