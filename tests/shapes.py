"""Shapes whose right answers are known."""

import numpy as np

SPACING = (1.0, 0.45, 0.45)  # of Lin 2003


def ball(shape, centre, radius, spacing=1):
    offsets = (np.moveaxis(np.indices(shape), 0, -1) - centre) * np.asarray(spacing)
    return np.linalg.norm(offsets / radius, axis=-1) < 1


def photograph(foreground, noise=0.02, seed=0):
    return 0.1 + 0.6 * foreground + np.random.default_rng(seed).normal(0, noise, foreground.shape)


def discs_and_pairs(singles, pairs):
    """Labelled discs of slightly different sizes, then labelled dumbbells, in a row."""
    shape = (80, 10 + 70 * max(singles + pairs, 1))
    labels = np.zeros(shape, np.int32)
    for index in range(singles + pairs):
        x, radius = 40 + 70 * index, 13 + index % 4
        centres = [(40, x)] if index < singles else [(40, x - radius + 1), (40, x + radius - 1)]
        for centre in centres:
            labels[ball(shape, centre, radius)] = index + 1
    return labels
