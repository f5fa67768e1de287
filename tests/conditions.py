"""The ways in which a plain 12-bit field or stack reaches us, none of which may change its nuclei."""

import functools
from typing import Callable, NamedTuple, Optional

import numpy as np

from nucseg_algos.simulation import Layout, simulate_field
from tests.shapes import SPACING


@functools.lru_cache(None)
def plain_specimen(ndim):
    shape, layout = ((300, 360), Layout(26, 0.25)) if ndim == 2 else ((20, 170, 170), Layout(18, 0.09))
    return simulate_field(shape, seed=3, layout=layout, spacing=SPACING[-ndim:])


class Case(NamedTuple):
    image: np.ndarray
    as_plain: Callable = lambda labels: labels
    """Brings labels of this image back onto the plain one."""
    mask: Optional[np.ndarray] = None


def _to_8_bits(image):
    return Case(np.round(image / image.max() * 255).astype(np.uint8))


def _strided(image):
    spread = np.repeat(image, 2, axis=-1)[..., ::2]
    spread.flags.writeable = False
    return Case(spread)


def _hot_pixels(image):
    hot = np.random.default_rng(0).random(image.shape[-2:]) < 1e-3
    hot[::37, ::41] = hot[::37, 1::41] = True  # some are neighbours
    return Case(np.where(hot, 65535, image).astype(np.uint16))


def _dust(image):
    y, x = np.indices(image.shape[-2:])
    return Case(np.where(np.hypot(y - y.max() / 3, x - x.max() / 3) < 4, 65535, image).astype(np.uint16))


def _shaded(profile):
    def shade(image):
        y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in image.shape[-2:]), indexing="ij")
        return Case(np.round(image * 5.0 ** profile(y, x)).astype(np.uint16))

    return shade


def _bordered(image):
    pads = [(0, 0)] * (image.ndim - 2) + [(45, 8), (0, 70)]
    return Case(np.pad(image, pads), lambda labels: labels[..., 45:-8, :-70])


def _stitched(image):
    """Two tiles set askew, with a black gap between them."""
    (*depth, height, width) = image.shape
    canvas = np.zeros((*depth, height + 30, 2 * width + 12), image.dtype)
    canvas[..., :height, :width], canvas[..., 30:, -width:] = image, image[..., ::-1]
    return Case(canvas, lambda labels: labels[..., :height, :width])


def _masked(image):
    pads = [(0, 0)] * (image.ndim - 2) + [(0, 50), (33, 0)]
    mask = np.pad(np.ones(image.shape, bool), pads)
    junk = np.random.default_rng(0).integers(0, 65535, mask.shape, np.uint16)
    return Case(np.where(mask, np.pad(image, pads), junk), lambda labels: labels[..., :-50, 33:], mask)


def _turned(turn):
    return lambda image: Case(turn(image), turn)


ENCODINGS = {
    "8 bits": _to_8_bits,
    "offset of 32768": lambda image: Case(image + np.uint16(32768)),
    "negative": lambda image: Case(image.astype(np.int16) - 5000),
    "32 bits": lambda image: Case(image.astype(np.int32) * 100_000),
    "tiny floats": lambda image: Case(image * np.float32(1e-30)),
    "huge floats": lambda image: Case(((image / image.max() - 0.5) * 6e38).astype(np.float32)),
    "huge doubles": lambda image: Case(image * 1e300),
    "offset doubles": lambda image: Case(image + 1e12),
    "half floats": lambda image: Case(image.astype(np.float16)),
    "big-endian": lambda image: Case(image.astype(">u2")),
    "big-endian floats": lambda image: Case(image.astype(">f4")),
    "column-major": lambda image: Case(np.asfortranarray(image)),
    "strided and read-only": _strided,
    "grey as RGB": lambda image: Case(np.stack([image] * 3, axis=-1)),
    "blue and cyan": lambda image: Case(np.stack([0 * image, image // 2, image], axis=-1)),
}
FLAWS = {
    "flipped": _turned(np.flip),
    "mirrored": _turned(lambda image: image[..., ::-1]),
    "transposed": _turned(lambda image: image.swapaxes(-1, -2)),
    "hot pixels": _hot_pixels,
    "dust": _dust,
    "sloping light": _shaded(lambda y, x: (x + 1) / 2),
    "vignette": _shaded(lambda y, x: 1 - (x**2 + y**2) / 2),
    "black borders": _bordered,
    "stitched": _stitched,
    "mask": _masked,
}
