"""The training loop, which resumes from its checkpoint."""

from __future__ import annotations

import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Callable, Sequence

import numpy as np
import torch
from torch.optim import Optimizer

from .crops import CropSampler
from .loss import loss
from .muon import Muon
from .network import Network

_MUON_RATE = 0.007
_ADAM_RATE = 0.004
_WEIGHT_DECAY = 0.01  # of the convolutions alone; on the normalisations it kills channels
_WARM_UP = 0.02  # of the steps
_CHECKPOINT_SECONDS = 45


@dataclass(frozen=True)
class Schedule:
    dimensions: int
    seed: int
    steps: int
    batch: int
    simulated: int
    bfloat16: bool
    data_digest: str


def fit(
    make_sampler: Callable[[], CropSampler], schedule: Schedule, checkpoint: Path, device: str
) -> Network:
    torch.manual_seed(schedule.seed)
    network = Network(schedule.dimensions, schedule.bfloat16).to(device)
    optimisers = _optimisers(network)
    done = _restore(checkpoint, schedule, network, optimisers) if checkpoint.exists() else 0
    if done == schedule.steps:
        return network
    sampler, saved, losses = make_sampler(), time.monotonic(), []
    for step in range(done, schedule.steps):
        torch.manual_seed(schedule.seed * 1_000_003 + step)  # so that a resumed run draws the same crops
        progress = (step + 1) / (schedule.steps + 1)
        error = loss(network, sampler.draw(schedule.batch, np.random.default_rng([schedule.seed, step])))
        network.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * min(
                progress / _WARM_UP, 1 - progress
            )
            optimiser.step()
        losses.append(error.detach())
        if time.monotonic() > saved + _CHECKPOINT_SECONDS or step + 1 == schedule.steps:
            print(f"Step {step + 1} of {schedule.steps}: loss {torch.stack(losses).mean():.4f}", flush=True)
            _save(checkpoint, schedule, step + 1, network, optimisers)
            saved, losses = time.monotonic(), []
    return network


def _optimisers(network: Network) -> list[Optimizer]:
    """Muon reaches a given loss in far fewer steps than Adam, but suits only the hidden convolutions."""
    named = dict(network.named_parameters())
    hidden = [named.pop(name) for name in list(named) if named[name].ndim == 2 and "head" not in name]
    rest = list(named.values())
    return [
        Muon(hidden, _MUON_RATE, _WEIGHT_DECAY),
        torch.optim.Adam(rest, _ADAM_RATE, fused=True),
    ]


def _save(
    path: Path, schedule: Schedule, done: int, network: Network, optimisers: Sequence[Optimizer]
) -> None:
    """As plain arrays, since torch's own format is a pickle."""
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for place, optimiser in enumerate(optimisers):
        for number, state in optimiser.state_dict()["state"].items():
            tensors.update({f"optimiser{place}/{number}/{name}": value for name, value in state.items()})
    arrays: dict = {name: value.cpu().numpy() for name, value in tensors.items()}
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, schedule=str(asdict(schedule)), done=done, **arrays)
    partial.replace(path)


def _restore(path: Path, schedule: Schedule, network: Network, optimisers: Sequence[Optimizer]) -> int:
    with np.load(path) as stored:
        if stored["schedule"] != str(asdict(schedule)):
            raise ValueError(
                f"{path} belongs to a run with other data or settings. Delete it, or name another output."
            )
        network.load_state_dict(
            {name: torch.tensor(stored[f"network/{name}"]) for name in network.state_dict()}
        )
        for place, optimiser in enumerate(optimisers):
            state: dict = {}
            for key in (key for key in stored if key.startswith(f"optimiser{place}/")):
                _, number, name = key.split("/")
                state.setdefault(int(number), {})[name] = torch.tensor(stored[key])
            optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        return int(stored["done"])
