"""Test the volume fractions of groups of spots against chance, and against each other."""

from __future__ import annotations

import itertools
from typing import Any, Mapping, NamedTuple

import numpy as np


class PositionTest(NamedTuple):
    """A two-sided Kolmogorov-Smirnov test. Its figures are NaN if a group has no spots."""

    group: str
    against: str | None
    """None for random placement."""
    spots: int
    shift: float
    """The group's mean volume fraction less the other's: negative toward the periphery."""
    statistic: float
    p_value: float


def compare_positions(volume_fractions: Mapping[str, Any]) -> list[PositionTest]:
    """Each group against random placement, then each pair. Spots that are NaN are left out."""
    from scipy import stats  # slow to import, and few callers need it

    groups = {name: known(values) for name, values in volume_fractions.items()}
    tests = []
    for name, other in [*((name, None) for name in groups), *itertools.combinations(groups, 2)]:
        ours, theirs = groups[name], np.array([0.5]) if other is None else groups[other]
        figures = [np.nan] * 3
        if len(ours) and len(theirs):
            result = stats.kstest(ours, "uniform" if other is None else theirs)
            figures = [float(ours.mean() - theirs.mean()), float(result.statistic), float(result.pvalue)]
        tests.append(PositionTest(name, other, len(ours), *figures))
    return tests


def cumulative_share(values: Any, levels: np.ndarray) -> np.ndarray:
    """The share of the values, NaN apart, that are at or below each level."""
    values = np.sort(known(values))
    return np.searchsorted(values, levels, "right") / (len(values) or np.nan)


def known(values: Any) -> np.ndarray:
    values = np.asarray(values, float)
    return values[~np.isnan(values)]
