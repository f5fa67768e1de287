"""Catchment basins of a relief, in any dimension."""

from __future__ import annotations

import itertools

import numpy as np

from ..core.checks import require_finite, require_shape


def watershed(relief: np.ndarray, foreground: np.ndarray) -> np.ndarray:
    """Label the foreground 1..n by the local minimum of `relief` that each pixel drains to.

    Every pixel drains to its lowest neighbour, diagonals included. Of equally low pixels the
    first in memory order counts as lower, so a plateau may give several basins with no ridge
    between them, which either kind of merging joins. Following the drains for all pixels at
    once takes a fraction of the time of flooding from a priority queue.
    """
    relief, foreground = np.asarray(relief), np.asarray(foreground, bool)
    require_shape(foreground, relief.shape, "foreground", "relief")
    require_finite(relief[foreground])
    heights = np.pad(np.where(foreground, relief, np.inf), 1, constant_values=np.inf)
    pixels = np.flatnonzero(np.pad(foreground, 1))
    strides = np.cumprod((1, *heights.shape[:0:-1]))[::-1]
    lowest = np.full(len(pixels), np.inf, heights.dtype)
    step = np.zeros(len(pixels), np.intp)
    for direction in itertools.product((-1, 0, 1), repeat=relief.ndim):
        offset = int(np.dot(direction, strides))
        neighbour = heights.take(pixels + offset)
        np.putmask(step, neighbour < lowest, offset)
        np.minimum(lowest, neighbour, out=lowest)

    rank = np.zeros(heights.size, np.int32)
    rank[pixels] = np.arange(len(pixels))
    drain = rank.take(pixels + step)
    while True:
        further = drain.take(drain)
        if np.array_equal(further, drain):
            break
        drain = further
    labels = np.zeros(relief.shape, np.int32)
    labels[foreground] = np.cumsum(step == 0, dtype=np.int32).take(drain)
    return labels
