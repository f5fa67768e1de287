import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from skimage import morphology, segmentation

from nucseg_algos import (
    Feature,
    Merging,
    Relief,
    SplitOptions,
    compare_segmentations,
    estimate_min_area,
    object_features,
    split_nuclei,
    watershed,
)
from nucseg_algos.cues.relief import distance_to_background, weight_by_gradient
from nucseg_algos.regions.features import measure
from nucseg_algos.regions.graph import region_graph
from nucseg_algos.regions.merge_depth import merge_by_depth
from nucseg_algos.regions.table import region_table
from tests.shapes import ball, discs_and_pairs, photograph

shapes = array_shapes(min_dims=2, max_dims=3, min_side=1, max_side=8)
seeds = st.integers(0, 999)


@given(arrays(bool, shapes), st.sampled_from([1, 1.5, 4]))
def test_distance_agrees_with_scipy(foreground, depth):
    foreground.flat[0] = False
    spacing = (depth, 1, 1)[-foreground.ndim :]
    expected = np.minimum(ndimage.distance_transform_edt(foreground, spacing), 6)
    np.testing.assert_allclose(distance_to_background(foreground, spacing, 6), expected, atol=0.005)


def test_lins_equation_3():
    gradient = np.repeat(np.float32([[2, 4, 6]]), 50, axis=0)
    weighted = weight_by_gradient(np.full((50, 3), 5.0), gradient, np.ones((50, 3), bool))
    np.testing.assert_allclose(weighted[0], 5 * np.exp([1, 0.5, 0]), rtol=1e-6)


@given(arrays(bool, shapes), seeds)
def test_every_pixel_shares_the_basin_of_its_lowest_neighbour(foreground, seed):
    relief = np.random.default_rng(seed).random(foreground.shape)
    basins = watershed(relief, foreground)
    heights = np.where(foreground, relief, 2)
    lowest = ndimage.minimum_filter(heights, 3)
    assert basins.max() == np.count_nonzero(foreground & (heights == lowest))
    np.testing.assert_array_equal(basins > 0, foreground)
    for pixel in map(tuple, np.argwhere(foreground)):
        assert basins[pixel] == basins[heights == lowest[pixel]]


def test_watershed_agrees_with_flooding():
    relief = ndimage.gaussian_filter(np.random.default_rng(0).random((150, 150)), 6)
    flooded = segmentation.watershed(relief, connectivity=2)
    assert compare_segmentations(flooded, watershed(relief, np.ones(relief.shape, bool))).f1(0.5) > 0.9


@given(arrays(np.int32, shapes, elements=st.integers(0, 4)), seeds)
def test_graph_agrees_with_a_loop_over_faces(labels, seed):
    relief = np.random.default_rng(seed).random(labels.shape)
    faces = {}
    for here, step in itertools.product(np.ndindex(labels.shape), np.eye(labels.ndim, dtype=int)):
        there = tuple(here + step)
        if np.all(np.less(there, labels.shape)) and 0 != labels[here] != labels[there] != 0:
            faces.setdefault(tuple(sorted([labels[here], labels[there]])), []).append(
                [relief[here], relief[there]]
            )
    graph = region_graph(labels, relief, relief)
    assert list(zip(graph.first + 1, graph.second + 1)) == sorted(faces)
    for index, pair in enumerate(sorted(faces)):
        assert graph.faces[index] == len(faces[pair])
        assert graph.saddle[index] == np.max(faces[pair], axis=1).min()
        assert graph.gradient_sum[index] == pytest.approx(np.sum(faces[pair]) / 2)


@pytest.mark.parametrize("shape", [(40, 60), (30, 30, 60)])
def test_a_union_is_measured_like_the_merged_object(shape):
    middle = np.array(shape) // 2
    offset = 9 * np.eye(len(shape))[-1]
    left, right = ball(shape, middle - offset, 11), ball(shape, middle + offset, 11)
    values = np.random.default_rng(0).random(shape)
    halves = np.where(left, 1, 2 * right)
    graph = region_graph(halves, values, values)
    united = region_table(halves, values).united(graph.first, graph.second, graph.faces)
    whole = object_features(left | right, values)
    for feature, value in measure(united, list(Feature)).items():
        np.testing.assert_allclose(value, whole[feature], rtol=1e-3)
    exact = (left | right).sum() / morphology.convex_hull_image(left | right, offset_coordinates=False).sum()
    assert whole[Feature.CONVEXITY][0] == pytest.approx(exact, abs=0.05)


def test_min_area_comes_from_the_lone_nuclei():
    labels = discs_and_pairs(8, 3)
    areas = np.bincount(labels.ravel())[1:9]
    labels[3:5, 10:300:4] = labels[:12, 400:440] = 1  # specks, and an object on the border
    assert estimate_min_area(labels > 0, 100) == pytest.approx(areas.mean() - 1.5 * areas.std())
    assert estimate_min_area(labels > 0, 900) >= 900


@pytest.mark.parametrize(
    ("max_depth", "min_area", "lakes"), [(0.5, 1, 3), (1.5, 1, 2), (0.5, 4, 2), (0.5, 7, 1), (9, 1, 1)]
)
def test_merging_by_depth_and_area(max_depth, min_area, lakes):
    relief = np.array([[0, 1, 2, 4, 3, 3.5, 8, 2, 1, 0, 9, 9, 9]])
    basins = np.array([[1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3]])
    owner = merge_by_depth(basins, relief, region_graph(basins, relief, relief), max_depth, min_area)
    assert len(set(owner)) == lakes


def test_model_merging_mends_a_long_nucleus_and_keeps_a_pair_apart():
    shape = (150, 200)
    pair = ball(shape, (40, 50), 15) | ball(shape, (40, 76), 15)
    foreground = pair | ball(shape, (105, 100), (12, 24))
    image = photograph(foreground - 0.3 * ball(shape, (105, 100), (9, 2)))
    result = split_nuclei(image, foreground, diameter=30)
    assert result.fragment_count > 3
    assert result.labels.max() == result.fragment_count - result.merge_count == 3
    assert result.labels[40, 50] != result.labels[40, 76]
    np.testing.assert_array_equal(result.labels > 0, foreground)


@pytest.mark.parametrize("relief", [Relief.WEIGHTED_DISTANCE, Relief.GRADIENT])
@pytest.mark.parametrize("merging", [Merging.MODEL, Merging.DEPTH_AND_AREA])
def test_every_relief_and_merging_beats_no_splitting(field, relief, merging):
    result = split_nuclei(field.image, field.labels > 0, options=SplitOptions(relief, merging))
    unsplit = compare_segmentations(field.labels, ndimage.label(field.labels > 0)[0]).f1()
    assert compare_segmentations(field.labels, result.labels).f1() > max(unsplit, 0.8)


def test_touching_balls_are_split_in_an_anisotropic_stack():
    shape, spacing = (24, 50, 50), (3, 1, 1)
    pair = ball(shape, (8, 25, 25), 13, spacing) | ball(shape, (15.5, 25, 25), 13, spacing)
    labels = split_nuclei(photograph(pair), pair, diameter=26, spacing=spacing).labels
    assert labels.max() == 2
    assert labels[8, 25, 25] != labels[15, 25, 25]


def test_haze_is_discarded_and_a_dim_nucleus_is_kept():
    shape = (80, 380)
    discs = [ball(shape, (40, x), 15) for x in range(40, 380, 60)]
    image = ndimage.gaussian_filter(sum(discs[:4]) + 0.3 * discs[4], 1) + ndimage.gaussian_filter(
        0.5 * discs[5], 9
    )
    labels = split_nuclei(photograph(image, noise=0.002), np.any(discs, axis=0), diameter=30).labels
    assert (labels[40, 40::60] > 0).tolist() == [True] * 5 + [False]


def test_a_grey_image_is_not_taken_for_a_binary_one(field):
    with pytest.raises(ValueError, match="Threshold it first"):
        split_nuclei(field.image, field.image)


def test_watershed_checks_its_input():
    assert watershed(np.arange(6).reshape(2, 3), np.ones((2, 3), np.uint8)).tolist() == [[1] * 3] * 2
    with pytest.raises(ValueError, match="NaN"):
        watershed(np.full((2, 3), np.nan), np.ones((2, 3)))
