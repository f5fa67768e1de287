"""Image files as people bring them, through every segmenter's pipeline in real CellProfiler."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from nucseg import PIPELINES
from nucseg.embedded import Pipeline, Workspace, load_plugins
from nucseg.headless import PipelineError, run_pipeline
from nucseg.workbench import Workbench
from nucseg_algos import compare_segmentations
from tests.batch.commands import run, table
from tests.conditions import FLAWS, plain_specimen
from tests.shapes import SPACING


def write_files(folder, image):
    """Return the files with the plain nuclei, those with none, and the refused ones with their causes."""
    folder.mkdir()
    axes, small = "ZYX"[-image.ndim :], (image / image.max() * 255).astype(np.uint8)
    stains = np.stack([small, small[..., ::-1], 0 * small], -1)
    same = {
        "plain.tif": (image, {}),
        "8 bits.tif": (small, {}),
        "offset.tif": (image + np.uint16(32768), {}),
        "negative.tif": (image.astype(np.int16) - 1000, {}),
        "large floats.tif": (image * np.float32(1e5) - 1e8, {}),
        "small floats.tif": (image * np.float32(1e-9), {}),
        "doubles.tif": (image / 7, {}),
        "big-endian.tif": (image, {"byteorder": ">"}),
        "grey as RGB.tif": (np.stack([small] * 3, -1), {"photometric": "rgb"}),
        "blue.tif": (np.stack([0 * small, 0 * small, small], -1), {"photometric": "rgb"}),
        "compressed.tiff": (image, {"compression": "zlib", "tile": (64, 64)}),
        "ImageJ.tif": (image, {"imagej": True, "metadata": {"axes": axes}}),
        "open.ome.tif": (image, {"metadata": {"axes": axes}}),
        "UPPER.TIF": (image, {}),
        "hot pixels.tif": (FLAWS["hot pixels"](image).image, {}),
    }
    empty = {
        "flat.tif": (0 * image + 7, {}),
        "noise.tif": (np.random.default_rng(0).poisson(200, image.shape).astype(np.uint16), {}),
        "one pixel.tif": (np.ones((1,) * image.ndim, np.uint16), {}),
    }
    channels = {"imagej": True, "metadata": {"axes": axes.replace("Y", "CY")}}
    bad = {
        "colour.tif": (stains, {"photometric": "rgb"}, "ColorToGray"),
        "channels.tif": (np.moveaxis(stains[..., :2], -1, -3), channels, "ColorToGray"),
        "NaN.tif": (np.where(small > 200, np.float32("nan"), small), {}, "NaN or infinite"),
        "dimensions.tif": (np.stack([image] * 5), {}, "Use a 3D pipeline")
        if image.ndim == 2
        else (image[0], {}, "Use a 2D pipeline"),
    }
    for name, (pixels, options, *_) in {**same, **empty, **bad}.items():
        tifffile.imwrite(folder / name, pixels, **options)
    causes = {name: cause for name, (*_, cause) in bad.items()}
    if image.ndim == 3:
        return list(same), list(empty), causes
    Image.fromarray(small).convert("RGBA").save(folder / "transparent.PNG")
    Image.fromarray(same["blue.tif"][0]).save(folder / "lossy.jpg", quality=95)
    Image.fromarray(stains).save(folder / "merge.png")
    Image.fromarray(same["blue.tif"][0]).save(folder / "LZW.tif", compression="tiff_lzw")
    Image.fromarray(stains).save(folder / "LZW merge.tif", compression="tiff_lzw")
    with tifffile.TiffWriter(folder / "pages.tif") as file:
        for _ in range(2):
            file.write(image)
    causes.update(
        {"merge.png": "ColorToGray", "LZW merge.tif": "ColorToGray", "pages.tif": "Use a 3D pipeline"}
    )
    return [*same, "transparent.PNG", "lossy.jpg", "LZW.tif"], list(empty), causes


@pytest.mark.parametrize("name", ["nuclei_2d", "multiscale_2d", "nuclei_3d", "gradient_distance_3d"])
def test_each_file_gives_the_plain_nuclei_or_none_or_a_clear_error(name, tmp_path):
    stacks, out = "3d" in name, tmp_path / "out"
    image = plain_specimen(2 + stacks).as_uint16()[..., : 110 if stacks else 250]
    same, empty, causes = write_files(tmp_path / "in", image)
    output = run(name, tmp_path / "in", out, "--workers", "2", *["--spacing", *SPACING] * stacks)[1]

    failures = dict(
        line.split("FAILED  ")[1].split(": ", 1) for line in output.splitlines() if "FAILED" in line
    )
    assert {
        file: causes[file] if causes.get(file, "?") in cause else cause for file, cause in failures.items()
    } == causes
    rows = {row["FileName_DNA"]: row for row in table(out / "Image.csv")}
    assert {file: rows[file]["Count_Nuclei"] for file in empty} == dict.fromkeys(empty, "0")
    assert all(rows[file][column] for file in empty for column, value in rows["plain.tif"].items() if value)
    labels = {file: tifffile.imread(out / f"{file.rsplit('.', 1)[0]}_labels.tiff") for file in same}
    assert labels["plain.tif"].max() > 15
    assert [
        file for file in same if compare_segmentations(labels["plain.tif"], labels[file]).f1() < 0.95
    ] == []


@pytest.mark.parametrize(("name", "shape"), [("nuclei_2d", (46_000,) * 2), ("nuclei_3d", (30, 9000, 9000))])
def test_a_file_past_the_size_limit_is_refused_unread(name, shape, tmp_path):
    (tmp_path / "in").mkdir()
    tifffile.imwrite(tmp_path / "in" / "huge.tif", shape=shape, dtype=np.uint8)  # a sparse file
    with pytest.raises(PipelineError, match="over the limit"):
        run_pipeline(PIPELINES / f"{name}.cppipe", tmp_path / "in", tmp_path / "out")


@pytest.mark.parametrize("name", ["nuclei_2d", "nuclei_3d"])
def test_labels_past_65535_reach_the_saved_file(name, tmp_path):
    load_plugins()
    from _nucseg_module import add_objects

    pipeline, bench = Pipeline(), Workbench(SPACING if "3d" in name else None)
    pipeline.load(str(PIPELINES / f"{name}.cppipe"))
    labels = np.arange(90_000, dtype=np.int32).reshape((10, 100, 90) if "3d" in name else (300, 300))
    bench.add_image("DNA", labels > 0)
    bench.measurements["Image", "FileName_DNA"] = "a.tif"
    workspace = Workspace(bench.pipeline, None, bench.images, bench.objects, bench.measurements, None)
    add_objects(workspace, "Nuclei", labels, bench.images.get_image("DNA"))
    convert, save = pipeline.modules()[5:7]
    save.pathname.value = f"Elsewhere...|{tmp_path}"
    bench.run(convert, save)
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "a_labels.tiff"), labels)
    assert bench.measured("Image", "Count_Nuclei") == 89_999
