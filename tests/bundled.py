"""The bundle as a user has it, and the results that its pipelines must give."""

import shutil
from pathlib import Path

import numpy as np
import tifffile

from nucseg.headless import run_pipeline
from nucseg.samples import SAMPLE_SPACING
from nucseg_algos import identify_nuclei
from nucseg_algos.simulation import simulate_spots
from tests.saved import with_spacing
from tools.bundle import NAME, write_bundle

ROOT = Path(__file__).parents[1]
SAMPLES = {
    **dict.fromkeys(["nuclei_2d", "multiscale_2d", "gudla2008"], "images"),
    **dict.fromkeys(["nuclei_3d", "gradient_distance_3d", "lin2003"], "stacks"),
    **{"accuracy_2d": "labelled images", "accuracy_3d": "labelled stacks"},
    **{"fish_positions_2d": "fish", "fish_positions_3d": "fish stacks"},
}


def unzip_bundle(scratch):
    """In a folder with spaces and accents, with further samples for the pipelines that have none."""
    shutil.unpack_archive(write_bundle(scratch), scratch / "Mes données à Zoë")
    folder = scratch / "Mes données à Zoë" / NAME
    samples = folder / "nucseg_samples"
    for source, name, suffix in [
        ("images/crowded.tif", "labelled images", "truth"),
        ("stacks/tissue.tif", "labelled stacks", "truth"),
        ("stacks/tissue.tif", "fish stacks", "fish"),
    ]:
        (samples / name).mkdir()
        image = tifffile.imread(shutil.copy(samples / source, samples / name / "a.tif"))
        spacing = SAMPLE_SPACING if image.ndim == 3 else None
        labels = identify_nuclei(image, spacing=spacing).labels
        partner = (
            labels.astype("uint16")
            if suffix == "truth"
            else simulate_spots(labels, seed=0, spacing=spacing).image
        )
        tifffile.imwrite(samples / name / f"a_{suffix}.tif", partner)
    for pipeline in (folder / "nucseg_pipelines").iterdir():
        with_spacing(pipeline, SAMPLE_SPACING, pipeline.parent)
    return folder


def run_bundled(name, cellprofiler, results):
    folder = cellprofiler.plugins
    run_pipeline(
        folder / "nucseg_pipelines" / f"{name}.cppipe",
        folder / "nucseg_samples" / SAMPLES[name],
        results,
        cellprofiler,
    )
    return results


def object_tables(results):
    """Each table of objects, as a record array of its numbers."""
    tables = (
        path for path in results.glob("*.csv") if path.stem in ("Nuclei", "Truth", "Spots", "TrustedNuclei")
    )
    return {path.stem: np.genfromtxt(path, delimiter=",", names=True) for path in tables}


def assert_same_objects(results, expected, tolerance):
    ours, theirs = object_tables(results), object_tables(expected)
    assert ours.keys() == theirs.keys() != set()
    for name, table in theirs.items():
        assert table.size > 1
        for column in table.dtype.names:
            np.testing.assert_allclose(
                ours[name][column], table[column], tolerance, tolerance, err_msg=column
            )
