"""What the command, the Dask workers and their CellProfiler processes tell each other."""

from __future__ import annotations

import errno
import functools
import hashlib
import os
from pathlib import Path
from typing import NamedTuple, TypedDict

STATE = ".nucseg"  # the folder, in the results, that makes a run resumable
PICTURES = 24  # the most that the report shows


class BatchError(Exception):
    """The run cannot start or go on. What is finished is kept."""


class Job(NamedTuple):
    """Paths are absolute, and the same for every worker."""

    pipeline: str
    images: str
    out: str
    spacing: list[float] | None
    plugins: str
    scratch: str
    """For this attempt alone."""


class ImageSet(TypedDict):
    number: int
    name: str
    files: list[str]
    identity: str
    """A digest of its files' names and its metadata."""
    subfolders: dict[str, str]
    """By module number, what keeps its saved files apart from those of others."""
    refusal: str | None
    """Why it must not be loaded."""


class Unit(TypedDict):
    """Image sets that one process must analyse in order: a single one, or a whole group."""

    sets: list[ImageSet]
    grouping: dict[str, str]


class Plan(TypedDict):
    fingerprint: str
    units: list[Unit]
    saved: list[str]
    """The names of the files that are known to be written, relative to the results."""
    notes: list[str]


class Summary(TypedDict):
    number: int
    name: str
    counts: dict[str, int]
    doubtful: float | None
    quality: float | None


class Failure(TypedDict):
    number: int
    name: str
    cause: str


class Source(TypedDict):
    stamp: list[int]
    digest: str


class Outcome(TypedDict):
    identities: list[str]
    sources: dict[str, Source]
    files: dict[str, str]
    """The digest of each file that was written."""
    summaries: list[Summary]
    failures: list[Failure]


def unit_name(unit: Unit) -> str:
    return str(unit["sets"][0]["number"])


def is_full_disk(error: BaseException | str) -> bool:
    return any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))


def stamp(path: str | Path) -> list[int]:
    """This changes whenever the content does, and costs no reading."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def file_digest(path: str | Path) -> str:
    return _digest(str(path), *stamp(path))


@functools.lru_cache(maxsize=16)  # one large file may hold many image sets
def _digest(path: str, *_: int) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()


def files_in(folder: str | Path) -> list[Path]:
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
