"""The least area of a nucleus, estimated from the thresholded objects (Gudla 2008, Eq. 11)."""

from __future__ import annotations

import warnings

import numpy as np
from scipy import ndimage
from scipy.cluster.vq import kmeans2

from ..core.labels import object_sizes, touches_border

# The paper's four classes, in nuclei: single, two, three or four, and more than six.
_CLASS_SIZES = np.array([1.0, 2.0, 3.5, 7.0])


def estimate_min_area(
    foreground: np.ndarray, floor: float, alpha: float = -1.5, mask: np.ndarray | None = None
) -> float:
    """The mean area of the smallest K-means class plus `alpha` deviations, and at least `floor`.

    Specks under the floor and objects cut by the border are left out: they would form the
    smallest class, and the estimate would be negative.
    """
    parts, count = ndimage.label(foreground)
    areas = object_sizes(parts)[~touches_border(parts, count, mask)].astype(float)
    areas = areas[areas >= floor]
    if len(areas) < 2:
        return floor
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")  # no large clusters
        starts = np.percentile(areas, 35) * _CLASS_SIZES
        classes = kmeans2(areas[:, None], starts[:, None], minit="matrix")[1]
    singles = areas[classes == classes[areas.argmin()]]
    return float(max(floor, singles.mean() + alpha * singles.std()))
