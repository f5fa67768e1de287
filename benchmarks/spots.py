"""The speed of MeasureSpotPositions beside RelateObjects, on simulated nuclei."""

from __future__ import annotations

import numpy as np

from nucseg.embedded import make_module
from nucseg.workbench import Workbench
from nucseg_algos.simulation import Layout, simulate_field

from .report import Report

TABLE = "MeasureSpotPositions: milliseconds, and those of RelateObjects with both distances"
# The shape, the nucleus diameter and the spacing.
CASES: list[tuple] = [
    ((520, 696), 30, None),
    ((1040, 1392), 65, None),
    ((30, 256, 256), 24, (1.0, 0.45, 0.45)),
]
_REPEATS = 3


def benchmark_spots(report: Report) -> None:
    for shape, diameter, spacing in CASES:
        nuclei = simulate_field(shape, seed=7, layout=Layout(diameter, layer=0.6), spacing=spacing).labels
        for count in (100, 10_000):
            spots = np.zeros_like(nuclei)
            spots.flat[np.random.default_rng(0).choice(np.flatnonzero(nuclei), count, False)] = (
                np.arange(count) + 1
            )
            bench, seconds = None, []
            for _ in range(1 + _REPEATS):  # the first pays for creating the measurement columns
                bench = Workbench(spacing, bench)
                bench.add_image("DNA", nuclei > 0)
                bench.add_objects("Nuclei", nuclei, parent="DNA")
                bench.add_objects("Spots", spots)
                bench.run(
                    make_module(
                        "MeasureSpotPositions", x_name="Nuclei", sets__0__name="Spots", summarize=False
                    ),
                    make_module(
                        "RelateObjects", x_name="Nuclei", y_name="Spots", find_parent_child_distances="Both"
                    ),
                )
                seconds.append(list(bench.seconds.values()))
            ours, stock = 1000 * np.mean(seconds[1:], axis=0)
            row = f"{' x '.join(map(str, shape))}, {nuclei.max()} nuclei"
            report.add(TABLE, row, f"{count} spots", f"{ours:.0f}, {stock:.0f}")
