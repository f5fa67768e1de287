"""Compare found objects with true ones, in 2D and 3D."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Sequence

import numpy as np

from ..core import checks
from ..core.labels import border_labels
from .boundaries import boundary_rmsd, touching_labels
from .edge_contrast import edge_contrast
from .overlap import Overlaps, overlap_table
from .scores import Scores


class Outcome(IntEnum):
    """What became of a true nucleus, or what a found object is."""

    IGNORED = 0
    """On the border, where that was asked for."""
    RIGHT = 1
    """Matched at IoU 0.5, and not in a merge."""
    MERGED = 2
    SPLIT = 3
    MISSHAPEN = 4
    """None of the others: it has a partner, but fits it poorly."""
    UNMATCHED = 5
    """A missed nucleus, or a false object."""


@dataclass(frozen=True)
class ObjectScores:
    """One entry for each label that occurs, in rising order."""

    labels: np.ndarray
    outcome: np.ndarray
    iou: np.ndarray
    """With the object that fits it best."""
    rmsd: np.ndarray
    """NaN unless it is matched at IoU 0.5."""


@dataclass(frozen=True)
class Comparison(Scores):
    true: ObjectScores
    found: ObjectScores


def compare_segmentations(
    truth: Any,
    found: Any,
    *,
    spacing: Sequence[float] | None = None,
    single: Any = None,
    foreground: Any = None,
    image: Any = None,
    ignore_border: bool = False,
) -> Comparison:
    """Compare two label images of one shape. 0 is background, and labels may have gaps.

    Some measures need more: PPV and yield need `single`, a boolean for each found label less one;
    the cause of a miss needs the threshold's `foreground`; edge contrast needs the `image`.

    >>> compare_segmentations([[1, 1, 1, 0, 2, 2]], [[5, 5, 0, 0, 0, 0]]).recall()
    0.5
    """
    truth, found = checks.as_labels(truth, "true labels"), checks.as_labels(found, "found labels")
    checks.require_shape(found, truth.shape, "found labels", "true labels")
    table = overlap_table(truth, found)
    true_outcome, found_outcome, split = _outcomes(table)
    if ignore_border:
        _ignore_border(table, truth, found, true_outcome, found_outcome)
    counted, counted_found = true_outcome != Outcome.IGNORED, found_outcome != Outcome.IGNORED
    matched = (table.iou > 0.5) & counted[table.true]
    pairs = table.true_labels[table.true[matched]], table.found_labels[table.found[matched]]
    rmsd = boundary_rmsd(truth, found, pairs, checks.as_spacing(spacing, truth.ndim))
    missed = true_outcome == Outcome.UNMATCHED

    def per_object(labels: np.ndarray, outcome: np.ndarray, index: np.ndarray) -> ObjectScores:
        best, deviation = np.zeros(len(labels)), np.full(len(labels), np.nan)
        np.maximum.at(best, index, table.iou)
        deviation[index[matched]] = rmsd
        return ObjectScores(labels, outcome, best, deviation)

    return Comparison(
        true_count=int(counted.sum()),
        found_count=int(counted_found.sum()),
        iou=table.iou[counted[table.true] & counted_found[table.found]],
        rmsd=rmsd,
        edge_contrast=np.empty(0) if image is None else edge_contrast(image, truth),
        splits=int((split & counted).sum()),
        merges=int((found_outcome == Outcome.MERGED).sum()),
        missed_count=int(missed.sum()),
        unthresholded_count=np.nan
        if foreground is None
        else int(_uncovered(truth, foreground)[missed].sum()),
        touching_count=int(np.isin(table.true_labels[counted], touching_labels(truth)).sum()),
        merged_count=int((true_outcome == Outcome.MERGED).sum()),
        **_classifier_counts(single, table.found_labels, found_outcome),
        true=per_object(table.true_labels, true_outcome, table.true),
        found=per_object(table.found_labels, found_outcome, table.found),
    )


def _outcomes(table: Overlaps) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the true and of the found objects; and which true ones are split, matched or not."""
    holds, lies_in = table.holds, table.lies_in
    merge, split, matched = table.over_found(holds) > 1, table.over_true(lies_in) > 1, table.iou > 0.5
    kinds = [Outcome.MERGED, Outcome.RIGHT, Outcome.SPLIT, Outcome.MISSHAPEN]
    true = [
        table.over_true(holds & merge[table.found]) > 0,
        table.over_true(matched) > 0,
        split,
        2 * table.over_true(table.shared) > table.true_sizes,
    ]
    found = [
        merge,
        table.over_found(matched) > 0,
        table.over_found(lies_in & split[table.true]) > 0,
        (table.over_found(holds) > 0) | (2 * table.over_found(table.shared) > table.found_sizes),
    ]
    return np.select(true, kinds, Outcome.UNMATCHED), np.select(found, kinds, Outcome.UNMATCHED), split


def _ignore_border(
    table: Overlaps, truth: np.ndarray, found: np.ndarray, true_outcome: np.ndarray, found_outcome: np.ndarray
) -> None:
    """An object counts if it holds most of a whole nucleus, or is clear of the border and cut nuclei."""
    cut = np.isin(table.true_labels, border_labels(truth))
    holds_whole = table.over_found(table.holds & ~cut[table.true]) > 0
    in_cut = 2 * table.over_found(table.shared * cut[table.true]) > table.found_sizes
    true_outcome[cut] = Outcome.IGNORED
    found_outcome[(in_cut | np.isin(table.found_labels, border_labels(found))) & ~holds_whole] = (
        Outcome.IGNORED
    )


def _uncovered(truth: np.ndarray, foreground: Any) -> np.ndarray:
    table = overlap_table(truth, checks.as_binary(foreground, truth.shape).astype(np.int32))
    return 2 * table.over_true(table.shared) <= table.true_sizes


def _classifier_counts(single: Any, labels: np.ndarray, outcome: np.ndarray) -> dict[str, float]:
    names = ["single_right", "single_wrong", "cluster_right", "cluster_wrong"]
    if single is None:
        return dict.fromkeys(names, np.nan)
    calls = np.asarray(single)
    if calls.ndim != 1 or len(calls) < labels.max(initial=0) or not np.isin(calls[labels - 1], (0, 1)).all():
        raise ValueError(
            "The calls of single nuclei must be one 0 or 1 for each found object, such as the measurement "
            f"IsSingle. There are {labels.max(initial=0)} objects, and the calls begin {calls.ravel()[:3]}."
        )
    called, right = calls[labels - 1] > 0, outcome == Outcome.RIGHT
    wrong = ~right & (outcome != Outcome.IGNORED)
    classes = (called & right, called & wrong, ~called & wrong, ~called & right)
    return {name: int(members.sum()) for name, members in zip(names, classes)}
