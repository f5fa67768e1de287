"""The edge of one nucleus, placed between its pixels, and the depth of points below it.

Labels say only between which two pixels, or slices, the edge passes. If an ellipsoid passes between
nearly all the same ones, it says where. Otherwise the smoothed mask does.
"""

from __future__ import annotations

from typing import Callable, Sequence

import numpy as np

from ..core.filters import blur
from ..core.grid import along

_SMOOTHING = 1.0  # pixels; enough to iron out the steps of a digitised outline
_MARGIN = 2  # pixels, beyond the one that the box has
_MOST_SUBSLICES = 12
_ELLIPSOID_AGREEMENT = 0.7  # of the faces that the edge crosses
_MESH_SQUARED = 0.5  # pixels squared; no part of the surface is further than this from one of its points
_LARGEST_PRODUCT = 200_000  # distances computed at once

Ellipsoid = Callable[[Sequence[np.ndarray]], np.ndarray]  # of coordinates along each axis; positive inside


class Surface:
    """`inside` is the nucleus in a box that it does not touch. Lengths are in the units of `spacing`."""

    def __init__(self, inside: np.ndarray, spacing: np.ndarray) -> None:
        self._pixel, steps, origin = float(spacing[-1]), np.ones(inside.ndim), np.zeros(inside.ndim)
        ellipsoid, tallness = _fit_ellipsoid(inside), spacing[0] / spacing[-1]
        if inside.ndim == 3 and tallness > 1.2:
            count = min(2 * int(np.ceil(tallness / 2.5)), _MOST_SUBSLICES)
            inside, steps[0], origin[0] = _between_slices(inside, count, ellipsoid), 1 / count, 0.5 / count
        inside, origin = np.pad(inside, _MARGIN), origin - _MARGIN * steps
        if ellipsoid is None:
            smooth = blur(inside, np.minimum(_SMOOTHING * self._pixel / (steps * spacing), 1.5)) - 0.5
        else:
            indices = np.ix_(*map(np.arange, inside.shape))
            smooth = ellipsoid([index * step + start for index, step, start in zip(indices, steps, origin)])
        points, normals = zip(*(_crossings(inside, smooth, axis) for axis in range(inside.ndim)))
        self._points = (np.concatenate(points) * steps + origin) * spacing
        self._normals = np.concatenate(normals) / (steps * spacing)
        self._normals /= np.linalg.norm(self._normals, axis=1, keepdims=True) + 1e-12
        # The nearest point has the least |p|^2 - 2 p.x, which is one matrix product.
        self._centre = self._points.mean(axis=0)
        centred = self._points - self._centre
        self._terms = np.vstack([-2 * centred.T, (centred**2).sum(axis=1)]).astype(np.float32)

    def depth(self, places: np.ndarray) -> np.ndarray:
        """The distance to the surface; a little below 0 in the corner of a voxel that pokes through it."""
        rows = np.ones((len(places), len(self._terms)), np.float32)
        rows[:, :-1] = places - self._centre
        count = max(_LARGEST_PRODUCT // len(self._points), 16)
        nearest = np.concatenate(
            [
                (rows[start : start + count] @ self._terms).argmin(axis=1)
                for start in range(0, len(rows), count)
            ]
        )
        offset = places - self._points.take(nearest, axis=0)
        squared = np.einsum("ij,ij->i", offset, offset)
        inward = np.einsum("ij,ij->i", offset, self._normals.take(nearest, axis=0))
        # The surface goes on between its points, so a short step along it does not count.
        return np.copysign(np.sqrt(np.maximum(inward**2, squared - _MESH_SQUARED * self._pixel**2)), inward)


def _faces(inside: np.ndarray, axis: int) -> np.ndarray:
    """The flat index of the lower pixel of each face that the edge crosses along `axis`."""
    crossed = np.zeros(inside.shape, bool)
    crossed[along(axis, slice(-1))] = inside[along(axis, slice(-1))] != inside[along(axis, slice(1, None))]
    return np.flatnonzero(crossed)


def _crossings(inside: np.ndarray, smooth: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Where `smooth` passes 0, on each face along `axis`, and its gradient there."""
    strides, low = np.array(smooth.strides) // smooth.itemsize, _faces(inside, axis)
    before, after = smooth.take(low), smooth.take(low + strides[axis])
    points = np.column_stack(np.unravel_index(low, inside.shape)).astype(float)
    # Staying between the two pixels keeps parts that are too thin to survive the smoothing.
    points[:, axis] += np.clip(-before / np.where(after == before, 1, after - before), 0.01, 0.99)
    both = np.stack([low, low + strides[axis]])[..., None]
    return points, (smooth.take(both + strides) - smooth.take(both - strides)).sum(axis=0)


def _between_slices(inside: np.ndarray, count: int, ellipsoid: Ellipsoid | None) -> np.ndarray:
    """The mask at `count` levels from each slice to the next. Without an ellipsoid, columns end half way."""
    levels = (np.arange(count) + 0.5) / count
    fine = np.where((levels < 0.5)[:, None, None], inside[:-1, None], inside[1:, None])
    if ellipsoid is not None:
        z, y, x = np.nonzero(inside[:-1] != inside[1:])
        fine[z, :, y, x] = ellipsoid([z[:, None] + levels, y[:, None], x[:, None]]) > 0
    return fine.reshape(-1, *inside.shape[1:])


def _fit_ellipsoid(inside: np.ndarray) -> Ellipsoid | None:
    """By least squares to the outlines in the slices, which are far better known than the ends along z."""
    if min(inside.shape) < 5:
        return None
    axes = range(inside.ndim)
    faces = [np.array(np.unravel_index(_faces(inside, axis), inside.shape)) for axis in axes]
    before, across = (
        np.hstack(faces),
        np.repeat(np.eye(inside.ndim, dtype=int), [each.shape[1] for each in faces], 1),
    )
    outline = (before + across / 2)[:, across[-2:].any(axis=0)]
    centre = outline.mean(axis=1)

    def terms(coordinates: Sequence[np.ndarray]) -> list[np.ndarray]:
        offsets = [(values - middle).astype(np.float32) for values, middle in zip(coordinates, centre)]
        return offsets + [offsets[one] * offsets[other] for one in axes for other in axes[: one + 1]]

    fit = np.linalg.lstsq(np.array(terms(outline), float).T, np.ones(outline.shape[1]), rcond=None)[0]

    def ellipsoid(coordinates: Sequence[np.ndarray]) -> np.ndarray:
        return np.asarray(1 - sum(term * float(factor) for term, factor in zip(terms(coordinates), fit)))

    first, second = ((ellipsoid(list(side)) > 0) == inside[tuple(side)] for side in (before, before + across))
    agreement = np.array([(first & second)[each > 0].mean() for each in across])
    return ellipsoid if agreement.min() > _ELLIPSOID_AGREEMENT else None
