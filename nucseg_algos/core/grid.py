"""Move images between full resolution and a coarser working grid, in any dimension."""

from __future__ import annotations

import itertools
import math
from typing import Sequence, Union

import numpy as np
from scipy import sparse

from .blocks import Window, whole

Numbers = Union[Sequence[float], np.ndarray]

_START = (0, 0, 0)
_TIE = 1e-10  # puts a pixel on the centre of a block to one side, wherever its window starts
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


def resample(image: np.ndarray, factors: Numbers, window: Window | None = None) -> np.ndarray:
    """Like `shrink`, for blocks of any size, smaller than a pixel too, and with a triangular filter.

    With a `window`, only that part of the result is computed.
    """
    window = window or whole([int(np.ceil(side / factor)) for side, factor in zip(image.shape, factors)])
    matrices, needed = zip(*map(_triangles, image.shape, factors, window))
    image = image[needed]
    for axis in np.argsort(np.less(factors, 1), kind="stable"):  # axes that shrink go first
        first = np.moveaxis(image, axis, 0)
        product = matrices[axis] @ first.reshape(len(first), -1)
        image = np.moveaxis(product.reshape(-1, *first.shape[1:]), 0, axis)
    return np.ascontiguousarray(image)


def _triangles(length: int, factor: float, part: slice) -> tuple[sparse.csr_matrix, slice]:
    """The matrix that resamples one axis, and the pixels that it reads."""
    centres, reach = (np.arange(part.start, part.stop) + 0.5) * factor - 0.5, max(factor, 1)
    taps = np.ceil(centres - reach)[:, None] + np.arange(int(2 * reach) + 1)
    weights = np.maximum(reach - np.abs(taps - centres[:, None]), 0).astype(np.float32)
    weights /= weights.sum(axis=1, keepdims=True)
    pixels = np.clip(taps, 0, length - 1).astype(int).ravel()
    layout = (pixels - pixels[0], np.arange(0, taps.size + 1, taps.shape[1]))
    return sparse.csr_matrix((weights.ravel(), *layout)), slice(pixels[0], pixels[-1] + 1)


def enlarge(
    coarse: np.ndarray, factors: Numbers, shape: Sequence[int], origin: Numbers = _START
) -> np.ndarray:
    """Interpolate linearly between block centres, for `shape` pixels from the pixel `origin` on."""
    coarse, origin = _needed(coarse, factors, shape, origin)
    # The last axis is the slowest to gather along, so it goes first, while the array is small.
    for axis in reversed(range(coarse.ndim)):
        if factors[axis] == 1 and origin[axis] == 0:
            continue
        pixels = np.arange(shape[axis]) + origin[axis]
        below, above, weight = _neighbours(pixels, factors[axis], coarse.shape[axis])
        low, step = coarse.take(below, axis), coarse.take(above, axis)
        step -= low
        step *= _on_axis(weight, axis, coarse.ndim)
        low += step
        coarse = low
    return coarse


def _needed(
    coarse: np.ndarray, factors: Numbers, shape: Sequence[int], origin: Numbers
) -> tuple[np.ndarray, list[float]]:
    """The blocks that bear on these pixels, and the origin counted from the first of them."""
    parts, shifted = [], []
    for factor, side, start, blocks in zip(factors, shape, origin, coarse.shape):
        first, last = ((start + offset) / factor - 0.5 for offset in (0.5, side - 0.5))
        parts.append(
            slice(min(max(int(first), 0), blocks - 1), max(math.ceil(last + 2 * _TIE * (factor != 1)), 0) + 1)
        )
        shifted.append(start - parts[-1].start * factor)
    return coarse[tuple(parts)], shifted


def repeat_blocks(coarse: np.ndarray, factors: Sequence[int], shape: Sequence[int]) -> np.ndarray:
    """Give each pixel of `shape` the value of its block."""
    return coarse[np.ix_(*(np.arange(length) // factor for length, factor in zip(shape, factors)))]


def enlarge_labels(
    coarse: np.ndarray, factors: Numbers, foreground: np.ndarray, origin: Numbers = _START
) -> np.ndarray:
    """Give each foreground pixel the label that most of its surrounding blocks carry.

    Votes are weighted by nearness, so that lines between objects are not staircases.
    A pixel with no labelled block around it stays 0.
    """
    coarse, origin = _needed(coarse, factors, foreground.shape, origin)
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
            cells = (np.arange(foreground.shape[axis]) + origin[axis] + 0.5) / factors[axis] + 0.5 + _TIE
            labels = labels.take(cells.astype(int), axis, mode="clip")
    labels *= foreground
    contested = np.unravel_index(np.flatnonzero(labels < 0), labels.shape)
    labels[contested] = _vote(coarse, factors, [place + start for place, start in zip(contested, origin)])
    return labels


def _vote(coarse: np.ndarray, factors: Numbers, pixels: list) -> np.ndarray:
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
    position = np.clip((pixels + 0.5) / factor - 0.5 + _TIE, 0, blocks - 1)
    below = position.astype(np.intp)
    return below, np.minimum(below + 1, blocks - 1), (position - below).astype(np.float32)


def _on_axis(values: np.ndarray, axis: int, ndim: int) -> np.ndarray:
    return values.reshape((-1,) + (1,) * (ndim - axis - 1))
