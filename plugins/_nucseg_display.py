"""The display window of the nucseg modules: three pictures and a table."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np
from skimage.segmentation import find_boundaries

from nucseg_algos.core.filters import dilate

GREEN = (0.1, 1.0, 0.3)
MAGENTA = (1.0, 0.2, 1.0)
YELLOW = (1.0, 0.85, 0.0)
_PIXELS_PER_LINE_WIDTH = 700  # thinner outlines break up when a large image is shown small


def contrast(pixels: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """The image spread over 0..1 for viewing, on the grey scale of `like` if that is given."""
    reference = pixels if like is None else like
    low, high = np.percentile(np.nan_to_num(reference).astype(np.float32), [0.1, 99.9])
    return np.clip((np.nan_to_num(pixels) - low) / ((high - low) or 1), 0, 1).astype(np.float32)


def outlined(grey: np.ndarray, *layers: tuple[np.ndarray, Sequence[float]]) -> np.ndarray:
    """A colour picture with each layer's objects outlined in its colour, later ones on top."""
    picture = np.repeat(grey[..., None], 3, axis=-1)
    for labels, colour in layers:
        lines = find_boundaries(labels, mode="inner")
        picture[dilate(lines, max(grey.shape) // _PIXELS_PER_LINE_WIDTH)] = colour
    return picture


def show(figure: Any, pictures: Sequence[tuple[str, np.ndarray]], table: Sequence[Sequence[str]]) -> None:
    """Pictures hold 0..1, in grey or colour, and zoom together."""
    figure.set_subplots((2, 2))
    for place, (title, picture) in enumerate(pictures):
        shared = figure.subplot(0, 0) if place else None
        draw = figure.subplot_imshow_color if picture.ndim == 3 else figure.subplot_imshow_grayscale
        draw(place % 2, place // 2, picture, title=title, normalize=False, sharexy=shared)
    figure.subplot_table(1, 1, [list(row) for row in table])
