"""A checked image, brought to the one form that every stage works on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Sequence

import numpy as np
from scipy import ndimage

from . import checks
from .diameter import typical_size
from .labels import nucleus_size
from .outliers import tame_outliers
from .padding import blank_margins
from .stats import flicker_level

# A nucleus's height over its width: flat in a monolayer, and drawn out by blur along z.
_HEIGHT_RANGE = (0.7, 1.6)
_FLICKER_PATCH = 30  # pixels that may flicker together
_OUTLIER = 1.5  # times the brightest that is left when outliers are tamed
_FLOAT32_RANGE = 1e30
_FLOAT32_OFFSET = 4096  # times the range, which then keeps 12 bits


@dataclass(frozen=True)
class Field:
    """An image scaled to 0..1, with what is known about it."""

    image: np.ndarray
    """float32. Pixels outside the mask repeat the nearest one inside, so its rim is no edge."""
    mask: np.ndarray | None
    spacing: tuple[float, ...]
    """The voxel's size in xy pixels, with z scaled so that the typical nucleus is a ball."""
    diameter: float
    offset: float
    scale: float

    @property
    def width(self) -> np.ndarray:
        """Of the typical nucleus, in voxels along each axis."""
        return self.diameter / np.array(self.spacing)

    @property
    def nucleus_size(self) -> float:
        return nucleus_size(self.diameter, self.spacing, self.image.shape)

    @property
    def flicker(self) -> float:
        """What is left, over a nucleus, of noise that has too few grey levels to show a deviation."""
        return flicker_level(self.image, self.mask) / max(self.nucleus_size / _FLICKER_PATCH, 1) ** 0.5

    def with_width(self, width: np.ndarray) -> Field:
        """The same field, with another size for its typical nucleus."""
        diameter = round(float(width[-1]), 1)
        depth = [round(diameter / float(height), 3) for height in width[:-2]]
        return replace(self, diameter=diameter, spacing=(*depth, *self.spacing[-2:]))

    def as_plane_if_flat(self) -> Field:
        """A stack of one slice is a 2D image."""
        if self.image.shape[:-2] != (1,):
            return self
        mask = None if self.mask is None else self.mask[0]
        return replace(self, image=self.image[0], mask=mask, spacing=self.spacing[1:])

    def to_input_units(self, values: np.ndarray) -> np.ndarray:
        """float32, unless that cannot hold the input's range or detail."""
        fits = max(1 / _FLOAT32_RANGE, abs(self.offset) / _FLOAT32_OFFSET) < self.scale < _FLOAT32_RANGE
        kind: Any = np.float32 if fits else np.float64
        return values.astype(kind, copy=False) * kind(self.scale) + kind(self.offset)

    def masked(self, foreground: np.ndarray) -> np.ndarray:
        return foreground if self.mask is None else foreground & self.mask


def prepare_field(
    image: Any,
    *,
    diameter: float | None = None,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    dimensions: Sequence[int] = (2, 3),
    fit_height: bool = True,
    keep_noise: bool = False,
) -> Field:
    """Check the arguments that all stages share, and estimate the diameter unless it is given.

    With `fit_height`, the height of a stack's nuclei is measured; without, they are taken for balls.
    With `keep_noise`, only gross outliers change.
    """
    pixels = checks.as_grey(image, dimensions)
    valid = checks.as_mask(mask, pixels.shape)
    steps = checks.as_spacing(spacing, pixels.ndim)
    if diameter is not None:
        checks.require_range(
            diameter, checks.MIN_DIAMETER, checks.MAX_DIAMETER, "nucleus diameter, in pixels,"
        )
    pixels = _fill_masked(pixels, valid)
    checks.require_finite(pixels)
    scaled, offset, scale = _to_unit_range(pixels)
    blank = blank_margins(scaled)
    if blank is not None:
        valid = ~blank if valid is None else valid & ~blank
        scaled = _fill_masked(scaled, valid)
    fit_height = fit_height and scaled.ndim == 3
    despeckled = tame_outliers(scaled, valid)
    if diameter is None or fit_height:
        size = typical_size(despeckled, valid, steps)
        diameter = diameter or size.diameter
        if fit_height and size.height:
            tallness = np.clip(size.height * steps[0] / size.diameter, *_HEIGHT_RANGE)
            steps = (round(steps[0] / float(tallness), 3), *steps[1:])
    if keep_noise:
        np.copyto(despeckled, scaled, where=scaled <= _OUTLIER * despeckled.max())
    return Field(despeckled, valid, steps, float(diameter), offset, scale)


def estimate_diameter(image: Any, *, spacing: Sequence[float] | None = None, mask: Any = None) -> float:
    """The typical nucleus diameter of a field or a stack, in xy pixels.

    >>> from nucseg_algos.simulation import Layout, simulate_field
    >>> round(estimate_diameter(simulate_field((300, 300), seed=1, layout=Layout(40)).image), -1)
    40.0
    """
    return prepare_field(image, spacing=spacing, mask=mask).diameter


def _fill_masked(pixels: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    if valid is None:
        return pixels
    if not valid.any():
        return np.zeros_like(pixels)
    if pixels.ndim == 3:  # slice by slice, which takes a small part of the memory
        usable = np.flatnonzero(valid.any(axis=(1, 2)))
        sources = usable[np.abs(np.arange(len(valid))[:, None] - usable).argmin(axis=1)]
        return np.stack([_fill_masked(pixels[z], valid[z]) for z in sources])
    nearest = ndimage.distance_transform_edt(~valid, return_distances=False, return_indices=True)
    return pixels[tuple(nearest)]


def _to_unit_range(pixels: np.ndarray) -> tuple[np.ndarray, float, float]:
    unit = 1.0
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        # CellProfiler's own conversion, so that a module and its function round alike.
        unit = float(np.iinfo(pixels.dtype).max)
        pixels = pixels.astype(np.float32) / np.float32(unit)
    elif pixels.dtype != np.float32:
        pixels = pixels.astype(np.float64)
    low, high = float(pixels.min()), float(pixels.max())
    if not 1 / _FLOAT32_RANGE < (high - low or 1) < _FLOAT32_RANGE:  # even their difference may overflow
        unit = max(-low, high)
        pixels, low, high = np.divide(pixels, unit, dtype=np.float64), low / unit, high / unit
    span = high - low or 1.0
    scaled = pixels - low
    scaled /= span
    return np.ascontiguousarray(scaled, np.float32), low * unit, span * unit
