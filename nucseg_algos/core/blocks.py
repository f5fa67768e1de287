"""Divide a large grid into overlapping blocks."""

from __future__ import annotations

import itertools
from typing import NamedTuple, Sequence, Tuple

import numpy as np

Window = Tuple[slice, ...]


class Block(NamedTuple):
    window: Window
    core: Window
    """The part of the grid that this block alone answers for."""


def whole(shape: Sequence[int]) -> Window:
    return tuple(slice(0, side) for side in shape)


def window_start(window: Window) -> np.ndarray:
    return np.array([part.start for part in window])


def window_shape(window: Window) -> tuple[int, ...]:
    return tuple(part.stop - part.start for part in window)


def widened(window: Window, margin: int | np.ndarray, shape: Sequence[int]) -> Window:
    margins = np.broadcast_to(margin, len(shape)).tolist()
    return tuple(
        slice(max(part.start - more, 0), min(part.stop + more, side))
        for part, more, side in zip(window, margins, shape)
    )


def within(inner: Window, outer: Window) -> Window:
    """`inner`, counted from the start of `outer`."""
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer))


def divide(shape: Sequence[int], most_pixels: float, margin: int = 0, multiple: int = 1) -> list[Block]:
    """Few blocks of at most `most_pixels`, margins included. Cores start at multiples of `multiple`."""
    counts, cores = np.ones(len(shape), int), np.array(shape)
    while np.minimum(cores + margin * np.minimum(counts - 1, 2), shape).prod(dtype=float) > most_pixels:
        if cores.max() <= max(margin, multiple):
            break
        counts[cores.argmax()] += 1
        cores = np.minimum(np.ceil(shape / counts / multiple).astype(int) * multiple, shape)
    parts = [
        [slice(start, min(start + core, side)) for start in range(0, side, core)]
        for side, core in zip(shape, cores.tolist())
    ]
    return [Block(widened(core, margin, shape), core) for core in itertools.product(*parts)]
