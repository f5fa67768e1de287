"""Run a pipeline on simulated sample fields, or on a folder of your own images."""

from __future__ import annotations

import argparse
import csv
import itertools
import sys
from pathlib import Path

import tifffile

from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field

from . import PIPELINES
from .headless import PipelineError, run_pipeline

SAMPLE_FIELDS = {
    "cultured_cells": (Layout(30, coverage=0.2), Stain(), Optics()),
    "crowded": (Layout(36, coverage=0.45, clustered=0.6), Stain(brightness_spread=0.3), Optics()),
    "uneven_light": (
        Layout(60, coverage=0.2),
        Stain(chromocentres=0.8),
        Optics(background=0.5, shading=0.35),
    ),
}


def write_sample_fields(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed, (name, (layout, stain, optics)) in enumerate(SAMPLE_FIELDS.items()):
        field = simulate_field((520, 696), seed=seed, layout=layout, stain=stain, optics=optics)
        tifffile.imwrite(folder / f"{name}.tif", field.as_uint16())


def unused_folder(parent: Path) -> Path:
    return next(
        path for path in (parent / f"run{number}" for number in itertools.count(1)) if not path.exists()
    )


def analyse(pipeline: str, images: Path, results: Path) -> None:
    print(f"Running {pipeline}.cppipe on {images} ...", flush=True)
    run_pipeline(PIPELINES / f"{pipeline}.cppipe", images, results)
    with (results / "Image.csv").open(newline="", encoding="utf-8") as table:
        counts = [int(float(row["Count_Nuclei"])) for row in csv.DictReader(table)]
    print(f"Found {sum(counts)} nuclei in {len(counts)} images. In {results.resolve()}:")
    print(
        "  overlays      *_outlines.*\n  label images  *_labels.tiff\n  tables        Nuclei.csv, Image.csv"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", help="a folder of nuclear-stain images (default: simulated ones)")
    parser.add_argument(
        "--output", type=Path, default=Path("demo-output"), help="each run gets a new folder in it"
    )
    arguments = parser.parse_args()
    images = Path(arguments.images).expanduser() if arguments.images else arguments.output / "samples"
    if not arguments.images:
        write_sample_fields(images)
    try:
        analyse("multiscale_2d", images, unused_folder(arguments.output))
    except PipelineError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
