import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

from nucseg_algos.core.blocks import divide, window_shape, window_start
from nucseg_algos.core.grid import enlarge, enlarge_labels, resample

SHAPES = array_shapes(min_dims=2, max_dims=3, max_side=24)
FACTORS = st.lists(st.sampled_from([0.37, 1.0, 1.43, 3.0]), min_size=3, max_size=3)


@given(SHAPES, st.integers(1, 3000), st.integers(0, 4), st.sampled_from([1, 8]))
def test_cores_cover_the_grid_once(shape, most, margin, multiple):
    covered = np.zeros(shape, int)
    for block in divide(shape, most, margin, multiple):
        covered[block.core] += 1
        assert not (window_start(block.core) % multiple).any()
        assert covered[block.window].size <= max(most, (max(margin, multiple) + 2 * margin) ** len(shape))
    assert (covered == 1).all()


@given(SHAPES, FACTORS)
def test_a_window_is_resampled_as_in_the_whole(shape, factors):
    image, factors = np.random.default_rng(0).random(shape, np.float32), factors[: len(shape)]
    whole = resample(image, factors)
    for _, window in divide(whole.shape, whole.size / 5):
        np.testing.assert_array_equal(resample(image, factors, window), whole[window])


@given(SHAPES, FACTORS)
def test_a_window_is_enlarged_as_in_the_whole(shape, factors):
    rng, factors = np.random.default_rng(0), factors[: len(shape)]
    coarse, foreground = resample(rng.random(shape, np.float32), factors), rng.random(shape) < 0.8
    labels = (3 * coarse).astype(np.int32)
    values, objects = enlarge(coarse, factors, shape), enlarge_labels(labels, factors, foreground)
    for _, window in divide(shape, values.size / 5):
        start = window_start(window)
        np.testing.assert_allclose(
            enlarge(coarse, factors, window_shape(window), start), values[window], atol=1e-6
        )
        np.testing.assert_array_equal(
            enlarge_labels(labels, factors, foreground[window], start), objects[window]
        )
