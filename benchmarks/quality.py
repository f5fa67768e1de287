"""How well IdentifyNuclei's quality score tells right objects from wrong ones."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from nucseg.workbench import Workbench
from nucseg_algos import compare_segmentations
from nucseg_algos.core.labels import object_sizes, touches_border

from .data import Sample
from .report import Report

_BANDS = [(0.0, 0.5), (0.5, 0.9), (0.9, 1.0)]


def report_quality(
    name: str, samples: Sequence[Sample], benches: Sequence[Workbench], report: Report
) -> None:
    table = f"The quality score of IdentifyNuclei in {samples[0].truth.ndim}D"
    rows, whole_nuclei = [], 0
    for sample, bench in zip(samples, benches):
        labels = bench.labels("Nuclei").astype(np.int32)
        comparison = compare_segmentations(sample.truth, labels)
        present = object_sizes(sample.truth) > 0
        whole = present & ~touches_border(sample.truth, len(present))
        right, yields, matched = (
            np.zeros(labels.max(), bool),
            np.zeros(labels.max(), bool),
            comparison.iou > 0.5,
        )
        right[comparison.found_label[matched] - 1] = True
        yields[comparison.found_label[matched] - 1] = whole[comparison.true_label[matched] - 1]
        quality, single = (bench.measured("Nuclei", f"Identify_{each}") for each in ("Quality", "IsSingle"))
        rows.append(np.column_stack([quality, single * ~touches_border(labels, len(right)), right, yields]))
        whole_nuclei += int(whole.sum())
    quality, trusted, right, yields = np.concatenate(rows).T
    report.add(
        table, "Trusted objects off the border that are right", name, f"{right[trusted > 0].mean():.1%}"
    )
    report.add(
        table, "Their yield of the true nuclei off the border", name, f"{yields @ trusted / whole_nuclei:.2f}"
    )
    for low, high in _BANDS:
        band = (quality > low) & (quality <= high)
        if band.any():
            cell = f"{quality[band].mean():.2f} / {right[band].mean():.2f} ({band.sum()})"
            report.add(table, f"Quality {low} to {high}: mean / share right (objects)", name, cell)
