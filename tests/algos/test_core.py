import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from skimage.filters import threshold_otsu

from nucseg_algos import estimate_diameter
from nucseg_algos.core import filters, grid, labels, stats
from nucseg_algos.core.colour import one_channel
from nucseg_algos.core.moments import second_moments
from nucseg_algos.simulation import Layout, Optics, simulate_field
from tests.shapes import ball, photograph

shapes = array_shapes(min_dims=2, max_dims=3, min_side=1, max_side=9)
images = arrays(np.float32, shapes, elements=st.floats(0, 1, width=32))
label_images = arrays(np.int32, shapes, elements=st.integers(0, 4))


@given(images, st.floats(0.3, 3))
def test_blur_is_a_gaussian_filter(image, sigma):
    expected = ndimage.gaussian_filter(image, sigma, mode="nearest")
    np.testing.assert_allclose(filters.blur(image, sigma), expected, atol=0.02)


def test_wide_blur_is_close_to_blur(field):
    difference = filters.wide_blur(field.image, 8) - filters.blur(field.image, 8)
    assert np.abs(difference[20:-20, 20:-20]).max() < 0.05


@given(images, st.integers(0, 12))
def test_dilate_and_erode_take_the_extremes_of_a_box(image, radius):
    box = {"size": 2 * radius + 1, "mode": "nearest"}
    np.testing.assert_array_equal(filters.dilate(image, radius), ndimage.maximum_filter(image, **box))
    np.testing.assert_array_equal(filters.erode(image, radius), ndimage.minimum_filter(image, **box))


@given(images, st.integers(1, 5))
def test_shrink_averages_blocks(image, factor):
    factors = (factor,) * image.ndim
    coarse = grid.shrink(image, factors)
    blocks = grid.repeat_blocks(np.arange(coarse.size).reshape(coarse.shape), factors, image.shape)
    np.testing.assert_allclose(coarse.ravel(), ndimage.mean(image, blocks, range(coarse.size)), atol=1e-5)


@pytest.mark.parametrize("factor", [2, 3, 4])
def test_enlarge_restores_a_ramp(factor):
    ramp = np.add.outer(np.arange(24.0), 2 * np.arange(36.0))
    restored = grid.enlarge(grid.shrink(ramp, (factor, factor)), (factor, factor), ramp.shape)
    np.testing.assert_allclose(restored[2:-2, 2:-2], ramp[2:-2, 2:-2], atol=1e-4)


@given(label_images, st.integers(1, 5))
def test_enlarge_labels_is_a_vote_at_every_pixel(coarse, factor):
    factors = (1,) * (coarse.ndim - 2) + (factor, factor)
    shape = tuple(np.multiply(coarse.shape, factors))
    fine = grid.enlarge_labels(coarse, factors, np.ones(shape, bool))
    votes = np.array(
        [grid.enlarge((coarse == label).astype(np.float32), factors, shape) for label in range(5)]
    )
    votes[0] = 0
    np.testing.assert_allclose(np.take_along_axis(votes, fine[None], 0)[0], votes.max(axis=0), atol=1e-6)


@given(label_images)
def test_moments_agree_with_the_pixels(image):
    image = labels.keep_objects(image, labels.object_sizes(image) > 0)
    size, centre, covariance = second_moments(labels.find_runs(image), image.max())
    for index in range(image.max()):
        pixels = np.argwhere(image == index + 1)
        assert size[index] == len(pixels)
        np.testing.assert_allclose(centre[index], pixels.mean(axis=0), atol=1e-9)
        expected = np.cov(pixels.T, bias=True) + np.eye(image.ndim) / 12
        np.testing.assert_allclose(covariance[index], expected, atol=1e-9)


def test_otsu_agrees_with_scikit_image(field):
    assert stats.otsu_threshold(field.image) == pytest.approx(threshold_otsu(field.image), abs=0.01)


def test_noise_level_ignores_nuclei_and_shading():
    image = photograph(ball((200, 200), 100, 40), noise=0.05) + np.linspace(0, 3, 200)
    assert stats.noise_level(image, None) == pytest.approx(0.05, rel=0.07)


@pytest.mark.parametrize(("side", "diameter"), [(200, 9), (400, 25), (1000, 70), (1200, 190), (1800, 10)])
def test_diameter_is_estimated_within_a_fifth(side, diameter):
    image = simulate_field(
        (side, side), seed=1, layout=Layout(diameter, coverage=0.05 + diameter / 900)
    ).image
    assert estimate_diameter(image) == pytest.approx(diameter, rel=0.2)


def test_diameter_survives_clusters_noise_and_shading():
    layout, optics = Layout(40, coverage=0.45, clustered=0.8), Optics(noise=0.3, shading=0.4, background=0.5)
    image = simulate_field((500, 500), seed=2, layout=layout, optics=optics).image
    assert estimate_diameter(image) == pytest.approx(40, rel=0.25)


def test_diameter_of_one_nucleus_in_a_large_field():
    assert estimate_diameter(photograph(ball((1500, 1500), (1300, 200), 12))) == pytest.approx(24, rel=0.2)


def test_an_embryo_is_not_taken_for_a_nucleus():
    embryo = ball((600, 900), (300, 450), (170, 300))
    nuclei = simulate_field((600, 900), seed=0, layout=Layout(16, coverage=0.3)).image
    assert estimate_diameter(photograph(embryo * (0.5 + 0.5 * nuclei))) == pytest.approx(16, rel=0.3)


def test_a_scale_bar_is_no_second_stain(field):
    blue = np.zeros((*field.image.shape, 3), np.uint8)
    blue[..., 2] = field.as_uint16() // 16
    blue[-9:-5, 10:90] = 255
    assert one_channel(blue).shape == field.image.shape
