import numpy as np
import pytest

from nucseg_algos import compare_segmentations, edge_contrast, pooled_f1, pooled_fmean


def test_f1_of_a_case_worked_by_hand():
    truth = np.array([[1, 1, 1, 1, 0, 7, 7, 7, 7, 0]])
    found = np.array([[2, 2, 2, 0, 0, 4, 4, 5, 5, 0]])
    comparison = compare_segmentations(truth, found)
    assert comparison.f1(0.5) == pytest.approx(2 / 5)  # an IoU of exactly 0.5 is no match
    assert comparison.f1(0.75) == 0
    assert pooled_fmean([comparison]) == pytest.approx(2 / 5 * 5 / 9)
    assert pooled_f1([comparison, compare_segmentations(truth, truth)]) == pytest.approx(6 / 9)


def test_a_rightly_empty_field_scores_one():
    assert compare_segmentations(np.zeros((5, 5)), np.zeros((5, 5))).f1() == 1


def test_shapes_must_agree():
    with pytest.raises(ValueError, match="shape"):
        compare_segmentations(np.zeros((5, 5)), np.zeros((5, 6)))


def test_edge_contrast_of_a_case_worked_by_hand():
    contrast = edge_contrast(np.array([[10, 6, 2, 8]]), np.array([[1, 1, 2, 2]]))
    np.testing.assert_allclose(contrast, [(8 - 2) / 2, (6 - 5) / 3])
