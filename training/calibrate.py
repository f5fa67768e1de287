"""Fit the quality score to the network's own successes and failures."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from nucseg_algos import IdentifyOptions, compare_segmentations, identify_nuclei
from nucseg_algos.learned.weights import QUALITY_FEATURES, Layer

from .labelled import Source

_HIDDEN = 12
_PENALTY = 0.05
_LEAST_FAILURES = 10


def constant_quality(chance: float) -> tuple[Layer, Layer]:
    hidden = (np.zeros((1, QUALITY_FEATURES)), np.zeros(1))
    return hidden, (np.zeros((1, 1)), np.log([chance / (1 - chance)]))


def outcomes(weights: Path, source: Source) -> np.ndarray:
    """A row for each object found: its features, then 1 if it matches a true nucleus at IoU 0.5."""
    image, truth, spacing = source.read()
    found = identify_nuclei(image, spacing=spacing, options=IdentifyOptions(least_quality=0, weights=weights))
    right = compare_segmentations(truth, found.labels).found.iou > 0.5
    return np.column_stack([found.quality_features, right])


def fit_quality(rows: np.ndarray, seed: int) -> tuple[Layer, Layer]:
    """Minimising the log loss makes the score a calibrated probability."""
    features, right = rows[:, :-1], rows[:, -1] > 0
    if min(right.sum(), (~right).sum()) < _LEAST_FAILURES:
        return constant_quality((right.sum() + 1) / (len(right) + 2))
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    model = MLPClassifier((_HIDDEN,), "tanh", alpha=_PENALTY, max_iter=500, tol=1e-5, random_state=seed)
    model.fit((features - mean) / spread, right)
    hidden = model.coefs_[0].T / spread
    return (hidden, model.intercepts_[0] - hidden @ mean), (model.coefs_[1].T, model.intercepts_[1])
