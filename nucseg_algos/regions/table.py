"""What is known of each region, kept so that a union's entry follows from its parts' entries."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy import sparse

from ..core.grid import along
from ..core.labels import find_runs, touches_border
from . import hull


@dataclass(frozen=True)
class RegionTable:
    """One row a region. Row i belongs to the label i + 1."""

    size: np.ndarray
    intensity_sum: np.ndarray
    intensity_squares: np.ndarray
    gradient_sum: np.ndarray
    bottom: np.ndarray
    """The lowest height of the relief."""
    cut: np.ndarray
    """Whether the image's side or the mask's edge cuts the region."""
    outermost: np.ndarray
    faces: np.ndarray
    """The pixel faces on the region's surface; 0 in a brief table."""
    shadow: Any
    """A sparse matrix of regions by xy pixels: the projection along z. Empty in a brief table."""
    row_length: int

    def __len__(self) -> int:
        return len(self.size)

    def united(self, first: np.ndarray, second: np.ndarray, shared_faces: np.ndarray) -> RegionTable:
        """One row for the union of each pair of regions."""

        def total(column: Any) -> Any:
            return column[first] + column[second]

        return RegionTable(
            size=total(self.size),
            intensity_sum=total(self.intensity_sum),
            intensity_squares=total(self.intensity_squares),
            gradient_sum=total(self.gradient_sum),
            bottom=np.minimum(self.bottom[first], self.bottom[second]),
            cut=total(self.cut),
            outermost=hull.united_points(self.outermost[first], self.outermost[second]),
            faces=total(self.faces) - 2 * shared_faces,
            shadow=None if self.shadow is None else total(self.shadow),
            row_length=self.row_length,
        )

    def with_rows(self, rows: np.ndarray, new: RegionTable) -> RegionTable:
        """A table in which `new` has replaced these rows."""
        columns = {each.name: getattr(self, each.name) for each in fields(self)}
        for name, column in columns.items():
            if isinstance(column, np.ndarray):
                columns[name] = column.copy()
                columns[name][rows] = getattr(new, name)
        if self.shadow is not None:
            order = np.arange(len(self))
            order[rows] = len(self) + np.arange(len(rows))
            columns["shadow"] = sparse.vstack([self.shadow, new.shadow], format="csr")[order]
        return RegionTable(**columns)


def region_table(
    labels: np.ndarray,
    image: np.ndarray,
    mask: np.ndarray | None = None,
    *,
    relief: np.ndarray | None = None,
    gradient: np.ndarray | None = None,
    brief: bool = False,
) -> RegionTable:
    """Measure the regions 1..n of a label image without gaps. `brief` skips surface and projection."""
    count, runs = int(labels.max()), find_runs(labels)
    pixels, starts, size = runs.pixels(labels.shape)
    intensity = image.take(pixels)

    def reduced(ufunc: np.ufunc, values: np.ndarray) -> np.ndarray:
        return ufunc.reduceat(values, starts).astype(np.float64)

    return RegionTable(
        size=size.astype(float),
        intensity_sum=reduced(np.add, intensity),
        intensity_squares=reduced(np.add, intensity * intensity),
        gradient_sum=np.zeros(count) if gradient is None else reduced(np.add, gradient.take(pixels)),
        bottom=np.zeros(count) if relief is None else reduced(np.minimum, relief.take(pixels)),
        cut=touches_border(labels, count, mask),
        outermost=hull.outermost_points(runs, count, hull.directions(labels.ndim)),
        faces=np.zeros(count) if brief else _count_faces(labels, size),
        shadow=None if brief else _project(pixels, size, labels.shape),
        row_length=labels.shape[-1],
    )


def _count_faces(labels: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Along each axis, a region has two faces for each time that a line enters it."""
    entries = np.zeros(len(size) + 1)
    for axis in range(labels.ndim):
        before, after = labels[along(axis, slice(-1))], labels[along(axis, slice(1, None))]
        for entered in (after[before != after], labels[along(axis, slice(1))].ravel()):
            entries += np.bincount(entered, minlength=len(entries))
    return 2 * entries[1:]


def _project(pixels: np.ndarray, size: np.ndarray, shape: tuple[int, ...]) -> Any:
    plane = shape[-2] * shape[-1]
    columns = np.remainder(pixels, plane, out=np.empty(len(pixels), np.int32), casting="unsafe")
    bounds = np.append(0, np.cumsum(size)).astype(np.intp)
    shadow = sparse.csr_matrix((np.ones(len(pixels), bool), columns, bounds), (len(size), plane))
    shadow.sum_duplicates()
    return shadow
