"""Small filters as sums of shifted slices, which for short kernels outrun scipy.ndimage."""

from __future__ import annotations

from typing import Callable, Sequence

import numpy as np

from .grid import along, enlarge, shrink, slabs

_TRUNCATE = 3.0  # standard deviations
_COARSE_SIGMA = 1.2  # blocks; a Gaussian this wide loses little by being sampled


def blur(image: np.ndarray, sigma: float | Sequence[float] | np.ndarray) -> np.ndarray:
    """A float32 Gaussian filter that repeats the edge pixels."""
    image = image.astype(np.float32, copy=False)
    for axis, width in enumerate(np.broadcast_to(sigma, image.ndim)):
        radius = int(_TRUNCATE * width + 0.3)
        if radius:
            kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / width) ** 2)
            image = _convolve(image, axis, (kernel / kernel.sum()).astype(np.float32))
    return image


def _convolve(image: np.ndarray, axis: int, kernel: np.ndarray) -> np.ndarray:
    radius, result = len(kernel) // 2, np.empty(image.shape, np.float32)
    for part in slabs(image.shape, across=axis):
        padded, out = _pad_axis(image[part], axis, radius), result[part]
        shifted = [padded[along(axis, slice(tap, tap + image.shape[axis]))] for tap in range(len(kernel))]
        total, pair = shifted[radius] * kernel[radius], np.empty(out.shape, np.float32)
        for tap in range(radius):
            np.add(shifted[tap], shifted[-1 - tap], out=pair)
            pair *= kernel[tap]
            total += pair
        out[...] = total
    return result


def wide_blur(image: np.ndarray, sigma: float | Sequence[float] | np.ndarray) -> np.ndarray:
    """Nearly `blur`, at a cost that does not grow with `sigma`."""
    widths = np.broadcast_to(sigma, image.ndim)
    factors = tuple(max(1, int(width / _COARSE_SIGMA)) for width in widths)
    blocks = np.array(factors)
    # Averaging blocks and interpolating between them blur too, by a quarter block squared.
    rest = np.sqrt(widths**2 - (blocks**2 - 1) / 4) / blocks
    return enlarge(blur(shrink(image, factors), rest), factors, image.shape)


def dilate(image: np.ndarray, radius: int | Sequence[int] | np.ndarray) -> np.ndarray:
    """The maximum over a box that reaches `radius` pixels each way."""
    return _box_extreme(image, radius, np.maximum)


def erode(image: np.ndarray, radius: int | Sequence[int] | np.ndarray) -> np.ndarray:
    """The minimum over a box that reaches `radius` pixels each way."""
    return _box_extreme(image, radius, np.minimum)


def morphological_gradient(image: np.ndarray, radius: int | Sequence[int] | np.ndarray) -> np.ndarray:
    """Dilation less erosion."""
    return dilate(image, radius) - erode(image, radius)


def _box_extreme(image: np.ndarray, radius: int | Sequence[int] | np.ndarray, pick: Callable) -> np.ndarray:
    for axis, wanted in enumerate(np.broadcast_to(radius, image.ndim)):
        reach = min(wanted, image.shape[axis] - 1)
        if reach == 0:
            continue
        source, image = image, np.empty(image.shape, image.dtype)
        for part in slabs(image.shape, across=axis):
            extreme, covered = _pad_axis(source[part], axis, reach), 1
            while covered < 2 * reach + 1:
                step = min(covered, 2 * reach + 1 - covered)
                extreme = pick(extreme[along(axis, slice(-step))], extreme[along(axis, slice(step, None))])
                covered += step
            image[part] = extreme
    return image


def _pad_axis(image: np.ndarray, axis: int, radius: int) -> np.ndarray:
    first, last = (image[along(axis, end)].repeat(radius, axis) for end in (slice(1), slice(-1, None)))
    return np.concatenate([first, image, last], axis) if radius else image
