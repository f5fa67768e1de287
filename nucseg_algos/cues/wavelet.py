"""The dyadic spline wavelet transform of Mallat and Zhong (1992), and its edge representation.

Scale j smooths with the spline filter [1, 3, 3, 1] / 8, its taps 2^j pixels apart, and takes
differences across the same distance: the gradient of the image as smoothed by a cubic spline
(Gudla 2008, Eq. 1-4). The mirror-padded image is handled as one flat signal, in which a step
down is a step of one row's length, so that every filter is a sum of two contiguous slices.
Filters keep only the samples that they cover fully, and their adjoints grow the signal back.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import numpy as np

_SPLINE_ORDER = 3  # [1, 3, 3, 1] is [1, 1] applied three times
_SPLINE_GAIN = 4.0**_SPLINE_ORDER
# Coarser scales have fewer maxima, so each weighs more. These weights converged fastest.
_SCALE_WEIGHT = 2.5
_COARSE_WEIGHT = 1.5  # for each scale
_ROUNDING = 1e-14  # a squared modulus this small is float32 error, in an image of 0..1
_TAN_22_5 = np.float32(np.sqrt(2) - 1)


@dataclass(frozen=True)
class Maxima:
    """The edge points of one scale (Eq. 7), as flat bands. The gradient is 0 at all other points."""

    where: np.ndarray
    dy: np.ndarray
    dx: np.ndarray


@dataclass(frozen=True)
class EdgeRepresentation:
    """All that is kept of an image: each scale's maxima, and the coarse band (Eq. 8)."""

    shape: tuple[int, ...]
    maxima: Sequence[Maxima]
    coarse: np.ndarray

    @property
    def margin(self) -> int:
        return _margin(len(self.maxima))

    @property
    def row_length(self) -> int:
        return self.shape[1] + 2 * self.margin


def find_edges(image: np.ndarray, floors: Sequence[float] | np.ndarray) -> EdgeRepresentation:
    """Transform a 2D image at one scale for each floor, and keep the maxima above the floors."""
    band, row = flatten(image, len(floors))
    maxima = []
    for scale, floor in enumerate(floors):
        maxima.append(_modulus_maxima(*band_gradient(band, 2**scale, row), row, floor))
        band = smooth_band(band, 2**scale, row) / np.float32(_SPLINE_GAIN)
    return EdgeRepresentation(image.shape, maxima, band)


def sample_at_edges(image: np.ndarray, edges: EdgeRepresentation) -> EdgeRepresentation:
    """The transform of another image, taken at the same points."""
    band, row = flatten(image, len(edges.maxima))
    maxima = []
    for scale, each in enumerate(edges.maxima):
        dy, dx = band_gradient(band, 2**scale, row)
        maxima.append(Maxima(each.where, dy * each.where, dx * each.where))
        band = smooth_band(band, 2**scale, row) / np.float32(_SPLINE_GAIN)
    return EdgeRepresentation(edges.shape, maxima, band)


def flatten(image: np.ndarray, scales: int) -> tuple[np.ndarray, int]:
    """The mirror-padded image as a flat signal, and the length of its rows."""
    padded = np.pad(image.astype(np.float32, copy=False), _margin(scales), mode="symmetric")
    return padded.ravel(), padded.shape[1]


def band_gradient(band: np.ndarray, step: int, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The two wavelet components (Eq. 3), centred on the same point to within half a pixel."""
    length = len(band) - step * (row + 1)
    top, bottom, left, right = (band[tap : tap + length] for tap in _taps(step, row))
    return bottom - top, right - left


def smooth_band(band: np.ndarray, step: int, row: int) -> np.ndarray:
    """The next coarser band, times the spline filter's gain."""
    for shift in (step, step * row) * _SPLINE_ORDER:
        band = band[shift:] + band[:-shift]
    return band


def noise_gains(scales: int) -> np.ndarray:
    """The standard deviation of one wavelet component at each scale, for unit white noise."""
    kernel, gains = np.ones(1), []
    for scale in range(scales):
        gap = np.zeros(2**scale)
        difference = np.r_[kernel, gap] - np.r_[gap, kernel]
        gains.append(np.linalg.norm(difference) * np.linalg.norm(kernel))
        for _ in range(_SPLINE_ORDER):
            kernel = (np.r_[kernel, gap] + np.r_[gap, kernel]) / 2
    return np.array(gains)


def reconstruct(edges: EdgeRepresentation, iterations: int, *, free_coarse: bool = False) -> np.ndarray:
    """The image whose transform best fits the maxima and the coarse band, by conjugate gradients.

    This least-squares form (Mallat, A Wavelet Tour of Signal Processing, chapter 6) has the
    aim of the paper's alternating projections, and gets there in fewer steps. With
    `free_coarse`, the coarse band is only where the search starts, as in the paper.
    """
    scales, row = len(edges.maxima), edges.row_length
    # The filters' gains are left in the bands, and taken out once, by these weights.
    weights = [(_SCALE_WEIGHT / _SPLINE_GAIN**2) ** scale for scale in range(scales)]
    weights.append(0 if free_coarse else _COARSE_WEIGHT * scales / _SPLINE_GAIN ** (2 * scales))
    masks = [each.where * np.float32(weight) for each, weight in zip(edges.maxima, weights)]

    def project(band: np.ndarray) -> np.ndarray:
        gradients = []
        for scale, mask in enumerate(masks):
            gradients.append(
                [np.multiply(part, mask, out=part) for part in band_gradient(band, 2**scale, row)]
            )
            band = smooth_band(band, 2**scale, row)
        return _adjoint(gradients, band * np.float32(weights[-1]), row)

    gains = [np.float32(weight * _SPLINE_GAIN**scale) for scale, weight in enumerate(weights)]
    wanted = [[each.dy * gain, each.dx * gain] for each, gain in zip(edges.maxima, gains)]
    image = _recentred(edges.coarse, scales, row)
    residual = _adjoint(wanted, edges.coarse * gains[-1], row) - project(image)
    direction, energy = residual.copy(), _dot(residual, residual)
    for _ in range(iterations):
        projected = project(direction)
        curvature = _dot(direction, projected)
        if curvature <= 0:
            break
        image += np.float32(energy / curvature) * direction
        projected *= np.float32(energy / curvature)
        residual -= projected
        previous, energy = energy, _dot(residual, residual)
        direction *= np.float32(energy / previous)
        direction += residual
    inside = slice(edges.margin, -edges.margin)
    return image.reshape(-1, edges.row_length)[inside, inside].copy()


def _adjoint(gradients: list[list[np.ndarray]], band: np.ndarray, row: int) -> np.ndarray:
    """The transpose of the transform. It uses up `gradients`, to free their memory."""
    while gradients:
        dy, dx = gradients.pop()
        step = 2 ** len(gradients)
        for shift in (step, step * row) * _SPLINE_ORDER:
            grown = np.empty(len(band) + shift, np.float32)
            grown[:shift], grown[-shift:] = band[:shift], band[-shift:]
            np.add(band[shift:], band[:-shift], out=grown[shift:-shift])
            band = grown
        top, bottom, left, right = (band[tap : tap + len(dy)] for tap in _taps(step, row))
        top -= dy
        bottom += dy
        left -= dx
        right += dx
    return band


def _recentred(coarse: np.ndarray, scales: int, row: int) -> np.ndarray:
    """The coarse band, shifted back over the pixels that it came from."""
    lost = _SPLINE_ORDER * (2**scales - 1)
    before, after = lost // 2 * (row + 1), (lost - lost // 2) * (row + 1)
    first_row, last_row = coarse[:row], coarse[-row:]
    return np.concatenate([first_row[np.arange(-before, 0) % row], coarse, last_row[np.arange(after) % row]])


def _margin(scales: int) -> int:
    return 2 ** (scales + 1)


def _taps(step: int, row: int) -> tuple[int, int, int, int]:
    """Where the samples above, below, left and right of a point lie, from its box's corner."""
    half = step // 2
    return half, half + step * row, half * row, half * row + step


def _modulus_maxima(dy: np.ndarray, dx: np.ndarray, row: int, floor: float) -> Maxima:
    """The points whose modulus peaks along the gradient, taken to the nearest 45 degrees."""
    power = dy * dy + dx * dx
    down, across = np.abs(dy), np.abs(dx)
    vertical, horizontal = across <= _TAN_22_5 * down, down <= _TAN_22_5 * across
    diagonal, falling = ~(vertical | horizontal), (dy > 0) == (dx > 0)
    sectors = [
        (1, horizontal),
        (row, vertical),
        (row + 1, diagonal & falling),
        (row - 1, diagonal & ~falling),
    ]
    peak = np.zeros(len(power), bool)
    for offset, sector in sectors:
        inner = slice(offset, -offset)
        peak[inner] |= sector[inner] & (power[inner] >= np.maximum(power[: -2 * offset], power[2 * offset :]))
    peak &= power > max(floor**2, _ROUNDING)
    return Maxima(peak, dy * peak, dx * peak)


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    # einsum, unlike BLAS, sums in the same order whatever the number of threads.
    return float(np.einsum("i,i", one, other))
