"""Pass the network over a whole field, block by block, at the size that suits its nuclei."""

from __future__ import annotations

from typing import Callable

import numpy as np

from ..core.blocks import Window, divide, whole, window_shape, window_start
from ..core.diameter import SMALLEST_ESTIMATE, busiest_window, typical_width
from ..core.field import Field
from ..core.grid import enlarge, enlarge_labels
from ..core.labels import find_runs, group_starts, relabel
from . import outline, unet
from .objects import find_objects
from .predict import Cues, predict_cues
from .view import WORKING_WIDTH, Survey, survey_field
from .weights import Weights

# In working pixels. In 2D the margin holds the network's whole reach and a large nucleus beside.
LARGEST_BLOCK = {2: 3_000_000, 3: 9_000_000}
_MARGIN = {2: 128, 3: 24}
_LARGEST_PROBE = 1_500_000

_TOLERATED_ERROR = {2: (1.35, 1.35), 3: (1.35, 1.22, 1.22)}  # of the width along each axis
_MOST_CORRECTIONS = {2: 1, 3: 2}
_DIAMETER_RANGE = (SMALLEST_ESTIMATE, 400.0)  # pixels, for an estimate
_LEAST_HEIGHT = 2.0  # slices


class Scan:
    """Only the last block is kept, so memory does not grow with the field."""

    def __init__(self, survey: Survey, weights: Weights) -> None:
        self.survey, self.weights, ndim = survey, weights, len(survey.shape)
        self.blocks = divide(survey.shape, LARGEST_BLOCK[ndim], _MARGIN[ndim], unet.side_multiple(ndim))
        self._last: tuple[Cues, np.ndarray] | None = None

    def look(self, window: Window) -> tuple[Cues, np.ndarray]:
        """The cues in a window of the working grid, and the objects that they give."""
        if self._last is None or self._last[0].view.window != window:
            self._last = None  # frees its memory first
            cues = predict_cues(self.survey.view(window), self.weights)
            self._last = cues, find_objects(cues, self.weights.seams)
        return self._last

    def objects(
        self, describe: Callable[[np.ndarray, Cues], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Labels at full size, the objects' order from the top left, and each one's row from `describe`.

        An object belongs to the block whose core holds its centre, and is drawn whole from there.
        """
        labels, firsts = np.zeros(self.survey.field.image.shape, np.int32), []
        rows: list[np.ndarray] = []
        for block in self.blocks:
            row, first = self._draw(block.window, block.core, labels, sum(map(len, rows)), describe)
            rows.append(row)
            firsts.append(first)
        return labels, np.lexsort(np.concatenate(firsts).T[::-1]), np.concatenate(rows)

    def _draw(
        self, window: Window, core: Window, labels: np.ndarray, drawn: int, describe: Callable
    ) -> tuple[np.ndarray, np.ndarray]:
        cues, found = self.look(window)
        runs, start = find_runs(found), window_start(window)
        firsts = group_starts(runs.index)
        centres = (
            np.minimum.reduceat(runs.start, firsts) + np.maximum.reduceat(runs.stop, firsts)
        ) // 2 + start
        own = ((centres >= window_start(core)) & (centres - window_start(core) < window_shape(core))).all(1)
        numbers = (drawn + np.cumsum(own)) * own
        for part, origin in outline.field_parts(cues.view, window) if own.any() else []:
            fine = enlarge_labels(found, self.survey.factors, outline.foreground(cues, part, origin), origin)
            labels[part] = fine if len(self.blocks) == 1 else np.maximum(labels[part], relabel(fine, numbers))
        return describe(found, cues)[own], runs.start[firsts][own] + start

    def foreground(self) -> np.ndarray:
        return self._at_full_size(outline.foreground, bool)

    def relief(self) -> np.ndarray:
        def enlarged(cues: Cues, part: Window, origin: np.ndarray) -> np.ndarray:
            return 1 - enlarge(cues.distance, self.survey.factors, window_shape(part), origin)

        return self._at_full_size(enlarged, np.float32)

    def _at_full_size(self, compute: Callable, kind: type) -> np.ndarray:
        image: np.ndarray = np.empty(self.survey.field.image.shape, kind)
        for block in self.blocks:
            cues = self.look(block.window)[0]
            for part, origin in outline.field_parts(cues.view, block.core):
                image[part] = compute(cues, part, origin)
        return image


def fit_size(field: Field, weights: Weights, keep_diameter: bool) -> Scan:
    """Correct the field's first estimate by the size of the nuclei that the network finds with it."""
    scan, ndim = Scan(survey_field(field), weights), field.image.ndim
    for _ in range(0 if keep_diameter and ndim == 2 else _MOST_CORRECTIONS[ndim]):
        labels = scan.look(_probe(scan.survey))[1]
        if not labels.any():
            break
        width = typical_width(labels) / WORKING_WIDTH[ndim] * field.width
        width[-2:] = field.diameter if keep_diameter else np.clip(width[-1], *_DIAMETER_RANGE)
        width[:-2] = np.maximum(width[:-2], _LEAST_HEIGHT)
        if (np.abs(np.log(width / field.width)) < np.log(_TOLERATED_ERROR[ndim])).all():
            break
        field = field.with_width(width)
        scan = Scan(survey_field(field), weights)
    return scan


def _probe(survey: Survey) -> Window:
    """The whole working grid, or of a large one the part with the most edges."""
    if np.prod(survey.shape, dtype=float) <= _LARGEST_PROBE:
        return whole(survey.shape)
    cells = busiest_window(survey.edges, _LARGEST_PROBE / survey.coarseness.prod())
    return tuple(
        slice(int(part.start * step), min(int(np.ceil(part.stop * step)), side))
        for part, step, side in zip(cells, survey.coarseness, survey.shape)
    )
