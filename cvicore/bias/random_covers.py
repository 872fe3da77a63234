"""Scores of candidates that put each object in one or two random clusters."""

from collections.abc import Sequence

import numpy as np

from cvicore.bias.simulation import SimulatedCurve
from cvicore.indices import Index
from cvicore.labelings.memberships import CoverTable, Sets
from cvicore.labels import Array


def random_sets(n: int, clusters: int, in_two: float, rng: np.random.Generator) -> Sets:
    """A set for each object. The share `in_two` of them are in a second cluster."""
    from scipy.sparse import csr_array

    first, twice = rng.integers(clusters, size=n), np.flatnonzero(rng.random(n) < in_two)
    second = (first[twice] + rng.integers(1, clusters, size=len(twice))) % clusters
    places = np.append(np.arange(n), twice), np.append(first, second)
    return Sets(
        csr_array((np.ones(len(places[0]), np.int64), places), shape=(n, clusters)), np.arange(clusters)
    )


def simulate_covers(
    indices: Sequence[Index], truth: Sets, clusters: Array, in_two: float, trials: int
) -> dict[str, SimulatedCurve]:
    """The truth has a set for each object."""
    rng, n = np.random.default_rng(0), truth.matrix.shape[0]
    scores = np.empty((len(indices), len(clusters), trials))
    for row, trial in np.ndindex(len(clusters), trials):
        sets = truth, random_sets(n, int(clusters[row]), in_two, rng)
        table = CoverTable((n, n), np.ones(n, np.int64), (np.arange(n), np.arange(n)), sets=sets)
        scores[:, row, trial] = [index.evaluate(table) for index in indices]
    return {
        index.key: SimulatedCurve(clusters, of_index) for index, of_index in zip(indices, scores, strict=True)
    }
