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
# Coarser scales have fewer maxima, so each weighs more; this ratio converged fastest.
_SCALE_WEIGHT = 3.0
_TAN_22_5 = np.float32(np.sqrt(2) - 1)


@dataclass(frozen=True)
class Maxima:
    """The edge points of one scale (Eq. 7)."""

    position: np.ndarray
    """Indices into the flat band."""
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
    samples, coarse = _Frame(edges, 0.0).analyse(flatten(image, len(edges.maxima))[0])
    maxima = [Maxima(each.position, *pair) for each, pair in zip(edges.maxima, samples)]
    return EdgeRepresentation(edges.shape, maxima, coarse)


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
    frame = _Frame(edges, 0.0 if free_coarse else _SCALE_WEIGHT ** len(edges.maxima) / 8)
    image = frame.coarse_image()
    residual = frame.synthesise([(each.dy, each.dx) for each in edges.maxima], edges.coarse)
    residual -= frame.project(image)
    direction, energy = residual.copy(), _dot(residual, residual)
    for _ in range(iterations):
        projected = frame.project(direction)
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


class _Frame:
    """The transform sampled at the maxima, and its weighted adjoint."""

    def __init__(self, edges: EdgeRepresentation, coarse_weight: float) -> None:
        self.edges, self.row = edges, edges.row_length
        self.coarse_weight = coarse_weight
        self.taps = [
            [each.position + tap for tap in _taps(2**scale, self.row)]
            for scale, each in enumerate(edges.maxima)
        ]

    def coarse_image(self) -> np.ndarray:
        """The coarse band, shifted back over the pixels that it came from."""
        missing = _SPLINE_ORDER * (2 ** len(self.taps) - 1)
        sides = (missing // 2 * (self.row + 1), (missing - missing // 2) * (self.row + 1))
        return np.pad(self.edges.coarse, sides, mode="edge")

    def project(self, image: np.ndarray) -> np.ndarray:
        return self.synthesise(*self.analyse(image))

    def analyse(self, band: np.ndarray) -> tuple[list, np.ndarray]:
        samples = []
        for scale, taps in enumerate(self.taps):
            top, bottom, left, right = (band.take(tap) for tap in taps)
            gain = np.float32(_SPLINE_GAIN**-scale)
            samples.append(((bottom - top) * gain, (right - left) * gain))
            band = smooth_band(band, 2**scale, self.row)
        return samples, band * np.float32(_SPLINE_GAIN ** -len(self.taps))

    def synthesise(self, samples: list, coarse: np.ndarray) -> np.ndarray:
        band = coarse * np.float32(self.coarse_weight * _SPLINE_GAIN ** -len(samples))
        for scale in reversed(range(len(samples))):
            for shift in (2**scale, 2**scale * self.row) * _SPLINE_ORDER:
                grown = np.empty(len(band) + shift, np.float32)
                grown[:shift], grown[-shift:] = band[:shift], band[-shift:]
                np.add(band[shift:], band[:-shift], out=grown[shift:-shift])
                band = grown
            weight = np.float32((_SCALE_WEIGHT / _SPLINE_GAIN) ** scale)
            dy, dx = (weight * component for component in samples[scale])
            for tap, value in zip(self.taps[scale], (-dy, dy, -dx, dx)):
                band[tap] += value
        return band


def _margin(scales: int) -> int:
    return 2 ** (scales + 1)


def _taps(step: int, row: int) -> tuple[int, int, int, int]:
    """Where the samples above, below, left and right of a point lie, from its box's corner."""
    half = step // 2
    return half, half + step * row, half * row, half * row + step


def _modulus_maxima(dy: np.ndarray, dx: np.ndarray, row: int, floor: float) -> Maxima:
    """The points whose modulus peaks along the gradient, taken to the nearest 45 degrees."""
    power = dy * dy + dx * dx
    position = np.flatnonzero(power[row + 1 : -row - 1] > floor**2) + row + 1
    down, across, here = dy.take(position), dx.take(position), power.take(position)
    rows = np.abs(down) > _TAN_22_5 * np.abs(across)
    columns = np.abs(across) > _TAN_22_5 * np.abs(down)
    falling = rows & ((down > 0) != (across > 0))
    offset = rows * row + columns * (1 - 2 * falling)
    peak = np.flatnonzero((here >= power.take(position - offset)) & (here >= power.take(position + offset)))
    return Maxima(position[peak], down[peak], across[peak])


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    # einsum, unlike BLAS, sums in the same order whatever the number of threads.
    return float(np.einsum("i,i", one, other))
