import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from nucseg_algos import ClassifyOptions, classify_nuclei
from nucseg_algos.quality.shape_features import shape_features
from nucseg_algos.simulation import Layout, simulate_field
from tests.shapes import ball, discs_and_pairs


@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4])
def test_features_of_an_ellipse(angle):
    y, x = np.indices((120, 120)) - 60
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    features = shape_features((np.hypot(along / 40, across / 20) < 1).astype(int), (1, 1))
    np.testing.assert_allclose(features.equation_12()[0], [40, 80, 40, 80, 80, 1.19], rtol=0.035)


def test_features_of_a_ball_in_an_anisotropic_stack():
    features = shape_features(ball((25, 50, 50), (12, 25, 25), 20, (2, 1, 1)).astype(int), (2, 1, 1))
    np.testing.assert_allclose(features.equation_12()[0], [40] * 5 + [1], rtol=0.07)


@pytest.mark.parametrize(
    ("singles", "pairs"), [(0, 0), (1, 0), (0, 1), (3, 0), (2, 1), (0, 3), (20, 0), (12, 8)]
)
def test_clusters_are_found_only_where_there_are_some(singles, pairs):
    result = classify_nuclei(discs_and_pairs(singles, pairs))
    assert result.single.tolist() == [True] * singles + [False] * pairs


def test_a_varied_field_of_single_nuclei_is_kept():
    layout = Layout(30, coverage=0.3, size_spread=0.25, elongation=0.5, irregularity=0.05)
    labels = simulate_field((500, 500), seed=0, layout=layout).labels
    assert classify_nuclei(labels).single.mean() >= 0.95
    assert classify_nuclei(labels, options=ClassifyOptions(assume_clusters=True)).single.mean() < 0.9


def test_a_missing_label_has_no_score():
    labels = discs_and_pairs(3, 1)
    result = classify_nuclei(np.where(labels == 2, 0, labels))
    assert result.single.tolist() == [True, False, True, False]
    assert np.isnan(result.probability).tolist() == [False, True, False, False]


@given(
    arrays(np.int32, array_shapes(min_dims=2, max_dims=3, max_side=12), elements=st.integers(0, 6)),
    st.booleans(),
)
def test_any_labels_get_a_probability_each(labels, assume):
    result = classify_nuclei(labels, options=ClassifyOptions(assume_clusters=assume))
    present = np.isin(np.arange(1, labels.max() + 1), labels)
    assert np.all((result.probability[present] >= 0) & (result.probability[present] <= 1))
    assert not result.single[~present].any()


def test_an_intensity_image_is_not_taken_for_labels(field):
    with pytest.raises(ValueError, match="whole numbers"):
        classify_nuclei(field.image)
