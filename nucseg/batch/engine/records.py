"""CellProfiler's measurements as plain JSON, to be put together again in another process."""

from __future__ import annotations

import base64
import json
from collections import defaultdict
from pathlib import Path
from typing import Any, Container, Iterable, Sequence

import numpy as np

MEASUREMENTS = "measurements.json"
EARLY_MEASUREMENTS = "early.json"  # before the end of the group, which TrackObjects revises
_TEXT = "text"
_PAIR = ("ImageNumber_First", "ObjectNumber_First", "ImageNumber_Second", "ObjectNumber_Second")


def read_columns(store: Any, owner: str, numbers: Sequence[int], skip: Container[str] = ()) -> list[list]:
    """For each feature: its owner, its name, the image numbers, their lengths, the type and the values."""
    columns = []
    for feature in (name for name in store.hdf5_dict.second_level_names(owner) if name not in skip):
        parts: list = [[] if part is None else part for part in store.hdf5_dict[owner, feature, numbers]]
        values = np.concatenate([part for part in parts if len(part)] or [np.zeros(0, int)])
        if values.dtype.kind in "iuf":
            kind, content = values.dtype.str, base64.b64encode(values.tobytes()).decode()  # type: str, Any
        else:
            kind, content = _TEXT, [each.decode() if isinstance(each, bytes) else each for each in values]
        columns.append([owner, feature, list(numbers), list(map(len, parts)), kind, content])
    return columns


def read_relationships(store: Any, numbers: Sequence[int]) -> list[list]:
    """Among these image sets."""
    relationships = []
    for group in store.get_relationship_groups():
        key = [group.module_number, group.relationship, group.object_name1, group.object_name2]
        pairs = store.get_relationships(*key, image_numbers=np.array(numbers))
        pairs = pairs[np.isin(pairs[_PAIR[0]], numbers) & np.isin(pairs[_PAIR[2]], numbers)]
        relationships.append([*key, *(pairs[name].tolist() for name in _PAIR)])
    return relationships


def write_record(path: Path, columns: list[list], relationships: Sequence[list] = ()) -> None:
    path.write_text(json.dumps({"columns": columns, "relationships": relationships}))


def restore(store: Any, paths: Iterable[Path]) -> list[int]:
    """Add these records to the store, and return their image numbers."""
    columns: dict[tuple, dict[int, np.ndarray]] = defaultdict(dict)
    for record in (json.loads(path.read_text()) for path in paths):
        for owner, feature, numbers, lengths, kind, content in record["columns"]:
            values = (
                np.array(content, object) if kind == _TEXT else np.frombuffer(base64.b64decode(content), kind)
            )
            columns[owner, feature].update(zip(numbers, np.split(values, np.cumsum(lengths[:-1], dtype=int))))
        for relationship in record["relationships"]:
            store.add_relate_measurement(*relationship[:4], *map(np.array, relationship[4:]))
    for (owner, feature), parts in columns.items():
        kind = np.result_type(*{part.dtype for part in parts.values() if len(part)} or [int])
        store.hdf5_dict[owner, feature, list(parts)] = [
            list(map(str, part)) if kind.kind == "O" else part.astype(kind) for part in parts.values()
        ]
    return sorted({number for parts in columns.values() for number in parts})
