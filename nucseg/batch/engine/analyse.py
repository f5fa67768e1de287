"""Analyse one unit into a stage."""

from __future__ import annotations

import errno
import os
import shutil
from pathlib import Path
from typing import Any, Callable, Mapping

from cellprofiler_core.utilities.pathname import pathname2url

from ..job import Failure, ImageSet, Source, Summary, Unit, file_digest, files_in, is_full_disk, stamp
from ..stage import FILES, picture_path, seal
from .loading import Loaded
from .outputs import databases, in_subfolders
from .records import EARLY_MEASUREMENTS, MEASUREMENTS, read_columns, read_relationships, write_record
from .summary import Shortlist, summarise

_STORE_LIFE = 250  # image sets; a store grows with each, and a new one is slow at first
_FULL_DISK = 1_000_000  # bytes


class Analyser:
    def __init__(self, loaded: Loaded, announce: Callable[[int | None], None]) -> None:
        self.loaded, self.announce = loaded, announce
        self.store: Any = None
        self.used: set[int] = set()
        self.shortlist = Shortlist()

    def analyse(self, fingerprint: str, unit: Unit, given_up: Mapping[str, str]) -> str:
        """`given_up` holds the cause for each image number that is not to be tried again."""
        self.loaded.require_fingerprint(fingerprint)
        numbers, stage = [each["number"] for each in unit["sets"]], self.loaded.open_stage()
        self._ready_store(numbers)
        causes = {int(number): cause for number, cause in given_up.items()}
        causes.update({each["number"]: each["refusal"] for each in unit["sets"] if each["refusal"]})
        sources: dict[int, dict[str, Source]] = {}
        summaries = self._run_group(unit, stage, causes, sources) if len(causes) < len(numbers) else []
        kept = [each["number"] for each in summaries]
        if kept:
            self._write_measurements(stage / MEASUREMENTS, kept)
        if causes:
            self.store = None  # it holds half-made measurements
            # Not every writer says why it failed.
            if shutil.disk_usage(stage).free < _FULL_DISK or any(map(is_full_disk, causes.values())):
                raise OSError(os.strerror(errno.ENOSPC))
        for path in [] if kept else files_in(stage / FILES):
            path.unlink()
        self.shortlist.add(each for each in summaries if picture_path(stage, each["number"]).exists())
        return seal(
            stage,
            [each["identity"] for each in unit["sets"]],
            {file: source for number in kept for file, source in sources[number].items()},
            summaries,
            [
                Failure(number=e["number"], name=e["name"], cause=causes[e["number"]])
                for e in unit["sets"]
                if e["number"] in causes
            ],
        )

    def _ready_store(self, numbers: list[int]) -> None:
        if self.store is None or len(self.used) > _STORE_LIFE or not self.used.isdisjoint(numbers):
            self.store, self.used = self.loaded.planned_store(in_memory=True), set()
            self.planned = {"ImageNumber", *self.store.get_feature_names("Image")}
            self.planned_for_run = set(self.store.get_feature_names("Experiment"))
        self.used.update(numbers)

    def _run_group(
        self, unit: Unit, stage: Path, causes: dict[int, str], sources: dict[int, dict[str, Source]]
    ) -> list[Summary]:
        pipeline, summaries, last = self.loaded.pipeline, [], None
        for module in databases(pipeline):
            module.run = module.post_group = lambda *_: None  # the merge does this
        numbers, faults = self._prepare_group(unit, causes), []  # type: list[int], list[str]
        for image_set in (each for each in unit["sets"] if each["number"] not in causes):
            number = image_set["number"]
            self.announce(number)
            try:
                sources[number] = {file: _source(file) for file in image_set["files"] if "://" not in file}
                last = self._run_image_set(image_set, stage, sources[number])
                summaries.append(summarise(last, image_set, stage, self.shortlist))
            except (_Broken, OSError) as error:
                causes[number] = str(error)
        self.announce(None)
        if summaries and databases(pipeline):
            self._write_measurements(stage / EARLY_MEASUREMENTS, [each["number"] for each in summaries])
        if last is not None:
            with self.loaded.faults() as faults, in_subfolders(pipeline, unit["sets"][-1]["subfolders"]):
                pipeline.post_group(last, unit["grouping"])
        for number in numbers if faults else []:
            causes.setdefault(number, faults[0])
        return [] if faults else summaries

    def _prepare_group(self, unit: Unit, causes: dict[int, str]) -> list[int]:
        """Return the image numbers that are left. Some modules read every image here."""

        def faults_in(numbers: list[int]) -> list[str]:
            self.store.next_image_set(numbers[0])
            with self.loaded.faults() as faults:
                self.loaded.pipeline.prepare_group(
                    self.loaded.workspace(self.store), unit["grouping"], numbers
                )
            return faults

        while numbers := [each["number"] for each in unit["sets"] if each["number"] not in causes]:
            if not (faults := faults_in(numbers)):
                break
            guilty = {number: own[0] for number in numbers if (own := faults_in([number]))}
            causes.update(guilty or dict.fromkeys(numbers, faults[0]))
        return numbers

    def _run_image_set(self, image_set: ImageSet, stage: Path, sources: Mapping[str, Source]) -> Any:
        pipeline, before = self.loaded.pipeline, set(files_in(stage / FILES))
        with self.loaded.faults() as faults, in_subfolders(pipeline, image_set["subfolders"]):
            workspace = pipeline.run_image_set(self.store, image_set["number"], None, None, None)
        faults += [
            f"{file} changed while it was read." for file in sources if stamp(file) != sources[file]["stamp"]
        ]
        if faults:
            for path in set(files_in(stage / FILES)) - before:
                path.unlink()
            raise _Broken(faults[0])
        return workspace

    def _write_measurements(self, path: Path, numbers: list[int]) -> None:
        store, staged, final = self.store, str(path.parent / FILES), self.loaded.job.out
        columns = read_columns(store, "Image", numbers, skip=self.planned)
        for column in (each for each in columns if isinstance(each[-1], list)):  # the paths of saved images
            for old, new in ((pathname2url(staged), pathname2url(final)), (staged, final)):
                column[-1] = [text.replace(old, new) for text in column[-1]]
        for owner in sorted(set(store.get_object_names()) - {"Image", "Experiment"}):
            columns += read_columns(store, owner, numbers)
        columns += read_columns(store, "Experiment", [0], skip=self.planned_for_run)
        write_record(path, columns, read_relationships(store, numbers))


class _Broken(Exception):
    pass


def _source(file: str) -> Source:
    return Source(stamp=stamp(file), digest=file_digest(file))
