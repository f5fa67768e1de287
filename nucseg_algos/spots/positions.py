"""The position of points in their nuclei, between the periphery and the centre."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np
from scipy import ndimage

from ..core import checks
from ..core.labels import ball_size, border_labels
from .surface import Surface

_SAMPLES = {2: 600, 3: 1200}  # of a nucleus's volume; evenly spread, they give its shares to about 0.01
_MOST_TRIALS = 60_000
_SEARCH_POINTS = 60
_SEARCH_REACH = (0.2, 0.05)  # of the largest depth so far
_ROOTS = {2: 1.324717957244746, 3: 1.2207440846057596}  # of x^(n+1) = x + 1


@dataclass(frozen=True)
class SpotPositions:
    """One entry a point. Lengths are in the units of the spacing.

    All but `nucleus` and `centres` are NaN outside the nuclei, and in nuclei that the border cuts.
    """

    nucleus: np.ndarray
    """The label of the nucleus, or 0."""
    edge_distance: np.ndarray
    radial_position: np.ndarray
    """The edge distance over the nucleus's largest: 0 at the periphery, 1 at the centre."""
    volume_fraction: np.ndarray
    """The share of the nucleus that is nearer the edge: 0 at the periphery, 1 at the centre."""
    nucleus_diameter: np.ndarray
    """That of a disc or ball as large as the nucleus."""
    centres: np.ndarray
    """The points, times the spacing."""

    def __getitem__(self, which: slice | np.ndarray) -> SpotPositions:
        return SpotPositions(*(values[which] for values in vars(self).values()))


def measure_spots(
    labels: Any, points: Any, *, spacing: Sequence[float] | None = None, mask: Any = None
) -> SpotPositions:
    """Place points in the nuclei of a label image.

    `points` has a row of (z,) y, x for each, in pixels, with 0 the centre of the first. The edge of
    a `mask` cuts nuclei as the image's border does.

    >>> square = np.pad(np.ones((21, 21), int), 2)
    >>> measure_spots(square, [[12, 4], [0, 0]], spacing=(0.1, 0.1)).edge_distance.round(2).tolist()
    [0.25, nan]
    """
    labels = checks.as_labels(labels)
    checks.as_spacing(spacing, labels.ndim)
    steps = np.ones(labels.ndim) if spacing is None else np.array(spacing, float)
    places, valid = _as_points(points, labels.ndim), checks.as_mask(mask, labels.shape)
    centres = places * steps
    if labels.shape[:-2] == (1,):  # a stack of one slice is a 2D image
        labels, steps, places = labels[0], steps[1:], places[:, 1:]
        valid = None if valid is None else valid[0]
    if labels.max() > labels.size:
        raise ValueError(
            f"The largest label, {labels.max()}, exceeds the number of pixels. Renumber the nuclei."
        )
    nucleus = _labels_at(labels, places)
    cut = np.union1d(border_labels(labels, valid), labels[[0, -1]])
    results = np.full((4, len(places)), np.nan)
    order = np.flatnonzero((nucleus > 0) & ~np.isin(nucleus, cut))
    order = order[np.argsort(nucleus[order], kind="stable")]
    owners, starts = np.unique(nucleus[order], return_index=True)
    boxes = ndimage.find_objects(labels, owners[-1]) if len(owners) else []
    for label, members in zip(owners, np.split(order, starts[1:])):
        box = tuple(slice(side.start - 1, side.stop + 1) for side in boxes[label - 1])
        results[:, members] = _in_nucleus(
            labels[box] == label, places[members] - [s.start for s in box], steps
        )
    return SpotPositions(nucleus, *results, centres)  # type: ignore[call-arg]


def _as_points(points: Any, ndim: int) -> np.ndarray:
    places = np.asarray(points, float)
    if places.size and (places.ndim != 2 or places.shape[1] != ndim):
        raise ValueError(
            f"The points must have one row each of {ndim} coordinates, in (z,) y, x order, but their shape "
            f"is {places.shape}."
        )
    return places.reshape(-1, ndim)


def _labels_at(labels: np.ndarray, places: np.ndarray) -> np.ndarray:
    pixels = np.floor(places + 0.5)
    within = ((pixels >= 0) & (pixels < labels.shape)).all(axis=1)  # NaN is nowhere
    found = np.zeros(len(places), labels.dtype)
    found[within] = labels[tuple(pixels[within].astype(np.intp).T)]
    return found


def _in_nucleus(inside: np.ndarray, places: np.ndarray, steps: np.ndarray) -> list[np.ndarray]:
    surface, size, spread = Surface(inside, steps), np.count_nonzero(inside), _even_points(inside.ndim)
    box = np.subtract(inside.shape, 2)
    trials = spread[: _SAMPLES[inside.ndim] * box.prod() // size] * box + 1
    everywhere = np.concatenate([places, trials[inside[tuple(trials.astype(np.intp).T)]] - 0.5]) * steps
    depths = surface.depth(everywhere)
    deepest, largest = everywhere[depths.argmax()], max(depths.max(), steps[-1] / 10)
    for reach in _SEARCH_REACH:
        around = deepest + (2 * spread[:_SEARCH_POINTS] - 1) * reach * largest
        nearby = surface.depth(around)
        if nearby.max() > largest:
            deepest, largest = around[nearby.argmax()], nearby.max()
    depth, volume = depths[: len(places)], np.sort(depths[len(places) :])
    nearer = (np.searchsorted(volume, depth) + np.searchsorted(volume, depth, "right")) / (
        2 * max(len(volume), 1)
    )
    diameter = (size / ball_size(1, steps)) ** (1 / inside.ndim)
    return [depth.clip(0), depth.clip(0) / largest, nearer, np.full(len(places), diameter)]


@functools.lru_cache(None)
def _even_points(ndim: int) -> np.ndarray:
    """In the unit cube; however many are taken from the start, they cover it evenly."""
    return (0.5 + np.outer(np.arange(_MOST_TRIALS), _ROOTS[ndim] ** -np.arange(1.0, ndim + 1))) % 1
