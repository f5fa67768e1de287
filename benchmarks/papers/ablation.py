"""What each stage and each repair contributes: the default pipeline with that one thing undone."""

from __future__ import annotations

from typing import Any, Sequence

from nucseg_algos import pooled

from ..data import Sample
from ..report import Report
from .trial import run, score

_ENHANCE, _THRESHOLD = "EnhanceEdgesMultiscale", "ThresholdMultiscaleEntropy"
_WATERSHED, _CLASSIFY, _STACK = (
    "WatershedMergeByModel",
    "ClassifyNucleiSingleCluster",
    "Segment3DGradientDistance",
)

_SPLITTING: dict[str, dict[str, Any]] = {
    "No watershed": {"split__relief": "None: do not split"},
    "No merging": {"split__merging": "Do not merge"},
    "Plain distance, without the gradient": {"split__gradient_weight": 0.0},
    "Lin's full gradient weight": {"split__gradient_weight": 1.0},
    "Training objects by Eq. 8": {"split__by_equation_8": True},
    "A strict model": {"split__lenient": False},
    "Lin's beta of 1.2": {"split__merge_threshold": 1.2},
    "No penalty for necks": {"split__neck_weight": 0.0},
    "Haze kept": {"split__discard_haze": False},
}
_UNDONE: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "multiscale_2d": {
        "No enhancement": (_THRESHOLD, {"x_name": "DNA"}),
        "Gudla's enhancement": (
            _ENHANCE,
            {
                "seam_stretch": 1.0,
                "stretch": "4",
                "scales": 6,
                "iterations": 15,
                "free_coarse_band": True,
                "clip": False,
            },
        ),
        "Tiles of 16 px": (_THRESHOLD, {"tile_size": 16}),
        "No guard against blank tiles": (_THRESHOLD, {"least_contrast": 0.0}),
        "Background not subtracted": (_THRESHOLD, {"subtract_background": False}),
        "No square root": (_THRESHOLD, {"square_root": False}),
        "Tiles not blended": (_THRESHOLD, {"blend_tiles": False}),
        "Outline not moved to each nucleus": (_THRESHOLD, {"follow_brightness": False}),
        "Holes and specks kept": (_THRESHOLD, {"clean_up": False}),
        "Gudla's relief and merging": (
            _WATERSHED,
            {
                "split__relief": "Gradient",
                "split__merging": "Depth and area (Gudla)",
                "split__smoothing": 0.0,
            },
        ),
        **{label: (_WATERSHED, values) for label, values in _SPLITTING.items()},
        "Always a cluster class": (_CLASSIFY, {"assume_clusters": True}),
    },
    "gradient_distance_3d": {
        "No depth correction": (_STACK, {"attenuation": "Do not correct"}),
        "Lin's depth correction": (_STACK, {"attenuation": "Each slice alone (Lin)"}),
        "No median": (_STACK, {"median": False}),
        "Global Otsu": (_STACK, {"threshold": "Global Otsu (Lin)"}),
        "Holes and specks kept": (_STACK, {"clean_up": False}),
        "No opening": (_STACK, {"opening": 0.0}),
        "Height taken from the spacing": (_STACK, {"fit_height": False}),
        **{label: (_STACK, values) for label, values in _SPLITTING.items()},
    },
}


def report_ablation(report: Report, kind: str, name: str, samples: Sequence[Sample]) -> None:
    pipeline = "multiscale_2d" if samples[0].spacing is None else "gradient_distance_3d"
    variants: dict[str, dict[str, Any]] = {"The defaults": {}}
    for label, (module, values) in _UNDONE[pipeline].items():
        variants[label] = {module: {"advanced": True, **values}}
        if values.get("x_name"):  # the watershed must do without the enhanced image too
            variants[label][_WATERSHED] = values
    for label, changes in variants.items():
        scores = pooled(score(run(pipeline, sample, **changes), sample) for sample in samples)
        table = f"{kind}: {pipeline} with one thing changed, Fmean / yield"
        report.add(table, label, name, f"{scores.fmean:.3f} / {scores.yield_ratio:.2f}")
