"""The network in torch, and its conversion to NumPy arrays."""

from __future__ import annotations

import math
from typing import cast

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from nucseg_algos.learned import unet
from nucseg_algos.learned.view import KNEE, WORKING_WIDTH
from nucseg_algos.simulation import Layout, simulate_field


class _Layer(nn.Module):
    def __init__(self, shape: tuple[int, ...], is_head: bool) -> None:
        super().__init__()
        self.shape, inputs = shape, math.prod(shape[1:])
        # Muon wants a matrix; with the channels last, it is also the layout that convolves fastest.
        self.matrix = nn.Parameter(torch.randn(shape[0], inputs) / math.sqrt(inputs) / (4 if is_head else 1))
        self.bias = nn.Parameter(torch.zeros(shape[0])) if is_head else None
        self.norm = None if is_head else (nn.BatchNorm2d if len(shape) == 4 else nn.BatchNorm3d)(shape[0])

    @property
    def weight(self) -> torch.Tensor:
        return self.matrix.view(self.shape[0], *self.shape[2:], self.shape[1]).movedim(-1, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if self.shape[-1] == 1:  # as a convolution, this would reorder the channels in memory
            features = functional.linear(features.movedim(1, -1), self.matrix, self.bias).movedim(-1, 1)
        else:
            convolve = functional.conv2d if len(self.shape) == 4 else functional.conv3d
            features = convolve(features, self.weight, self.bias, padding=1)
        return features if self.norm is None else self.norm(features).relu_()

    def folded(self) -> tuple[np.ndarray, np.ndarray]:
        """The weight and the bias, with batch normalisation folded in."""
        weight, bias = self.weight, cast(torch.Tensor, self.bias)
        if self.norm is not None:
            norm = self.norm
            weight, bias = nn.utils.fuse_conv_bn_weights(
                weight, None, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            )
        return weight.detach().cpu().contiguous().numpy(), bias.detach().cpu().numpy()


class Network(nn.Module):
    def __init__(self, ndim: int, bfloat16: bool = False) -> None:
        super().__init__()
        self.ndim, self.bfloat16 = ndim, bfloat16
        shapes = unet.layer_shapes(ndim)
        self.layers = nn.ModuleDict({name: _Layer(shape, name == "head") for name, shape in shapes.items()})

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        def layer(name: str, features: torch.Tensor) -> torch.Tensor:
            return self.layers[name](features)

        with torch.autocast(image.device.type, torch.bfloat16, enabled=self.bfloat16 and self.training):
            return unet.forward(image, self.ndim, layer, (_fold, _unfold)).float()

    def folded_layers(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Each layer's weight and bias, with folded channels in the order that NumPy inference uses."""

        def by_channel(values: np.ndarray) -> np.ndarray:
            return values.reshape(2**self.ndim, -1, *values.shape[1:]).swapaxes(0, 1).reshape(values.shape)

        layers = {}
        for name, layer in self.layers.items():
            weight, bias = layer.folded()
            if name.startswith("enter"):
                weight = by_channel(weight.swapaxes(0, 1)).swapaxes(0, 1)
            elif name.startswith(("leave", "head")):
                weight, bias = by_channel(weight), by_channel(bias)
            layers[name] = (weight, bias)
        return layers

    def reference(self) -> dict:
        """A simulated input with torch's output for it, against which NumPy inference can be tested."""
        shape = (64, 96) if self.ndim == 2 else (16, 24, 32)
        layout = Layout(WORKING_WIDTH[self.ndim][-1], coverage=0.4)
        image = np.arcsinh(simulate_field(shape, seed=0, layout=layout).image / KNEE)
        with torch.no_grad():
            return {"input": image, "output": self.cpu().eval()(torch.tensor(image)[None, None])[0].numpy()}


def _fold(features: torch.Tensor) -> torch.Tensor:
    """Halve each axis. Each pixel's channels stay together in memory, which makes the copy quick."""
    count, channels, *shape = features.shape
    ndim, halves = len(shape), [side // 2 for side in shape]
    split = features.movedim(1, -1).reshape(count, *(part for half in halves for part in (half, 2)), channels)
    order = (0, *range(1, 2 * ndim, 2), *range(2, 2 * ndim + 1, 2), -1)
    return split.permute(order).reshape(count, *halves, -1).movedim(-1, 1)


def _unfold(features: torch.Tensor) -> torch.Tensor:
    count, _, *shape = features.shape
    ndim = len(shape)
    split = features.movedim(1, -1).reshape(count, *shape, *(2,) * ndim, -1)
    order = (0, *(axis for place in range(1, ndim + 1) for axis in (place, ndim + place)), -1)
    return split.permute(order).reshape(count, *(2 * side for side in shape), -1).movedim(-1, 1)
