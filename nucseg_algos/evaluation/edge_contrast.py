"""The contrast between touching nuclei (Gudla 2008, Eq. 13)."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..core import checks


def edge_contrast(image: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """EI_i for each nucleus and each neighbour i that it touches.

    The common edge is the part of the neighbour that one dilation of the nucleus covers.
    """
    image, labels, contrasts = checks.as_grey(image), checks.as_labels(labels), []
    checks.require_shape(labels, image.shape, "labels")
    if labels.max() > labels.size:  # find_objects makes an entry for every possible label
        labels = np.searchsorted(np.union1d(labels, 0), labels)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box is None:
            continue
        box = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)
        near, values = labels[box], image[box].astype(np.float64)
        inside = near == label
        ring = ndimage.binary_dilation(inside) & ~inside & (near > 0)
        for neighbour in np.unique(near[ring]):
            nucleus, edge = values[inside], values[ring & (near == neighbour)]
            spread = np.sqrt(nucleus.var() + edge.var())
            if spread > 0:
                contrasts.append(abs(nucleus.mean() - edge.mean()) / spread)
    return np.array(contrasts)
