"""Fit the judges of seams and of quality to the network's own successes and failures."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Callable, Mapping, Sequence

import numpy as np
from sklearn.neural_network import MLPClassifier

from nucseg_algos import IdentifyOptions, compare_segmentations, identify_nuclei
from nucseg_algos.core.diameter import typical_width
from nucseg_algos.core.field import prepare_field
from nucseg_algos.evaluation.overlap import overlap_table
from nucseg_algos.learned.judge import Judge, Layer
from nucseg_algos.learned.objects import find_pieces
from nucseg_algos.learned.predict import predict_cues
from nucseg_algos.learned.scan import Scan
from nucseg_algos.learned.seams import SEAM_FEATURES, judge_by_depth, seam_features
from nucseg_algos.learned.view import survey_field
from nucseg_algos.learned.weights import QUALITY_FEATURES, load_weights, save_weights

from .labelled import Source

_HIDDEN = 16
_PENALTY = 0.05
_LEAST_CASES = 30  # of the rarer outcome
_SIZE_ERRORS = (0.83, 1.0, 1.2)  # each gives other seams


def calibrate(
    output: Path, layers: Mapping[str, Layer], sources: Sequence[Source], seed: int, share_out: Callable
) -> None:
    """Write the weights file. `share_out` is like `map`."""
    draft = output.with_suffix(".draft.npz")

    def gather(outcomes: Callable, seams: Judge) -> np.ndarray:
        save_weights(draft, layers, seams, _constant_quality(0.5))
        return np.concatenate(list(share_out(functools.partial(outcomes, draft), sources)))

    plain = judge_by_depth(layers["head"][0].ndim - 2)
    seams = _fit_judge(gather(_seam_outcomes, plain), seed) or plain
    objects = gather(_object_outcomes, seams)
    right, count = objects[:, -1].sum(), len(objects)
    save_weights(
        output, layers, seams, _fit_judge(objects, seed) or _constant_quality((right + 1) / (count + 2))
    )
    draft.unlink()
    print(f"Wrote {output}; {right:.0f} of {count} objects matched their labels.")


def _constant_quality(chance: float) -> Judge:
    hidden = (np.zeros((1, QUALITY_FEATURES)), np.zeros(1))
    return Judge(hidden, (np.zeros((1, 1)), np.log([chance / (1 - chance)])))


def _seam_outcomes(weights: Path, source: Source) -> np.ndarray:
    """A row for each seam: its features, then 1 if both pieces lie in one true nucleus."""
    image, truth, spacing = source.read()
    field, rows = prepare_field(image, spacing=spacing), [np.empty((0, SEAM_FEATURES + 1))]
    for error in _SIZE_ERRORS if truth.any() else []:
        scan = Scan(survey_field(field.with_width(error * typical_width(truth))), load_weights(weights))
        for block in scan.blocks:
            pieces = find_pieces(predict_cues(scan.survey.view(block.window), scan.weights))
            nearest = [
                ((np.arange(part.start, part.stop) + 0.5) * factor).astype(int).clip(max=side - 1)
                for part, factor, side in zip(block.window, scan.survey.factors, truth.shape)
            ]
            one, other = _hosts(truth[np.ix_(*nearest)], pieces.labels).take(
                [pieces.graph.first, pieces.graph.second]
            )
            rows.append(np.column_stack([seam_features(pieces), one == other])[one + other > 0])
    return np.concatenate(rows)


def _hosts(truth: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """The true nucleus that holds most of each piece, or 0."""
    table = overlap_table(truth, pieces)
    return table.over_found(table.lies_in * table.true_labels[table.true])


def _object_outcomes(weights: Path, source: Source) -> np.ndarray:
    """A row for each object found: its features, then 1 if it matches a true nucleus at IoU 0.5."""
    image, truth, spacing = source.read()
    found = identify_nuclei(image, spacing=spacing, options=IdentifyOptions(least_quality=0, weights=weights))
    right = compare_segmentations(truth, found.labels).found.iou > 0.5
    return np.column_stack([found.quality_features, right])


def _fit_judge(rows: np.ndarray, seed: int) -> Judge | None:
    """None if there is too little to learn from. Minimising the log loss calibrates its chances."""
    features, outcome = rows[:, :-1], rows[:, -1] > 0
    if min(outcome.sum(), (~outcome).sum()) < _LEAST_CASES:
        return None
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    model = MLPClassifier((_HIDDEN,), "tanh", alpha=_PENALTY, max_iter=500, tol=1e-5, random_state=seed)
    model.fit((features - mean) / spread, outcome)
    hidden = model.coefs_[0].T / spread
    return Judge((hidden, model.intercepts_[0] - hidden @ mean), (model.coefs_[1].T, model.intercepts_[1]))
