"""The eight object features of Lin 2003 (Eq. 5-7), and their Fisher ratios (Eq. 13)."""

from __future__ import annotations

from enum import Enum
from typing import Any, Mapping, Sequence

import numpy as np

from ..core import checks
from ..core.labels import by_label, group_starts, keep_objects, object_sizes
from . import hull
from .table import RegionTable, region_table


class Feature(str, Enum):
    VOLUME = "Volume"
    TEXTURE = "Texture"
    CONVEXITY = "Convexity"
    SHAPE = "Shape"
    CIRCULARITY = "Circularity"
    AREA = "Area"
    MEAN_RADIUS = "MeanRadius"
    ECCENTRICITY = "Eccentricity"


BRIEF_FEATURES = frozenset({Feature.VOLUME, Feature.TEXTURE, Feature.CONVEXITY})
"""Those that a brief region table can give."""


def object_features(labels: Any, image: Any) -> dict[Feature, np.ndarray]:
    """All eight features of the objects in a field or a stack. Entry i is for the label i + 1.

    A label without pixels has NaN. Sizes are in voxels and xy pixels.
    The last four features are of the projection along z.

    >>> object_features(np.ones((2, 5, 5)), np.zeros((2, 5, 5)))[Feature.AREA].tolist()
    [25.0]
    """
    objects, pixels = checks.as_labels(labels), checks.as_grey(image)
    checks.require_shape(objects, pixels.shape, "labels")
    present = object_sizes(objects) > 0
    if not present.all():
        objects = keep_objects(objects, present)
    features = measure(region_table(objects, pixels.astype(np.float32, copy=False)), list(Feature))
    return {feature: by_label(values, present) for feature, values in features.items()}


def measure(regions: RegionTable, wanted: Sequence[Feature]) -> dict[Feature, np.ndarray]:
    ndim, size = regions.outermost.shape[-1], regions.size
    variance = regions.intensity_squares / size - (regions.intensity_sum / size) ** 2
    found = {
        Feature.VOLUME: size,
        Feature.TEXTURE: np.sqrt(np.maximum(variance, 0)),
        Feature.CONVEXITY: hull.convexity(size, regions.outermost),
        Feature.SHAPE: regions.faces**ndim / ((4 if ndim == 2 else 36) * np.pi * size ** (ndim - 1)),
    }
    if not set(wanted) <= set(found):
        found.update(_projected_features(regions))
    return {feature: found[feature] for feature in wanted}


def fisher_ratios(features: Mapping[Feature, np.ndarray], intact: np.ndarray) -> dict[Feature, float]:
    """Eq. 13: how well each feature tells intact objects from the rest. NaN if it cannot be said."""
    ratios = dict.fromkeys(features, float("nan"))
    if intact.any() and not intact.all():
        for feature, values in features.items():
            spread = values[intact].var() + values[~intact].var()
            if spread > 0:
                ratios[feature] = float((values[intact].mean() - values[~intact].mean()) ** 2 / spread)
    return ratios


def _projected_features(regions: RegionTable) -> dict[Feature, np.ndarray]:
    shadow, count = regions.shadow, len(regions)
    shadow.sort_indices()
    area = np.diff(shadow.indptr).astype(float)
    owner = np.repeat(np.arange(count), np.diff(shadow.indptr))
    y, x = np.divmod(shadow.indices, regions.row_length)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values, count) / area

    distance = np.hypot(y - mean(y)[owner], x - mean(x)[owner])
    # 1/12 is the variance within one pixel, and keeps a lone pixel's circularity finite.
    deviation = np.sqrt(mean((distance - mean(distance)[owner]) ** 2) + 1 / 12)
    rim = _on_rim(owner, y, x)
    radius, starts = distance[rim] + 0.5, group_starts(owner[rim])
    return {
        Feature.CIRCULARITY: mean(distance) / deviation,
        Feature.AREA: area,
        Feature.MEAN_RADIUS: np.add.reduceat(radius, starts) / np.bincount(owner[rim], None, count),
        Feature.ECCENTRICITY: np.maximum.reduceat(radius, starts) / np.minimum.reduceat(radius, starts),
    }


def _on_rim(owner: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Of pixels sorted by owner, row and column, those that lack one of their four neighbours."""
    row = 1 << 20
    keys = (owner.astype(np.int64) * row + y) * row + x
    inner = np.ones(len(keys), bool)
    for step in (-row, -1, 1, row):
        inner &= keys.take(np.searchsorted(keys, keys + step), mode="clip") == keys + step
    return ~inner
