"""Find nuclei with the shipped network."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from .core import checks
from .core.field import prepare_field
from .core.grid import slabs
from .core.labels import relabel, touches_border
from .learned.scan import Scan
from .learned.weights import SHIPPED, Weights, load_weights
from .quality.candidates import TRUSTED_QUALITY, find_candidates
from .quality.nesting import better_width


@dataclass(frozen=True)
class IdentifyOptions:
    """The parameters of `identify_nuclei`."""

    discard_border: bool = False
    """Drop the objects that the image's side or the mask's edge cuts."""
    least_quality: float = 0.35  # dividing cells often score under 0.5
    """Objects of a lower quality are dropped; small ones need 4 times its odds."""
    single_quality: float = TRUSTED_QUALITY
    """Objects of at least this quality are trusted as one whole nucleus."""
    weights: str | Path | None = None
    """A file from `python -m training`, in place of the shipped weights."""

    def __post_init__(self) -> None:
        checks.require_range(self.least_quality, 0, 1, "least quality of an object")
        checks.require_range(self.single_quality, 0, 1, "least quality of a single nucleus")


@dataclass(frozen=True)
class Identification:
    labels: np.ndarray
    """0 is background, then 1..n without gaps."""
    quality: np.ndarray
    """For each object, the chance that it matches one whole nucleus."""
    single: np.ndarray
    diameter: float
    weights_name: str
    quality_features: np.ndarray
    """What the quality was judged from, one row an object."""
    with_border: np.ndarray | None
    """The labels before border objects were dropped, if they were."""
    height: float
    """Of the typical nucleus, in slices; 1 in 2D."""
    _scan: Scan

    @property
    def doubtful_share(self) -> float:
        """Of the objects, those that are not single; 0 if there are none."""
        return float(np.mean(~self.single)) if len(self.single) else 0.0

    @property
    def foreground(self) -> np.ndarray:
        """The network's mask, before any object was dropped."""
        return self._scan.foreground().reshape(self.labels.shape)

    @property
    def relief(self) -> np.ndarray:
        """0 at the centres of nuclei, and 1 at their edges and outside."""
        return self._scan.relief().reshape(self.labels.shape)


def identify_nuclei(
    image: Any,
    *,
    diameter: float | None = None,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    options: IdentifyOptions = IdentifyOptions(),
) -> Identification:
    """Find the nuclei in an image or a stack, and say how far each can be trusted.

    `diameter` is in xy pixels, and is estimated unless given. `spacing` is a stack's voxel size in
    z, y, x order, in any unit. Pixels where `mask` is false are ignored.

    >>> from nucseg_algos.simulation import simulate_field
    >>> field = simulate_field((200, 200), seed=0)
    >>> bool(identify_nuclei(field.image).labels.max() == field.labels.max())
    True
    """
    field = prepare_field(image, diameter=diameter, spacing=spacing, mask=mask)
    shape, field = field.image.shape, field.as_plane_if_flat()
    weights = _weights_for(field.image.ndim, options.weights)
    found = find_candidates(field, weights, keep_diameter=diameter is not None)
    width = better_width(found) if diameter is None else None
    if width is not None:
        del found  # a large stack has no room for two sets of labels
        found = find_candidates(field.with_width(width), weights)
    labels, order, sizes, features, quality, scan = found

    keep = (sizes > 0) & found.reach(options.least_quality)
    with_border = None
    if options.discard_border:
        with_border = _renumbered(labels.copy(), order, keep).reshape(shape)
        keep &= ~touches_border(labels, len(keep), field.mask)
    kept, field = order[keep[order]], found.field
    return Identification(
        labels=_renumbered(labels, order, keep).reshape(shape),
        quality=quality[kept],
        single=quality[kept] >= options.single_quality,
        diameter=field.diameter,
        weights_name=weights.name,
        quality_features=features[kept],
        with_border=with_border,
        height=round(float(field.width[:-2].prod()), 1),
        _scan=scan,
    )


def _weights_for(ndim: int, path: str | Path | None) -> Weights:
    weights = load_weights(SHIPPED[ndim] if path is None else path)
    if weights.ndim != ndim:
        raise ValueError(
            f'The weights "{path}" are for {weights.ndim}D images, but this image is {ndim}D. '
            f"Use the shipped weights, or train with --dimensions {ndim}."
        )
    return weights


def _renumbered(labels: np.ndarray, order: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """In place, since a large stack has no room for a copy."""
    numbers = np.zeros(len(keep), np.int32)
    numbers[order] = np.cumsum(keep[order]) * keep[order]
    for part in slabs(labels.shape, across=labels.ndim - 1):
        labels[part] = relabel(labels[part], numbers)
    return labels
