"""Run the network over a view, in tiles, and bring its outline to full resolution."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..core.field import Field
from ..core.filters import wide_blur
from ..core.grid import enlarge
from . import layers, unet
from .view import KNEE, View
from .weights import Weights

TILE = 1024  # working pixels, without the margin; a multiple of unet.BLOCK
_BRIGHTEST = 6.0  # the network's input for 60 times a typical nucleus
_DETAIL_BLUR = 0.01  # diameters; the training images held no finer detail


@dataclass(frozen=True)
class Cues:
    """What the network makes of a view, at the view's resolution."""

    view: View
    logit: np.ndarray
    """The log odds of lying in a nucleus."""
    distance: np.ndarray
    """The distance to the nucleus's edge, from 0 there to 1 at its centre."""
    gain: np.ndarray
    """How much the logit rises with the image's fine detail."""


def predict_cues(view: View, weights: Weights, tile: int = TILE) -> Cues:
    signal = view.signal
    logit, distance, gain = run_network(np.arcsinh(signal / np.float32(KNEE)), weights, tile)
    return Cues(view, logit, expit(distance), gain / np.sqrt(signal**2 + np.float32(KNEE**2)))


def run_network(image: np.ndarray, weights: Weights, tile: int = TILE) -> np.ndarray:
    """The network's outputs, channels first. They are the same to the bit for any size of tile."""

    def layer(name: str, features: np.ndarray) -> np.ndarray:
        return layers.convolve(features, *weights.layers[name], relu=name != "head")

    padded = np.pad(image, [(0, -side % unet.BLOCK) for side in image.shape], mode="edge")
    padded = layers.to_step(np.clip(padded, -_BRIGHTEST, _BRIGHTEST), layers.ACTIVATION_STEP)
    outputs = np.empty((unet.OUTPUTS, *padded.shape), np.float32)
    for corner in itertools.product(*(range(0, side, tile) for side in padded.shape)):
        window = tuple(slice(max(start - unet.REACH, 0), start + tile + unet.REACH) for start in corner)
        result = unet.forward(padded[window][None], layer, (layers.fold, layers.unfold))
        kept = (slice(start - part.start, start - part.start + tile) for start, part in zip(corner, window))
        outputs[(slice(None), *(slice(start, start + tile) for start in corner))] = result[
            (slice(None), *kept)
        ]
    return outputs[(slice(None), *map(slice, image.shape))]


def full_size_logit(cues: Cues, field: Field) -> np.ndarray:
    """The logit at every pixel: the network's, corrected by the detail that its view lacks."""
    view = cues.view
    gain = cues.gain / np.float32(view.brightness)
    logit = enlarge(gain, view.factors, field.image.shape)
    logit *= wide_blur(field.image, _DETAIL_BLUR * field.width)
    logit += enlarge(cues.logit - gain * view.image, view.factors, field.image.shape)
    return logit
