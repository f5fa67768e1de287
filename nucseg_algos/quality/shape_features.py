"""The shape features of Gudla 2008 (Eq. 12), for objects in 2D or 3D."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Sequence

import numpy as np

from ..core.labels import find_runs
from ..core.moments import second_moments
from ..regions import hull

_OBJECTS_AT_ONCE = 512


@dataclass(frozen=True)
class ShapeFeatures:
    """One entry an object. Lengths are in xy pixels."""

    minor_axis: np.ndarray
    """The shortest axis of the ellipse or ellipsoid that has the object's inertia."""
    major_axis: np.ndarray
    min_feret: np.ndarray
    max_feret: np.ndarray
    perpendicular_feret: np.ndarray
    """The largest width at right angles to the smallest."""
    compactness: np.ndarray
    """Perimeter^2 / (4 pi area), or surface^3 / (36 pi volume^2): 1 for a ball, else more."""
    size: np.ndarray
    convexity: np.ndarray

    def equation_12(self) -> np.ndarray:
        """The paper's six features, one row an object."""
        lengths = [self.minor_axis, self.major_axis, self.min_feret, self.max_feret]
        return np.column_stack([*lengths, self.perpendicular_feret, self.compactness])


def shape_features(labels: np.ndarray, spacing: Sequence[float]) -> ShapeFeatures:
    """Measure the objects 1..n of a label image without gaps."""
    ndim, count, steps = labels.ndim, int(labels.max()), np.asarray(spacing, float)
    runs = find_runs(labels)
    size, _, covariance = second_moments(runs, count)
    axes = 2 * np.sqrt((ndim + 2) * np.linalg.eigvalsh(covariance * np.outer(steps, steps)))
    points = hull.outermost_points(runs, count, hull.directions(ndim))
    batches = np.array_split(points, count // _OBJECTS_AT_ONCE + 1)
    ferets = np.concatenate([_feret_diameters(batch, steps) for batch in batches], axis=1)
    ball = 4 * np.pi if ndim == 2 else 36 * np.pi
    compactness = _surface(labels, count, steps) ** ndim / (ball * (size * steps.prod()) ** (ndim - 1))
    return ShapeFeatures(
        minor_axis=axes[:, 0],
        major_axis=axes[:, -1],
        min_feret=ferets[0],
        max_feret=ferets[1],
        perpendicular_feret=ferets[2],
        compactness=compactness,
        size=size,
        convexity=hull.convexity(size, points),
    )


def _feret_diameters(points: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The smallest, largest and perpendicular width of each object."""
    if len(steps) == 2:
        angle = np.radians(np.arange(0, 180, 2))
        towards, tolerance = np.column_stack([np.sin(angle), np.cos(angle)]), 0.01
    else:
        towards, tolerance = np.vstack([np.eye(3), hull.directions(3)]), 0.2
    reach = (points * steps).swapaxes(0, 1).astype(np.float32) @ towards.T.astype(np.float32)
    width = reach.max(axis=0) - reach.min(axis=0) + np.linalg.norm(towards * steps, axis=1)
    square = np.abs(towards @ towards.T) < tolerance
    across = (width * square[width.argmin(axis=1)]).max(axis=1)
    return np.array([width.min(axis=1), width.max(axis=1), across])


def _surface(labels: np.ndarray, count: int, steps: np.ndarray) -> np.ndarray:
    """Perimeter or surface area by Crofton's formula: how often lines cross the outline."""
    ndim = labels.ndim
    offsets = np.array([each for each in itertools.product((-1, 0, 1), repeat=ndim) if each > (0,) * ndim])
    lengths = np.linalg.norm(offsets * steps, axis=1)
    nearest = np.abs(hull.directions(ndim) @ (offsets * steps / lengths[:, None]).T).argmax(axis=1)
    shares = np.bincount(nearest, minlength=len(offsets)) / len(nearest)
    padded = np.pad(labels, 1)
    flat, strides = padded.ravel(), np.cumprod((1, *padded.shape[:0:-1]))[::-1]
    surface = np.zeros(count + 1)
    for shift, length, share in zip(offsets @ strides, lengths, shares):
        entries = flat[shift:].take(np.flatnonzero(flat[shift:] != flat[:-shift]))
        surface += np.bincount(entries, minlength=count + 1) * (share * steps.prod() / length)
    return surface[1:] * (np.pi if ndim == 2 else 4)
