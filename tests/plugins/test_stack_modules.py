import numpy as np
import pytest

from nucseg.embedded import make_module
from nucseg.workbench import Workbench
from nucseg_algos import Feature, compare_segmentations, enhance_edges, segment_gradient_distance
from tests.shapes import SPACING


def bench_with(image, spacing=SPACING):
    bench = Workbench(spacing)
    bench.add_image("DNA", image)
    return bench


@pytest.mark.parametrize("override", [False, True])
def test_module_and_function_agree(stack, override):
    bench = bench_with(stack.image, (1.0, 1.0, 1.0) if override else SPACING)
    entered = {"spacing__override": override, "spacing__z": 2.0, "spacing__xy": 0.9}
    outputs = {"corrected__wanted": True, "relief__wanted": True}
    bench.run(make_module("Segment3DGradientDistance", x_name="DNA", **entered, **outputs))
    expected = segment_gradient_distance(stack.image, spacing=SPACING)
    np.testing.assert_array_equal(bench.labels("Nuclei"), expected.labels)
    np.testing.assert_array_equal(bench.pixels("Corrected"), expected.corrected)
    np.testing.assert_array_equal(bench.pixels("Relief"), expected.splitting.relief)
    np.testing.assert_array_equal(bench.measured("Nuclei", "Segment3D_ModelScore"), expected.splitting.scores)
    assert bench.measured("Image", "Segment3D_Merges_Nuclei") == expected.splitting.merge_count
    for feature in Feature:
        np.testing.assert_array_equal(
            bench.measured("Nuclei", f"Segment3D_{feature.value}"), expected.features[feature]
        )
        ratio = bench.measured("Image", f"FisherRatio_{feature.value}_Nuclei")
        np.testing.assert_equal(ratio, expected.splitting.fisher_ratios[feature])
    centres = bench.objects.get_objects("Nuclei").center_of_mass()
    np.testing.assert_allclose(bench.measured("Nuclei", "Location_Center_Z"), centres[:, 0])


@pytest.mark.parametrize("spacing", [None, SPACING])
def test_a_2d_image_is_refused(field, spacing):
    with pytest.raises(ValueError, match="Process as 3D"):
        bench_with(field.image, spacing).run(make_module("Segment3DGradientDistance", x_name="DNA"))


@pytest.mark.parametrize("threshold", ["ThresholdMultiscaleEntropy", "Threshold"])
def test_the_stages_work_on_stacks_and_mix_with_stock_modules(stack, threshold):
    bench = bench_with(stack.image / stack.image.max())
    bench.run(
        make_module("EnhanceEdgesMultiscale", x_name="DNA"),
        make_module(threshold, x_name="Enhanced", y_name="Foreground"),
        make_module("WatershedMergeByModel", x_name="Enhanced", binary_name="Foreground"),
        make_module("ClassifyNucleiSingleCluster", x_name="Nuclei", image_name="DNA"),
    )
    assert compare_segmentations(stack.labels, bench.labels("SingleNuclei")).f1() > 0.75


def test_enhancement_goes_plane_by_plane(field):
    planes = np.stack([field.image, field.image[::-1]])
    bench = bench_with(planes)
    bench.run(make_module("EnhanceEdgesMultiscale", x_name="DNA", diameter__source="Enter it"))
    np.testing.assert_allclose(
        bench.pixels("Enhanced")[1], enhance_edges(planes[1], diameter=30).image, atol=1e-5
    )
