import numpy as np
import pytest

from nucseg.embedded import make_module
from nucseg.workbench import Workbench
from nucseg_algos import segment_multiscale, threshold_entropy
from tests.shapes import discs_and_pairs, photograph


def chain(**enhance):
    shared = {"diameter__source": "Use a measurement", "diameter__measurement": "Enhance_Diameter_Enhanced"}
    return [
        make_module("EnhanceEdgesMultiscale", x_name="DNA", **enhance),
        make_module("ThresholdMultiscaleEntropy", x_name="Enhanced", **shared),
        make_module("WatershedMergeByModel", x_name="Enhanced", binary_name="Foreground", **shared),
        make_module("ClassifyNucleiSingleCluster", x_name="Nuclei", image_name="DNA"),
    ]


def bench_with(image, mask=None):
    bench = Workbench()
    bench.add_image("DNA", image, mask)
    return bench


@pytest.mark.parametrize("masked", [False, True])
def test_modules_and_function_agree(field, masked):
    image = field.as_uint16() / np.float32(65535)
    mask = np.indices(image.shape)[1] < 200 if masked else None
    bench = bench_with(image, mask)
    bench.run(*chain())
    expected = segment_multiscale(image, mask=mask)
    np.testing.assert_array_equal(bench.labels("Nuclei"), expected.labels)
    np.testing.assert_array_equal(bench.measured("Nuclei", "Classify_IsSingle"), expected.single)
    nuclei = bench.objects.get_objects("Nuclei")
    np.testing.assert_allclose(bench.measured("Nuclei", "Location_Center_X"), nuclei.center_of_mass()[:, 1])
    assert nuclei.parent_image.mask.all() != masked


def test_an_entered_diameter_reaches_later_modules(field):
    bench = bench_with(field.image)
    bench.run(*chain(diameter__source="Enter it", diameter__pixels=33))
    assert bench.measured("Image", "Watershed_Diameter_Nuclei") == 33


def test_a_missing_diameter_measurement_is_named(field):
    bench = bench_with(field.image)
    bench.add_image("Enhanced", field.image)
    with pytest.raises(ValueError, match="No earlier module records"):
        bench.run(chain()[1])


def test_the_threshold_map_is_an_image(field):
    bench = bench_with(field.image)
    bench.run(make_module("ThresholdMultiscaleEntropy", x_name="DNA", map__wanted=True))
    np.testing.assert_array_equal(bench.pixels("ThresholdMap"), threshold_entropy(field.image).threshold_map)


@pytest.mark.parametrize(("text", "factors"), [("2", [2]), ("1 2.5", [1, 2.5]), ("1, 2, 3", [1, 2, 3])])
def test_stretching_factors_are_read(text, factors):
    assert chain(advanced=True, stretch=text)[0].options().factors == factors


@pytest.mark.parametrize("text", ["1,5", "two", ""])
def test_doubtful_stretching_factors_are_refused(text):
    with pytest.raises(ValueError, match="stretching factors"):
        Workbench().run(chain(advanced=True, stretch=text)[0])


def test_mismatched_shapes_are_named(field):
    bench = bench_with(field.image)
    bench.add_image("Binary", field.labels[:50] > 0)
    bench.add_objects("Given", field.labels[:50])
    for module in (
        make_module("WatershedMergeByModel", x_name="DNA", binary_name="Binary"),
        make_module("ClassifyNucleiSingleCluster", x_name="Given", image_name="DNA"),
    ):
        with pytest.raises(ValueError, match=r"\(50, 320\).*\(260, 320\)"):
            bench.run(module)


def test_filter_objects_can_use_the_classes():
    labels = discs_and_pairs(4, 2)
    bench = bench_with(photograph(labels > 0))
    bench.add_objects("Given", labels)
    keep = make_module("FilterObjects", x_name="Given", y_name="Kept")
    keep.measurements[0].measurement.value = "Classify_SingleProbability"
    keep.measurements[0].min_limit.value = 0.5
    bench.run(make_module("ClassifyNucleiSingleCluster", x_name="Given", image_name="DNA"), keep)
    np.testing.assert_array_equal(bench.labels("Kept"), bench.labels("SingleNuclei"))
    assert bench.measured("Clusters", "Parent_Given").tolist() == [5, 6]
    assert bench.measured("Given", "Children_SingleNuclei_Count").tolist() == [1, 1, 1, 1, 0, 0]
