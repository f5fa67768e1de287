"""The training loop, which resumes from its checkpoint."""

from __future__ import annotations

import math
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Callable

import numpy as np
import torch

from .augment import augment
from .crops import CropSampler
from .network import Network, loss

_LEARNING_RATE = 5e-3
_WEIGHT_DECAY = 0.05
_WARM_UP = 0.02  # of the steps
_CHECKPOINT_SECONDS = 45


@dataclass(frozen=True)
class Schedule:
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
    torch.backends.cudnn.benchmark = True
    network = Network(schedule.bfloat16).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    done = _restore(checkpoint, schedule, network, optimiser) if checkpoint.exists() else 0
    if done == schedule.steps:
        return network
    sampler, saved, losses = make_sampler(), time.monotonic(), []
    for step in range(done, schedule.steps):
        torch.manual_seed(schedule.seed * 1_000_003 + step)  # so that a resumed run draws the same crops
        progress = (step + 1) / (schedule.steps + 1)
        rate = _LEARNING_RATE * min(progress / _WARM_UP, 1) * (1 + math.cos(math.pi * progress)) / 2
        optimiser.param_groups[0]["lr"] = rate
        crops = sampler.draw(schedule.batch, np.random.default_rng([schedule.seed, step]))
        error = loss(network, augment(crops[:, :1], crops[:, 1:2]), crops[:, 1:])
        optimiser.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(error.detach())
        if time.monotonic() > saved + _CHECKPOINT_SECONDS or step + 1 == schedule.steps:
            print(f"Step {step + 1} of {schedule.steps}: loss {torch.stack(losses).mean():.4f}", flush=True)
            _save(checkpoint, schedule, step + 1, network, optimiser)
            saved, losses = time.monotonic(), []
    return network


def _save(
    path: Path, schedule: Schedule, done: int, network: Network, optimiser: torch.optim.Optimizer
) -> None:
    """As plain arrays, since torch's own format is a pickle."""
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors.update({f"optimiser/{number}/{name}": value for name, value in state.items()})
    arrays: dict = {name: value.cpu().numpy() for name, value in tensors.items()}
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, schedule=str(asdict(schedule)), done=done, **arrays)
    partial.replace(path)


def _restore(path: Path, schedule: Schedule, network: Network, optimiser: torch.optim.Optimizer) -> int:
    with np.load(path) as stored:
        if stored["schedule"] != str(asdict(schedule)):
            raise ValueError(
                f"{path} belongs to a run with other data or settings. Delete it, or name another output."
            )
        network.load_state_dict(
            {name: torch.tensor(stored[f"network/{name}"]) for name in network.state_dict()}
        )
        state: dict = {}
        for _, number, name in (key.split("/") for key in stored if key.startswith("optimiser/")):
            value, like = (
                torch.tensor(stored[f"optimiser/{number}/{name}"]),
                list(network.parameters())[int(number)],
            )
            # The fused optimiser needs its state in the parameter's own memory layout.
            state.setdefault(int(number), {})[name] = (
                torch.empty_like(like).copy_(value) if value.ndim else value
            )
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        return int(stored["done"])
