import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from nucseg_algos import Outcome, compare_segmentations, edge_contrast, pooled, pooled_f1, pooled_fmean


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


def strips(*runs):
    """Rows of (label, length), three pixels high, in a frame of background."""
    return np.pad(np.repeat(*np.transpose(runs))[None].repeat(3, axis=0), 2)


# Nuclei: 1 alone; 2 and 3 touch, and are merged; 4 and 5 touch, and are parted; 6 is split; 7 and 8 are
# missed; 9 is drawn too large. Object 8 is false.
TRUTH = strips(
    (1, 6),
    (0, 3),
    (2, 6),
    (3, 5),
    (0, 3),
    (4, 6),
    (5, 6),
    (0, 3),
    (6, 6),
    (0, 3),
    (7, 4),
    (0, 3),
    (8, 4),
    (0, 3),
    (9, 2),
    (0, 12),
)
FOUND = strips(
    (1, 6), (0, 3), (2, 11), (0, 3), (3, 6), (4, 6), (0, 3), (5, 3), (6, 3), (0, 17), (7, 6), (0, 4), (8, 4)
)


def test_every_kind_of_error_in_a_case_worked_by_hand():
    scores = compare_segmentations(
        TRUTH, FOUND, single=[1, 1, 1, 0, 0, 0, 1, 0], foreground=(FOUND > 0) | (TRUTH == 7)
    )
    assert scores.true.outcome.tolist() == [1, 2, 2, 1, 1, 3, 5, 5, 4]
    assert scores.found.outcome.tolist() == [1, 2, 1, 1, 3, 3, 4, 5]
    assert (scores.splits, scores.merges, scores.matches()) == (1, 1, 4)
    assert (scores.precision(), scores.recall(), scores.recall(0.6)) == (4 / 8, 4 / 9, 3 / 9)
    assert (scores.missed_by_threshold, scores.missed_by_merging) == pytest.approx((1 / 9, 1 / 9))
    assert (scores.clustered_before, scores.clustered_after, scores.declustering) == (4 / 9, 2 / 9, 0.5)
    assert (scores.single_ppv, scores.cluster_ppv, scores.yield_ratio) == (2 / 4, 3 / 4, 2 / 9)


def test_rmsd_of_a_square_grown_by_a_pixel():
    truth, found = np.pad(np.ones((6, 6), int), 3), np.pad(np.full((8, 8), 9), 2)
    # 24 pixels lie 1 away and 4 corners the root of 2; the true outline has 20.
    assert compare_segmentations(truth, found).rmsd == pytest.approx([np.sqrt((24 + 4 * 2) / 20)])


def test_rmsd_follows_the_spacing():
    truth, found = np.zeros((2, 9, 5, 5), int)
    truth[:4], found[:5] = 1, 1
    assert compare_segmentations(truth, found, spacing=(1.5, 0.5, 0.5)).rmsd == pytest.approx([3])


def test_border_nuclei_and_their_objects_can_be_ignored():
    truth, found = (
        np.pad([row] * 3, ((1, 1), (0, 0)))
        for row in ([1, 1, 1, 0, 0, 2, 2, 2, 0], [0, 1, 1, 0, 0, 2, 2, 2, 2])
    )
    scores = compare_segmentations(truth, found, ignore_border=True)
    assert (scores.true_count, scores.found_count, scores.f1()) == (1, 1, 1)
    assert scores.found.outcome.tolist() == [Outcome.IGNORED, Outcome.RIGHT]


@pytest.mark.parametrize(
    ("true", "found", "expected"), [(0, 0, (1, 1, 1)), (1, 0, (1, 0, 0)), (0, 1, (0, 1, 0))]
)
def test_empty_images(true, found, expected):
    scores = compare_segmentations(
        true * TRUTH, found * FOUND, single=[1] * 8 * found, foreground=found * FOUND > 0
    )
    assert (scores.precision(), scores.recall(), scores.f1()) == expected
    assert len(scores.rmsd) == 0
    assert np.isnan(scores.mean_rmsd)
    assert np.isnan(scores.missed) == (not true)


def test_calls_that_are_not_one_an_object_are_refused():
    for calls in ([1, 0], [0.7] * 8):
        with pytest.raises(ValueError, match="one 0 or 1 for each found object"):
            compare_segmentations(TRUTH, FOUND, single=calls)


@given(
    array_shapes(min_dims=2, max_dims=3, max_side=7).flatmap(
        lambda s: arrays(np.int32, (2, *s), elements=st.integers(0, 3))
    )
)
def test_scores_agree_with_a_slow_reference_whatever_the_label_numbers(both):
    truth, found = both
    scores = compare_segmentations(truth * 700_000_000, (4 - found) % 4)
    iou = [
        ((truth == a) & (found == b)).sum() / ((truth == a) | (found == b)).sum()
        for a in set(truth.ravel()) - {0}
        for b in set(found.ravel()) - {0}
    ]
    assert sorted(scores.iou) == sorted(filter(None, iou))
    assert len(scores.rmsd) == scores.matches()
    assert not np.nan_to_num(compare_segmentations(truth, truth).rmsd).any()
    assert pooled([scores, scores]).fmean == scores.fmean
