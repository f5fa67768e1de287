"""A checked image, brought to the one form that every stage works on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np
from scipy import ndimage

from . import checks
from .diameter import typical_diameter
from .grid import along


@dataclass(frozen=True)
class Field:
    """An image scaled to 0..1, with what is known about it."""

    image: np.ndarray
    """float32. Pixels outside the mask repeat the nearest one inside, so its rim is no edge."""
    despeckled: np.ndarray
    """The same without hot pixels."""
    mask: np.ndarray | None
    spacing: tuple[float, ...]
    diameter: float
    offset: float
    scale: float

    def to_input_units(self, values: np.ndarray) -> np.ndarray:
        return values * np.float32(self.scale) + np.float32(self.offset)

    def masked(self, foreground: np.ndarray) -> np.ndarray:
        return foreground if self.mask is None else foreground & self.mask


def prepare_field(
    image: Any,
    *,
    diameter: float | None = None,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    dimensions: Sequence[int] = (2, 3),
) -> Field:
    """Check the arguments that all stages share, and estimate the diameter unless it is given."""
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
    despeckled = _remove_hot_pixels(scaled)
    found = typical_diameter(despeckled, valid) if diameter is None else float(diameter)
    return Field(scaled, despeckled, valid, steps, found, offset, scale)


def estimate_diameter(image: Any, *, mask: Any = None) -> float:
    """The typical nucleus diameter of a field or a stack, in xy pixels.

    >>> from nucseg_algos.simulation import Layout, simulate_field
    >>> round(estimate_diameter(simulate_field((300, 300), seed=1, layout=Layout(40)).image), -1)
    40.0
    """
    return prepare_field(image, mask=mask).diameter


def _fill_masked(pixels: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    if valid is None:
        return pixels
    if not valid.any():
        return np.zeros_like(pixels)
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
    low = float(pixels.min())
    span = float(pixels.max()) - low or 1.0
    scaled = pixels - low
    scaled /= span
    return np.ascontiguousarray(scaled, np.float32), low * unit, span * unit


def _remove_hot_pixels(image: np.ndarray) -> np.ndarray:
    """Lower each pixel to the brightest of its four neighbours in the plane."""
    brightest = np.zeros_like(image)
    for axis in (image.ndim - 2, image.ndim - 1):
        before, after = along(axis, slice(-1)), along(axis, slice(1, None))
        np.maximum(brightest[before], image[after], out=brightest[before])
        np.maximum(brightest[after], image[before], out=brightest[after])
    return np.minimum(image, brightest, out=brightest)
