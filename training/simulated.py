"""Simulated fields and stacks, in styles drawn at random to stand for the microscopes that we lack."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from nucseg_algos.core.filters import blur, dilate, wide_blur
from nucseg_algos.core.labels import keep_objects, object_sizes
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field

from .labelled import Labelled

_PHOTON_COUNTED = 0.1  # of the images
_OUTLINE_LEVEL = 0.35  # people draw outlines at about this share of a blurred edge's height
_CUT_OUT = 0.3  # of the organoids are set on a blank background, as when cut from a larger stack
_SPECIMENS = {"embryo": 0.1, "monolayer": 0.2, "organoid": 0.27, "spheroid": 0.18, "tissue": 0.25}


@dataclass(frozen=True)
class Simulation:
    seed: int
    ndim: int = 2
    group: str = "simulated"

    def read(self) -> Labelled:
        rng = np.random.default_rng(self.seed)
        image, labels, spacing = (_field if self.ndim == 2 else _stack)(self.seed, rng)
        photons = np.exp(rng.uniform(np.log(3), np.log(40)))  # in a pixel of a typical nucleus
        image = rng.poisson(photons * image.clip(0)) if rng.random() < _PHOTON_COUNTED else image
        return Labelled(image, labels, spacing)


def _field(seed: int, rng: np.random.Generator) -> Labelled:
    layout, stain, optics = _random_style(rng)
    side = int(np.clip(9 * layout.diameter, 160, 400))
    field = simulate_field((side, side), seed=seed, layout=layout, stain=stain, optics=optics)
    drawn = blur(field.labels > 0, optics.blur) > _OUTLINE_LEVEL
    return Labelled(
        field.image, np.where(field.labels > 0, field.labels, drawn * dilate(field.labels, 3)), None
    )


def _stack(seed: int, rng: np.random.Generator) -> Labelled:
    specimen = rng.choice(list(_SPECIMENS), p=list(_SPECIMENS.values()))
    layout, stain, optics = _stack_style(specimen, rng)
    height = layout.flatness * layout.diameter
    step = min(10 ** (rng.random() ** (0.7 if specimen == "organoid" else 2)), height / 1.8)
    optics = replace(optics, noise=optics.noise / np.sqrt(step))  # thick slices gather more light
    depth = height * (rng.uniform(1.2, 3) if specimen == "monolayer" else rng.uniform(2.5, 5))
    # Light is blurred on a finer grid than the slices, or the nuclei between them would give none.
    finer, side = int(np.ceil(7 * step / height)), int(5.5 * layout.diameter)
    shape = (max(int(depth / step), 3) * finer, side, side)
    field = simulate_field(
        shape, seed=seed, layout=layout, stain=stain, optics=optics, spacing=(step / finer, 1, 1)
    )
    image, labels = field.image[::finer], np.ascontiguousarray(field.labels[::finer])
    if specimen == "organoid" and labels.any() and rng.random() < _CUT_OUT:
        body = wide_blur(labels > 0, 0.4 * layout.diameter / np.array([step, 1, 1])) > rng.uniform(
            0.005, 0.05
        )
        image = image.clip(0) * (body | (labels > 0))
    return Labelled(image, keep_objects(labels, object_sizes(labels) > 0), (step, 1, 1))


def _stack_style(specimen: str, rng: np.random.Generator) -> tuple[Layout, Stain, Optics]:
    between, (layout, stain, optics) = rng.uniform, _random_style(rng)
    diameter = between(18, 28) if specimen == "monolayer" else between(11, 22)
    occupied = float(layout.coverage > 0)
    layout = replace(
        layout,
        diameter=diameter,
        flatness=between(0.8, 1.3),
        size_spread=0.8 * layout.size_spread,
        irregularity=0.7 * layout.irregularity,
        elongation=between(0.05, 0.45),
        mitotic=_sometimes(rng, 0.4, 0.1),
        gap=_sometimes(rng, 0.5, 0.25),
    )
    if specimen == "embryo":
        layout = replace(layout, coverage=between(0.005, 0.1))
    elif specimen == "monolayer":
        layout = replace(
            layout, coverage=between(0.08, 0.45), flatness=between(0.3, 0.9), layer=between(0, 0.3)
        )
    elif specimen == "organoid":
        layout = replace(layout, coverage=between(0.03, 0.2), clustered=0.97, elongation=between(0.2, 0.6))
        stain = replace(stain, brightness_spread=between(0.2, 0.65), cytoplasm=_sometimes(rng, 0.7, 0.3))
    else:
        layout = replace(
            layout,
            coverage=between(0.2, 0.8) if specimen == "tissue" else between(0.12, 0.35),
            clustered=between(0.7, 1) if specimen == "tissue" else 1.0,
            squeeze=between(0.05, 0.28),
            facets=_sometimes(rng, 0.6, 1),
        )
    stain = replace(
        stain,
        rim=_sometimes(rng, 0.35, 1.2),
        smudges=stain.smudges * 3 * (specimen == "organoid"),
        debris=stain.debris * (specimen != "tissue"),
        nucleoli=_sometimes(rng, 0.45, 0.85),
    )
    optics = replace(
        optics,
        blur=max(0.5, diameter * between(0.02, 0.09)),
        axial_blur=diameter * np.exp(between(np.log(0.04), np.log(0.3))),
        haze=optics.haze + _sometimes(rng, 0.6 if specimen == "organoid" else 0.3, 2),
        axial_haze=_sometimes(rng, 0.65, 2) ** 2,
        attenuation=_sometimes(rng, 0.7, 1.5),
        noise=float(np.exp(between(np.log(0.025), np.log(0.5)))),
    )
    return replace(layout, coverage=occupied * layout.coverage), stain, optics


def _sometimes(rng: np.random.Generator, chance: float, most: float) -> float:
    return rng.uniform(0, most) if rng.random() < chance else 0.0


def _random_style(rng: np.random.Generator) -> tuple[Layout, Stain, Optics]:
    between = rng.uniform
    diameter = float(np.exp(between(np.log(10), np.log(60))))
    layout = Layout(
        diameter=diameter,
        coverage=0.0 if rng.random() < 0.06 else between(0.2, 0.85) ** 2,
        clustered=between(0.1, 0.9),
        squeeze=between(0.02, 0.2),
        size_spread=between(0.08, 0.25) + _sometimes(rng, 0.2, 0.35),
        elongation=between(0.1, 0.6),
        irregularity=between(0.01, 0.05) + _sometimes(rng, 0.4, 0.13),
    )
    stain = Stain(
        brightness_spread=between(0.1, 0.35) + _sometimes(rng, 0.3, 0.4),
        glaring=_sometimes(rng, 0.25, 0.2),
        dome=between(-0.5, 0.8),
        seam=between(-0.2, 0.6),
        texture=between(0.03, 0.3),
        grain=between(0.015, 0.06),
        chromocentres=_sometimes(rng, 0.4, 1.5),
        nucleoli=_sometimes(rng, 0.6, 0.75),
        cytoplasm=_sometimes(rng, 0.4, 0.25),
        debris=_sometimes(rng, 0.12, 0.5),
        smudges=_sometimes(rng, 0.3, 0.2),
    )
    optics = Optics(
        blur=max(0.5, diameter * between(0.01, 0.055)),
        haze=_sometimes(rng, 0.7, 0.35),
        background=between(0.02, 0.3) + _sometimes(rng, 0.3, 1.5),
        shading=_sometimes(rng, 0.8, 0.45),
        noise=float(np.exp(between(np.log(0.01), np.log(0.25)))),
    )
    return layout, stain, optics
