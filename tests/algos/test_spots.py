import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from nucseg_algos import compare_positions, measure_spots, nearest_spot_distances, spot_centres
from nucseg_algos.simulation import Layout, simulate_field, simulate_spots


def in_ball(rng, count, ndim):
    directions = rng.normal(size=(count, ndim))
    return (
        directions / np.linalg.norm(directions, axis=1, keepdims=True) * rng.random((count, 1)) ** (1 / ndim)
    )


def ellipsoid_errors(axes, step, seed):
    """The largest errors: distance in pixels, radial position, volume fraction, and that below the rim."""
    rng, ndim = np.random.default_rng(seed), len(axes)
    turn = (
        Rotation.random(random_state=seed).as_matrix()
        if ndim == 3
        else np.linalg.qr(rng.normal(size=(2, 2)))[0]
    )
    spacing, stretch = np.array([step, 1, 1][-ndim:]), turn * axes
    centre = max(axes) + 2 * spacing + rng.random(ndim) * spacing
    grid = np.moveaxis(np.indices((2 * centre / spacing).astype(int)), 0, -1) * spacing - centre
    labels = np.linalg.norm(grid @ np.linalg.inv(stretch).T, axis=-1) < 1
    shell = in_ball(rng, 20_000, ndim)
    shell /= np.linalg.norm(shell, axis=1, keepdims=True)
    surface, normals = shell @ stretch.T, shell @ np.linalg.inv(stretch)
    cube = 2 * stats.qmc.Halton(ndim, seed=seed).random(12_000) - 1
    points = cube[np.linalg.norm(cube, axis=1) < 1] @ stretch.T
    nearest = KDTree(surface).query(points)[1]
    depth = ((surface[nearest] - points) * normals[nearest]).sum(axis=1) / np.linalg.norm(
        normals[nearest], axis=1
    )
    found = measure_spots(labels, (points[:300] + centre) / spacing, spacing=0.1 * spacing)
    assert np.isfinite(found.edge_distance).mean() > 0.85
    errors = [
        10 * found.edge_distance - depth[:300],
        found.radial_position - depth[:300] / min(axes),
        found.volume_fraction - stats.rankdata(depth)[:300] / len(depth),
    ]
    # In the outermost pixel, the voxels' volume is not quite the ellipsoid's.
    return np.nanmax(np.abs([*errors, errors[2] * (depth[:300] > 1)]), axis=1)


@pytest.mark.parametrize(
    ("axes", "step"),
    [((20, 20), 1), ((35, 20), 1), ((20, 20, 20), 1), ((24, 24, 24), 3), ((20, 26, 36), 2.5)],
)
def test_balls_and_ellipsoids_give_the_analytic_values(axes, step):
    np.testing.assert_array_less(ellipsoid_errors(axes, step, 0), [0.3, 0.03, 0.06, 0.03])


def test_the_edge_lies_between_pixels_and_slices():
    box = np.pad(np.ones((5, 31, 31), int), 1)
    found = measure_spots(box, [[3, 16, 1], [1, 16, 16], [3, 16, 16]], spacing=(3, 1, 1))
    assert found.edge_distance == pytest.approx([0.5, 1.5, 7.5], abs=0.02)
    assert found.radial_position[2] == pytest.approx(1, abs=0.01)


def test_touching_nuclei_bound_each_other():
    pair = np.pad(np.kron([[1, 2]], np.ones((30, 30), int)), 1)
    found = measure_spots(pair, [[15, 29], [15, 31]])
    assert found.nucleus.tolist() == [1, 2]
    assert found.edge_distance == pytest.approx([1.5, 0.5], abs=0.02)


def test_spots_outside_and_in_cut_nuclei_are_nan():
    labels = np.zeros((6, 12, 30), int)
    labels[1:5, 2:9, 2:8], labels[:4, 2:9, 10:16], labels[1:5, :9, 18:22], labels[1:5, 2:9, 24:28] = (
        1,
        2,
        3,
        4,
    )
    points = [[2, 5, x] for x in (4, 12, 20, 25, 9, -3, 99, np.nan)]
    found = measure_spots(labels, points, mask=np.indices(labels.shape)[2] < 28)
    assert found.nucleus.tolist() == [1, 2, 3, 4, 0, 0, 0, 0]
    for values in (found.edge_distance, found.radial_position, found.volume_fraction):
        assert np.isfinite(values).tolist() == [True] + [False] * 7


@pytest.mark.parametrize(("shape", "spacing"), [((400, 400), None), ((40, 130, 130), (2.5, 1, 1))])
def test_random_spots_are_uniform_in_irregular_nuclei(shape, spacing):
    layout = Layout(30, coverage=0.3, clustered=0.6, irregularity=0.15, elongation=0.5)
    labels, rng = (
        simulate_field(shape, seed=1, layout=layout, spacing=spacing).labels,
        np.random.default_rng(0),
    )
    points = rng.choice(np.argwhere(labels), 90_000) + rng.uniform(-0.5, 0.5, (90_000, len(shape)))
    fractions = measure_spots(labels, points, spacing=spacing).volume_fraction
    runs = fractions[np.isfinite(fractions)][:24_000].reshape(-1, 100)
    assert stats.kstest(runs.ravel(), "uniform").statistic < 0.012
    assert 0.02 < np.mean([compare_positions({"run": run})[0].p_value < 0.05 for run in runs]) < 0.09


def test_a_planted_shift_is_told_from_random_placement(field):
    groups = {
        name: measure_spots(
            field.labels, simulate_spots(field.labels, seed=0, per_nucleus=8, peripheral=bias).points
        ).volume_fraction
        for name, bias in {"random": 0, "shifted": 3}.items()
    }
    random, shifted, empty, between, *_ = compare_positions({**groups, "empty": [np.nan]})
    assert random.p_value > 0.05
    assert shifted.p_value < 1e-3 and shifted.shift < -0.1
    assert (between.against, between.p_value < 1e-3) == ("shifted", True)
    assert empty.spots == 0 and np.isnan(empty.p_value)


def test_nearest_spots_are_sought_in_the_same_nucleus():
    pair = np.pad(np.kron([[1, 2]], np.ones((30, 30), int)), 1)
    red, green = (
        measure_spots(pair, each, spacing=(2, 2)) for each in ([[5, 29], [9, 26], [5, 32], [0, 0]], [[5, 34]])
    )
    np.testing.assert_array_equal(nearest_spot_distances(red), [10, 10, np.nan, np.nan])
    np.testing.assert_array_equal(nearest_spot_distances(red, green), [np.nan, np.nan, 4, np.nan])
    assert red.nucleus_diameter[0] == pytest.approx(120 / np.sqrt(np.pi))


def test_intensity_gives_centres_finer_than_a_pixel():
    y, x = np.indices((15, 15))
    image, labels = 50 + np.exp(-((y - 7.3) ** 2 + (x - 6.6) ** 2) / 4), 2 * (np.hypot(y - 7, x - 7) < 5)
    np.testing.assert_allclose(spot_centres(labels, image), [[np.nan] * 2, [7.3, 6.6]], atol=0.03)
    np.testing.assert_array_equal(spot_centres(labels, 0 * image)[1], [7, 7])


def test_points_of_the_wrong_dimension_are_refused():
    with pytest.raises(ValueError, match="2 coordinates"):
        measure_spots(np.ones((5, 5), int), [[1, 2, 3]])


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=3, max_side=6), elements=st.integers(0, 2)),
    st.floats(0.3, 9),
)
def test_positions_stay_in_range_in_any_shape(labels, step):
    labels = np.pad(labels, 1)
    found = measure_spots(labels, np.argwhere(labels), spacing=(step, 1, 1)[-labels.ndim :])
    np.testing.assert_array_equal(found.nucleus, labels[labels > 0])
    for values in (found.radial_position, found.volume_fraction):
        assert np.all((values >= 0) & (values <= 1))
