"""Segment cell nuclei in fluorescence images: arrays in, arrays and frozen dataclasses out."""

from .core.field import estimate_diameter
from .cues.attenuation import Attenuation
from .cues.enhance import EnhanceOptions, enhance_edges
from .cues.relief import Relief
from .cues.stack_mask import StackThreshold
from .cues.threshold import ThresholdOptions, threshold_entropy
from .evaluation.compare import Outcome, compare_segmentations
from .evaluation.edge_contrast import edge_contrast
from .evaluation.scores import pooled, pooled_f1, pooled_fmean
from .gradient_distance import STACK_SPLIT, StackOptions, segment_gradient_distance
from .identify import IdentifyOptions, identify_nuclei
from .multiscale import segment_multiscale
from .quality.classify import ClassifyOptions, classify_nuclei
from .regions.features import Feature, fisher_ratios, object_features
from .regions.min_area import estimate_min_area
from .regions.options import Merging, SplitOptions
from .regions.split import split_nuclei
from .regions.watershed import watershed
from .spots.centres import nearest_spot_distances, spot_centres
from .spots.distributions import compare_positions
from .spots.positions import measure_spots

__version__ = "0.2.0"

__all__ = [
    "STACK_SPLIT",
    "Attenuation",
    "ClassifyOptions",
    "EnhanceOptions",
    "Feature",
    "IdentifyOptions",
    "Merging",
    "Outcome",
    "Relief",
    "SplitOptions",
    "StackOptions",
    "StackThreshold",
    "ThresholdOptions",
    "classify_nuclei",
    "compare_positions",
    "compare_segmentations",
    "edge_contrast",
    "enhance_edges",
    "estimate_diameter",
    "estimate_min_area",
    "fisher_ratios",
    "identify_nuclei",
    "measure_spots",
    "nearest_spot_distances",
    "object_features",
    "pooled",
    "pooled_f1",
    "pooled_fmean",
    "segment_gradient_distance",
    "segment_multiscale",
    "split_nuclei",
    "spot_centres",
    "threshold_entropy",
    "watershed",
]
