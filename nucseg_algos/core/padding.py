"""Find the blank margins that stitching, cropping and registration leave."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from .filters import dilate, erode
from .labels import object_sizes
from .stats import sample

_LEAST_SHARE = 0.01
# A margin is solid, where clipped noise leaves scattered zeros.
_SOLID_RADIUS = 3  # pixels
_SOLID_SHARE = 0.95
# Shares of the brightest nuclei's level. A smaller step is harmless; and where what lies beside
# or within is bright, the blank part is the background itself.
_LEAST_STEP = 0.01
_BRIGHTEST_BACKGROUND = 0.35
_ONE_PIECE = 0.8
_STRAIGHT_RADIUS = 12  # pixels
_STRAIGHT_SHARE = 0.8


def blank_margins(image: np.ndarray) -> np.ndarray | None:
    """The areas of exactly 0 that end in straight lines, or in a step up to the background."""
    if np.mean(sample(image, 10_000) == 0) < _LEAST_SHARE:
        return None
    in_plane, zero = np.array((0, 1, 1)[-image.ndim :]), image == 0
    blank = dilate(erode(zero, _SOLID_RADIUS * in_plane), _SOLID_RADIUS * in_plane)
    beside = image[dilate(blank, 2 * in_plane) & ~zero]
    if not len(beside) or np.count_nonzero(blank) < _SOLID_SHARE * np.count_nonzero(zero):
        return None
    within, bright = np.percentile(sample(image[~zero], 50_000), [50, 99.5])
    if within < bright and _has_straight_edges(blank[len(blank) // 2] if blank.ndim == 3 else blank):
        return blank
    low, usual = np.percentile(beside, [10, 50])
    is_step = low > max(_LEAST_STEP * bright, usual / 3)
    if not is_step or max(usual, within) > _BRIGHTEST_BACKGROUND * bright:
        return None
    pieces = object_sizes(ndimage.label(~blank)[0])
    return zero if pieces.max() > _ONE_PIECE * pieces.sum() else None


def _has_straight_edges(blank: np.ndarray) -> bool:
    """Most of its outline runs along the rows and columns, as no outline of nuclei does."""
    edges = (blank[1:] != blank[:-1], (blank[:, 1:] != blank[:, :-1]).T)
    straight = sum(
        np.count_nonzero(dilate(erode(each, (0, _STRAIGHT_RADIUS)), (0, _STRAIGHT_RADIUS))) for each in edges
    )
    return bool(straight > _STRAIGHT_SHARE * sum(map(np.count_nonzero, edges)))
