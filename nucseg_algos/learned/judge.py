"""A tiny network that turns a few features into a probability."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

Layer = tuple  # of a weight and a bias


class Judge(NamedTuple):
    hidden: Layer
    output: Layer

    def chance(self, features: np.ndarray) -> np.ndarray:
        """One for each row. Without BLAS, the sums do not depend on the threads."""
        activations = np.tanh(np.einsum("of,hf->oh", features, self.hidden[0]) + self.hidden[1])
        return expit(np.einsum("oh,h->o", activations, self.output[0][0]) + self.output[1])
