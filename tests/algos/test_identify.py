import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from nucseg_algos import IdentifyOptions, compare_segmentations, identify_nuclei, pooled_fmean
from nucseg_algos.core.labels import keep_objects, touches_border
from nucseg_algos.learned import outline, scan
from nucseg_algos.quality.candidates import Candidates
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field


def f50(truth, result):
    return compare_segmentations(truth, result.labels).f1()


@pytest.mark.parametrize("diameter", [8, 20, 60, 200])
def test_the_diameter_is_found(diameter):
    side = min(12 * diameter, 1100)
    field = simulate_field((side, side), seed=5, layout=Layout(diameter), optics=Optics(0.5 + diameter / 100))
    result = identify_nuclei(field.image)
    assert result.diameter == pytest.approx(diameter, rel=0.3)
    assert f50(field.labels, result) > 0.9


def test_outlines_are_finer_than_the_networks_view():
    field = simulate_field((700, 700), seed=2, layout=Layout(120, clustered=0, irregularity=0.05))
    assert pooled_fmean([compare_segmentations(field.labels, identify_nuclei(field.image).labels)]) > 0.93


@pytest.mark.parametrize(
    "style",
    [
        {"layout": Layout(30, coverage=0.6, clustered=0.8)},
        {"layout": Layout(30, size_spread=0.4)},
        {"stain": Stain(brightness_spread=0.5, glaring=0.1)},
        {"optics": Optics(noise=0.3, shading=0.4, background=0.5)},
    ],
    ids=["crowded", "large and small", "dim and bright", "noisy and shaded"],
)
def test_hard_fields(style):
    field = simulate_field((360, 360), seed=10_000_001, **style)
    assert f50(field.labels, identify_nuclei(field.image)) > 0.88


def test_an_empty_field_has_no_doubtful_share():
    assert (
        identify_nuclei(np.random.default_rng(0).poisson(200, (260, 300)), diameter=100).doubtful_share == 0
    )


def test_quality_is_lower_where_objects_are_wrong():
    hard = Layout(24, coverage=0.6, clustered=0.9, squeeze=0.25, size_spread=0.3)
    field = simulate_field((500, 500), seed=4, layout=hard, stain=Stain(seam=0), optics=Optics(2, noise=0.3))
    result = identify_nuclei(field.image, options=IdentifyOptions(least_quality=0))
    right = compare_segmentations(field.labels, result.labels).found.iou > 0.5
    assert result.quality[right].mean() > result.quality[~right].mean()
    assert right[result.single].mean() > right[~result.single].mean()
    assert result.doubtful_share > 0.1
    np.testing.assert_array_equal(result.single, result.quality >= IdentifyOptions().single_quality)


def test_pixels_outside_the_mask_have_no_effect(field):
    mask = np.indices(field.image.shape).sum(axis=0) < 330
    result = identify_nuclei(np.where(mask, field.image, np.nan), mask=mask)
    np.testing.assert_array_equal(result.labels, identify_nuclei(field.image, mask=mask).labels)
    assert not result.labels[~mask].any()
    assert f50(field.labels * mask, result) > 0.88


def test_a_few_photons_a_pixel_are_enough(field):
    image = np.random.default_rng(0).poisson(0.1 + 2.0 * (field.labels > 0))
    assert f50(field.labels, identify_nuclei(image)) > 0.7


@pytest.mark.parametrize("diameter", [14, 20, 70])
def test_tiles_give_the_same_result_as_one_piece(diameter, monkeypatch):
    image = simulate_field(
        (24 * diameter, 30 * diameter), seed=6, layout=Layout(diameter, coverage=0.3)
    ).image
    whole = identify_nuclei(image, diameter=diameter)
    foreground, relief = whole.foreground, whole.relief
    monkeypatch.setitem(scan.LARGEST_BLOCK, 2, 130_000)
    monkeypatch.setattr(outline, "_PART_PIXELS", 50_000)
    tiled = identify_nuclei(image, diameter=diameter)
    assert len(tiled._scan.blocks) >= 4
    np.testing.assert_array_equal(tiled.labels, whole.labels)
    np.testing.assert_allclose(tiled.quality, whole.quality, atol=1e-6)
    np.testing.assert_array_equal(tiled.foreground, foreground)
    np.testing.assert_allclose(tiled.relief, relief, atol=1e-5)


def test_border_objects_can_be_dropped(field):
    kept, dropped = (identify_nuclei(field.image, options=IdentifyOptions(each)) for each in (False, True))
    inner = ~touches_border(kept.labels, len(kept.quality))
    assert not inner.all()
    np.testing.assert_array_equal(dropped.labels, keep_objects(kept.labels, inner))
    np.testing.assert_array_equal(dropped.quality, kept.quality[inner])


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=30)), st.sampled_from([None, 3, 10, 500])
)
def test_labels_never_have_gaps(image, diameter):
    result = identify_nuclei(image, diameter=diameter, options=IdentifyOptions(least_quality=0))
    assert result.labels.shape == result.relief.shape == image.shape
    assert set(result.labels.ravel()) - {0} == set(range(1, len(result.quality) + 1))
    assert np.all((result.quality >= 0) & (result.quality <= 1))


@pytest.mark.parametrize(("least", "kept"), [(0, [1, 1, 1, 1]), (0.35, [0, 1, 0, 1]), (1, [0, 0, 0, 0])])
def test_small_objects_need_a_higher_quality(least, kept):
    features, quality = np.log([[1], [1], [0.3], [0.3]]), np.array([0.3, 0.4, 0.65, 0.7])
    assert Candidates(None, None, None, features, quality, None).reach(least).tolist() == kept
