"""What is known of each region, kept so that a union's entry follows from its parts' entries."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from ..core.labels import find_runs, touches_border
from . import hull


@dataclass(frozen=True)
class RegionTable:
    """One row a region. Row i belongs to the label i + 1."""

    size: np.ndarray
    gradient_sum: np.ndarray
    bottom: np.ndarray
    """The lowest height of the relief."""
    cut: np.ndarray
    """Whether the image's side or the mask's edge cuts the region."""
    outermost: np.ndarray

    def __len__(self) -> int:
        return len(self.size)

    def united(self, first: np.ndarray, second: np.ndarray) -> RegionTable:
        """One row for the union of each pair of regions."""
        return RegionTable(
            size=self.size[first] + self.size[second],
            gradient_sum=self.gradient_sum[first] + self.gradient_sum[second],
            bottom=np.minimum(self.bottom[first], self.bottom[second]),
            cut=self.cut[first] | self.cut[second],
            outermost=hull.united_points(self.outermost[first], self.outermost[second]),
        )

    def absorb(self, first: np.ndarray, second: np.ndarray) -> None:
        """Overwrite the rows `first` with the unions."""
        unions = self.united(first, second)
        for column in fields(self):
            getattr(self, column.name)[first] = getattr(unions, column.name)

    @property
    def convexity(self) -> np.ndarray:
        return self.size / hull.hull_sizes(self.outermost)


def region_table(
    labels: np.ndarray, relief: np.ndarray, gradient: np.ndarray, mask: np.ndarray | None
) -> RegionTable:
    """Measure the regions 1..n of a label image without gaps."""
    count, runs = int(labels.max()), find_runs(labels)
    return RegionTable(
        size=np.bincount(runs.index, runs.length, count),
        gradient_sum=runs.reduce(np.add, gradient),
        bottom=runs.reduce(np.minimum, relief),
        cut=touches_border(labels, count, mask),
        outermost=hull.outermost_points(runs, count, hull.directions(labels.ndim)),
    )
