"""Run the saved pipelines in CellProfiler, and write the papers' tables and figures."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Iterator

from ..data import Sample, find_sets, read_set
from ..report import Report
from . import gudla, lin
from .ablation import report_ablation
from .figures import draw_figures
from .simulated import lin_stacks, one_field_of_each_set

PARTS = ["gudla", "lin", "ablation"]


def real_sets(data: Path | None) -> Iterator[tuple[str, list[Sample]]]:
    if data is not None:
        yield from ((name, read_set(data, name)) for name in find_sets(data))


def measure(part: str, data: Path | None, output: Path) -> Report:
    report = Report()
    if part == "gudla":
        draw_figures(gudla.report_simulated(report), output)
        gudla.report_sweep(report)
        gudla.report_tiles(report)
    elif part == "lin":
        lin.report_stacks(report, "Simulated", "20 x 512 x 512", list(lin_stacks()))
    else:
        report_ablation(report, "Simulated", "One field of each of D1 to D7", one_field_of_each_set())
        report_ablation(report, "Simulated", "Two stacks", list(lin_stacks(2)))
    for name, samples in real_sets(data):
        if part == "ablation":
            report_ablation(report, "Real", name, samples if samples[0].spacing else samples[::2])
        elif part == "gudla" and samples[0].spacing is None:
            gudla.report_real(report, name, samples)
        elif part == "lin" and samples[0].spacing is not None:
            lin.report_stacks(report, "Real", name, samples)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--data", help="labelled sets, as for the benchmark (default: simulated sets alone)")
    parser.add_argument("--output", type=Path, default=Path("bench-output"))
    arguments = parser.parse_args()
    data = Path(arguments.data).expanduser() if arguments.data else None
    if data is not None and not find_sets(data):
        parser.error(f"{data} holds no <set>/val/images folder")
    for part in set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {part}; there are {', '.join(PARTS)}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts or PARTS:
        print(f"Measuring {part} ...", flush=True)
        tables = measure(part, data, arguments.output).markdown()
        (arguments.output / f"{part}.md").write_text(tables, encoding="utf-8")
        print(tables)
    print(f"The tables and figures are in {arguments.output.resolve()}")


if __name__ == "__main__":
    main()
