"""The labelled images to learn from: folders of them, and simulated fields."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Union

import imageio.v2 as imageio
import numpy as np

from nucseg_algos.core import checks
from nucseg_algos.core.filters import blur, dilate
from nucseg_algos.core.labels import keep_objects, object_sizes
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field

_PHOTON_COUNTED = 0.1  # of the fields
_OUTLINE_LEVEL = 0.35  # people draw outlines at about this share of a blurred edge's height


@dataclass(frozen=True)
class LabelledFile:
    group: str
    image: Path
    labels: Path

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        try:
            image = checks.as_grey(imageio.imread(self.image), dimensions=(2,))
            labels = checks.as_labels(imageio.imread(self.labels))
            checks.require_shape(labels, image.shape, "labels")
        except (ValueError, OSError) as error:
            raise ValueError(f"{self.image}: {error}") from error
        return image, keep_objects(labels, object_sizes(labels) > 0)


@dataclass(frozen=True)
class Simulation:
    seed: int
    group: str = "simulated"

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng(self.seed)
        layout, stain, optics = _random_style(rng)
        side = int(np.clip(9 * layout.diameter, 160, 360))
        field = simulate_field((side, side), seed=self.seed, layout=layout, stain=stain, optics=optics)
        drawn = blur(field.labels > 0, optics.blur) > _OUTLINE_LEVEL
        photons = np.exp(rng.uniform(np.log(3), np.log(40)))  # in a pixel of a typical nucleus
        image = rng.poisson(photons * field.image.clip(0)) if rng.random() < _PHOTON_COUNTED else field.image
        return image, np.where(field.labels > 0, field.labels, drawn * dilate(field.labels, 1))


Source = Union[LabelledFile, Simulation]


def find_files(data: Path) -> list[LabelledFile]:
    """Every 2D image in <data>/<set>/train/images, with the labels of the same name."""
    files = []
    for folder in sorted(data.glob("*/train")):
        if (folder / "spacing.txt").exists():
            continue
        labels = {path.stem: path for path in (folder / "labels").glob("[!.]*")}
        for image in sorted((folder / "images").glob("[!.]*")):
            if image.stem not in labels:
                raise ValueError(f"{image} has no label image of the same name in {folder / 'labels'}.")
            files.append(LabelledFile(folder.parent.name, image, labels[image.stem]))
    if not files:
        raise ValueError(f"{data} holds no 2D images in <set>/train/images.")
    return files


def _random_style(rng: np.random.Generator) -> tuple[Layout, Stain, Optics]:
    between = rng.uniform

    def sometimes(chance: float, most: float) -> float:
        return between(0, most) if rng.random() < chance else 0.0

    diameter = between(10, 24) if rng.random() < 0.25 else between(24, 44)
    layout = Layout(
        diameter=diameter,
        coverage=0.0 if rng.random() < 0.06 else between(0.2, 0.85) ** 2,
        clustered=between(0.1, 0.9),
        squeeze=between(0.02, 0.2),
        size_spread=between(0.08, 0.25) + sometimes(0.2, 0.35),
        elongation=between(0.1, 0.6),
        irregularity=between(0.01, 0.05) + sometimes(0.4, 0.13),
    )
    stain = Stain(
        brightness_spread=between(0.1, 0.35) + sometimes(0.3, 0.4),
        glaring=sometimes(0.25, 0.2),
        dome=between(-0.5, 0.8),
        seam=between(-0.2, 0.6),
        texture=between(0.03, 0.3),
        grain=between(0.015, 0.06),
        chromocentres=sometimes(0.4, 1.5),
        nucleoli=sometimes(0.6, 0.75),
        cytoplasm=sometimes(0.4, 0.25),
        debris=sometimes(0.25, 0.5),
        smudges=sometimes(0.3, 0.2),
    )
    optics = Optics(
        blur=max(0.5, diameter * between(0.012, 0.055)),
        haze=sometimes(0.7, 0.35),
        background=between(0.02, 0.3) + sometimes(0.3, 1.5),
        shading=sometimes(0.8, 0.45),
        noise=float(np.exp(between(np.log(0.01), np.log(0.25)))),
    )
    return layout, stain, optics
