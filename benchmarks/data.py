"""Read labelled sets laid out as <set>/val/images and <set>/val/labels."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nucseg_algos.core.labels import object_sizes
from training.labelled import find_files


@dataclass(frozen=True)
class Sample:
    name: str
    image: np.ndarray
    truth: np.ndarray
    spacing: tuple[float, ...] | None

    @property
    def true_diameter(self) -> float:
        """Of the median nucleus in 2D. Only the stock modules are told it."""
        sizes = object_sizes(self.truth)
        return float(2 * np.sqrt(np.median(sizes[sizes > 0]) / np.pi)) if sizes.any() else 30.0


def find_sets(data: Path) -> list[str]:
    return list(dict.fromkeys(file.group for file in find_files(data, "val")))


def read_set(data: Path, name: str) -> list[Sample]:
    return [Sample(file.image.stem, *file.read()) for file in find_files(data, "val") if file.group == name]
