import numpy as np
import pytest

from nucseg.embedded import make_module
from nucseg.workbench import Workbench
from nucseg_algos import compare_segmentations
from tests.algos.test_evaluation import FOUND, TRUTH


def scored(truth, found, spacing=None, **settings):
    bench = Workbench(spacing)
    bench.add_objects("Truth", truth)
    bench.add_objects("Found", found)
    bench.run(make_module("MeasureSegmentationAccuracy", x_name="Found", true_name="Truth", **settings))
    return bench


def test_module_and_function_agree():
    bench, expected = scored(TRUTH, FOUND, threshold=0.6), compare_segmentations(TRUTH, FOUND)
    for feature, value in {"F1": expected.f1(0.6), "PercentDeclustered": 50, "Merges": 1}.items():
        assert bench.measured("Image", f"Accuracy_{feature}_Found_Truth") == value
    np.testing.assert_array_equal(bench.measured("Found", "Accuracy_Outcome_Truth"), expected.found.outcome)
    np.testing.assert_array_equal(bench.measured("Truth", "Accuracy_RMSD_Found"), expected.true.rmsd)


def test_labels_with_gaps_keep_their_rows():
    iou = scored(TRUTH, 3 * (FOUND == 1)).measured("Found", "Accuracy_IoU_Truth")
    np.testing.assert_array_equal(iou, [np.nan, np.nan, 1])


def test_a_binary_mask_is_not_taken_for_labels():
    with pytest.raises(ValueError, match=r"binary mask.*ConvertImageToObjects"):
        scored((TRUTH > 0).astype(int), FOUND)


def test_stacks_of_unknown_spacing_are_refused():
    with pytest.raises(ValueError, match="do not know their voxel spacing"):
        scored(np.stack([TRUTH] * 2), np.stack([FOUND] * 2), (1.0, 1.0, 1.0))
