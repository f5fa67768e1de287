"""Merge basins by depth and area (Gudla 2008)."""

from __future__ import annotations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ..core.labels import find_runs
from .graph import RegionGraph

_FLOODED_SHARE = 0.4  # of the least area; a nucleus's rim is still dry when it meets its neighbour


def merge_by_depth(
    basins: np.ndarray, relief: np.ndarray, graph: RegionGraph, max_depth: float, min_area: float
) -> np.ndarray:
    """For each basin, the index of the one that stands for its merged object.

    The water rises, and where two lakes meet they join if either is shallower than `max_depth`,
    lies in a basin smaller than `min_area`, or has so far flooded little of that area. Without
    the last rule, as the paper reads, nuclei stay cut into pieces of the least area.
    """
    pixels, starts, sizes = find_runs(basins).pixels(basins.shape)
    heights = relief.take(pixels)
    bottom, size, flooded = np.minimum.reduceat(heights, starts).tolist(), sizes.tolist(), [0] * len(sizes)
    touching = np.union1d(graph.first, graph.second).tolist()
    dry = {basin: [heights[starts[basin] :][: size[basin]]] for basin in touching}
    lakes = DisjointSet(touching)

    def is_slight(lake: int, level: float) -> bool:
        if level - bottom[lake] < max_depth or size[lake] < min_area:
            return True
        if flooded[lake] < _FLOODED_SHARE * min_area:
            pixels = np.concatenate(dry[lake])
            dry[lake] = [pixels[pixels > level]]
            flooded[lake] += len(pixels) - len(dry[lake][0])
        return bool(flooded[lake] < _FLOODED_SHARE * min_area)

    order = np.argsort(graph.saddle, kind="stable")
    for first, second, level in zip(
        *(each[order].tolist() for each in (graph.first, graph.second, graph.saddle))
    ):
        one, other = lakes[first], lakes[second]
        if one != other and (is_slight(one, level) or is_slight(other, level)):
            lakes.merge(one, other)
            kept, lost = (one, other) if lakes[one] == one else (other, one)
            dry[kept] += dry[lost]
            bottom[kept] = min(bottom[kept], bottom[lost])
            size[kept] += size[lost]
            flooded[kept] += flooded[lost]
    owner = np.arange(len(sizes))
    owner[touching] = [lakes[basin] for basin in touching]
    return owner
