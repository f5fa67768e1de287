"""Where simulated nuclei lie and what shape they have, in 2D and 3D."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, Sequence

import numpy as np

_PLACEMENT_TRIES = 30
_LOBES = 5
_FACE_PAIRS = 7


@dataclass(frozen=True)
class Layout:
    """The size, shape and arrangement of nuclei. Lengths are in xy pixels."""

    diameter: float = 30.0
    coverage: float = 0.2
    """The share of the field that the nuclei would fill, if all found room."""
    clustered: float = 0.3
    """The chance that a nucleus is placed against an earlier one."""
    squeeze: float = 0.1
    """How far touching nuclei press into each other, as a share of their distance."""
    size_spread: float = 0.12
    """The standard deviation of log diameter."""
    elongation: float = 0.3
    """The mean log ratio of the long axis to the short one."""
    irregularity: float = 0.03
    """The depth of lobes and dents, as a share of the radius."""
    flatness: float = 1.0
    """In stacks, the height of a nucleus over its width."""
    layer: float = 1.0
    """In stacks, the share of the depth that holds the centres; near 0 for a monolayer."""
    facets: float = 0.0
    """0 for smooth nuclei, 1 for the polyhedra of packed tissue."""
    gap: float = 0.0
    """The space left between nuclei that press on each other, as a share of their radius."""
    mitotic: float = 0.0
    """The share of nuclei that are plates of condensed chromosomes."""


@dataclass(frozen=True)
class Nucleus:
    centre: np.ndarray
    to_ball: np.ndarray
    """Maps an offset from the centre into the unit ball."""
    mitotic: bool = False

    def reach(self, direction: np.ndarray) -> float:
        return float(1 / np.linalg.norm(self.to_ball @ direction))


def place_nuclei(extent: np.ndarray, layout: Layout, rng: np.random.Generator) -> list[Nucleus]:
    """Drop nuclei one by one, some against a neighbour; those that find no room are left out."""
    ndim = len(extent)
    ball = np.pi / 4 if ndim == 2 else np.pi / 6 * layout.flatness
    wanted = int(np.ceil(layout.coverage * extent.prod() / (ball * layout.diameter**ndim)))
    centres, shapes = np.zeros((wanted, ndim)), np.zeros((wanted, ndim, ndim))
    nuclei: list[Nucleus] = []
    for _ in range(wanted):
        to_ball = _random_ellipsoid(ndim, layout, rng)
        mitotic = bool(layout.mitotic and rng.random() < layout.mitotic)
        if mitotic:
            to_ball = to_ball * np.array([1.0, 1.1, rng.uniform(1.5, 3.0)][-ndim:])[:, None]
        touching = bool(nuclei) and rng.random() < layout.clustered
        closest = 1 - layout.squeeze * rng.uniform(0.3, 1.7) if touching else 1.08
        for _ in range(_PLACEMENT_TRIES):
            centre = rng.random(ndim) * extent
            if touching:
                host, direction = nuclei[rng.integers(len(nuclei))], rng.normal(size=ndim)
                direction[:-2] *= layout.layer
                gap = host.reach(direction) + Nucleus(centre, to_ball).reach(direction)
                centre = host.centre + direction * gap * (closest + 0.01)
            else:
                centre[:-2] = extent[:-2] / 2 + (centre[:-2] - extent[:-2] / 2) * layout.layer
            offsets = centres[: len(nuclei)] - centre
            theirs = np.linalg.norm(np.einsum("nij,nj->ni", shapes[: len(nuclei)], offsets), axis=1)
            ours = np.linalg.norm(offsets @ to_ball.T, axis=1)
            inside = np.all((centre >= 0) & (centre <= extent))
            if inside and np.all(ours * theirs >= closest * (ours + theirs)):
                centres[len(nuclei)], shapes[len(nuclei)] = centre, to_ball
                nuclei.append(Nucleus(centre, to_ball, mitotic))
                break
    return nuclei


def radial_maps(
    nuclei: Sequence[Nucleus],
    shape: Sequence[int],
    spacing: np.ndarray,
    layout: Layout,
    rng: np.random.Generator,
) -> Iterator[tuple[tuple[slice, ...], np.ndarray]]:
    """For each nucleus, a box round it and a map that is 0 at its centre and 1 on its surface."""
    for nucleus in nuclei:
        irregularity = max(layout.irregularity, 0.12 * nucleus.mitotic)
        half = (1.1 + 3 * irregularity + 0.2 * layout.facets) * np.linalg.norm(
            np.linalg.inv(nucleus.to_ball), axis=1
        )
        low = np.maximum((nucleus.centre - half) // spacing, 0).astype(int)
        high = np.minimum((nucleus.centre + half) // spacing + 1, shape).astype(int)
        box = tuple(map(slice, low, high))
        offsets = (np.moveaxis(np.mgrid[box], 0, -1) + 0.5) * spacing - nucleus.centre
        ball = (offsets @ nucleus.to_ball.T).astype(np.float32)
        radius = np.linalg.norm(ball, axis=-1)
        waves = rng.normal(0, 2, (len(shape), _LOBES)).astype(np.float32)
        phases = rng.uniform(0, 2 * np.pi, _LOBES).astype(np.float32)
        lobes = np.cos(ball / (radius[..., None] + 1e-6) @ waves + phases).sum(axis=-1)
        if layout.facets:
            normals = rng.standard_normal((len(shape), _FACE_PAIRS), np.float32)
            faces = np.abs(ball @ (normals / np.linalg.norm(normals, axis=0))).max(axis=-1)
            radius += layout.facets * (np.maximum(1.12 * faces, 0.8 * radius) - radius)
        yield box, radius * np.exp(irregularity * np.sqrt(2 / _LOBES) * lobes)


def _random_ellipsoid(ndim: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
    radius = layout.diameter / 2 * np.exp(layout.size_spread * np.clip(rng.normal(), -2.5, 2.5))
    stretch = np.exp(layout.elongation * rng.uniform(0.2, 1.8) / 2)
    semi_axes = radius * np.array([1, stretch, 1 / stretch][-ndim:])
    rotation = np.linalg.qr(rng.normal(size=(ndim, ndim)))[0]
    return rotation / semi_axes[:, None] / np.array([layout.flatness, 1, 1][-ndim:])
