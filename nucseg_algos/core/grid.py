"""Move images between full resolution and a coarser working grid, in any dimension."""

from __future__ import annotations

import itertools
from typing import Sequence

import numpy as np
from scipy import sparse

_SLAB_PIXELS = 1 << 17
_SHORTEST_ROW = 128


def along(axis: int, index: slice | np.ndarray) -> tuple:
    """An index that applies `index` to one axis."""
    return (slice(None),) * axis + (index,)


def slabs(shape: Sequence[int], across: int) -> list[tuple]:
    """Parts of an array that are whole along the axis `across`, and small enough for the cache."""
    axis = 1 if across == 0 else 0
    thickness = max(1, _SLAB_PIXELS * shape[axis] // int(np.prod(shape)))
    thickness = max(thickness, _SHORTEST_ROW) if axis == len(shape) - 1 else thickness
    return [along(axis, slice(start, start + thickness)) for start in range(0, shape[axis], thickness)]


def block_factors(diameter: float, target: float, spacing: Sequence[float]) -> tuple[int, ...]:
    """The largest block sizes that leave a nucleus at least `target` blocks wide on each axis."""
    return tuple(max(1, int(diameter / (target * step))) for step in spacing)


def shrink(image: np.ndarray, factors: Sequence[int], *, average: bool = True) -> np.ndarray:
    """The float32 mean, or sum, of each block. Blocks at the far edges may be smaller."""
    image = image.astype(np.float32, copy=False)
    for axis, factor in enumerate(factors):
        if factor == 1:
            continue
        length = image.shape[axis]
        total = image[along(axis, slice(0, None, factor))].copy()
        for offset in range(1, min(factor, length)):
            part = image[along(axis, slice(offset, None, factor))]
            total[along(axis, slice(part.shape[axis]))] += part
        if average:
            counts = np.minimum(factor, length - np.arange(0, length, factor))
            total /= _on_axis(counts.astype(np.float32), axis, image.ndim)
        image = total
    return image


def resample(image: np.ndarray, factors: Sequence[float]) -> np.ndarray:
    """Like `shrink`, for blocks of any size, smaller than a pixel too, and with a triangular filter."""
    for axis, factor in enumerate(factors):
        length, reach = image.shape[axis], max(factor, 1)
        centres = (np.arange(int(np.ceil(length / factor))) + 0.5) * factor - 0.5
        taps = np.ceil(centres - reach)[:, None] + np.arange(int(2 * reach) + 1)
        weights = np.maximum(reach - np.abs(taps - centres[:, None]), 0).astype(np.float32)
        weights /= weights.sum(axis=1, keepdims=True)
        layout = (
            np.clip(taps, 0, length - 1).astype(int).ravel(),
            np.arange(0, taps.size + 1, taps.shape[1]),
        )
        matrix = sparse.csr_matrix((weights.ravel(), *layout), (len(centres), length))
        first = np.moveaxis(image, axis, 0)
        image = np.moveaxis((matrix @ first.reshape(length, -1)).reshape(-1, *first.shape[1:]), 0, axis)
    return np.ascontiguousarray(image)


def enlarge(coarse: np.ndarray, factors: Sequence[float], shape: Sequence[int]) -> np.ndarray:
    """Interpolate linearly between block centres, back to `shape`."""
    # The last axis is the slowest to gather along, so it goes first, while the array is small.
    for axis in reversed(range(coarse.ndim)):
        if factors[axis] == 1:
            continue
        below, above, weight = _neighbours(np.arange(shape[axis]), factors[axis], coarse.shape[axis])
        low, step = coarse.take(below, axis), coarse.take(above, axis)
        step -= low
        step *= _on_axis(weight, axis, coarse.ndim)
        low += step
        coarse = low
    return coarse


def repeat_blocks(coarse: np.ndarray, factors: Sequence[int], shape: Sequence[int]) -> np.ndarray:
    """Give each pixel of `shape` the value of its block."""
    return coarse[np.ix_(*(np.arange(length) // factor for length, factor in zip(shape, factors)))]


def enlarge_labels(coarse: np.ndarray, factors: Sequence[float], foreground: np.ndarray) -> np.ndarray:
    """Give each foreground pixel the label that most of its surrounding blocks carry.

    Votes are weighted by nearness, so that lines between objects are not staircases.
    A pixel with no labelled block around it stays 0.
    """
    if all(factor == 1 for factor in factors):
        return coarse * foreground
    highest = np.pad(coarse, 1, mode="edge")
    lowest = np.where(highest > 0, highest, highest.max() + 1)
    for axis in range(coarse.ndim):
        first = along(axis, slice(0, -1) if factors[axis] != 1 else slice(1, -1))
        second = along(axis, slice(1, None) if factors[axis] != 1 else slice(1, -1))
        highest = np.maximum(highest[first], highest[second])
        lowest = np.minimum(lowest[first], lowest[second])
    labels = np.where(lowest < highest, np.int32(-1), highest)
    for axis in reversed(range(coarse.ndim)):
        if factors[axis] != 1:
            cells = ((np.arange(foreground.shape[axis]) + 0.5) / factors[axis] + 0.5).astype(int)
            labels = labels.take(cells, axis)
    labels *= foreground
    contested = np.unravel_index(np.flatnonzero(labels < 0), labels.shape)
    labels[contested] = _vote(coarse, factors, contested)
    return labels


def _vote(coarse: np.ndarray, factors: Sequence[float], pixels: tuple) -> np.ndarray:
    sides = []
    for position, factor, length in zip(pixels, factors, coarse.shape):
        below, above, weight = _neighbours(position, factor, length)
        sides.append([(below, 1 - weight), (above, weight)] if factor != 1 else [(below, 1 - weight)])
    corners = list(itertools.product(*sides))
    labels = np.array([coarse[tuple(index for index, _ in corner)] for corner in corners])
    weights = np.array([np.prod([weight for _, weight in corner], axis=0) for corner in corners])
    votes = np.array([((labels == label) * weights).sum(axis=0) for label in labels])
    votes[labels == 0] = -1
    return labels[votes.argmax(axis=0), np.arange(labels.shape[1])]


def _neighbours(pixels: np.ndarray, factor: float, blocks: int) -> tuple[np.ndarray, ...]:
    """The blocks on either side of each pixel, and the weight of the second."""
    position = np.clip((pixels + 0.5) / factor - 0.5, 0, blocks - 1)
    below = position.astype(np.intp)
    return below, np.minimum(below + 1, blocks - 1), (position - below).astype(np.float32)


def _on_axis(values: np.ndarray, axis: int, ndim: int) -> np.ndarray:
    return values.reshape((-1,) + (1,) * (ndim - axis - 1))
