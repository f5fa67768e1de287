"""The parameters of the watershed and of merging."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ..core.checks import require_range
from ..cues.relief import Relief
from .features import Feature


class Merging(str, Enum):
    MODEL = "Object model (Lin)"
    DEPTH_AND_AREA = "Depth and area (Gudla)"
    NONE = "Do not merge"


@dataclass(frozen=True)
class SplitOptions:
    """The parameters of `split_nuclei`."""

    relief: Relief = Relief.WEIGHTED_DISTANCE
    merging: Merging = Merging.MODEL
    smoothing: float = 0.06
    """The standard deviation of the Gaussian that smooths the relief, in diameters."""
    gradient_radius: float = 0.0
    """Of the morphological gradient, in diameters. It is at least one pixel in y and x."""
    gradient_weight: float = 0.5
    """The exponent of the gradient's factor in Lin's Eq. 3, where it is 1. 0 is plain distance."""
    merge_threshold: float = 0.28
    """Beta of Lin's Eq. 12. Higher values merge less."""
    neck_weight: float = 5.0
    """How much a narrow neck counts against a merge by the model. 0 is Lin's rule."""
    features: tuple[Feature, ...] = (Feature.VOLUME, Feature.CONVEXITY)
    """What the object model looks at."""
    selectivity: float | None = None
    """t of Lin's Eq. 8, which picks the training objects. None takes the more convex half."""
    lenient: bool = True
    """Forgive an object for being rounder than the mean, and partly for being larger, or small if cut."""
    max_depth: float = 0.016
    """Gudla's d_max, as a share of the relief's range."""
    alpha: float = -1.5
    """Gudla's Eq. 11: the minimum area lies this many deviations from a single nucleus's mean."""
    least_size: float | None = None
    """The floor of the minimum area, in pixels. None takes a fifth of a typical nucleus."""
    discard_haze: bool = True
    """Drop objects whose outline is much softer than the others'."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "relief", Relief(self.relief))
        object.__setattr__(self, "merging", Merging(self.merging))
        object.__setattr__(self, "features", tuple(dict.fromkeys(map(Feature, self.features))))
        if not self.features:
            raise ValueError("The object model needs at least one feature: select Volume, for example.")
        if self.selectivity is not None:
            require_range(self.selectivity, -10, 10, "selectivity")
        require_range(self.gradient_radius, 0, 1, "gradient radius, in diameters,")
        require_range(self.smoothing, 0, 1, "smoothing, in diameters,")
        require_range(self.gradient_weight, 0, 10, "gradient weight")
        require_range(self.merge_threshold, 0.001, 1000, "merging threshold")
        require_range(self.neck_weight, 0, 100, "neck weight")
        require_range(self.max_depth, 0, 1, "maximum depth")
        require_range(self.alpha, -10, 10, "alpha of the minimum area")
        if self.least_size is not None:
            require_range(self.least_size, 0, 1e9, "least size")
