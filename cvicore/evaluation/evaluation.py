"""Data sets to a result in numbers: which index decides, who comes first, and whether that is more than chance.

A comparison is the case of one data set, in which each method has one run.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from cvicore.arguments import (
    Chance,
    Picking,
    Policy,
    Progress,
    checked_chance,
    checked_picking,
    checked_policy,
    no_progress,
    part_of,
)
from cvicore.bias.chance import SHUFFLE, ChanceModel
from cvicore.bias.models import model_of
from cvicore.errors import InputError, TooLargeError
from cvicore.evaluation.across_data_sets import RankTest
from cvicore.evaluation.agreement import Agreement, agreements
from cvicore.evaluation.datasets import CountedDataset, ScoredDataset, Truth
from cvicore.evaluation.dependence import Dependence
from cvicore.evaluation.leads import LeadTest, beats_shuffle, with_copies, with_less_tuned
from cvicore.evaluation.ranking import Competing, Field, Ranking, Rule, Setting, rank, ranked
from cvicore.evaluation.scores import Scores, mean
from cvicore.evaluation.usual_indices import AMI, ARI, BRIER, FOR_OVERLAPS, FOR_PARTITIONS, OMEGA
from cvicore.indices import INDICES, get_index
from cvicore.indices.registry import check_for_overlaps
from cvicore.indices.scoring import Skipped, only_shuffled
from cvicore.labelings.dataset import Dataset

NAMED_DESPITE_DOUBT = 0.3
"""A score this high fails the test against chance only on a handful of objects. The verdict then says so."""


class Evaluation:
    """Worked out now, as a `CountedEvaluation`, or opened from a saved file."""

    def __init__(
        self,
        datasets: Mapping[str, ScoredDataset],
        model: ChanceModel,
        decider: str | None,
        keys: Sequence[str],
        picking: Rule = "best",
        overlapping: bool = False,
    ) -> None:
        self.datasets, self.model, self.picking, self.overlapping = datasets, model, picking, overlapping
        self.usual = FOR_OVERLAPS if overlapping else FOR_PARTITIONS
        self.decider = decider
        """None with no truth."""
        self.keys = list(keys)
        """The indices that the result holds for each run."""
        self.rankings: list[Ranking] = []
        """Against each truth, with the lead tested."""
        self.recommended: str | None = None
        self.contenders: list[str] = []
        """Those that cannot be ruled out against some truth."""
        self.agreement: Agreement | None = None
        """Between all candidates, if there is no truth and each is a single run."""
        self.by_index: dict[str, Ranking] = {}

    @property
    def first(self) -> ScoredDataset:
        return next(iter(self.datasets.values()))

    @cached_property
    def competing(self) -> Competing:
        """On one data set, settings compete. On several, methods do, unless there is only one."""
        runs = [(name, run) for data in self.datasets.values() for name, run in data.runs.items()]
        if len(self.datasets) > 1:
            return "method" if len({run.method for _, run in runs}) > 1 else "setting"
        is_plain = all((run.method, run.setting, run.run) == (name, "", "") for name, run in runs)
        return "candidate" if is_plain else "setting"

    @property
    def tie_break(self) -> str:
        """Soft clusterings with the same largest shares differ only in the rest."""
        return (
            BRIER
            if BRIER in self.keys and self.decider != BRIER
            else self.usual.second_opinion(str(self.decider))
        )

    @property
    def between_runs(self) -> str:
        """The symbol of the index that compares clusterings with each other."""
        return INDICES[self.usual.adjusted].symbol

    @property
    def has_ranks(self) -> bool:
        """Whether there are scores on several data sets."""
        return self.decider is not None and len(self.datasets) > 1

    def field(self, level: int = 0) -> Field:
        return {
            title: (data.scores[level], self._entered(data, level)) for title, data in self.datasets.items()
        }

    def _entered(self, data: ScoredDataset, level: int = 0) -> Mapping[Setting, list[str]]:
        return data.nearest_true_count(level) if self.picking == "true-count" else data.settings

    @cached_property
    def stabilities(self) -> dict[Setting, tuple[float, float]]:
        """For each setting with several runs, their mean ARI and clusters over the data sets. Steadiest first."""
        measured: dict[Setting, list[tuple[float, float]]] = {}
        for data in self.datasets.values():
            for setting in data.settings:
                if not math.isnan(data.stability(setting)):
                    measured.setdefault(setting, []).append((data.stability(setting), data.clusters(setting)))
        stability = {setting: mean(value for value, _ in pairs) for setting, pairs in measured.items()}
        return {
            setting: (stability[setting], mean(clusters for _, clusters in measured[setting]))
            for setting in ranked(stability)
        }

    def ranked_by(self, key: str) -> Ranking:
        """Against the first truth, with the settings picked by this index."""
        if key not in self.by_index:
            self.by_index[key] = self.rank(key, self.competing)
        return self.by_index[key]

    def rank(self, key: str, competing: Competing, field: Field | None = None) -> Ranking:
        """Against the first truth, with no test."""
        return rank(field or self.field(), key, competing, None, self.picking, self.with_one_class())

    def telling_truths(self) -> list[Truth]:
        """The first truth of each data set that is not left out for having one class."""
        left_out = self.with_one_class()
        return [data.truths[0] for title, data in self.datasets.items() if title not in left_out]

    def with_one_class(self, level: int = 0) -> list[str]:
        """The data sets that are left out of the ranks, since they say nothing about any method."""
        titles = [title for title, data in self.datasets.items() if data.truths[level].clusters < 2]
        if level < len(self.rankings):  # A saved study keeps those that it was ranked on.
            return [title for title in titles if title not in self.rankings[level].datasets]
        return titles if len(titles) < len(self.datasets) else []


class CountedEvaluation(Evaluation):
    datasets: Mapping[str, CountedDataset]

    def __init__(
        self,
        sources: Sequence[Dataset],
        keys: Sequence[str],
        overlapping: bool,
        policy: Policy | None = None,
        index: str | None = None,
        chance: Chance = "shuffle",
        picking: Picking = "fair",
        progress: Progress = no_progress,
    ) -> None:
        policy, model = checked_policy(policy), model_of(checked_chance(chance))
        self.chosen = None if index is None else get_index(index, any_kind=True).key
        """The deciding index, if the user named it."""
        if overlapping:
            check_for_overlaps([*keys, *filter(None, [self.chosen])])
            if chance != "shuffle":
                raise only_shuffled()
        if self.chosen not in (None, ARI, OMEGA) and not sources[0].truths:
            raise InputError(
                f"With no truth, candidates are compared with each other by ARI or Omega, and "
                f"{INDICES[str(self.chosen)].symbol} cannot decide.",
                "Set {truth}, or leave out {index}.",
            )
        datasets = {
            source.name: CountedDataset(
                source, policy, model, keys, overlapping, part_of(progress, done, 2 * len(sources))
            )
            for done, source in enumerate(sources)
        }
        super().__init__(datasets, model, None, (), checked_picking(picking), overlapping)
        if len(datasets) == 1:
            if picking == "held-out":
                raise InputError(
                    "With one data set, there is no other to pick a setting on.", "Correct {pick}."
                )
            next(iter(datasets.values())).count_by_groups()
        is_pairwise = self.competing == "candidate" and not sources[0].truths
        self.agreements = (
            agreements(sources[0], self.first.policy, overlapping, part_of(progress, 1, 2))
            if is_pairwise
            else {}
        )
        self.agreement = self.agreements.get(model.name)
        self.beats_chance = False
        self.adjusted = self.usual.adjusted
        """ARI, AMI or Omega, whichever suits the classes. Against a shuffle, it tells whether a run knows anything."""
        if sources[0].truths:
            self._decide(keys, part_of(progress, 1, 2))

    def _decide(self, keys: Sequence[str], progress: Progress) -> None:
        self._check_further_truths()
        truths = self.telling_truths()
        uneven = sum(truth.is_uneven and not self.overlapping for truth in truths)
        if 2 * uneven > len(truths) and not any(_too_slow(each, AMI) for each, _ in self._shuffled.values()):
            self.adjusted = AMI
        usual = self.adjusted if self.model.keeps_scale(self.adjusted) else ARI
        self.decider = decider = self.chosen or usual
        self.keys = list(dict.fromkeys([decider, *keys]))
        self.insist_on(decider)
        for done, data in enumerate(self.datasets.values()):
            for scores in data.scores:
                _check_decides(scores, decider, needs_means=self.competing != "candidate")
            progress(done / len(self.datasets))
        self.rankings = [self._tested(decider, level) for level in range(len(self.first.truths))]
        self.contenders = list(dict.fromkeys(name for each in self.rankings for name in each.contenders))
        self.by_index[decider] = self.rankings[0]
        self._test_against_chance(usual)

    def _check_further_truths(self) -> None:
        for level, truth in enumerate(self.first.truths[1:], 1):
            if all(data.truths[level].clusters < 2 for data in self.datasets.values()):
                raise InputError(
                    f"The truth “{truth.name}” has a single class, so it says nothing about any clustering.",
                    "Leave it out of {truth}.",
                )

    def insist_on(self, key: str) -> None:
        for data in self.datasets.values():
            for scores in data.counted_scores:
                scores.insist_on(key)

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence({title: data.source for title, data in self.datasets.items()})

    def is_in_one_group(self, level: int = 0) -> bool:
        """Whether the objects come in groups, but all that have this truth are in the same one."""
        ranking = self.rankings[level]
        if not self.dependence.groups or not ranking.datasets:
            return False
        if len(self.datasets) == 1:
            return ranking.groups is None
        main = self.dependence.main_groups
        return (
            len({main.get(title, title) for title in ranking.datasets}) == 1 and ranking.datasets[0] in main
        )

    def _tested(self, key: str, level: int) -> Ranking:
        """With its contenders and its lead, against the truth of this level."""
        left_out = self.with_one_class(level)
        ranking = rank(self.field(level), key, self.competing, self.tie_break, self.picking, left_out)
        if not ranking.datasets:
            return replace(ranking, contenders=ranking.scored)
        ranking = with_copies(ranking, self.datasets, level)
        is_fair = self.picking == "fair"
        if len(self.datasets) > 1:
            return RankTest(ranking, self.datasets, level, self.dependence, is_fair).result()
        (data,) = self.datasets.values()
        ranking = LeadTest(ranking, data, level).result()
        return with_less_tuned(ranking) if is_fair else ranking

    def _test_against_chance(self, usual: str) -> None:
        """The first entrant's middle run must beat a shuffle on some data set, allowing for all that was tried."""
        ranking = self.rankings[0]
        first, tried = ranking.names[0], sum(len(data.settings) for data in self.datasets.values())
        for title in ranking.datasets:
            data, runs = self.datasets[title], ranking.picks[title][first].runs
            shuffled = data.counted_scores[0].under(SHUFFLE)
            run = ranked({run: shuffled[run, self.adjusted, "value"] for run in runs})[len(runs) // 2]
            is_sure = beats_shuffle(shuffled, run, self.adjusted, tried)
            is_informed = is_sure or shuffled[run, self.adjusted, "value"] >= NAMED_DESPITE_DOUBT
            if is_informed and data.scores[0][run, usual, "value"] > 0:
                self.recommended = first
            self.beats_chance = self.beats_chance or is_sure
            if self.beats_chance and self.recommended:
                return

    def _field_under(self, model: ChanceModel) -> Field:
        return {
            title: (data.counted_scores[0].under(model), self._entered(data))
            for title, data in self.datasets.items()
        }

    @cached_property
    def _shuffled(self) -> Field:
        return self._field_under(SHUFFLE)

    def ranked_under(self, chance: Chance, key: str) -> Ranking:
        """Under another model of chance, without counting again."""
        return self.rank(key, self.competing, self._field_under(model_of(chance)))

    @cached_property
    def against_shuffle(self) -> Ranking:
        """By the index that would decide by default."""
        return self.rank(self.adjusted, self.competing, self._shuffled)

    def work_out(self, progress: Progress) -> None:
        """Every score and chance level now, where a bar can show it."""
        runs = [
            (scores, run) for data in self.datasets.values() for scores in data.scores for run in scores.runs
        ]
        for done, (scores, run) in enumerate(runs, 1):
            for key in self.keys:
                scores.of([run], key)
                scores.of([run], key, "chance")
            progress(done / len(runs))


def _too_slow(scores: Scores, key: str) -> str:
    """Why some run's score was skipped, if one was."""
    return next((value.reason for value in scores.column(key).values() if isinstance(value, Skipped)), "")


def _check_decides(scores: Scores, key: str, needs_means: bool) -> None:
    cannot, reason = f"{INDICES[key].title} cannot decide here", _too_slow(scores, key)
    if reason:
        raise TooLargeError(f"{cannot}: {reason}. Choose another index.")
    if needs_means and any(map(math.isinf, scores.column(key).values())):
        raise InputError(
            f"{cannot}: it is infinite for some runs, so they have no mean. Choose another index."
        )
