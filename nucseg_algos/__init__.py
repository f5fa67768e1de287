"""Segment cell nuclei in fluorescence images: arrays in, arrays and frozen dataclasses out."""

from .core.field import estimate_diameter
from .cues.enhance import EnhanceOptions, enhance_edges
from .cues.relief import Relief
from .cues.threshold import ThresholdOptions, threshold_entropy
from .evaluation.edge_contrast import edge_contrast
from .evaluation.matching import compare_segmentations, pooled_f1, pooled_fmean
from .multiscale import segment_multiscale
from .quality.classify import ClassifyOptions, classify_nuclei
from .regions.min_area import estimate_min_area
from .regions.split import Merging, SplitOptions, split_nuclei
from .regions.watershed import watershed

__version__ = "0.1.0"

__all__ = [
    "ClassifyOptions",
    "EnhanceOptions",
    "Merging",
    "Relief",
    "SplitOptions",
    "ThresholdOptions",
    "classify_nuclei",
    "compare_segmentations",
    "edge_contrast",
    "enhance_edges",
    "estimate_diameter",
    "estimate_min_area",
    "pooled_f1",
    "pooled_fmean",
    "segment_multiscale",
    "split_nuclei",
    "threshold_entropy",
    "watershed",
]
