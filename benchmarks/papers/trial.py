"""Run a saved pipeline's modules on one sample, and score them as the papers do."""

from __future__ import annotations

from typing import Any, Mapping

import numpy as np

from nucseg.workbench import Workbench
from nucseg_algos import compare_segmentations
from nucseg_algos.evaluation.compare import Comparison

from .. import methods
from ..data import Sample

_KEEP_MASK = {"IdentifyNuclei": {"advanced": True, "mask__wanted": True, "mask__name": "Foreground"}}


def run(pipeline: str, sample: Sample, **changes: Mapping[str, Any]) -> Workbench:
    return methods.run(sample, methods.saved_pipeline(pipeline, **_KEEP_MASK, **changes))


def score(bench: Workbench, sample: Sample) -> Comparison:
    """Like Gudla, leave out the nuclei that the image's sides cut."""
    single = next(name for name in bench.measurements.get_feature_names("Nuclei") if "IsSingle" in name)
    return compare_segmentations(
        sample.truth,
        bench.labels("Nuclei"),
        spacing=sample.spacing,
        single=bench.measured("Nuclei", single),
        foreground=bench.pixels("Foreground") if "Foreground" in bench.images.names else None,
        ignore_border=True,
    )


def percent(share: float) -> str:
    return "-" if np.isnan(share) else f"{100 * share:.1f}"
