"""The chance that an object from the network is exactly one whole nucleus."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from ..core.filters import dilate, erode
from ..core.labels import find_runs, touches_border
from ..core.moments import second_moments
from ..core.stats import weighted_quantile
from ..cues.relief import distance_to_background
from ..learned.predict import Cues
from ..learned.view import DARKEST, WORKING_WIDTH
from ..regions import hull


def quality_features(labels: np.ndarray, cues: Cues) -> np.ndarray:
    """One row for each of the objects 1..n, which are at the resolution of the cues.

    The rows depend on each object alone; `with_relative_size` completes them.
    """
    count, runs = int(labels.max()), find_runs(labels)
    covariance = second_moments(runs, count)[2]
    pixels, starts, size = runs.pixels(labels.shape)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, dtype=np.float64) / size

    def largest(values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, starts)

    highest = dilate(labels, 1)
    contact = (highest > erode(np.where(labels > 0, labels, count + 1), 1)) & (labels > 0)
    # A whole nucleus has the distances that the network predicted; a part or a pair has others.
    width = np.array(WORKING_WIDTH[labels.ndim])
    actual = 0.5 + distance_to_background((labels > 0) & ~contact, width[-1] / width, 2 * width[-1])
    actual, predicted = actual.take(pixels), cues.distance.take(pixels)
    misfit = predicted - actual / np.repeat(largest(actual), size)
    contact, doubt = contact.take(pixels), expit(-cues.logit.take(pixels))
    signal = np.maximum(cues.view.signal.take(pixels), DARKEST)
    axes = np.linalg.eigvalsh(covariance)
    cut = touches_border(labels, count, cues.view.valid).astype(float)
    if labels.ndim == 3:
        cut = np.maximum(cut, 0.5 * np.isin(np.arange(count) + 1, labels[[0, -1]]))
    columns = [
        np.log(size),
        np.log(mean(doubt) + 1e-3),
        np.log(1e-3 - largest(-doubt)),
        largest(predicted),
        mean(predicted),
        np.log(mean(misfit**2) + 1e-4),
        hull.convexity(size, hull.outermost_points(runs, count, hull.directions(labels.ndim))),
        np.log(axes[:, -1] / axes[:, 0]),
        mean(contact) * np.sqrt(size),
        largest(predicted * contact),
        np.log(mean(signal)),
        np.log(mean(signal**2) / mean(signal) ** 2),
        cut,
    ]
    return np.column_stack(columns)


def with_relative_size(features: np.ndarray) -> np.ndarray:
    """Put first each object's log size over that of the field's typical one."""
    size = features[:, 0]
    typical = weighted_quantile(size, np.exp(size / 2), 0.5) if len(size) else 0
    return np.column_stack([size - typical, features])
