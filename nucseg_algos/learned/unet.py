"""The shape of the network, written once for NumPy and for training in torch."""

from __future__ import annotations

from typing import Any, Callable, Sequence

CHANNELS = (16, 32, 64, 96)  # at 1/2, 1/4, 1/8 and 1/16 of the working resolution
_CONVOLUTIONS_DOWN = (1, 2, 1, 2)
OUTPUTS = 3  # the foreground's logit, the logit of the distance to the edge, and the outline's gain
BLOCK = 2 ** len(CHANNELS)  # the sides of the input must be multiples of this
REACH = 80  # working pixels; no output depends on an input further away. A multiple of BLOCK.


def layer_shapes(ndim: int = 2) -> dict[str, tuple[int, int, int]]:
    """For each layer, its channels out and in, and its width."""
    block, shapes = 2**ndim, {}
    for level, (channels, count) in enumerate(zip(CHANNELS, _CONVOLUTIONS_DOWN)):
        for step in range(count):
            shapes[f"down{level}_{step}"] = (channels, channels if level or step else block, 3)
        if level:
            finer = CHANNELS[level - 1]
            shapes[f"enter{level}"] = (channels, block * finer, 1)
            shapes[f"leave{level}"] = (block * finer, channels, 1)
            shapes[f"up{level - 1}"] = (finer, finer, 3)
    return {**shapes, "head": (block * OUTPUTS, CHANNELS[0], 1)}


def forward(image: Any, layer: Callable[[str, Any], Any], resampling: Sequence[Callable]) -> Any:
    """A U-Net that changes resolution by folding pixels into channels, and back."""
    fold, unfold = resampling
    features, skips = fold(image), []
    for level, count in enumerate(_CONVOLUTIONS_DOWN):
        if level:
            skips.append(features)
            features = layer(f"enter{level}", fold(features))
        for step in range(count):
            features = layer(f"down{level}_{step}", features)
    for level in reversed(range(len(skips))):
        features = layer(f"up{level}", unfold(layer(f"leave{level + 1}", features)) + skips.pop())
    return unfold(layer("head", features))
