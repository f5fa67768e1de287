"""The whole 2D method of Gudla 2008."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .core.checks import as_grey
from .cues.enhance import Enhancement, EnhanceOptions, enhance_edges
from .cues.threshold import Thresholding, ThresholdOptions, threshold_entropy
from .quality.classify import Classification, ClassifyOptions, classify_nuclei
from .regions.options import SplitOptions
from .regions.split import Splitting, split_nuclei


@dataclass(frozen=True)
class MultiscaleResult:
    labels: np.ndarray
    """0 is background, then 1..n without gaps. Objects on the border are kept."""
    single: np.ndarray
    """For each object, whether it is trusted as one nucleus."""
    diameter: float
    enhancement: Enhancement
    thresholding: Thresholding
    splitting: Splitting
    classification: Classification


def segment_multiscale(
    image: Any,
    *,
    diameter: float | None = None,
    mask: Any = None,
    enhance: EnhanceOptions = EnhanceOptions(),
    threshold: ThresholdOptions = ThresholdOptions(),
    split: SplitOptions = SplitOptions(),
    classify: ClassifyOptions = ClassifyOptions(),
) -> MultiscaleResult:
    """Find the nuclei in a 2D image, as multiscale_2d.cppipe does (doi 10.1002/cyto.a.20550).

    `diameter` is in pixels, and is estimated unless given. Pixels where `mask` is false are ignored.

    >>> from nucseg_algos.simulation import simulate_field
    >>> field = simulate_field((200, 200), seed=0)
    >>> bool(segment_multiscale(field.image).labels.max() == field.labels.max())
    True
    """
    edges = enhance_edges(as_grey(image, dimensions=(2,)), diameter=diameter, mask=mask, options=enhance)
    binary = threshold_entropy(edges.image, diameter=edges.diameter, mask=mask, options=threshold)
    objects = split_nuclei(edges.image, binary.foreground, diameter=edges.diameter, mask=mask, options=split)
    classes = classify_nuclei(objects.labels, mask=mask, options=classify)
    return MultiscaleResult(objects.labels, classes.single, edges.diameter, edges, binary, objects, classes)
