"""The network in torch, its loss, and its conversion to NumPy arrays."""

from __future__ import annotations

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from nucseg_algos.learned import unet
from nucseg_algos.learned.view import KNEE
from nucseg_algos.simulation import Layout, simulate_field

_WORKING_FOREGROUND_WEIGHT = 0.3
_DISTANCE_WEIGHT = 1.0


class Network(nn.Module):
    def __init__(self, bfloat16: bool = False) -> None:
        super().__init__()
        self.bfloat16 = bfloat16
        self.layers = nn.ModuleDict()
        for name, (outputs, inputs, width) in unet.layer_shapes().items():
            parts: list[nn.Module] = [
                nn.Conv2d(inputs, outputs, width, padding=width // 2, bias=name == "head")
            ]
            self.layers[name] = nn.Sequential(
                *parts, *([] if name == "head" else [nn.BatchNorm2d(outputs), nn.ReLU()])
            )

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        resampling = (nn.PixelUnshuffle(2), nn.PixelShuffle(2))
        with torch.autocast(image.device.type, torch.bfloat16, enabled=self.bfloat16 and self.training):
            return unet.forward(image, lambda name, features: self.layers[name](features), resampling).float()

    def folded_layers(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Each layer's weight and bias, with batch normalisation folded in."""
        layers = {}
        for name, layer in self.eval().layers.items():
            convolution, *rest = layer.children()
            fused = nn.utils.fuse_conv_bn_eval(convolution, rest[0]) if rest else convolution
            layers[name] = (fused.weight.detach().cpu().numpy(), fused.bias.detach().cpu().numpy())
        return layers

    def reference(self) -> dict:
        """A simulated input with torch's output for it, against which NumPy inference can be tested."""
        image = np.arcsinh(simulate_field((64, 96), seed=0, layout=Layout(20, coverage=0.4)).image / KNEE)
        with torch.no_grad():
            return {"input": image, "output": self.cpu().eval()(torch.tensor(image)[None, None])[0].numpy()}


def loss(network: nn.Module, fine: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """`fine` is the signal at twice the working resolution, where the outline is judged.

    The outline's logit is the foreground's, plus a gain times the detail that resampling lost.
    """
    signal = functional.interpolate(fine, scale_factor=0.5, mode="bilinear", antialias=True)
    logit, distance, gain = network(torch.asinh(signal / KNEE)).contiguous().split(1, dim=1)
    gain = gain / torch.sqrt(signal**2 + KNEE**2)
    offset, slope = functional.interpolate(
        torch.cat([logit - gain * signal, gain], dim=1), scale_factor=2, mode="bilinear"
    ).split(1, dim=1)

    foreground, _, emphasis, inside = targets.split(1, dim=1)
    coarse_foreground, coarse_distance, weight, coarse_inside = functional.avg_pool2d(targets, 2).split(
        1, dim=1
    )
    entropy = functional.binary_cross_entropy_with_logits
    return (
        entropy(offset + slope * fine, foreground, inside * emphasis.sqrt())
        + _WORKING_FOREGROUND_WEIGHT * entropy(logit, coarse_foreground, coarse_inside)
        + _DISTANCE_WEIGHT * entropy(distance, coarse_distance, coarse_inside * weight)
    )
