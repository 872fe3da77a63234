"""The models of chance, by name: the shuffle, and those whose candidate is a random partition."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from cvicore.arguments import Chance
from cvicore.bias.chance import (
    MOST_GROUPS_SHUFFLED,
    MOST_OBJECTS_SHUFFLED,
    MOST_SHUFFLES,
    SHUFFLE,
    SHUFFLE_BUDGET,
    ChanceModel,
    is_linear,
    is_sparse,
    pairs_beside,
    scores_within_time,
    shuffled_grids,
    shuffled_table,
)
from cvicore.contingency import Number, PairCounts, Table
from cvicore.indices import PARTITION_INDICES, Index
from cvicore.indices.baselines import PairsBesideChance, adjusted_for
from cvicore.indices.ensembles import ENSEMBLES, Ensemble
from cvicore.indices.entropies import Entropies
from cvicore.indices.scoring import Skipped, unless_too_slow
from cvicore.labels import Array

MOST_SIMULATED_CELLS = 2_000_000
_FEWEST_DRAWS = 5

Simulation = dict[str, tuple[float, float]]
"""For each simulated index, the mean over seeded partitions and its standard error."""


class RandomPartition(ChanceModel):
    """The truth is fixed, and the candidate is any partition of an ensemble."""

    def __init__(self, name: Chance, ensemble: Ensemble) -> None:
        self.name, self.ensemble = name, ensemble
        self._simulations: dict[tuple[bytes, int], Simulation] = {}

    def zeroes_trivial_rivals(self, index: Index) -> bool:
        return False

    def simulates(self, index: Index) -> bool:
        return not self.is_exact(index)

    def is_exact(self, index: Index) -> bool:
        """As it is where the formula is linear in all that the candidate changes."""
        return index.subtracts_chance or is_linear(index, sizes_vary=True)

    def level(self, index: Index, table: Table) -> Number:
        n, clusters, adjusted = table.n, table.cluster_count, adjusted_for(self.name, index)
        if index.consumes is PairCounts:
            joined = self.ensemble.joined(n, clusters)
            mean = pairs_beside(table.pairs, joined)
            if index.subtracts_chance:
                return np.round(adjusted.evaluate(PairsBesideChance(mean, joined)), 12) + 0.0
            return index.evaluate(mean)
        if index.subtracts_chance:
            return adjusted.evaluate(adjusted.consumes.of(table).at_chance())
        mutual = self.ensemble.information(n, clusters[..., None], table.class_sizes).sum(axis=-1)
        own = self.ensemble.entropy(n, clusters)
        return index.evaluate(replace(Entropies.of(table), candidate=own, mutual=mutual, identical=False))

    def simulated_levels(self, table: Table, indices: Sequence[Index]) -> dict[str, float]:
        found = self.simulation(table, indices)
        return {index.key: found[index.key][0] for index in indices}

    def standard_errors(self, tables: Iterable[Table]) -> dict[str, float]:
        errors: dict[str, float] = {}
        for table in tables:
            for key, (_, error) in self.simulation(table).items():
                if math.isfinite(error):
                    errors[key] = max(errors.get(key, 0), error)
        return errors

    def simulation(self, table: Table, indices: Sequence[Index] = ()) -> Simulation:
        """Candidates that share a truth and an ensemble share one."""
        classes = np.sort(table.class_sizes[table.class_sizes > 0])
        clusters = int(self.ensemble.most_clusters(table.n, table.cluster_count))
        found = self._simulations.setdefault((classes.tobytes(), clusters), {})
        wanted = [*filter(self.simulates, PARTITION_INDICES.values()), *indices]
        lacking = [index for index in wanted if index.key not in found]
        if lacking:
            found |= _simulation(_drawn(self, classes, clusters), lacking)
        return found

    def affords(self, table: Table) -> bool:
        clusters = self.ensemble.sizes(table.n, int(table.cluster_count))[1].sum()
        return SHUFFLE.affords(table) and table.class_count + 2 * clusters <= MOST_GROUPS_SHUFFLED


def model_of(chance: Chance) -> ChanceModel:
    return RandomPartition(chance, ENSEMBLES[chance]) if chance in ENSEMBLES else SHUFFLE


def _simulation(tables: list[Table], indices: Sequence[Index]) -> Simulation:
    def scores(index: Index) -> Number:
        return scores_within_time(index, tables) if tables else _TOO_LARGE

    found: Simulation = {}
    for index in dict.fromkeys(indices):
        if isinstance(values := unless_too_slow(partial(scores, index)), Skipped):
            found[index.key] = values, math.nan
            continue
        with np.errstate(invalid="ignore"):
            found[index.key] = float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values))
    return found


_TOO_LARGE = Skipped("there is no exact form, and the table is too large to simulate")


def _drawn(model: RandomPartition, classes: Array, clusters: int) -> list[Table]:
    n, rng = int(classes.sum()), np.random.default_rng(0)
    cells = len(classes) * math.ceil(model.ensemble.sizes(n, clusters)[1].sum())
    if min(cells, n) > MOST_SIMULATED_CELLS or n >= MOST_OBJECTS_SHUFFLED:
        return []
    count = min(MOST_SHUFFLES // (5 if is_sparse(cells, n) else 1), SHUFFLE_BUDGET // min(cells, n))
    drawn = [model.ensemble.draw(n, clusters, rng) for _ in range(max(count, _FEWEST_DRAWS))]
    if is_sparse(cells, n):
        return [shuffled_table(classes, each, rng) for each in drawn]
    grids = np.zeros((len(drawn), len(classes), max(map(len, drawn))), np.int64)
    for grid, each in zip(grids, drawn, strict=True):
        grid[:, : len(each)] = shuffled_grids(classes, each, 1, rng)[0]
    return [Table.from_grid(grids)]
