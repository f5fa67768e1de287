import subprocess
import sys
from pathlib import Path


def test_missing_prerequisites_are_named_with_their_commands(tmp_path):
    script = Path(__file__).parents[2] / "tools" / "make_env.py"
    result = subprocess.run(
        [sys.executable, script], env={"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert result.returncode == 1
    compiler, java = result.stderr.splitlines()[1:3]
    assert "C compiler" in compiler
    assert "JDK" in java
    assert "install" in compiler
    assert "install" in java
