"""Exact t-SNE (van der Maaten and Hinton 2008), for the few hundred points of a map.

With its import, scikit-learn's takes five times as long: a quarter of a small comparison.
"""

import numpy as np

from reprkit.arrays import Array

PERPLEXITY, STEPS, EXAGGERATED_STEPS = 20, 300, 80


def tsne(distances: Array, seed: int) -> Array:
    """Points in the plane whose neighbours are those of the squared distances."""
    size = len(distances)
    affinities = _affinities(distances, min(PERPLEXITY, (size - 1) / 3))
    points = np.random.default_rng(seed).normal(0, 1e-4, (size, 2)).astype(np.float32)
    step, gains = np.zeros_like(points), np.ones_like(points)
    for number in range(STEPS):
        early = number < EXAGGERATED_STEPS
        squares, ones = (points**2).sum(axis=1, keepdims=True), np.ones((size, 1), np.float32)
        near = np.hstack([-2 * points, squares + 1, ones]) @ np.hstack([points, ones, squares]).T
        np.reciprocal(near, out=near)
        np.fill_diagonal(near, 0)
        forces = near / (-near.sum() * (12 if early else 1))
        forces += affinities
        forces *= near
        pulls = forces @ np.hstack([points, ones])
        gradient = (12 if early else 1) * (pulls[:, 2:] * points - pulls[:, :2])
        gains = np.maximum(np.where(step * gradient < 0, gains + 0.2, gains * 0.8), 0.01)
        step = (0.5 if early else 0.8) * step - size / (12 if early else 3) * gains * gradient
        points += step
    return points


def _affinities(distances: Array, perplexity: float) -> Array:
    """A Gaussian around each point, as wide as gives it so many neighbours, made symmetric."""
    others = distances + np.diag(np.full(len(distances), np.inf))
    nearest = np.argsort(others, axis=1)[:, : max(int(3 * perplexity), 1)]
    gaps = np.take_along_axis(others, nearest, axis=1)
    gaps -= gaps[:, :1]
    sharpness = np.zeros((len(gaps), 1))  # its logarithm, found by bisection
    for halving in range(20):
        shares = np.exp(-gaps * np.exp(sharpness))
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -(shares * np.log(shares + 1e-30)).sum(axis=1, keepdims=True)
        sharpness += np.sign(entropy - np.log(perplexity)) * 8 / 2**halving
    affinities = np.zeros(distances.shape, np.float32)
    np.put_along_axis(affinities, nearest, shares / (2 * len(gaps)), axis=1)
    symmetric: Array = affinities + affinities.T
    return symmetric
