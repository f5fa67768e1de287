"""Turn a labelled image into the network's input and targets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from nucseg_algos.core.diameter import typical_width
from nucseg_algos.core.field import prepare_field
from nucseg_algos.core.filters import dilate, erode
from nucseg_algos.core.grid import enlarge, resample
from nucseg_algos.core.labels import ball_size, find_runs, object_sizes, relabel
from nucseg_algos.core.moments import second_moments
from nucseg_algos.learned.view import FINEST_DETAIL, survey_field

from .labelled import Source

_CONTACT_RADIUS = 0.08  # diameters
_CONTACT_WEIGHT = 3.0
_SMALL_OBJECT_WEIGHT = 8.0


@dataclass(frozen=True)
class Example:
    layers: np.ndarray
    """Four float16 images: signal, foreground, distance, and the weight of each pixel."""
    width: np.ndarray
    """Of the typical nucleus, along each axis."""
    centres: np.ndarray
    group: str


def make_example(source: Source) -> Example:
    image, labels, spacing = source.read()
    field = prepare_field(image, spacing=spacing)
    if labels.any():
        field = field.with_width(typical_width(labels))
    survey = survey_field(field)
    background = enlarge(survey.background, survey.coarseness * survey.factors, image.shape)
    signal = (field.image - background) / survey.brightness
    layers = [signal, labels > 0, _distances(labels, field.spacing), _weights(labels, field.width)]
    factors = np.maximum(survey.factors / FINEST_DETAIL[image.ndim], 1)
    layers = [resample(layer.astype(np.float32), factors) for layer in layers]
    stacked = np.clip(np.stack(layers), -1000, 1000).astype(np.float16)
    centres = second_moments(find_runs(labels), labels.max())[1]
    return Example(stacked, field.width / factors, centres / factors, source.group)


def _distances(labels: np.ndarray, spacing: tuple[float, ...]) -> np.ndarray:
    """Each pixel's distance to the edge of its object, over the object's largest."""
    result = np.zeros(labels.shape, np.float32)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        box = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)
        inside = labels[box] == label
        distance = ndimage.distance_transform_edt(inside, spacing)[inside] - 0.5 * min(spacing)
        result[box][inside] = distance / distance.max()
    return result


def _weights(labels: np.ndarray, width: np.ndarray) -> np.ndarray:
    """A missed contact or small object costs a whole nucleus, but covers few pixels."""
    radius = np.maximum(np.round(_CONTACT_RADIUS * width).astype(int), 1)
    contact = dilate(labels, radius) > erode(np.where(labels > 0, labels, labels.max() + 1), radius)
    smallness = (ball_size(1, 1 / width) / object_sizes(labels)) ** 0.7
    # The surroundings weigh as much, or small objects would swell.
    smallness = dilate(relabel(labels, 100 * smallness.clip(0, _SMALL_OBJECT_WEIGHT)), radius) / 100
    return np.maximum(smallness, 1) + _CONTACT_WEIGHT * contact
