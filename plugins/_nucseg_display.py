"""The display window of the nucseg modules: pictures and a table."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from nucseg_algos.core.pictures import fullest


def backdrop(objects: Any) -> np.ndarray:
    """The grey image in which objects were found, or black if it is not known."""
    pixels = np.zeros(objects.labels.shape) if objects.image is None else objects.image.pixel_data
    return pixels.mean(axis=-1) if pixels.ndim > objects.labels.ndim else pixels


def keep_for_display(workspace: Any, objects: np.ndarray, **images: np.ndarray) -> None:
    """Put images in the display data; of stacks, only the slice that holds most of `objects`."""
    for name, image in images.items():
        setattr(workspace.display_data, name, image[fullest(objects)] if image.ndim == 3 else image)


def sections(stacks: Sequence[np.ndarray], objects: np.ndarray, spacing: Any) -> list[list]:
    """A titled view of the stacks from above, and one from the side in true proportions."""
    z, y, stretch = fullest(objects), fullest(objects, 1), spacing[0] / spacing[1]
    rows = (np.arange(max(1, round(len(objects) * stretch))) / stretch).astype(int)
    return [
        [f"XY, slice {z + 1}", [stack[z] for stack in stacks]],
        [f"XZ, row {y}", [stack[rows, y] for stack in stacks]],
    ]


def show(figure: Any, pictures: Sequence[tuple[str, np.ndarray]], table: Sequence[Sequence[str]]) -> None:
    """Pictures hold 0..1, in grey or colour, two to a row. Those of one size zoom together."""
    figure.set_subplots((2, len(pictures) // 2 + 1))
    first_of_size: dict[tuple, Any] = {}
    for place, (title, picture) in enumerate(pictures):
        draw = figure.subplot_imshow_color if picture.ndim == 3 else figure.subplot_imshow_grayscale
        shared = first_of_size.get(picture.shape[:2])
        draw(place % 2, place // 2, picture, title=title, normalize=False, sharexy=shared)
        first_of_size.setdefault(picture.shape[:2], figure.subplot(place % 2, place // 2))
    figure.subplot_table(len(pictures) % 2, len(pictures) // 2, [list(row) for row in table])
