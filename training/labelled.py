"""Labelled images in folders: <set>/<split>/images, labels of the same names, and spacing.txt for stacks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from skimage.io import imread

from nucseg_algos.core import checks
from nucseg_algos.core.labels import keep_objects, object_sizes


class Labelled(NamedTuple):
    image: np.ndarray
    labels: np.ndarray
    """0 is background, then 1..n without gaps."""
    spacing: tuple[float, ...] | None


class Source(Protocol):
    @property
    def group(self) -> str: ...

    def read(self) -> Labelled: ...


@dataclass(frozen=True)
class LabelledFile:
    group: str
    image: Path
    labels: Path
    spacing: tuple[float, ...] | None

    @property
    def ndim(self) -> int:
        return 2 if self.spacing is None else 3

    def read(self) -> Labelled:
        try:
            image = checks.as_grey(imread(self.image), dimensions=(self.ndim,))
            labels = checks.as_labels(imread(self.labels))
            checks.require_shape(labels, image.shape, "labels")
        except (ValueError, OSError) as error:
            raise ValueError(f"{self.image}: {error}") from error
        return Labelled(image, keep_objects(labels, object_sizes(labels) > 0), self.spacing)


def find_files(data: Path, split: str) -> list[LabelledFile]:
    files = []
    for folder in sorted(data.glob(f"*/{split}")):
        labels = {path.stem: path for path in (folder / "labels").glob("[!.]*")}
        spacing = _read_spacing(folder / "spacing.txt")
        for image in sorted((folder / "images").glob("[!.]*")):
            if image.stem not in labels:
                raise ValueError(f"{image} has no label image of the same name in {folder / 'labels'}.")
            files.append(LabelledFile(folder.parent.name, image, labels[image.stem], spacing))
    return files


def _read_spacing(file: Path) -> tuple[float, ...] | None:
    if not file.exists():
        return None
    try:
        z, y, x = map(float, file.read_text("utf-8-sig").split())
    except ValueError as error:
        raise ValueError(f"{file} must hold three numbers in plain text, such as 2.0 0.5 0.5.") from error
    return z, y, x
