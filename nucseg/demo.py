"""Run a pipeline on simulated sample fields and a stack, or on a folder of your own images."""

from __future__ import annotations

import argparse
import itertools
import sys
from pathlib import Path
from typing import Sequence

from .batch.command import run_batch
from .batch.job import BatchError
from .headless import PipelineError, parse_spacing
from .samples import SAMPLE_SPACING, write_fish_samples, write_sample_fields, write_sample_stack

OUTPUT = Path("demo-output")


def analyse(pipeline: str, images: Path, spacing: Sequence[float] | None = None) -> int:
    """Into a new folder. Return the number of images that failed."""
    results = next(
        path for path in (OUTPUT / f"run{number}" for number in itertools.count(1)) if not path.exists()
    )
    print(f"Running {pipeline}.cppipe on {images} ...", flush=True)
    failed = run_batch(pipeline, images, results, spacing=spacing)
    tables = ", ".join(sorted(path.name for path in results.glob("*.csv")))
    print(f"Beside the report are the outline pictures, and {tables}.\n")
    return failed


def demonstrate(arguments: argparse.Namespace) -> int:
    if arguments.images:
        spacing = parse_spacing(arguments.spacing) if arguments.spacing else None
        return analyse("nuclei_3d" if spacing else "nuclei_2d", Path(arguments.images), spacing)
    if arguments.fish:
        write_fish_samples(OUTPUT / "sample_fish", fields=8)
        return analyse("fish_positions_2d", OUTPUT / "sample_fish")
    fields, stack = OUTPUT / "sample_fields", OUTPUT / "sample_stack"
    write_sample_fields(fields)
    write_sample_stack(stack)
    return analyse("nuclei_2d", fields) + analyse("nuclei_3d", stack, SAMPLE_SPACING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", help="a folder of nuclear-stain images (default: simulated ones)")
    parser.add_argument("--spacing", help='for a folder of stacks: the voxel size as "z y x"')
    parser.add_argument(
        "--fish", action="store_true", help="simulated FISH images, in which a gene moves outward"
    )
    try:
        sys.exit(min(demonstrate(parser.parse_args()), 1))
    except (BatchError, PipelineError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
