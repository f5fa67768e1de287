"""Convex hulls of many objects at once, as their outermost points in fixed directions.

The outermost point of a union is the further of its parts' points, so the hull of a trial
merge costs one comparison a direction, and needs no pixels.
"""

from __future__ import annotations

import functools

import numpy as np
from scipy.spatial import ConvexHull

from ..core.labels import Runs, group_starts

DIRECTION_COUNTS = {2: 32, 3: 128}
# Pixels. With this margin round the pixel centres, a digital ball is as large as its hull.
HULL_MARGIN = 0.3
_RUNS_AT_ONCE = 1 << 14


@functools.lru_cache(maxsize=None)
def directions(ndim: int) -> np.ndarray:
    """Unit vectors spread evenly over the circle or the sphere."""
    step = np.arange(DIRECTION_COUNTS[ndim]) + 0.5
    if ndim == 2:
        angle = 2 * np.pi * step / len(step)
        return np.column_stack([np.sin(angle), np.cos(angle)])
    height = 1 - 2 * step / len(step)
    angle = np.pi * (3 - np.sqrt(5)) * step  # the golden angle
    ring = np.sqrt(1 - height**2)
    return np.column_stack([height, ring * np.sin(angle), ring * np.cos(angle)])


def outermost_points(runs: Runs, count: int, towards: np.ndarray) -> np.ndarray:
    """Each object's furthest pixel in each direction, shaped (objects, directions, axes)."""
    points = np.zeros((count, len(towards), towards.shape[1]), np.float32)
    bounds = np.append(group_starts(runs.index), len(runs.index))
    forward = towards[:, -1] > 0
    # Whole objects go in batches, which bounds the table of runs by directions.
    batches = np.append(group_starts(bounds[:-1] // _RUNS_AT_ONCE), len(bounds) - 1)
    for first, last in zip(batches[:-1], batches[1:]):
        batch = slice(bounds[first], bounds[last])
        start, extra = runs.start[batch], runs.length[batch] - 1
        reach = towards @ start.T + np.outer(towards[:, -1] * forward, extra)
        # The run's number rides in the low bits, so that one maximum also says which run won.
        keyed = ((reach * 1024).astype(np.int64) << 32) | np.arange(len(extra))
        winner = np.maximum.reduceat(keyed, bounds[first:last] - bounds[first], axis=1).T & 0xFFFFFFFF
        found = start[winner]
        found[..., -1] += extra[winner] * forward
        points[runs.index[bounds[first:last]]] = found
    return points


def united_points(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The outermost points of each pair's union."""
    further = np.einsum("odk,dk->od", one - other, directions(one.shape[-1])) >= 0
    return np.where(further[..., None], one, other)


def convexity(size: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The share of its hull that each object fills, from its outermost points."""
    return np.minimum(size / hull_sizes(points), 1)


def hull_sizes(points: np.ndarray) -> np.ndarray:
    """The area or volume, in pixels, that each object's outermost points enclose."""
    ndim = points.shape[-1]
    corners = points - points[:, :1] + HULL_MARGIN * directions(ndim).astype(np.float32)
    a, b, *c = (corners[:, column] for column in _facets(ndim).T)
    if ndim == 2:
        return (a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]).sum(axis=1) / 2
    return (np.cross(a, b) * c[0]).sum(axis=(1, 2)) / 6


@functools.lru_cache(maxsize=None)
def _facets(ndim: int) -> np.ndarray:
    """Neighbouring directions, as segments or triangles that all face outward."""
    facets = ConvexHull(directions(ndim)).simplices
    inward = np.linalg.det(directions(ndim)[facets]) < 0
    facets[inward, :2] = facets[inward, 1::-1]
    return facets
