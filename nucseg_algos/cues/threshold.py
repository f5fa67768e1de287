"""Multiscale entropy thresholding (Gudla 2008), with the repairs that real images need."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

from ..core.checks import require_range
from ..core.field import Field, prepare_field
from ..core.filters import blur, wide_blur
from ..core.grid import block_factors, enlarge, repeat_blocks, shrink
from ..core.labels import fill_small_holes, remove_specks
from ..core.stats import noise_level
from .entropy_tiles import GREY_LEVELS, threshold_tiles
from .levels import edge_thresholds, estimate_background
from .steepness import find_steep

_WORKING_DIAMETER = 12  # blocks
_SMALLEST_TILE = 8  # blocks; fewer pixels make no histogram
_NOISE_LAG = 3  # blocks; over shorter distances, smoothed noise would look weaker than it is
# In diameters.
_TILE = 0.8
_WORKING_BLUR = 0.05
_OUTLINE_BLUR = 0.02
# In nuclei.
_LARGEST_HOLE = 0.25
_LARGEST_SPECK = 0.05


@dataclass(frozen=True)
class ThresholdOptions:
    """The parameters of `threshold_entropy`. All but the first switch a repair to the paper."""

    tile_size: int | None = None
    """The side of the smallest tile, in pixels. None takes 0.8 diameters."""
    least_contrast: float = 3.0
    """The difference that a tile's two classes must show, in standard deviations of the noise."""
    subtract_background: bool = True
    square_root: bool = True
    """Threshold the root of the intensity, so that bright nuclei do not hide dim ones."""
    blend_tiles: bool = True
    edge_level: float | None = 0.4
    """Where outlines are drawn, from the local background (0) to the nucleus's own brightness (1).
    None keeps the tiles' thresholds."""
    clean_up: bool = True
    """Fill small holes and remove specks."""

    def __post_init__(self) -> None:
        if self.tile_size is not None:
            require_range(self.tile_size, _SMALLEST_TILE, 4096, "tile size", whole=True)
        require_range(self.least_contrast, 0, 1000, "least contrast")
        if self.edge_level is not None:
            require_range(self.edge_level, 0.05, 0.95, "edge level")


@dataclass(frozen=True)
class Thresholding:
    foreground: np.ndarray
    threshold_map: np.ndarray
    """The threshold at each pixel, in the units of the input."""
    foreground_fraction: float
    """Of the pixels inside the mask."""
    tile_size: int
    diameter: float
    _doublings: np.ndarray
    _tile: tuple[int, ...]

    @property
    def doublings(self) -> np.ndarray:
        """For each pixel, how often its tile grew before it was thresholded."""
        return repeat_blocks(self._doublings, self._tile, self.foreground.shape)


def threshold_entropy(
    image: Any,
    *,
    diameter: float | None = None,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    options: ThresholdOptions = ThresholdOptions(),
) -> Thresholding:
    """Separate nuclei from an uneven background (doi 10.1002/cyto.a.20550).

    >>> bool(threshold_entropy(np.random.default_rng(0).normal(size=(99, 99))).foreground.any())
    False
    """
    field = prepare_field(image, diameter=diameter, spacing=spacing, mask=mask)
    factors, tile = _grid_and_tile(field, options.tile_size)
    width = field.diameter / np.multiply(factors, field.spacing)  # of a nucleus, in blocks
    valid = None if field.mask is None else shrink(field.mask, factors) > 0.5
    coarse = blur(shrink(field.image, factors), _WORKING_BLUR * width)
    noise = max(noise_level(coarse, valid, lag=_NOISE_LAG), field.flicker)

    background = estimate_background(coarse, width) if options.subtract_background else coarse.min()
    signal = np.maximum(coarse - background, 0)
    outlines = find_steep(coarse - background, field, np.array(factors)).sum() / (np.pi * width[-1])
    if options.least_contrast and outlines < 1:
        signal[...] = 0
    threshold, doublings = _tile_thresholds(signal, tile, valid, noise, options)
    if options.edge_level is not None:
        threshold = edge_thresholds(signal, threshold, valid, width, noise, options.edge_level)
    threshold = enlarge(threshold + background, factors, field.image.shape)

    outline_blur = np.maximum(_OUTLINE_BLUR * field.diameter, 0.5) / np.array(field.spacing)
    foreground = field.masked(wide_blur(field.image, outline_blur) > threshold)
    if options.clean_up:
        nucleus = field.nucleus_size
        foreground = field.masked(fill_small_holes(foreground, _LARGEST_HOLE * nucleus))
        foreground = remove_specks(foreground, _LARGEST_SPECK * nucleus)
    usable = foreground.size if field.mask is None else max(int(field.mask.sum()), 1)
    return Thresholding(
        foreground=foreground,
        threshold_map=field.to_input_units(np.minimum(threshold, 1)),
        foreground_fraction=int(np.count_nonzero(foreground)) / usable,
        tile_size=tile[-1] * factors[-1],
        diameter=field.diameter,
        _doublings=doublings,
        _tile=tuple(np.multiply(tile, factors)),
    )


def _grid_and_tile(field: Field, tile_size: int | None) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The block size of the working grid, and the tile size in blocks."""
    factors = block_factors(field.diameter, _WORKING_DIAMETER, field.spacing)
    if tile_size is None:
        side = max(_TILE * field.diameter, _SMALLEST_TILE * factors[-1])
    else:
        side = tile_size
        fitting = [block for block in range(1, side // _SMALLEST_TILE + 1) if side % block == 0]
        factors = tuple(max(block for block in fitting if block <= factor) for factor in factors)
    return factors, tuple(max(1, round(side / block / step)) for block, step in zip(factors, field.spacing))


def _tile_thresholds(
    signal: np.ndarray,
    tile: Sequence[int],
    valid: np.ndarray | None,
    noise: float,
    options: ThresholdOptions,
) -> tuple[np.ndarray, np.ndarray]:
    # One grey scale serves the whole image: scaled tile by tile, noise looks as rich as nuclei.
    power = 2 if options.square_root else 1
    top = np.float32(max(signal.max(), 1e-3))
    levels = ((signal / top) ** (1 / power) * (GREY_LEVELS - 1)).astype(np.uint8)
    intensity = top * ((np.arange(GREY_LEVELS, dtype=np.float32) + 0.5) / (GREY_LEVELS - 1)) ** power
    tiles = threshold_tiles(levels, tile, valid, intensity, options.least_contrast * noise)
    if np.all(tiles.level == GREY_LEVELS):
        return np.full(signal.shape, 2, np.float32), tiles.doublings
    if options.blend_tiles:
        level = enlarge(blur(tiles.level, 1), tile, signal.shape)
    else:
        level = repeat_blocks(tiles.level, tile, signal.shape)
    return top * (level / (GREY_LEVELS - 1)) ** power, tiles.doublings
