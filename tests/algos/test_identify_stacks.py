import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from nucseg_algos import IdentifyOptions, compare_segmentations, identify_nuclei
from nucseg_algos.learned import scan
from nucseg_algos.learned.weights import SHIPPED
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field
from tests.shapes import SPACING

# The shape, the distance between slices, and the specimen.
SPECIMENS = {
    "tissue": (
        (30, 110, 110),
        2,
        Layout(20, coverage=0.35, clustered=0.9),
        Optics(haze=0.3, attenuation=0.7),
    ),
    "monolayer": ((30, 200, 200), 1, Layout(36, coverage=0.2, flatness=0.45, layer=0.1), Optics(noise=0.15)),
    "three slices deep": ((12, 160, 160), 8, Layout(24, coverage=0.12, clustered=0.6), Optics(axial_blur=3)),
    "noisy embryo": ((36, 100, 100), 2, Layout(20, coverage=0.04), Optics(axial_blur=4, noise=0.6)),
}


@pytest.mark.parametrize("specimen", SPECIMENS)
def test_nuclei_and_their_size_are_found(specimen):
    shape, step, layout, optics = SPECIMENS[specimen]
    stack = simulate_field(
        shape, seed=20_000_001, layout=layout, stain=Stain(), optics=optics, spacing=(step, 1, 1)
    )
    result = identify_nuclei(stack.image, spacing=(step, 1, 1))
    assert compare_segmentations(stack.labels, result.labels).f1() > 0.88
    assert result.diameter == pytest.approx(layout.diameter, rel=0.25)
    apparent = layout.flatness * layout.diameter + optics.axial_blur  # blur draws nuclei out along z
    assert result.height == pytest.approx(apparent / step, rel=0.35)


def test_a_given_diameter_is_kept(stack):
    assert identify_nuclei(stack.image, spacing=SPACING, diameter=27).diameter == 27


def test_blocks_leave_no_seams(monkeypatch):
    stack = simulate_field((20, 230, 230), seed=2, layout=Layout(18, coverage=0.25), spacing=SPACING)
    whole = identify_nuclei(stack.image, spacing=SPACING)
    monkeypatch.setitem(scan.LARGEST_BLOCK, 3, 350_000)
    divided = identify_nuclei(stack.image, spacing=SPACING)
    assert len(divided._scan.blocks) >= 4
    assert compare_segmentations(whole.labels, divided.labels).f1(0.95) > 0.99


@pytest.mark.parametrize("spacing", [(0, 1, 1), (1, 1), (500, 0.5, 0.5), (0.5, 0.5, 5), (np.nan, 1, 1)])
def test_an_impossible_spacing_is_refused(stack, spacing):
    with pytest.raises(ValueError, match=r"spacing.*\(z,\) y, x order"):
        identify_nuclei(stack.image, spacing=spacing)


def test_voxels_outside_the_mask_have_no_effect(stack):
    z, y, x = np.indices(stack.image.shape)
    mask = (y + x < 190) & (z > 1)
    result = identify_nuclei(np.where(mask, stack.image, np.nan), spacing=SPACING, mask=mask)
    assert not result.labels[~mask].any()
    assert compare_segmentations(stack.labels * mask, result.labels).f1() > 0.85


def test_one_slice_is_a_2d_image(field):
    result = identify_nuclei(field.image[None], spacing=SPACING)
    np.testing.assert_array_equal(result.labels, identify_nuclei(field.image).labels[None])


def test_weights_for_the_other_dimension_are_refused(stack):
    with pytest.raises(ValueError, match=r"are for 2D images.*--dimensions 3"):
        identify_nuclei(stack.image, spacing=SPACING, options=IdentifyOptions(weights=SHIPPED[2]))


@given(arrays(np.uint8, array_shapes(min_dims=3, max_dims=3, min_side=5, max_side=12)), st.floats(0.5, 10))
def test_labels_never_have_gaps(image, step):
    result = identify_nuclei(image, spacing=(step, 1, 1), options=IdentifyOptions(least_quality=0))
    assert result.labels.shape == result.relief.shape == result.foreground.shape == image.shape
    assert set(result.labels.ravel()) - {0} == set(range(1, len(result.quality) + 1))
