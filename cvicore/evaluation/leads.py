"""Whether the first entrant's lead is more than luck: over objects, over groups, over seeds and over data sets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cvicore.bias.chance import SHUFFLE
from cvicore.errors import TooLargeError
from cvicore.evaluation import rank_tests
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.groups import GroupLeads, margin_over_groups
from cvicore.evaluation.intervals import margin, p_value_above_zero, paired_error, score_error, score_interval
from cvicore.evaluation.jackknife import effective_size
from cvicore.evaluation.overlap import p_values_with_overlap
from cvicore.evaluation.rank_tests import SIGNIFICANCE
from cvicore.evaluation.ranking import Lead, Pick, Ranking
from cvicore.evaluation.scores import CountedScores, mean, spread
from cvicore.evaluation.usual_indices import AMI
from cvicore.indices import INDICES, Index
from cvicore.labelings.unassigned import same_clustering
from cvicore.labels import Array

MOST_TESTED = 200
_BORROWED_FREEDOM = 3


class SeedVariance(NamedTuple):
    """Of the mean of a setting's runs."""

    variance: float
    freedom: int


def tested(
    ranking: Ranking, datasets: Mapping[str, CountedDataset], level: int, shares: Array | None = None
) -> Ranking:
    """With its contenders and its lead, against the truth of this level. `shares` are the data sets' overlaps."""
    scored = [name for name in ranking.names if any(name in picks for picks in ranking.picks.values())]
    if not ranking.datasets:
        return replace(ranking, contenders=scored)
    # Exports often hold one run twice. The lead that matters is over the next one that differs.
    first, *tied = ranking.firsts
    copies = [name for name in tied if _is_copy(ranking, first, name, datasets, level)]
    rivals = [name for name in scored if name != first and name not in copies]
    ranking = replace(ranking, copies=copies)
    if len(datasets) > 1:
        return _over_data_sets(_with_overlap(ranking, datasets, level, shares), rivals)
    (dataset,) = datasets.values()
    return _on_one_data_set(ranking, rivals, dataset, level)


def with_less_tuned(ranking: Ranking) -> Ranking:
    """On one data set, a method with a shorter sweep stays in if as few of the first's settings could do no better."""
    if not ranking.datasets:
        return ranking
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


def _on_one_data_set(ranking: Ranking, rivals: list[str], data: CountedDataset, level: int) -> Ranking:
    first, picks, scores = ranking.names[0], ranking.picks[ranking.datasets[0]], data.counted_scores[level]
    index, seeds = scores.model.index(ranking.key), _over_seeds(scores, picks, ranking.key)
    cells = scores.counted[picks[first].runs[0]].cells
    n = effective_size(cells.counts, cells.squares)

    # Any rival may seem to beat the true best, so that one of them does at most 5% of the time.
    tail = SIGNIFICANCE / max(len(rivals), 2)

    def runs_of(name: str) -> list[str]:
        return [run for run in picks[name].runs if not math.isnan(scores[run, index.key, "value"])]

    @cache
    def error_alone(name: str) -> float:
        return float(np.mean([score_error(scores.counted[run], index) for run in runs_of(name)]))

    @cache
    def error_over_objects(rival: str) -> float:
        joint = data.source.cells(data.truths[level].name, *runs_of(first), *runs_of(rival))
        leading, trailing = ([scores.counted[run] for run in runs_of(name)] for name in (first, rival))
        return paired_error(joint, leading, trailing, index)

    def gap(rival: str) -> float:
        return index.sign * (picks[first].score - picks[rival].score)

    def is_ruled_out(rival: str) -> bool:
        of_both = seeds[first], seeds[rival]
        # No paired interval is wider than this, which takes no joint count.
        if gap(rival) > _half_width(error_alone(first) + error_alone(rival), of_both, n, tail, cautious=True):
            return True
        return gap(rival) > _half_width(error_over_objects(rival), of_both, n, tail)

    @cache
    def without_each_group(name: str) -> Array:
        return np.mean([scores.without_each_group(run, index.key) for run in runs_of(name)], axis=0)

    def over_groups(rival: str, tail: float) -> float:
        if not scores.grouped:
            return 0
        with np.errstate(invalid="ignore"):  # Two infinite scores have no difference.
            differences = without_each_group(first) - without_each_group(rival)
        freedom = scores.grouped[runs_of(first)[0]].freedom
        return margin_over_groups(differences, freedom, tail, seeds[first].variance + seeds[rival].variance)

    lead = None
    if rivals:
        half = _half_width(error_over_objects(rivals[0]), (seeds[first], seeds[rivals[0]]), n, 0.025)
        half = max(half, over_groups(rivals[0], 0.025))
        difference, reach = gap(rivals[0]), math.inf if math.isinf(index.bounds[1]) else 2
        if math.isfinite(half):
            lead = Lead(
                first, rivals[0], difference, max(difference - half, -reach), min(difference + half, reach)
            )
    behind = [*filter(is_ruled_out, rivals)]
    only_here = [name for name in behind if not gap(name) > over_groups(name, tail)]
    close = [name for name in rivals if name not in behind or name in only_here]
    ranking = replace(ranking, contenders=[first, *ranking.copies, *close], lead=lead)
    if not scores.grouped:
        return ranking
    runner_up, count = next(iter(rivals), None), scores.grouped[runs_of(first)[0]].count
    leads = _lead_in_groups(scores, runs_of(first), runs_of(runner_up), index) if runner_up else {}
    return replace(ranking, groups=GroupLeads(str(data.source.groups), count, only_here, runner_up, leads))


def _lead_in_groups(
    scores: CountedScores, first: list[str], second: list[str], index: Index
) -> dict[str, float | None]:
    leading, trailing = (
        [scores.grouped[run].within_largest(index) for run in runs] for runs in (first, second)
    )
    leads = {
        group: index.sign * (mean(run[group] for run in leading) - mean(run[group] for run in trailing))
        for group in leading[0]
    }
    return {group: lead if math.isfinite(lead) else None for group, lead in leads.items()}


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


def _with_overlap(
    ranking: Ranking, datasets: Mapping[str, CountedDataset], level: int, shares: Array | None
) -> Ranking:
    """With the least p-values that the shared objects allow, if any are shared."""
    used = [at for at, title in enumerate(datasets) if title in ranking.datasets]
    shares = None if shares is None else shares[np.ix_(used, used)]
    if shares is None or not shares.any() or ranking.merits.shape[1] > MOST_TESTED:
        return ranking
    merits = ranking.merits
    errors, sharing = np.zeros(merits.shape), np.flatnonzero(shares.any(axis=1))
    for row, column in product(sharing, range(merits.shape[1])):
        title = ranking.datasets[row]
        scores, runs = datasets[title].counted_scores[level], ranking.picks[title][ranking.names[column]].runs
        errors[row, column] = mean(_sampling_error(scores, run, ranking.key) for run in runs)
    p_values = p_values_with_overlap(merits, errors, shares)
    return replace(ranking, p_values=p_values.tolist(), sharing=[ranking.datasets[row] for row in sharing])


def _sampling_error(scores: CountedScores, run: str, key: str) -> float:
    """Over objects or, if that is larger, over groups, stretched as Student's quantile is for so few."""
    error = score_error(scores.counted[run], scores.model.index(key))
    if not scores.grouped:
        return error
    return max(
        error,
        margin_over_groups(scores.without_each_group(run, key), scores.grouped[run].freedom, 0.025) / 1.96,
    )


def _over_data_sets(ranking: Ranking, rivals: list[str]) -> Ranking:
    merits, leaders = ranking.merits, [ranking.names[0], *ranking.copies]
    count = merits.shape[1]
    if count < 2:
        return replace(ranking, contenders=leaders + rivals)
    if count > MOST_TESTED:
        raise TooLargeError(
            f"At most {MOST_TESTED} methods can be tested across data sets, and there are {count:,}. "
            "Give a pattern that groups the columns, or choose fewer."
        )
    friedman = rank_tests.friedman(rank_tests.ranks(merits)) if count > 2 else None
    p_values, gaps = rank_tests.pairwise(merits), merits[:, 0] - merits.T
    if ranking.sharing:
        p_values = np.maximum(p_values, ranking.p_values)
    # The first by mean rank can still lose a pairwise test.
    is_behind = (np.sign(gaps) * rank_tests.ranks(np.abs(gaps))).sum(axis=1) > 0
    ruled_out = [
        name
        for name, behind, p_value in zip(ranking.names, is_behind, p_values[0], strict=False)
        if behind and rank_tests.differ(friedman, p_value)
    ]
    close = [name for name in rivals if name not in ruled_out]
    return replace(ranking, contenders=leaders + close, friedman=friedman, p_values=p_values.tolist())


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
