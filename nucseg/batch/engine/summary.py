"""What the report says and shows of one image set."""

from __future__ import annotations

import heapq
from pathlib import Path
from typing import Any, Iterable

import numpy as np
from PIL import Image

from nucseg_algos.core.grid import shrink
from nucseg_algos.core.labels import keep_objects
from nucseg_algos.core.pictures import GREEN, MAGENTA, contrast, fullest, outlined

from ..job import PICTURES, ImageSet, Summary
from ..stage import picture_path

_LONGEST_SIDE = 700  # pixels


class Shortlist:
    """The most doubtful fields that this process has drawn. A less doubtful one cannot reach the report."""

    def __init__(self) -> None:
        self._doubts = [0.0] * PICTURES

    def admits(self, doubtful: float | None) -> bool:
        return (doubtful or 0) >= self._doubts[-1]

    def add(self, drawn: Iterable[Summary]) -> None:
        self._doubts = heapq.nlargest(PICTURES, [*self._doubts, *(each["doubtful"] or 0 for each in drawn)])


def summarise(workspace: Any, image_set: ImageSet, stage: Path, shortlist: Shortlist) -> Summary:
    """The objects judged and shown are the first that have a mark of single nuclei, or else the first."""
    store, names = workspace.measurements, list(workspace.object_set.object_names)
    counts = {name: _measured(store, "Image", f"Count_{name}") for name in names}
    marks = {name: _measured(store, name, "Identify_IsSingle", "Classify_IsSingle") for name in names}
    names.sort(key=lambda name: marks[name] is None)
    single = marks[names[0]] if names else None
    quality = _measured(store, names[0], "Identify_Quality") if names else None
    doubtful = _mean(None if single is None else single == 0)
    if names and shortlist.admits(doubtful):
        _draw(workspace.object_set.get_objects(names[0]), single, picture_path(stage, image_set["number"]))
    return Summary(
        number=image_set["number"],
        name=image_set["name"],
        counts={name: int(counts[name]) for name in names if counts[name] is not None},
        doubtful=doubtful,
        quality=_mean(quality),
    )


def _measured(store: Any, owner: str, *features: str) -> Any:
    """None also where FlagImage has skipped the module."""
    known = (each for each in features if store.has_measurements(owner, each, store.image_set_number))
    return next((store[owner, each] for each in known), None)


def _mean(values: np.ndarray | None) -> float | None:
    return float(np.mean(values)) if values is not None and len(values) else None


def _draw(objects: Any, single: np.ndarray | None, path: Path) -> None:
    if objects.parent_image is None or objects.overlapping():
        return
    labels, pixels = objects.segmented, objects.parent_image.pixel_data
    pixels = pixels.mean(axis=-1) if objects.parent_image.multichannel else pixels
    if labels.shape != pixels.shape:
        return
    if labels.ndim == 3:
        labels, pixels = (each[fullest(labels)] for each in (labels, pixels))
    step = -(-max(labels.shape) // _LONGEST_SIDE)
    grey, labels = contrast(shrink(pixels, (step, step))), labels[::step, ::step]
    doubtful = (
        [] if single is None or len(single) < labels.max() else [(keep_objects(labels, single == 0), MAGENTA)]
    )
    picture = outlined(grey, (labels, GREEN), *doubtful)
    Image.fromarray((255 * picture).astype(np.uint8)).save(path, quality=60, subsampling=0)
