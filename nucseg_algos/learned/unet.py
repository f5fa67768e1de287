"""The shape of the network, written once for NumPy and for training in torch, in 2D and 3D."""

from __future__ import annotations

from typing import Any, Callable, Sequence

# For each level, at 1/2, 1/4 ... of the working resolution: its channels and convolutions going down.
_LEVELS = {2: ((16, 1), (32, 2), (64, 1), (96, 2)), 3: ((24, 1), (40, 2), (64, 2))}
OUTPUTS = 3  # the foreground's logit, the logit of the distance to the edge, and the outline's gain


def side_multiple(ndim: int) -> int:
    """The sides of the input must be multiples of this."""
    return 2 ** len(_LEVELS[ndim])


def layer_shapes(ndim: int) -> dict[str, tuple[int, ...]]:
    """The shape of each layer's weight: channels out, channels in, and the kernel."""
    levels, block = _LEVELS[ndim], 2**ndim
    point, cube, shapes = (1,) * ndim, (3,) * ndim, {}
    for level, (channels, count) in enumerate(levels):
        for step in range(count):
            shapes[f"down{level}_{step}"] = (channels, channels if level or step else block, *cube)
        if level:
            finer = levels[level - 1][0]
            shapes[f"enter{level}"] = (channels, block * finer, *point)
            shapes[f"leave{level}"] = (block * finer, channels, *point)
            shapes[f"up{level - 1}"] = (finer, finer, *cube)
    return {**shapes, "head": (block * OUTPUTS, levels[0][0], *point)}


def forward(image: Any, ndim: int, layer: Callable[[str, Any], Any], resampling: Sequence[Callable]) -> Any:
    """A U-Net that changes resolution by folding pixels into channels, and back."""
    fold, unfold = resampling
    features, skips = fold(image), []
    for level, (_, count) in enumerate(_LEVELS[ndim]):
        if level:
            skips.append(features)
            features = layer(f"enter{level}", fold(features))
        for step in range(count):
            features = layer(f"down{level}_{step}", features)
    for level in reversed(range(len(skips))):
        features = layer(f"up{level}", unfold(layer(f"leave{level + 1}", features)) + skips.pop())
    return unfold(layer("head", features))
