"""Spoil crops in the ways that microscopes and specimens do."""

from __future__ import annotations

import numpy as np
import torch

from .separable import blurred, enlarged

_SPOILED_SHARE = 0.55  # the others change only in gain, so that the network stays exact on clean images


def augment(
    signal: torch.Tensor, foreground: torch.Tensor, width: np.ndarray, rng: np.random.Generator
) -> torch.Tensor:
    """A typical nucleus has the brightness 1, and is `width` pixels wide along each axis."""
    if rng.random() < _SPOILED_SHARE:
        signal = spoil(signal, foreground, width, rng) * float(np.exp(rng.normal() * 0.5 * rng.random()))
    return signal * float(np.exp(rng.normal() * 0.25))


def spoil(
    signal: torch.Tensor, foreground: torch.Tensor, width: np.ndarray, rng: np.random.Generator
) -> torch.Tensor:
    def happens(chance: float) -> bool:
        return rng.random() < chance

    def up_to(most: float) -> float:
        return most * rng.random()

    def grain(diameters: float) -> torch.Tensor:
        cells = np.ceil(np.divide(signal.shape, np.maximum(diameters * width, 1))).astype(int)
        return enlarged(torch.randn(*cells, device=signal.device), signal.shape)

    if happens(0.35):  # chromatin
        signal = signal * torch.exp(foreground * (up_to(0.3) * grain(0.05) + up_to(0.3) * grain(0.13)))
    if happens(0.2):  # chromocentres
        signal = signal * (1 + foreground * up_to(2) * (2 * (grain(0.1) - 1.1)).clamp(0, 1))
    if happens(0.05):  # dust
        signal = signal + (1 - foreground) * (2 + up_to(6)) * (3 * (grain(0.13) - 2.4)).clamp(0, 1)
    if happens(0.12):  # stained cytoplasm
        signal = signal + (1 - foreground) * up_to(0.5) * (grain(0.08) - 1.3).relu()
    if happens(0.25):  # defocus
        signal = blurred(signal, up_to(0.04) * width)
    if happens(0.3):  # haze
        signal = signal + up_to(0.6) * blurred(signal, 0.15 * width)
    if happens(0.3):  # uneven background
        signal = signal + up_to(0.2) * grain(1.2)
    if happens(0.45):  # shading
        signal = signal * torch.exp(up_to(0.6) * grain(1.6))
    if happens(0.15):  # saturation
        signal = signal.clamp(max=0.7 + up_to(1))
    if happens(0.45):  # shot noise
        signal = signal + (signal.relu() + up_to(1)).sqrt() * up_to(0.5) ** 2 * torch.randn_like(signal)
    if happens(0.15):  # noise that compression or resampling has smoothed
        signal = signal + up_to(0.15) * grain(0.05)
    return signal + (rng.uniform(-0.06, 0.06) if happens(0.4) else 0)
