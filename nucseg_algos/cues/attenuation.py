"""Make up for the light that is lost with depth (Lin 2003)."""

from __future__ import annotations

from enum import Enum

import numpy as np

from ..core.stats import otsu_threshold, sample

_LARGEST_GAIN = 4.0
_SAMPLES = 4000  # in each slice
_LEAST_SHARE = 0.1  # of the fullest slice's foreground; emptier slices say nothing about the loss


class Attenuation(str, Enum):
    SMOOTH = "Smooth and bounded"
    EACH_SLICE = "Each slice alone (Lin)"
    NONE = "Do not correct"


def depth_gains(stack: np.ndarray, valid: np.ndarray | None, method: Attenuation) -> tuple[np.ndarray, float]:
    """A factor for each slice that evens out the foreground, and the dark level from which it applies.

    The paper scales each slice by its own mean. That amplifies the dim slices above and below
    the nuclei, so the smooth method fits one exponential decay to the slices that hold some.
    """
    gains = np.ones(len(stack), np.float32)
    slices = [sample(plane if valid is None else plane[valid[z]], _SAMPLES) for z, plane in enumerate(stack)]
    values = np.concatenate(slices)
    if method is Attenuation.NONE or not len(values):
        return gains, 0.0
    smooth = method is Attenuation.SMOOTH
    dark = float(np.percentile(values, 25)) if smooth else 0.0
    threshold = (
        otsu_threshold(np.sqrt(np.maximum(values - dark, 0))) ** 2 if smooth else otsu_threshold(values)
    )
    foreground = [each[each > threshold + dark] - dark for each in slices]
    counts = np.array([len(each) for each in foreground])
    means = np.array([each.sum() for each in foreground]) / np.maximum(counts, 1)
    if not smooth:
        return np.divide(means.max(), means, out=gains, where=means > 0), dark
    held = np.flatnonzero(counts > _LEAST_SHARE * counts.max())
    if len(held) < 3:
        return gains, dark
    slope = np.polyfit(held, np.log(means[held]), 1, w=np.sqrt(counts[held]))[0]
    loss = -slope * np.clip(np.arange(len(stack)), held[0], held[-1])
    return np.minimum(np.exp(loss - loss.min()), _LARGEST_GAIN).astype(np.float32), dark
