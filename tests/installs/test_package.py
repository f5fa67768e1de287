"""The package, installed outside the checkout."""

import shutil
import subprocess

import pytest

from nucseg.install import shipped_files
from tests.bundled import ROOT

UV = ROOT / ".venv-uv/bin/uv"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_delivers_every_file(source, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    tracked = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in filter(lambda name: (ROOT / name).exists(), tracked.splitlines()):
        (tmp_path / "copy" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "copy" / name)
    if source == "wheel":
        run(UV, "build", "--quiet", "--wheel", "--out-dir", "dist", "copy")
        package = next(tmp_path.glob("dist/nucseg-*.whl"))
    else:
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
            run("git", "-C", "copy", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words)
        package = f"git+{(tmp_path / 'copy').as_uri()}"
    run(UV, "venv", "--quiet", "--python", ROOT / ".venv-current/bin/python", "env")
    run(UV, "pip", "install", "--quiet", "--python", "env", package)
    run("env/bin/nucseg", "install", "my plugins")
    for name, path in shipped_files().items():
        assert (tmp_path / "my plugins" / name).read_bytes() == path.read_bytes()
