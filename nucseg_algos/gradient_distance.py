"""The whole 3D method of Lin 2003."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Sequence

import numpy as np

from .core.checks import as_grey, require_range
from .core.field import Field, prepare_field
from .cues.attenuation import Attenuation, depth_gains
from .cues.median import median_per_slice
from .cues.stack_mask import StackThreshold, open_with_ball, remove_specks_and_holes, threshold_stack
from .quality.classify import classify_nuclei
from .regions.features import Feature, object_features
from .regions.options import SplitOptions
from .regions.split import Splitting, split_field


@dataclass(frozen=True)
class StackOptions:
    """The steps that lead from a stack to its foreground."""

    attenuation: Attenuation = Attenuation.SMOOTH
    median: bool = True
    threshold: StackThreshold = StackThreshold.LOCAL_CONTRAST
    clean_up: bool = True
    """Remove specks and holes."""
    opening: float = 0.1
    """The radius of the opening, in diameters. 0 skips it."""
    fit_height: bool = True
    """Measure how tall the nuclei appear, instead of taking them for balls."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "attenuation", Attenuation(self.attenuation))
        object.__setattr__(self, "threshold", StackThreshold(self.threshold))
        require_range(self.opening, 0, 0.5, "opening radius, in diameters,")


STACK_SPLIT = SplitOptions(smoothing=0.08, merge_threshold=0.4, neck_weight=10.0, features=tuple(Feature))
"""The defaults of `segment_gradient_distance` for watershed and merging."""


@dataclass(frozen=True)
class GradientDistanceResult:
    labels: np.ndarray
    """0 is background, then 1..n without gaps. Objects on the border are kept."""
    single: np.ndarray
    """For each object, whether it is trusted as one nucleus."""
    features: dict[Feature, np.ndarray]
    diameter: float
    height: float
    """Of the typical nucleus, in slices."""
    gains: np.ndarray
    """The factor by which each slice's signal was multiplied."""
    splitting: Splitting
    """The fragments, the relief, each object's model score, and the Fisher ratios."""
    _stack: np.ndarray
    _dark: float

    @property
    def corrected(self) -> np.ndarray:
        """The stack after the depth correction, in its own units."""
        return _amplified(self._stack, self.gains, self._dark)


def segment_gradient_distance(
    stack: Any,
    *,
    spacing: Sequence[float] | None = None,
    diameter: float | None = None,
    mask: Any = None,
    options: StackOptions = StackOptions(),
    split: SplitOptions = STACK_SPLIT,
) -> GradientDistanceResult:
    """Find the nuclei in a stack, as gradient_distance_3d.cppipe does (Lin et al., Cytometry A 56A:23).

    Axes and `spacing` are in z, y, x order. `diameter` is in xy pixels, and is estimated unless given.

    >>> z, y, x = np.mgrid[:12, :40, :60]
    >>> pair = np.hypot(np.hypot(2 * z - 11, y - 20), abs(x - 30) - 9) < 10
    >>> int(segment_gradient_distance(pair, spacing=(2, 1, 1)).labels.max())
    2
    """
    field = prepare_field(
        stack, diameter=diameter, spacing=spacing, mask=mask, dimensions=(3,), fit_height=options.fit_height
    )
    gains, dark = depth_gains(field.image, field.mask, options.attenuation)
    flicker = field.flicker  # the median would hide it
    field = replace(field, image=_amplified(field.image, gains, dark))
    if options.median:
        field = replace(field, image=median_per_slice(field.image))
    splitting = split_field(field, _foreground(field, options, flicker), split)
    features = object_features(splitting.labels, field.image)
    features[Feature.TEXTURE] *= field.scale
    return GradientDistanceResult(
        labels=splitting.labels,
        single=classify_nuclei(splitting.labels, spacing=field.spacing, mask=field.mask).single,
        features=features,
        diameter=field.diameter,
        height=float(field.width[0]),
        gains=gains,
        splitting=splitting,
        _stack=as_grey(stack),
        _dark=dark * field.scale + field.offset,
    )


def _amplified(stack: np.ndarray, gains: np.ndarray, dark: float) -> np.ndarray:
    result = np.subtract(stack, dark, dtype=np.result_type(stack, np.float32))
    result *= gains[:, None, None]
    result += dark
    return result


def _foreground(field: Field, options: StackOptions, flicker: float) -> np.ndarray:
    foreground = threshold_stack(field.image, field.width, field.mask, options.threshold, flicker)
    if options.clean_up:
        foreground = remove_specks_and_holes(foreground, field.diameter, field.spacing)
    if options.opening:
        foreground = open_with_ball(foreground, options.opening * field.diameter, field.spacing)
    return field.masked(foreground)
