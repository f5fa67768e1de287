from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from nucseg_algos import (
    STACK_SPLIT,
    Attenuation,
    Feature,
    Merging,
    Relief,
    StackOptions,
    StackThreshold,
    compare_segmentations,
    estimate_diameter,
    segment_gradient_distance,
)
from nucseg_algos.cues.attenuation import depth_gains
from nucseg_algos.cues.median import median_per_slice
from nucseg_algos.cues.stack_mask import open_with_ball, remove_specks_and_holes
from nucseg_algos.simulation import Layout, simulate_field
from tests.shapes import SPACING, ball, photograph

shapes = array_shapes(min_dims=3, max_dims=3, min_side=1, max_side=10).filter(
    lambda shape: shape[-1] not in (3, 4)
)


def f50(stack, result):
    return compare_segmentations(stack.labels, result.labels).f1()


@given(arrays(np.uint8, shapes))
def test_median_agrees_with_scipy(image):
    np.testing.assert_array_equal(
        median_per_slice(image), ndimage.median_filter(image, (1, 3, 3), mode="nearest")
    )


@pytest.mark.parametrize("depth", [1, 2.2, 5])
def test_opening_agrees_with_scipy(depth):
    blobs = np.pad(ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(12, 40, 40)), 3) > 0, 4)
    expected = ndimage.binary_opening(blobs, ball((7, 7, 7), 3, 3.005, (depth, 1, 1)))
    assert expected.any()
    np.testing.assert_array_equal(open_with_ball(blobs, 3, (depth, 1, 1)), expected)


def test_specks_and_holes_go():
    nucleus = ball((20, 40, 40), (10, 20, 20), 9)
    spoiled = nucleus & ~ball(nucleus.shape, (10, 20, 20), 4) | ball(nucleus.shape, (3, 3, 3), 2)
    np.testing.assert_array_equal(remove_specks_and_holes(spoiled, 18, (1, 1, 1)), nucleus)


def test_depth_correction_undoes_a_decay_and_spares_empty_slices():
    decay = np.exp(-0.05 * np.arange(20))
    stack = ball((40, 40), 20, 12) * decay[:, None, None]
    stack[15:] *= 0.01
    for method in (Attenuation.SMOOTH, Attenuation.EACH_SLICE):
        gains = depth_gains(stack, None, method)[0]
        np.testing.assert_allclose(gains[:15] * decay[:15], 1, rtol=1e-4)
        assert gains[15:].max() <= gains[14]


def test_a_simulated_stack_is_segmented(stack):
    result = segment_gradient_distance(stack.image, spacing=SPACING)
    assert f50(stack, result) > 0.85
    assert result.diameter == estimate_diameter(stack.image, spacing=SPACING) == pytest.approx(24, rel=0.2)
    assert result.gains[-1] > 1.2
    assert result.corrected[-1].max() > 1.2 * stack.image[-1].max()
    np.testing.assert_array_equal(result.features[Feature.VOLUME], np.bincount(result.labels.ravel())[1:])
    assert len(result.splitting.scores) == len(result.single) == result.labels.max()
    assert np.all(result.splitting.scores <= 0)


def test_merging_mends_an_oversegmentation(stack):
    rough = replace(STACK_SPLIT, smoothing=0.0, gradient_weight=2, least_size=30)
    merged, fragments = (
        segment_gradient_distance(stack.image, spacing=SPACING, split=each)
        for each in (rough, replace(rough, merging=Merging.NONE))
    )
    assert f50(stack, merged) > f50(stack, fragments) + 0.05
    assert merged.splitting.fisher_ratios[Feature.VOLUME] > 0.1


@pytest.mark.parametrize(
    "arguments",
    [
        {"options": StackOptions(attenuation=Attenuation.NONE)},
        {"options": StackOptions(attenuation=Attenuation.EACH_SLICE)},
        {"options": StackOptions(median=False)},
        {"options": StackOptions(threshold=StackThreshold.OTSU)},
        {"options": StackOptions(clean_up=False, opening=0)},
        {"split": replace(STACK_SPLIT, gradient_radius=0.125, gradient_weight=1)},
        {"split": replace(STACK_SPLIT, relief=Relief.NONE)},
    ],
)
def test_each_step_can_be_switched(stack, arguments):
    default, switched = (
        segment_gradient_distance(stack.image, spacing=SPACING, **each) for each in ({}, arguments)
    )
    assert not np.array_equal(default.labels, switched.labels)
    assert f50(stack, switched) > 0.3


def test_nuclei_two_slices_deep():
    thin = simulate_field((10, 160, 160), seed=1, layout=Layout(18, coverage=0.06), spacing=(8, 1, 1))
    assert f50(thin, segment_gradient_distance(thin.image, spacing=(8, 1, 1))) > 0.75


@pytest.mark.parametrize("slices", [1, 2])
def test_stacks_of_one_or_two_slices(field, slices):
    result = segment_gradient_distance(np.stack([field.image] * slices), spacing=(2, 1, 1))
    assert compare_segmentations(field.labels, result.labels[0]).f1() > 0.85


def test_one_nucleus_among_empty_slices():
    nucleus = ball((30, 60, 60), (8, 30, 30), 11, (2, 1, 1))
    image = photograph(nucleus)
    image[20:] = 0
    result = segment_gradient_distance(image, spacing=(2, 1, 1))
    assert compare_segmentations(nucleus, result.labels).f1(0.7) == 1


@pytest.mark.parametrize("diameter", [None, 12, 22, 40])
@pytest.mark.parametrize("photons", [0.5, 50])
def test_noise_gives_no_objects(diameter, photons):
    noise = np.random.default_rng(0).poisson(photons, (16, 100, 100))
    assert not segment_gradient_distance(noise, spacing=(2, 1, 1), diameter=diameter).labels.any()


def test_voxels_outside_the_mask_have_no_effect(stack):
    mask = np.indices(stack.image.shape)[2] < 90
    clean, spoiled = (
        segment_gradient_distance(image, spacing=SPACING, mask=mask).labels
        for image in (stack.image, np.where(mask, stack.image, 99))
    )
    np.testing.assert_array_equal(clean, spoiled)
    assert clean.any()
    assert not clean[~mask].any()


@given(arrays(np.uint8, shapes), st.sampled_from([None, 3, 200]), st.sampled_from([0.5, 1, 10]))
def test_labels_never_have_gaps(image, diameter, depth):
    result = segment_gradient_distance(image, spacing=(depth, 1, 1), diameter=diameter)
    assert set(result.labels.ravel()) - {0} == set(range(1, len(result.single) + 1))


@pytest.mark.parametrize(
    ("shape", "spacing", "message"),
    [((9, 9), None, "must be 3D"), ((9, 9, 9), (1, 1), "3 positive"), ((9, 9, 9), (0, 1, 1), "3 positive")],
)
def test_bad_input_is_named(shape, spacing, message):
    with pytest.raises(ValueError, match=message):
        segment_gradient_distance(np.zeros(shape), spacing=spacing)


@pytest.mark.parametrize("diameter", [16, 24, 45])
def test_the_diameter_does_not_grow_with_the_width_of_the_stack(diameter):
    stack = simulate_field((16, 400, 400), seed=5, layout=Layout(diameter, coverage=0.1), spacing=SPACING)
    assert estimate_diameter(stack.image, spacing=SPACING) == pytest.approx(diameter, rel=0.25)
