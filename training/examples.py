"""Turn a labelled image into the network's input and targets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from nucseg_algos.core.diameter import SMALLEST_ESTIMATE
from nucseg_algos.core.field import prepare_field
from nucseg_algos.core.filters import dilate, erode
from nucseg_algos.core.grid import enlarge, resample
from nucseg_algos.core.labels import object_sizes, relabel, typical_diameter
from nucseg_algos.learned.view import working_view

from .labelled import Source

_LARGEST_DIAMETER = 44.0  # pixels; examples are cut at about 40, so more detail would be wasted
_CONTACT_RADIUS = 0.08  # diameters
_CONTACT_WEIGHT = 3.0
_SMALL_OBJECT_WEIGHT = 3.0


@dataclass(frozen=True)
class Example:
    layers: np.ndarray
    """Four float16 images: signal, foreground, distance, and the weight of the distance."""
    diameter: float
    count: int
    group: str


def make_example(source: Source) -> Example:
    image, labels = source.read()
    diameter = max(typical_diameter(labels), SMALLEST_ESTIMATE) if labels.any() else None
    field = prepare_field(image, diameter=diameter)
    view = working_view(field)
    signal = (field.image - enlarge(view.background, view.factors, image.shape)) / view.brightness
    layers = [signal, labels > 0, _distances(labels), _weights(labels, field.diameter)]
    factor = max(field.diameter / _LARGEST_DIAMETER, 1)
    layers = [resample(layer.astype(np.float32), (factor, factor)) for layer in layers]
    stacked = np.clip(np.stack(layers), -1000, 1000).astype(np.float16)
    return Example(stacked, field.diameter / factor, int(labels.max()), source.group)


def _distances(labels: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the edge of its object, over the object's largest."""
    result = np.zeros(labels.shape, np.float32)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        box = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)
        inside = labels[box] == label
        distance = ndimage.distance_transform_edt(inside)[inside] - 0.5
        result[box][inside] = distance / distance.max()
    return result


def _weights(labels: np.ndarray, diameter: float) -> np.ndarray:
    """A missed contact or small object costs a whole nucleus, but covers few pixels."""
    radius = max(1, round(_CONTACT_RADIUS * diameter))
    contact = dilate(labels, radius) > erode(np.where(labels > 0, labels, labels.max() + 1), radius)
    smallness = np.clip(diameter / np.sqrt(np.maximum(object_sizes(labels), 1)), 1, _SMALL_OBJECT_WEIGHT)
    return np.maximum(relabel(labels, 100 * smallness) / 100, 1) + _CONTACT_WEIGHT * contact
