"""Figures like Gudla's 3, 4 and 5, on a simulated field."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage
from skimage.measure import profile_line
from skimage.segmentation import find_boundaries

from nucseg_algos import Outcome, pooled
from nucseg_algos.core.labels import relabel
from nucseg_algos.evaluation.boundaries import touching_labels

from ..data import Sample
from .gudla import PIPELINES, SetResults
from .simulated import gudla_fields
from .trial import run, score

_PART = np.s_[:520, :696]
_COLOURS = {
    "The input image": "tab:red",
    "gudla2008": "tab:blue",
    "multiscale_2d": "tab:green",
    "nuclei_2d": "k",
}


def draw_figures(results: Mapping[str, SetResults], folder: Path) -> None:
    sample = next(gudla_fields("D6"))
    for name, figure in {
        "stages": _stages(sample),
        "edge_contrast": _edge_contrast(sample, results),
        "boundaries": _boundaries(sample, results),
    }.items():
        figure.savefig(folder / f"{name}.jpg", dpi=80)


def _show(axes: Any, title: str, picture: np.ndarray) -> None:
    axes.imshow(picture, cmap="gray", interpolation="antialiased")
    axes.set_title(title, fontsize=11)
    axes.set_axis_off()


def _painted(labels: np.ndarray, colours: np.ndarray) -> np.ndarray:
    return np.vstack([np.zeros(3), colours])[labels * ~find_boundaries(labels, mode="inner")]


def _stages(sample: Sample) -> Figure:
    """Fig. 3: each stage, with the published parameters and with our defaults."""
    figure = Figure(figsize=(16, 5.4), tight_layout=True)
    for row, pipeline in zip(figure.subplots(2, 5), PIPELINES[:2]):
        bench = run(pipeline, sample)
        unmerged = {"advanced": True, "split__merging": "Do not merge", "split__least_size": 1}
        pieces = run(pipeline, sample, WatershedMergeByModel=unmerged).labels("Nuclei")
        single = bench.measured("Nuclei", "Classify_IsSingle")[:, None] > 0
        panels = {
            f"{pipeline}: input": sample.image,
            "Enhanced": bench.pixels("Enhanced"),
            "Thresholded": bench.pixels("Foreground"),
            "Watershed": _painted(pieces, np.random.default_rng(0).uniform(0.3, 1, (pieces.max(), 3))),
            "Merged; red single, blue cluster": _painted(
                bench.labels("Nuclei"), np.where(single, (0.9, 0.2, 0.2), (0.3, 0.5, 1))
            ),
        }
        for axes, (title, picture) in zip(row, panels.items()):
            _show(axes, title, picture[_PART])
    return figure


def _edge_contrast(sample: Sample, results: Mapping[str, SetResults]) -> Figure:
    """Fig. 4: a profile across two touching nuclei, and Eq. 13 over all sets."""
    images = {
        "The input image": sample.image,
        **{name: run(name, sample).pixels("Enhanced") for name in PIPELINES[:2]},
    }
    centres = np.array(ndimage.center_of_mass(sample.truth > 0, sample.truth, touching_labels(sample.truth)))
    one = centres[np.linalg.norm(centres - np.divide(sample.truth.shape, 2), axis=1).argmin()]
    other = centres[np.linalg.norm(centres - one, axis=1).argsort()[1]]
    ends = np.array([1.8 * one - 0.8 * other, 1.8 * other - 0.8 * one])
    (top, left), figure = ((one + other) / 2 - 110).astype(int), Figure(figsize=(16, 3.6), tight_layout=True)
    *pictures, profile, bars = figure.subplots(1, 5)
    for axes, (name, image) in zip(pictures, images.items()):
        _show(axes, name, image[top : top + 220, left : left + 220])
        axes.plot(ends[:, 1] - left, ends[:, 0] - top, color=_COLOURS[name], linewidth=1)
        line = profile_line(image.astype(float), ends[0], ends[1], linewidth=5, mode="nearest")
        profile.plot((line - line.min()) / np.ptp(line), color=_COLOURS[name], linewidth=1)
        values = [each for result in results.values() for each in result.contrast[name]]
        bars.bar(
            name.replace("The input image", "input").replace("_2d", ""),
            np.mean(values),
            yerr=np.std(values),
            color=_COLOURS[name],
        )
    profile.set(title="Along the line, scaled to 0..1", xlabel="Pixels")
    bars.set(title="Edge contrast: mean and SD")
    return figure


def _boundaries(sample: Sample, results: Mapping[str, SetResults]) -> Figure:
    """Fig. 5: outlines against the truth with each nucleus's RMSD, and its mean in each set."""
    figure, truth = Figure(figsize=(16, 3.6), tight_layout=True), sample.truth[_PART]
    *pictures, means = figure.subplots(1, 4)
    for place, (axes, pipeline) in enumerate(zip(pictures, PIPELINES)):
        bench, picture = (
            run(pipeline, sample),
            np.dstack([sample.image[_PART] / sample.image[_PART].max()] * 3),
        )
        scores = score(bench, sample)
        picture[find_boundaries(truth)] = (0.2, 0.5, 1)
        picture[find_boundaries(bench.labels("Nuclei")[_PART])] = (1, 0.2, 0.2)
        _show(axes, f"{pipeline} in red, truth in blue", picture)
        shown = np.unique(relabel(truth, scores.true.labels * (scores.true.outcome == Outcome.RIGHT)))[1:]
        for label, (y, x) in zip(shown, ndimage.center_of_mass(truth > 0, truth, shown)):
            text = f"{scores.true.rmsd[label - 1]:.1f}"
            axes.text(x, y, text, color="yellow", ha="center", va="center", fontsize=8, clip_on=True)
        rmsd = [pooled(each.scores[pipeline]).rmsd for each in results.values()]
        places, style = np.arange(len(rmsd)) + 0.2 * (place - 1), {"fmt": "o", "color": _COLOURS[pipeline]}
        means.errorbar(places, list(map(np.mean, rmsd)), list(map(np.std, rmsd)), label=pipeline, **style)
    means.axhline(1.75, color="grey", linestyle=":", label="published")
    means.set(title="RMSD in pixels: mean and SD", xticks=range(len(results)), xticklabels=list(results))
    means.legend(fontsize=8, ncol=2)
    return figure
