"""What the outlines of labelled objects tell: how far they deviate, and which objects touch."""

from __future__ import annotations

from typing import Sequence

import numpy as np
from scipy.spatial import KDTree

from ..core.filters import dilate, erode
from ..core.grid import along


def boundary_rmsd(
    truth: np.ndarray, found: np.ndarray, pairs: tuple[np.ndarray, np.ndarray], spacing: Sequence[float]
) -> np.ndarray:
    """Gudla 2008, Eq. 17, for each pair of a true and a found label, in the units of `spacing`.

    The squared distances from the found outline to the true one are summed, and divided by the
    true outline's length. NaN where the true object fills the image, and so has no outline.
    """
    apart = 2 * float(np.dot(truth.shape, spacing))  # a further axis keeps the pairs this far apart
    (true_pair, true_points), (found_pair, found_points) = map(_outlines, (truth, found), pairs)
    tree = KDTree(np.column_stack([true_pair * apart, true_points * spacing]))
    distances = tree.query(np.column_stack([found_pair * apart, found_points * spacing]))[0]
    count = len(pairs[0])
    length = np.bincount(true_pair, minlength=count)
    return np.sqrt(np.bincount(found_pair, distances**2, count) / np.where(length, length, np.nan))


def _outlines(labels: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of these objects that share a face with another label: the object's place, and theirs."""
    edge = np.zeros(labels.shape, bool)
    for axis in range(labels.ndim):
        before, after = along(axis, slice(-1)), along(axis, slice(1, None))
        differs = labels[before] != labels[after]
        edge[before] |= differs
        edge[after] |= differs
    pixels = np.flatnonzero(edge & (labels > 0))
    pixels, order = pixels[np.isin(labels.take(pixels), wanted)], np.argsort(wanted)
    place = order[np.searchsorted(wanted, labels.take(pixels), sorter=order)]
    return place, np.column_stack(np.unravel_index(pixels, labels.shape))


def touching_labels(labels: np.ndarray) -> np.ndarray:
    """The objects that touch another, or are parted from it by a line of one pixel."""
    highest = dilate(labels, 1)
    # As unsigned numbers less one, the background is the largest of all.
    lowest = (erode((labels - 1).astype(np.uint32), 1) + 1).astype(np.int32)
    contested = highest > lowest
    return np.setdiff1d(np.concatenate([each[contested] for each in (highest, lowest, labels)]), [0])
