"""Lin's Table 1, and the agreement with the truth."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from nucseg_algos import Feature, pooled

from ..data import Sample
from ..report import Report
from .trial import percent, run, score

PIPELINES = ["lin2003", "gradient_distance_3d", "nuclei_3d"]
_PUBLISHED_RATIOS = [0.50, 0.42, 0.53, 0.37, 0.33, 0.25, 0.25, 0.17]  # in the order of Feature


def report_stacks(report: Report, kind: str, name: str, samples: Sequence[Sample]) -> None:
    ratios = f"{kind}: Lin's Table 1, Fisher's discriminant ratio"
    for feature, ratio in zip(Feature, _PUBLISHED_RATIOS):
        report.add(ratios, "Published, on rat brain", feature.value, f"{ratio:.2f}")
    for pipeline in PIPELINES:
        runs = [run(pipeline, sample) for sample in samples]
        scores = pooled(map(score, runs, samples))
        cell = f"{percent(scores.recall())} / {percent(scores.precision())}"
        report.add(f"{kind}: % of nuclei found / % of objects right, at IoU 0.5", pipeline, name, cell)
        for feature in Feature if pipeline == "lin2003" else []:
            values = np.array(
                [each.measured("Image", f"FisherRatio_{feature.value}_Nuclei") for each in runs], float
            )
            known = values[np.isfinite(values)]
            report.add(
                ratios, f"lin2003, {name}", feature.value, f"{known.mean():.2f}" if len(known) else "-"
            )
