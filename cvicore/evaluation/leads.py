"""Whether the first entrant's lead on one data set is more than luck: over objects, over groups and over seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from cvicore.bias.chance import SHUFFLE
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.groups import GroupLeads, margin_over_groups
from cvicore.evaluation.intervals import margin, p_value_above_zero, paired_error, score_error, score_interval
from cvicore.evaluation.jackknife import effective_size
from cvicore.evaluation.rank_tests import SIGNIFICANCE
from cvicore.evaluation.ranking import Lead, Pick, Ranking
from cvicore.evaluation.scores import CountedScores, mean, spread
from cvicore.evaluation.usual_indices import AMI
from cvicore.indices import INDICES
from cvicore.labelings.unassigned import same_clustering
from cvicore.labels import Array

_BORROWED_FREEDOM = 3
_INTERVAL_TAIL = 0.025


class SeedVariance(NamedTuple):
    """Of the mean of a setting's runs."""

    variance: float
    freedom: int


def with_copies(ranking: Ranking, datasets: Mapping[str, CountedDataset], level: int) -> Ranking:
    """Exports often hold one run twice. The lead that matters is over the next one that differs."""
    first, *tied = ranking.firsts
    return replace(ranking, copies=[name for name in tied if _is_copy(ranking, first, name, datasets, level)])


def with_less_tuned(ranking: Ranking) -> Ranking:
    """On one data set, a method with a shorter sweep stays in if as few of the first's settings could do no better."""
    picks, sign = ranking.picks[ranking.datasets[0]], INDICES[ranking.key].sign
    by_method: dict[str, list[str]] = {}
    for name in (name for name in ranking.names if name in picks):
        by_method.setdefault(picks[name].setting[0], []).append(name)
    leading, *others = by_method.values()
    added = []
    for top, *rest in others:
        no_better = np.mean([sign * picks[name].score <= sign * picks[top].score for name in leading])
        is_shorter = 0 < len(rest) < len(leading) - 1
        if is_shorter and top not in ranking.contenders and no_better ** (len(rest) + 1) >= SIGNIFICANCE / 2:
            added.append(top)
    return replace(ranking, contenders=ranking.contenders + added, by_tuning=added)


def _is_copy(
    ranking: Ranking, first: str, other: str, datasets: Mapping[str, CountedDataset], level: int
) -> bool:
    for title in ranking.datasets:
        data = datasets[title]
        runs = ranking.picks[title][first].runs
        others = ranking.picks[title][other].runs
        if len(runs) != len(others):
            return False
        together = (
            data.source.cells(data.truths[level].name, *pair) for pair in zip(runs, others, strict=True)
        )
        if not all(same_clustering(cells, data.policy) for cells in together):
            return False
    return True


class LeadTest:
    """The first entrant against each rival, on one data set and against the truth of one level."""

    def __init__(self, ranking: Ranking, data: CountedDataset, level: int) -> None:
        self._ranking, self._data, self._level = ranking, data, level
        self._first = ranking.names[0]
        self._picks = ranking.picks[ranking.datasets[0]]
        self._scores = data.counted_scores[level]
        self._index = self._scores.model.index(ranking.key)
        self._seeds = _over_seeds(self._scores, self._picks, ranking.key)
        cells = self._scores.counted[self._picks[self._first].runs[0]].cells
        self._n = effective_size(cells.counts, cells.squares)
        self._error_alone = cache(self._error_of)
        self._paired_error = cache(self._error_of_lead)

    def result(self) -> Ranking:
        """The ranking with its lead and its contenders."""
        ranking, rivals = self._ranking, self._ranking.rivals
        # Any rival may seem to beat the true best, so that one of them does at most 5% of the time.
        tail = SIGNIFICANCE / max(len(rivals), 2)
        behind = [name for name in rivals if self._trails_on_new_objects(name, tail)]
        only_here = [name for name in behind if not self._gap(name) > self._margin_over_groups(name, tail)]
        close = [name for name in rivals if name not in behind or name in only_here]
        return replace(
            ranking,
            contenders=[self._first, *ranking.copies, *close],
            lead=self._lead(rivals[0]) if rivals else None,
            groups=self._group_leads(only_here) if self._scores.grouped else None,
        )

    def _runs(self, name: str) -> list[str]:
        runs = self._picks[name].runs
        return [run for run in runs if not math.isnan(self._scores[run, self._index.key, "value"])]

    def _gap(self, rival: str) -> float:
        return self._index.sign * (self._picks[self._first].score - self._picks[rival].score)

    def _error_of(self, name: str) -> float:
        return float(
            np.mean([score_error(self._scores.counted[run], self._index) for run in self._runs(name)])
        )

    def _error_of_lead(self, rival: str) -> float:
        """Two clusterings tend to fail on the same objects, so each object is left out of both at once."""
        leading, trailing = self._runs(self._first), self._runs(rival)
        joint = self._data.source.cells(self._data.truths[self._level].name, *leading, *trailing)
        counted = self._scores.counted
        return paired_error(
            joint, [counted[run] for run in leading], [counted[run] for run in trailing], self._index
        )

    def _trails_on_new_objects(self, rival: str, tail: float) -> bool:
        seeds = self._seeds[self._first], self._seeds[rival]
        # No paired interval is wider than this, which takes no joint count.
        widest = self._error_alone(self._first) + self._error_alone(rival)
        if self._gap(rival) > _half_width(widest, seeds, self._n, tail, cautious=True):
            return True
        return self._gap(rival) > _half_width(self._paired_error(rival), seeds, self._n, tail)

    def _influences(self, name: str) -> Array:
        return np.mean(
            [self._scores.group_influences(run, self._index.key) for run in self._runs(name)], axis=0
        )

    def _margin_over_groups(self, rival: str, tail: float) -> float:
        """A new sample would bring new donors, whose quirks their objects share."""
        if not self._scores.grouped:
            return 0
        with np.errstate(invalid="ignore"):  # Two infinite scores have no difference.
            influences = self._influences(self._first) - self._influences(rival)
        freedom = self._scores.grouped[self._runs(self._first)[0]].freedom
        of_seeds = self._seeds[self._first].variance + self._seeds[rival].variance
        return margin_over_groups(influences, freedom, tail, of_seeds)

    def _lead(self, rival: str) -> Lead | None:
        seeds = self._seeds[self._first], self._seeds[rival]
        half = _half_width(self._paired_error(rival), seeds, self._n, _INTERVAL_TAIL)
        half = max(half, self._margin_over_groups(rival, _INTERVAL_TAIL))
        if not math.isfinite(half):
            return None
        gap = self._gap(rival)
        reach = math.inf if math.isinf(self._index.bounds[1]) else 2
        return Lead(self._first, rival, gap, max(gap - half, -reach), min(gap + half, reach))

    def _group_leads(self, only_here: list[str]) -> GroupLeads:
        runner_up = next(iter(self._ranking.rivals), None)
        leads: dict[str, float | None] = {}
        if runner_up:
            leading, trailing = self._within_groups(self._first), self._within_groups(runner_up)
            for group in leading:
                lead = self._index.sign * (leading[group] - trailing[group])
                leads[group] = lead if math.isfinite(lead) else None
        count = self._scores.grouped[self._runs(self._first)[0]].count
        return GroupLeads(str(self._data.source.groups), count, only_here, runner_up, leads)

    def _within_groups(self, name: str) -> dict[str, float]:
        of_runs = [self._scores.grouped[run].within_largest(self._index) for run in self._runs(name)]
        return {group: mean(scores[group] for scores in of_runs) for group in of_runs[0]}


def _half_width(
    error: float, seeds: Sequence[SeedVariance], n: float, tail: float, cautious: bool = False
) -> float:
    """From the `error` over objects and the variances over seeds, by Welch and Satterthwaite's rule."""
    of_seeds = sum(part.variance for part in seeds)
    variance, unsure = error**2 + of_seeds, sum(part.variance**2 / part.freedom for part in seeds)
    freedom = (of_seeds if cautious else variance) ** 2 / unsure if unsure else math.inf
    return margin(math.sqrt(variance), n, tail, freedom)


def _over_seeds(scores: CountedScores, picks: Mapping[str, Pick], key: str) -> dict[str, SeedVariance]:
    """Few runs say little about their spread, so the method's other settings add to that, but never lower it."""
    by_method: dict[str, dict[str, SeedVariance]] = {}
    for name, pick in picks.items():
        values = [value for value in scores.of(pick.runs, key) if math.isfinite(value)]
        of_runs = (
            SeedVariance(spread(values) ** 2, len(values) - 1) if len(values) > 1 else SeedVariance(0.0, 0)
        )
        by_method.setdefault(pick.setting[0], {})[name] = of_runs
    variances = {}
    for settings in by_method.values():
        repeated = {name: of_runs for name, of_runs in settings.items() if of_runs.freedom}
        for name, (variance, freedom) in settings.items():
            others = [of_runs for other, of_runs in repeated.items() if other != name]
            borrowed = min(sum(other.freedom for other in others), _BORROWED_FREEDOM)
            if borrowed:
                pooled = freedom * variance + borrowed * mean(other.variance for other in others)
                variance = max(variance, pooled / (freedom + borrowed))
            variances[name] = SeedVariance(variance / (freedom + 1), max(freedom + borrowed, 1))
    return variances


def beats_shuffle(shuffled: CountedScores, run: str, key: str, tried: int) -> bool:
    """Whether a shuffle would rarely do as well, allowing for how many candidates were tried.

    Shared pairs are the sharper test, but they can miss small classes, so AMI gets a test of its own.
    """
    counted, value = shuffled.counted[run], shuffled[run, key, "value"]
    if counted.table is None or not value > 0:
        return False
    # The exact moments are those of partitions, and shuffling units of weight would take them for objects.
    if counted.as_sets or counted.cells.squares is not None:
        return score_interval(counted, INDICES[key], value, SIGNIFICANCE / tried)[0] > 0
    p_value = SHUFFLE.p_value(counted.table)
    if key == AMI:
        p_value = 2 * min(p_value, p_value_above_zero(counted, INDICES[AMI], value))
    return p_value * tried < SIGNIFICANCE
