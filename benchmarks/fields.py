"""The benchmark of one 2D set."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

import numpy as np
from scipy import ndimage

from nucseg_algos import classify_nuclei, edge_contrast

from . import methods
from .data import Sample
from .quality import report_quality
from .report import Report
from .scoring import accuracy, milliseconds
from .sheet import save_worst

ACCURACY = "2D accuracy: F50 / Fmean"
SPEED = "2D speed: milliseconds an image (times the speed of IdentifyPrimaryObjects)"
STAGES = "Edge enhancement and the classifier"


def benchmark_fields(name: str, samples: Sequence[Sample], report: Report, output: Path) -> None:
    chains = {
        "default": methods.default_primary_objects,
        "IdentifyPrimaryObjects, tuned": lambda sample: methods.tuned_primary_objects(sample, name),
        "alone": lambda _: methods.saved_pipeline("nuclei_2d", IdentifyNuclei={"wants_trusted": False}),
        "nuclei_2d": lambda _: methods.saved_pipeline("nuclei_2d"),
        "multiscale_2d": lambda _: methods.saved_pipeline("multiscale_2d"),
        "multiscale_2d without enhancement": lambda _: methods.without_enhancement(),
        "gudla2008": lambda _: methods.saved_pipeline("gudla2008"),
    }
    runs = methods.run_all(samples, chains)
    stock, alone = (milliseconds(runs.pop(label)) for label in ("default", "alone"))
    for label, benches in runs.items():
        report.add(ACCURACY, label, name, accuracy(samples, [bench.labels("Nuclei") for bench in benches]))
    ours = runs["multiscale_2d"]
    enhancing = milliseconds(ours, "EnhanceEdgesMultiscale")
    report.add(SPEED, "IdentifyPrimaryObjects, defaults", name, f"{stock:.0f}")
    for label, time in {
        "IdentifyNuclei": alone,
        "The same, handing on the trusted nuclei too": milliseconds(runs["nuclei_2d"]),
        "EnhanceEdgesMultiscale": enhancing,
        "The three later modules, as in multiscale_2d": milliseconds(ours) - enhancing,
        "The same, each estimating the diameter": milliseconds(runs["multiscale_2d without enhancement"]),
    }.items():
        report.add(SPEED, label, name, f"{time:.0f} ({stock / time:.1f})")
    _report_contrast(name, samples, [bench.pixels("Enhanced") for bench in ours], report)
    _report_classifier(name, samples, report)
    report_quality(name, samples, runs["nuclei_2d"], report)
    for label in ("nuclei_2d", "multiscale_2d"):
        save_worst(
            output / f"worst_{label}_{name}.png", samples, [each.labels("Nuclei") for each in runs[label]]
        )


def _report_contrast(
    name: str, samples: Sequence[Sample], enhanced: Sequence[np.ndarray], report: Report
) -> None:
    before = np.concatenate([edge_contrast(each.image, each.truth) for each in samples])
    after = np.concatenate([edge_contrast(image, each.truth) for image, each in zip(enhanced, samples)])
    report.add(STAGES, "Common edges between labelled nuclei", name, str(len(before)))
    if len(before):
        change = f"{before.mean():.2f} to {after.mean():.2f} ({after.mean() / before.mean() - 1:+.0%})"
        report.add(STAGES, "Edge contrast, Eq. 13", name, change)


def _report_classifier(name: str, samples: Sequence[Sample], report: Report) -> None:
    kept, caught = [], []
    for sample in samples:
        result = classify_nuclei(sample.truth)
        kept += list(result.single[~np.isnan(result.probability)])
        fused, count = ndimage.label(sample.truth > 0)
        parts = np.arange(1, count + 1)
        several = np.less(
            ndimage.minimum(sample.truth, fused, parts), ndimage.maximum(sample.truth, fused, parts)
        )
        caught += list(~classify_nuclei(fused).single[several])
    report.add(STAGES, "True nuclei called single", name, f"{np.mean(kept):.1%}")
    if caught:
        report.add(
            STAGES, "Fused true nuclei called clusters", name, f"{np.mean(caught):.0%} of {len(caught)}"
        )
