"""The saved pipelines, run by the cellprofiler command."""

import csv

import imageio.v2 as imageio
import numpy as np
import pytest
import tifffile

from nucseg import PIPELINES
from nucseg.headless import PipelineError, run_pipeline
from nucseg.workbench import Pipeline, load_plugins
from nucseg_algos import compare_segmentations, segment_multiscale
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field

# The least F50, and the function that must give the same labels.
FIELD_PIPELINES = {"multiscale_2d": (0.9, segment_multiscale), "gudla2008": (0.6, None)}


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
    assert {path.stem for path in PIPELINES.glob("*.cppipe")} == {*FIELD_PIPELINES}
    for path in PIPELINES.glob("*.cppipe"):
        pipeline = Pipeline()
        pipeline.load(str(path))
        assert len(pipeline.modules()) == path.read_text().count("[module_num:")
        for module in pipeline.modules():
            assert module.notes
            if module.module_num > 4:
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


def test_an_impossible_setting_stops_the_run_with_its_cause(images, tmp_path):
    text = (PIPELINES / "gudla2008.cppipe").read_text()
    (tmp_path / "wrong.cppipe").write_text(text.replace("Number of iterations:15", "Number of iterations:0"))
    with pytest.raises(PipelineError, match="number of iterations must be"):
        run_pipeline(tmp_path / "wrong.cppipe", images, tmp_path / "out")


def test_a_folder_without_images_is_an_error(tmp_path):
    with pytest.raises(PipelineError, match="did not finish"):
        run_pipeline(PIPELINES / "multiscale_2d.cppipe", tmp_path, tmp_path / "out")
