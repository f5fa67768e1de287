"""Simulated fluorescence images of nuclei, with their true labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np

from ..core.filters import blur, wide_blur
from ..core.grid import block_factors, enlarge
from ..core.labels import keep_objects, object_sizes
from .specimen import Layout, place_nuclei, radial_maps


@dataclass(frozen=True)
class Stain:
    """How the nuclei fluoresce. A typical nucleus has brightness 1."""

    brightness_spread: float = 0.2
    """The standard deviation of log brightness between nuclei."""
    glaring: float = 0.0
    """The share of nuclei that are 3 to 12 times as bright, like dying cells in a dim stain."""
    dome: float = 0.3
    """0 for evenly bright nuclei, 1 for the projection of a ball, negative for a bright rim."""
    seam: float = 0.3
    """How much darker it is where two nuclei meet."""
    texture: float = 0.12
    grain: float = 0.04
    """The size of the chromatin texture, in diameters."""
    chromocentres: float = 0.0
    """The extra brightness of small spots."""
    nucleoli: float = 0.3
    """The depth of larger dark spots."""
    cytoplasm: float = 0.0
    """The brightness of ragged patches round the nuclei."""
    debris: float = 0.0
    """Bright specks per nucleus; they are not labelled."""
    smudges: float = 0.0
    """Blobs far out of focus, per nucleus; they are not labelled."""
    rim: float = 0.0
    """The extra brightness of the chromatin that lines the envelope."""


@dataclass(frozen=True)
class Optics:
    """What the microscope and the camera add."""

    blur: float = 1.0
    """The standard deviation of the point spread in xy, in pixels."""
    axial_blur: float = 2.0
    """The same along z, in xy pixels."""
    haze: float = 0.1
    """Out-of-focus light, as a share of the signal."""
    background: float = 0.1
    shading: float = 0.15
    """The standard deviation of log illumination over the field."""
    attenuation: float = 0.0
    """The natural log of the light lost between the first slice and the last."""
    noise: float = 0.04
    """The standard deviation of shot noise at brightness 1."""
    axial_haze: float = 0.0
    """Light from the slices above and below, as a share of the signal: over 1 in a widefield stack."""


@dataclass(frozen=True)
class SimulatedField:
    image: np.ndarray
    labels: np.ndarray

    def as_uint16(self) -> np.ndarray:
        """The image as a 12-bit camera would save it."""
        return np.clip(100 + 1000 * self.image, 0, 4095).round().astype(np.uint16)


def simulate_field(
    shape: Sequence[int],
    *,
    seed: int,
    layout: Layout = Layout(),
    stain: Stain = Stain(),
    optics: Optics = Optics(),
    spacing: Sequence[float] | None = None,
) -> SimulatedField:
    """Draw a field or a stack of nuclei. The same arguments give the same field.

    >>> simulate_field((64, 80), seed=0).labels.shape
    (64, 80)
    """
    rng = np.random.default_rng(seed)
    steps = np.ones(len(shape)) if spacing is None else np.divide(spacing, spacing[-1])
    width = layout.diameter / steps  # of a nucleus, in voxels along each axis
    labels, light = _draw_nuclei(shape, steps, layout, stain, rng)
    light *= _chromatin(shape, width, stain, rng)
    if stain.cytoplasm:
        around = wide_blur(labels > 0, 0.5 * width) * np.exp(_grain(shape, 0.3 * width, rng))
        light += stain.cytoplasm * np.clip(6 * around - 0.5, 0, 1)
    if stain.debris and labels.any():
        share = stain.debris * layout.coverage * 0.2 ** len(shape)
        specks = replace(layout, diameter=0.2 * layout.diameter, coverage=share, size_spread=0.4)
        light += 2 * _draw_nuclei(shape, steps, specks, Stain(brightness_spread=0.7), rng)[1]
    if stain.smudges and labels.any():
        ghosts = replace(layout, coverage=stain.smudges * layout.coverage, size_spread=0.3)
        light += 0.5 * wide_blur(_draw_nuclei(shape, steps, ghosts, Stain(), rng)[1], 0.2 * width)
    image = _photograph(light, steps, width, optics, rng)
    return SimulatedField(image, keep_objects(labels, object_sizes(labels) > 0))


def _draw_nuclei(
    shape: Sequence[int], steps: np.ndarray, layout: Layout, stain: Stain, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    nuclei = place_nuclei(np.multiply(shape, steps), layout, rng)
    labels = np.zeros(shape, np.int32)
    nearest, second = np.full((2, *shape), 2, np.float32)
    maps = radial_maps(nuclei, shape, steps, layout, rng)
    for label, (box, radius) in enumerate(maps, 1):
        labels[box][radius < np.minimum(nearest[box], 1)] = label
        second[box] = np.minimum(second[box], np.maximum(nearest[box], radius))
        nearest[box] = np.minimum(nearest[box], radius)
    brightness = np.exp(rng.normal(0, stain.brightness_spread, len(nuclei) + 1), dtype=np.float32)
    glaring = rng.random(len(brightness)) < stain.glaring
    brightness[glaring] *= np.exp(rng.uniform(1.1, 2.5, glaring.sum()))
    brightness[0] = 0
    labels[second - nearest < layout.gap] = 0
    mitotic = np.array([False, *(nucleus.mitotic for nucleus in nuclei)])
    thickness = np.sqrt(np.clip(1 - nearest**2, 0, 1))
    seam = np.exp(-(((second - nearest) / 0.15) ** 2))
    light = brightness[labels] * (1 + stain.dome * (thickness - 0.7)) * (1 - stain.seam * seam)
    if stain.rim:
        light *= 1 + stain.rim * np.exp(-(((1 - nearest) / 0.15) ** 2))
    if mitotic.any():
        chromosomes = 0.6 + 2.6 * (_grain(shape, 0.04 * layout.diameter / steps, rng) > -0.5)
        light = np.where(mitotic[labels], light * chromosomes, light).astype(np.float32)
    return labels, light


def _chromatin(shape: Sequence[int], width: np.ndarray, stain: Stain, rng: np.random.Generator) -> np.ndarray:
    fine, coarse = _grain(shape, stain.grain * width, rng), _grain(shape, 0.15 * width, rng)
    spots = np.clip(2 * (_grain(shape, 0.04 * width, rng) - 1.5), 0, 1)
    holes = np.clip(3 * (_grain(shape, 0.09 * width, rng) - 1.3), 0, 1)
    texture = np.exp(stain.texture * (0.8 * fine + 0.6 * coarse))
    return texture * (1 + stain.chromocentres * spots) * (1 - stain.nucleoli * holes)


def _photograph(
    light: np.ndarray, steps: np.ndarray, width: np.ndarray, optics: Optics, rng: np.random.Generator
) -> np.ndarray:
    spread = np.array([optics.axial_blur, optics.blur, optics.blur][-light.ndim :]) / steps
    image = blur(light, spread) + optics.background
    image += optics.haze * (wide_blur(light, 0.15 * width) + wide_blur(light, 0.6 * width))
    if optics.axial_haze and light.ndim == 3:
        for reach in (0.4, 1.0):
            cone = np.array([1, 0.22, 0.22]) * reach * width[-1] / steps
            image += optics.axial_haze / 2 * wide_blur(light, cone)
    plane = light.shape[-2:]
    lighting = _grain(plane, np.full(2, max(max(plane) / 4, 3 * width[-1])), rng)
    image *= np.exp(optics.shading * lighting)
    if light.ndim == 3:
        image *= np.exp(-np.linspace(0, optics.attenuation, len(image)))[:, None, None]
    noise = optics.noise * np.sqrt(np.maximum(image, 0) + 0.1)
    return (image + noise * rng.standard_normal(image.shape, np.float32)).astype(np.float32)


def _grain(shape: Sequence[int], sigma: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Smooth noise of mean 0 and standard deviation 1."""
    factors = block_factors(1, 2, 1 / sigma)
    margin = np.ceil(3 * sigma / factors).astype(int) + 1
    coarse = rng.standard_normal(-(-np.array(shape) // factors) + 2 * margin, np.float32)
    coarse = blur(coarse, sigma / factors)[tuple(map(slice, margin, -margin))]
    return enlarge((coarse - coarse.mean()) / (coarse.std() + 1e-9), factors, shape)
