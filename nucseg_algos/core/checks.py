"""Checks on what callers pass in. Each error names the cause and the remedy."""

from __future__ import annotations

import math
import numbers
from typing import Any, Sequence

import numpy as np
from scipy import ndimage

from .colour import one_channel

MIN_DIAMETER = 3.0  # pixels; anything smaller has no shape to segment
MAX_DIAMETER = 2000.0
MAX_PIXELS = 2_000_000_000  # labels and many indices have 32 bits
_SLICE_RANGE, _PIXEL_RANGE = (0.02, 200), (0.2, 5)  # of the steps in z and in x, over that in y
_MOST_PIECES = 4  # of one object


def as_grey(image: Any, dimensions: Sequence[int] = (2, 3), name: str = "image") -> np.ndarray:
    """The image as a plain array of real numbers with one channel."""
    array = np.asarray(image)
    if array.dtype.kind not in "buif":
        raise ValueError(f"The {name} must hold real numbers, but its type is {array.dtype}.")
    given, coloured = array.shape, array.ndim in (3, 4) and array.shape[-1] in (3, 4)
    require_size(given[: array.ndim - coloured], name)
    if coloured:
        array = one_channel(array, name)
    if array.ndim not in dimensions:
        colour = ", of which the last axis is colour" if given != array.shape else ""
        wanted = " or ".join(f"{count}D" for count in dimensions)
        raise ValueError(
            f"The {name} must be {wanted}, but its shape is {given}{colour}. "
            "Pass one channel of one field, with axes in (z,) y, x order."
        )
    if array.size == 0:
        raise ValueError(f"The {name} has no pixels: its shape is {array.shape}.")
    return array


def require_size(shape: Sequence[int], name: str) -> None:
    if math.prod(shape) > MAX_PIXELS:
        raise ValueError(
            f"The size of the {name}, {' x '.join(map(str, shape))}, is over the limit of "
            f"{MAX_PIXELS:,} pixels. Cut it into parts, or scale it down."
        )


def as_mask(mask: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    """The pixels to use, or None for all of them."""
    if mask is None:
        return None
    array = np.asarray(mask, bool)
    require_shape(array, shape, "mask")
    return None if array.all() else array


def as_binary(binary: Any, shape: tuple[int, ...]) -> np.ndarray:
    """A two-valued image as booleans."""
    array = as_grey(binary, name="binary image")
    require_shape(array, shape, "binary image")
    foreground = array.astype(bool)
    if array.dtype != bool and not np.array_equal(foreground, (array == array.max()) & (array > 0)):
        raise ValueError(
            "The binary image must hold only 0 and one positive value, but it holds others. "
            "Threshold it first, for example with ThresholdMultiscaleEntropy."
        )
    return foreground


def as_labels(labels: Any, name: str = "labels") -> np.ndarray:
    """A label image as integers."""
    array = np.asarray(labels)
    if array.ndim not in (2, 3) or array.size == 0:
        raise ValueError(f"The {name} must be a 2D or 3D image, but their shape is {array.shape}.")
    require_size(array.shape, name)
    whole = array.dtype.kind in "bui" or (
        array.dtype.kind == "f" and np.isfinite(array).all() and (array == np.rint(array)).all()
    )
    if not whole or array.min() < 0 or array.max() > np.iinfo(np.int32).max:
        raise ValueError(
            f"The {name} must be whole numbers from 0 (background) to 2147483647. "
            "Pass a label image, not an intensity image."
        )
    return array.astype(np.int32, copy=False)


def require_instances(labels: np.ndarray, name: str) -> None:
    """A binary mask, read as labels, would pass for one object in many pieces."""
    if labels.max() == 1 and ndimage.label(labels, np.ones((3,) * labels.ndim))[1] > _MOST_PIECES:
        raise ValueError(
            f"The {name} are one object in many pieces, as a binary mask gives. Each nucleus needs its "
            "own number: load the mask as an image, and number its parts with ConvertImageToObjects."
        )


def require_shape(array: np.ndarray, shape: tuple[int, ...], name: str, of: str = "image") -> None:
    if array.shape != shape:
        raise ValueError(
            f"The shape of the {name} is {array.shape}, but that of the {of} is {shape}. "
            "Both must come from the same field, cropped and resized alike."
        )


def require_finite(values: np.ndarray) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise ValueError(
            f"The image has {np.count_nonzero(~np.isfinite(values))} pixels that are NaN or infinite, "
            "as after a division by zero. Mend the step that made them, or mask them out."
        )


def require_range(value: Any, low: float, high: float, name: str, *, whole: bool = False) -> None:
    kind, noun = (numbers.Integral, "whole number") if whole else (numbers.Real, "number")
    if not (isinstance(value, kind) and low <= value <= high):  # type: ignore[operator]
        raise ValueError(f"The {name} must be a {noun} from {low:g} to {high:g}, not {value!r}.")


def as_spacing(spacing: Sequence[float] | None, ndim: int) -> tuple[float, ...]:
    """The size of a voxel along each axis, in xy pixels."""
    if spacing is None:
        return (1.0,) * ndim
    steps = np.asarray(spacing, float)
    if steps.shape != (ndim,) or not (np.isfinite(steps).all() and steps.min() > 0):
        raise ValueError(f"The spacing must be {ndim} positive numbers in (z,) y, x order, not {spacing!r}.")
    ratios = steps / steps[-2]
    limits = [_SLICE_RANGE, _PIXEL_RANGE, _PIXEL_RANGE][-ndim:]
    if not all(low <= ratio <= high for ratio, (low, high) in zip(ratios, limits)):
        raise ValueError(
            f"The spacing {tuple(steps.tolist())} fits no microscope. Give it in (z,) y, x order, "
            "with all in the same unit."
        )
    # Rounding makes 1.75 over 0.8 the same number however the caller has scaled the two.
    return tuple(float(f"{step:.6g}") for step in ratios)
