import numpy as np
import pytest
from scipy import stats

from nucseg_algos import Feature, fisher_ratios, object_features
from nucseg_algos.regions.object_model import fit_object_model, select_training_objects
from tests.shapes import ball


def test_features_of_an_ellipsoid():
    shape = (25, 50, 90)
    inside = ball(shape, (12, 25, 45), (10, 20, 40))
    image = np.random.default_rng(0).normal(5, 2, shape)
    found = {feature: values[0] for feature, values in object_features(inside, image).items()}
    assert found[Feature.VOLUME] == inside.sum()
    assert found[Feature.TEXTURE] == pytest.approx(image[inside].std(), rel=1e-3)
    assert found[Feature.CONVEXITY] == pytest.approx(1, abs=0.05)
    assert found[Feature.AREA] == inside.any(axis=0).sum()
    assert found[Feature.ECCENTRICITY] == pytest.approx(2, rel=0.05)
    assert found[Feature.MEAN_RADIUS] == pytest.approx(30, rel=0.05)


def test_shape_of_a_cube_and_circularity_of_a_disc():
    assert object_features(np.ones((5, 5, 5)), np.ones((5, 5, 5)))[Feature.SHAPE] == pytest.approx(6 / np.pi)
    disc = ball((99, 99), 49, 45)
    assert object_features(disc, disc)[Feature.CIRCULARITY] == pytest.approx(np.sqrt(8), rel=0.01)


def test_equation_8_takes_uncut_objects_above_the_mean_in_all_three():
    features = {
        Feature.VOLUME: np.array([9, 9, 9, 1, 9.0]),
        Feature.CONVEXITY: np.array([1, 0.5, 1, 1, 1]),
        Feature.CIRCULARITY: np.array([3, 3, 1, 3, 3.0]),
    }
    cut = np.array([False] * 4 + [True])
    assert select_training_objects(features, cut, 9, selectivity=0).tolist() == [True] + [False] * 4
    assert select_training_objects(features, cut, 9, selectivity=-9).tolist() == [True] * 4 + [False]


def test_the_score_is_the_gaussian_density_of_the_training_objects():
    covariance = np.array([[1, 0.6], [0.6, 2]])
    points = np.random.default_rng(0).multivariate_normal([7, 2], covariance, 20_000)
    features = {Feature.VOLUME: np.exp(points[:, 0]), Feature.CIRCULARITY: points[:, 1]}
    model = fit_object_model(features, np.ones(20_000, bool), 1000, tuple(features), lenient=False)
    np.testing.assert_allclose(model.covariance, covariance, atol=0.05)
    density = stats.multivariate_normal(model.mean, model.covariance)
    expected = density.logpdf(points) - density.logpdf(model.mean)
    np.testing.assert_allclose(model.log_score(features, np.zeros(20_000, bool)), expected, atol=1e-3)


def test_without_training_objects_the_model_expects_a_convex_ball():
    features = {Feature.VOLUME: np.array([1000, 300, 1000]), Feature.CONVEXITY: np.array([1, 1, 0.8])}
    nothing = np.zeros(3, bool)
    scores = fit_object_model(features, nothing, 1000, tuple(features)).log_score(features, nothing)
    assert scores[0] == pytest.approx(0, abs=1e-6)
    assert np.all(scores[1:] < -5)


def test_fisher_ratio_of_a_case_worked_by_hand():
    features = {Feature.AREA: np.array([1.0, 3, 6, 10])}
    assert fisher_ratios(features, np.array([True, True, False, False])) == {Feature.AREA: 36 / 5}
    assert np.isnan(fisher_ratios(features, np.ones(4, bool))[Feature.AREA])


def test_features_are_indexed_by_label():
    volumes = object_features(np.array([[1, 3], [3, 3]]), np.ones((2, 2)))[Feature.VOLUME]
    np.testing.assert_array_equal(volumes, [1, np.nan, 3])
