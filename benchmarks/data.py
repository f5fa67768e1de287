"""Read labelled sets laid out as <set>/val/images and <set>/val/labels."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from skimage.io import imread

from nucseg_algos.core.labels import object_sizes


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


def find_sets(data: Path) -> dict[str, Path]:
    return {images.parent.parent.name: images.parent for images in sorted(data.glob("*/val/images"))}


def read_set(folder: Path) -> list[Sample]:
    spacing_file = folder / "spacing.txt"
    spacing = (
        tuple(map(float, spacing_file.read_text("utf-8-sig").split())) if spacing_file.exists() else None
    )
    labels = {path.stem: path for path in (folder / "labels").glob("[!.]*")}
    samples = []
    for path in sorted((folder / "images").glob("[!.]*")):
        if path.stem not in labels:
            raise ValueError(f"{path} has no label image of the same name in {folder / 'labels'}.")
        samples.append(Sample(path.stem, imread(path), imread(labels[path.stem]).astype(np.int32), spacing))
    return samples
