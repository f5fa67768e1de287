"""Bring the network's cues and objects back to the field's own pixels."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from ..core.blocks import Window, divide, widened, window_shape, window_start, within
from ..core.filters import wide_blur
from ..core.grid import enlarge
from .predict import Cues
from .view import FINEST_DETAIL, View

_PART_PIXELS = 2_000_000
_TRIANGLE_SIGMA = 6**-0.5  # of the filter that resampled the training images, in their pixels


def field_parts(view: View, window: Window) -> Iterator[tuple[Window, np.ndarray]]:
    """The field under a window of the working grid, in parts, each with its origin for `enlarge`."""
    factors, shape = view.survey.factors, view.survey.field.image.shape
    start, stop = (
        np.ceil(edge * factors - 0.5).astype(int).clip(0, shape)
        for edge in (window_start(window), window_start(window) + window_shape(window))
    )
    for block in divide(stop - start, _PART_PIXELS) if (stop > start).all() else []:
        low = start + window_start(block.core)
        yield (
            tuple(map(slice, low, low + window_shape(block.core))),
            low - window_start(view.window) * factors,
        )


def foreground(cues: Cues, part: Window, origin: np.ndarray) -> np.ndarray:
    """Where the network's logit, corrected by the detail that its view lacks, is positive."""
    survey, shape = cues.view.survey, window_shape(part)
    field, factors = survey.field, survey.factors
    excess = np.maximum(factors / FINEST_DETAIL[len(shape)], 1)
    sigma = _TRIANGLE_SIGMA * np.sqrt(excess**2 - 1)
    around = widened(part, np.ceil(4 * sigma).astype(int), field.image.shape)
    detail = wide_blur(field.image[around], sigma)[within(part, around)]
    slope, level = cues.outline
    inside = enlarge(slope, factors, shape, origin) * detail > enlarge(level, factors, shape, origin)
    return inside if field.mask is None else inside & field.mask[part]
