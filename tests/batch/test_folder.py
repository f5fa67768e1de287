"""What the results folder lets a run do, and what it refuses."""

import contextlib
import os
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nucseg.batch.folder import open_results
from nucseg.batch.job import BatchError, file_digest, stamp, unit_name
from nucseg.batch.stage import FILES, new_stage, seal


def plan(folder, names="abc", fingerprint="first"):
    for name in (name for name in names if not (folder / name).exists()):
        (folder / name).write_text(name)
    sets = [{"number": number, "name": name, "identity": name} for number, name in enumerate(names, 1)]
    units = [{"sets": [each]} for each in sets]
    return {"fingerprint": fingerprint, "units": units, "saved": [f"sub/{name}.out" for name in names]}


def run(folder, **changes):
    """Return the names that were worked on."""
    with open_results(folder / "out") as results:
        pending = results.pending(plan(folder, **changes))
        for unit in pending:
            (each,), stage = unit["sets"], new_stage(results.scratch)
            source = folder / each["name"]
            (stage / FILES / "sub").mkdir()
            (stage / FILES / "sub" / f"{source.name}.out").write_text(source.read_text())
            sources = {str(source): {"stamp": stamp(source), "digest": file_digest(source)}}
            results.commit(unit_name(unit), seal(stage, [each["identity"]], sources, [each]))
        stage = new_stage(results.scratch)
        (stage / FILES / "table").write_text(" ".join(sorted(filter(str.isdigit, results.outcomes))))
        results.commit("tables", seal(stage))
    return "".join(unit["sets"][0]["name"] for unit in pending)


@given(st.lists(st.integers(0, 14), max_size=4))
def test_a_run_cut_off_at_any_step_resumes_whole(cuts):
    with tempfile.TemporaryDirectory() as name:
        folder, rename, steps = Path(name), os.rename, []

        def failing(source, target):
            if not steps:
                raise KeyboardInterrupt
            rename(source, steps.pop() and target)

        for cut in cuts:
            steps[:] = [True] * cut
            renaming = mock.patch.object(Path, "rename", failing)
            with renaming, contextlib.suppress(KeyboardInterrupt):
                run(folder)
        run(folder)
        assert [path.read_text() for path in sorted(folder.glob("out/sub/*"))] == ["a", "b", "c"]
        assert (folder / "out/table").read_text() == "1 2 3"


def test_only_new_images_and_lost_files_are_worked_on(tmp_path):
    assert run(tmp_path) == "abc"
    (tmp_path / "a").write_text("a")
    (tmp_path / "out/sub/b.out").unlink()
    assert run(tmp_path, names="abcd") == "bd"
    assert run(tmp_path, names="abcd") == ""


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"fingerprint": "second"}, "another pipeline"),
        ({"names": "ac"}, "another list of images"),
        ({"names": "zabc"}, "another list of images"),
    ],
)
def test_results_never_mix(changes, cause, tmp_path):
    run(tmp_path)
    with pytest.raises(BatchError, match=cause):
        run(tmp_path, **changes)
    assert run(tmp_path) == ""


def test_a_changed_image_is_noticed_though_it_keeps_its_size_and_date(tmp_path):
    run(tmp_path)
    before = (tmp_path / "b").stat()
    while stamp(tmp_path / "b")[-1] == before.st_ctime_ns:  # the file system's clock is coarse
        (tmp_path / "b").write_text("x")
    os.utime(tmp_path / "b", ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(BatchError, match="b has changed"):
        run(tmp_path)


@pytest.mark.parametrize(("name", "after_a_run"), [("sub/b.out", False), ("table", False), ("table", True)])
def test_files_of_others_and_edited_ones_are_never_overwritten(name, after_a_run, tmp_path):
    if after_a_run:
        run(tmp_path)
    (tmp_path / "out/sub").mkdir(parents=True, exist_ok=True)
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(BatchError, match="is in the way"):
        run(tmp_path)
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_two_runs_cannot_share_a_folder(tmp_path):
    with open_results(tmp_path / "out") as first:
        with pytest.raises(BatchError, match="Another run"):
            run(tmp_path)
        assert first.scratch.exists()
