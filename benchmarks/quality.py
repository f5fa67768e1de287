"""How well IdentifyNuclei's quality score tells right objects from wrong ones."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from nucseg.workbench import Workbench
from nucseg_algos import compare_segmentations
from nucseg_algos.core.labels import keep_objects, touches_border

from .data import Sample
from .report import Report

_BANDS = [(0.35, 0.5), (0.5, 0.9), (0.9, 1.0)]


def report_quality(
    name: str, samples: Sequence[Sample], benches: Sequence[Workbench], report: Report
) -> None:
    table = f"The quality score of IdentifyNuclei in {samples[0].truth.ndim}D"
    rows, whole_nuclei, yielded = [], 0, 0
    for sample, bench in zip(samples, benches):
        labels = bench.labels("Nuclei").astype(np.int32)
        quality, single = (bench.measured("Nuclei", f"Identify_{each}") for each in ("Quality", "IsSingle"))
        trusted = (single > 0) & ~touches_border(labels, len(single))
        rows.append(
            np.column_stack([quality, trusted, compare_segmentations(sample.truth, labels).found.iou > 0.5])
        )
        whole = compare_segmentations(sample.truth, keep_objects(labels, trusted), ignore_border=True)
        whole_nuclei, yielded = whole_nuclei + whole.true_count, yielded + whole.matches()
    quality, trusted, right = np.concatenate(rows).T
    report.add(
        table, "Trusted objects off the border that are right", name, f"{right[trusted > 0].mean():.1%}"
    )
    report.add(table, "Their yield of the true nuclei off the border", name, f"{yielded / whole_nuclei:.2f}")
    for low, high in _BANDS:
        band = (quality > low) & (quality <= high)
        if band.any():
            cell = f"{quality[band].mean():.2f} / {right[band].mean():.2f} ({band.sum()})"
            report.add(table, f"Quality {low} to {high}: mean / share right (objects)", name, cell)
