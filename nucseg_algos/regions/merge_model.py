"""Break the watershed surfaces that cut through one nucleus (Lin 2003, Eq. 10-12)."""

from __future__ import annotations

import copy

import numpy as np

from .graph import RegionGraph
from .object_model import ObjectModel
from .table import RegionTable

_TINY = 1e-12


def merge_by_model(
    regions: RegionTable, graph: RegionGraph, model: ObjectModel, threshold: float, neck_weight: float
) -> np.ndarray:
    """For each region, the index of the one that stands for its merged object.

    Merges go best first. One round makes all those that no better merge could affect directly,
    so that the next round scores the new candidates together.
    """
    regions, owner = copy.deepcopy(regions), np.arange(len(regions))
    score = model.log_score(regions)
    while len(graph.first):
        united = model.log_score(regions.united(graph.first, graph.second))
        evidence = _log_evidence(regions, graph, score, united, neck_weight)
        passing = np.flatnonzero(evidence >= np.log(threshold))
        if not len(passing):
            break
        chosen = _unrivalled(graph, passing[np.argsort(-united[passing], kind="stable")])
        first, second = graph.first[chosen], graph.second[chosen]
        regions.absorb(first, second)
        score[first] = united[chosen]
        new_index = np.arange(len(regions))
        new_index[second] = first
        owner, graph = new_index[owner], graph.renamed(new_index)
    return owner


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
