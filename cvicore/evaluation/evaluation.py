"""A result in numbers. A comparison is the case of one data set, in which each method has one run."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from cvicore.arguments import (
    Policy,
    Progress,
)
from cvicore.bias.chance import ChanceModel
from cvicore.errors import InputError
from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.datasets import CountedDataset, ScoredDataset
from cvicore.evaluation.entrant_scores import EntrantScores, Runs
from cvicore.evaluation.kinds import TRIVIAL, Kind, Truth
from cvicore.evaluation.ranking import Competing, Field, Ranking, Rule, Setting, beats, rank, ranked
from cvicore.evaluation.scores import Entry, Scores, mean
from cvicore.indices import Index
from cvicore.labelings.dataset import setting_name

Outcome = Literal[
    "no-truth", "no-score", "chance", "maybe-luck", "alone", "truths-differ", "tie", "close", "clear"
]
"""What the verdict comes to."""


class Evaluation:
    """Worked out now, as a `CountedEvaluation`, or opened from a saved file."""

    def __init__(
        self,
        datasets: Mapping[str, ScoredDataset],
        kind: Kind,
        model: ChanceModel,
        indices: Mapping[str, Index],
        decider: str | None,
        keys: Sequence[str],
        picking: Rule = "best",
    ) -> None:
        self.datasets = datasets
        self.kind = kind
        self.usual = kind.usual
        self.model = model
        self.picking = picking
        self.indices = indices
        """Every index that the result may speak of, by key."""
        self.decider = decider
        """None with no truth."""
        self.keys = list(keys)
        """The indices that the result holds for each run."""
        self.rankings: list[Ranking] = []
        """Against each truth, with the lead tested."""
        self.recommended: str | None = None
        self.beats_chance = False
        """Whether the first entrant has passed the test against shuffled labels."""
        self.contenders: list[str] = []
        """Those that cannot be ruled out against some truth."""
        self.agreement: Agreement | None = None
        """Between all candidates, if there is no truth and each is a single run."""
        self.by_index: dict[str, Ranking] = {}
        self.saved_exactness: dict[str, bool] = {}
        """Of the chance levels of a user's indices, whose formulas a saved file does not hold."""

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
    def outcome(self) -> Outcome:
        if self.decider is None:
            return "no-truth"
        ranking = self.rankings[0]
        if not ranking.datasets:
            return "no-score"
        if self.recommended is None:
            return "chance"
        if not self.beats_chance:
            return "maybe-luck"
        if len(ranking.entrants) == 1:
            return "alone"
        if len(set(self.winners_by_truth.values())) > 1:
            return "truths-differ"
        if len(ranking.firsts) > 1 + len(ranking.copies):
            return "tie"
        return "close" if set(self.contenders) - set(ranking.firsts) else "clear"

    @property
    def winners_by_truth(self) -> dict[str, str]:
        """The first truth's winner also stands where it only ties."""
        first = self.rankings[0].names[0]
        winners = {}
        for truth, ranking in zip(self.first.truths, self.rankings, strict=True):
            if ranking.datasets:
                winners[truth.name] = first if first in ranking.firsts else ranking.names[0]
        return winners

    @property
    def index(self) -> Index:
        """The deciding one or, with no truth, the one that compares clusterings with each other."""
        return self.indices[self.decider or self.usual.adjusted]

    @property
    def tie_break(self) -> Index:
        return self.indices[self.kind.tie_break(self.index.key)]

    @property
    def between_runs(self) -> str:
        """The symbol of the index that compares clusterings with each other."""
        return self.indices[self.usual.adjusted].symbol

    @property
    def own_indices(self) -> list[Index]:
        return [index for index in self.indices.values() if index.definition]

    def has_exact_chance(self, key: str) -> bool:
        if key in self.saved_exactness:
            return self.saved_exactness[key]
        return self.model.is_exact(self.indices[key])

    def keeps_scale(self, key: str) -> bool:
        return self.model.keeps_scale(self.indices[key])

    @cached_property
    def scores(self) -> EntrantScores:
        """Of each entrant against the first truth, the best first."""
        return self.of_entrants({title: data.scores[0] for title, data in self.datasets.items()})

    def of_entrants(self, of_datasets: Mapping[str, Scores]) -> EntrantScores:
        return EntrantScores(of_datasets, self._runs_of_entrants)

    @cached_property
    def _runs_of_entrants(self) -> dict[str, Runs]:
        ranking = self.rankings[0]
        if len(self.datasets) == 1:  # Those with no score on the deciding index may have one on another.
            (title,) = self.datasets
            runs = {setting_name(*setting): runs for setting, runs in self.first.settings.items()}
            return {name: {title: runs[name]} for name in ranking.names}
        return {
            entrant.name: {title: ranking.picks[title][entrant.name].runs for title in ranking.datasets}
            for entrant in ranking.entrants
            if entrant.mean_rank is not None
        }

    def runs_of(self, entrant: str) -> list[tuple[ScoredDataset, str]]:
        """Those that stand for it, each with its data set."""
        by_dataset = self._runs_of_entrants[entrant].items()
        return [(self.datasets[title], run) for title, runs in by_dataset for run in runs]

    def clusters_of(self, entrant: str) -> float:
        return mean(data.runs[run].clusters for data, run in self.runs_of(entrant))

    def unassigned_by(self, entrant: str) -> float:
        """The mean number of objects that its runs leave unassigned."""
        return mean(data.runs[run].unassigned for data, run in self.runs_of(entrant))

    def share_unassigned_by(self, entrant: str) -> float:
        return mean(data.runs[run].unassigned / data.labelled for data, run in self.runs_of(entrant))

    def is_trivial(self, entrant: str) -> bool:
        """Whether it is one big cluster or all singletons throughout."""
        return all(data.is_trivial(run) for data, run in self.runs_of(entrant))

    @cached_property
    def rivals(self) -> Scores:
        """Of one big cluster and of all singletons, on the data sets that the entrants' means are over."""
        titles = self.rankings[0].datasets if self.has_ranks else list(self.datasets)
        of_datasets = {title: self.datasets[title].rivals for title in titles}
        if not of_datasets:
            return Scores([], self.indices)
        names = [name for name in TRIVIAL if all(name in each.runs for each in of_datasets.values())]
        return EntrantScores(of_datasets, {name: {title: [name] for title in titles} for name in names})

    def beaten_by(self, rival: str, key: str) -> tuple[int, int]:
        """How many of the entrants that are not trivial themselves a rival beats, and how many there are."""
        real = [name for name in self.scores.runs if not self.is_trivial(name)]
        score = self.rivals[rival, key, "value"]
        return sum(beats(score, other, self.indices[key]) for other in self.scores.of(real, key)), len(real)

    @cached_property
    def by_policy(self) -> dict[Policy, EntrantScores]:
        """The entrants' scores under each policy for unassigned objects. Empty if none leaves any."""
        if not any(map(self.unassigned_by, self.scores.runs)):
            return {}
        return {
            policy: self.of_entrants(
                {title: _UnderPolicy(data, policy) for title, data in self.datasets.items()}
            )
            for policy in self.first.policies
            if all(policy in data.by_policy for data in self.datasets.values())
        }

    def insist_on(self, key: str) -> None:
        """Work out this index however long it takes. A saved result has what it has."""

    def work_out(self, progress: Progress) -> None:
        """Every score and chance level now, where a bar can show it."""

    def with_objects(self) -> Mapping[str, CountedDataset]:
        """The data sets, if their objects are still at hand."""
        raise InputError("A saved result holds no objects. Give the labels again.")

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
        return rank(
            field or self.field(), self.indices[key], competing, None, self.picking, self.with_one_class()
        )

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


class _UnderPolicy(Scores):
    """Every run of a data set. A policy changes only those that leave objects unassigned."""

    def __init__(self, data: ScoredDataset, policy: Policy) -> None:
        super().__init__(data.runs, data.scores[0].indices)
        self._data = data
        self._changed = data.by_policy[policy]

    def __missing__(self, entry: Entry) -> float:
        is_changed = self._data.runs[entry[0]].unassigned > 0
        return self._changed[entry] if is_changed else self._data.scores[0][entry]
