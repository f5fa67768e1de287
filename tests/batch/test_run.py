"""`nucseg run`, with real CellProfiler and real Dask."""

import os
import re
import signal
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
import tifffile

from nucseg import PIPELINES
from nucseg.embedded import Pipeline, load_plugins, make_module, set_values
from nucseg.headless import run_pipeline
from nucseg.samples import write_fish_samples
from nucseg_algos import identify_nuclei
from nucseg_algos.simulation import Layout
from tests.batch.commands import database, finish, run, start, table, wait_until, write_fields
from tests.shapes import SPACING


@pytest.fixture
def scheduler(tmp_path):
    """Its address, and two workers in processes of their own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    dask = [sys.executable, "-m", "dask"]
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *local]
    commands = [[*dask, "scheduler", "--host", address, *local], worker, worker]
    processes = [subprocess.Popen(each, cwd=tmp_path, stderr=subprocess.DEVNULL) for each in commands]
    yield address, processes[1:]
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_writes_the_tables_of_a_plain_run(scheduler, tmp_path):
    (address, workers), images, out = scheduler, tmp_path / "in", tmp_path / "out"
    write_fish_samples(images, 6, (200, 240), Layout(40, coverage=0.25))
    process = start("fish_positions_2d", images, out, "--scheduler", address)
    victim = psutil.Process(workers[0].pid)
    wait_until(lambda: len(list(out.glob("*_outlines.png"))) > 1 and victim.children(), process)
    orphan = victim.children()[0]
    victim.kill()
    status, output = finish(process)
    assert status == 0, output
    assert not psutil.Process(workers[1].pid).children()
    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE

    run_pipeline(PIPELINES / "fish_positions_2d.cppipe", images, tmp_path / "plain")
    names = {path.name for path in (tmp_path / "plain").iterdir()} - {"cellprofiler.log"}
    assert {path.name for path in out.iterdir()} == {*names, "report.html", ".nucseg"}
    assert {"Image.csv", "SpotPositions_Tests.csv"} < names
    for name in names:
        read = table if name == "Image.csv" else lambda path: path.read_bytes()
        assert read(out / name) == read(tmp_path / "plain" / name), name


def test_an_interrupted_run_resumes_and_a_broken_image_costs_only_itself(tmp_path):
    images, out = tmp_path / "in é", tmp_path / "in é" / "results"
    names = [f"{plate}/{well:02}.tif" for plate in "ab" for well in range(10)]
    broken = images / "a" / "05 <script>.tif"
    write_fields(images, names)
    broken.write_text("not an image")
    arguments = ["nuclei_2d", images, out, "--workers", "2"]

    process = start(*arguments)
    wait_until(lambda: len(list(out.glob("*/*_labels.tiff"))) > 2, process)
    command = psutil.Process(process.pid)
    assert {each.laddr.ip for each in command.connections() if each.status == "LISTEN"} <= {"127.0.0.1"}
    engines = command.children()
    assert [each.environ()["OPENBLAS_NUM_THREADS"] for each in engines] == ["1", "1"]
    process.send_signal(signal.SIGINT)
    assert finish(process)[0] == 130
    assert not any(each.is_running() for each in engines)
    early = {path: path.stat().st_mtime_ns for path in out.glob("*/*_labels.tiff")}
    assert len(early) < len(names)

    process = start(*arguments)
    wait_until(lambda: len(list(out.glob("*/*_labels.tiff"))) > len(early), process)
    psutil.Process(process.pid).children()[0].kill()
    status, output = finish(process)
    assert status == 1
    assert "FAILED  a/05 <script>.tif: NamesAndTypes: Could not load the file as an image" in output
    assert {path: path.stat().st_mtime_ns for path in early} == early
    rows = table(out / "Image.csv")
    assert [int(row["ImageNumber"]) for row in rows] == [number for number in range(1, 22) if number != 6]
    for row, name in zip(rows, names):
        expected = identify_nuclei(tifffile.imread(images / name)).labels
        np.testing.assert_array_equal(tifffile.imread(out / name.replace(".tif", "_labels.tiff")), expected)
        assert int(row["Count_Nuclei"]) == expected.max()
    assert len(table(out / "Nuclei.csv")) == sum(int(row["Count_Nuclei"]) for row in rows)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "a/05 &lt;script&gt;.tif" in page
    assert page.count("data:image/jpeg") == len(names)

    broken.write_bytes((images / names[0]).read_bytes())
    assert run(*arguments)[0] == 0
    assert len(table(out / "Image.csv")) == 21


@pytest.mark.parametrize("tables", ["One table per object type", "Single object table"])
def test_groups_stay_whole_for_tracking_and_sqlite(tables, tmp_path):
    load_plugins()
    pipeline, images = Pipeline(), tmp_path / "in"
    pipeline.load(str(PIPELINES / "nuclei_2d.cppipe"))
    _, metadata, _, groups, *_, export = pipeline.modules()
    set_values(metadata, {"wants_metadata": True, "extraction_methods__0__file_regexp": r"_(?P<Movie>\w)"})
    set_values(groups, {"wants_groups": True, "grouping_metadata__0__metadata_choice": "Movie"})
    set_values(export, {"wants_everything": True, "add_metadata": True, "wants_aggregate_means": True})
    set_values(pipeline.modules()[6], {"update_file_names": True})
    for module in (
        make_module("TrackObjects", object_name="Nuclei"),
        make_module(
            "ExportToDatabase", db_type="SQLite", separate_object_tables=tables, location_object="Nuclei"
        ),
    ):
        module.set_module_num(len(pipeline.modules()))
        pipeline.add_module(module)
    with (tmp_path / "track.cppipe").open("w") as file:
        pipeline.dump(file, save_image_plane_details=False)
    write_fields(images, [f"{frame}_{movie}.tif" for frame in range(3) for movie in "abc"])

    run_pipeline(tmp_path / "track.cppipe", images, tmp_path / "out")
    (tmp_path / "out").rename(tmp_path / "plain")
    status, output = run(tmp_path / "track.cppipe", images, tmp_path / "out", "--workers", "2")
    assert status == 0, output

    def contents(folder):
        experiment = [row for row in table(folder / "Experiment.csv") if "Timestamp" not in row["Key"]]
        return [
            database(folder / "DefaultDB.db"),
            experiment,
            *(table(folder / f"{name}.csv") for name in ("Image", "Nuclei")),
        ]

    assert all(contents(tmp_path / "plain"))
    assert contents(tmp_path / "out") == contents(tmp_path / "plain")


def test_broken_and_oversized_images_spare_a_group_that_is_read_beforehand(tmp_path):
    load_plugins()
    pipeline = Pipeline()
    pipeline.load(str(PIPELINES / "nuclei_2d.cppipe"))
    labels, rescale, _, save = pipeline.modules()[6:10]
    labels.enabled = False  # it would save twice
    set_values(rescale, {"wants_automatic_high": "Maximum of all images"})
    set_values(save, {"when_to_save": "Last cycle"})
    with (tmp_path / "all.cppipe").open("w") as file:
        pipeline.dump(file, save_image_plane_details=False)
    write_fields(tmp_path / "in", ["a.tif", "c.tif"])
    (tmp_path / "in" / "b.tif").write_text("not an image")
    tifffile.imwrite(tmp_path / "in" / "huge.tif", shape=(46_000,) * 2, dtype=np.uint8)  # a sparse file
    status, output = run(tmp_path / "all.cppipe", tmp_path / "in", tmp_path / "out", "--workers", "1")
    assert (status, output.count("FAILED")) == (1, 2), output
    assert re.search("FAILED  huge.tif: .*over the limit", output)
    assert [row["FileName_DNA"] for row in table(tmp_path / "out" / "Image.csv")] == ["a.tif", "c.tif"]
    assert [path.name for path in tmp_path.glob("out/*.png")] == ["c_outlines.png"]


def test_a_table_from_a_spreadsheet_lists_stacks(stack, tmp_path):
    (tmp_path / "in").mkdir()
    tifffile.imwrite(tmp_path / "in" / "é.tif", stack.as_uint16())
    lines = [
        "My plate;;",
        "FileName_DNA;PathName_DNA;Metadata_Well",
        "é.tif ;in;A01",
        "gone.tif;in;A02",
        ";;",
    ]
    text = ";\r\n".join(lines) + ";"
    (tmp_path / "list.csv").write_bytes(text.encode("utf-8-sig"))
    status, output = run("nuclei_3d", tmp_path / "list.csv", tmp_path / "out", "--spacing", *SPACING)
    assert status == 1
    assert "FAILED  gone.tif: " in output
    expected = identify_nuclei(stack.as_uint16(), spacing=SPACING).labels
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out" / "é_labels.tiff"), expected)
    assert [row["Metadata_Well"] for row in table(tmp_path / "out" / "Image.csv")] == ["A01"]


def test_a_missing_module_or_an_empty_folder_is_refused(tmp_path):
    (tmp_path / "in").mkdir()
    text = (PIPELINES / "nuclei_2d.cppipe").read_text().replace("\nRescaleIntensity:", "\nRunSomething:")
    (tmp_path / "other.cppipe").write_text(text, encoding="utf-8-sig")
    causes = {tmp_path / "other.cppipe": "cannot load the module RunSomething", "nuclei_2d": "No images were"}
    processes = [
        start(pipeline, tmp_path / "in", tmp_path / str(place), "--workers", "1")
        for place, pipeline in enumerate(causes)
    ]
    for (status, output), cause in zip(map(finish, processes), causes.values()):
        assert status == 2
        assert cause in output


def test_a_run_resumes_after_a_full_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", disk]
    if sys.platform != "linux" or os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        write_fields(tmp_path / "in", [f"{number:02}.tif" for number in range(12)])
        (disk / "filler").write_bytes(bytes(2_600_000))
        arguments = ["nuclei_2d", tmp_path / "in", disk / "out", "--workers", "1"]
        status, output = run(*arguments)
        assert status == 2
        assert "Make room" in output
        assert 0 < len(list(disk.glob("out/*_labels.tiff"))) < 12
        (disk / "filler").unlink()
        assert run(*arguments)[0] == 0
        counts = [tifffile.imread(path).max() for path in sorted(disk.glob("out/*_labels.tiff"))]
        assert [int(row["Count_Nuclei"]) for row in table(disk / "out/Image.csv")] == counts
        assert len(table(disk / "out/Nuclei.csv")) == sum(counts)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
