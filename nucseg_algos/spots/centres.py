"""The centres of spot objects, and the distances between them."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..core import checks
from ..core.labels import group_starts
from .positions import SpotPositions


def spot_centres(labels: Any, image: Any = None) -> np.ndarray:
    """A row of (z,) y, x for each of the labels 1..max; NaN for one that has no pixels.

    With an image, each pixel weighs as much as it is brighter than the spot's dimmest, so that the
    background does not pull the centre toward that of the outline.
    """
    labels = checks.as_labels(labels, "spots")
    pixels = np.flatnonzero(labels > 0)
    pixels = pixels[np.argsort(labels.take(pixels), kind="stable")]
    owner, weights = labels.take(pixels), np.ones(len(pixels))
    starts = group_starts(owner)
    if image is not None:
        grey = checks.as_grey(image)
        checks.require_shape(labels, grey.shape, "spots")
        values = grey.take(pixels).astype(float)
        checks.require_finite(values)
        floor, peak = (
            np.repeat(each.reduceat(values, starts), np.diff(starts, append=len(pixels)))
            for each in (np.minimum, np.maximum)
        )
        weights = np.where(peak > floor, values - floor, 1)
    centres = np.full((labels.max(), labels.ndim), np.nan)
    weighted = np.column_stack(np.unravel_index(pixels, labels.shape)) * weights[:, None]
    centres[owner[starts] - 1] = np.add.reduceat(weighted, starts) / np.add.reduceat(weights, starts)[:, None]
    return centres


def nearest_spot_distances(spots: SpotPositions, others: SpotPositions | None = None) -> np.ndarray:
    """From each spot to the nearest of `others`, or of its own set, in the same nucleus; NaN if none."""
    targets = spots if others is None else others
    distances, asked, offered = np.full(len(spots.nucleus), np.nan), spots.nucleus > 0, targets.nucleus > 0
    if not (asked.any() and offered.any()):
        return distances
    # A further axis keeps the nuclei further apart than any two spots.
    apart = 1 + 2 * np.ptp(np.concatenate([spots.centres[asked], targets.centres[offered]]), axis=0).sum()
    places, offers = (
        np.column_stack([each.nucleus[kept] * apart, each.centres[kept]])
        for each, kept in ((spots, asked), (targets, offered))
    )
    found = KDTree(offers).query(places, [2 if others is None else 1], distance_upper_bound=0.75 * apart)[0][
        :, 0
    ]
    distances[asked] = np.where(np.isfinite(found), found, np.nan)
    return distances
