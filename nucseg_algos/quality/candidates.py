"""All that the network finds in a field, scored, before any object is dropped."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.field import Field
from ..core.labels import object_sizes
from ..learned.scan import Scan, fit_size
from ..learned.weights import Weights
from .confidence import quality_features, quality_scores, with_relative_size

TRUSTED_QUALITY = 0.9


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


def find_candidates(field: Field, weights: Weights, keep_diameter: bool = False) -> Candidates:
    scan = fit_size(field, weights, keep_diameter)
    labels, order, features = scan.objects(quality_features)
    features = with_relative_size(features)
    sizes = object_sizes(labels, len(features))
    return Candidates(labels, order, sizes, features, quality_scores(features, weights), scan)
