"""Whether one entrant's lead over another holds across data sets."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr

from cvicore.errors import TooLargeError
from cvicore.evaluation import rank_tests
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.dependence import Dependence
from cvicore.evaluation.groups import MOST_SHOWN, GroupLeads, margin_over_groups
from cvicore.evaluation.intervals import TAIL, score_error
from cvicore.evaluation.ranking import Ranking
from cvicore.evaluation.scores import CountedScores, mean
from cvicore.evaluation.tuning import Tuning
from cvicore.labels import Array

MOST_TESTED = 200


class RankTest:
    """Friedman's test of all entrants, and Wilcoxon's of every two. Arrays have a row for each data set."""

    def __init__(
        self,
        ranking: Ranking,
        datasets: Mapping[str, CountedDataset],
        level: int,
        dependence: Dependence,
        is_fair: bool,
        left_out: Collection[str],
    ) -> None:
        """The data sets that are `left_out` say nothing about any entrant."""
        self._counting = [title for title in ranking.picks if title not in left_out]
        self._has_unranked = len(self._counting) > len(ranking.datasets)
        self._ranking, self._datasets, self._level = ranking, datasets, level
        self._dependence, self._is_fair = dependence, is_fair
        self._merits = ranking.merits
        self._names = ranking.names[: self._merits.shape[1]]

    def result(self) -> Ranking:
        """The ranking with its p-values and its contenders."""
        ranking = self._ranking
        if len(self._names) < 2:
            return replace(ranking, contenders=[ranking.names[0], *ranking.rivals])
        if len(self._names) > MOST_TESTED:
            raise TooLargeError(
                f"At most {MOST_TESTED} methods can be tested across data sets, and there are {len(self._names):,}. "
                "Give a pattern that groups the columns, or choose fewer."
            )
        friedman, p_values, ruled_out = self._test(self._units, self._is_unequal)
        by_tuning, groups = [], None
        if self._is_unequal:
            by_tuning = [name for name in self._test(self._units, False)[2] if name not in ruled_out]
        if self._units is not None:
            only_here = [name for name in self._test(None, self._is_unequal)[2] if name not in ruled_out]
            groups = self._group_leads(self._units, only_here)
        close = [name for name in ranking.rivals if name not in ruled_out]
        return replace(
            ranking,
            contenders=[ranking.names[0], *ranking.copies, *close],
            friedman=friedman,
            p_values=p_values.tolist(),
            by_tuning=by_tuning,
            equal_tuning=self._is_unequal,
            beyond_ranks=self._has_unranked,
            groups=groups,
            sharing=[ranking.datasets[row] for row in np.flatnonzero(self._shares.any(axis=1))],
            shared=self._what_is_shared(),
        )

    def _test(self, units: Array | None, equally_tuned: bool) -> tuple[float | None, Array, list[str]]:
        """Friedman's p, that of every two entrants, and the entrants that the first rules out."""
        count = len(self._names)
        friedman = rank_tests.friedman(rank_tests.ranks(_by_unit(self._merits, units))) if count > 2 else None
        by_ranks, by_means = np.ones((count, count)), np.zeros((count, count))
        is_behind = np.zeros(count, bool)
        for first in range(count - 1):
            others = slice(first + 1, None)
            gaps = list(self._gaps(first, equally_tuned))
            tests = [rank_tests.wilcoxon(_by_unit(each, units).T) for each in gaps]
            if self._has_unranked:
                tests.append(self._test_on_all_that_both_have(first, by_group=units is not None))
            singles, sides = zip(*tests, strict=True)
            # A lead must hold in every one of these tests, and for the same side.
            by_ranks[first, others] = np.where(np.ptp(sides, axis=0) == 0, np.max(singles, axis=0), 1)
            if self._shares.any():
                by_means[first, others] = np.max([self._t_test(first, each) for each in gaps], axis=0)
            if first == 0:  # The first by mean rank can still lose a test of two.
                is_behind[others] = sides[0] > 0
        p_values = np.maximum(rank_tests.corrected(by_ranks), by_means + by_means.T)
        ruled_out = [
            name
            for name, behind, p_value in zip(self._names, is_behind, p_values[0], strict=True)
            if behind and rank_tests.differ(friedman, p_value)
        ]
        return friedman, p_values, ruled_out

    def _gaps(self, first: int, equally_tuned: bool) -> Iterator[Array]:
        """One entrant's lead over each later one: at their best, and with both held to the smaller sweep."""
        yield self._merits[:, [first]] - self._merits[:, first + 1 :]
        if equally_tuned:
            yield self._tuning.gaps_when_equal(first)

    @cached_property
    def _tuning(self) -> Tuning:
        ranking = self._ranking
        picks = [[ranking.picks[title][name] for name in self._names] for title in ranking.datasets]
        return Tuning(picks, ranking.index.sign)

    @cached_property
    def _is_unequal(self) -> bool:
        return self._is_fair and self._tuning.is_unequal

    def _test_on_all_that_both_have(self, first: int, by_group: bool) -> tuple[Array, Array]:
        """Ranks leave out a data set that any entrant lacks. That must not decide between two that have it."""
        merits = self._all_merits
        gaps = merits[:, [first]] - merits[:, first + 1 :]
        return rank_tests.wilcoxon(_by_unit(gaps, self._units_of(self._counting) if by_group else None).T)

    @cached_property
    def _all_merits(self) -> Array:
        return self._ranking.merits_on(self._counting)

    @cached_property
    def _units(self) -> Array | None:
        return self._units_of(self._ranking.datasets)

    def _units_of(self, titles: Sequence[str]) -> Array | None:
        """A name for each data set, if some lie in the same group. Samples of one donor count once, by their mean."""
        main = self._dependence.main_groups
        units = np.array([main.get(title, f"({title})") for title in titles], object)
        return units if 1 < len(set(units)) < len(units) else None

    def _group_leads(self, units: Array, only_here: list[str]) -> GroupLeads:
        runner_up = next((name for name in self._ranking.rivals if name in self._names), None)
        leads: dict[str, float | None] = {}
        if runner_up:
            gaps = pd.Series(self._merits[:, 0] - self._merits[:, self._names.index(runner_up)]).groupby(
                units
            )
            largest = gaps.size().nlargest(MOST_SHOWN).index
            leads = gaps.mean()[largest].to_dict()
        return GroupLeads(str(self._dependence.groups), len(set(units)), only_here, runner_up, leads)

    @cached_property
    def _shares(self) -> Array:
        titles = self._ranking.datasets
        return np.maximum(self._dependence.object_shares(titles), self._dependence.group_shares(titles))

    def _what_is_shared(self) -> str:
        titles = self._ranking.datasets
        if not self._dependence.group_shares(titles).any():
            return "objects"
        groups = f"groups of “{self._dependence.groups}”"
        return f"objects or {groups}" if self._dependence.object_shares(titles).any() else groups

    def _t_test(self, first: int, gaps: Array) -> Array:
        """With Bonferroni's correction. The spread between data sets misses the luck that they share."""
        rows, columns = self._merits.shape
        covariances = self._covariances[first] + self._covariances[first + 1 :]
        with np.errstate(divide="ignore", invalid="ignore"):
            errors = np.sqrt(gaps.var(axis=0, ddof=1) / rows + covariances)
            p_values = 2 * stdtr(rows - 1, -np.abs(gaps.mean(axis=0)) / errors)
        return np.nan_to_num(p_values * columns * (columns - 1) / 2, nan=1).clip(max=1)

    @cached_property
    def _covariances(self) -> Array:
        """For each entrant, the mean over two data sets of their errors' product, times the share that is in both."""
        ranking, errors = self._ranking, np.zeros(self._merits.shape)
        for row in np.flatnonzero(self._shares.any(axis=1)):
            data, picks = self._datasets[ranking.datasets[row]], ranking.picks[ranking.datasets[row]]
            data.count_by_groups()
            scores = data.counted_scores[self._level]
            for column, name in enumerate(self._names):
                errors[row, column] = mean(
                    _sampling_error(scores, run, ranking.key) for run in picks[name].runs
                )
        # An error that is not known is as large as the index's whole range.
        unit = ranking.index.unit or float(np.ptp(self._merits[np.isfinite(self._merits)]))
        errors = np.nan_to_num(errors, nan=unit, posinf=unit)
        pairs = len(errors) * (len(errors) - 1)
        return np.einsum("ia,ij,ja->a", errors, self._shares, errors, optimize=True) / pairs


def _by_unit(values: Array, units: Array | None) -> Array:
    return values if units is None else pd.DataFrame(values).groupby(units).mean().to_numpy()


def _sampling_error(scores: CountedScores, run: str, key: str) -> float:
    """Over objects or, if that is larger, over groups, stretched as Student's quantile is for so few."""
    error = score_error(scores.counted[run], scores.index(key))
    if not scores.grouped:
        return error
    half = margin_over_groups(scores.group_influences(run, key), scores.grouped[run].freedom, TAIL)
    return max(error, half / 1.96)
