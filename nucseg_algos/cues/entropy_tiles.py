"""The growing entropy tiles of Gudla 2008 (Eq. 10 and Fig. 2), in any dimension."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import numpy as np
from scipy.special import entr

from ..core.grid import shrink
from ..core.stats import otsu_levels, otsu_threshold

GREY_LEVELS = 256
_TILES_AT_ONCE = 2048


@dataclass(frozen=True)
class TileThresholds:
    """One entry for each tile of the starting size."""

    level: np.ndarray
    """The grey level above which pixels are foreground; GREY_LEVELS where nothing stands out."""
    doublings: np.ndarray
    """How often the tile grew before it was thresholded."""


def threshold_tiles(
    levels: np.ndarray,
    tile: Sequence[int],
    valid: np.ndarray | None,
    intensity: np.ndarray,
    least_contrast: float,
) -> TileThresholds:
    """Give each tile Otsu's threshold of the smallest enlargement of it that has high entropy.

    `levels` holds grey levels, and `intensity` what each level stands for. A threshold counts
    only if the mean intensities of its two classes differ by more than `least_contrast`.
    """
    histograms = _tile_histograms(levels, tile, valid)
    level = np.full(histograms.shape[:-1], float(GREY_LEVELS), np.float32)
    doublings = np.zeros(level.shape, np.int32)
    waiting, entropies = np.argwhere(np.ones(level.shape, bool)), np.empty(0)
    while len(waiting):
        grid, grown = histograms.shape[:-1], doublings.max()
        parents, parent_of = np.unique(np.ravel_multi_index((waiting >> grown).T, grid), return_inverse=True)
        table = histograms.reshape(-1, GREY_LEVELS)
        entropy = np.concatenate([_entropy(table[batch]) for batch in _batches(parents)])
        entropies = np.concatenate([entropies, entropy])
        whole_image = len(table) == 1
        busy = (entropy > otsu_threshold(entropies)) | whole_image
        found = np.full(len(parents), float(GREY_LEVELS))
        found[busy] = np.concatenate(
            [_split(table[batch], intensity, least_contrast) for batch in _batches(parents[busy])]
        )
        level[tuple(waiting.T)] = found[parent_of]
        if whole_image:
            break
        waiting = waiting[found[parent_of] == GREY_LEVELS]
        doublings[tuple(waiting.T)] += 1
        histograms = shrink(histograms, (2,) * levels.ndim + (1,), average=False)
    return TileThresholds(level, doublings)


def _tile_histograms(levels: np.ndarray, tile: Sequence[int], valid: np.ndarray | None) -> np.ndarray:
    grid = [-(-length // side) for length, side in zip(levels.shape, tile)]
    places = np.ix_(*(np.arange(length) // side for length, side in zip(levels.shape, tile)))
    strides = np.cumprod([GREY_LEVELS, *grid[:0:-1]])[::-1]
    bins = sum(place * stride for place, stride in zip(places, strides)) + levels
    counts = np.bincount(bins.ravel() if valid is None else bins[valid], None, np.prod(grid) * GREY_LEVELS)
    return counts.astype(np.float32).reshape(*grid, GREY_LEVELS)


def _batches(tiles: np.ndarray) -> list[np.ndarray]:
    return np.array_split(tiles, len(tiles) // _TILES_AT_ONCE + 1)


def _entropy(histograms: np.ndarray) -> np.ndarray:
    """Eq. 10, in bits."""
    filled = np.flatnonzero(histograms > 0)
    tile = filled // GREY_LEVELS
    share = histograms.take(filled) / histograms.sum(axis=1)[tile]
    return np.bincount(tile, entr(share), len(histograms)) / np.log(2)


def _split(histograms: np.ndarray, intensity: np.ndarray, least_contrast: float) -> np.ndarray:
    last_dark = otsu_levels(histograms)
    dark = histograms * (np.arange(GREY_LEVELS) <= last_dark[:, None])
    counts = [dark, histograms - dark]
    sizes = np.array([each.sum(axis=1) for each in counts])
    low, high = np.array([np.einsum("tl,l->t", each, intensity) for each in counts]) / np.maximum(sizes, 1)
    return np.where((high - low > least_contrast) & sizes.all(axis=0), last_dark + 1, GREY_LEVELS)
