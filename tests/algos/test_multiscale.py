import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from nucseg_algos import compare_segmentations, pooled_fmean, segment_multiscale
from nucseg_algos.core.padding import blank_margins
from nucseg_algos.simulation import Layout, simulate_field


@pytest.mark.parametrize("diameter", [14, 30, 90])
def test_nuclei_of_any_size_are_found(diameter):
    field = simulate_field((10 * diameter,) * 2, seed=5, layout=Layout(diameter))
    result = segment_multiscale(field.image)
    assert pooled_fmean([compare_segmentations(field.labels, result.labels)]) > 0.8
    assert result.single.mean() > 0.9


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=30)), st.sampled_from([None, 3, 10, 500])
)
def test_labels_never_have_gaps(image, diameter):
    result = segment_multiscale(image, diameter=diameter)
    assert result.labels.shape == image.shape
    assert set(result.labels.ravel()) - {0} == set(range(1, len(result.single) + 1))


@pytest.mark.parametrize("diameter", [None, 10, 20, 28, 60])
def test_a_blank_field_has_no_objects(diameter):
    image = np.random.default_rng(0).poisson(100, (400, 500))
    assert not segment_multiscale(image, diameter=diameter).labels.any()


@pytest.mark.parametrize(
    "saved",
    [
        lambda image: image + np.uint16(32768),
        lambda image: image.astype(">u2"),
        lambda image: np.asfortranarray(image * 1e-20),
        lambda image: image * 1e20 - 5e22,
        lambda image: np.dstack([image] * 3),
    ],
)
def test_the_way_an_image_was_saved_does_not_matter(field, saved):
    plain, other = (segment_multiscale(each).labels for each in (field.as_uint16(), saved(field.as_uint16())))
    assert compare_segmentations(plain, other).f1(0.9) > 0.97


def test_pixels_outside_the_mask_have_no_effect(field):
    mask = np.indices(field.image.shape).sum(axis=0) < 330
    spoiled = np.where(mask, field.image, np.nan)
    labels = segment_multiscale(spoiled, mask=mask).labels
    np.testing.assert_array_equal(labels, segment_multiscale(field.image, mask=mask).labels)
    assert not labels[~mask].any()
    assert compare_segmentations(field.labels * mask, labels).f1() > 0.9
    assert not segment_multiscale(field.image, mask=np.zeros_like(mask)).labels.any()


def test_the_input_is_left_alone(field):
    image = field.image.copy()
    segment_multiscale(image)
    np.testing.assert_array_equal(image, field.image)


@pytest.mark.parametrize(
    ("image", "arguments", "message"),
    [
        (np.arange(300).reshape(10, 10, 3) % 7, {}, "colour.*ColorToGray"),
        (np.full((9, 9), np.nan), {}, "81 pixels that are NaN"),
        (np.zeros((5, 9, 9)), {}, "must be 2D"),
        (np.zeros((0, 9)), {}, "no pixels"),
        (np.array([["a"]]), {}, "real numbers"),
        (np.zeros((9, 9)), {"mask": np.ones((9, 8))}, r"mask is \(9, 8\)"),
        (np.zeros((9, 9)), {"diameter": 0}, "diameter"),
    ],
)
def test_bad_input_is_named(image, arguments, message):
    with pytest.raises(ValueError, match=message):
        segment_multiscale(image, **arguments)


def test_a_blank_margin_is_no_edge(field):
    image = field.image + 0.3
    padded = np.pad(image, 60)
    labels = segment_multiscale(padded).labels
    assert compare_segmentations(np.pad(segment_multiscale(image).labels, 60), labels).f1() > 0.95


def test_a_background_of_zeros_is_no_margin(field):
    for image in (field.labels > 0, field.image * (field.labels > 0), np.maximum(field.image - 0.25, 0)):
        assert blank_margins(image.astype(np.float32)) is None
