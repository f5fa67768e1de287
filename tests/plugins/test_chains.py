"""Every module that makes objects, with the stock modules that follow it in real work."""

import sqlite3

import pytest
import tifffile

from nucseg import PIPELINES
from nucseg.embedded import Pipeline, load_plugins, make_module
from nucseg.headless import run_pipeline
from tests.pipelines.test_headless import rows
from tests.saved import with_spacing
from tests.shapes import SPACING


def followers(stacks):
    intensity = make_module("MeasureObjectIntensity", images_list="DNA", objects_list="Nuclei")
    kept = make_module(
        "FilterObjects",
        x_name="Nuclei",
        y_name="Kept",
        measurements__0__measurement="Intensity_MeanIntensity_DNA",
    )
    modules = [
        intensity,
        kept,
        make_module("MeasureSegmentationAccuracy", x_name="Nuclei", true_name="Kept"),
        make_module("MeasureSpotPositions", x_name="Nuclei", sets__0__name="Kept"),
    ]
    if not stacks:  # these two are 2D only
        modules.append(
            make_module("IdentifySecondaryObjects", x_name="Nuclei", y_name="Cells", image_name="DNA")
        )
        modules.append(make_module("TrackObjects", object_name="Nuclei"))
    names = {
        "db_type": "SQLite",
        "want_table_prefix": False,
        "separate_object_tables": "One table per object type",
    }
    return [*modules, make_module("ExportToDatabase", **names)]


@pytest.mark.parametrize("name", ["nuclei_2d", "multiscale_2d", "nuclei_3d", "gradient_distance_3d"])
def test_stock_modules_follow_ours(name, field, stack, tmp_path):
    """The shipped pipelines already end in SaveImages and ExportToSpreadsheet."""
    load_plugins()
    pipeline, stacks = Pipeline(), "3d" in name
    pipeline.load(str(with_spacing(PIPELINES / f"{name}.cppipe", SPACING, tmp_path)))
    for module in followers(stacks):
        module.set_module_num(len(pipeline.modules()))
        pipeline.add_module(module)
    with (tmp_path / "chain.cppipe").open("w") as file:
        pipeline.dump(file, save_image_plane_details=False)
    (tmp_path / "in").mkdir()
    pixels = (stack if stacks else field).as_uint16()
    for stem, image in {"a": pixels, "b": pixels, "empty": 0 * pixels}.items():
        tifffile.imwrite(tmp_path / "in" / f"{stem}.tif", image)
    run_pipeline(tmp_path / "chain.cppipe", tmp_path / "in", tmp_path / "out")

    nuclei, images = rows(tmp_path / "out" / "Nuclei.csv"), rows(tmp_path / "out" / "Image.csv")
    count = int(images[0]["Count_Nuclei"])
    assert len(nuclei) == 2 * count == 2 * float(images[0]["Count_Kept"]) > 20
    assert [float(row["Accuracy_F1_Nuclei_Kept"]) for row in images] == [1, 1, 1]
    if not stacks:
        assert float(images[0]["Count_Cells"]) == count
        tracks = [row["TrackObjects_Label_50"] for row in nuclei]
        assert tracks[:count] == tracks[count:]
    database = sqlite3.connect(tmp_path / "out" / "DefaultDB.db")
    stored = database.execute(
        "select Nuclei_Intensity_MeanIntensity_DNA, Nuclei_Position_Count_Kept from Per_Nuclei"
    )
    expected = [
        (float(row["Intensity_MeanIntensity_DNA"]), float(row["Position_Count_Kept"])) for row in nuclei
    ]
    assert stored.fetchall() == [pytest.approx(row) for row in expected]
