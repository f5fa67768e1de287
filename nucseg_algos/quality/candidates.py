"""All that the network finds in a field, scored, before any object is dropped."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.field import Field
from ..core.labels import object_sizes
from ..learned.scan import Scan, fit_size
from ..learned.weights import Weights
from .confidence import quality_features, with_relative_size

TRUSTED_QUALITY = 0.9
_SMALL = 0.4  # of the typical object's size
_SMALL_ODDS = 4.0


class Candidates(NamedTuple):
    labels: np.ndarray
    order: np.ndarray
    """Of the objects, from the top left."""
    sizes: np.ndarray
    """At full resolution, where a few objects vanish."""
    features: np.ndarray
    quality: np.ndarray
    scan: Scan

    @property
    def field(self) -> Field:
        """With the size of nuclei that was used."""
        return self.scan.survey.field

    def reach(self, least: float) -> np.ndarray:
        """A large doubtful object is often a dividing cell, but a small one is debris, and needs more."""
        odds = np.where(self.features[:, 0] < np.log(_SMALL), _SMALL_ODDS, 1)
        return self.quality >= odds * least / (odds * least + 1 - least)


def find_candidates(field: Field, weights: Weights, keep_diameter: bool = False) -> Candidates:
    scan = fit_size(field, weights, keep_diameter)
    labels, order, features = scan.objects(quality_features)
    features = with_relative_size(features)
    sizes = object_sizes(labels, len(features))
    return Candidates(labels, order, sizes, features, weights.quality.chance(features), scan)
