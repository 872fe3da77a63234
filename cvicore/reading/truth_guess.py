"""Which column holds the true classes, and whether another could."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.column_rules import ALL_DIFFER, CONSTANT, EMPTY, FREE_TEXT, LEVEL, Rule
from cvicore.reading.probe import Probe

_PARTLY = 2 / 3
_PLAINLY = 3


class TruthGuess(NamedTuple):
    name: str | None
    rank: int = 0
    why: str = ""
    rivals: Sequence[str] = ()
    """Columns that could as well be the truth."""
    is_doubtful: bool = False

    @property
    def note(self) -> Message:
        if self.name is None:
            text = "No column looks like a truth, so the candidates are compared with each other."
            return Message("no-truth", text, "If there is one, name it with {truth}.")
        remedy = "" if self.rank else "If that is wrong, set {truth_or_none}."
        return Message("truth", f"“{self.name}” is taken as the truth, {self.why}.", remedy)


def guess_truth(
    probe: Probe, free: Sequence[str], objections: Mapping[str, Rule], chosen: int, need_truth: bool
) -> TruthGuess:
    """Among the `free` columns of one table, beside so many `chosen` candidates."""
    plain = [name for name in free if name not in objections]
    named = [
        name for name in free if name not in objections or _name_outweighs(objections[name], name, need_truth)
    ]
    varying = [
        name for name in named if objections.get(name) is not CONSTANT or probe.truth_rank(name) >= _PLAINLY
    ]
    named = varying if any(map(probe.truth_rank, varying)) else named
    best = max(named, key=lambda name: (probe.truth_rank(name), names.LIKELY_TRUTH.are(name)), default="")
    rank = probe.truth_rank(best)
    if rank >= _PLAINLY or (rank and (need_truth or chosen + len(plain) > 1)):
        rivals = [name for name in named if name != best and probe.truth_rank(name) == rank]
        if rank == 1 and probe.profile(best).numeric:  # It may be a coordinate called y.
            worded = (name for name in plain if probe.make(name) == "words" and not probe.is_clustering(name))
            clusterings = [*filter(probe.is_clustering, plain)][:1]
            rivals += [name for name in worded for run in clusterings if probe.are_related(name, run)]
        if rank == 2 and names.LIKELY_TRUTH.outside(best):  # Its other words may name a method.
            labels = [name for name in plain if names.LABELS.within(name) and name not in (best, *rivals)]
            worded = (
                name for name in labels if not (probe.profile(name).numeric or probe.is_clustering(name))
            )
            rivals += [name for name in worded if probe.are_related(best, name)]
        return TruthGuess(
            best, rank, "going by its name", [name for name in rivals if not probe.are_twins(best, name)]
        )
    if not need_truth:
        return _partly_filled(probe, plain)
    two = len(free) + chosen == 2
    if two:
        plain = [name for name in free if name in plain or objections[name].role != "never"]
    unnamed = [name for name in plain if not probe.is_clustering(name)]
    if not unnamed:
        return _named_both_ways(plain)
    first, *others = unnamed
    # Of two columns the truth comes first by custom, and so do words before unnamed columns of numbers.
    if two or (len(unnamed) == len(plain) and probe.make(first) == "words"):
        others = [name for name in others if probe.make(name, first) == "words"]
    why = "as no name says which it is, and this is the first column of labels not named like a clustering"
    return TruthGuess(first, 0, why, others)


def _named_both_ways(clusterings: Sequence[str]) -> TruthGuess:
    """As reference_cluster is, and predicted_class is not."""
    hinted = [name for name in clusterings if names.LIKELY_TRUTH.within(name) and "pred" not in name.lower()]
    if len(hinted) != 1 or names.names_a_method(hinted[0]):
        return TruthGuess(None)
    return TruthGuess(hinted[0], 0, "only part of its name says so", is_doubtful=True)


def _name_outweighs(objection: Rule, name: str, need_truth: bool) -> bool:
    """An empty truth is a mistake to report, unless the truth is what the user has yet to provide."""
    if objection.role == "aside":
        return names.truth_rank(name) > (1 if objection in (ALL_DIFFER, FREE_TEXT) else 0)
    return need_truth and (names.TRUTH.are(name) or (objection is EMPTY and names.LIKELY_TRUTH.are(name)))


def _partly_filled(probe: Probe, columns: Sequence[str]) -> TruthGuess:
    """A column that is mostly empty, and agrees with a full one where it is not, may hold a sample's labels."""
    most = max((probe.profile(name).filled for name in columns), default=0)
    full = [name for name in columns if probe.profile(name).filled > _PARTLY * most]
    sparse = [
        name
        for name in columns
        if name not in full and not probe.is_clustering(name) and not probe.is_like_names(name)
        if any(probe.are_related(name, other) for other in full)
    ]
    if len(sparse) != 1:
        return TruthGuess(None)
    why = f"only because it is filled in for just {probe.profile(sparse[0]).filled:,} rows"
    return TruthGuess(sparse[0], 0, why, is_doubtful=True)


def truth_of_files(
    first: Sequence[str], objections: Mapping[str, Rule], ranks: Mapping[str, int]
) -> TruthGuess:
    """It is among the `first` file's columns. `ranks` says how surely a name, or its file's, is a truth's."""
    if not first:
        return TruthGuess(None)
    truth = max(first, key=lambda name: (name not in objections or ranks[name] >= _PLAINLY, ranks[name]))
    sure = [name for name, rule in objections.items() if rule.certainty != "assumed" or ranks[truth] > 1]
    plain = [name for name in ranks if name != truth and name not in sure]
    rivals = [
        name
        for name in plain
        if name in first and ranks[name] == ranks[truth] and not names.is_clustering(name)
    ]
    rivals += [name for name in plain if name not in first and ranks[name] > ranks[truth]]
    return TruthGuess(truth, max(ranks[truth], 1), "as its file is read first", rivals)


def truth_doubts(
    probe: Probe, guess: TruthGuess, rules: Mapping[str, Rule], chosen: Sequence[str]
) -> list[Message]:
    if guess.name is None:
        return []
    rivals, causes = list(guess.rivals), list[str]()
    if guess.rank < _PLAINLY:
        rivals += [name for name, rule in rules.items() if rule is LEVEL and name not in rivals]
        rivals += [name for name in _better_fitting(probe, guess.name, rules, chosen) if name not in rivals]
        causes += filter(
            None, [guess.why if guess.is_doubtful else _oddity(probe, guess.name, guess.rank, chosen)]
        )
    if rivals:
        causes.append(f"{quoted(rivals)} could be as well")
    text = f"“{guess.name}” is taken as the truth, but {'. '.join(causes)}."
    answers: dict[str, dict[str, object]] = {
        f"“{name}”": {"truth": name, "no_truth": False} for name in (guess.name, *rivals)
    }
    answers["None does"] = {"truth": None, "no_truth": True}
    question = "Which column holds the true classes?"
    return (
        [Message("which-truth", text, "Set {truth_or_none}.", (guess.name,), question, answers)]
        if causes
        else []
    )


def _better_fitting(probe: Probe, truth: str, rules: Mapping[str, Rule], chosen: Sequence[str]) -> list[str]:
    """If the truth is unrelated to every candidate, the other columns of classes that are not."""
    others = [
        name
        for name, rule in rules.items()
        if rule.role != "never"
        and (name not in chosen or probe.truth_rank(name))
        and probe.has_few_labels(name)
    ]
    runs = [name for name in chosen if name not in others]
    if not others or any(probe.are_related(truth, run) for run in runs):
        return []
    return [name for name in others if any(probe.are_related(name, run) for run in runs)]


def _oddity(probe: Probe, truth: str, rank: int, candidates: Sequence[str]) -> str:
    """What speaks against a truth that only a guess supports."""
    if probe.profile(truth).distinct == probe.profile(truth).filled > 2:
        return "it differs in every row, as an id does, or the classes down the side of a table of counts"
    twins = [name for name in candidates if not rank and probe.are_twins(truth, name)]
    if twins:
        return f"it is the same clustering as {quoted(twins)}, so one may be derived from the other"
    if rank or len(candidates) < 2:
        return ""
    if not any(probe.are_related(truth, name) for name in candidates):
        return "no candidate has anything in common with it"
    if all(map(probe.is_clustering, candidates)) and probe.make(truth) != "words":
        return "nothing shows that it is not one more clustering"
    return ""
