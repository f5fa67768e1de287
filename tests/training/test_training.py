import subprocess
import sys

import numpy as np
import pytest
import tifffile

from nucseg_algos import IdentifyOptions, compare_segmentations, identify_nuclei
from nucseg_algos.learned.predict import run_network
from nucseg_algos.learned.weights import load_weights
from tests.shapes import SPACING

pytest.importorskip("torch", reason="training needs the extra nucseg[training]")

from training import fit
from training.crops import CropSampler
from training.examples import make_example
from training.simulated import Simulation


def train(data, output, *arguments):
    command = [sys.executable, "-m", "training", data, output, "--batch", "4", "--simulated", "4", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("ndim", [2, 3])
def test_the_command_learns_from_a_labs_own_labels(field, stack, ndim, tmp_path):
    sample, spacing, folder = *((field, None), (stack, SPACING))[ndim - 2], tmp_path / "mine" / "train"
    for name, pixels in (("images", sample.as_uint16()), ("labels", sample.labels)):
        (folder / name).mkdir(parents=True)
        tifffile.imwrite(folder / name / "a.tif", pixels)
    if spacing:
        (folder / "spacing.txt").write_text(" ".join(map(str, spacing)))
    output = tmp_path / "lab.npz"
    assert train(tmp_path, output, "--steps", "700", "--dimensions", str(ndim)).returncode == 0
    found = identify_nuclei(sample.image, spacing=spacing, options=IdentifyOptions(weights=output))
    assert compare_segmentations(sample.labels, found.labels).f1() > 0.7
    with np.load(tmp_path / "lab.reference.npz") as torch_result:
        assert (
            np.abs(run_network(torch_result["input"], load_weights(output)) - torch_result["output"]).mean()
            < 0.05
        )
    assert (
        "other data or settings" in train(tmp_path, output, "--steps", "9", "--dimensions", str(ndim)).stderr
    )


def test_a_folder_without_labelled_images_is_named(tmp_path):
    assert "holds no 2D images" in train(tmp_path, tmp_path / "lab.npz").stderr


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    sampler, schedule = (
        CropSampler([make_example(Simulation(1))], "cpu"),
        fit.Schedule(2, 0, 4, 2, 1, False, ""),
    )
    unbroken = fit.fit(lambda: sampler, schedule, tmp_path / "a.npz", "cpu").folded_layers()

    class Interrupted:
        draws = iter(range(2))

        def draw(self, *arguments):
            next(self.draws)
            return sampler.draw(*arguments)

    monkeypatch.setattr(fit, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(StopIteration):
        fit.fit(Interrupted, schedule, tmp_path / "b.npz", "cpu")
    resumed = fit.fit(lambda: sampler, schedule, tmp_path / "b.npz", "cpu").folded_layers()
    for name, (weight, _) in unbroken.items():
        np.testing.assert_array_equal(resumed[name][0], weight)
