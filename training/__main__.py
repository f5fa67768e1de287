"""Train the network of IdentifyNuclei, calibrate its quality score, and write a weights file."""

from __future__ import annotations

import argparse
import functools
import hashlib
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from .calibrate import calibrate
from .crops import CropSampler
from .examples import make_example
from .fit import Schedule, fit
from .labelled import Source, find_files
from .simulated import Simulation

# The steps, the crops a step and the simulated images that made the shipped weights.
_DEFAULTS = {2: (44_000, 16, 2000), 3: (26_000, 6, 1200)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of <set>/train/images and <set>/train/labels")
    parser.add_argument("output", type=Path, help="the .npz file to write; run again to resume")
    parser.add_argument("--dimensions", type=int, choices=(2, 3), default=2, help="3 for stacks")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--batch", type=int, help="crops a step")
    parser.add_argument("--simulated", type=int, help="the number of simulated images")
    parser.add_argument("--device", default="cpu", help='"cuda" trains on a GPU')
    parser.add_argument("--bfloat16", action="store_true", help="faster on processors that have that type")
    steps, batch, simulated = _DEFAULTS[parser.parse_args().dimensions]
    parser.set_defaults(steps=steps, batch=batch, simulated=simulated)
    return parser.parse_args()


def train(arguments: argparse.Namespace) -> None:
    ndim = arguments.dimensions
    files = [each for each in find_files(arguments.data, "train") if each.ndim == ndim]
    if not files:
        hint = ", with a spacing.txt beside that folder" * (ndim == 3)
        raise ValueError(f"{arguments.data} holds no {ndim}D images in <set>/train/images{hint}.")
    digest = hashlib.sha256(b"".join(each.image.read_bytes() + each.labels.read_bytes() for each in files))
    schedule = Schedule(
        ndim,
        arguments.seed,
        arguments.steps,
        arguments.batch,
        arguments.simulated,
        arguments.bfloat16,
        digest.hexdigest(),
    )
    simulations = [
        Simulation(arguments.seed * 1_000_003 + number, ndim) for number in range(arguments.simulated)
    ]
    sources: list[Source] = [*files, *simulations]
    arguments.output.parent.mkdir(parents=True, exist_ok=True)

    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as workers:

        def make_sampler() -> CropSampler:
            print(f"Preparing {len(files)} labelled and {len(simulations)} simulated images", flush=True)
            return CropSampler(list(workers.map(make_example, sources, chunksize=8)), arguments.device)

        network = fit(
            make_sampler, schedule, arguments.output.with_suffix(".checkpoint.npz"), arguments.device
        )
        print("Fitting the judges of seams and of quality", flush=True)
        # Fields that the network has not seen show how it fails on a stranger's images.
        unseen = [Simulation(each.seed + arguments.simulated, ndim) for each in simulations[::8]]
        share_out = functools.partial(workers.map, chunksize=8)
        calibrate(arguments.output, network.folded_layers(), [*files, *unseen], arguments.seed, share_out)
    np.savez_compressed(arguments.output.with_suffix(".reference.npz"), **network.reference())


if __name__ == "__main__":
    try:
        train(parse_arguments())
    except ValueError as error:
        sys.exit(str(error))
