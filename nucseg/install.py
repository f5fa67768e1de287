"""Copy the plugins, with the package behind them, into a CellProfiler plugins folder."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

import nucseg_algos

from . import PIPELINES, PLUGINS

PIPELINE_FOLDER = "nucseg_pipelines"
_RECORD = "nucseg_files.json"


class InstallError(OSError):
    pass


def shipped_files() -> dict[str, Path]:
    """Each file, by its path in a plugins folder."""
    package = Path(nucseg_algos.__file__).parent
    files = {path.name: path for path in PLUGINS.glob("*.py")}
    files.update({f"{PIPELINE_FOLDER}/{path.name}": path for path in PIPELINES.glob("*.cppipe")})
    for path in [*package.rglob("*.py"), *package.rglob("*.npz")]:
        files[path.relative_to(package.parent).as_posix()] = path
    return dict(sorted(files.items()))


def install(folder: Path) -> int:
    """Replace an earlier nucseg, and return the number of files. Anyone else's file stops it beforehand."""
    contents = {name: path.read_bytes() for name, path in shipped_files().items()}
    digests, earlier = {name: _digest(content) for name, content in contents.items()}, _read_record(folder)
    present = {
        name: _digest((folder / name).read_bytes())
        for name in {*digests, *earlier}
        if (folder / name).exists()
    }
    foreign = sorted(
        name for name in digests if present.get(name) not in (None, digests[name], earlier.get(name))
    )
    if foreign:
        raise InstallError(
            f"Nothing was installed: these files in {folder} are not nucseg's own, or have been edited. "
            "Move or rename them, and try again.\n  " + "\n  ".join(foreign)
        )
    for name, content in contents.items():
        if present.get(name) != digests[name]:
            _write(folder / name, content)
    for name in earlier.keys() - digests.keys():
        if present.get(name) == earlier[name]:
            (folder / name).unlink()
    _write(folder / _RECORD, json.dumps(digests, indent=1).encode())
    return len(contents)


def _read_record(folder: Path) -> dict[str, str]:
    """What an earlier installation wrote, with each file's digest."""
    if not (folder / _RECORD).exists():
        return {}
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        return {
            name: digest
            for name, digest in record.items()
            if folder.resolve() in (folder / name).resolve().parents
        }
    except (ValueError, AttributeError) as error:
        raise InstallError(f"{folder / _RECORD} is damaged. Delete it, and try again.") from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, so that an interrupted installation can be run again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.nucseg-partial")
    partial.write_bytes(content)
    partial.replace(path)
