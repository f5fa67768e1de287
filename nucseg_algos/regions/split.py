"""Divide a foreground into nuclei: relief, watershed, merging."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, Sequence

import numpy as np
from scipy import ndimage

from ..core.checks import as_binary
from ..core.field import Field, estimate_diameter, prepare_field
from ..core.filters import blur, morphological_gradient
from ..core.grid import block_factors, enlarge, enlarge_labels, shrink
from ..core.labels import keep_objects, object_sizes, relabel
from ..cues.relief import Relief, distance_to_background, weight_by_gradient
from .features import BRIEF_FEATURES, Feature, fisher_ratios, measure
from .graph import region_graph
from .merge_depth import merge_by_depth
from .merge_model import merge_by_model
from .min_area import estimate_min_area
from .object_model import fit_object_model, select_training_objects
from .options import Merging, SplitOptions
from .screening import has_outline, large_enough
from .table import region_table
from .watershed import watershed

# Blocks across a nucleus. The first halving of the grid saves the most time, so it comes early.
_WORKING_DIAMETER = 20
_HALVED_DIAMETER = 13
_DENOISING = 0.02  # diameters
_LEAST_SIZE = 0.2  # nuclei


@dataclass(frozen=True)
class Splitting:
    labels: np.ndarray
    scores: np.ndarray
    """Each object's log score under the object model: 0 at best. NaN unless that model merged."""
    fisher_ratios: dict[Feature, float]
    """Lin's Eq. 13, between the fragments that stayed alone and those that merged.
    NaN for a feature that was not measured; a model of all eight measures all."""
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


class _Grid(NamedTuple):
    """The field and its foreground, at the resolution at which they are divided."""

    factors: tuple[int, ...]
    steps: np.ndarray
    width: np.ndarray
    """Of a nucleus, in blocks along each axis."""
    nucleus_size: float
    image: np.ndarray
    gradient: np.ndarray
    inside: np.ndarray
    valid: np.ndarray | None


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
    if diameter is None and options.relief is Relief.IMAGE:  # a relief has no bright nuclei to measure
        diameter = estimate_diameter(foreground, spacing=spacing, mask=mask)
    field = prepare_field(image, diameter=diameter, spacing=spacing, mask=mask)
    return split_field(field, field.masked(as_binary(foreground, field.image.shape)), options)


def split_field(field: Field, foreground: np.ndarray, options: SplitOptions) -> Splitting:
    grid = _working_grid(field, foreground, options.gradient_radius)
    block = int(np.prod(grid.factors))
    floor = _LEAST_SIZE * grid.nucleus_size if options.least_size is None else options.least_size / block
    min_area = estimate_min_area(grid.inside, floor, options.alpha, grid.valid)
    relief = _make_relief(grid, options)
    basins = (
        ndimage.label(grid.inside)[0] if options.relief is Relief.NONE else watershed(relief, grid.inside)
    )

    owner, scores = np.arange(basins.max()), np.full(basins.max(), np.nan)
    ratios = dict.fromkeys(Feature, float("nan"))
    if options.merging is Merging.DEPTH_AND_AREA:
        graph = region_graph(basins, relief, grid.gradient)
        owner = merge_by_depth(basins, relief, graph, options.max_depth * np.ptp(relief), min_area)
        floor = min_area
    elif options.merging is Merging.MODEL:
        owner, scores, measured = _merge_by_model(grid, relief, basins, options)
        ratios.update(measured)

    merged = relabel(basins, owner + 1)
    keep = large_enough(merged, floor, grid.valid)
    if options.discard_haze and options.relief is not Relief.IMAGE:
        keep &= has_outline(merged, grid.image, grid.gradient, grid.width, floor)
    # Objects are discarded last, or their neighbours would grow into them.
    merged = enlarge_labels(merged, grid.factors, foreground)
    sizes = object_sizes(merged)
    keep = keep[: len(sizes)] & (sizes > 0)
    return Splitting(
        labels=keep_objects(merged, keep),
        scores=scores[np.flatnonzero(keep)],
        fisher_ratios=ratios,
        diameter=field.diameter,
        min_area=min_area * block,
        fragment_count=len(owner),
        merge_count=len(owner) - len(np.unique(owner)),
        _basins=basins,
        _relief=relief,
        _factors=grid.factors,
        _foreground=foreground,
    )


def _working_grid(field: Field, foreground: np.ndarray, gradient_radius: float) -> _Grid:
    fine = block_factors(field.diameter, _WORKING_DIAMETER, field.spacing)
    halved = block_factors(field.diameter, _HALVED_DIAMETER, field.spacing)
    factors = tuple(max(one, min(other, 2)) for one, other in zip(fine, halved))
    width = field.width / factors
    image = blur(shrink(field.image, factors), _DENOISING * width)
    radius = np.maximum(np.round(gradient_radius * width), (0, 1, 1)[-image.ndim :]).astype(int)
    return _Grid(
        factors=factors,
        steps=np.multiply(factors, field.spacing),
        width=width,
        nucleus_size=field.nucleus_size / int(np.prod(factors)),
        image=image,
        gradient=morphological_gradient(image, radius),
        inside=shrink(foreground, factors) > 0.5 if max(factors) > 1 else foreground,
        valid=None if field.mask is None else shrink(field.mask, factors) > 0.5,
    )


def _make_relief(grid: _Grid, options: SplitOptions) -> np.ndarray:
    if options.relief is Relief.IMAGE:
        return blur(grid.image, options.smoothing * grid.width) - 1
    if options.relief is Relief.GRADIENT:
        return blur(grid.gradient, options.smoothing * grid.width)
    distance = distance_to_background(grid.inside, grid.steps, reach=float(grid.width[-1] * grid.steps[-1]))
    distance = weight_by_gradient(distance, grid.gradient, grid.inside, options.gradient_weight)
    return -blur(distance, options.smoothing * grid.width)  # Lin's Eq. 4, less its constant


def _merge_by_model(
    grid: _Grid, relief: np.ndarray, basins: np.ndarray, options: SplitOptions
) -> tuple[np.ndarray, np.ndarray, dict[Feature, float]]:
    brief = options.selectivity is None and BRIEF_FEATURES.issuperset(options.features)
    regions = region_table(basins, grid.image, grid.valid, relief=relief, gradient=grid.gradient, brief=brief)
    features = measure(regions, [each for each in Feature if not brief or each in BRIEF_FEATURES])
    training = select_training_objects(features, regions.cut, grid.nucleus_size, options.selectivity)
    model = fit_object_model(features, training, grid.nucleus_size, options.features, lenient=options.lenient)
    neck_weight = options.neck_weight * (options.relief is not Relief.GRADIENT)
    graph = region_graph(basins, relief, grid.gradient)
    owner, scores = merge_by_model(regions, graph, model, options.merge_threshold, neck_weight)
    return owner, scores, fisher_ratios(features, np.bincount(owner)[owner] == 1)
