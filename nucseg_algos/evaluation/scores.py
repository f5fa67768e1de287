"""The measures of a segmentation, as ratios of counts that add up over images."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Iterable

import numpy as np

IOU_LEVELS = tuple(level / 100 for level in range(50, 95, 5))


@dataclass(frozen=True)
class Scores:
    """Shares run from 0 to 1. One that cannot be known, or is a share of nothing, is NaN."""

    true_count: int
    found_count: int
    iou: np.ndarray
    """Of every overlapping pair of a true and a found object."""
    rmsd: np.ndarray
    """Gudla's Eq. 17 for each nucleus matched at IoU 0.5, in the order of the true labels, in xy pixels."""
    edge_contrast: np.ndarray
    """Gudla's Eq. 13 for each common edge of the true nuclei; empty without an image."""
    splits: int
    """True nuclei that hold most of each of several objects."""
    merges: int
    """Objects that hold most of each of several true nuclei."""
    missed_count: int
    """True nuclei of which objects cover no more than half."""
    unthresholded_count: float
    """Of those, the ones that the foreground covered no better."""
    touching_count: int
    merged_count: int
    """True nuclei in merges."""
    single_right: float
    single_wrong: float
    cluster_right: float
    """Objects that were not called single, and are indeed not one whole nucleus."""
    cluster_wrong: float

    def matches(self, iou: float = 0.5) -> int:
        """How many pairs exceed `iou`. From 0.5 up, an object can be in only one such pair."""
        if not 0.5 <= iou <= 1:
            raise ValueError(f"The IoU threshold must lie between 0.5 and 1, not {iou}.")
        return int(np.count_nonzero(self.iou > iou))

    def precision(self, iou: float = 0.5) -> float:
        """1 where nothing was found, since then nothing is false."""
        return _share(self.matches(iou), self.found_count, 1.0)

    def recall(self, iou: float = 0.5) -> float:
        """1 where there was nothing to find."""
        return _share(self.matches(iou), self.true_count, 1.0)

    def f1(self, iou: float = 0.5) -> float:
        """2 x matches / (true + found); 1 for a field that is rightly empty."""
        return _share(2 * self.matches(iou), self.true_count + self.found_count, 1.0)

    @property
    def fmean(self) -> float:
        """The mean of F1 over IoU 0.50, 0.55 ... 0.90."""
        return float(np.mean([self.f1(level) for level in IOU_LEVELS]))

    @property
    def mean_rmsd(self) -> float:
        return _share(np.nansum(self.rmsd), np.isfinite(self.rmsd).sum())

    @property
    def mean_edge_contrast(self) -> float:
        return _share(self.edge_contrast.sum(), len(self.edge_contrast))

    @property
    def missed(self) -> float:
        return _share(self.missed_count, self.true_count)

    @property
    def missed_by_threshold(self) -> float:
        """Gudla's M_MET."""
        return _share(self.unthresholded_count, self.true_count)

    @property
    def missed_by_merging(self) -> float:
        """Gudla's M_WRM."""
        return self.missed - self.missed_by_threshold

    @property
    def clustered_before(self) -> float:
        """Gudla's PNC_before: the true nuclei that touch another."""
        return _share(self.touching_count, self.true_count)

    @property
    def clustered_after(self) -> float:
        """Gudla's PNC_after: the true nuclei that share an object."""
        return _share(self.merged_count, self.true_count)

    @property
    def declustering(self) -> float:
        """Eq. 14."""
        return 1 - _share(self.merged_count, self.touching_count)

    @property
    def single_ppv(self) -> float:
        """Eq. 15."""
        return _share(self.single_right, self.single_right + self.single_wrong)

    @property
    def cluster_ppv(self) -> float:
        return _share(self.cluster_right, self.cluster_right + self.cluster_wrong)

    @property
    def yield_ratio(self) -> float:
        """Eq. 16."""
        return _share(self.single_right, self.true_count)


def _share(part: float, total: float, of_nothing: float = np.nan) -> float:
    return float(part / total) if total else of_nothing


def pooled(scores: Iterable[Scores]) -> Scores:
    """The scores of the objects of several images, taken together."""
    scores, totals = list(scores), {}
    for field in fields(Scores):
        values = [getattr(each, field.name) for each in scores]
        totals[field.name] = np.concatenate([[], *values]) if field.type == "np.ndarray" else sum(values)
    return Scores(**totals)  # type: ignore[arg-type]


def pooled_f1(scores: Iterable[Scores], iou: float = 0.5) -> float:
    return pooled(scores).f1(iou)


def pooled_fmean(scores: Iterable[Scores]) -> float:
    return pooled(scores).fmean
