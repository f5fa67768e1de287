"""The chains of real CellProfiler modules that are compared. Each makes Nuclei from DNA."""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

from nucseg import PIPELINES
from nucseg.embedded import Pipeline, load_plugins, make_module, set_values
from nucseg.workbench import Workbench

from .data import Sample

# The best of the stock thresholds for each set; adaptive Otsu for all that are not named.
GLOBAL_LOG_OTSU = {"coelho_u2os"}
# Smoothing, threshold correction and downsampling.
STOCK_3D = {
    "bbbc050": ("median", 0.8, 1),
    "bbbc050_other_scope": ("median", 0.6, 2),
    "stardist_synth": ("Gaussian", 1.2, 2),
}


def run(sample: Sample, chain: list[Any], after: Workbench | None = None) -> Workbench:
    bench = Workbench(sample.spacing, after)
    bench.add_image("DNA", sample.image)
    bench.run(*chain)
    return bench


def run_all(
    samples: Sequence[Sample], chains: Mapping[str, Callable[[Sample], list[Any]]]
) -> dict[str, list[Workbench]]:
    """Run each chain over the set as one batch, taking turns so that all see the same machine load."""
    # A first, untimed image pays for imports and for creating the measurement columns.
    runs = {label: [run(samples[0], chain(samples[0]))] for label, chain in chains.items()}
    for sample in samples:
        for label, chain in chains.items():
            runs[label].append(run(sample, chain(sample), after=runs[label][-1]))
    return {label: benches[1:] for label, benches in runs.items()}


def saved_pipeline(name: str, **changes: Mapping[str, Any]) -> list[Any]:
    """The nucseg modules of a shipped pipeline. `changes` gives settings for the modules that it names."""
    load_plugins()
    pipeline = Pipeline()
    pipeline.load(str(PIPELINES / f"{name}.cppipe"))
    chain = [
        module for module in pipeline.modules() if not type(module).__module__.startswith("cellprofiler")
    ]
    for module in chain:
        module.show_window = False
        set_values(module, changes.get(module.module_name, {}))
    return chain


def without_enhancement() -> list[Any]:
    return [
        make_module("ThresholdMultiscaleEntropy", x_name="DNA"),
        make_module("WatershedMergeByModel", x_name="DNA", binary_name="Foreground"),
        make_module("ClassifyNucleiSingleCluster", x_name="Nuclei", image_name="DNA"),
    ]


def default_primary_objects(sample: Sample, **values: Any) -> list[Any]:
    sizes = (max(1, round(sample.true_diameter / 2)), round(2 * sample.true_diameter))
    return [make_module("IdentifyPrimaryObjects", x_name="DNA", y_name="Nuclei", size_range=sizes, **values)]


def tuned_primary_objects(sample: Sample, set_name: str) -> list[Any]:
    use_global = set_name in GLOBAL_LOG_OTSU
    return default_primary_objects(
        sample,
        use_advanced=True,
        exclude_border_objects=False,
        unclump_method="Shape",
        watershed_method="Shape",
        threshold__threshold_scope="Global" if use_global else "Adaptive",
        threshold__global_operation="Otsu",
        threshold__local_operation="Otsu",
        threshold__log_transform=use_global,
        threshold__adaptive_window_size=round(2 * sample.true_diameter),
    )


def stock_recipe(set_name: str | None = None) -> list[Any]:
    """CellProfiler's 3D tutorial recipe, with the best settings for a set; without one, as it is timed."""
    smoothing, correction, downsample = STOCK_3D.get(set_name or "", ("median", 1.0, 1))
    return [
        make_module("RescaleIntensity", x_name="DNA", y_name="Rescaled"),
        make_module("MedianFilter", x_name="Rescaled", y_name="Smooth", window=5)
        if smoothing == "median"
        else make_module("GaussianFilter", x_name="Rescaled", y_name="Smooth", sigma=1),
        make_module(
            "Threshold",
            x_name="Smooth",
            y_name="Binary",
            global_operation="Otsu",
            threshold_correction_factor=correction,
        ),
        make_module("RemoveHoles", x_name="Binary", y_name="Filled", size=20),
        make_module("Watershed", x_name="Filled", y_name="Nuclei", footprint=4, downsample=downsample),
    ]


def without_merging() -> list[Any]:
    return [
        make_module("Segment3DGradientDistance", x_name="DNA", advanced=True, split__merging="Do not merge")
    ]
