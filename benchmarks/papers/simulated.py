"""Simulated stand-ins for the papers' images, which are not public.

They were fitted to the papers' descriptions of their images before any method was scored on them.
Do not change them to move a score.
"""

from __future__ import annotations

from typing import Iterator, NamedTuple

from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field

from ..data import Sample

_SEED = 30_000_000  # far from the seeds of training


class GudlaSet(NamedTuple):
    images: int
    isolated: int
    clustered: int
    foreground: float
    """Percent. So far this is Gudla's Table 1; the layout that gives those figures follows."""
    diameter: float
    coverage: float
    touching: float


GUDLA_SETS = {
    "D1": GudlaSet(16, 865, 767, 24.1, 62, 0.243, 0.20),
    "D2": GudlaSet(18, 217, 78, 5.2, 70, 0.050, 0.14),
    "D3": GudlaSet(12, 380, 121, 12.7, 71, 0.126, 0.12),
    "D4": GudlaSet(16, 261, 122, 6.2, 65, 0.062, 0.18),
    "D5": GudlaSet(17, 120, 146, 7.4, 87, 0.074, 0.36),
    "D6": GudlaSet(10, 175, 368, 20.4, 79, 0.205, 0.41),
    "D7": GudlaSet(15, 190, 371, 9.8, 66, 0.096, 0.44),
}
# Regular, evenly sized, textured nuclei on an uneven background. The seam gives the edge contrast of Fig. 4.
_GUDLA_STAIN = Stain(brightness_spread=0.25, seam=0.2, texture=0.2, chromocentres=0.5)
_GUDLA_OPTICS = Optics(blur=1.5, haze=0.15, background=0.25, shading=0.25, noise=0.05)

LIN_STACKS = 5
_LIN_SPACING = (1.0, 0.45, 0.45)
_LIN_LAYOUT = Layout(24, coverage=0.062, clustered=0.5, elongation=0.25)  # 100 nuclei of 11 micrometres
_LIN_STAIN = Stain(brightness_spread=0.25, texture=0.2, chromocentres=0.5)
_LIN_OPTICS = Optics(axial_blur=2.5, haze=0.2, attenuation=0.7, noise=0.15)


def gudla_fields(name: str, count: int | None = None) -> Iterator[Sample]:
    row, first = GUDLA_SETS[name], _SEED + 100 * list(GUDLA_SETS).index(name)
    layout = Layout(row.diameter, row.coverage, row.touching, elongation=0.2)
    for number in range(count or row.images):
        field = simulate_field(
            (1040, 1392), seed=first + number, layout=layout, stain=_GUDLA_STAIN, optics=_GUDLA_OPTICS
        )
        yield Sample(f"{name}_{number}", field.as_uint16(), field.labels, None)


def one_field_of_each_set() -> list[Sample]:
    return [next(gudla_fields(name)) for name in GUDLA_SETS]


def lin_stacks(count: int = LIN_STACKS) -> Iterator[Sample]:
    for number in range(count):
        stack = simulate_field(
            (20, 512, 512),
            seed=_SEED + 1000 + number,
            layout=_LIN_LAYOUT,
            stain=_LIN_STAIN,
            optics=_LIN_OPTICS,
            spacing=_LIN_SPACING,
        )
        yield Sample(f"stack_{number}", stack.as_uint16(), stack.labels, _LIN_SPACING)
