"""Small operations on label images, in any dimension."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Sequence

import numpy as np
from scipy import ndimage


class ObjectPixels(NamedTuple):
    """The flat index of every pixel, one object after another, for `take` and `ufunc.reduceat`."""

    pixels: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray


@dataclass(frozen=True)
class Runs:
    """Objects as runs of pixels along the last axis, sorted by label."""

    index: np.ndarray
    """The label of each run, less one."""
    start: np.ndarray
    """The coordinates of each run's first pixel, one row a run."""
    length: np.ndarray

    @property
    def stop(self) -> np.ndarray:
        """The coordinates of each run's last pixel."""
        last = self.start.copy()
        last[:, -1] += self.length - 1
        return last

    def pixels(self, shape: tuple[int, ...]) -> ObjectPixels:
        """For labels without gaps."""
        first = np.ravel_multi_index(self.start.T, shape)
        steps = np.ones(self.length.sum(), np.intp)
        steps[np.cumsum(self.length) - self.length] = first - np.append(0, first + self.length - 1)[:-1]
        sizes = np.bincount(self.index, self.length).astype(np.intp)
        return ObjectPixels(np.cumsum(steps, out=steps), np.cumsum(sizes) - sizes, sizes)


def find_runs(labels: np.ndarray) -> Runs:
    """Run-length encode a label image: shapes then cost their outline, not their area."""
    position, length, label = _encode(labels)
    order = np.flatnonzero(label)
    order = order[np.argsort(label[order], kind="stable")]
    start = np.column_stack(np.unravel_index(position[order], labels.shape))
    return Runs(label[order] - 1, start, length[order])


def _encode(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The flat position, length and label of every run, the background's included."""
    flat = labels.ravel()
    begins = np.empty(flat.size, bool)
    np.not_equal(flat[1:], flat[:-1], out=begins[1:])
    begins[:: labels.shape[-1]] = True
    position = np.flatnonzero(begins)
    return position, np.diff(position, append=flat.size), flat.take(position).astype(np.intp)


def group_starts(sorted_keys: np.ndarray) -> np.ndarray:
    """Where each stretch of equal keys begins, as `ufunc.reduceat` wants it."""
    begins = np.ones(len(sorted_keys), bool)
    begins[1:] = sorted_keys[1:] != sorted_keys[:-1]
    return np.flatnonzero(begins)


def object_sizes(labels: np.ndarray, count: int = 0) -> np.ndarray:
    """The pixel count of the labels 1..max, or 1..count if that is more."""
    _, length, label = _encode(labels)
    return np.bincount(label, length, count + 1)[1:].astype(np.intp)


def keep_objects(labels: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """Erase the objects whose entry in `keep` is false, and number the rest 1..n in order."""
    return relabel(labels, np.cumsum(keep) * keep)


def by_label(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The values of the objects that are present, with NaN for the labels that have no pixels."""
    spread = np.full(len(present), np.nan)
    spread[present] = values
    return spread


def relabel(labels: np.ndarray, new_labels: np.ndarray) -> np.ndarray:
    """Replace each label i by `new_labels[i - 1]`."""
    return np.concatenate([[0], new_labels]).astype(np.int32).take(labels)


def border_labels(labels: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """The labels, with repeats and zeros, that the image's sides or the mask's edge cut.

    The top and bottom of a stack do not count: in a thin stack they touch every nucleus.
    """
    rims = [labels[..., [0, -1]], labels[..., [0, -1], :]]
    rims += [] if mask is None else [labels[ndimage.binary_dilation(~mask)]]
    return np.concatenate([rim.ravel() for rim in rims])


def touches_border(labels: np.ndarray, count: int, mask: np.ndarray | None = None) -> np.ndarray:
    """For the labels 1..count, whether they are among `border_labels`."""
    return np.bincount(border_labels(labels, mask), minlength=count + 1)[1:] > 0


def ball_size(diameter: float, spacing: Sequence[float] | np.ndarray) -> float:
    """The number of pixels in a disc, or of voxels in a ball, of this diameter."""
    ndim = len(spacing)
    return float(np.pi / (2 * ndim) * diameter**ndim / np.prod(spacing))


def nucleus_size(diameter: float, spacing: Sequence[float] | np.ndarray, shape: Sequence[int]) -> float:
    """`ball_size`, less what a thin stack cuts off."""
    if len(shape) == 2:
        return ball_size(diameter, spacing)
    return min(ball_size(diameter, spacing), shape[0] * ball_size(diameter, spacing[1:]))


def fill_small_holes(foreground: np.ndarray, largest: float) -> np.ndarray:
    """Fill the holes of up to `largest` pixels. A bay open to the image's side is no hole."""
    holes, count = ndimage.label(~foreground)
    small = (object_sizes(holes) <= largest) & ~touches_border(holes, count)
    return np.concatenate([[True], small])[holes] if small.any() else foreground


def remove_specks(foreground: np.ndarray, largest: float) -> np.ndarray:
    """Erase the connected parts of up to `largest` pixels."""
    parts = ndimage.label(foreground)[0]
    large = object_sizes(parts) > largest
    return foreground if large.all() else np.concatenate([[False], large])[parts]
