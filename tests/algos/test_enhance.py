import numpy as np
import pytest
import pywt

from nucseg_algos import EnhanceOptions, edge_contrast, enhance_edges
from nucseg_algos.cues import wavelet
from tests.shapes import ball, photograph


def decibels(image, rebuilt):
    return 10 * np.log10(np.ptp(image) ** 2 / np.mean((image - rebuilt) ** 2))


def test_transform_agrees_with_pywavelets():
    image = np.random.default_rng(0).random((96, 96)).astype(np.float32)
    spline, difference, same = [1 / 8, 3 / 8, 3 / 8, 1 / 8], [0, 1, -1, 0], [0, 1, 0, 0]
    smoothing = pywt.Wavelet(filter_bank=[spline, difference] * 2)
    detail = pywt.Wavelet(filter_bank=[same, difference] * 2)
    band, reference = image.ravel(), image
    for scale in range(3):
        step = 2**scale
        bands = pywt.swtn(reference, detail, level=1, start_level=scale)[0]
        for ours, theirs in zip(wavelet.band_gradient(band, step, 96), (bands["da"], bands["ad"])):
            patch = ours[: 40 * 96].reshape(40, 96)[:, :40]
            # The two differ only in where they put the origin.
            shifts = [(y, x) for y in range(-12, 12) for x in range(-12, 12)]
            assert (
                min(np.abs(np.roll(theirs, each, (0, 1))[:40, :40] - patch).max() for each in shifts) < 1e-5
            )
        band = wavelet.smooth_band(band, step, 96) / 64
        reference = pywt.swtn(reference, smoothing, level=1, start_level=scale)[0]["aa"]


def test_maxima_are_a_thin_ring_on_the_edge_of_a_disc():
    edges = wavelet.find_edges(ball((100, 100), 50, 30).astype(np.float32), [0.0] * 3)
    for maxima in edges.maxima[1:]:
        points = np.column_stack(np.divmod(np.flatnonzero(maxima.where), edges.row_length))
        points = points[np.all(np.abs(points - np.median(points, axis=0)) < 40, axis=1)]
        assert 150 < len(points) < 400
        np.testing.assert_allclose(np.linalg.norm(points - points.mean(axis=0), axis=1), 30, atol=1.6)


def test_noise_gains_match_the_transform():
    band = np.random.default_rng(0).normal(size=400 * 400).astype(np.float32)
    for scale, gain in enumerate(wavelet.noise_gains(3)):
        assert wavelet.band_gradient(band, 2**scale, 400)[0].std() == pytest.approx(gain, rel=0.04)
        band = wavelet.smooth_band(band, 2**scale, 400) / 64


@pytest.mark.parametrize("options", [{}, {"scales": 6, "iterations": 15}])
def test_without_stretching_the_image_returns(field, options):
    rebuilt = enhance_edges(field.image, options=EnhanceOptions(seam_stretch=1, **options)).image
    assert decibels(field.image, rebuilt) >= 45


def test_only_the_maxima_carry_detail(field):
    none_kept = EnhanceOptions(seam_stretch=1, noise_floor=100, scales=4)
    assert decibels(field.image, enhance_edges(field.image, options=none_kept).image) < 40


def test_one_factor_with_a_free_coarse_band_multiplies_contrast():
    disc = ball((120, 120), 60, 12)
    options = EnhanceOptions(
        seam_stretch=1, stretch=3, scales=6, iterations=30, free_coarse_band=True, clip=False
    )
    result = enhance_edges(photograph(disc, noise=0.001), options=options).image
    assert result[disc].mean() - result[~disc].mean() == pytest.approx(3 * 0.6, rel=0.1)


@pytest.mark.parametrize("scale", range(3))
def test_a_factor_for_each_scale_stretches_that_scale_most(field, scale):
    options = EnhanceOptions(seam_stretch=1, stretch=1 + np.eye(3)[scale], clip=False)
    before = wavelet.find_edges(field.image, [0.0] * 3)
    after = wavelet.sample_at_edges(enhance_edges(field.image, options=options).image, before)
    gains = [new.dx @ old.dx / (old.dx @ old.dx) for old, new in zip(before.maxima, after.maxima)]
    assert np.argmax(gains) == scale
    assert gains[scale] > 1.25


def test_defaults_raise_the_contrast_between_touching_nuclei(field):
    before = edge_contrast(field.image, field.labels).mean()
    assert edge_contrast(enhance_edges(field.image).image, field.labels).mean() > 1.18 * before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stretch": (1, 2), "scales": 3}, "2 stretching factors for 3 scales"),
        ({"stretch": ()}, "number of stretching factors"),
        ({"stretch": -1}, "stretching factor"),
        ({"scales": 20}, "number of scales"),
        ({"iterations": 2.5}, "whole number"),
        ({"seam_stretch": float("nan")}, "seam"),
    ],
)
def test_impossible_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        EnhanceOptions(**options)


def test_blocks_leave_no_seams(field, monkeypatch):
    whole = enhance_edges(field.image).image
    monkeypatch.setattr("nucseg_algos.cues.enhance._LARGEST_BLOCK", 30_000)
    assert 0 < np.abs(enhance_edges(field.image).image - whole).max() < 0.01 * np.ptp(whole)
