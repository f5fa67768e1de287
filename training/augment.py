"""Spoil crops in the ways that microscopes and specimens do."""

from __future__ import annotations

import torch
from torch.nn import functional

_SPOILED_SHARE = 0.6  # the others change only in gain, so that the network stays exact on clean images


def augment(signal: torch.Tensor, foreground: torch.Tensor) -> torch.Tensor:
    """Both are shaped (crops, 1, y, x), with nuclei about 40 pixels wide and of brightness 1."""
    count, size = len(signal), signal.shape[-1]

    def uniform() -> torch.Tensor:
        return torch.rand(count, 1, 1, 1, device=signal.device)

    spoiled = uniform() < _SPOILED_SHARE

    def sometimes(chance: float, most: float) -> torch.Tensor:
        return most * uniform() * (spoiled & (uniform() < chance))

    def grain(cell: int) -> torch.Tensor:
        noise = torch.randn(count, 1, size // cell + 1, size // cell + 1, device=signal.device)
        return _enlarged(noise, size)

    texture = sometimes(0.3, 0.35) * grain(2) + sometimes(0.3, 0.3) * grain(5)
    chromocentres = sometimes(0.2, 2.0) * (2 * (grain(4) - 1.1)).clamp(0, 1)
    signal = signal * torch.exp(foreground * texture) * (1 + foreground * chromocentres)
    debris = (
        sometimes(0.06, 6.0) * (3 * (grain(5) - 2.4)).clamp(0, 1)
        + sometimes(0.15, 0.6) * (grain(3) - 1.3).relu()
    )
    signal = signal + debris * (1 - foreground)
    signal = torch.lerp(signal, _smoothed(signal, 5), sometimes(0.3, 1.0))
    haze = _enlarged(_smoothed(functional.avg_pool2d(signal, 6), 3), size)
    signal = signal + sometimes(0.35, 0.6) * haze + sometimes(0.35, 0.2) * grain(48)
    signal = signal * torch.exp(sometimes(0.5, 0.6) * grain(64))
    signal = signal.minimum(0.7 + uniform() + 1000 * (sometimes(0.15, 1.0) == 0))  # saturation
    shot = (signal.relu() + uniform()).sqrt() * sometimes(0.5, 0.55) ** 2 * torch.randn_like(signal)
    signal = signal + shot + sometimes(0.2, 0.15) * grain(2)
    gain = torch.exp(torch.randn_like(uniform()) * (0.25 + sometimes(0.4, 0.8)))
    return (signal + (uniform() - 0.5) * sometimes(0.5, 0.15)) * gain


def _smoothed(images: torch.Tensor, width: int) -> torch.Tensor:
    padded, size = functional.pad(images, [width // 2] * 4, mode="replicate"), images.shape[-1]
    rows = torch.stack([padded[..., shift : shift + size, :] for shift in range(width)]).mean(dim=0)
    return torch.stack([rows[..., shift : shift + size] for shift in range(width)]).mean(dim=0)


def _enlarged(images: torch.Tensor, size: int) -> torch.Tensor:
    return functional.interpolate(images, (size, size), mode="bilinear")
