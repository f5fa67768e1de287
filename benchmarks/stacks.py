"""The benchmark of one 3D set."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

from . import methods
from .data import Sample
from .quality import report_quality
from .report import Report
from .scoring import accuracy, milliseconds
from .sheet import save_worst

ACCURACY = "3D accuracy: F50 / Fmean"
SPEED = "3D speed: milliseconds a stack (times the speed of the stock recipe)"


def benchmark_stacks(name: str, samples: Sequence[Sample], report: Report, output: Path) -> None:
    chains = {
        "timed": lambda _: methods.stock_recipe(),
        "Stock recipe, tuned": lambda _: methods.stock_recipe(name),
        "nuclei_3d": lambda _: methods.saved_pipeline("nuclei_3d"),
        "gradient_distance_3d": lambda _: methods.saved_pipeline("gradient_distance_3d"),
        "gradient_distance_3d without merging": lambda _: methods.without_merging(),
        "The four multiscale modules": lambda _: methods.saved_pipeline("multiscale_2d"),
        "lin2003": lambda _: methods.saved_pipeline("lin2003"),
    }
    runs = methods.run_all(samples, chains)
    stock = milliseconds(runs.pop("timed"))
    found = {label: [bench.labels("Nuclei") for bench in benches] for label, benches in runs.items()}
    for label, labels in found.items():
        report.add(ACCURACY, label, name, accuracy(samples, labels))
    report.add(SPEED, "Stock recipe", name, f"{stock:.0f}")
    for label, module in (
        ("nuclei_3d", "IdentifyNuclei"),
        ("gradient_distance_3d", "Segment3DGradientDistance"),
    ):
        ours = milliseconds(runs[label])
        report.add(SPEED, module, name, f"{ours:.0f} ({stock / ours:.1f})")
        save_worst(output / f"worst_{label}_{name}.png", samples, found[label])
    report_quality(name, samples, runs["nuclei_3d"], report)
