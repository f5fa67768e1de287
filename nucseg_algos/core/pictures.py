"""Outlines on an image, for displays and reports."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from .filters import dilate
from .stats import sample

GREEN = (0.1, 1.0, 0.3)
MAGENTA = (1.0, 0.2, 1.0)
YELLOW = (1.0, 0.85, 0.0)
_PIXELS_PER_LINE_WIDTH = 701  # thinner outlines break up when a large image is shown small


def contrast(pixels: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """The image spread over 0..1 for viewing, on the grey scale of `like` if that is given."""
    reference = sample(pixels if like is None else like, 50_000)
    low, high = np.percentile(np.nan_to_num(reference).astype(np.float32), [0.1, 99.9])
    return np.clip((np.nan_to_num(pixels) - low) / ((high - low) or 1), 0, 1).astype(np.float32)


def outlined(grey: np.ndarray, *layers: tuple[np.ndarray, Sequence[float]]) -> np.ndarray:
    """A colour picture with each layer's objects outlined in its colour, later ones on top."""
    picture = np.repeat(grey[..., None], 3, axis=-1)
    for labels, colour in layers:
        around = np.pad(labels, 1, mode="edge")
        sides = (around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:])
        lines = (labels > 0) & np.logical_or.reduce([side != labels for side in sides])
        picture[dilate(lines, max(grey.shape) // _PIXELS_PER_LINE_WIDTH)] = colour
    return picture


def fullest(objects: np.ndarray, axis: int = 0) -> int:
    """The slice or row of a stack that holds the most foreground."""
    return int(np.count_nonzero(objects, axis=tuple({0, 1, 2} - {axis})).argmax())
