import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from scipy import ndimage

from nucseg_algos import IdentifyOptions, compare_segmentations, identify_nuclei
from nucseg_algos.learned import layers
from nucseg_algos.learned.predict import run_network
from nucseg_algos.learned.weights import SHIPPED, load_weights


@given(array_shapes(min_dims=2, max_dims=3, max_side=12), st.sampled_from([1, 3]))
def test_convolution_agrees_with_scipy(shape, width):
    rng = np.random.default_rng(0)
    features, weight, bias = (
        rng.integers(-8, 8, size).astype(np.float32) / 8
        for size in ((2, *shape), (3, 2, *[width] * len(shape)), 3)
    )
    expected = [
        offset
        + sum(ndimage.correlate(image, kernel, mode="constant") for image, kernel in zip(features, kernels))
        for kernels, offset in zip(weight, bias)
    ]
    np.testing.assert_array_equal(layers.convolve(features, weight, bias), np.maximum(expected, 0))


@given(array_shapes(min_dims=3, max_dims=4, max_side=5))
def test_fold_undoes_unfold(shape):
    features = np.random.default_rng(0).random((8 * shape[0], *shape[1:]), np.float32)
    np.testing.assert_array_equal(layers.fold(layers.unfold(features)), features)


@pytest.mark.parametrize("ndim", [2, 3])
def test_numpy_agrees_with_recorded_torch_outputs(ndim):
    with np.load(Path(__file__).with_name(f"nuclei_{ndim}d.reference.npz")) as recorded:
        ours, theirs = run_network(recorded["input"], load_weights(SHIPPED[ndim])), recorded["output"]
    assert np.ptp(theirs[0]) > 10
    # NumPy rounds weights and activations, which torch does not.
    assert np.abs(ours - theirs).mean() < 0.06
    assert np.abs(ours - theirs).max() < 0.03 * np.ptp(theirs[0])
    assert np.mean((ours[0] > 0) == (theirs[0] > 0)) > 0.998


@pytest.mark.parametrize("shape", [(500, 700), (30, 100, 100)])
def test_threads_give_the_same_bits(shape):
    script = (
        "import hashlib; from nucseg_algos import identify_nuclei, simulation;"
        f"found = identify_nuclei(simulation.simulate_field({shape}, seed=1).image);"
        "print(hashlib.sha256(found.labels.tobytes() + found.quality.tobytes()).hexdigest())"
    )
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "OPENBLAS_NUM_THREADS": count}
        )
        for count in "14"
    }
    assert len(digests) == 1


def test_the_shipped_weights_are_small():
    assert sum(path.stat().st_size for path in SHIPPED.values()) < 2_000_000


@pytest.mark.parametrize("damage", ["cut short", "text", "pickle", "wrong shape", "later format"])
def test_a_bad_weights_file_is_named(tmp_path, damage):
    path, arrays = tmp_path / "mine.npz", dict(np.load(SHIPPED[2]))
    changes = {
        "pickle": {"head.bias": np.array([{}])},
        "wrong shape": {"head.bias": [0]},
        "later format": {"format": 3},
    }
    if damage in changes:
        np.savez(path, **{**arrays, **changes[damage]})
    else:
        path.write_bytes(SHIPPED[2].read_bytes()[:9999] if damage == "cut short" else b"hello")
    with pytest.raises(ValueError, match=r'mine\.npz" is damaged'):
        load_weights(path)


def test_weights_of_format_1_still_find_nuclei(field, tmp_path):
    arrays = {name: values for name, values in np.load(SHIPPED[2]).items() if not name.startswith("seams")}
    np.savez(tmp_path / "old.npz", **{**arrays, "format": 1})
    found = identify_nuclei(field.image, options=IdentifyOptions(weights=tmp_path / "old.npz"))
    assert compare_segmentations(field.labels, found.labels).f1() > 0.97
