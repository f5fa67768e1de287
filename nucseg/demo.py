"""Run a pipeline on simulated sample fields and a stack, or on a folder of your own images."""

from __future__ import annotations

import argparse
import csv
import itertools
import sys
from pathlib import Path

from . import PIPELINES
from .headless import PipelineError, parse_spacing, run_pipeline, with_spacing
from .samples import SAMPLE_SPACING, write_sample_fields, write_sample_stack

PIPELINE_2D, PIPELINE_3D = PIPELINES / "nuclei_2d.cppipe", PIPELINES / "nuclei_3d.cppipe"


def unused_folder(parent: Path) -> Path:
    return next(
        path for path in (parent / f"run{number}" for number in itertools.count(1)) if not path.exists()
    )


def analyse(pipeline: Path, images: Path, results: Path) -> None:
    print(f"Running {pipeline.name} on {images} ...", flush=True)
    run_pipeline(pipeline, images, results)
    with (results / "Image.csv").open(newline="", encoding="utf-8") as table:
        counts = [int(float(row["Count_Nuclei"])) for row in csv.DictReader(table)]
    print(f"Found {sum(counts)} nuclei in {len(counts)} image(s). In {results.resolve()}:")
    print(
        "  overlays      *_outlines.*\n  label images  *_labels.tiff\n  tables        Nuclei.csv, Image.csv"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", help="a folder of nuclear-stain images (default: simulated ones)")
    parser.add_argument(
        "--output", type=Path, default=Path("demo-output"), help="each run gets a new folder in it"
    )
    parser.add_argument("--spacing", help='for a folder of stacks: the voxel size as "z y x"')
    arguments = parser.parse_args()
    try:
        spacing = parse_spacing(arguments.spacing) if arguments.spacing else None
    except PipelineError as error:
        parser.error(str(error))
    jobs = [(Path(arguments.images or "").expanduser(), spacing)]
    if not arguments.images:
        jobs = [
            (arguments.output / "sample_fields", None),
            (arguments.output / "sample_stack", SAMPLE_SPACING),
        ]
        write_sample_fields(jobs[0][0])
        write_sample_stack(jobs[1][0])
    try:
        for images, spacing in jobs:
            results = unused_folder(arguments.output)
            analyse(with_spacing(PIPELINE_3D, spacing, results) if spacing else PIPELINE_2D, images, results)
    except PipelineError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
