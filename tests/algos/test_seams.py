import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nucseg_algos import identify_nuclei
from nucseg_algos.core.filters import blur
from nucseg_algos.learned.seams import Pieces, join_pieces, judge_by_depth, seam_features
from nucseg_algos.regions.graph import region_graph
from nucseg_algos.regions.watershed import watershed
from tests.shapes import ball, photograph


def as_pieces(labels, relief):
    signal = 0.1 - relief
    return Pieces(labels, region_graph(labels, relief, signal), relief, signal, None)


def test_the_plain_judge_joins_shallow_pieces_only():
    labels = np.array([[1, 1, 2, 2, 3, 3, 0, 4]] * 3)
    relief = -np.array([[1, 0.9, 0.8, 0.9, 0.4, 1, 0, 0.1]] * 3)
    assert join_pieces(as_pieces(labels, relief), judge_by_depth(2)).tolist() == [1, 1, 2, 3]


@given(st.integers(0, 10_000), st.sampled_from([(24, 30), (8, 12, 14)]))
def test_features_do_not_depend_on_the_pieces_numbers(seed, shape):
    """Blocks number the same pieces differently."""
    rng = np.random.default_rng(seed)
    relief = -blur(rng.random(shape, np.float32), 1.0)
    labels = watershed(relief, relief < -0.45)
    shuffled = np.append(0, rng.permutation(labels.max()) + 1)[labels]
    ours, theirs = (seam_features(as_pieces(each, relief)) for each in (labels, shuffled))
    assert np.isfinite(ours).all()
    np.testing.assert_allclose(np.sort(ours, axis=0), np.sort(theirs, axis=0), atol=1e-4)


@pytest.mark.parametrize(("seam", "count"), [(0.0, 6), (0.6, 7)])
def test_a_waisted_nucleus_is_divided_only_along_a_dark_seam(seam, count):
    shape = (140, 300)
    light = sum(ball(shape, (35, x), (14, 19)) for x in range(40, 280, 55)).astype(float)
    light += ball(shape, (100, 140), 13) | ball(shape, (100, 158), 13)
    light[80:, 148:151] *= 1 - seam
    assert identify_nuclei(photograph(blur(light, 1.0))).labels.max() == count
