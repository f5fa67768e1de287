"""Draw the manual's pictures from simulated fields: `make pictures`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Mapping

import numpy as np
from matplotlib.figure import Figure

from nucseg_algos import identify_nuclei
from nucseg_algos.core.labels import keep_objects
from nucseg_algos.core.pictures import GREEN, MAGENTA, contrast, outlined
from nucseg_algos.simulation import Layout, Optics, Stain, simulate_field

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "pictures"
_HEIGHT, _WIDTH, _TITLE, _GAP = 280, 400, 26, 6  # pixels
_LAYOUT = Layout(36, coverage=0.4, clustered=0.7, size_spread=0.2)
_STAIN = Stain(0.35, chromocentres=0.5)


def field(optics: Optics = Optics(noise=0.08), stain: Stain = _STAIN) -> np.ndarray:
    return simulate_field(
        (_HEIGHT, _WIDTH), seed=10_000_000, layout=_LAYOUT, stain=stain, optics=optics
    ).image


def found(image: np.ndarray, **options: Any) -> np.ndarray:
    result = identify_nuclei(image, **options)
    return outlined(
        contrast(image), (result.labels, MAGENTA), (keep_objects(result.labels, result.single), GREEN)
    )


def save(name: str, panels: Mapping[str, np.ndarray]) -> None:
    width, height = len(panels) * (_WIDTH + _GAP) - _GAP, _HEIGHT + _TITLE
    figure = Figure(figsize=(width / 100, height / 100), dpi=100)
    for place, (title, picture) in enumerate(panels.items()):
        figure.figimage(picture, place * (_WIDTH + _GAP), cmap="gray", origin="upper")
        figure.text(place * (_WIDTH + _GAP) / width, (_HEIGHT + 8) / height, title)
    figure.savefig(FOLDER / name, pil_kwargs={"quality": 85, "subsampling": 0})


if __name__ == "__main__":
    plain = field()
    save("example.jpg", {"A simulated field": contrast(plain), "IdentifyNuclei": found(plain)})
    diameters = {"Diameter 12": 12, "Estimated": None, "Diameter 110": 110}
    save("diameter.jpg", {title: found(plain, diameter=each) for title, each in diameters.items()})
    save("inverted.jpg", {"Dark nuclei": found(-plain), "Inverted": found(plain)})
    poor = field(Optics(blur=4, haze=0.6, noise=0.5), replace(_STAIN, seam=0))
    save("doubtful.jpg", {"Sharp": found(plain), "Blurred and noisy": found(poor)})
