"""The one page that sums up a run."""

from __future__ import annotations

import base64
import math
from pathlib import Path
from statistics import median
from typing import Mapping, Sequence

import jinja2

from .folder import Results
from .job import PICTURES, Job, Outcome, Summary
from .stage import FILES, new_stage, picture_path, seal

REPORT = "report.html"


def write_report(job: Job, notes: Sequence[str], results: Results, outcomes: Mapping[str, Outcome]) -> str:
    """Return the stage that holds it."""
    summaries = _most_doubtful_first([each for outcome in outcomes.values() for each in outcome["summaries"]])
    folders = {each["number"]: name for name, outcome in outcomes.items() for each in outcome["summaries"]}
    previews = (
        (each, picture_path(results.done / folders[each["number"]], each["number"])) for each in summaries
    )
    pictures = [(each, path) for each, path in previews if path.exists()][:PICTURES]
    failures = [each for outcome in outcomes.values() for each in outcome["failures"]]
    objects = list(dict.fromkeys(name for each in summaries for name in each["counts"]))
    template = Path(__file__).with_name("report.jinja").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        pipeline=Path(job.pipeline).name,
        images=job.images,
        notes=notes,
        summaries=summaries,
        totals={name: sum(each["counts"].get(name, 0) for each in summaries) for name in objects},
        empty=sum(bool(each["counts"]) and not _count(each) for each in summaries),
        judged=any(each["doubtful"] is not None for each in summaries),
        scored=any(each["quality"] is not None for each in summaries),
        pictures=[(each, base64.b64encode(path.read_bytes()).decode()) for each, path in pictures],
        failures=sorted(failures, key=lambda each: each["number"]),
    )
    stage = new_stage(job.scratch)
    (stage / FILES / REPORT).write_text(page, encoding="utf-8", errors="replace")
    return seal(stage)


def _count(summary: Summary) -> int:
    return next(iter(summary["counts"].values()), 0)


def _most_doubtful_first(summaries: list[Summary]) -> list[Summary]:
    """Ties, and pipelines that judge no object, go by how unusual the count is."""
    usual = median(map(_count, summaries)) if summaries else 0

    def rank(each: Summary) -> tuple:
        return -(each["doubtful"] or 0), -abs(math.log((_count(each) + 1) / (usual + 1))), each["number"]

    return sorted(summaries, key=rank)
