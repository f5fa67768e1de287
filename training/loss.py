"""How far the network's outputs are from the labels."""

from __future__ import annotations

from typing import Sequence

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as entropy

from nucseg_algos.learned.view import KNEE

from .crops import CROP
from .separable import enlarged, resampled

_WORKING_FOREGROUND_WEIGHT = 0.3
_DISTANCE_WEIGHT = 1.5


def loss(network: nn.Module, crops: Sequence[torch.Tensor]) -> torch.Tensor:
    """Crops hold an example's layers at its own resolution, where the outline is judged.

    The outline's logit is the foreground's, plus a gain times the detail that resampling lost.
    """
    working = torch.stack([resampled(crop, CROP[crop.ndim - 1]) for crop in crops])
    signal, foreground, distance, weight = working.split(1, dim=1)
    logit, predicted, gain = network(torch.asinh(signal / KNEE)).contiguous().split(1, dim=1)
    gain = gain / torch.sqrt(signal**2 + KNEE**2)
    outline = []
    for line, crop in zip(torch.cat([logit - gain * signal, gain], dim=1), crops):
        offset, slope = enlarged(line, crop.shape[1:])
        outline.append(entropy(torch.addcmul(offset, slope, crop[0]), crop[1], crop[3].sqrt()))
    return (
        torch.stack(outline).mean()
        + _WORKING_FOREGROUND_WEIGHT * entropy(logit, foreground, weight)
        + _DISTANCE_WEIGHT * entropy(predicted, distance, weight)
    )
