"""Ways for two results to be the same. Each takes reprkit's result, and then the peer's."""

import numpy as np


def same_items(ours, theirs, same=lambda mine, other: mine == other):
    return len(ours) == len(theirs) and all(map(same, ours, theirs))


def same_arrays(ours, theirs):
    return same_items(ours, theirs, np.array_equal)


def same_matrix(ours, theirs, within=1e-12):
    if ours.shape != theirs.shape:
        return False
    return 0 in ours.shape or abs(ours - theirs).max() < within


def close_matrix(ours, theirs):
    """For single precision, or a long sum that is made in another order."""
    return same_matrix(ours, theirs, within=1e-5)


def same_columns(ours, theirs):
    """The same matrix, with its columns in any order."""
    if ours.shape != theirs.shape:
        return False
    return np.allclose(np.sort(fingerprints(ours)), np.sort(fingerprints(theirs)), 1e-9, 1e-9)


def fingerprints(matrix):
    """A number for each column, which any change to it would alter."""
    return np.random.default_rng(0).integers(1, 2**20, matrix.shape[0]) @ matrix
