"""Tell one stain that was saved in colour from several stains."""

from __future__ import annotations

import numpy as np

from .stats import sample

_SECOND_HUE = 0.01  # of the variance; compression leaves less in a picture of one stain


def one_channel(channels: np.ndarray, name: str = "image") -> np.ndarray:
    """The grey values of one stain that was merely saved in colour (the last axis), in any hue."""
    first, colours = channels[..., 0], channels[..., :3] if channels.shape[-1] == 4 else channels
    if np.array_equal(colours, np.broadcast_to(first[..., None], colours.shape), equal_nan=True):
        return first
    values = np.array([sample(colour, 50_000) for colour in np.moveaxis(colours, -1, 0)], float)
    white = (values == values.max()).all(axis=0)  # as in a scale bar
    values = values if white.all() else values[:, ~white]
    values = np.nan_to_num(values - values.mean(axis=1, keepdims=True))
    variances = np.linalg.eigvalsh(values @ values.T)
    if variances[:-1].sum() > _SECOND_HUE * variances.sum():
        raise ValueError(
            f"The {name} is a colour image of several stains (shape {channels.shape}). Pass the nuclear "
            'stain alone: in CellProfiler, load it as a "Color image", and split it with ColorToGray.'
        )
    return colours.mean(axis=-1, dtype=np.float32)
