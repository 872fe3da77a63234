"""Which indices put the candidates of one truth in the same order, whatever those are."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product

import numpy as np

from cvicore.bias.all_partitions import all_partitions
from cvicore.contingency import Table
from cvicore.indices import Index
from cvicore.labels import Array

_CLASS_SIZES = ((30, 30, 30, 30), (70, 30, 12, 8), (100, 8, 6, 6))
_CANDIDATES = 60
_MOST_CLUSTERS = 9
_FEW_OBJECTS = (4, 5, 6)
_EXTREME_CLASSES = ((500, 500, 500, 500), (1900, 90, 7, 3), (52, 4, 2, 2))
_MANY_CLUSTERS = (30, 58, 59)

Trials = tuple[Table, ...]
"""For each of some truths, a stack of candidates."""


@cache
def _usual_candidates() -> Trials:
    """They differ in their number of clusters and in their skill."""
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
    return tuple(stacks)


@cache
def small_partitions() -> Trials:
    """They hold perfect matches, and scores far below chance."""
    worlds = map(all_partitions, _FEW_OBJECTS)
    return tuple(world.candidates(truth) for world in worlds for truth in world.shapes)


@cache
def _extreme_candidates() -> Trials:
    """Nearly perfect ones, nearly one big cluster, and very many clusters."""
    stacks = []
    for sizes in _EXTREME_CLASSES:
        truth = np.arange(len(sizes)).repeat(sizes)
        places = np.arange(len(truth))
        candidates = [places % count for count in _MANY_CLUSTERS]
        candidates += [places * count // len(truth) for count in _MANY_CLUSTERS]
        for start, moved, target in product(
            (truth, 0 * truth), ([0], [0, 1], [-1], [-1, -2]), (1, len(sizes))
        ):
            candidates.append(np.where(np.isin(places, places[moved]), target, start))
        grids = np.zeros((len(candidates), len(sizes), max(_MANY_CLUSTERS)), np.int64)
        for grid, candidate in zip(grids, candidates, strict=True):
            np.add.at(grid, (truth, candidate), 1)
        stacks.append(Table.from_grid(grids))
    return tuple(stacks)


def all_trials() -> Trials:
    """Two indices that agree on usual candidates may still part at the ends of their range."""
    return _usual_candidates() + small_partitions() + _extreme_candidates()


@lru_cache(maxsize=4096)
def _scores(index: Index, stack: Table) -> Array:
    return np.array(index.evaluate(stack), float)


def _are_close(first: Array, second: Array, share: float) -> Array:
    """Also where rounding is all that keeps a score from 0."""
    size = np.abs(first).max(initial=0, where=np.isfinite(first))
    return np.isclose(first, second, rtol=share, atol=1e-13 * size)


@lru_cache(maxsize=512)
def _order(index: Index, stack: Table) -> Array:
    """For every two candidates: 1 if the first is better, -1 if it is worse, and 0 for a tie."""
    merits = index.sign * _scores(index, stack)
    first, second = merits[:, None], merits[None, :]
    with np.errstate(invalid="ignore"):  # Two infinite scores have no difference.
        return np.where(_are_close(first, second, 1e-11), 0, np.sign(first - second))


def are_equal(first: Index, second: Index, trials: Trials) -> bool:
    """Wherever both are defined."""
    is_tried = False
    for stack in trials:
        own, other = _scores(first, stack), _scores(second, stack)
        are_defined = ~np.isnan(own) & ~np.isnan(other)
        if not _are_close(own, other, 1e-9)[are_defined].all():
            return False
        is_tried = is_tried or bool(are_defined.any())
    return is_tried


def rank_alike(first: Index, second: Index, trials: Trials) -> bool:
    """Among the candidates for which both are defined."""
    is_tried = False
    for stack in trials:
        own, other = _order(first, stack), _order(second, stack)
        are_defined = ~np.isnan(own) & ~np.isnan(other)
        if (own != other)[are_defined].any():
            return False
        is_tried = is_tried or bool(own[are_defined].any())
    return is_tried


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
    return first.kinds == second.kinds == ("partitions",) and rank_alike(first, second, _usual_candidates())
