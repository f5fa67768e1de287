import subprocess
import sys

import pytest

from nucseg import install


def test_other_plugins_are_left_alone_and_old_files_go(tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text("theirs")
    earlier = {"identifynuclei.py": tmp_path / "theirs.py", "_nucseg_old.py": tmp_path / "theirs.py"}
    with monkeypatch.context() as patch:
        patch.setattr(install, "shipped_files", lambda: earlier)
        install.install(tmp_path)
    install.install(tmp_path)
    assert (tmp_path / "theirs.py").read_text() == "theirs"
    assert not (tmp_path / "_nucseg_old.py").exists()
    assert "class IdentifyNuclei" in (tmp_path / "identifynuclei.py").read_text()


def test_an_edited_file_stops_the_installation(tmp_path):
    install.install(tmp_path)
    edited = tmp_path / install.PIPELINE_FOLDER / "nuclei_2d.cppipe"
    edited.write_text("mine")
    (tmp_path / "identifynuclei.py").unlink()
    with pytest.raises(install.InstallError, match=r"nuclei_2d\.cppipe"):
        install.install(tmp_path)
    assert edited.read_text() == "mine"
    assert not (tmp_path / "identifynuclei.py").exists()


def test_a_missing_cellprofiler_is_named():
    command = [sys.executable, "-m", "nucseg", "doctor", "--cellprofiler", "no such program"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "no such program was not found" in result.stderr) == (2, True)
