"""A sheet of the images on which a method does worst."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

import numpy as np
from matplotlib.figure import Figure
from skimage.segmentation import find_boundaries

from nucseg_algos import compare_segmentations, pooled_fmean

from .data import Sample

_WORST = 6
_PANEL_PIXELS = 640


def save_worst(path: Path, samples: Sequence[Sample], found: Sequence[np.ndarray]) -> None:
    """True outlines in green, found ones in magenta, white where they agree."""
    scores = [
        pooled_fmean([compare_segmentations(each.truth, labels)]) for each, labels in zip(samples, found)
    ]
    figure = Figure(figsize=(19, 10.5), tight_layout=True)
    for place, index in enumerate(np.argsort(scores)[:_WORST], 1):
        sample = samples[index]
        step = max(1, round(sample.truth.shape[-1] / _PANEL_PIXELS))
        view: tuple = (slice(None, None, step),) * 2
        if sample.truth.ndim == 3:
            view = (np.count_nonzero(sample.truth, axis=(1, 2)).argmax(), *view)
        low, high = np.percentile(sample.image[view], [0.5, 99.8])
        grey = np.clip((sample.image[view] - low) / ((high - low) or 1), 0, 1) ** 0.7
        picture = np.repeat(0.8 * grey[..., None], 3, axis=-1)
        true, ours = (find_boundaries(labels[view], mode="inner") for labels in (sample.truth, found[index]))
        picture[true | ours] = np.stack([ours, true, ours], axis=-1)[true | ours]
        axes = figure.add_subplot(2, 3, place)
        axes.imshow(picture)
        axes.set_title(f"{sample.name}: Fmean {scores[index]:.2f}".replace("$", r"\$"))
        axes.set_axis_off()
    figure.savefig(path, dpi=100)
