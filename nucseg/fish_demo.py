"""Run fish_positions_2d.cppipe on simulated images, in which a treatment moves a gene outward."""

from __future__ import annotations

import sys
from pathlib import Path

from . import PIPELINES
from .demo import unused_folder
from .headless import PipelineError, run_pipeline
from .samples import write_fish_samples


def main() -> None:
    output = Path("demo-output")
    images, results = output / "sample_fish", unused_folder(output)
    write_fish_samples(images, fields=8)
    print(f"Running fish_positions_2d.cppipe on {images} ...", flush=True)
    try:
        run_pipeline(PIPELINES / "fish_positions_2d.cppipe", images, results)
    except PipelineError as error:
        sys.exit(str(error))
    print((results / "SpotPositions_Tests.csv").read_text(encoding="utf-8-sig"))
    print(f"The plot, SpotPositions.png, and the overlays and tables are in {results.resolve()}")


if __name__ == "__main__":
    main()
