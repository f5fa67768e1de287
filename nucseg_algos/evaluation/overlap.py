"""The sparse table of overlaps between true and found objects."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Overlaps:
    """Objects are indexed by their place among the labels that occur; pairs are those that overlap."""

    true_labels: np.ndarray
    found_labels: np.ndarray
    true_sizes: np.ndarray
    found_sizes: np.ndarray
    true: np.ndarray
    found: np.ndarray
    shared: np.ndarray

    @property
    def iou(self) -> np.ndarray:
        return self.shared / (self.true_sizes[self.true] + self.found_sizes[self.found] - self.shared)

    @property
    def holds(self) -> np.ndarray:
        """Whether the found object holds most of the true one."""
        return 2 * self.shared > self.true_sizes[self.true]

    @property
    def lies_in(self) -> np.ndarray:
        """Whether most of the found object lies in the true one."""
        return 2 * self.shared > self.found_sizes[self.found]

    def over_true(self, values: np.ndarray) -> np.ndarray:
        """The sum of a value of the pairs, for each true object."""
        return np.bincount(self.true, values, len(self.true_labels))

    def over_found(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.found, values, len(self.found_labels))


def overlap_table(truth: np.ndarray, found: np.ndarray) -> Overlaps:
    """Runs of pixels are counted, so the cost follows the outlines and not the size of the labels."""
    one, other = truth.ravel(), found.ravel()
    starts = np.flatnonzero(np.append(True, (one[1:] != one[:-1]) | (other[1:] != other[:-1])))
    keys, pair = np.unique((one[starts].astype(np.int64) << 32) | other[starts], return_inverse=True)
    pixels = np.bincount(pair, np.diff(starts, append=one.size))
    (true_labels, true_sizes, true), (found_labels, found_sizes, ours) = (
        _objects(labels, pixels) for labels in np.divmod(keys, 1 << 32)
    )
    both = (true >= 0) & (ours >= 0)
    return Overlaps(true_labels, found_labels, true_sizes, found_sizes, true[both], ours[both], pixels[both])


def _objects(labels: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labels that occur, their sizes, and the index of each entry's; -1 for the background."""
    present, index = np.unique(np.append(0, labels), return_inverse=True)
    return present[1:], np.bincount(index[1:], pixels, len(present))[1:], index[1:] - 1
