"""Match found objects to true ones, from one sparse overlap table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

import numpy as np

from ..core.checks import as_labels, require_shape

IOU_LEVELS = tuple(level / 100 for level in range(50, 95, 5))


@dataclass(frozen=True)
class Comparison:
    """Every overlapping pair of a true and a found object."""

    true_count: int
    found_count: int
    true_label: np.ndarray
    found_label: np.ndarray
    iou: np.ndarray

    def matches(self, iou: float = 0.5) -> int:
        """How many pairs exceed `iou`. From 0.5 up, an object can be in only one such pair."""
        if not 0.5 <= iou <= 1:
            raise ValueError(f"The IoU threshold must lie between 0.5 and 1, not {iou}.")
        return int(np.count_nonzero(self.iou > iou))

    def f1(self, iou: float = 0.5) -> float:
        """2 x matches / (true + found); 1 for a field that is rightly empty."""
        return pooled_f1([self], iou)


def compare_segmentations(truth: np.ndarray, found: np.ndarray) -> Comparison:
    """Compare two label images of one shape. 0 is background, and labels may have gaps."""
    truth, found = as_labels(truth, "true labels"), as_labels(found, "found labels")
    require_shape(found, truth.shape, "found labels", "true labels")
    true_sizes, found_sizes = np.bincount(truth.ravel()), np.bincount(found.ravel())
    both = (truth > 0) & (found > 0)
    pairs, shared = np.unique(
        truth[both].astype(np.int64) * len(found_sizes) + found[both], return_counts=True
    )
    true_label, found_label = np.divmod(pairs, len(found_sizes))
    return Comparison(
        true_count=int(np.count_nonzero(true_sizes[1:])),
        found_count=int(np.count_nonzero(found_sizes[1:])),
        true_label=true_label,
        found_label=found_label,
        iou=shared / (true_sizes[true_label] + found_sizes[found_label] - shared),
    )


def pooled_f1(comparisons: Iterable[Comparison], iou: float = 0.5) -> float:
    """F1 over the objects of several images taken together."""
    counts = [(each.matches(iou), each.true_count + each.found_count) for each in comparisons]
    objects = sum(total for _, total in counts)
    return 2 * sum(matches for matches, _ in counts) / objects if objects else 1.0


def pooled_fmean(comparisons: Iterable[Comparison]) -> float:
    """The mean of the pooled F1 over IoU 0.50, 0.55 ... 0.90."""
    comparisons = list(comparisons)
    return float(np.mean([pooled_f1(comparisons, level) for level in IOU_LEVELS]))
