import csv

import numpy as np
import pytest

from nucseg.embedded import make_module, set_values
from nucseg.workbench import Workbench
from nucseg_algos import measure_spots

NUCLEI = np.pad(np.kron([[1, 2, 3]], np.ones((30, 30), int)), 3)
SPOTS = {"Red": [[10, 10], [13, 14], [20, 45], [0, 0]], "Green": [[10, 22]]}


def bench_with_spots(after=None):
    bench = Workbench(after=after)
    bench.add_objects("Nuclei", NUCLEI)
    for name, points in SPOTS.items():
        labels = np.zeros_like(NUCLEI)
        labels[tuple(np.transpose(points))] = np.arange(len(points)) + 1
        bench.add_objects(name, labels)
    return bench


def module_with_two_sets(**settings):
    module = make_module("MeasureSpotPositions", x_name="Nuclei", summarize=False)
    module.add_set()
    set_values(module, {"sets__0__name": "Red", "sets__1__name": "Green", **settings})
    return module


def test_spots_and_nuclei_are_measured_in_micrometres():
    bench = bench_with_spots()
    bench.run(module_with_two_sets(pixel_size=0.5, sets__1__shifted=True, sets__1__shift__0=2.0))
    fractions = measure_spots(NUCLEI, SPOTS["Red"]).volume_fraction
    for (owner, feature), expected in {
        ("Red", "Nucleus_Nuclei"): [1, 1, 2, 0],
        ("Red", "EdgeDistance_Nuclei"): [3.75, 5.25, 6.25, np.nan],
        ("Red", "VolumeFraction_Nuclei"): fractions,
        ("Red", "Nearest_Red_Nuclei"): [2.5, 2.5, np.nan, np.nan],
        ("Green", "Nearest_Red_Nuclei"): [np.hypot(3, 6) / 2],
        ("Green", "NearestRelative_Red_Nuclei"): [np.hypot(3, 6) / (60 / np.sqrt(np.pi))],
        ("Nuclei", "Count_Red"): [2, 1, 0],
        ("Nuclei", "MeanEdgeDistance_Red"): [4.5, 6.25, np.nan],
    }.items():
        np.testing.assert_allclose(bench.measured(owner, f"Position_{feature}"), expected, atol=0.01)


def test_several_sets_survive_saving():
    saved, loaded = module_with_two_sets(), make_module("MeasureSpotPositions")
    loaded.set_settings_from_values([each.unicode_value for each in saved.settings()], 1, saved.module_name)
    assert loaded.options() == ["Red", "Green"]


def test_the_summary_pools_groups_and_keeps_their_names_as_text(tmp_path):
    settings = {"summarize": True, "folder": f"Elsewhere...|{tmp_path}", "group__wanted": True}
    bench = None
    for name in ["=1+1", "5 µM $^$", "=1+1"]:
        bench, module = (
            bench_with_spots(bench),
            module_with_two_sets(group__choice="Metadata_Drug", **settings),
        )
        bench.measurements.add_image_measurement("Metadata_Drug", name)
        workspace = bench.run(module)
    module.post_run(workspace)
    tests = list(csv.reader((tmp_path / "SpotPositions_Tests.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:4] for row in tests[1:4]] == [
        ["Red", "5 µM $^$", "(random placement)", "3"],
        ["Red", "'=1+1", "(random placement)", "6"],
        ["Red", "5 µM $^$", "'=1+1", "3"],
    ]
    with pytest.raises(ValueError, match="exists"):
        module.prepare_run(workspace)


def test_a_missing_tag_stops_the_first_image(tmp_path):
    module = module_with_two_sets(summarize=True, folder=f"Elsewhere...|{tmp_path}", group__wanted=True)
    with pytest.raises(ValueError, match="no metadata tag"):
        bench_with_spots().run(module)
