"""The results folder. Only the command changes it, in steps that can be cut off anywhere.

Renaming a sealed stage into `done` commits it. Its files are then moved to their places, now or
in the next attempt.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
from pathlib import Path
from typing import Iterable, Iterator

import locket

from .job import (
    STATE,
    BatchError,
    Outcome,
    Plan,
    Unit,
    file_digest,
    files_in,
    stamp,
    unit_name,
)
from .stage import FILES, OUTCOME, new_stage

FORMAT = 1
_ELSEWHERE = "Choose a new results folder, so that old and new results do not mix."


@contextlib.contextmanager
def open_results(path: Path) -> Iterator[Results]:
    state = path / STATE
    (state / "done").mkdir(parents=True, exist_ok=True)
    try:
        with locket.lock_file(state / "lock", timeout=0):
            shutil.rmtree(state / "work", ignore_errors=True)
            try:
                yield Results(path)
            finally:
                shutil.rmtree(state / "work", ignore_errors=True)
    except locket.LockError:
        raise BatchError(
            f"Another run is writing to {path}. Wait for it, or choose another folder."
        ) from None


class Results:
    def __init__(self, path: Path) -> None:
        self.path, self.done = path, path / STATE / "done"
        for name in ("work", "logs"):
            (path / STATE / name).mkdir(exist_ok=True)
        self.scratch = new_stage(path / STATE / "work")
        self.outcomes = {each.name: self._read(each) for each in self.done.glob("[!.]*")}
        for name in self.outcomes:
            self._publish(name)

    def pending(self, plan: Plan) -> list[Unit]:
        """The units still to do. Raises BatchError unless all that is done belongs to this plan."""
        units = {unit_name(unit): unit for unit in plan["units"]}
        for name in [name for name in self.outcomes if name.isdigit()]:
            if not self.outcomes[name]["summaries"]:
                self._retire(name)
        finished = {name: outcome for name, outcome in self.outcomes.items() if name.isdigit()}
        self._require_fingerprint(plan["fingerprint"], bool(finished))
        for name, outcome in finished.items():
            self._require_same_images(outcome, units.get(name))
        tables = [*self.outcomes["tables"]["files"]] if "tables" in self.outcomes else []
        self._require_ours(plan["saved"], self.outcomes)
        self._require_ours(tables, self.outcomes, verify=True)
        return [unit for name, unit in units.items() if name not in finished or self._is_partial(name)]

    def commit(self, name: str, stage: str) -> Outcome:
        """Publish a sealed stage, in place of any earlier one of this name."""
        outcome = self._read(Path(stage))
        self._require_ours(outcome["files"], {name} & self.outcomes.keys(), verify=True)
        self._retire(name)
        Path(stage).rename(self.done / name)
        self.outcomes[name] = outcome
        self._publish(name)
        return outcome

    def _is_partial(self, name: str) -> bool:
        outcome = self.outcomes[name]
        return bool(outcome["failures"]) or not all((self.path / file).exists() for file in outcome["files"])

    def _require_fingerprint(self, fingerprint: str, in_use: bool) -> None:
        file, text = self.path / STATE / "fingerprint", f"{FORMAT} {fingerprint}"
        if not in_use:
            file.write_text(text)
        elif file.read_text() != text:
            raise BatchError(
                f"{self.path} holds results of another pipeline, spacing, weights or version. {_ELSEWHERE}"
            )

    def _require_same_images(self, outcome: Outcome, unit: Unit | None) -> None:
        if unit is None or outcome["identities"] != [each["identity"] for each in unit["sets"]]:
            first = outcome["summaries"][0]
            raise BatchError(
                f"{self.path} holds results for another list of images, in which number {first['number']} "
                f"was {first['name']}. Images were added, removed, moved or relabelled. {_ELSEWHERE}"
            )
        for file, source in outcome["sources"].items():
            if not os.path.exists(file) or (
                stamp(file) != source["stamp"] and file_digest(file) != source["digest"]
            ):
                raise BatchError(f"{file} has changed since it was analysed. {_ELSEWHERE}")

    def _require_ours(self, files: Iterable[str], owners: Iterable[str], verify: bool = False) -> None:
        ours = {file: digest for name in owners for file, digest in self.outcomes[name]["files"].items()}
        for file in files:
            path = self.path / file
            if os.path.lexists(path) and (file not in ours or (verify and file_digest(path) != ours[file])):
                raise BatchError(
                    f"{path} is in the way: it was edited, or something else wrote it. "
                    "Move it, or choose another results folder."
                )

    def _publish(self, name: str) -> None:
        folder = self.done / name / FILES
        for path in files_in(folder):
            file = path.relative_to(folder)
            self._require_ours([str(file)], [])
            (self.path / file).parent.mkdir(parents=True, exist_ok=True)
            path.rename(self.path / file)
        shutil.rmtree(folder, ignore_errors=True)

    def _retire(self, name: str) -> None:
        if name in self.outcomes:
            for file, digest in self.outcomes.pop(name)["files"].items():
                if (self.path / file).is_file() and file_digest(self.path / file) == digest:
                    (self.path / file).unlink()
            (self.done / name).rename(new_stage(self.scratch) / name)

    def _read(self, stage: Path) -> Outcome:
        try:
            return json.loads((stage / OUTCOME).read_text())
        except (ValueError, FileNotFoundError) as error:
            raise BatchError(f"{stage} is damaged ({error}). Choose a new results folder.") from error
