"""Divide a foreground into nuclei: relief, watershed, merging."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any, Sequence

import numpy as np

from ..core.checks import as_binary, require_range
from ..core.field import prepare_field
from ..core.filters import blur, morphological_gradient
from ..core.grid import block_factors, enlarge, enlarge_labels, shrink
from ..core.labels import ball_size, keep_objects, object_sizes, relabel
from ..cues.relief import Relief, distance_to_background, weight_by_gradient
from .graph import region_graph
from .merge_depth import merge_by_depth
from .merge_model import merge_by_model
from .min_area import estimate_min_area
from .object_model import fit_object_model
from .screening import has_outline, large_enough
from .table import region_table
from .watershed import watershed

# Blocks across a nucleus. The first halving of the grid saves the most time, so it comes early.
_WORKING_DIAMETER = 20
_HALVED_DIAMETER = 13
_DENOISING = 0.02  # diameters
_LEAST_SIZE = 0.2  # nuclei


class Merging(str, Enum):
    MODEL = "Object model (Lin)"
    DEPTH_AND_AREA = "Depth and area (Gudla)"
    NONE = "Do not merge"


@dataclass(frozen=True)
class SplitOptions:
    """The parameters of `split_nuclei`."""

    relief: Relief = Relief.WEIGHTED_DISTANCE
    merging: Merging = Merging.MODEL
    smoothing: float = 0.06
    """The standard deviation of the Gaussian that smooths the relief, in diameters."""
    gradient_weight: float = 0.5
    """The exponent of the gradient's factor in Lin's Eq. 3, where it is 1. 0 is plain distance."""
    merge_threshold: float = 0.28
    """Beta of Lin's Eq. 12. Higher values merge less."""
    neck_weight: float = 5.0
    """How much a narrow neck counts against a merge by the model. 0 is Lin's rule."""
    max_depth: float = 0.016
    """Gudla's d_max, as a share of the relief's range."""
    alpha: float = -1.5
    """Gudla's Eq. 11: the minimum area lies this many deviations from a single nucleus's mean."""
    least_size: float | None = None
    """The floor of the minimum area, in pixels. None takes a fifth of a typical nucleus."""
    discard_haze: bool = True
    """Drop objects whose outline is much softer than the others'."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "relief", Relief(self.relief))
        object.__setattr__(self, "merging", Merging(self.merging))
        require_range(self.smoothing, 0, 1, "smoothing, in diameters,")
        require_range(self.gradient_weight, 0, 10, "gradient weight")
        require_range(self.merge_threshold, 0.001, 1000, "merging threshold")
        require_range(self.neck_weight, 0, 100, "neck weight")
        require_range(self.max_depth, 0, 1, "maximum depth")
        require_range(self.alpha, -10, 10, "alpha of the minimum area")
        if self.least_size is not None:
            require_range(self.least_size, 0, 1e9, "least size")


@dataclass(frozen=True)
class Splitting:
    labels: np.ndarray
    diameter: float
    min_area: float
    """Gudla's Eq. 11, in pixels. Only merging by depth and area applies it."""
    fragment_count: int
    merge_count: int
    _basins: np.ndarray
    _relief: np.ndarray
    _factors: tuple[int, ...]
    _foreground: np.ndarray

    @property
    def fragments(self) -> np.ndarray:
        """The labels before merging."""
        return enlarge_labels(self._basins, self._factors, self._foreground)

    @property
    def relief(self) -> np.ndarray:
        """The relief that the watershed divided, scaled to 0..1."""
        scaled = (self._relief - self._relief.min()) / max(np.ptp(self._relief), 1e-12)
        return enlarge(scaled.astype(np.float32), self._factors, self.labels.shape)


def split_nuclei(
    image: Any,
    foreground: Any,
    *,
    diameter: float | None = None,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    options: SplitOptions = SplitOptions(),
) -> Splitting:
    """Label the nuclei in a thresholded field or stack, separating those that touch.

    >>> y, x = np.mgrid[:50, :80]
    >>> pair = (np.hypot(y - 25, x - 27) < 15) | (np.hypot(y - 25, x - 53) < 15)
    >>> int(split_nuclei(pair, pair, diameter=30).labels.max())
    2
    """
    field = prepare_field(image, diameter=diameter, spacing=spacing, mask=mask)
    binary = field.masked(as_binary(foreground, field.image.shape))
    fine, halved = (
        block_factors(field.diameter, each, field.spacing) for each in (_WORKING_DIAMETER, _HALVED_DIAMETER)
    )
    factors = tuple(max(one, min(other, 2)) for one, other in zip(fine, halved))
    steps, block = np.multiply(factors, field.spacing), int(np.prod(factors))
    width = field.diameter / steps  # of a nucleus, in blocks
    inside = shrink(binary, factors) > 0.5 if block > 1 else binary
    valid = None if field.mask is None else shrink(field.mask, factors) > 0.5
    coarse = blur(shrink(field.despeckled, factors), _DENOISING * width)
    gradient = morphological_gradient(coarse, 1)

    nucleus = ball_size(field.diameter, steps)
    floor = _LEAST_SIZE * nucleus if options.least_size is None else options.least_size / block
    min_area = estimate_min_area(inside, floor, options.alpha, valid)
    relief = _make_relief(inside, gradient, steps, width, options)
    basins = watershed(relief, inside)

    graph, owner = region_graph(basins, relief, gradient), np.arange(basins.max())
    if options.merging is Merging.DEPTH_AND_AREA:
        owner = merge_by_depth(basins, relief, graph, options.max_depth * np.ptp(relief), min_area)
        floor = min_area
    elif options.merging is Merging.MODEL:
        regions = region_table(basins, relief, gradient, valid)
        model = fit_object_model(regions, nucleus)
        neck_weight = options.neck_weight * (options.relief is Relief.WEIGHTED_DISTANCE)
        owner = merge_by_model(regions, graph, model, options.merge_threshold, neck_weight)

    merged = relabel(basins, owner + 1)
    keep = large_enough(merged, floor, valid)
    if options.discard_haze:
        keep &= has_outline(merged, coarse, gradient, width, floor)
    labels = _full_size_labels(merged, keep, factors, binary)
    merges = len(owner) - len(np.unique(owner))
    return Splitting(
        labels, field.diameter, min_area * block, len(owner), merges, basins, relief, factors, binary
    )


def _full_size_labels(
    merged: np.ndarray, keep: np.ndarray, factors: Sequence[int], binary: np.ndarray
) -> np.ndarray:
    # Objects are discarded last, or their neighbours would grow into them.
    labels = enlarge_labels(merged, factors, binary)
    sizes = object_sizes(labels)
    return keep_objects(labels, keep[: len(sizes)] & (sizes > 0))


def _make_relief(
    inside: np.ndarray, gradient: np.ndarray, steps: np.ndarray, width: np.ndarray, options: SplitOptions
) -> np.ndarray:
    if options.relief is Relief.GRADIENT:
        return blur(gradient, options.smoothing * width)
    distance = distance_to_background(inside, steps, reach=float(width[-1] * steps[-1]))
    # Lin's Eq. 4, less its constant.
    return -blur(
        weight_by_gradient(distance, gradient, inside, options.gradient_weight), options.smoothing * width
    )
