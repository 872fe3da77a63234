"""How much clusterings agree with each other, which takes no truth."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

from cvicore.arguments import Chance, Policy, Progress
from cvicore.contingency import PairCounts
from cvicore.errors import TooLargeError
from cvicore.evaluation.kinds import Kind
from cvicore.evaluation.ranking import best
from cvicore.evaluation.scores import mean
from cvicore.indices import INDICES
from cvicore.indices.ensembles import ENSEMBLES, Ensemble
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.unassigned import Counted, same_clustering

MOST_CANDIDATES = 200
_PARTNERS = 10

_Pairwise = dict[tuple[str, str], float | None]
_joined = lru_cache(maxsize=1024)(Ensemble.joined)


@dataclass(frozen=True)
class Agreement:
    """ARI, or Omega, between every two candidates, in their order."""

    matrix: list[list[float | None]]
    mean: dict[str, float | None]
    central: str | None
    copies: dict[str, str] = field(default_factory=dict, compare=False)
    """For each candidate that repeats an earlier one, the name of the first."""

    @property
    def tied(self) -> list[str]:
        """The different clusterings that have the highest mean."""
        means = {
            name: value for name, value in self.mean.items() if value is not None and name not in self.copies
        }
        return best(means)


def agreements(
    dataset: Dataset, policy: Policy, kind: Kind, chances: Sequence[Chance], progress: Progress
) -> dict[Chance, Agreement]:
    """Under each of these models of chance."""
    names = dataset.candidates
    if len(names) > MOST_CANDIDATES:
        raise TooLargeError(
            f"With no truth, at most {MOST_CANDIDATES} candidates can be compared with each other, and there are "
            f"{len(names):,}. Choose fewer candidates."
        )
    ari: dict[Chance, _Pairwise] = {chance: {(name, name): 1.0 for name in names} for chance in chances}
    copies: dict[str, str] = {}
    idle: set[str] = set()
    pairs = list(combinations(names, 2))
    for done, (first, second) in enumerate(pairs, 1):
        both = kind.counted(dataset.cells(first, second), policy)
        idle |= _idle(both, first, second)
        for chance, pairwise in ari.items():
            pairwise[first, second] = pairwise[second, first] = _agreement_of(both, kind, chance)
        if ari[chances[0]][first, second] == 1 and same_clustering(both.cells, policy):
            copies.setdefault(second, first)
        progress(done / len(pairs))
    return {chance: _summed_up(pairwise, names, copies, idle) for chance, pairwise in ari.items()}


def _idle(both: Counted, first: str, second: str) -> set[str]:
    """Which of two runs assign no object. Those say nothing about how well the others agree."""
    sides = zip((first, second), both.blanked.columns, strict=True)
    return {name for name, side in sides if not len(side.names)}


def _agreement_of(both: Counted, kind: Kind, chance: Chance) -> float | None:
    """ARI or Omega, with both candidates random. None if they share no two objects."""
    if not both.table:
        return None
    index = INDICES[kind.usual.adjusted]
    if index.consumes is not PairCounts:
        return index.evaluate(both.table)
    k = both.pairs
    if chance == "shuffle" or k.identical:
        return index.evaluate(k)
    # The shares of pairs that two random partitions join give the share on which they differ.
    x = float(_joined(ENSEMBLES[chance], both.n, both.first_clusters))
    y = float(_joined(ENSEMBLES[chance], both.n, both.scored_clusters))
    return 1 - (k.k10 + k.k01) / k.total / (x * (1 - y) + y * (1 - x))


def _summed_up(ari: _Pairwise, names: Sequence[str], copies: dict[str, str], idle: set[str]) -> Agreement:
    distinct, means = [name for name in names if name not in copies], {}
    if len({*distinct} - idle) > 1:
        distinct = [name for name in distinct if name not in idle]
    for name in names:
        # If all are one clustering, it agrees with itself.
        rivals = [other for other in distinct if other != copies.get(name, name)] or [name]
        values = [value for other in rivals if (value := ari[name, other]) is not None]
        if values:
            means[name] = math.fsum(values) / len(values)
    matrix = [[ari[first, second] for second in names] for first in names]
    return Agreement(matrix, {name: means.get(name) for name in names}, next(iter(best(means)), None), copies)


def agreement_with_siblings(
    dataset: Dataset, settings: Iterable[Sequence[str]], policy: Policy, kind: Kind, chance: Chance
) -> dict[str, float]:
    """Each run's mean ARI with the other runs of its setting: all of them, or 20 if there are more."""
    values: dict[str, list[float]] = {run: [] for run in dataset.runs}
    for runs in settings:
        for first, second in _pairs(runs):
            both = kind.counted(dataset.cells(first, second), policy)
            value = _agreement_of(both, kind, chance)
            if value is not None and not _idle(both, first, second):
                values[first].append(value)
                values[second].append(value)
    return {run: mean(with_siblings) for run, with_siblings in values.items()}


def _pairs(runs: Sequence[str]) -> Iterable[tuple[str, str]]:
    if len(runs) <= 2 * _PARTNERS + 1:
        return combinations(runs, 2)
    return (
        (run, runs[(at + step) % len(runs)])
        for at, run in enumerate(runs)
        for step in range(1, _PARTNERS + 1)
    )
