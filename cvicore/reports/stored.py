"""The JSON layouts. No other module knows them. A new field needs a default, and any other change a new version."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict, cast

import msgspec

from cvicore._version import __version__
from cvicore.arguments import Chance, Picking, Policy
from cvicore.bias.models import model_of
from cvicore.bias.profile import TRUTHS
from cvicore.bias.status import Bias
from cvicore.errors import InputError, TooLargeError
from cvicore.estimation.paired import PairedComparison
from cvicore.estimation.results import Estimate
from cvicore.estimation.summary import Summary
from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.audits import AuditNumbers
from cvicore.evaluation.calibration import Calibration
from cvicore.evaluation.changes import Changes, Links, Tallies
from cvicore.evaluation.datasets import Run, ScoredDataset
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.flows import Flow
from cvicore.evaluation.groups import GroupLeads
from cvicore.evaluation.kinds import COVERS, PARTITIONS, SHARES, Truth
from cvicore.evaluation.kinds import Kind as ClusteringKind
from cvicore.evaluation.leaning import Drift, Leaning
from cvicore.evaluation.mistakes import Mistakes, Overlap
from cvicore.evaluation.ranking import (
    Entrant,
    Lead,
    Ranking,
    Rule,
    pick_settings,
    rank,
    winners,
    winners_after_chance,
)
from cvicore.evaluation.scores import Gap, Quantity, Scores
from cvicore.evaluation.sweeps import Sweep
from cvicore.evaluation.truths import OtherTruth
from cvicore.evaluation.usual_indices import BRIER
from cvicore.indices import INDICES, Index
from cvicore.indices.own import check_name, own_index
from cvicore.indices.scoring import Skipped
from cvicore.messages import Message
from cvicore.reports.candidates import Candidate, Interval, candidates_of, rivals_of
from cvicore.reports.document import Finding, FixedWords, Words
from cvicore.reports.objects import leading_runs
from cvicore.reports.shown_indices import (
    WITH_ALL_INTERVALS,
    in_usual_order,
    under_each_index,
    with_intervals,
    with_leans,
)

FORMAT_VERSION = 1
MAX_JSON_BYTES = 250 * 10**6

JsonSource = str | bytes | Path
Kind = Literal["comparison", "study", "estimate", "change", "audit"]


class AuditedIndex(NamedTuple):
    audited: Index
    numbers: AuditNumbers


@dataclass(frozen=True)
class Saved:
    kind: Kind
    numbers: Evaluation | Summary | Changes | AuditedIndex
    words: Words
    json: str
    """As it came. Saving it again adds nothing, such as a claim of no doubts, and loses no field."""
    format_version: int
    cvicore_version: str


def formatted(content: str | bytes) -> str:
    return (
        msgspec.json.format(content.encode() if isinstance(content, str) else content, indent=1).decode()
        + "\n"
    )


class _SavedWords(TypedDict):
    """The fields that every kind of JSON has."""

    verdict: str
    reading: str
    doubts: list[str]
    notes: list[str]


def _saved_words(words: Words) -> _SavedWords:
    return _SavedWords(
        verdict=words.verdict,
        reading=words.reading,
        doubts=[doubt.as_saved for doubt in words.doubts],
        notes=[note.as_saved for note in words.notes],
    )


@dataclass
class _Head:
    format_version: int
    cvicore_version: str = ""
    kind: Kind | None = None
    sample: str = ""


def read(source: JsonSource) -> Saved:
    with refusing_damage():
        text = _text_of(source)
        head = msgspec.json.decode(text, type=_Head)
    if head.format_version > FORMAT_VERSION:
        raise InputError(
            f"This report has format version {head.format_version}, from a later cvicore. Upgrade cvicore to open it."
        )
    layouts: dict[Kind, Any] = {
        "comparison": _Report,
        "study": _Study,
        "estimate": _Estimates,
        "change": _Change,
        "audit": _Audit,
    }
    kind: Kind = head.kind or ("estimate" if head.sample else "comparison")
    with refusing_damage():
        content = msgspec.json.decode(text, type=layouts[kind])
        doubts, notes = (
            [Message("saved", said) for said in part] for part in (content.doubts, content.notes)
        )
        findings, methods = getattr(content, "findings", []), getattr(content, "methods", "")
        words = FixedWords(content.verdict, doubts, notes, findings, methods, content.reading)
        return Saved(kind, content.opened(), words, text, head.format_version, head.cvicore_version)


def _text_of(source: JsonSource) -> str:
    try:
        if (source.stat().st_size if isinstance(source, Path) else len(source)) > MAX_JSON_BYTES:
            raise TooLargeError(
                f"A saved report can hold at most {MAX_JSON_BYTES // 10**6} MB, and this is larger."
            )
        data = source.read_bytes() if isinstance(source, Path) else source
    except OSError as error:
        raise InputError(f"Cannot read {source!s}: {error.strerror}.") from error
    return (data.decode(json.detect_encoding(data)) if isinstance(data, bytes) else data).removeprefix(
        "\ufeff"
    )


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        msgspec.DecodeError,
        ValueError,
        LookupError,
        ArithmeticError,
        RecursionError,
        TypeError,
        StopIteration,
    ) as error:
        raise InputError(
            f"This is not a whole cvicore report ({error}). Open the JSON just as cvicore saved it."
        ) from error


@dataclass
class _OwnIndex:
    """Enough of a user's index to show its saved scores."""

    key: str
    symbol: str
    definition: str
    larger_is_better: bool
    best: float | None
    bounds: "tuple[_Number, _Number]"
    has_exact_chance: bool = False

    @classmethod
    def of(cls, index: Index, has_exact_chance: bool = False) -> "_OwnIndex":
        bounds = _number(index.bounds[0]), _number(index.bounds[1])
        return cls(
            index.key,
            index.symbol,
            index.definition,
            index.larger_is_better,
            index.best,
            bounds,
            has_exact_chance,
        )

    def opened(self) -> Index:
        check_name(self.key)
        check_name(self.symbol)

        def formula(_: Any) -> float:
            raise InputError(f"A saved result has the scores of “{self.key}”, and cannot work out others.")

        bounds = _float(self.bounds[0]), _float(self.bounds[1])
        index = own_index(self.symbol, self.definition or "unknown", formula, bounds=bounds, best=self.best)
        return replace(index, key=self.key, larger_is_better=self.larger_is_better)


def _own_indices(evaluation: Evaluation) -> list[_OwnIndex]:
    return [_OwnIndex.of(index, evaluation.has_exact_chance(index.key)) for index in evaluation.own_indices]


def _with_own(own: Iterable[_OwnIndex]) -> Mapping[str, Index]:
    return {**INDICES, **{index.key: index.opened() for index in own}}


def _kind(overlapping: bool, keys: Iterable[str]) -> ClusteringKind:
    if overlapping:
        return COVERS
    return SHARES if BRIER in keys else PARTITIONS


def _beats_chance(saved: bool | None, verdict: str) -> bool:
    """Version 1.0.0 saved that only in the verdict's words."""
    return "a lucky guess could do as well" not in verdict if saved is None else saved


@dataclass
class _Mistakes:
    """What is gathered in a last row or column has a label that counts it."""

    classes: list[str]
    clusters: list[str]
    counts: list[list[int]]
    mapping: list[Overlap]
    mapping_total: int
    split: list[Overlap]
    split_total: int
    merged: list[Overlap]
    merged_total: int
    matches: list[Overlap] = field(default_factory=list)
    class_sizes: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, mistakes: Mistakes) -> "_Mistakes":
        shared = {name: getattr(mistakes, name) for name in cls.__dataclass_fields__}
        classes = mistakes.classes + _gathered(mistakes.other_classes, "classes")
        clusters = mistakes.clusters + _gathered(mistakes.other_clusters, "clusters")
        return replace(cls(**shared), classes=classes, clusters=clusters)

    def opened(self, class_count: int) -> Mistakes:
        if [*map(len, self.counts)] != [len(self.clusters)] * max(len(self.classes), 1):
            raise ValueError("a table of mistakes does not fit its labels")
        mistakes = Mistakes(**vars(self))
        others = class_count - len(self.classes) + 1
        if self.classes[-1:] == _gathered(others, "classes"):
            mistakes = replace(mistakes, classes=self.classes[:-1], other_classes=others)
        others = self.mapping_total - len(self.clusters) + 1
        if self.clusters[-1:] == _gathered(others, "clusters"):
            mistakes = replace(mistakes, clusters=self.clusters[:-1], other_clusters=others)
        return mistakes


def _gathered(count: int, kind: str) -> list[str]:
    return [f"({count:,} other {kind})"] if count else []


_ByKey = dict[str, float | None]
"""None stands for what is no finite number."""


@dataclass
class _Scored:
    scores: _ByKey
    score_gaps: dict[str, Gap]


@dataclass
class _Candidate(_Scored):
    n: int
    clusters: int
    unassigned: int
    chance: _ByKey
    chance_gaps: dict[str, Gap]
    intervals: dict[str, Interval]
    by_policy: dict[Policy, _ByKey]
    mistakes: _Mistakes | None
    scored_clusters: int = 0
    in_several: int = 0
    calibration: Calibration | None = None

    @classmethod
    def of(cls, candidate: Candidate) -> "_Candidate":
        shared = {name: getattr(candidate, name) for name in cls.__dataclass_fields__}
        return replace(
            cls(**shared), mistakes=_Mistakes.of(candidate.mistakes) if candidate.mistakes else None
        )


def _fill(scores: Scores, run: str, quantity: Quantity, values: _ByKey, gaps: Mapping[str, Gap]) -> None:
    meanings = {"infinite": math.inf, "negative infinite": -math.inf, "undefined": math.nan}
    for key, value in values.items():
        if value is None:
            scores.gaps[run, key, quantity] = gaps[key]
            value = meanings.get(gaps[key].kind, Skipped(gaps[key].reason))
        scores[run, key, quantity] = value


@dataclass
class _Agreement:
    matrix: list[list[float | None]]
    mean: dict[str, float | None]
    central: str | None

    @classmethod
    def of(cls, agreement: Agreement | None) -> "_Agreement | None":
        return cls(agreement.matrix, agreement.mean, agreement.central) if agreement else None


@dataclass
class _AgainstTruth:
    """A comparison against one of its further truths."""

    truth: Truth
    scores: dict[str, float | Literal["inf", "-inf"] | None]
    """Each candidate's, on the deciding index."""
    contenders: list[str]
    lead: Lead | None


@dataclass
class _Report:
    format_version: int
    cvicore_version: str
    verdict: str
    recommended: str | None
    decided_by: str | None
    findings: list[Finding]
    notes: list[str]
    methods: str
    n: int
    truth: Truth | None
    unassigned: Policy
    lead: Lead | None
    winners: dict[str, list[str]]
    winners_after_chance: dict[str, list[str]]
    bias: dict[str, Bias | None]
    drift: Drift | None
    rivals: dict[str, _Scored]
    agreement: _Agreement | None
    candidates: dict[str, _Candidate]
    doubts: list[str] = field(default_factory=list)
    contenders: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    chance_model: Chance = "shuffle"
    reading: str = ""
    objects_read: int = 0
    groups: GroupLeads | None = None
    overlapping: bool = False
    other_truths: list[OtherTruth] = field(default_factory=list)
    against_other_truths: list[_AgainstTruth] = field(default_factory=list)
    beats_chance: bool | None = None
    own_indices: list[_OwnIndex] = field(default_factory=list)

    def opened(self) -> Evaluation:
        runs = {
            name: Run(name, "", "", run.clusters, run.unassigned, run.scored_clusters, run.in_several)
            for name, run in self.candidates.items()
        }
        truths = [self.truth, *(other.truth for other in self.against_other_truths)] if self.truth else []
        indices = _with_own(self.own_indices)
        scores = [Scores(runs, indices) for _ in truths]
        data = ScoredDataset(self.objects_read or self.n, self.n, self.unassigned, truths, runs, scores)
        evaluation = Evaluation(
            {"": data},
            _kind(self.overlapping, self.winners),
            model_of(self.chance_model),
            indices,
            self.decided_by,
            list(self.winners),
        )
        evaluation.saved_exactness = {index.key: index.has_exact_chance for index in self.own_indices}
        evaluation.beats_chance = _beats_chance(self.beats_chance, self.verdict)
        if self.truth is None or self.decided_by is None:
            evaluation.agreement = Agreement(**vars(self.agreement))
            return evaluation
        data.saved_leaning, data.rivals = Leaning(self.bias, self.drift), Scores(self.rivals, indices)
        for name, rival in self.rivals.items():
            _fill(data.rivals, name, "value", rival.scores, rival.score_gaps)
        for name, candidate in self.candidates.items():
            _open_candidate(data, name, candidate, with_intervals(evaluation))
        ranking = rank(evaluation.field(), evaluation.index, "candidate", evaluation.tie_break)
        evaluation.rankings = [
            replace(
                ranking, contenders=self.contenders, copies=self.copies, lead=self.lead, groups=self.groups
            )
        ]
        for level, other in enumerate(self.against_other_truths, 1):
            scores[level].update(
                {(name, ranking.key, "value"): _float(value) for name, value in other.scores.items()}
            )
            against = rank(evaluation.field(level), ranking.index, "candidate")
            evaluation.rankings.append(replace(against, contenders=other.contenders, lead=other.lead))
        data.other_truths = self.other_truths
        evaluation.recommended, evaluation.contenders = self.recommended, self.contenders
        return evaluation


def _open_candidate(data: ScoredDataset, name: str, candidate: _Candidate, leading: Iterable[str]) -> None:
    scores = data.scores[0]
    _fill(scores, name, "value", candidate.scores, candidate.score_gaps)
    _fill(scores, name, "chance", candidate.chance, candidate.chance_gaps)
    for key in (*leading, *candidate.intervals):
        interval = candidate.intervals.get(key, Interval(math.nan, math.nan))
        scores[name, key, "low"], scores[name, key, "high"] = interval.low, interval.high
    for policy, values in candidate.by_policy.items():
        under_policy = data.by_policy.setdefault(policy, Scores([], scores.indices))
        under_policy.runs.append(name)
        under_policy.update({(name, key, "value"): _float(values.get(key)) for key in (*leading, *values)})
    if candidate.calibration:
        data.calibrations[name] = candidate.calibration
    data.known_mistakes[name] = (
        candidate.mistakes.opened(data.truths[0].clusters) if candidate.mistakes else None
    )


def report_json(evaluation: Evaluation, words: Words) -> bytes:
    data, keys = evaluation.first, in_usual_order(evaluation)
    ranking = next(iter(evaluation.rankings), None)
    report = _Report(
        format_version=FORMAT_VERSION,
        cvicore_version=__version__,
        **_saved_words(words),
        recommended=evaluation.recommended,
        decided_by=evaluation.decider,
        findings=words.findings,
        methods=words.methods,
        n=data.labelled,
        objects_read=data.n,
        truth=next(iter(data.truths), None),
        unassigned=data.policy,
        lead=ranking.lead if ranking and evaluation.recommended else None,
        winners={key: winners(data.scores[0], key) for key in keys},
        winners_after_chance={key: winners_after_chance(data.scores[0], key) for key in keys},
        bias=data.leaning(with_leans(evaluation)).bias,
        drift=data.leaning(with_leans(evaluation)).drift,
        rivals={
            name: _Scored(rival.scores, rival.score_gaps) for name, rival in rivals_of(evaluation).items()
        },
        agreement=_Agreement.of(evaluation.agreement),
        candidates={name: _Candidate.of(candidate) for name, candidate in candidates_of(evaluation).items()},
        contenders=evaluation.contenders,
        copies=ranking.copies if ranking else [],
        groups=ranking.groups if ranking else None,
        overlapping=evaluation.kind is COVERS,
        beats_chance=evaluation.beats_chance,
        own_indices=_own_indices(evaluation),
        chance_model=evaluation.model.name,
        other_truths=data.other_truths,
        against_other_truths=[_against(evaluation, level) for level in range(1, len(evaluation.rankings))],
    )
    return msgspec.json.encode(report)


def _against(evaluation: Evaluation, level: int) -> _AgainstTruth:
    data, ranking = evaluation.first, evaluation.rankings[level]
    scores = {name: _number(value) for name, value in data.scores[level].column(ranking.key).items()}
    return _AgainstTruth(data.truths[level], scores, ranking.contenders, ranking.lead)


_Number = float | Literal["inf", "-inf"] | None
"""JSON has no infinite numbers, and null stands for undefined."""
_ByTruth = dict[str, dict[str, list[_Number]]]
"""By truth and index, a number for each run."""
_ByName = dict[str, dict[str, _Number]]
"""By run and index."""


def _number(value: float) -> Any:
    if math.isfinite(value):
        return value
    return None if math.isnan(value) else str(value)


def _float(value: _Number) -> float:
    return math.nan if value is None else float(value)


@dataclass
class _Dataset:
    n: int
    labelled: int
    truths: list[Truth]
    runs: dict[str, Run]
    scores: _ByTruth
    chance: _ByTruth
    agreement: dict[str, float | None]
    bias: dict[str, Bias | None]
    sweeps: dict[str, Sweep]
    unassigned: Policy | None = None
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    other_truths: list[OtherTruth] = field(default_factory=list)
    drift: Drift | None = None
    intervals: dict[str, dict[str, Interval]] = field(default_factory=dict)
    """By run and index, against the first truth."""
    rivals: _ByName = field(default_factory=dict)
    by_policy: dict[Policy, _ByName] = field(default_factory=dict)
    mistakes: dict[str, _Mistakes | None] = field(default_factory=dict)

    @classmethod
    def of(cls, data: ScoredDataset, evaluation: Evaluation) -> "_Dataset":
        def by_truth(quantity: Quantity) -> _ByTruth:
            return {
                truth.name: {
                    key: [*map(_number, scores.of(data.runs, key, quantity))] for key in evaluation.keys
                }
                for truth, scores in zip(data.truths, data.scores, strict=True)
            }

        bias, drift = data.leaning(with_leans(evaluation))
        saved = cls(
            n=data.n,
            labelled=data.labelled if data.truths else 0,
            truths=data.truths,
            runs=data.runs,
            scores=by_truth("value"),
            chance=by_truth("chance"),
            agreement={run: _number(value) for run, value in data.sibling_agreement.items()},
            bias=bias,
            sweeps=data.sweeps,
            unassigned=data.policy,
            calibrations=data.calibrations,
            other_truths=data.other_truths,
            drift=drift,
        )
        if data.truths:
            saved._add_what_the_sections_show(data, evaluation)
        return saved

    def _add_what_the_sections_show(self, data: ScoredDataset, evaluation: Evaluation) -> None:
        """Only for the runs that stand for an entrant, since a study may have thousands."""
        self.rivals = _by_name(data.rivals, data.rivals.runs, evaluation.keys)
        for run in leading_runs(evaluation):
            mistakes = data.mistakes(run)
            self.mistakes[run] = _Mistakes.of(mistakes) if mistakes else None
        unassigning = []
        for place, entrant in enumerate(evaluation.scores.runs):
            runs = [run for its_data, run in evaluation.runs_of(entrant) if its_data is data]
            unassigning += [run for run in runs if data.runs[run].unassigned]
            if evaluation.has_ranks:
                continue
            keys = with_intervals(evaluation) if place < WITH_ALL_INTERVALS else [evaluation.index.key]
            for run, key in product(runs, keys):
                ends = data.scores[0].interval(run, key)
                if ends:
                    self.intervals.setdefault(run, {})[key] = Interval(*ends)
        compared = [evaluation.index.key, evaluation.usual.second_opinion(evaluation.index.key)]
        for policy in evaluation.by_policy:
            self.by_policy[policy] = _by_name(data.by_policy[policy], unassigning, compared)

    def opened(self, policy: Policy, indices: Mapping[str, Index]) -> ScoredDataset:
        every_scores = [self._scores_against(truth.name, indices) for truth in self.truths]
        for run, by_index in self.intervals.items():
            for key, interval in by_index.items():
                every_scores[0][run, key, "low"] = interval.low
                every_scores[0][run, key, "high"] = interval.high
        data = ScoredDataset(self.n, self.labelled or self.n, policy, self.truths, self.runs, every_scores)
        data.sibling_agreement = {run: _float(value) for run, value in self.agreement.items()}
        data.saved_leaning = Leaning(self.bias, self.drift)
        data.sweeps = self.sweeps
        data.calibrations = self.calibrations
        data.other_truths = self.other_truths
        data.rivals = _scores_of(self.rivals, indices)
        data.by_policy = {policy: _scores_of(values, indices) for policy, values in self.by_policy.items()}
        for run, mistakes in self.mistakes.items():
            data.known_mistakes[run] = mistakes.opened(self.truths[0].clusters) if mistakes else None
        return data

    def _scores_against(self, truth: str, indices: Mapping[str, Index]) -> Scores:
        """With no intervals yet."""
        scores = Scores(self.runs, indices)
        for key, values in self.scores[truth].items():
            for run, value, level in zip(self.runs, values, self.chance[truth][key], strict=True):
                scores[run, key, "value"] = _float(value)
                scores[run, key, "chance"] = _float(level)
                scores[run, key, "low"] = scores[run, key, "high"] = math.nan
        return scores


def _by_name(scores: Scores, runs: Iterable[str], keys: Sequence[str]) -> _ByName:
    return {run: {key: _number(scores[run, key, "value"]) for key in keys} for run in runs}


def _scores_of(values: _ByName, indices: Mapping[str, Index]) -> Scores:
    scores = Scores(values, indices)
    for run, by_index in values.items():
        scores.update({(run, key, "value"): _float(value) for key, value in by_index.items()})
    return scores


@dataclass
class _Standings:
    entrants: list[Entrant]
    datasets: list[str]
    friedman: float | None
    p_values: list[list[float]]
    contenders: list[str]
    copies: list[str] = field(default_factory=list)
    groups: GroupLeads | None = None
    sharing: list[str] = field(default_factory=list)
    by_tuning: list[str] = field(default_factory=list)
    shared: str = "objects"
    equal_tuning: bool = False
    beyond_ranks: bool = False
    lead: Lead | None = None


@dataclass
class _Study:
    kind: Literal["study"]
    format_version: int
    cvicore_version: str
    verdict: str
    recommended: str | None
    contenders: list[str]
    decided_by: str | None
    doubts: list[str]
    findings: list[Finding]
    notes: list[str]
    methods: str
    unassigned: Policy
    indices: list[str]
    standings: list[_Standings]
    by_index: dict[str, list[Entrant]]
    datasets: dict[str, _Dataset]
    chance_model: Chance = "shuffle"
    agreement: _Agreement | None = None
    reading: str = ""
    pick: Picking = "best"
    overlapping: bool = False
    beats_chance: bool | None = None
    own_indices: list[_OwnIndex] = field(default_factory=list)

    def opened(self) -> Evaluation:
        indices = _with_own(self.own_indices)
        datasets = {
            title: data.opened(data.unassigned or self.unassigned, indices)
            for title, data in self.datasets.items()
        }
        is_older_rule = self.pick == "fair" and self.cvicore_version.startswith("1.")
        rule: Rule = "fewest" if is_older_rule else self.pick
        kind, model = _kind(self.overlapping, self.indices), model_of(self.chance_model)
        evaluation = Evaluation(datasets, kind, model, indices, self.decided_by, self.indices, rule)
        evaluation.saved_exactness = {index.key: index.has_exact_chance for index in self.own_indices}
        evaluation.beats_chance = _beats_chance(self.beats_chance, self.verdict)
        evaluation.contenders = self.contenders
        evaluation.recommended = self.recommended
        evaluation.agreement = Agreement(**vars(self.agreement)) if self.agreement else None
        for level, standings in enumerate(self.standings):
            picks = pick_settings(evaluation.field(level), evaluation.index, evaluation.competing, rule)
            evaluation.rankings.append(Ranking(evaluation.index, picks=picks, **vars(standings)))
        evaluation.by_index = {
            key: Ranking(evaluation.indices[key], entrants, []) for key, entrants in self.by_index.items()
        }
        return evaluation


def study_json(evaluation: Evaluation, words: Words) -> bytes:
    rankings = evaluation.rankings
    study = _Study(
        kind="study",
        format_version=FORMAT_VERSION,
        cvicore_version=__version__,
        **_saved_words(words),
        recommended=evaluation.recommended,
        contenders=evaluation.contenders,
        decided_by=evaluation.decider,
        findings=words.findings,
        methods=words.methods,
        unassigned=evaluation.first.policy,
        indices=evaluation.keys,
        pick=cast(Picking, evaluation.picking),
        overlapping=evaluation.kind is COVERS,
        beats_chance=evaluation.beats_chance,
        own_indices=_own_indices(evaluation),
        standings=[
            _Standings(**{name: getattr(ranking, name) for name in _Standings.__dataclass_fields__})
            for ranking in rankings
        ],
        by_index={key: ranking.entrants for key, ranking in under_each_index(evaluation).items()},
        datasets={title: _Dataset.of(data, evaluation) for title, data in evaluation.datasets.items()},
        chance_model=evaluation.model.name,
        agreement=_Agreement.of(evaluation.agreement),
    )
    return msgspec.json.encode(study)


@dataclass
class _Change:
    kind: Literal["change"]
    format_version: int
    cvicore_version: str
    verdict: str
    reading: str
    doubts: list[str]
    findings: list[Finding]
    notes: list[str]
    versions: tuple[str, str]
    unassigned: Policy
    counts: Tallies
    scores: dict[str, _Number]
    flows: list[Flow]
    clusters: Links

    def opened(self) -> Changes:
        lengths = {name: len(column) for name, column in vars(self.clusters).items()}
        if lengths["old_size"] == lengths["new_size"] == 0:  # Version 1.0.0 saved no sizes.
            del lengths["old_size"], lengths["new_size"]
        if len(set(lengths.values())) > 1:
            raise ValueError("its columns of clusters differ in length")
        changes = Changes(self.versions, self.unassigned, self.counts)
        changes.scores = {key: _float(value) for key, value in self.scores.items()}
        changes.links, changes.flows = self.clusters, self.flows
        return changes


def change_json(changes: Changes, words: Words) -> bytes:
    change = _Change(
        kind="change",
        format_version=FORMAT_VERSION,
        cvicore_version=__version__,
        **_saved_words(words),
        findings=words.findings,
        versions=changes.names,
        unassigned=changes.policy,
        counts=changes.tallies,
        scores={key: _number(value) for key, value in changes.scores.items()},
        flows=changes.flows,
        clusters=changes.links,
    )
    return msgspec.json.encode(change)


@dataclass
class _Audit:
    kind: Literal["audit"]
    format_version: int
    cvicore_version: str
    verdict: str
    reading: str
    doubts: list[str]
    findings: list[Finding]
    notes: list[str]
    methods: str
    index: str
    own_indices: list[_OwnIndex]
    numbers: AuditNumbers

    def opened(self) -> AuditedIndex:
        if len(self.numbers.curves) != len(TRUTHS):
            raise ValueError("it lacks some curves")
        return AuditedIndex(_with_own(self.own_indices)[self.index], self.numbers)


def audit_json(index: Index, numbers: AuditNumbers, words: Words) -> bytes:
    audit = _Audit(
        kind="audit",
        format_version=FORMAT_VERSION,
        cvicore_version=__version__,
        **_saved_words(words),
        findings=words.findings,
        methods=words.methods,
        index=index.key,
        own_indices=[_OwnIndex.of(index)] if index.definition else [],
        numbers=numbers,
    )
    return msgspec.json.encode(audit)


_SAMPLES = {"pair": "pairs", "point": "points", "entity": "entities"}


@dataclass
class _Estimate:
    """Null stands for a value that is not known, and for an end that is unbounded. msgspec writes those so."""

    value: float | None
    low: float | None
    high: float | None

    def opened(self) -> Estimate:
        low, high = -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high
        return Estimate(_float(self.value), low, high)


@dataclass
class _EstimatedLead(_Estimate):
    index: str
    candidates: tuple[str, str]
    anytime: bool = False


@dataclass
class _Estimates:
    format_version: int
    sample: str
    answers: int
    candidates: dict[str, dict[str, _Estimate]]
    lead: _EstimatedLead | None
    verdict: str
    notes: list[str]
    doubts: list[str] = field(default_factory=list)
    reading: str = ""
    own_indices: list[_OwnIndex] = field(default_factory=list)

    def opened(self) -> Summary:
        indices = _with_own(self.own_indices)
        estimates = {
            name: {key: cell.opened() for key, cell in row.items()} for name, row in self.candidates.items()
        }
        lead, noun = self.lead, {sample: noun for noun, sample in _SAMPLES.items()}[self.sample]
        paired = (
            PairedComparison(lead.candidates, indices[lead.index], lead.opened(), lead.anytime)
            if lead
            else None
        )
        return Summary(
            noun, self.answers, [indices[key] for key in next(iter(estimates.values()))], estimates, paired
        )


def estimates_json(summary: Summary, words: Words) -> bytes:
    def ends(estimate: Estimate) -> tuple[float, float, float]:
        return float(estimate.value), float(estimate.low), float(estimate.high)

    paired = summary.paired
    estimates = _Estimates(
        format_version=FORMAT_VERSION,
        sample=_SAMPLES[summary.noun],
        answers=int(summary.answers),
        own_indices=[_OwnIndex.of(index) for index in summary.indices if index.definition],
        candidates={
            name: {key: _Estimate(*ends(estimate)) for key, estimate in row.items()}
            for name, row in summary.estimates.items()
        },
        lead=_EstimatedLead(*ends(paired.lead), paired.index.key, paired.names, paired.anytime)
        if paired
        else None,
        **_saved_words(words),
    )
    return msgspec.json.encode(estimates)
