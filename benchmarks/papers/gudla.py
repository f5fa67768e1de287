"""Gudla's Tables 1 to 5 on the simulated sets, and the same measures on real ones."""

from __future__ import annotations

from collections import defaultdict
from typing import Callable, Iterable

import numpy as np

from nucseg_algos import edge_contrast, pooled
from nucseg_algos.evaluation.scores import Scores

from ..data import Sample
from ..report import Report
from .simulated import GUDLA_SETS, gudla_fields, one_field_of_each_set
from .trial import percent, run, score

PIPELINES = ["gudla2008", "multiscale_2d", "nuclei_2d"]
PUBLISHED = "Published, on the real sets"
_SWEEP_FIELDS = 3

# Each table's cell, and the published cells for D1 to D7 and for all.
_AREA = "Table 2, minimum area in pixels"
_TABLES: dict[str, tuple[Callable[[Scores], str], str]] = {
    "Table 2, % missed by thresholding + by merging": (
        lambda s: f"{percent(s.missed_by_threshold)} + {percent(s.missed_by_merging)}",
        "0.1 + 1.8, 1.4 + 0.7, 0.4 + 1.8, 1.8 + 2.1, 3.0 + 1.9, 2.2 + 1.7, 1.1 + 2.0, 1.0 + 1.7",
    ),
    "Table 3, % still clustered / % declustered": (
        lambda s: f"{percent(s.clustered_after)} / {percent(s.declustering)}",
        "12.3 / 73.8, 6.8 / 74.4, 1.0 / 95.9, 8.9 / 72.1, 21.1 / 61.6, 16.9 / 75.0, 22.6 / 65.8, 12.8 / 72.9",
    ),
    "Table 4, % PPV of singles / of clusters": (
        lambda s: f"{percent(s.single_ppv)} / {percent(s.cluster_ppv)}",
        "99.7 / 90.6, 100 / 90.0, 100 / 100, 99.1 / 100, 100 / 100, 100 / 89.8, 99.8 / 98.3, 99.8 / 93.6",
    ),
    "yield / RMSD in pixels": (
        lambda s: f"{s.yield_ratio:.2f} / {s.mean_rmsd:.2f}",
        "0.85 / -, 0.91 / -, 0.97 / -, 0.87 / -, 0.74 / -, 0.78 / -, 0.74 / -, 0.84 / 1.75",
    ),
}
_PUBLISHED_AREAS = "1463, 1072, 1014, 1184, 1116, 1314, 1023, 1169"
# Table 5: right and wrong singles, right and wrong clusters, and nuclei still clustered, of 96.
_SWEEP = {
    (2, 4): "86 / 0, 4 / 0, 8",
    (4, 4): "90 / 0, 2 / 0, 4",
    (6, 2): "80 / 0, 7 / 0, 15",
    (6, 4): "90 / 0, 2 / 2, 4",
    (6, 8): "94 / 0, 1 / 0, 2",
    (8, 4): "93 / 0, 1 / 0, 2",
}


class SetResults:
    def __init__(self, samples: Iterable[Sample]) -> None:
        self.scores: dict[str, list[Scores]] = defaultdict(list)
        self.contrast: dict[str, list[float]] = defaultdict(list)
        self.areas, self.foreground = [], []
        for sample in samples:
            self.foreground.append(np.mean(sample.truth > 0))
            self.contrast["The input image"] += list(edge_contrast(sample.image, sample.truth))
            for pipeline in PIPELINES:
                bench = run(pipeline, sample)
                self.scores[pipeline].append(score(bench, sample))
                if pipeline != "nuclei_2d":
                    self.contrast[pipeline] += list(edge_contrast(bench.pixels("Enhanced"), sample.truth))
                if pipeline == "gudla2008":
                    self.areas.append(bench.measured("Image", "Watershed_MinimumArea_Nuclei"))


def report_simulated(report: Report) -> dict[str, SetResults]:
    results = {name: SetResults(gudla_fields(name)) for name in GUDLA_SETS}
    for name, row in GUDLA_SETS.items():
        ours, table = pooled(results[name].scores[PIPELINES[0]]), "Simulated: Table 1, published / simulated"
        count = row.isolated + row.clustered
        report.add(table, "Nuclei", name, f"{count} / {ours.true_count}")
        report.add(
            table, "% clustered", name, f"{percent(row.clustered / count)} / {percent(ours.clustered_before)}"
        )
        foreground = percent(float(np.mean(results[name].foreground)))
        report.add(table, "% foreground", name, f"{row.foreground} / {foreground}")
    groups = {**{name: [each] for name, each in results.items()}, "All": list(results.values())}
    for title, cells in {
        _AREA: _PUBLISHED_AREAS,
        **{key: cells for key, (_, cells) in _TABLES.items()},
    }.items():
        for column, cell in zip(groups, cells.split(", ")):
            report.add(f"Simulated: {title}", PUBLISHED, column, cell)
    for column, group in groups.items():
        _report_group(report, "Simulated", column, group)
    return results


def report_real(report: Report, name: str, samples: Iterable[Sample]) -> None:
    _report_group(report, "Real", name, [SetResults(samples)])


def _report_group(report: Report, kind: str, column: str, group: list[SetResults]) -> None:
    area = np.mean([each for results in group for each in results.areas])
    report.add(f"{kind}: {_AREA}", "gudla2008", column, f"{area:.0f}")
    for pipeline in PIPELINES:
        scores = pooled(each for results in group for each in results.scores[pipeline])
        for title, (cell, _) in _TABLES.items():
            report.add(f"{kind}: {title}", pipeline, column, cell(scores))
    for image in group[0].contrast:
        values = [each for results in group for each in results.contrast[image]]
        report.add(
            f"{kind}: edge contrast, Eq. 13", image, column, f"{np.mean(values):.2f}" if values else "-"
        )


def report_sweep(report: Report) -> None:
    samples = list(gudla_fields("D1", _SWEEP_FIELDS))
    for (scales, stretch), published in _SWEEP.items():
        change = {"scales": scales, "stretch": str(stretch)}
        runs = [run("gudla2008", sample, EnhanceEdgesMultiscale=change) for sample in samples]
        s = pooled(map(score, runs, samples))
        table = f"Simulated: Table 5, gudla2008 on {_SWEEP_FIELDS} fields of D1"
        area = np.mean([bench.measured("Image", "Watershed_MinimumArea_Nuclei") for bench in runs])
        calls = (
            f"{s.single_right} / {s.single_wrong}, {s.cluster_right} / {s.cluster_wrong}, {s.merged_count}"
        )
        for column, cell in {
            "Minimum area": f"{area:.0f}",
            "% missed": f"{percent(s.missed_by_threshold)} + {percent(s.missed_by_merging)}",
            f"Singles right / wrong, clusters right / wrong, still clustered, of {s.true_count}": calls,
            "Published, of 96": published,
        }.items():
            report.add(table, f"{scales} scales, k = {stretch}", column, cell)


def report_tiles(report: Report) -> None:
    samples = one_field_of_each_set()
    for size in (16, 64, 128):
        runs = [run("gudla2008", each, ThresholdMultiscaleEntropy={"tile_size": size}) for each in samples]
        scores = pooled(map(score, runs, samples))
        for title, (cell, _) in _TABLES.items():
            report.add(
                "Simulated: gudla2008 on one field of each set", f"Tiles of {size} px", title, cell(scores)
            )
