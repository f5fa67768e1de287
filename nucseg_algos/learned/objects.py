"""From the network's cues to objects, by the watershed and merging that all methods share."""

from __future__ import annotations

import numpy as np

from ..core.filters import blur
from ..core.labels import find_runs, keep_objects, relabel
from ..regions.graph import region_graph
from ..regions.merge_depth import merge_by_depth
from ..regions.watershed import watershed
from .judge import Judge
from .predict import Cues
from .seams import Pieces, join_pieces
from .view import DARKEST, View

_RELIEF_SMOOTHING = 0.7  # working pixels
_MAX_DEPTH = {2: 0.2, 3: 0.12}  # of a nucleus's central distance; shallower basins join without a judge
_LEAST_BASIN = {2: 8, 3: 30}  # working pixels, for one that touches another
_LEAST_SIZE = {2: 8, 3: 12}  # working pixels
_LEAST_CONTRAST = 2.5  # standard deviations of the noise


def find_pieces(cues: Cues) -> Pieces:
    view, relief, ndim = cues.view, -blur(cues.distance, _RELIEF_SMOOTHING), cues.logit.ndim
    basins = watershed(relief, cues.logit > 0 if view.valid is None else (cues.logit > 0) & view.valid)
    signal = np.maximum(view.signal, np.float32(DARKEST))
    graph = region_graph(basins, relief, signal)
    owner = merge_by_depth(basins, relief, graph, _MAX_DEPTH[ndim], _LEAST_BASIN[ndim])
    piece = np.unique(owner, return_inverse=True)[1]
    return Pieces(relabel(basins, piece + 1), graph.renamed(piece), relief, signal, view.valid)


def find_objects(cues: Cues, seams: Judge) -> np.ndarray:
    """Labels 1..n, at the resolution of the cues."""
    pieces = find_pieces(cues)
    labels = relabel(pieces.labels, join_pieces(pieces, seams))
    real = _stands_out(labels, cues.view)
    return labels if real.all() else keep_objects(labels, real)


def _stands_out(labels: np.ndarray, view: View) -> np.ndarray:
    """In an empty field, the network's input is magnified noise or glow, in which it can see things."""
    pixels, starts, size = find_runs(labels).pixels(labels.shape)
    brightness = np.add.reduceat(view.signal.take(pixels), starts) / size
    has_edge = np.logical_or.reduceat(view.is_edge(pixels), starts)
    return (size >= _LEAST_SIZE[labels.ndim]) & (brightness > _LEAST_CONTRAST * view.survey.noise) & has_edge
