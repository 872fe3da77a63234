"""Candidates whose exact scores are known, and how near estimates from samples come to those."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import cvicore
from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.planning import scrambled
from cvicore.estimation.results import Evidence
from cvicore.estimation.sampling import Sampler, draw_points
from cvicore.indices import select_indices
from cvicore.labelings.partitions import Partition
from cvicore.labels import Array

N = 100_000
METHODS = ("uniform", "stratified", "points")
PAIR_INDICES = ("RI", "ARI", "JI", "FM")


@dataclass(frozen=True, eq=False)
class Case:
    """Samples are drawn for all the candidates, and the first is scored."""

    truth: Array
    labelings: list[Array]

    @cached_property
    def candidates(self) -> list[Partition]:
        return [Partition.of(labels) for labels in self.labelings]

    @cached_property
    def samplers(self) -> dict[str, Sampler]:
        samplers = {method: Sampler.of(self.candidates, method == "stratified") for method in METHODS[:2]}
        return samplers | (
            {"difference": Sampler.between(self.candidates[0], self.candidates[1])}
            if self.candidates[1:]
            else {}
        )

    def evidence(self, method: str, t: int, rng: np.random.Generator) -> Evidence:
        if method == "points":
            rows = draw_points(len(self.truth), t, rng)
            return LabelledPoints.checked(rows, self.truth[rows], len(self.truth))
        sample = self.samplers[method].draw(t, rng)
        return AnsweredPairs(sample, (self.truth[sample.first] == self.truth[sample.second]).astype(float))


@dataclass(frozen=True)
class Outcome:
    """One entry for each index. An undefined estimate counts as 0 in the error, as in the paper."""

    coverage: Array
    squared_error: Array
    half_width: Array

    @classmethod
    def of(cls, trials: list[list[cvicore.Estimate]], exact: Array) -> "Outcome":
        value, low, high = np.transpose(
            [[(e.value, e.low, e.high) for e in row] for row in trials], (2, 0, 1)
        )
        covered = (low - 1e-12 <= exact) & (exact <= high + 1e-12)
        return cls(covered.mean(0), ((np.nan_to_num(value) - exact) ** 2).mean(0), (high - low).mean(0) / 2)


def measure(case: Case, method: str, t: int, trials: int, names: tuple[str, ...] = PAIR_INDICES) -> Outcome:
    indices, rng = select_indices(names), np.random.default_rng([t, METHODS.index(method)])
    exact = np.array(list(cvicore.score(case.truth, case.labelings[0], names).values()))
    found = [case.evidence(method, t, rng).estimates(case.candidates[0], indices) for _ in range(trials)]
    return Outcome.of([list(estimates.values()) for estimates in found], exact)


def measure_difference(case: Case, method: str, t: int, trials: int) -> Outcome:
    """ARI of the first candidate less the second's."""
    (index,), rng = select_indices("ARI"), np.random.default_rng([t, (*METHODS, "difference").index(method)])
    a, b = (cvicore.score(case.truth, labels, "ARI")["ARI"] for labels in case.labelings[:2])
    found = [
        [case.evidence(method, t, rng).differences(*case.candidates[:2], [index])[index.key]]
        for _ in range(trials)
    ]
    return Outcome.of(found, np.array([a - b]))


def standard_case(clusters: int, skewed: bool, n: int = N) -> Case:
    """Classes of equal size or in Zipf's proportions, and a candidate that keeps 80% of the labels."""
    rng = np.random.default_rng([clusters, skewed])
    shares = 1 / np.arange(1, clusters + 1) if skewed else np.ones(clusters)
    truth = rng.choice(clusters, n, p=shares / shares.sum())
    return Case(truth, [scrambled(truth, 0.8, rng)])


def hard_cases(n: int = N) -> dict[str, Case]:
    rng = np.random.default_rng(0)
    truth, tiny = rng.integers(20, size=n), np.arange(n) // 20
    fair, split = scrambled(truth, 0.8, rng), 5 * truth + rng.integers(5, size=n)
    return {
        "tiny clusters": Case(tiny, [scrambled(tiny, 0.8, rng), scrambled(tiny, 0.7, rng)]),
        "very good": Case(truth, [scrambled(truth, 0.995, rng), scrambled(truth, 0.99, rng)]),
        "splits classes": Case(truth, [split]),
        "no better than chance": Case(truth, [scrambled(truth, 0, rng)]),
        "near twins": Case(truth, [fair, scrambled(fair, 0.98, rng)]),
        "four candidates": Case(truth, [fair, truth // 2, split, truth // 10]),
    }


def planned_ratio(case: Case, method: str, index: str, wanted: float, pilot: Evidence | None) -> float:
    """The mean half-width at the planned size, over the wanted one."""
    if method == "points":
        points = (pilot.positions, pilot.truth.codes) if isinstance(pilot, LabelledPoints) else None
        t = cvicore.plan_points(case.labelings, wanted, index, pilot=points)
    else:
        pairs = (pilot.sample, pilot.same) if isinstance(pilot, AnsweredPairs) else None
        t = cvicore.plan_pairs(case.labelings, wanted, index, pilot=pairs, stratify=method == "stratified")
    return measure(case, method, t, 12, (index,)).half_width[0] / wanted


def twins(redrawn: float, n: int = N) -> Case:
    """In 20 classes A keeps 80% of the labels, and B is A with a share redrawn."""
    rng = np.random.default_rng(0)
    truth = rng.integers(20, size=n)
    a = scrambled(truth, 0.8, rng)
    return Case(truth, [a, scrambled(a, 1 - redrawn, rng)])
