"""The package's own resampling and blur as matrices, so that torch trains on what NumPy will see."""

from __future__ import annotations

import functools
from typing import Sequence

import numpy as np
import torch

from nucseg_algos.core import filters, grid


def resampled(images: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    """The last axes, brought to the working grid."""
    sides = images.shape[-len(shape) :]
    return _apply(images, [_resampling(side, working) for side, working in zip(sides, shape)])


def enlarged(images: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    """The last axes, brought back from the working grid."""
    sides = images.shape[-len(shape) :]
    return _apply(images, [_enlarging(working, side) for working, side in zip(sides, shape)])


def blurred(image: torch.Tensor, sigma: np.ndarray) -> torch.Tensor:
    return _apply(image, [_blurring(side, round(width, 1)) for side, width in zip(image.shape, sigma)])


def _apply(images: torch.Tensor, matrices: Sequence[torch.Tensor]) -> torch.Tensor:
    *planes, rows, columns = (matrix.to(images.device) for matrix in matrices)
    images = rows @ (images @ columns.T)
    return (planes[0] @ images.flatten(-2)).unflatten(-1, images.shape[-2:]) if planes else images


@functools.lru_cache(None)
def _resampling(side: int, working: int) -> torch.Tensor:
    return torch.tensor(grid.resample(np.eye(side, dtype=np.float32), (side / working, 1))[:working])


@functools.lru_cache(2000)
def _enlarging(working: int, side: int) -> torch.Tensor:
    return torch.tensor(grid.enlarge(np.eye(working, dtype=np.float32), (side / working, 1), (side, working)))


@functools.lru_cache(2000)
def _blurring(side: int, sigma: float) -> torch.Tensor:
    return torch.tensor(filters.blur(np.eye(side), (sigma, 0)))
