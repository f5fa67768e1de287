"""Simulated FISH signals in labelled nuclei."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np
from scipy import ndimage

from ..core.filters import blur
from .field import SimulatedField

_SPOT_SIGMA = (2.5, 1.3, 1.3)  # xy pixels
_NUCLEAR_GLOW = 0.12
_NOISE = 0.04


class SimulatedSpots(NamedTuple):
    image: np.ndarray
    """As a 12-bit camera would save it."""
    points: np.ndarray


def simulate_spots(
    labels: np.ndarray,
    *,
    seed: int,
    per_nucleus: int = 2,
    peripheral: float = 0.0,
    spacing: Sequence[float] | None = None,
) -> SimulatedSpots:
    """Spots at random places. Their log density falls by `peripheral` from the edge to the centre."""
    rng = np.random.default_rng(seed)
    steps = np.ones(labels.ndim) if spacing is None else np.divide(spacing, spacing[-1])
    places = [np.empty((0, labels.ndim))]
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        inside = np.pad(labels[box] == label, 1)
        depth = ndimage.distance_transform_edt(inside, steps)[inside]
        chance = np.exp(-peripheral * depth / depth.max())
        chosen = rng.choice(np.argwhere(inside), per_nucleus, p=chance / chance.sum())
        places.append(chosen + [side.start - 1 for side in box] + rng.uniform(-0.5, 0.5, chosen.shape))
    points, sigma = np.concatenate(places), _SPOT_SIGMA[-labels.ndim :] / steps
    image = _NUCLEAR_GLOW * blur(labels > 0, sigma)
    for point in points:
        box = tuple(
            map(
                slice,
                (point - 4 * sigma).clip(0).astype(int),
                np.minimum(point + 4 * sigma + 2, labels.shape).astype(int),
            )
        )
        squared = sum(((axis - at) / width) ** 2 for axis, at, width in zip(np.ogrid[box], point, sigma))
        image[box] += rng.uniform(0.7, 1.3) * np.exp(-squared / 2)
    image += _NOISE * np.sqrt(image + 0.3) * rng.standard_normal(image.shape, np.float32)
    return SimulatedSpots(SimulatedField(image, labels).as_uint16(), points)
