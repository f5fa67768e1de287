"""The chains of real CellProfiler modules that are compared. Each makes Nuclei from DNA."""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

from nucseg import PIPELINES
from nucseg.workbench import Pipeline, Workbench, load_plugins, make_module

from .data import Sample

# The best of the stock thresholds for each set; adaptive Otsu for all that are not named.
GLOBAL_LOG_OTSU = {"coelho_u2os"}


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


def saved_pipeline(name: str) -> list[Any]:
    """The nucseg modules of a shipped pipeline."""
    load_plugins()
    pipeline = Pipeline()
    pipeline.load(str(PIPELINES / f"{name}.cppipe"))
    chain = [
        module for module in pipeline.modules() if not type(module).__module__.startswith("cellprofiler")
    ]
    for module in chain:
        module.show_window = False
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
