"""Spheroids of nuclei, and nuclei with chromocentres: the size estimate can take either for the other."""

import numpy as np
import pytest
from scipy import ndimage

from nucseg_algos import compare_segmentations, estimate_diameter, identify_nuclei
from nucseg_algos.core.filters import blur, wide_blur
from nucseg_algos.core.labels import keep_objects
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field
from tests.shapes import ball, photograph

SPACING = (2.5, 1, 1)


def spheroid(ndim, seed):
    """Nuclei of 14 px in a hazy ball of 100."""
    shape, spacing = (48, 150, 150)[-ndim:], SPACING[-ndim:]
    layout, optics = Layout(14, coverage=0.8, clustered=0.95), Optics(noise=0, background=0, haze=0)
    field = simulate_field(shape, seed=seed, layout=layout, optics=optics, spacing=spacing)
    body = ball(shape, np.divide(shape, 2), 50, spacing)
    inside = ndimage.mean(body, field.labels, np.arange(field.labels.max()) + 1) > 0.5
    labels = keep_objects(field.labels, inside)
    light = field.image * blur(labels > 0, 0.7) + wide_blur(body, 3 / np.array(spacing))
    return photograph(light, seed=seed), labels


def spotted(seed, chromocentres=3.0):
    layout = Layout(110, coverage=0.3, clustered=1)
    return simulate_field((300, 300), seed=seed, layout=layout, stain=Stain(chromocentres=chromocentres))


def f50(truth, image, **options):
    return compare_segmentations(truth, identify_nuclei(image, **options).labels).f1()


@pytest.mark.parametrize(("ndim", "seed"), [(2, 0), (2, 1), (3, 0)])
def test_a_spheroid_is_divided_into_its_nuclei(ndim, seed):
    image, truth = spheroid(ndim, seed)
    assert estimate_diameter(image, spacing=SPACING[-ndim:]) > 70
    assert f50(truth, image, spacing=SPACING[-ndim:]) > 0.9


def test_a_masked_spheroid_is_divided_too():
    image, truth = spheroid(2, 0)
    assert f50(truth, image, mask=ball(image.shape, (75, 75), 72)) > 0.9


def test_a_given_diameter_is_obeyed():
    assert identify_nuclei(spheroid(2, 0)[0], diameter=100).labels.max() == 1


@pytest.mark.parametrize("seed", [2, 3, 7, 9])  # those that mislead the first estimate
def test_chromocentres_are_not_taken_for_nuclei(seed):
    field = spotted(seed)
    assert estimate_diameter(field.image) < 25
    assert f50(field.labels, field.image) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_spotted_nucleus_is_not_taken_for_a_spheroid(seed):
    assert identify_nuclei(spotted(seed, 1.5).image).diameter > 70


def test_sparse_nuclei_under_a_round_lamp_stay_nuclei():
    field = simulate_field((300, 300), seed=0, layout=Layout(14, coverage=0.08))
    lit = blur(ball((300, 300), (150, 150), 120), 4)
    assert identify_nuclei((field.image + 0.4) * lit + photograph(0 * lit)).diameter < 20
