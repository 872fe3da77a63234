"""The one ranker: what competes, what stands for it on each data set, and its place. A merit is larger when better."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np

from cvicore.arguments import Picking
from cvicore.evaluation.groups import GroupLeads
from cvicore.evaluation.rank_tests import ranks
from cvicore.evaluation.scores import Scores, mean
from cvicore.indices import Index
from cvicore.indices.scoring import Skipped
from cvicore.labelings.dataset import setting_name
from cvicore.labels import Array

Name = TypeVar("Name")
Setting = tuple[str, str]
"""A method and its setting."""
Competing = Literal["candidate", "setting", "method"]
"""Candidates and settings stand for themselves. One setting stands for a method on each data set."""
Rule = Picking | Literal["fewest"]
"""How settings are picked. "fewest" is what "fair" meant in the studies that version 1 saved."""


def best(merits: Mapping[Name, float]) -> list[Name]:
    """The names that tie for the largest merit. NaN never wins, and nor does minus infinity."""
    top = max((merit for merit in merits.values() if merit > -math.inf), default=math.nan)
    return [name for name, merit in merits.items() if math.isclose(merit, top, rel_tol=1e-12)]


def beats(score: float, other: float, index: Index) -> bool:
    """By more than rounding, on whatever scale the index has."""
    return index.sign * (score - other) > 0 and not math.isclose(score, other, rel_tol=1e-12)


def ranked(*merits: Mapping[Name, float]) -> list[Name]:
    """Best first and undefined last. Later merits break ties, which rounding does not."""

    def demerits(name: Name) -> list[float]:
        return [math.inf if math.isnan(each[name]) else -float(f"{each[name]:.12g}") for each in merits]

    return sorted(merits[0], key=demerits)


def merits_of(scores: Scores, key: str, among: Iterable[str] = ()) -> dict[str, float]:
    return {run: scores.indices[key].sign * scores[run, key, "value"] for run in among or scores.runs}


def winners(scores: Scores, key: str, among: Iterable[str] = ()) -> list[str]:
    return best(merits_of(scores, key, among))


def winners_after_chance(scores: Scores, key: str, among: Iterable[str] = ()) -> list[str]:
    """By the share of the way from chance to perfect, which turns RI into ARI and NMI into AMI."""
    index, merits = scores.indices[key], {}
    for run in among or scores.runs:
        level = scores[run, key, "chance"]
        if isinstance(level, Skipped):
            return []
        room = index.sign if index.best is None else index.best - level
        merits[run] = (scores[run, key, "value"] - level) / room if room else 0.0
    return best(merits)


@dataclass(frozen=True)
class Pick:
    """What stands for an entrant on one data set. Its score is the mean of its runs, so a lucky seed cannot win."""

    setting: Setting
    runs: list[str]
    score: float
    tried: tuple[float, ...] = ()
    """The scores of all the settings among which it is the best."""
    draws: int | None = None
    """In a study saved by version 1, the score may be the mean best of so many of those."""
    by_run: tuple[Sequence[float], ...] = field(default=(), compare=False)
    """The scores of the runs of each of those settings, or of this one alone. A saved study lacks them."""


Picks = dict[str, dict[str, Pick]]


@dataclass(frozen=True)
class Entrant:
    name: str
    mean_rank: float | None
    """None if it is missing from too many data sets to be ranked."""
    mean_score: float | None
    firsts: int


@dataclass(frozen=True)
class Lead:
    """The winner's advantage over the runner-up, with its paired interval."""

    winner: str
    runner_up: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Ranking:
    index: Index
    entrants: list[Entrant]
    """Best first."""
    datasets: list[str]
    """Those on which every ranked entrant has a score."""
    picks: Picks = field(default_factory=dict)
    """By data set, for each entrant that has a score there."""
    # The rest is there once the lead has been tested.
    contenders: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    """Those that are the first one's clustering under another name."""
    lead: Lead | None = None
    groups: GroupLeads | None = None
    sharing: list[str] = field(default_factory=list)
    """The data sets that have something in common with another."""
    shared: str = "objects"
    """What that is, in words."""
    equal_tuning: bool = False
    """Whether each two entrants were also tested with equally many settings."""
    beyond_ranks: bool = False
    """Whether each two were also tested with the data sets that are not ranked, for lack of a third."""
    by_tuning: list[str] = field(default_factory=list)
    """Those that are contenders only because the methods were tuned unequally."""
    friedman: float | None = None
    p_values: list[list[float]] = field(default_factory=list)
    """Between the ranked entrants, corrected for their number. Where several tests apply, the largest."""

    @property
    def key(self) -> str:
        return self.index.key

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def firsts(self) -> list[str]:
        """Those that tie for first place."""
        top = self.entrants[0].mean_rank if self.entrants else None
        return [] if top is None else [entrant.name for entrant in self.entrants if entrant.mean_rank == top]

    @property
    def scored(self) -> list[str]:
        """The entrants that have a score somewhere."""
        return [name for name in self.names if any(name in picks for picks in self.picks.values())]

    @property
    def rivals(self) -> list[str]:
        """Those of them that are neither the first nor a copy of it."""
        return [name for name in self.scored if name != self.entrants[0].name and name not in self.copies]

    @property
    def merits(self) -> Array:
        """A row for each data set that is ranked, and a column for each entrant that is."""
        return self.merits_on(self.datasets)

    def merits_on(self, datasets: list[str]) -> Array:
        """With NaN where an entrant has no score."""
        names = [entrant.name for entrant in self.entrants if entrant.mean_rank is not None]
        return _merit_matrix(self.picks, datasets, names, self.index)


Field = Mapping[str, tuple[Scores, Mapping[Setting, list[str]]]]
"""For each data set, its scores and the runs of each setting."""


def pick_settings(field: Field, index: Index, competing: Competing, picking: Rule = "best") -> Picks:
    """What stands for each entrant. Of equally good settings, the first counts."""
    tried: dict[str, dict[str, list[Pick]]] = {dataset: {} for dataset in field}
    for dataset, (scores, settings) in field.items():
        for setting, runs in settings.items():
            of_runs = scores.of(runs, index.key)
            score = mean(of_runs)
            if not math.isnan(score):
                tried[dataset].setdefault(entrant_name(setting, competing), []).append(
                    Pick(setting, runs, score, by_run=(of_runs,))
                )
    if picking == "held-out" and competing == "method":
        return _held_out(tried, index.sign)
    sign = index.sign
    picks = {
        dataset: {name: _best_of(options, sign) for name, options in entrants.items()}
        for dataset, entrants in tried.items()
    }
    if picking == "fewest":
        return {dataset: _held_to_fewest(on_dataset, sign) for dataset, on_dataset in picks.items()}
    return picks


def _best_of(options: list[Pick], sign: int) -> Pick:
    if len(options) == 1:
        return options[0]
    top = options[best({at: sign * pick.score for at, pick in enumerate(options)})[0]]
    return replace(
        top, tried=tuple(pick.score for pick in options), by_run=tuple(pick.by_run[0] for pick in options)
    )


def mean_best(merits: Sequence[float], draws: int) -> float:
    """The mean of the best among so many, drawn at random without replacement (Dodge et al., 2019)."""
    if draws >= len(merits):
        return max(merits)
    ways = math.comb(len(merits), draws)
    return math.fsum(math.comb(worse, draws - 1) / ways * merit for worse, merit in enumerate(sorted(merits)))


def _held_to_fewest(picks: Mapping[str, Pick], sign: int) -> dict[str, Pick]:
    fewest = min((len(pick.tried) for pick in picks.values() if pick.tried), default=1)
    held = dict(picks)
    for name, pick in picks.items():
        if len(pick.tried) > fewest:
            merit = mean_best([sign * score for score in pick.tried], fewest)
            held[name] = replace(pick, score=sign * merit, draws=fewest)
    return held


def _held_out(tried: Mapping[str, Mapping[str, list[Pick]]], sign: int) -> Picks:
    """A setting is rated by how far it lies above its method's mean, as the data sets may not all have it."""
    gains: dict[Setting, dict[str, float]] = {}
    for dataset, entrants in tried.items():
        for options in entrants.values():
            middle = mean(pick.score for pick in options)
            for pick in options:
                gains.setdefault(pick.setting, {})[dataset] = sign * (pick.score - middle)
    totals = {setting: math.fsum(by_dataset.values()) for setting, by_dataset in gains.items()}
    picks: Picks = {dataset: {} for dataset in tried}
    for dataset, entrants in tried.items():
        for name, options in entrants.items():
            elsewhere = {
                at: (totals[pick.setting] - gains[pick.setting][dataset]) / (len(gains[pick.setting]) - 1)
                for at, pick in enumerate(options)
                if len(gains[pick.setting]) > 1
            }
            if elsewhere or len(options) == 1:
                picks[dataset][name] = options[ranked(elsewhere or {0: 0.0})[0]]
    return picks


def entrant_name(setting: Setting, competing: Competing) -> str:
    return setting[0] if competing == "method" else setting_name(*setting)


def rank(
    field: Field,
    index: Index,
    competing: Competing,
    tie_break: Index | None = None,
    picking: Rule = "best",
    left_out: Collection[str] = (),
) -> Ranking:
    """By mean rank over the data sets, then by mean score, and then by the index `tie_break`."""
    picks = pick_settings(field, index, competing, picking)
    everyone = dict.fromkeys(
        entrant_name(setting, competing) for _, settings in field.values() for setting in settings
    )
    names, datasets = _complete_part(picks, everyone, left_out)
    if not datasets:
        return Ranking(index, [Entrant(name, None, None, 0) for name in everyone], [], picks)

    merits = _merit_matrix(picks, datasets, names, index)
    places = ranks(-merits)
    mean_ranks = dict(zip(names, places.mean(axis=0).tolist(), strict=True))
    mean_merits = dict(zip(names, merits.mean(axis=0).tolist(), strict=True))
    is_first = places == places.min(axis=1, keepdims=True)
    firsts = dict(zip(names, is_first.sum(axis=0).tolist(), strict=True))

    # The second index is worked out only for those that tie, since it may be slow.
    with_rank = Counter(mean_ranks.values())
    second_merits = dict.fromkeys(names, 0.0)
    for name in names:
        if tie_break and with_rank[mean_ranks[name]] > 1:
            scores = [mean(field[title][0].of(picks[title][name].runs, tie_break.key)) for title in datasets]
            second_merits[name] = tie_break.sign * mean(scores)

    order = ranked({name: -mean_ranks[name] for name in names}, mean_merits, second_merits)
    entrants = [
        Entrant(name, mean_ranks[name], index.sign * mean_merits[name], firsts[name]) for name in order
    ]
    entrants += [Entrant(name, None, None, 0) for name in everyone if name not in mean_ranks]
    return Ranking(index, entrants, datasets, picks)


def _complete_part(
    picks: Picks, everyone: Iterable[str], left_out: Collection[str]
) -> tuple[list[str], list[str]]:
    """The entrants and the data sets that are ranked.

    Ranks need the same entrants everywhere. So one that most data sets lack is not ranked, and a data set that
    lacks any other is not used.
    """
    counting = [title for title in picks if title not in left_out]
    present = Counter(name for title in counting for name in picks[title])
    names = [name for name in everyone if 2 * present[name] >= len(counting)]
    if not names:
        return [], []
    return names, [title for title in counting if all(name in picks[title] for name in names)]


def _merit_matrix(
    picks: Mapping[str, Mapping[str, Pick]], datasets: list[str], names: list[str], index: Index
) -> Array:
    rows = [picks[dataset] for dataset in datasets]
    return index.sign * np.array(
        [[row[name].score if name in row else math.nan for name in names] for row in rows]
    )
