"""The layers of the network, on float32 arrays with the channels first, in any dimension.

Weights and activations are kept to multiples of a fixed step, so coarse that float32 adds their
products without rounding. The order of a sum then cannot matter, and so neither can the number
of threads, the BLAS library, nor the division into tiles.
"""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

WEIGHT_STEP = 2.0**-10
ACTIVATION_STEP = 2.0**-7  # sums of products are exact while they stay below 2^(24 - 10 - 7) = 128
_ROUNDER = np.float32(1.5 * 2**23 * ACTIVATION_STEP)  # adding this leaves no bits below the step
_STRIP = 400_000  # values in the operand of one matrix product, so that it stays in the cache


def to_step(values: np.ndarray, step: float) -> np.ndarray:
    return (np.rint(values / np.float32(step)) * np.float32(step)).astype(np.float32)


def convolve(features: np.ndarray, weight: np.ndarray, bias: np.ndarray, *, relu: bool = True) -> np.ndarray:
    """A zero-padded convolution of width 1 or 3. `weight` is laid out as in torch."""
    channels, *shape = features.shape
    if weight.shape[-1] == 1:
        product = weight.reshape(len(weight), -1) @ features.reshape(channels, -1)
        return _activate(product, bias, relu, out=product).reshape(-1, *shape)

    # In the flat padded array, a tap is a fixed offset. Taps along y are stacked in the matrix and
    # summed afterwards, and the others in its operand: that moves the least data.
    padded = np.zeros((channels, shape[0] + 3, *(side + 2 for side in shape[1:])), np.float32)
    padded[(slice(None), *(slice(1, side + 1) for side in shape))] = features
    flat, strides = padded.reshape(channels, -1), [step // padded.itemsize for step in padded.strides[1:]]
    result = np.empty((len(weight), shape[0] * strides[0]), np.float32)
    row = strides.pop(-2)
    offsets = [int(np.dot(tap, strides)) for tap in itertools.product(range(3), repeat=len(strides))]
    matrix = np.moveaxis(weight, (-2, 1), (0, -1)).reshape(3 * len(weight), -1)
    strip = min(max(_STRIP // matrix.shape[1], 8 * row), result.shape[1])
    operands = np.empty((len(offsets), channels, strip + 2 * row), np.float32)
    products = np.empty((3, len(weight), strip + 2 * row), np.float32)
    for start in range(0, result.shape[1], strip):
        out = result[:, start : start + strip]
        length = out.shape[1]
        operand, product = operands[..., : length + 2 * row], products[..., : length + 2 * row]
        for part, offset in zip(operand, offsets):
            part[...] = flat[:, start + offset :][:, : length + 2 * row]
        np.matmul(matrix, operand.reshape(matrix.shape[1], -1), out=product.reshape(len(matrix), -1))
        total = product[0, :, :length]
        total += product[1, :, row:-row]
        total += product[2, :, 2 * row :]
        _activate(total, bias, relu, out=out)
    return result.reshape(len(weight), shape[0], *padded.shape[2:])[(slice(None), *map(slice, shape))]


def _activate(total: np.ndarray, bias: np.ndarray, relu: bool, out: np.ndarray) -> np.ndarray:
    total += bias[:, None] + _ROUNDER
    if relu:
        np.maximum(total, _ROUNDER, out=total)
    return np.subtract(total, _ROUNDER, out=out)


def _corners(ndim: int) -> list[tuple]:
    return [(slice(None), *(slice(start, None, 2) for start in each)) for each in np.ndindex((2,) * ndim)]


def fold(features: Any) -> np.ndarray:
    """Halve each axis, moving the pixels of a block into channels as torch's pixel_unshuffle does."""
    parts = [features[corner] for corner in _corners(features.ndim - 1)]
    return np.stack(parts, axis=1).reshape(-1, *parts[0].shape[1:])


def unfold(features: Any) -> np.ndarray:
    """The inverse of `fold`."""
    corners = _corners(features.ndim - 1)
    result = np.empty((len(features) // len(corners), *(2 * side for side in features.shape[1:])), np.float32)
    for place, corner in enumerate(corners):
        result[corner] = features[place :: len(corners)]
    return result
