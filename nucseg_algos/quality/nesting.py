"""Tell a spheroid full of nuclei from a nucleus full of chromocentres.

Both are blobs within a blob, and the size estimate can settle on either level. Where that may have
happened, the network looks at the other level too, and the quality of the inner objects decides.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..core.blocks import Window, whole, widened
from ..core.labels import object_sizes, relabel
from ..core.stats import weighted_quantile
from .candidates import TRUSTED_QUALITY, Candidates, find_candidates

_LEVEL_RATIO = 7.0  # of the outer diameter to the inner; the network forgives a factor of 2 either way
_LARGE = 40.0  # pixels; smaller objects may be inner ones, and larger ones outer
_FINEST = 8.0  # pixels

_MOST_COLONIES = 16  # in a field; with more objects, the second look is not worth its time
_LEAST_MEMBERS = 10  # trusted nuclei in a colony
_COLONY_FILL = {2: 0.15, 3: 0.08}  # the share of it that they fill; trusted chromocentres fill less

_PIECE_QUALITY = 0.6  # the pieces of a nucleus score less, on average; even blurred nuclei score more
_MOST_PIECES = 25  # of one nucleus
_HELD_SHARE = 0.7  # of all the pieces' area must lie in trusted nuclei


def better_width(found: Candidates) -> np.ndarray | None:
    """The width of the nuclei, if the objects are colonies or pieces of nuclei."""
    if found.field.diameter >= _LARGE:
        return _width_of_members(found) if len(found.quality) <= _MOST_COLONIES else None
    # In a hazy stack, the nuclei of an organoid score as low as pieces do.
    return _width_of_hosts(found) if found.labels.ndim == 2 else None


def _width_of_members(outer: Candidates) -> np.ndarray | None:
    sizes = outer.sizes
    if not sizes.any():
        return None
    typical = int(np.argmax(sizes == weighted_quantile(sizes, sizes, 0.5)))
    ratio = min(_LEVEL_RATIO, outer.field.diameter / _FINEST)
    margin = np.ceil(outer.field.width / ratio).astype(int)
    window = widened(ndimage.find_objects(outer.labels)[typical], margin, outer.labels.shape)
    window = (*map(_middle_third, window[:-2]), *window[-2:])  # a slab tells as much as the whole
    inner, colony = _look_again(outer, window, 1 / ratio), outer.labels[window] == typical + 1
    held = _sizes_within(colony, inner)
    members = held[(held > 0) & (inner.quality >= TRUSTED_QUALITY)]
    enough = len(members) >= max(_LEAST_MEMBERS, np.count_nonzero(held) / 2)
    return inner.field.width if enough and members.sum() >= _COLONY_FILL[colony.ndim] * colony.sum() else None


def _width_of_hosts(inner: Candidates) -> np.ndarray | None:
    sizes = inner.sizes
    if (sizes * inner.quality).sum() >= _PIECE_QUALITY * sizes.sum():
        return None
    outer = _look_again(inner, whole(inner.labels.shape), _LEVEL_RATIO)
    trusted = outer.quality >= TRUSTED_QUALITY
    held = _sizes_within(relabel(outer.labels, trusted) > 0, inner)
    are_pieces = held.sum() >= _HELD_SHARE * sizes.sum() and (held > 0).sum() <= _MOST_PIECES * trusted.sum()
    return outer.field.width if are_pieces and outer.field.diameter >= _LARGE else None


def _middle_third(part: slice) -> slice:
    third = (part.stop - part.start) // 3
    return slice(part.start + third, part.stop - third)


def _look_again(found: Candidates, window: Window, factor: float) -> Candidates:
    field = found.field.with_width(factor * found.field.width)
    mask = None if field.mask is None else field.mask[window]
    part = replace(field, image=np.ascontiguousarray(field.image[window]), mask=mask)
    return find_candidates(part, found.scan.weights, keep_diameter=factor < 1)


def _sizes_within(mask: np.ndarray, found: Candidates) -> np.ndarray:
    """The size of each object that lies mostly in the mask, and 0 for the others."""
    return found.sizes * (2 * object_sizes(found.labels * mask, len(found.sizes)) > found.sizes)
