"""Time and peak memory of the modules on simulated inputs of several sizes."""

from __future__ import annotations

import tracemalloc

import numpy as np

from nucseg_algos.simulation import Layout, simulate_field

from . import methods
from .data import Sample
from .report import Report

TABLE = "Scaling on simulated images: seconds, peak megabytes (bytes a pixel or voxel)"
# The pipeline, the shape of one tile, how often it is repeated, the nucleus diameter and the spacing.
CASES: list[tuple] = [
    ("nuclei_2d", (256, 256), 1, 20, None),
    ("nuclei_2d", (1040, 1392), 1, 20, None),
    ("nuclei_2d", (1040, 1392), 1, 100, None),
    ("nuclei_2d", (1040, 1392), (3, 3), 20, None),
    ("nuclei_3d", (25, 256, 256), 1, 24, (1.0, 0.45, 0.45)),
    ("nuclei_3d", (25, 256, 256), (2, 2, 2), 24, (1.0, 0.45, 0.45)),
    ("nuclei_3d", (25, 256, 256), (4, 4, 4), 24, (1.0, 0.45, 0.45)),
    ("multiscale_2d", (256, 256), 1, 20, None),
    ("multiscale_2d", (1040, 1392), 1, 20, None),
    ("multiscale_2d", (1040, 1392), 1, 100, None),
    ("multiscale_2d", (1040, 1392), (3, 3), 20, None),
    ("gudla2008", (1040, 1392), 1, 55, None),
    ("gradient_distance_3d", (20, 512, 512), 1, 24, (1.0, 0.45, 0.45)),
    ("gradient_distance_3d", (20, 512, 512), (10, 1, 1), 24, (1.0, 0.45, 0.45)),
]


def benchmark_scaling(report: Report) -> None:
    for pipeline, shape, repeats, diameter, spacing in CASES:
        field = simulate_field(shape, seed=7, layout=Layout(diameter), spacing=spacing)
        image = np.tile(field.as_uint16(), repeats)
        sample, chain = Sample("", image, field.labels, spacing), methods.saved_pipeline(pipeline)
        tracemalloc.start()
        methods.run(sample, chain)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        seconds = sum(methods.run(sample, chain).seconds.values())
        row = f"{pipeline}, {' x '.join(map(str, image.shape))}, nuclei of {diameter} px"
        report.add(TABLE, row, "Time", f"{seconds:.2f}")
        report.add(TABLE, row, "Memory", f"{peak / 1e6:.0f} ({peak / image.size:.0f})")
