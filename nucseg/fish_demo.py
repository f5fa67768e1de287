"""Run fish_positions_2d.cppipe on simulated images, in which a treatment moves a gene outward."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Sequence

import tifffile

from nucseg_algos.simulation import Layout, simulate_field, simulate_spots

from . import PIPELINES
from .demo import unused_folder
from .headless import PipelineError, run_pipeline

CONDITIONS = {"control": 0.0, "treated": 3.0}  # how strongly spots prefer the periphery


def write_fish_samples(
    folder: Path, shape: Sequence[int], layout: Layout, fields: int, spacing: Sequence[float] | None = None
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for place, (condition, peripheral) in enumerate(CONDITIONS.items()):
        for number in range(1, fields + 1):
            seed = place * fields + number
            nuclei = simulate_field(shape, seed=seed, layout=layout, spacing=spacing)
            spots = simulate_spots(nuclei.labels, seed=seed, peripheral=peripheral, spacing=spacing)
            tifffile.imwrite(folder / f"{condition}_{number}.tif", nuclei.as_uint16())
            tifffile.imwrite(folder / f"{condition}_{number}_fish.tif", spots.image)


def main() -> None:
    output = Path("demo-output")
    images, results = output / "sample_fish", unused_folder(output)
    write_fish_samples(images, (520, 696), Layout(50, coverage=0.25), fields=4)
    print(f"Running fish_positions_2d.cppipe on {images} ...", flush=True)
    try:
        run_pipeline(PIPELINES / "fish_positions_2d.cppipe", images, results)
    except PipelineError as error:
        sys.exit(str(error))
    print((results / "SpotPositions_Tests.csv").read_text(encoding="utf-8-sig"))
    print(f"The plot, SpotPositions.png, and the overlays and tables are in {results.resolve()}")


if __name__ == "__main__":
    main()
