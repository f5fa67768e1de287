"""Multiscale edge enhancement (Gudla 2008, Eq. 1-9)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Sequence

import numpy as np

from ..core.blocks import divide, within
from ..core.checks import require_range
from ..core.field import Field, prepare_field
from ..core.stats import noise_level
from .seams import seam_depth
from .wavelet import EdgeRepresentation, Maxima, find_edges, noise_gains, reconstruct, sample_at_edges

MAX_SCALES = 8
_COARSEST_SCALE = 0.15  # diameters; seams are finer than this, and whole nuclei coarser
_LARGEST_BLOCK = 1_500_000  # pixels; larger ones overflow the cache
_BLOCK_MARGIN = 4  # times the coarsest scale
_MOST_DEFAULT_SCALES = 3


@dataclass(frozen=True)
class EnhanceOptions:
    """The parameters of `enhance_edges`."""

    seam_stretch: float = 2.5
    """How many times deeper the seams between nuclei become. 1 leaves them alone."""
    stretch: float | Sequence[float] = 1.0
    """k of Eq. 9, for all edges: one factor, or one for each scale from fine to coarse."""
    scales: int | None = None
    """None takes the number of stretch factors, if several, or else follows the diameter."""
    noise_floor: float = 0.0
    """Maxima below this many standard deviations of the noise are dropped. 0 keeps all."""
    iterations: int = 8
    free_coarse_band: bool = False
    """Let the coarse band follow the stretched edges, as the paper does."""
    clip: bool = True
    """Keep the result between the darkest and the brightest value of the input."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "stretch", tuple(self.factors))
        require_range(self.seam_stretch, 1, 20, "seam stretching factor")
        require_range(len(self.factors), 1, MAX_SCALES, "number of stretching factors")
        for factor in self.factors:
            require_range(factor, 0, 100, "stretching factor")
        if self.scales is not None:
            require_range(self.scales, 1, MAX_SCALES, "number of scales", whole=True)
            if len(self.factors) not in (1, self.scales):
                raise ValueError(
                    f"There are {len(self.factors)} stretching factors for {self.scales} scales. "
                    "Give one factor, or one for each scale."
                )
        require_range(self.noise_floor, 0, 100, "noise floor")
        require_range(self.iterations, 1, 1000, "number of iterations", whole=True)

    @property
    def factors(self) -> list[float]:
        return np.ravel(self.stretch).tolist()


@dataclass(frozen=True)
class Enhancement:
    image: np.ndarray
    """In the units of the input. Pixels outside the mask hold the darkest value."""
    diameter: float
    scales: int
    noise: float
    """The standard deviation of the input's noise, in its units."""
    maxima_count: int
    """The edge points, over all scales, from which the image was rebuilt."""


def enhance_edges(
    image: Any,
    *,
    diameter: float | None = None,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    options: EnhanceOptions = EnhanceOptions(),
) -> Enhancement:
    """Rebuild an image from its stretched multiscale edges (doi 10.1002/cyto.a.20550).

    A stack is enhanced plane by plane.

    >>> from nucseg_algos.simulation import simulate_field
    >>> enhance_edges(simulate_field((64, 80), seed=0).image).image.shape
    (64, 80)
    """
    field = prepare_field(
        image, diameter=diameter, spacing=spacing, mask=mask, fit_height=False, keep_noise=True
    )
    scales = _scale_count(field, options)
    noise = noise_level(field.image, field.mask)
    rebuilt, count = np.empty_like(field.image), 0.0
    # A free coarse band would drift from block to block.
    largest = np.inf if options.free_coarse_band else _LARGEST_BLOCK
    blocks = divide(rebuilt.shape[-2:], largest, _BLOCK_MARGIN * 2**scales)
    for index in np.ndindex(rebuilt.shape[:-2]):
        plane = field.image[index]
        depth = seam_depth(plane, field.diameter, options.seam_stretch) if options.seam_stretch > 1 else None
        for window, core in blocks:
            edges = find_edges(plane[window], options.noise_floor * noise * noise_gains(scales))
            if depth is not None:
                edges = stretch_seams(edges, depth[window])
            edges = stretch_edges(edges, np.broadcast_to(options.factors, scales))
            part = reconstruct(edges, options.iterations, free_coarse=options.free_coarse_band)
            rebuilt[index][core] = part[within(core, window)]
            count += sum(np.count_nonzero(each.where) for each in edges.maxima) * plane[core].size / part.size
    if options.clip:
        np.clip(rebuilt, 0, field.image.max(), out=rebuilt)
    if field.mask is not None:
        rebuilt *= field.mask
    return Enhancement(
        field.to_input_units(rebuilt), field.diameter, scales, noise * field.scale, round(count)
    )


def stretch_edges(edges: EdgeRepresentation, gains: Sequence | np.ndarray) -> EdgeRepresentation:
    """Eq. 9, with one gain for each scale, or a band of them."""
    gains = [np.asarray(gain, np.float32) for gain in gains]
    maxima = [Maxima(m.where, m.dy * gain, m.dx * gain) for m, gain in zip(edges.maxima, gains)]
    return replace(edges, maxima=maxima)


def stretch_seams(edges: EdgeRepresentation, depth: np.ndarray) -> EdgeRepresentation:
    """Stretch each maximum by the slope that deepening the seams would add to it.

    Gains taken from one depth map agree across scales, which arbitrary gains do not: those
    leave blotches. The coarse band sinks with the seams, or else their banks would rise.
    """
    seams = sample_at_edges(depth, edges)
    gains = [
        1 + np.maximum(-(seam.dy * edge.dy + seam.dx * edge.dx), 0) / (edge.dy**2 + edge.dx**2 + ~edge.where)
        for edge, seam in zip(edges.maxima, seams.maxima)
    ]
    return replace(stretch_edges(edges, gains), coarse=edges.coarse - seams.coarse)


def _scale_count(field: Field, options: EnhanceOptions) -> int:
    if options.scales is not None:
        return options.scales
    if len(options.factors) > 1:
        return len(options.factors)
    return int(np.clip(round(np.log2(_COARSEST_SCALE * field.diameter)), 2, _MOST_DEFAULT_SCALES))
