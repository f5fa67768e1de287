"""Measure accuracy and speed beside stock CellProfiler, and draw the worst images."""

from __future__ import annotations

import argparse
from pathlib import Path

from .batch import benchmark_batch
from .data import find_sets, read_set
from .fields import benchmark_fields
from .report import Report
from .scaling import benchmark_extremes, benchmark_scaling
from .spots import benchmark_spots
from .stacks import benchmark_stacks

SIMULATED = {"scaling": benchmark_scaling, "extremes": benchmark_extremes, "spots": benchmark_spots}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of <set>/val/images and <set>/val/labels")
    parser.add_argument(
        "sets", nargs="*", help=f"the sets to run, {', '.join(SIMULATED)} or batch (default: all but batch)"
    )
    parser.add_argument("--output", type=Path, default=Path("bench-output"))
    arguments = parser.parse_args()
    sets = find_sets(arguments.data.expanduser())
    if not sets:
        parser.error(f"{arguments.data} holds no <set>/val/images folder")
    for name in set(arguments.sets) - {*sets, *SIMULATED, "batch"}:
        parser.error(f"there is no set {name}; there are {', '.join(sets)}")
    arguments.output.mkdir(parents=True, exist_ok=True)

    report = Report()
    for name in arguments.sets or [*sets, *SIMULATED]:
        print(f"Measuring {name} ...", flush=True)
        if name in SIMULATED:
            SIMULATED[name](report)
            continue
        if name == "batch":
            benchmark_batch(arguments.data.expanduser(), report)
            continue
        samples = read_set(arguments.data.expanduser(), name)
        benchmark = benchmark_fields if samples[0].spacing is None else benchmark_stacks
        benchmark(name, samples, report, arguments.output)
    (arguments.output / "results.md").write_text(report.markdown(), encoding="utf-8")
    print(f"\n{report.markdown()}\nThe tables and worst images are in {arguments.output.resolve()}")


if __name__ == "__main__":
    main()
