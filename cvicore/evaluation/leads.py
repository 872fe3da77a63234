"""Whether the first entrant's lead on one data set is more than luck. docs/methods.md gives the rules in words.

Luck comes from three sources, and a rival is ruled out only if the lead outlasts each of them:

1. Another sample would hold other objects.
2. Another run of an algorithm would have another seed.
3. If the objects come in groups, such as donors, another sample would hold other groups.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.groups import GroupLeads, margin_over_groups
from cvicore.evaluation.intervals import TAIL, margin, paired_error, score_error
from cvicore.evaluation.jackknife import effective_size
from cvicore.evaluation.rank_tests import SIGNIFICANCE
from cvicore.evaluation.ranking import Lead, Ranking
from cvicore.evaluation.scores import mean
from cvicore.evaluation.seeds import variances_over_seeds
from cvicore.indices.scales import scale_on
from cvicore.labelings.unassigned import same_clustering
from cvicore.labels import Array

_WIDEST_LEAD = 2
"""In units, for an index that has a fixed one. ARI, for one, lies between about -1 and 1."""


class LeadTest:
    """The first entrant against each rival, on one data set and against the truth of one level."""

    def __init__(self, ranking: Ranking, data: CountedDataset, level: int) -> None:
        self._ranking = ranking
        self._data = data
        self._truth = data.truths[level].name
        self._scores = data.counted_scores[level]
        self._index = self._scores.index(ranking.key)
        self._first = ranking.names[0]
        self._picks = ranking.picks[ranking.datasets[0]]
        self._seeds = variances_over_seeds(self._scores, self._picks, ranking.key)
        cells = self._scores.counted[self._picks[self._first].runs[0]].cells
        self._objects = effective_size(cells.counts, cells.squares)
        tables = (self._scores.counted[run].table for run in self._runs(self._first))
        self._unit = scale_on(next(tables, None), self._index).unit
        self._error_of_score = cache(self._error_of_score_over_objects)
        self._error_of_gap = cache(self._error_of_gap_over_objects)

    def result(self) -> Ranking:
        """The ranking with its contenders and its lead."""
        rivals = self._ranking.rivals
        # The true best is wrongly ruled out if any one rival seems to beat it, so the rivals share the 5%
        # (Bonferroni). A single rival gets half, since either of the two could have come first.
        tail = SIGNIFICANCE / max(len(rivals), 2)
        close, behind_only_in_these_groups = [], []
        for rival in rivals:
            if not self._trails_on_new_objects_and_seeds(rival, tail):
                close.append(rival)
            elif not self._gap(rival) > self._margin_over_groups(rival, tail):
                close.append(rival)
                behind_only_in_these_groups.append(rival)
        return replace(
            self._ranking,
            contenders=[self._first, *self._ranking.copies, *close],
            lead=self._lead_over(rivals[0]) if rivals else None,
            groups=self._group_leads(behind_only_in_these_groups) if self._scores.grouped else None,
        )

    def _gap(self, rival: str) -> float:
        """Between the means of their runs. It is positive, whichever way the index points."""
        return self._index.sign * (self._picks[self._first].score - self._picks[rival].score)

    def _runs(self, name: str) -> list[str]:
        """Those that are in its mean."""
        runs = self._picks[name].runs
        return [run for run in runs if not math.isnan(self._scores[run, self._index.key, "value"])]

    # New objects and new seeds

    def _trails_on_new_objects_and_seeds(self, rival: str, tail: float) -> bool:
        """A one-sided t-test of the gap."""
        # The error of a difference is at most the sum of the two errors, and the degrees of freedom are at least
        # those of the seeds alone. A rival that trails even so needs no joint count, which is the slow step.
        largest_error = self._error_of_score(self._first) + self._error_of_score(rival)
        if self._gap(rival) > self._margin(rival, largest_error, self._freedom(rival, 0), tail):
            return True
        return self._gap(rival) > self._paired_margin(rival, tail)

    def _paired_margin(self, rival: str, tail: float) -> float:
        error = self._error_of_gap(rival)
        return self._margin(rival, error, self._freedom(rival, error), tail)

    def _margin(self, rival: str, error_over_objects: float, freedom: float, tail: float) -> float:
        """Objects and seeds are drawn independently, so their variances add."""
        error = math.sqrt(error_over_objects**2 + self._variance_over_seeds(rival))
        return margin(error, self._objects, tail, freedom, self._unit)

    def _error_of_gap_over_objects(self, rival: str) -> float:
        """The jackknife's. Two clusterings tend to fail on the same objects, so each is left out of both at once."""
        leading = self._runs(self._first)
        trailing = self._runs(rival)
        joint = self._data.source.cells(self._truth, *leading, *trailing)
        counted = self._scores.counted
        return paired_error(
            joint, [counted[run] for run in leading], [counted[run] for run in trailing], self._index
        )

    def _error_of_score_over_objects(self, name: str) -> float:
        """At most this, which it reaches if its runs all fail on the same objects."""
        errors = [score_error(self._scores.counted[run], self._index) for run in self._runs(name)]
        return float(np.mean(errors))

    def _variance_over_seeds(self, rival: str) -> float:
        """Of the gap. The seeds of two settings are independent, even if they have the same numbers."""
        return self._seeds[self._first].variance + self._seeds[rival].variance

    def _freedom(self, rival: str, error_over_objects: float) -> float:
        """Welch and Satterthwaite's degrees of freedom. Beside a few seeds, the variance over objects is exact."""
        unsure = sum(
            self._seeds[name].variance ** 2 / self._seeds[name].freedom for name in (self._first, rival)
        )
        if not unsure:
            return math.inf
        return (error_over_objects**2 + self._variance_over_seeds(rival)) ** 2 / unsure

    # New groups

    def _margin_over_groups(self, rival: str, tail: float) -> float:
        """A jackknife that leaves out a whole group, since the objects of one donor share its quirks."""
        if not self._scores.grouped:
            return 0
        with np.errstate(invalid="ignore"):  # Two infinite scores have no difference.
            on_gap = self._influences_of_groups(self._first) - self._influences_of_groups(rival)
        freedom = self._scores.grouped[self._runs(self._first)[0]].freedom
        return margin_over_groups(on_gap, freedom, tail, self._variance_over_seeds(rival))

    def _influences_of_groups(self, name: str) -> Array:
        of_runs = [self._scores.group_influences(run, self._index.key) for run in self._runs(name)]
        return np.mean(of_runs, axis=0)

    # What is shown

    def _lead_over(self, rival: str) -> Lead | None:
        """With a 95% interval, which is for this one rival and so has no correction for the others."""
        # With few groups their margin can be the narrower by luck, so the wider of the two counts.
        half = max(self._paired_margin(rival, TAIL), self._margin_over_groups(rival, TAIL))
        if not math.isfinite(half):
            return None
        gap = self._gap(rival)
        limit = _WIDEST_LEAD * (self._index.unit or math.inf)
        return Lead(self._first, rival, gap, max(gap - half, -limit), min(gap + half, limit))

    def _group_leads(self, only_here: list[str]) -> GroupLeads:
        runner_up = next(iter(self._ranking.rivals), None)
        leads: dict[str, float | None] = {}
        if runner_up:
            leading = self._scores_within_groups(self._first)
            trailing = self._scores_within_groups(runner_up)
            for group in leading:
                lead = self._index.sign * (leading[group] - trailing[group])
                leads[group] = lead if math.isfinite(lead) else None
        count = self._scores.grouped[self._runs(self._first)[0]].count
        return GroupLeads(str(self._data.source.groups), count, only_here, runner_up, leads)

    def _scores_within_groups(self, name: str) -> dict[str, float]:
        of_runs = [self._scores.grouped[run].within_largest(self._index) for run in self._runs(name)]
        return {group: mean(scores[group] for scores in of_runs) for group in of_runs[0]}


def with_less_tuned(ranking: Ranking) -> Ranking:
    """Keep a method with a shorter sweep among the contenders, if the winner may owe its lead to more tries.

    Say that it tried m settings, and that a share s of the winning method's settings do no better than its best.
    With m of those drawn at random, the winner would then fail to beat it with the chance s to the power m.
    """
    picks = ranking.picks[ranking.datasets[0]]
    merits = {name: ranking.index.sign * picks[name].score for name in ranking.names if name in picks}
    settings_by_method: dict[str, list[str]] = {}
    for name in merits:
        settings_by_method.setdefault(picks[name].setting[0], []).append(name)
    of_winner, *of_others = settings_by_method.values()
    kept = []
    for settings in of_others:
        its_best = settings[0]
        # A method with one setting may have nothing to tune.
        if its_best in ranking.contenders or not 1 < len(settings) < len(of_winner):
            continue
        share_no_better = np.mean([merits[name] <= merits[its_best] for name in of_winner])
        if share_no_better ** len(settings) >= TAIL:
            kept.append(its_best)
    return replace(ranking, contenders=ranking.contenders + kept, by_tuning=kept)


def with_copies(ranking: Ranking, datasets: Mapping[str, CountedDataset], level: int) -> Ranking:
    """Exports often hold one run twice. The lead that matters is over the next one that differs."""
    first, *tied = ranking.firsts

    def is_copy_on(title: str, name: str) -> bool:
        data = datasets[title]
        runs = ranking.picks[title][first].runs
        others = ranking.picks[title][name].runs
        if len(runs) != len(others):
            return False
        return all(
            same_clustering(data.source.cells(data.truths[level].name, run, other), data.policy)
            for run, other in zip(runs, others, strict=True)
        )

    copies = [name for name in tied if all(is_copy_on(title, name) for title in ranking.datasets)]
    return replace(ranking, copies=copies)
