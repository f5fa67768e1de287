"""Thresholds and robust statistics."""

from __future__ import annotations

import numpy as np

MAD_TO_SIGMA = 1.4826  # for a normal distribution
_NOISE_SAMPLES = 10_000


def otsu_levels(histograms: np.ndarray) -> np.ndarray:
    """Otsu's threshold of each histogram (the last axis): the last bin of the lower class.

    Where empty bins make several thresholds equal, the middle one is taken.
    """
    bins = histograms.shape[-1]
    count = np.cumsum(histograms, axis=-1, dtype=np.float64)
    moment = np.cumsum(histograms * np.arange(bins, dtype=np.float64), axis=-1)
    total, total_moment = count[..., -1:], moment[..., -1:]
    between = (total_moment * count - moment * total) ** 2 / np.maximum(count * (total - count), 1)
    return (between.argmax(axis=-1) + bins - 1 - between[..., ::-1].argmax(axis=-1)) // 2


def otsu_threshold(values: np.ndarray, bins: int = 256) -> float:
    histogram, edges = np.histogram(values.astype(np.float64), bins)
    return float(edges[otsu_levels(histogram) + 1])


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float | np.ndarray) -> np.ndarray:
    """The value below which `share` of the total weight lies."""
    order = np.argsort(values)
    running = np.cumsum(weights[order], dtype=np.float64)
    return values[order[np.searchsorted(running, share * running[-1])]]


def sample(values: np.ndarray, count: int) -> np.ndarray:
    """About `count` evenly spread values, or all of them."""
    return values.ravel()[:: values.size // count | 1]


def noise_level(image: np.ndarray, valid: np.ndarray | None, lag: int = 1, *, robust: bool = True) -> float:
    """The standard deviation of the noise, from second differences along the rows.

    Second differences ignore shading, and their median ignores edges. It also ignores photons
    so few that most pixels have none; their root mean square, without `robust`, does not.
    """
    bend = _bends(image, valid, lag)
    return float((np.median(np.abs(bend)) * MAD_TO_SIGMA if robust else bend.std()) / np.sqrt(6))


def flicker_level(image: np.ndarray, valid: np.ndarray | None) -> float:
    """In a field of one grey level with scattered others, the size of those steps; otherwise 0.

    Such noise has no useful deviation. Unlike edges, it is no stronger over longer distances.
    """
    near, far = np.abs(_bends(image, valid, 1)), _bends(image, valid, 4)
    spread = np.sqrt(np.mean(near**2))
    flickers = np.median(near) < 0.4 * spread and far.std() < 1.4 * spread
    # A lone step of 1 gives the second differences 1, 2 and 1.
    return float(np.sqrt(np.mean(near**4) / 3) / spread) if flickers else 0.0


def _bends(image: np.ndarray, valid: np.ndarray | None, lag: int) -> np.ndarray:
    flat = image.ravel()
    pixels = np.arange(lag, flat.size - lag, flat.size // _NOISE_SAMPLES | 1)
    if valid is not None:
        pixels = pixels[valid.take(pixels - lag) & valid.take(pixels + lag)]
    return flat[pixels - lag] - 2 * flat[pixels] + flat[pixels + lag] if len(pixels) else np.zeros(1)
