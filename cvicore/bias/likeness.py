"""Which indices put the candidates of one truth in the same order, whatever those are."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from cvicore.contingency import Table
from cvicore.indices import Index
from cvicore.labels import Array

_CLASS_SIZES = ((30, 30, 30, 30), (70, 30, 12, 8), (100, 8, 6, 6))
_CANDIDATES = 60
_MOST_CLUSTERS = 9


@cache
def trial_tables() -> list[Table]:
    """For each of some truths, a stack of candidates that differ in their number of clusters and in their skill."""
    rng = np.random.default_rng(0)
    stacks = []
    for sizes in _CLASS_SIZES:
        grids = np.zeros((_CANDIDATES, len(sizes), _MOST_CLUSTERS), np.int64)
        for grid in grids:
            clusters = rng.integers(2, _MOST_CLUSTERS + 1)
            vagueness = rng.choice([0.1, 0.3, 1, 10])
            for row, size in enumerate(sizes):
                grid[row, :clusters] = rng.multinomial(size, rng.dirichlet(np.full(clusters, vagueness)))
        stacks.append(Table.from_grid(grids))
    return stacks


@lru_cache(maxsize=256)
def trial_scores(index: Index) -> Array:
    """A row for each truth, and a column for each candidate."""
    return np.array([index.evaluate(stack) for stack in trial_tables()], float)


@lru_cache(maxsize=256)
def _orders(index: Index) -> Array:
    """For every two candidates of each truth: 1 if the first is better, -1 if it is worse, and 0 for a tie."""
    merits = index.sign * trial_scores(index)
    first, second = merits[:, :, None], merits[:, None, :]
    with np.errstate(invalid="ignore"):  # Two infinite scores have no difference.
        return np.where(np.isclose(first, second, rtol=1e-11, atol=0), 0, np.sign(first - second))


def are_equal(first: Index, second: Index) -> bool:
    own, other = trial_scores(first), trial_scores(second)
    are_defined = ~np.isnan(own) & ~np.isnan(other)
    return bool(are_defined.any()) and np.allclose(
        own[are_defined], other[are_defined], rtol=1e-9, atol=1e-15
    )


def rank_alike(first: Index, second: Index) -> bool:
    """Among the candidates for which both are defined."""
    own, other = _orders(first), _orders(second)
    are_defined = ~np.isnan(own) & ~np.isnan(other)
    return bool(own[are_defined].any()) and bool((own == other)[are_defined].all())


def grouped_by_order(indices: Sequence[Index]) -> list[list[Index]]:
    """In the order of each group's first. Only indices for partitions alone are tried."""
    groups: list[list[Index]] = []
    for index in indices:
        alike = (group for group in groups if _can_stand_for(group[0], index))
        group = next(alike, None)
        if group is None:
            groups.append([index])
        else:
            group.append(index)
    return groups


@lru_cache(maxsize=8192)
def _can_stand_for(first: Index, second: Index) -> bool:
    if first.definition or second.definition:  # The user has asked to see it.
        return False
    return first.kinds == second.kinds == ("partitions",) and rank_alike(first, second)
