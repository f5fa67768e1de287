"""Cut random crops from the examples, at twice the network's resolution."""

from __future__ import annotations

from typing import Sequence

import numpy as np
import torch
from torch.nn import functional

from nucseg_algos.learned.view import WORKING_DIAMETER

from .examples import Example

CROP = 160  # pixels
_SIMULATED_SHARE = 0.28
_SCALE_SPREAD = 0.27  # the standard deviation of log size
_STRETCH_SPREAD = 0.08
_ROTATED_SHARE = 0.5  # the others turn by right angles only, and so keep their pixels' look


class CropSampler:
    def __init__(self, examples: Sequence[Example], device: str) -> None:
        self.images = [torch.from_numpy(each.layers).to(device)[None] for each in examples]
        self.shapes = np.array([each.layers.shape[1:] for each in examples])
        self.steps = np.array([each.diameter / (2 * WORKING_DIAMETER) for each in examples])
        self.chances = _chances(examples)
        ramp = torch.arange(CROP, device=device) - (CROP - 1) / 2
        self.points = torch.stack(
            [*torch.meshgrid(ramp, ramp, indexing="ij"), torch.ones_like(ramp).expand(CROP, -1)], -1
        )

    def draw(self, count: int, rng: np.random.Generator) -> torch.Tensor:
        """Shaped (count, 5, CROP, CROP): an example's layers, then 1 inside its image and 0 outside."""
        chosen = rng.choice(len(self.images), count, p=self.chances)
        shape = self.shapes[chosen]
        linear = _random_maps(count, rng) * self.steps[chosen, None, None]
        reach = np.abs(linear).sum(axis=2) * CROP / 2 + 1
        margin = np.minimum(reach / 2, shape / 2)
        centre = rng.uniform(margin, shape - margin)
        # Only the window under a crop is converted to float32.
        low, high = (
            np.maximum(centre - reach, 0).astype(int),
            np.minimum(centre + reach + 1, shape).astype(int),
        )
        affine = (
            np.concatenate([linear, (centre - (low + high) / 2)[..., None]], axis=2)
            * 2
            / (high - low)[..., None]
        )
        grids = torch.einsum(
            "yxk,nak->nyxa", self.points, self.points.new_tensor(affine[:, ::-1].copy())
        ).contiguous()
        crops = [
            functional.grid_sample(
                self.images[index][..., top:bottom, left:right].float(),
                grid,
                padding_mode="border",
                align_corners=False,
            )
            for index, (top, left), (bottom, right), grid in zip(chosen, low, high, grids.split(1))
        ]
        inside = (grids[..., 0].abs() < 1) & (grids[..., 1].abs() < 1)
        return torch.cat([torch.cat(crops), inside[:, None]], dim=1)


def _random_maps(count: int, rng: np.random.Generator) -> np.ndarray:
    """Matrices that scale, stretch, mirror and turn."""
    turns = rng.uniform(0, 4, count)
    angle = np.where(rng.random(count) < _ROTATED_SHARE, turns, np.floor(turns)) * np.pi / 2
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]).transpose(2, 0, 1)
    normal = rng.normal(size=(count, 3)).clip(-2.5, 2.5)
    scale = np.exp(_SCALE_SPREAD * normal[:, :1] + _STRETCH_SPREAD * normal[:, 1:]) * rng.choice(
        [-1, 1], (count, 2)
    )
    return rotation * scale[:, None]


def _chances(examples: Sequence[Example]) -> np.ndarray:
    """Fuller images and larger sets come up more often, but less than in proportion."""
    groups = np.array([each.group for each in examples])
    chances = np.array([each.count + 5.0 for each in examples]) ** 0.8
    for group in set(groups):
        chances[groups == group] /= np.sqrt(chances[groups == group].sum())
    simulated = groups == "simulated"
    for part, share in ((simulated, _SIMULATED_SHARE), (~simulated, 1 - _SIMULATED_SHARE)):
        chances[part] *= share / max(chances[part].sum(), 1e-9)
    return chances / chances.sum()
