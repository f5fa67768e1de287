"""What every segmenter must get right, in fields and in stacks."""

import functools
import tracemalloc

import numpy as np
import pytest

from nucseg_algos import compare_segmentations, identify_nuclei, segment_gradient_distance, segment_multiscale
from nucseg_algos.core.filters import blur, dilate
from nucseg_algos.core.labels import relabel
from nucseg_algos.simulation import Layout, Stain, simulate_field
from tests.conditions import ENCODINGS, FLAWS, plain_specimen
from tests.shapes import SPACING, ball, photograph

SEGMENTERS = {
    "identify_2d": (2, identify_nuclei),
    "multiscale": (2, segment_multiscale),
    "identify_3d": (3, functools.partial(identify_nuclei, spacing=SPACING)),
    "gradient_distance": (3, functools.partial(segment_gradient_distance, spacing=SPACING)),
}
pytestmark = pytest.mark.parametrize(("ndim", "segment"), SEGMENTERS.values(), ids=list(SEGMENTERS))


@functools.lru_cache(None)
def plain_labels(ndim, segment):
    return segment(plain_specimen(ndim).as_uint16()).labels


def f50(expected, labels):
    return compare_segmentations(expected, labels).f1()


@pytest.mark.parametrize("condition", [*ENCODINGS, *FLAWS])
def test_the_same_nuclei_come_out(ndim, segment, condition):
    case = {**ENCODINGS, **FLAWS}[condition](plain_specimen(ndim).as_uint16())
    assert f50(plain_labels(ndim, segment), case.as_plain(segment(case.image, mask=case.mask).labels)) >= 0.95


def test_dim_and_very_bright_nuclei_are_found_together(ndim, segment):
    specimen = plain_specimen(ndim)
    bright = relabel(specimen.labels, np.arange(specimen.labels.max()) % 6 == 0) > 0
    glare = 7 * blur(bright * specimen.image, (0.9, 1, 1)[-ndim:])
    least = 0.94 if segment is SEGMENTERS["gradient_distance"][1] else 0.95  # it has one threshold a stack
    assert f50(plain_labels(ndim, segment), segment(specimen.image + glare).labels) >= least


@pytest.mark.parametrize("noise", [0.003, 0.05])
def test_one_nucleus_in_a_large_field_is_found(ndim, segment, noise):
    shape, spacing = ((1500, 1500), 1) if ndim == 2 else ((20, 400, 400), np.divide(SPACING, 0.45))
    nucleus = np.zeros(shape, bool)
    nucleus[..., 200:240, 100:140] = ball((20, 40, 40)[-ndim:], (10, 20, 20)[-ndim:], 14, spacing)
    assert compare_segmentations(nucleus, segment(photograph(blur(nucleus, 0.7), noise)).labels).f1(0.7) == 1


def test_a_confluent_field_is_divided(ndim, segment):
    specimen = simulate_field(
        (20, 130, 130) if ndim == 3 else (300, 300),
        seed=4,
        layout=Layout(24, coverage=1.2, clustered=0.95, squeeze=0.12),
        stain=Stain(seam=0.5),
        spacing=SPACING[-ndim:],
    )
    assert np.mean(dilate(specimen.labels, (0, 2, 2)[-ndim:]) > 0) > (0.8 if ndim == 2 else 0.6)
    assert f50(specimen.labels, segment(specimen.image).labels) >= 0.9


def blank(kind, ndim):
    rng, shape = np.random.default_rng(0), (12, 90, 100) if ndim == 3 else (260, 300)
    y, x = np.indices(shape)[-2:] / np.array(shape[-2:]).reshape(2, *[1] * ndim) - 0.5
    return {
        "flat": lambda: np.full(shape, 7),
        "noise": lambda: rng.poisson(200, shape),
        "few photons": lambda: rng.poisson(0.25, shape),
        "three grey levels": lambda: rng.normal(5, 0.2, shape).round(),
        "five grey levels": lambda: rng.normal(5, 0.4, shape).round(),
        "glow": lambda: rng.poisson(300 * np.exp(-2 * (y**2 + x**2))),
        "sloping glow": lambda: rng.poisson(300 * 5**x),
        "hot pixels": lambda: FLAWS["hot pixels"](rng.poisson(200, shape)).image,
        "black borders": lambda: FLAWS["black borders"](rng.poisson(200, shape)).image,
        "one pixel": lambda: np.ones((1,) * ndim),
    }[kind]()


@pytest.mark.parametrize("diameter", [None, 10, 30])
@pytest.mark.parametrize(
    "kind",
    [
        *["flat", "noise", "few photons", "three grey levels", "five grey levels", "glow", "sloping glow"],
        *["hot pixels", "black borders", "one pixel"],
    ],
)
def test_a_blank_field_has_no_objects(ndim, segment, kind, diameter):
    result = segment(blank(kind, ndim), diameter=diameter)
    assert (result.labels.max(), len(result.single)) == (0, 0)


def test_a_fully_masked_field_has_no_objects(ndim, segment):
    image = plain_specimen(ndim).image
    assert not segment(image, mask=np.zeros(image.shape)).labels.any()


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda image: np.stack([image, image[..., ::-1], 0 * image], -1), {}, "colour.*ColorToGray"),
        (lambda image: np.where(image > 1, np.nan, image), {}, "NaN or infinite.*mask them out"),
        (lambda image: np.where(image > 1, -np.inf, image), {}, "NaN or infinite.*mask them out"),
        (lambda image: np.stack([np.stack([image] * 2)] * 2), {}, "must be [23]D.*Pass one channel"),
        (lambda image: image, {"diameter": 0}, "from 3 to 2000"),
        (lambda image: image, {"diameter": float("nan")}, "from 3 to 2000"),
    ],
)
def test_bad_input_is_named_with_its_remedy(ndim, segment, spoil, options, message):
    with pytest.raises(ValueError, match=message):
        segment(spoil(plain_specimen(ndim).image), **options)


def test_an_image_past_the_size_limit_is_refused_before_any_copy(ndim, segment):
    tracemalloc.start()
    with pytest.raises(ValueError, match="over the limit of 2,000,000,000 pixels"):
        segment(np.broadcast_to(np.float32(0), (30, 50_000, 50_000)[-ndim:]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


def test_a_few_bright_nuclei_on_uneven_light_are_not_taken_for_glare(ndim, segment):
    shape, spacing = ((400, 400), 1) if ndim == 2 else ((16, 200, 200), np.divide(SPACING, 0.45))
    nuclei = sum(n * ball(shape, (8, 40 * n, 90)[-ndim:], 12, spacing) for n in (1, 2, 3, 4))
    image = np.random.default_rng(0).normal(20_000 * blur(nuclei > 0, 1.0) + 200, 4)
    flat, sloping = (segment(image + np.linspace(0, rise, shape[-1])).labels for rise in (0, 60))
    assert compare_segmentations(flat, sloping).f1(0.95) == f50(nuclei, flat) == 1
