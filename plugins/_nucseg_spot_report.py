"""The tables and the plot that MeasureSpotPositions writes for a whole run."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from nucseg_algos import compare_positions
from nucseg_algos.spots.distributions import cumulative_share, known

# For each set of spots and each group, the volume fractions and the radial positions.
Samples = Mapping[str, Mapping[str, np.ndarray]]

_ENDINGS = ("_Distributions.csv", "_Tests.csv", ".png")
_LEVELS = np.arange(101) / 100
_MOST_LEGEND_ENTRIES = 12


def report_files(folder: str, name: str) -> list[Path]:
    return [Path(folder, name + ending) for ending in _ENDINGS]


def write_report(samples: Samples, files: Sequence[Path]) -> None:
    from matplotlib.figure import Figure  # slow to import, and needed once a run

    distributions, tests, plot = files
    plot.parent.mkdir(parents=True, exist_ok=True)
    rows = (
        [spots, group, *row]
        for spots, groups in samples.items()
        for group, values in groups.items()
        for row in zip(_LEVELS, *(cumulative_share(each, _LEVELS) for each in values))
    )
    _write_table(
        distributions, ["Spots", "Group", "Level", "ShareByVolumeFraction", "ShareByRadialPosition"], rows
    )
    rows = (
        [spots, test.group, "(random placement)" if test.against is None else test.against, *test[2:]]
        for spots, groups in samples.items()
        for test in compare_positions({group: values[0] for group, values in groups.items()})
    )
    _write_table(
        tests, ["Spots", "Group", "Against", "SpotCount", "MeanShift", "KSStatistic", "PValue"], rows
    )
    figure = Figure(figsize=(5.5 * len(samples), 5), tight_layout=True)
    for axes, spots in zip(figure.subplots(1, len(samples), squeeze=False)[0], samples):
        draw_distributions(axes, spots, samples[spots])
    figure.savefig(plot, dpi=110)


def draw_distributions(axes: Any, spots: str, groups: Mapping[str, np.ndarray]) -> None:
    lines, labels = axes.plot([0, 1], [0, 1], "k:"), ["Random placement"]
    for group, (fractions, _) in groups.items():
        lines += axes.plot(_LEVELS, cumulative_share(fractions, _LEVELS))
        labels.append(f"{group} ({len(known(fractions))} spots)".replace("$", r"\$"))
    axes.set(
        title=spots, xlabel="Volume fraction: 0 periphery, 1 center", ylabel="Share of spots at or below"
    )
    if len(groups) <= _MOST_LEGEND_ENTRIES:
        axes.legend(lines, [f" {label}" for label in labels], loc="lower right")


def _write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([header, *([_cell(value) for value in row] for row in rows)])


def _cell(value: Any) -> str:
    if isinstance(value, str):  # a spreadsheet would run such text as a formula
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return str(value) if isinstance(value, int) else f"{value:.6g}"
