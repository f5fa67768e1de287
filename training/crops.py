"""Cut random crops from the examples, at their own resolution."""

from __future__ import annotations

from typing import Sequence

import numpy as np
import torch
from torch.nn import functional

from nucseg_algos.learned.view import WORKING_WIDTH

from .augment import augment
from .examples import Example

CROP = {2: (80, 80), 3: (24, 40, 40)}  # working pixels
_SIMULATED_SHARE = {2: 0.25, 3: 0.7}
# Standard deviations of log size.
_SCALE_SPREAD = {2: 0.25, 3: 0.16}
_STRETCH_SPREAD = {2: (0.07, 0.07), 3: (0.18, 0.05, 0.05)}
_ROTATED_SHARE = 0.3  # of real crops; the others turn by right angles only, and keep their pixels' look
_CENTRED_SHARE = 0.7  # of crops hold a chosen nucleus; the others lie anywhere


class CropSampler:
    def __init__(self, examples: Sequence[Example], device: str) -> None:
        self.examples, self.ndim = examples, examples[0].layers.ndim - 1
        self.layers = [torch.from_numpy(each.layers).to(device) for each in examples]
        self.chances = _chances(examples, _SIMULATED_SHARE[self.ndim])

    def draw(self, count: int, rng: np.random.Generator) -> list[torch.Tensor]:
        """Each holds an example's layers, over a part that becomes CROP on the working grid."""
        return [self._crop(index, rng) for index in rng.choice(len(self.examples), count, p=self.chances)]

    def _crop(self, index: int, rng: np.random.Generator) -> torch.Tensor:
        example, layers, ndim = self.examples[index], self.layers[index], self.ndim
        common, *own = rng.normal(size=ndim + 1).clip(-2.5, 2.5)
        scale = np.exp(_SCALE_SPREAD[ndim] * common + np.multiply(_STRETCH_SPREAD[ndim], own))
        size = np.ceil(scale * CROP[ndim] * example.width / WORKING_WIDTH[ndim]).astype(int)
        shape = np.array(layers.shape[1:])
        if len(example.centres) and rng.random() < _CENTRED_SHARE:
            centre = rng.choice(example.centres) + size * rng.uniform(-0.4, 0.4, ndim)
        else:
            centre = shape * rng.random(ndim)
        start = np.minimum(centre - size / 2, shape - size).clip(0).round().astype(int)
        if example.group != "simulated" and rng.random() < _ROTATED_SHARE:
            crop = _rotated(layers, start, size, rng.uniform(0, np.pi / 2))
        else:
            crop = layers[(slice(None), *map(slice, start, start + size))].float()
        crop = _padded(crop, size)
        crop[0] = augment(crop[0], crop[1], example.width, rng)
        crop = crop.flip([axis + 1 for axis in range(ndim) if rng.random() < 0.5])
        return crop.transpose(-1, -2).contiguous() if rng.random() < 0.5 else crop


def _padded(crop: torch.Tensor, size: np.ndarray) -> torch.Tensor:
    """Repeat the far edges as inference does, with no weight."""
    missing = size - crop.shape[1:]
    if not missing.any():
        return crop
    pads = [int(pad) for far in missing[::-1] for pad in (0, far)]
    return torch.cat([functional.pad(crop[:3], pads, "replicate"), functional.pad(crop[3:], pads)])


def _rotated(layers: torch.Tensor, start: np.ndarray, size: np.ndarray, angle: float) -> torch.Tensor:
    """Turned in the plane, about the crop's centre."""
    size = np.minimum(size, layers.shape[1:])
    centre, reach = (start + size / 2)[-2:], np.hypot(*size[-2:]) / 2 + 1
    low, high = (
        (centre - reach).clip(0).astype(int),
        np.minimum(centre + reach, layers.shape[-2:]).astype(int),
    )
    window = layers[(slice(None), *map(slice, (*start[:-2], *low), (*(start + size)[:-2], *high)))].float()
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    affine = np.column_stack([turn * size[-2:], 2 * centre - low - high]) / (high - low)[:, None]
    theta = window.new_tensor(affine[None, ::-1][..., [1, 0, 2]])
    points = functional.affine_grid(theta, [1, 1, *size[-2:].tolist()], align_corners=False)
    planes = window.flatten(0, -3)[None]
    crop = functional.grid_sample(planes, points, padding_mode="reflection", align_corners=False)
    crop = crop.view(len(layers), *size.tolist())
    crop[3] *= (points[0, ..., 0].abs() < 1) & (points[0, ..., 1].abs() < 1)
    return crop


def _chances(examples: Sequence[Example], simulated_share: float) -> np.ndarray:
    """Fuller images and larger sets come up more often, but less than in proportion."""
    groups = np.array([each.group for each in examples])
    chances = np.array([len(each.centres) + 5.0 for each in examples]) ** 0.7
    for group in set(groups):
        chances[groups == group] /= np.sqrt(chances[groups == group].sum())
    simulated = groups == "simulated"
    for part, share in ((simulated, simulated_share), (~simulated, 1 - simulated_share)):
        chances[part] *= share / max(chances[part].sum(), 1e-9)
    return chances / chances.sum()
