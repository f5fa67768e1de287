"""Sizes, centres and second moments of all objects at once."""

from __future__ import annotations

import numpy as np

from .labels import Runs


def second_moments(runs: Runs, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each object's pixel count, centre and covariance, with pixels taken as unit cubes."""
    ndim = runs.start.shape[1]
    size = np.bincount(runs.index, runs.length, count)
    share = runs.length / size[runs.index]
    middle = (runs.start + runs.stop).T / 2
    centre = np.array([np.bincount(runs.index, share * axis, count) for axis in middle])
    offset = middle - centre[:, runs.index]
    covariance = np.empty((count, ndim, ndim))
    for row in range(ndim):
        for column in range(row + 1):
            product = offset[row] * offset[column]
            if row == column:
                product += (runs.length if row == ndim - 1 else 1) ** 2 / 12
            covariance[:, row, column] = np.bincount(runs.index, share * product, count)
            covariance[:, column, row] = covariance[:, row, column]
    return size, centre.T, covariance
