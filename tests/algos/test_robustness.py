"""What both 2D segmenters must get right."""

import numpy as np
import pytest

from nucseg_algos import compare_segmentations, identify_nuclei, segment_multiscale
from tests.shapes import ball, photograph

pytestmark = pytest.mark.parametrize("segment", [identify_nuclei, segment_multiscale])


def test_a_saturated_speck_hides_no_nuclei(segment, field):
    image = field.as_uint16() // 4
    plain = segment(image).labels
    image[:12, :12] = 65535
    assert compare_segmentations(plain, segment(image).labels).f1() > 0.93


def test_a_lone_nucleus_is_not_taken_for_glare(segment):
    nucleus = ball((600, 600), 300, 15)
    assert compare_segmentations(nucleus, segment(photograph(nucleus, noise=0.003)).labels).f1(0.85) == 1


@pytest.mark.parametrize("diameter", [None, 30])
@pytest.mark.parametrize("noise", [0.2, 0.3, 0.4, "photons"])
def test_a_blank_field_of_few_grey_levels_has_no_objects(segment, noise, diameter):
    rng = np.random.default_rng(0)
    image = rng.poisson(0.2, (256, 256)) if noise == "photons" else rng.normal(5, noise, (256, 256)).round()
    assert not segment(image.astype(np.uint8), diameter=diameter).labels.any()
