"""Time and peak memory of every module and public function, on simulated inputs of several sizes."""

from __future__ import annotations

import time
import tracemalloc
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

import nucseg_algos as algos
from nucseg.embedded import make_module
from nucseg.workbench import Workbench
from nucseg_algos.simulation import Layout, simulate_field

from .report import Report

_SPACING = (1.0, 0.45, 0.45)
# The shape of one tile, and how often it is repeated: small, usual, and ten times usual.
_SIZES: dict[str, list[tuple]] = {
    "fields": [((256, 256), 1), ((1040, 1392), 1), ((1040, 1392), (2, 5))],
    "stacks": [((12, 128, 128), 1), ((25, 256, 256), 1), ((25, 256, 256), (2, 1, 5))],
}
_RETIMED = 12.0  # seconds; a shorter call is timed again without the tracing of memory, which slows it


class Specimen(NamedTuple):
    image: np.ndarray
    labels: np.ndarray
    spacing: tuple[float, ...] | None

    @property
    def name(self) -> str:
        return " x ".join(map(str, self.image.shape))


def _specimen(shape: Sequence[int], repeats: Any, layout: Layout = Layout(26)) -> Specimen:
    spacing = _SPACING if len(shape) == 3 else None
    field = simulate_field(shape, seed=77, layout=layout, spacing=spacing)
    tiles = np.arange(np.prod(repeats), dtype=np.int32).reshape(np.broadcast_to(repeats, len(shape)))
    labels = np.tile(field.labels, repeats) + np.kron(tiles * field.labels.max(), field.labels > 0)
    return Specimen(np.tile(field.as_uint16(), repeats), labels, spacing)


def _cost(call: Callable[[], Any]) -> str:
    def timed() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    tracemalloc.start()
    seconds, peak = timed(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{timed() if seconds < _RETIMED else seconds:.3g} s, {peak / 1e6:.0f} MB"


def _calls(specimen: Specimen) -> dict[str, Callable[[], Any]]:
    image, labels, spacing = specimen
    foreground, shifted, spots = labels > 0, np.roll(labels, 2, axis=-1), np.zeros_like(labels)
    places = np.random.default_rng(0).choice(np.flatnonzero(foreground), 2 * labels.max(), replace=False)
    spots.flat[places] = np.arange(len(places)) + 1
    points, relief = algos.spot_centres(spots), -image.astype(np.float32)
    positions, features = algos.measure_spots(labels, points), algos.object_features(labels, image)
    scores = algos.compare_segmentations(labels, shifted)

    def module(name: str, **values: Any) -> dict[str, Callable[[], Any]]:
        def call() -> None:
            bench = Workbench(spacing)
            bench.add_image("DNA", image)
            bench.add_image("Mask", foreground)
            for objects, content in {"Truth": labels, "Shifted": shifted, "Spots": spots}.items():
                if objects in values.values():
                    bench.add_objects(objects, content, parent="DNA")
            bench.run(make_module(name, **values))

        return {name: call}

    whole = {
        "segment_gradient_distance": lambda: algos.segment_gradient_distance(image, spacing=spacing),
        **module("Segment3DGradientDistance", x_name="DNA"),
    }
    return {
        "identify_nuclei": lambda: algos.identify_nuclei(image, spacing=spacing),
        **module("IdentifyNuclei", x_name="DNA"),
        **(whole if spacing else {"segment_multiscale": lambda: algos.segment_multiscale(image)}),
        "enhance_edges": lambda: algos.enhance_edges(image, spacing=spacing),
        **module("EnhanceEdgesMultiscale", x_name="DNA"),
        "threshold_entropy": lambda: algos.threshold_entropy(image, spacing=spacing),
        **module("ThresholdMultiscaleEntropy", x_name="DNA"),
        "split_nuclei": lambda: algos.split_nuclei(image, foreground, spacing=spacing),
        **module("WatershedMergeByModel", x_name="DNA", binary_name="Mask"),
        "classify_nuclei": lambda: algos.classify_nuclei(labels, spacing=spacing),
        **module("ClassifyNucleiSingleCluster", x_name="Truth", image_name="DNA"),
        "compare_segmentations": lambda: algos.compare_segmentations(labels, shifted, spacing=spacing),
        **module("MeasureSegmentationAccuracy", x_name="Shifted", true_name="Truth"),
        "measure_spots": lambda: algos.measure_spots(labels, points, spacing=spacing),
        **module("MeasureSpotPositions", x_name="Truth", sets__0__name="Spots", summarize=False),
        "estimate_diameter": lambda: algos.estimate_diameter(image, spacing=spacing),
        "estimate_min_area": lambda: algos.estimate_min_area(foreground, 100),
        "watershed": lambda: algos.watershed(relief, foreground),
        "object_features": lambda: algos.object_features(labels, image),
        "edge_contrast": lambda: algos.edge_contrast(image, labels),
        "spot_centres": lambda: algos.spot_centres(spots, image),
        "nearest_spot_distances, compare_positions, fisher_ratios and pooled": lambda: [
            algos.nearest_spot_distances(positions),
            algos.compare_positions({"all": positions.volume_fraction}),
            algos.fisher_ratios(features, np.arange(labels.max()) % 2 == 0),
            algos.pooled([scores, scores]),
        ],
    }


def benchmark_scaling(report: Report) -> None:
    for kind, sizes in _SIZES.items():
        for specimen in (_specimen(*size) for size in sizes):
            for name, call in _calls(specimen).items():
                report.add(f"Scaling in {kind}: time and peak memory", name, specimen.name, _cost(call))


def benchmark_extremes(report: Report) -> None:
    def add(row: str, call: Callable[[], Any]) -> None:
        report.add("Extreme inputs", row, "Time and peak memory", _cost(call))

    for specimen in (
        _specimen((1000, 1000), (10, 10), Layout(25, coverage=0.25)),
        _specimen((25, 256, 256), (4, 4, 4)),
    ):
        calls = _calls(specimen)
        for name in (
            "identify_nuclei",
            "segment_gradient_distance" if specimen.spacing else "segment_multiscale",
        ):
            add(f"{name}, {specimen.name}, {specimen.labels.max():,} nuclei", calls[name])
    for side in (500, 1580):
        noise = np.random.default_rng(0).random((side, side), np.float32)

        def split(noise: np.ndarray = noise) -> Any:
            return algos.split_nuclei(noise, noise > 0.3, diameter=8)

        add(f"split_nuclei, {side} x {side} of noise, {split().fragment_count:,} fragments", split)
