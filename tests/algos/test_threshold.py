import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nucseg_algos import ThresholdOptions, threshold_entropy
from nucseg_algos.cues.entropy_tiles import threshold_tiles
from tests.shapes import ball, photograph


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def test_busy_tiles_keep_their_size_and_flat_ones_grow():
    levels = np.full((32, 32), 10, np.uint8)
    levels[:4, :8] = 200
    tiles = threshold_tiles(levels, (8, 8), None, np.arange(256.0), 0)
    expected = np.full((4, 4), 2)
    expected[:2, :2] = [[0, 1], [1, 1]]
    np.testing.assert_array_equal(tiles.doublings, expected)
    np.testing.assert_array_equal(tiles.level, 105)


def test_dim_and_bright_nuclei_get_the_same_outline_under_uneven_light():
    shape = (120, 400)
    discs = [ball(shape, (60, x), 15) for x in (50, 150, 250, 350)]
    image = sum(gain * disc for gain, disc in zip((0.3, 1, 0.3, 1), discs)) + np.linspace(0, 1, 400)
    result = threshold_entropy(photograph(image, noise=0.01))
    assert overlap(result.foreground, np.any(discs, axis=0)) > 0.92
    assert result.threshold_map[60, 350] > result.threshold_map[60, 50] + 0.4


@given(st.integers(0, 99), st.sampled_from([None, 10, 28, 80]), st.sampled_from([0.5, 5, 500]))
def test_noise_gives_an_empty_mask(seed, diameter, photons):
    image = np.random.default_rng(seed).poisson(photons, (150, 170))
    assert not threshold_entropy(image, diameter=diameter).foreground.any()


def test_hot_pixels_on_a_vignetted_field_give_an_empty_mask():
    rng = np.random.default_rng(0)
    y, x = np.indices((400, 500))
    image = rng.poisson(300 * np.exp(-((y - 200) ** 2 + (x - 250) ** 2) / 400**2))
    image[rng.integers(400, size=20), rng.integers(500, size=20)] = 4095
    assert not threshold_entropy(image).foreground.any()


@given(st.integers(45, 140), st.integers(45, 140), st.sampled_from([None, 8, 16, 37]))
def test_any_image_size_and_tile_size(height, width, tile):
    disc = ball((height, width), (height // 2, width // 2), 14)
    result = threshold_entropy(photograph(disc), options=ThresholdOptions(tile_size=tile))
    assert overlap(result.foreground, disc) > 0.85
    assert result.threshold_map.shape == result.doublings.shape == disc.shape
    assert tile in (None, result.tile_size)


def test_a_lower_edge_level_gives_wider_outlines(field):
    low, high = (
        threshold_entropy(field.image, options=ThresholdOptions(edge_level=each)) for each in (0.3, 0.6)
    )
    assert low.foreground_fraction > 1.05 * high.foreground_fraction


def test_a_tile_too_small_is_refused():
    with pytest.raises(ValueError, match="tile size"):
        ThresholdOptions(tile_size=2)
