"""Which regions touch, and what lies on the surface between them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.grid import along
from ..core.labels import group_starts


@dataclass(frozen=True)
class RegionGraph:
    """One entry for each pair of regions that share a face. Region i has the label i + 1."""

    first: np.ndarray
    second: np.ndarray
    faces: np.ndarray
    """The number of pixel faces that the two share."""
    gradient_sum: np.ndarray
    """The image gradient, summed over those faces."""
    saddle: np.ndarray
    """The height of the relief at the lowest pass between the two."""

    def renamed(self, new_index: np.ndarray) -> RegionGraph:
        """The graph after each region i has become part of region `new_index[i]`."""
        first, second = new_index[self.first], new_index[self.second]
        return _combined(first, second, self.faces, self.gradient_sum, self.saddle)


def region_graph(labels: np.ndarray, relief: np.ndarray, gradient: np.ndarray) -> RegionGraph:
    """Find every surface between two labelled regions."""
    near, far = [], []
    for axis in range(labels.ndim):
        before, after = labels[along(axis, slice(-1))], labels[along(axis, slice(1, None))]
        touching = np.zeros(labels.shape, bool)
        touching[along(axis, slice(-1))] = (before != after) & (before > 0) & (after > 0)
        near.append(np.flatnonzero(touching))
        far.append(near[-1] + int(np.prod(labels.shape[axis + 1 :])))
    here, there = np.concatenate(near), np.concatenate(far)
    return _combined(
        labels.take(here) - 1,
        labels.take(there) - 1,
        np.ones(len(here)),
        (gradient.take(here) + gradient.take(there)) / 2.0,
        np.maximum(relief.take(here), relief.take(there)),
    )


def _combined(
    one: np.ndarray, other: np.ndarray, faces: np.ndarray, gradient: np.ndarray, saddle: np.ndarray
) -> RegionGraph:
    """Pool the entries that name the same two regions, and drop those inside one region."""
    first, second = np.minimum(one, other), np.maximum(one, other)
    key = (first.astype(np.int64) << 32) | second
    order = np.flatnonzero(first != second)
    order = order[np.argsort(key[order], kind="stable")]
    starts = group_starts(key[order])
    return RegionGraph(
        first=first[order[starts]],
        second=second[order[starts]],
        faces=np.add.reduceat(faces[order], starts),
        gradient_sum=np.add.reduceat(gradient[order], starts),
        saddle=np.minimum.reduceat(saddle[order], starts),
    )
