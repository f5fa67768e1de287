"""A stage: the folder in which one piece of work gathers its files and its outcome."""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path
from typing import Sequence

from .job import Failure, Outcome, Source, Summary, file_digest, files_in

FILES, OUTCOME = "files", "outcome.json"


def new_stage(scratch: str | Path) -> Path:
    stage = Path(tempfile.mkdtemp(dir=scratch))
    (stage / FILES).mkdir()
    shutil.copymode(stage / FILES, stage)  # as the user's other folders, not private
    return stage


def picture_path(stage: Path, number: int) -> Path:
    return stage / f"{number}.jpg"


def seal(
    stage: Path,
    identities: Sequence[str] = (),
    sources: dict[str, Source] | None = None,
    summaries: Sequence[Summary] = (),
    failures: Sequence[Failure] = (),
) -> str:
    """Finish a stage, and return its path."""
    files = {
        path.relative_to(stage / FILES).as_posix(): file_digest(path) for path in files_in(stage / FILES)
    }
    outcome = Outcome(
        identities=[*identities],
        sources=sources or {},
        files=files,
        summaries=[*summaries],
        failures=[*failures],
    )
    (stage / OUTCOME).write_text(json.dumps(outcome))
    return str(stage)
