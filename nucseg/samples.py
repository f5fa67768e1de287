"""Simulated sample images, for the demos and the bundle."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

import tifffile

from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field, simulate_spots

SAMPLE_FIELDS = {
    "cultured_cells": (Layout(30, coverage=0.2), Stain(), Optics()),
    "crowded": (Layout(36, coverage=0.45, clustered=0.6), Stain(brightness_spread=0.3), Optics()),
    "uneven_light": (
        Layout(60, coverage=0.2),
        Stain(chromocentres=0.8),
        Optics(background=0.5, shading=0.35),
    ),
}
SAMPLE_SPACING = (1.0, 0.45, 0.45)
CONDITIONS = {"control": 0.0, "treated": 3.0}  # how strongly spots prefer the periphery


def write_sample_fields(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed, (name, (layout, stain, optics)) in enumerate(SAMPLE_FIELDS.items()):
        field = simulate_field((520, 696), seed=seed, layout=layout, stain=stain, optics=optics)
        tifffile.imwrite(folder / f"{name}.tif", field.as_uint16())


def write_sample_stack(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    layout, optics = Layout(24, coverage=0.15, clustered=0.6), Optics(haze=0.3, attenuation=0.7, noise=0.1)
    stack = simulate_field((24, 200, 200), seed=0, layout=layout, optics=optics, spacing=SAMPLE_SPACING)
    tifffile.imwrite(folder / "tissue.tif", stack.as_uint16())


def write_fish_samples(
    folder: Path,
    fields: int,
    shape: Sequence[int] = (520, 696),
    layout: Layout = Layout(50, coverage=0.25),
    spacing: Sequence[float] | None = None,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for place, (condition, peripheral) in enumerate(CONDITIONS.items()):
        for number in range(1, fields + 1):
            seed = place * fields + number
            nuclei = simulate_field(shape, seed=seed, layout=layout, spacing=spacing)
            spots = simulate_spots(nuclei.labels, seed=seed, peripheral=peripheral, spacing=spacing)
            tifffile.imwrite(folder / f"{condition}_{number}.tif", nuclei.as_uint16())
            tifffile.imwrite(folder / f"{condition}_{number}_fish.tif", spots.image)
