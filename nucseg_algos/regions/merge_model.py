"""Break the watershed surfaces that cut through one nucleus (Lin 2003, Eq. 10-12)."""

from __future__ import annotations

import numpy as np

from .features import measure
from .graph import RegionGraph
from .object_model import ObjectModel
from .table import RegionTable

_TINY = 1e-12


def merge_by_model(
    regions: RegionTable, graph: RegionGraph, model: ObjectModel, threshold: float, neck_weight: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each region, the index of the one that stands for its merged object, and that one's log score.

    Merges go best first. One round makes all those that no better merge could affect directly,
    so that the next round scores the new candidates together.
    """

    def log_score(table: RegionTable) -> np.ndarray:
        return model.log_score(measure(table, model.features), table.cut)

    def unions(surfaces: np.ndarray) -> RegionTable:
        return regions.united(graph.first[surfaces], graph.second[surfaces], graph.faces[surfaces])

    owner, score = np.arange(len(regions)), log_score(regions)
    united = log_score(unions(np.arange(len(graph.first))))
    while True:
        evidence = _log_evidence(regions, graph, score, united, neck_weight)
        passing = np.flatnonzero(evidence >= np.log(threshold))
        if not len(passing):
            return owner, score[owner]
        chosen = _unrivalled(graph, passing[np.argsort(-united[passing], kind="stable")])
        first, second = graph.first[chosen], graph.second[chosen]
        regions, score[first] = regions.with_rows(first, unions(chosen)), united[chosen]
        new_index, changed = np.arange(len(regions)), np.zeros(len(regions), bool)
        new_index[second], changed[first], changed[second] = first, True, True

        # Surfaces between unchanged regions keep their order in the graph, and their scores.
        still_valid = united[~(changed[graph.first] | changed[graph.second])]
        owner, graph = new_index[owner], graph.renamed(new_index)
        stale = changed[graph.first] | changed[graph.second]
        united = np.empty(len(stale))
        united[~stale], united[stale] = still_valid, log_score(unions(np.flatnonzero(stale)))


def _log_evidence(
    regions: RegionTable, graph: RegionGraph, score: np.ndarray, united: np.ndarray, neck_weight: float
) -> np.ndarray:
    """The log of R_S R_g (Eq. 11), less a penalty for a narrow neck."""
    first, second = graph.first, graph.second
    shape_ratio = np.log(2) + united - np.logaddexp(score[first], score[second])
    inner = regions.gradient_sum / regions.size
    surface = graph.gradient_sum / graph.faces
    gradient_ratio = np.log((inner[first] + inner[second] + _TINY) / (2 * surface + _TINY))
    # The relief is 0 at the outline, so this is the neck's width over the smaller part's.
    neck = graph.saddle / np.minimum(np.maximum(regions.bottom[first], regions.bottom[second]), -_TINY)
    return shape_ratio + gradient_ratio + neck_weight * (neck - 1)


def _unrivalled(graph: RegionGraph, ranked: np.ndarray) -> np.ndarray:
    """Of the surfaces `ranked`, best first, those that are the best for both their regions."""
    ends = np.column_stack([graph.first[ranked], graph.second[ranked]])
    is_best = np.zeros(ends.size, bool)
    is_best[np.unique(ends, return_index=True)[1]] = True
    return ranked[is_best.reshape(-1, 2).all(axis=1)]
