"""Judge the seams between pieces: does one part two nuclei, or cross a lobed one?"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..core.labels import keep_objects
from ..regions import hull
from ..regions.graph import RegionGraph
from ..regions.table import region_table
from .judge import Judge

SEAM_FEATURES = 16
_DEPTH_COLUMN = 0
# Of a nucleus's central distance. Without a trained judge, shallower pieces are not nuclei of their own.
_PLAIN_DEPTH = {2: 0.32, 3: 0.2}


class Pieces(NamedTuple):
    labels: np.ndarray
    graph: RegionGraph
    """Its gradient is the signal."""
    relief: np.ndarray
    signal: np.ndarray
    valid: np.ndarray | None


def seam_features(pieces: Pieces) -> np.ndarray:
    """One row for each entry of the graph. It depends on those two pieces alone."""
    graph, ndim = pieces.graph, pieces.labels.ndim
    if not len(graph.first):
        return np.empty((0, SEAM_FEATURES))
    touching = np.isin(np.arange(pieces.labels.max()), [graph.first, graph.second])
    table = region_table(
        keep_objects(pieces.labels, touching), pieces.signal, pieces.valid, relief=pieces.relief, brief=True
    )
    first, second = (np.cumsum(touching) - 1).take([graph.first, graph.second])
    rank = np.argsort(np.lexsort([table.intensity_sum, table.size]))  # a tie must not go by the numbering
    small, large = np.where(rank[first] > rank[second], (second, first), (first, second))
    light, united = np.log(table.intensity_sum / table.size), table.united(small, large, graph.faces)
    own = [np.log(table.size), table.bottom, hull.convexity(table.size, table.outermost), table.cut]
    columns = [
        graph.saddle - np.maximum(table.bottom[small], table.bottom[large]),
        graph.saddle,
        np.log(graph.faces / table.size[small] ** (1 - 1 / ndim)),
        np.log(graph.gradient_sum / graph.faces) - np.minimum(light[small], light[large]),
        hull.convexity(united.size, united.outermost),
        light[large],
        light[small] - light[large],
        np.abs(light[small] - light[large]),
        *(values[piece] for values in own for piece in (small, large)),
    ]
    return np.column_stack(columns)


def join_pieces(pieces: Pieces, judge: Judge) -> np.ndarray:
    """For each piece, its object's label."""
    false, count = judge.chance(seam_features(pieces)) > 0.5, int(pieces.labels.max())
    links = false[false], (pieces.graph.first[false], pieces.graph.second[false])
    return connected_components(sparse.coo_matrix(links, (count, count)), directed=False)[1] + 1


def judge_by_depth(ndim: int) -> Judge:
    weight = -np.eye(1, SEAM_FEATURES, _DEPTH_COLUMN)
    return Judge((weight, np.array([_PLAIN_DEPTH[ndim]])), (np.ones((1, 1)), np.zeros(1)))
