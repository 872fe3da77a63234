"""The usual model of chance: what an index gives when the candidate's labels are shuffled."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from operator import truediv

import numpy as np
from scipy.special import chdtrc, pdtrc

from cvicore.arguments import Chance
from cvicore.contingency import Number, PairCounts, Table
from cvicore.indices import Index
from cvicore.indices.base import Summary
from cvicore.indices.baselines import adjusted_for
from cvicore.indices.entropies import Entropies
from cvicore.indices.overlapping import SharedCounts, shared_counts_at_chance
from cvicore.indices.scoring import Skipped, unless_too_slow
from cvicore.indices.soft import Chances, Degrees, chances_at_chance, degrees_at_chance
from cvicore.labelings.grids import count_codes
from cvicore.labelings.memberships import CoverTable
from cvicore.labels import Array

MOST_SHUFFLES = 100
FEWEST_SHUFFLES = 2
SHUFFLE_BUDGET = 500_000
"""Cells or objects drawn for one candidate. Large tables get few shuffles, and vary little."""

MOST_OBJECTS_SHUFFLED = 10**9  # numpy's limit for hypergeometric draws
MOST_GROUPS_SHUFFLED = 20_000
_MOST_IN_SETS = 2_000_000
_FEW_ROWS = 200  # So few are not worth importing scipy.stats, which takes half a second.


class ChanceModel(ABC):
    """What a candidate is measured against."""

    name: Chance

    def adjusted(self, index: Index) -> Index:
        """The index as it is under this model. Only those that subtract chance differ."""
        return adjusted_for(self.name, index)

    def keeps_scale(self, index: Index) -> bool:
        """Whether a perfect match still has the index's best score. Against a random partition, AMI's has not."""
        return self.adjusted(index).best == index.best

    @abstractmethod
    def zeroes_trivial_rivals(self, index: Index) -> bool:
        """Whether one big cluster and all singletons are sure to score 0."""

    @abstractmethod
    def simulates(self, index: Index) -> bool: ...

    @abstractmethod
    def level(self, index: Index, table: Table) -> Number:
        """For an index that is not simulated."""

    @abstractmethod
    def is_exact(self, index: Index) -> bool:
        """Whether the level is the true mean."""

    @abstractmethod
    def simulated_levels(self, table: Table, indices: Sequence[Index]) -> dict[str, float]: ...

    def levels_of_stack(self, stack: Table, indices: Sequence[Index]) -> dict[str, Array] | None:
        """The simulated levels of tables that share a truth, if there is a quicker way than one by one."""
        return None

    @abstractmethod
    def affords(self, table: Table) -> bool:
        """Whether every level is within the limits."""

    def standard_errors(self, tables: Iterable[Table]) -> dict[str, float]:
        """The largest of each index's simulated levels, where they are large enough to state."""
        return {}


class Shuffle(ChanceModel):
    """The candidate's labels are shuffled among the objects, so only the two sets of sizes matter."""

    name: Chance = "shuffle"

    def zeroes_trivial_rivals(self, index: Index) -> bool:
        return index.subtracts_chance

    def simulates(self, index: Index) -> bool:
        return index.consumes not in _AT_CHANCE

    def level(self, index: Index, table: Table) -> Number:
        """Its value at E[k11] or E[MI]."""
        return index.evaluate(table.derived(_AT_CHANCE[index.consumes]))

    def is_exact(self, index: Index) -> bool:
        """It is where the formula is linear in what shuffling changes."""
        return index.consumes in (SharedCounts, Degrees, Chances) or is_linear(index, sizes_vary=False)

    def simulated_levels(self, table: Table, indices: Sequence[Index]) -> dict[str, float]:
        """The mean over seeded shuffles, which all the indices share."""
        if not self.affords(table):
            return {index.key: Skipped("the table is too large to shuffle") for index in indices}
        shuffles = _shuffles(table)

        return {index.key: unless_too_slow(partial(_mean_score, index, shuffles)) for index in indices}

    def levels_of_stack(self, stack: Table, indices: Sequence[Index]) -> dict[str, Array] | None:
        if stack.n * stack.shape[0] > SHUFFLE_BUDGET or any(index.cost for index in indices):
            return None
        scores: dict[str, list[Array]] = {index.key: [] for index in indices}
        for shuffled in _shuffled_stacks(stack):
            for index in indices:
                scores[index.key].append(index.evaluate(shuffled).reshape(-1, len(stack.counts)))
        return {key: np.concatenate(parts).mean(axis=0) for key, parts in scores.items()}

    def affords(self, table: Table) -> bool:
        """Whether the table can be shuffled."""
        if isinstance(table, CoverTable):
            return table.n <= _MOST_IN_SETS
        small = (
            table.class_count + table.cluster_count <= MOST_GROUPS_SHUFFLED
            and table.n < MOST_OBJECTS_SHUFFLED
        )
        return _is_shuffle_proof(table) or bool(small and shuffle_count(table))

    def p_value(self, table: Table) -> float:
        """How often a shuffle would share as many pairs with the truth, erring on the high side.

        k11 is skewed. It is most so like chi-square with one degree of freedom, or Poisson when pairs are rare.
        """
        mean, variance = shared_pairs_moments(table)
        k11 = table.pairs.k11
        if k11 <= mean:
            return 1.0
        chi = math.sqrt(1 + float(k11 - mean) * math.sqrt(2 / variance))
        # Yates' correction, as for an even 2×2 table.
        tail = chdtrc(1, max(chi - 2 / math.sqrt(table.n), 0) ** 2)
        return float(max(tail, pdtrc(k11 - 1, float(mean))) if mean < 2 else tail)


@lru_cache(maxsize=256)
def is_linear(index: Index, sizes_vary: bool) -> bool:
    """In what a candidate shares with the truth and, if its `sizes_vary`, in its own pairs or entropy too."""
    shared = np.array([4, 9, 14, 19, 24])
    own = np.linspace(20, 76, 5) if sizes_vary else np.full(5, 50)
    if index.consumes is PairCounts:
        scores = index.evaluate(PairCounts.from_margins(shared, 30, own, 210))
    elif index.consumes is Entropies:
        scores = index.evaluate(Entropies(np.full(5, 30), own, shared, lambda: 0))
    else:
        return False
    with np.errstate(invalid="ignore"):
        steps = np.diff(scores)
    return all(math.isclose(step, steps[0]) for step in steps)


def scores_within_time(index: Index, tables: Sequence[Table]) -> Array:
    """On all these tables or stacks, or on as many as a slow index has time for."""
    if index.cost is None:
        return np.hstack([index.evaluate(table) for table in tables])
    each = [one for table in tables for one in table.unstacked()]
    count = max(index.affordable(len(each), each[0]), FEWEST_SHUFFLES)
    return np.array([index.evaluate(table) for table in each[:count]])


def _mean_score(index: Index, shuffles: Sequence[Table]) -> float:
    return float(np.mean(scores_within_time(index, shuffles)))


def pairs_at_chance(k: PairCounts) -> PairCounts:
    """Their means under shuffling, which are exact fractions for whole numbers."""
    truth, candidate = k.k11 + k.k10, k.k11 + k.k01
    apart = k.total - truth, k.total - candidate
    divide: Number = Fraction if isinstance(k.total, int) else truediv
    return PairCounts(*(divide(a * b, k.total) for a in (truth, apart[0]) for b in (candidate, apart[1])))


def pairs_beside(k: PairCounts, joined: Number) -> PairCounts:
    """Their means for this truth, if a random candidate joins each pair with the chance `joined`."""
    return PairCounts(*(1.0 * a * b for a in (k.k11 + k.k10, k.k01 + k.k00) for b in (joined, 1 - joined)))


_AT_CHANCE: dict[Summary, Number] = {
    PairCounts: lambda table: pairs_at_chance(table.pairs),
    Entropies: lambda table: Entropies.of(table).at_chance(),
    SharedCounts: shared_counts_at_chance,
    Degrees: degrees_at_chance,
    Chances: chances_at_chance,
}
SHUFFLE = Shuffle()


def shared_pairs_moments(table: Table) -> tuple[Fraction, Fraction]:
    """The exact mean and variance of k11 under shuffling."""
    n, k = table.n, table.pairs
    a, b = table.class_sizes.astype(object), table.cluster_sizes.astype(object)
    pairs = k.k11 + k.k10, k.k11 + k.k01
    triples = (a * (a - 1) * (a - 2)).sum(), table.sum_clusters(b * (b - 1) * (b - 2))
    disjoint = [p * p - p - t for p, t in zip(pairs, triples, strict=True)]
    mean = Fraction(math.prod(pairs), k.total)
    variance = (
        mean
        + Fraction(math.prod(triples), math.perm(n, 3) or 1)
        + Fraction(4 * math.prod(disjoint), math.perm(n, 4) or 1)
        - mean**2
    )
    return mean, variance


def _is_shuffle_proof(table: Table) -> bool:
    return bool({table.class_count, table.cluster_count} & {1, table.n})


def _enough_shuffles(class_sizes: Array) -> int:
    """A score varies as 1/√n. One that weighs classes alike varies as if all had their harmonic mean size."""
    sizes = class_sizes[class_sizes > 0]
    return min(
        MOST_SHUFFLES, 4 + int(min(5_000_000 / sizes.sum(), 25_000 * (1 / sizes).sum() / len(sizes) ** 2))
    )


def shuffle_count(table: Table) -> int:
    cells = min(int(table.class_count) * int(table.cluster_count), table.n)
    return min(_enough_shuffles(table.class_sizes), SHUFFLE_BUDGET // cells)


def _shuffled_stacks(stack: Table) -> Iterator[Table]:
    """The classes are shuffled along a line, of which each cluster takes a stretch. One line serves all tables."""
    sizes, rng = np.sort(stack.class_sizes[0]), np.random.default_rng(0)
    ends = np.pad(np.sort(stack.cluster_sizes).cumsum(axis=1), ((0, 0), (1, 0)))
    line = np.eye(len(sizes), dtype=np.int32).repeat(sizes, axis=0)
    count, at_once = _enough_shuffles(sizes), max(SHUFFLE_BUDGET // stack.counts.size, 1)
    so_far = np.zeros((stack.n + 1, len(sizes)), np.int64)
    for start in range(0, count, at_once):
        grids = []
        for _ in range(min(at_once, count - start)):
            np.cumsum(line[rng.permutation(stack.n)], axis=0, out=so_far[1:])
            grids.append(np.diff(so_far[ends], axis=1).transpose(0, 2, 1))
        yield Table.from_grid(np.concatenate(grids))


def _shuffles(table: Table) -> list[Table]:
    if isinstance(table, CoverTable):
        rng, sizes = np.random.default_rng(0), (table.class_sizes, table.cluster_sizes)
        drawn = (shuffled_table(*sizes, rng).sparse() for _ in range(min(20_000 // table.n + 1, 20)))
        return [replace(table, counts=each.counts, positions=each.positions) for each in drawn]
    if _is_shuffle_proof(table):
        return [table]
    sizes = table.class_sizes, table.cluster_sizes.repeat(1 if table.copies is None else table.copies)
    (a, b), rng = (np.sort(each[each > 0]) for each in sizes), np.random.default_rng(0)
    count = shuffle_count(table)
    if is_sparse(len(a) * len(b), table.n):
        return [shuffled_table(a, b, rng) for _ in range(count // 5 + 1)]
    return [Table.from_grid(shuffled_grids(a, b, count, rng))]


def is_sparse(cells: float, n: int) -> bool:
    """Whether objects are quicker to shuffle than so many cells are to draw."""
    return cells > max(n, SHUFFLE_BUDGET // MOST_SHUFFLES)


def shuffled_table(a: Array, b: Array, rng: np.random.Generator) -> Table:
    return count_codes(np.arange(len(a)).repeat(a), rng.permutation(np.arange(len(b)).repeat(b)))


def shuffled_grids(a: Array, b: Array, count: int, rng: np.random.Generator) -> Array:
    """With class sizes `a` and cluster sizes `b`."""
    if len(a) == 1 or len(b) == 1:  # There is only one such table, and scipy gets it wrong.
        return np.tile(np.minimum.outer(a, b), (count, 1, 1))
    if count * len(a) > _FEW_ROWS:
        from scipy.stats import random_table

        return random_table.rvs(a, b, size=count, random_state=rng)
    grids = np.zeros((count, len(a), len(b)), np.int64)
    for grid in grids:
        for row, size in enumerate(a):
            grid[row] = rng.multivariate_hypergeometric(b - grid.sum(axis=0), size)
    return grids
