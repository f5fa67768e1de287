"""Run the network over a view."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from . import layers, unet
from .view import KNEE, View
from .weights import Weights

_BRIGHTEST = 6.0  # the network's input for 60 times a typical nucleus
_WIDENING = {2: 0.3, 3: 0.0}  # of the logit; it suits the training sets' outlines best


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

    @functools.cached_property
    def outline(self) -> tuple[np.ndarray, np.ndarray]:
        """A pixel of the field lies in a nucleus where its value, times the first, exceeds the second."""
        slope = self.gain / np.float32(self.view.survey.brightness)
        return slope, slope * self.view.image - self.logit - np.float32(_WIDENING[slope.ndim])


def predict_cues(view: View, weights: Weights) -> Cues:
    if not view.survey.edges.any():  # a blank field gets the smallest diameter, and so the largest view
        zero = np.zeros_like(view.image)
        return Cues(view, zero - 1, zero, zero)
    scaled = view.signal / np.float32(KNEE)
    root = np.sqrt(scaled**2 + 1)
    # These are arcsinh and expit, which NumPy 1 and SciPy compute several times slower.
    logit, distance, gain = run_network(np.copysign(np.log(np.abs(scaled) + root), scaled), weights)
    return Cues(view, logit, 1 / (1 + np.exp(-distance.clip(min=-80))), gain / root / np.float32(KNEE))


def run_network(image: np.ndarray, weights: Weights) -> np.ndarray:
    """The network's outputs, channels first."""

    def layer(name: str, features: np.ndarray) -> np.ndarray:
        return layers.convolve(features, *weights.layers[name], relu=name != "head")

    padded = np.pad(image, [(0, -side % unet.side_multiple(image.ndim)) for side in image.shape], mode="edge")
    padded = layers.to_step(np.clip(padded, -_BRIGHTEST, _BRIGHTEST), layers.ACTIVATION_STEP)
    outputs = unet.forward(padded[None], image.ndim, layer, (layers.fold, layers.unfold))
    return outputs[(slice(None), *map(slice, image.shape))]
