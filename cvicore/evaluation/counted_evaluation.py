"""Data sets to a result in numbers: which index decides, who comes first, and whether that is more than chance."""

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
from cvicore.bias.chance import SHUFFLE
from cvicore.bias.models import model_of
from cvicore.errors import InputError, TooLargeError
from cvicore.evaluation.across_data_sets import RankTest
from cvicore.evaluation.against_chance import beats_shuffle
from cvicore.evaluation.agreement import Agreement, agreements
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.dependence import Dependence
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.kinds import Kind
from cvicore.evaluation.leads import LeadTest, with_copies, with_less_tuned
from cvicore.evaluation.ranking import Field, Ranking, rank, ranked
from cvicore.evaluation.scores import Scores
from cvicore.evaluation.usual_indices import ARI, OMEGA
from cvicore.indices import INDICES, Index, select_indices
from cvicore.indices.own import why_backwards
from cvicore.indices.scoring import Skipped
from cvicore.labelings.dataset import Dataset

NAMED_DESPITE_DOUBT = 0.3
"""A score this high fails the test against chance only on a handful of objects. The verdict then says so."""
_SECONDS_FOR_ALL_RUNS = 30
"""For the chance levels of a slow function, and as many again for its intervals."""


class CountedEvaluation(Evaluation):
    datasets: Mapping[str, CountedDataset]

    def __init__(
        self,
        sources: Sequence[Dataset],
        kind: Kind,
        held: Sequence[Index],
        policy: Policy | None = None,
        chosen: Index | None = None,
        chance: Chance = "shuffle",
        picking: Picking = "fair",
        progress: Progress = no_progress,
    ) -> None:
        """The result is to hold the `held` indices. `chosen` is the one that the user has named to decide."""
        self.chosen = chosen
        policy = checked_policy(policy)
        model = model_of(checked_chance(chance))
        named = [chosen, *held] if chosen else held
        kind.check(named, chance)
        _check_choices(sources, chosen, checked_picking(picking))
        runs = sum(len(source.runs) for source in sources)
        indices = {
            **INDICES,
            **{index.key: _sharing_its_time(index, runs) for index in select_indices(named, True)},
        }
        keys = [index.key for index in held]
        datasets = {}
        for done, source in enumerate(sources):
            of_this = part_of(progress, done, 2 * len(sources))
            datasets[source.name] = CountedDataset(source, kind, policy, model, indices, keys, of_this)
        super().__init__(datasets, kind, model, indices, None, (), picking)
        self.adjusted = self.usual.adjusted
        """ARI, AMI or Omega, whichever suits the classes. Against a shuffle, it tells whether a run knows anything."""
        self.agreements: dict[Chance, Agreement] = {}
        """Under the model of chance, and against a shuffle."""
        if len(datasets) == 1:
            datasets[sources[0].name].count_by_groups()
        if sources[0].truths:
            self._decide(keys, part_of(progress, 1, 2))
        elif self.competing == "candidate":
            chances = list(dict.fromkeys([SHUFFLE.name, chance]))
            self.agreements = agreements(
                sources[0], self.first.policy, kind, chances, part_of(progress, 1, 2)
            )
            self.agreement = self.agreements[chance]

    def with_objects(self) -> Mapping[str, CountedDataset]:
        return self.datasets

    def _decide(self, keys: Sequence[str], progress: Progress) -> None:
        self._check_further_truths()
        self.adjusted = self._suiting_the_classes()
        usual = self.adjusted if self.keeps_scale(self.adjusted) else ARI
        decider = self.chosen.key if self.chosen else usual
        self.decider = decider
        self.keys = list(dict.fromkeys([decider, *keys]))
        self.insist_on(decider)
        for done, data in enumerate(self.datasets.values()):
            for scores in data.scores:
                _check_decides(scores, decider, needs_means=self.competing != "candidate")
            progress(done / len(self.datasets))
        self.rankings = [self._tested(level) for level in range(len(self.first.truths))]
        self.contenders = list(dict.fromkeys(name for each in self.rankings for name in each.contenders))
        self.by_index[decider] = self.rankings[0]
        self._test_against_chance(usual)

    def _suiting_the_classes(self) -> str:
        truths = self.telling_truths()
        if 2 * sum(truth.is_uneven for truth in truths) <= len(truths):
            return self.usual.adjusted
        key = self.kind.for_uneven_classes
        is_too_slow = any(_too_slow(scores, key) for scores, _ in self._shuffled.values())
        return self.usual.adjusted if is_too_slow else key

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

    @property
    def is_one_image(self) -> bool:
        return [data.source.is_image for data in self.datasets.values()] == [True]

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

    def _tested(self, level: int) -> Ranking:
        """With its contenders and its lead, against the truth of this level."""
        left_out = self.with_one_class(level)
        ranking = rank(self.field(level), self.index, self.competing, self.tie_break, self.picking, left_out)
        if not ranking.datasets:
            return replace(ranking, contenders=ranking.scored)
        ranking = with_copies(ranking, self.datasets, level)
        is_fair = self.picking == "fair"
        if len(self.datasets) > 1:
            return RankTest(ranking, self.datasets, level, self.dependence, is_fair, left_out).result()
        (data,) = self.datasets.values()
        if data.source.is_image:
            return replace(ranking, contenders=ranking.scored)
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

    @cached_property
    def _shuffled(self) -> Field:
        return {
            title: (data.counted_scores[0].under(SHUFFLE), self._entered(data))
            for title, data in self.datasets.items()
        }

    def ranked_against_shuffle(self, key: str) -> Ranking:
        """Whatever the model of chance is, and without counting again."""
        return self.rank(key, self.competing, self._shuffled)

    def work_out(self, progress: Progress) -> None:
        runs = [
            (scores, run) for data in self.datasets.values() for scores in data.scores for run in scores.runs
        ]
        for done, (scores, run) in enumerate(runs, 1):
            for key in self.keys:
                scores.of([run], key)
                scores.of([run], key, "chance")
            progress(done / len(runs))


def _sharing_its_time(index: Index, runs: int) -> Index:
    if index.cost is None:
        return index
    return replace(index, patience=min(index.patience, _SECONDS_FOR_ALL_RUNS / runs))


def _check_choices(sources: Sequence[Dataset], chosen: Index | None, picking: Picking) -> None:
    if chosen and chosen.key not in (ARI, OMEGA) and not sources[0].truths:
        raise InputError(
            f"With no truth, candidates are compared with each other by ARI or Omega, and {chosen.symbol} cannot "
            "decide.",
            "Set {truth}, or leave out {index}.",
        )
    if chosen and why_backwards(chosen):
        raise InputError(why_backwards(chosen))
    if len(sources) == 1 and picking == "held-out":
        raise InputError("With one data set, there is no other to pick a setting on.", "Correct {pick}.")


def _too_slow(scores: Scores, key: str) -> str:
    """Why some run's score was skipped, if one was."""
    return next((value.reason for value in scores.column(key).values() if isinstance(value, Skipped)), "")


def _check_decides(scores: Scores, key: str, needs_means: bool) -> None:
    cannot = f"{scores.indices[key].title} cannot decide here"
    reason = _too_slow(scores, key)
    if reason:
        raise TooLargeError(f"{cannot}: {reason}. Choose another index.")
    if needs_means and any(map(math.isinf, scores.column(key).values())):
        raise InputError(
            f"{cannot}: it is infinite for some runs, so they have no mean. Choose another index."
        )
