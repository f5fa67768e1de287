"""The figures that every benchmark states alike."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from nucseg.workbench import Workbench
from nucseg_algos import compare_segmentations, pooled

from .data import Sample


def accuracy(samples: Sequence[Sample], found: Sequence[np.ndarray]) -> str:
    scores = pooled(compare_segmentations(each.truth, labels) for each, labels in zip(samples, found))
    return f"{scores.f1():.3f} / {scores.fmean:.3f}"


def milliseconds(benches: Sequence[Workbench], module: str | None = None) -> float:
    """The mean time of one module, or of the whole chain."""
    return 1000 * float(
        np.mean([each.seconds[module] if module else sum(each.seconds.values()) for each in benches])
    )
