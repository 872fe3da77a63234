"""Which column holds the true classes, and whether another could."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.column_rules import ALL_DIFFER, CONSTANT, EMPTY, Rule
from cvicore.reading.probe import Probe

_PARTLY = 2 / 3


@dataclass(frozen=True)
class TruthGuess:
    name: str | None
    note: Message | None = None
    rivals: Sequence[str] = ()
    """Columns that could as well be the truth."""
    plainly: bool = False
    """Whether its name says so in so many words."""
    cause: str = ""
    """What makes it doubtful, where the guess itself knows."""

    def doubt(self, more_rivals: Sequence[str], cause: str = "") -> list[Message]:
        rivals = list(dict.fromkeys([*self.rivals, *more_rivals]))
        cause = self.cause or cause
        if not (self.name and (rivals or cause)):
            return []
        causes = [cause] if cause else []
        if rivals:
            causes.append(f"{quoted(rivals)} could be as well")
        answers = {f"“{name}”": {"truth": name, "no_truth": False} for name in (self.name, *rivals)}
        return [
            Message(
                "which-truth",
                f"“{self.name}” is taken as the truth, but {'. '.join(causes)}.",
                "Set {truth_or_none}.",
                (self.name,),
                "Which column holds the true classes?",
                {**answers, "None does": {"truth": None, "no_truth": True}},
            )
        ]


def guess_truth(
    probe: Probe, free: Sequence[str], reasons: Mapping[str, Rule], chosen: int, need_truth: bool
) -> TruthGuess:
    """Among the `free` columns of one table, beside so many `chosen` candidates."""
    plain = [name for name in free if name not in reasons]
    # An empty truth is a mistake to report, unless the truth is what the user has yet to provide.
    named = [name for name in free if name in plain or _is_named_truth(name, reasons[name], need_truth)]
    best = max(named, key=lambda name: (probe.truth_rank(name), names.LIKELY_TRUTH.are(name)), default="")
    rank = probe.truth_rank(best)
    if rank > 2 or (rank and (need_truth or chosen + len(plain) > 1)):
        rivals = [name for name in named if name != best and probe.truth_rank(name) == rank]
        rivals += _better_matched(probe, best, plain) if rank == 1 else []
        rivals = [name for name in rivals if not probe.are_twins(best, name)]
        note = Message("truth", f"“{best}” is taken as the truth{', going by its name' if rank < 3 else ''}.")
        return TruthGuess(best, note, rivals, rank > 2)
    if not need_truth:
        return _partly_filled(probe, plain)
    two = len(free) + chosen == 2
    if two:
        plain = [name for name in free if name in plain or reasons[name].role != "never"]
    unnamed = [name for name in plain if not probe.is_clustering(name)]
    if not unnamed:
        return TruthGuess(
            None,
            Message(
                "no-truth",
                "No column looks like a truth, so the candidates are compared with each other.",
                "If there is one, name it with {truth}.",
            ),
        )
    first, *others = unnamed
    # Of two columns the truth comes first by custom, and so do words before unnamed columns of numbers.
    if two or (len(unnamed) == len(plain) and probe.make(first) == "words"):
        others = [name for name in others if probe.make(name, first) == "words"]
    note = Message(
        "truth",
        f"“{first}” is taken as the truth: no name says which it is, and this is the first column of labels not "
        "named like a clustering.",
        "If that is wrong, set {truth_or_none}.",
    )
    return TruthGuess(first, note, others)


def _partly_filled(probe: Probe, columns: Sequence[str]) -> TruthGuess:
    """A column that is mostly empty, and agrees with a full one where it is not, may hold a sample's labels."""
    most = max((probe.profile(name).filled for name in columns), default=0)
    full = [name for name in columns if probe.profile(name).filled > _PARTLY * most]
    sparse = [
        name
        for name in columns
        if name not in full
        and not (
            probe.is_clustering(name) or (probe.make(name) == "words" and not probe.has_few_labels(name))
        )
        and any(probe.are_related(name, other) for other in full)
    ]
    if len(sparse) != 1:
        return TruthGuess(None)
    filled = probe.profile(sparse[0]).filled
    return TruthGuess(sparse[0], cause=f"only because it is filled in for just {filled:,} rows")


def _better_matched(probe: Probe, truth: str, columns: Sequence[str]) -> list[str]:
    """Columns in words that the clusterings match better than a truth in numbers, which may be a coordinate."""
    clusterings = list(filter(probe.is_clustering, columns))
    if not (clusterings and probe.profile(truth).numeric):
        return []

    def match(name: str) -> float:
        return max(probe.agreement(name, clustering) for clustering in clusterings)

    worded = [name for name in columns if name not in clusterings and probe.make(name) == "words"]
    return [name for name in worded if match(name) > match(truth)]


def truth_of_files(
    probe: Probe, first_file: Sequence[str], reasons: Mapping[str, Rule], ranks: Mapping[str, int]
) -> TruthGuess:
    """The first file holds the truth. `ranks` says how surely each column's name, or its file's, is a truth's."""
    truth = max(
        first_file, key=lambda name: (name not in reasons or ranks[name] > 2, ranks[name]), default=None
    )
    if truth is None:
        return TruthGuess(None)
    rank, plain = ranks[truth], [name for name in ranks if name != truth and name not in reasons]
    rivals = [
        name
        for name in plain
        if (name in first_file and ranks[name] == rank and not names.CLUSTERING.within(name))
        or (name not in first_file and ranks[name] > rank)
    ]
    note = Message("truth", f"“{truth}” is taken as the truth, as its file is read first.")
    return TruthGuess(truth, note, rivals, rank > 2)


def _is_named_truth(name: str, reason: Rule, need_truth: bool) -> bool:
    if reason in (CONSTANT, ALL_DIFFER):
        return names.truth_rank(name) > 1
    return need_truth and (names.TRUTH.are(name) or (reason is EMPTY and names.LIKELY_TRUTH.are(name)))
