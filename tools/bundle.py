"""Write dist/nucseg-plugins.zip, the one folder that a biologist installs: `make bundle`."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from nucseg.install import install
from nucseg.samples import write_fish_samples, write_sample_fields, write_sample_stack

ROOT = Path(__file__).resolve().parent.parent
NAME = "nucseg-plugins"


def write_bundle(folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch, NAME)
        install(top)
        write_sample_fields(top / "nucseg_samples" / "images")
        write_sample_stack(top / "nucseg_samples" / "stacks")
        write_fish_samples(top / "nucseg_samples" / "fish", fields=2)
        shutil.copy(ROOT / "docs" / "guide.txt", top / "nucseg_START_HERE.txt")
        shutil.copy(ROOT / "LICENSE", top / "nucseg_LICENSE.txt")
        return Path(shutil.make_archive(str(folder / NAME), "zip", scratch))


if __name__ == "__main__":
    print(f"Wrote {write_bundle(Path(sys.argv[1]))}")
