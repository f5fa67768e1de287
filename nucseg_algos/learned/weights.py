"""The weights file: plain arrays in an .npz, never a pickle."""

from __future__ import annotations

import functools
import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping

import numpy as np

from .judge import Judge, Layer
from .layers import ACTIVATION_STEP, WEIGHT_STEP, to_step
from .seams import SEAM_FEATURES, judge_by_depth
from .unet import layer_shapes

FORMAT = 2
SHIPPED = {ndim: Path(__file__).with_name(f"nuclei_{ndim}d.npz") for ndim in (2, 3)}
QUALITY_FEATURES = 14
_LARGEST_FILE = 20_000_000  # bytes, packed or unpacked; a real one has under 2 million


@dataclass(frozen=True)
class Weights:
    name: str
    """The file's name and the start of its SHA-256, which together identify it in results."""
    layers: Mapping[str, Layer]
    seams: Judge
    quality: Judge

    @property
    def ndim(self) -> int:
        return self.layers["head"][0].ndim - 2


def save_weights(path: Path, layers: Mapping[str, Layer], seams: Judge, quality: Judge) -> None:
    arrays: dict = {"format": FORMAT}
    for name, (weight, bias) in layers.items():
        arrays[f"{name}.weight"] = np.rint(weight / WEIGHT_STEP).clip(-32767, 32767).astype(np.int16)
        arrays[f"{name}.bias"] = to_step(bias, ACTIVATION_STEP)
    for name, judge in {"seams": seams, "quality": quality}.items():
        for number, (weight, bias) in enumerate(judge):
            arrays.update({f"{name}{number}.weight": weight, f"{name}{number}.bias": bias})
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_weights(path: str | Path) -> Weights:
    """Read a file written by `python -m training`."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise ValueError(f'There is no weights file "{file}". Check its folder and name.')
    status = file.stat()
    return _read(file.resolve(), status.st_size, status.st_mtime_ns)


@functools.lru_cache(maxsize=4)
def _read(path: Path, size: int, changed: int) -> Weights:
    try:
        if size > _LARGEST_FILE:
            raise ValueError("it is far too large")
        content = path.read_bytes()
        return _decode(content, f"{path.stem} {hashlib.sha256(content).hexdigest()[:8]}")
    except Exception as error:  # a damaged archive can fail in many ways
        raise ValueError(
            f'The weights file "{path}" is damaged, or was not written by this version\'s training '
            f"command ({error}). Copy it afresh, or train again."
        ) from error


def _decode(content: bytes, name: str) -> Weights:
    if not content.startswith(b"PK"):
        raise ValueError("it is not an .npz archive")
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        if sum(member.file_size for member in archive.zip.infolist()) > _LARGEST_FILE:
            raise ValueError("it is far too large")
        if archive["format"] not in (1, FORMAT):
            raise ValueError(f"its format is {archive['format']}, and this version reads up to {FORMAT}")

        def layer(layer_name: str, shape: tuple[int, ...], step: float = 1.0) -> Layer:
            weight, bias = (archive[f"{layer_name}.{part}"].astype(np.float32) for part in ("weight", "bias"))
            if weight.shape != shape or bias.shape != shape[:1] or not np.isfinite(weight.sum() + bias.sum()):
                raise ValueError(f"the layer {layer_name} has the wrong shape or values")
            return weight * np.float32(step), bias

        def judge(judge_name: str, features: int) -> Judge:
            hidden = len(archive[f"{judge_name}0.bias"])
            return Judge(layer(f"{judge_name}0", (hidden, features)), layer(f"{judge_name}1", (1, hidden)))

        ndim = archive["head.weight"].ndim - 2
        layers = {key: layer(key, shape, WEIGHT_STEP) for key, shape in layer_shapes(ndim).items()}
        seams = judge_by_depth(ndim) if archive["format"] == 1 else judge("seams", SEAM_FEATURES)
        return Weights(name, layers, seams, judge("quality", QUALITY_FEATURES))
