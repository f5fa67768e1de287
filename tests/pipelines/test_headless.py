"""The saved pipelines, run by the cellprofiler command."""

import csv

import imageio.v2 as imageio
import numpy as np
import pytest
import tifffile

from nucseg import PIPELINES
from nucseg.embedded import Pipeline, load_plugins
from nucseg.headless import PipelineError, run_pipeline
from nucseg_algos import (
    compare_segmentations,
    identify_nuclei,
    pooled_fmean,
    segment_gradient_distance,
    segment_multiscale,
)
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field
from tests.saved import with_spacing
from tests.shapes import SPACING

# The least F50, and the function that must give the same labels.
FIELD_PIPELINES = {
    "nuclei_2d": (0.95, identify_nuclei),
    "multiscale_2d": (0.9, segment_multiscale),
    "gudla2008": (0.6, None),
}
STACK_PIPELINES = {
    "nuclei_3d": (0.9, identify_nuclei),
    "gradient_distance_3d": (0.85, segment_gradient_distance),
    "lin2003": (0.7, None),
}
PAIRED = ["accuracy_2d", "accuracy_3d", "fish_positions_2d", "fish_positions_3d"]


def rows(path):
    with path.open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


@pytest.fixture(scope="module")
def like_gudla():
    return simulate_field(
        (500, 600), seed=1, layout=Layout(55, size_spread=0.05), stain=Stain(0.1), optics=Optics(1.5)
    )


@pytest.fixture(scope="module")
def images(tmp_path_factory, like_gudla):
    folder = tmp_path_factory.mktemp("my images")
    tifffile.imwrite(folder / "well A1.tif", like_gudla.as_uint16())
    imageio.imwrite(folder / "blank.png", np.random.default_rng(0).poisson(20, (200, 200)).astype(np.uint8))
    tifffile.imwrite(folder / "earlier_labels.tiff", like_gudla.labels)
    (folder / "notes.txt").write_text("not an image")
    return folder


def test_every_pipeline_is_tested_and_annotated():
    load_plugins()
    assert {path.stem for path in PIPELINES.glob("*.cppipe")} == {*FIELD_PIPELINES, *STACK_PIPELINES, *PAIRED}
    for path in PIPELINES.glob("*.cppipe"):
        pipeline = Pipeline()
        pipeline.load(str(path))
        assert len(pipeline.modules()) == path.read_text().count("[module_num:")
        for module in pipeline.modules():
            assert module.notes
            if module.module_num > 4 and path.stem not in PAIRED:  # their metadata needs Java
                module.test_valid(pipeline)


@pytest.mark.parametrize("name", FIELD_PIPELINES)
def test_pipeline_writes_labels_outlines_and_tables(name, images, like_gudla, tmp_path):
    least_f1, function = FIELD_PIPELINES[name]
    run_pipeline(PIPELINES / f"{name}.cppipe", images, tmp_path)
    labels = tifffile.imread(tmp_path / "well A1_labels.tiff")
    assert compare_segmentations(like_gudla.labels, labels).f1() > least_f1
    if function:
        np.testing.assert_array_equal(labels, function(like_gudla.as_uint16()).labels)
    assert not tifffile.imread(tmp_path / "blank_labels.tiff").any()
    picture = imageio.imread(tmp_path / "well A1_outlines.png")
    outlines = np.ptp(picture, axis=-1) > 0
    assert outlines.any()
    assert labels[outlines].all()
    counts = {row["FileName_DNA"]: int(row["Count_Nuclei"]) for row in rows(tmp_path / "Image.csv")}
    assert counts == {"blank.png": 0, "well A1.tif": labels.max()}
    assert len(rows(tmp_path / "Nuclei.csv")) == labels.max()


@pytest.mark.parametrize("name", STACK_PIPELINES)
def test_stack_pipeline_writes_labels_outlines_and_tables(name, stack, tmp_path):
    least_f1, function = STACK_PIPELINES[name]
    images, results, pixels = tmp_path / "in", tmp_path / "out", stack.as_uint16()
    images.mkdir()
    for stem, slices in {
        "whole": pixels,
        "two": pixels[10:12],
        "one": pixels[10:11],
        "flat": 0 * pixels,
    }.items():
        tifffile.imwrite(images / f"{stem}.tif", slices, photometric="minisblack")
    run_pipeline(with_spacing(PIPELINES / f"{name}.cppipe", SPACING, tmp_path), images, results)
    labels = tifffile.imread(results / "whole_labels.tiff")
    assert compare_segmentations(stack.labels, labels).f1() > least_f1
    if function:
        np.testing.assert_array_equal(labels, function(pixels, spacing=SPACING).labels)
    assert tifffile.imread(results / "whole_outlines.tiff").shape == (*labels.shape, 3)
    counts = {row["FileName_DNA"]: int(row["Count_Nuclei"]) for row in rows(results / "Image.csv")}
    assert (counts["whole.tif"], counts["flat.tif"]) == (labels.max(), 0)
    assert min(counts["one.tif"], counts["two.tif"]) > 3
    assert len(rows(results / "Nuclei.csv")) == sum(counts.values())


@pytest.mark.parametrize("ndim", [2, 3])
def test_accuracy_pipeline_pairs_images_with_labels_by_name(field, stack, ndim, tmp_path):
    sample, spacing = ((field, None), (stack, SPACING))[ndim - 2]
    pairs = {
        ("a.tif", "a_truth.tif"): (sample.as_uint16(), 3 * sample.labels),
        ("images/b.tif", "labels/b.TIFF"): (sample.as_uint16()[..., :90], sample.labels[..., :90]),
        ("other/a.tif", "other/a_truth.tif"): (sample.as_uint16()[..., 60:], sample.labels[..., 60:]),
        ("images/empty.tif", "labels/empty.tif"): (0 * sample.as_uint16(), 0 * sample.labels),
    }
    for names, arrays in pairs.items():
        for name, pixels in zip(names, arrays):
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(tmp_path / "in" / name, pixels.astype(np.uint16))
    pipeline = with_spacing(PIPELINES / f"accuracy_{ndim}d.cppipe", SPACING, tmp_path)
    run_pipeline(pipeline, tmp_path / "in", tmp_path / "out")
    expected = [
        compare_segmentations(truth, identify_nuclei(image, spacing=spacing).labels, spacing=spacing)
        for image, truth in pairs.values()
    ]
    images = rows(tmp_path / "out" / "Image.csv")
    assert sorted(float(row["Accuracy_Fmean_Nuclei_Truth"]) for row in images) == pytest.approx(
        sorted(e.fmean for e in expected)
    )
    assert float(images[0]["Accuracy_MeanRMSD_Nuclei_Truth"]) == pytest.approx(expected[0].mean_rmsd)
    run = {row["Key"]: row["Value"] for row in rows(tmp_path / "out" / "Experiment.csv")}
    assert float(run["Accuracy_Fmean_Nuclei_Truth"]) == pytest.approx(pooled_fmean(expected))


def test_an_impossible_setting_stops_the_run_with_its_cause(images, tmp_path):
    text = (PIPELINES / "gudla2008.cppipe").read_text()
    (tmp_path / "wrong.cppipe").write_text(text.replace("Number of iterations:15", "Number of iterations:0"))
    with pytest.raises(PipelineError, match="number of iterations must be"):
        run_pipeline(tmp_path / "wrong.cppipe", images, tmp_path / "out")


def test_a_folder_without_images_is_an_error(tmp_path):
    with pytest.raises(PipelineError, match="did not finish"):
        run_pipeline(PIPELINES / "multiscale_2d.cppipe", tmp_path, tmp_path / "out")
