import shutil

import numpy as np
import pytest

from nucseg.embedded import make_module
from nucseg.workbench import Workbench
from nucseg_algos import compare_segmentations, identify_nuclei
from nucseg_algos.learned.weights import SHIPPED
from tests.shapes import SPACING


def identified(image, *later, **settings):
    bench = Workbench()
    bench.add_image("DNA", image)
    bench.run(make_module("IdentifyNuclei", x_name="DNA", **settings), *later)
    return bench


def test_only_the_names_are_basic_settings():
    module = make_module("IdentifyNuclei")
    assert module.visible_settings() == [module.x_name, module.y_name, module.advanced]


def test_module_and_function_agree(field):
    bench, expected = identified(field.as_uint16()), identify_nuclei(field.as_uint16())
    np.testing.assert_array_equal(bench.labels("Nuclei"), expected.labels)
    np.testing.assert_array_equal(bench.measured("Nuclei", "Identify_Quality"), expected.quality)
    assert bench.measured("Image", "Identify_DoubtfulFraction_Nuclei") == expected.doubtful_share
    assert bench.measured("Image", "Identify_Weights_Nuclei") == expected.weights_name


@pytest.mark.parametrize("entered", [False, True])
def test_stacks_take_their_spacing_from_the_pipeline_or_the_module(stack, entered):
    bench = Workbench((1.0, 1.0, 1.0) if entered else SPACING)
    bench.add_image("DNA", stack.as_uint16())
    spacing = (
        {"spacing__override": True, "spacing__z": SPACING[0], "spacing__xy": SPACING[1]} if entered else {}
    )
    bench.run(make_module("IdentifyNuclei", x_name="DNA", advanced=entered, **spacing))
    expected = identify_nuclei(stack.as_uint16(), spacing=SPACING)
    np.testing.assert_array_equal(bench.labels("Nuclei"), expected.labels)
    assert bench.measured("Image", "Identify_Height_Nuclei") == expected.height


def test_mask_and_relief_serve_another_module(field):
    names = {"x_name": "NucleiRelief", "binary_name": "NucleiMask", "y_name": "Again"}
    split = make_module("WatershedMergeByModel", advanced=True, split__relief="The input image", **names)
    bench = identified(field.image, split, advanced=True, mask__wanted=True, relief__wanted=True)
    assert compare_segmentations(bench.labels("Nuclei"), bench.labels("Again")).f1() > 0.9


def test_other_weights_are_loaded_and_named(field, tmp_path):
    settings = {
        "advanced": True,
        "own_weights": True,
        "folder": f"Elsewhere...|{tmp_path}",
        "file": "lab.npz",
    }
    with pytest.raises(ValueError, match=r"no weights file .*lab\.npz"):
        identified(field.image, **settings)
    shutil.copy(SHIPPED[2], tmp_path / "lab.npz")
    assert identified(field.image, **settings).measured("Image", "Identify_Weights_Nuclei").startswith("lab ")


def test_cells_do_not_grow_into_discarded_border_nuclei(field):
    cells = make_module("IdentifySecondaryObjects", x_name="Nuclei", y_name="Cells", image_name="DNA")
    bench = identified(field.as_uint16(), cells, advanced=True, discard_border=True)
    discarded = (identify_nuclei(field.as_uint16()).labels > 0) & (bench.labels("Nuclei") == 0)
    assert discarded.any()
    assert not bench.labels("Cells")[discarded].any()


def test_the_trusted_nuclei_are_handed_on_with_their_parents(field):
    bench = identified(field.image, advanced=True, wants_trusted=True, single_quality=0.995)
    parents = bench.measured("TrustedNuclei", "Parent_Nuclei")
    assert 0 < len(parents) < bench.measured("Image", "Count_Nuclei")
    np.testing.assert_array_equal(parents - 1, np.flatnonzero(bench.measured("Nuclei", "Identify_IsSingle")))
    trusted = bench.labels("TrustedNuclei")
    np.testing.assert_array_equal(parents[trusted[trusted > 0] - 1], bench.labels("Nuclei")[trusted > 0])
