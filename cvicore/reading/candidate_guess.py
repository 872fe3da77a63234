"""Which of the remaining columns are clusterings. Names propose, and the data can object."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.probe import Probe
from cvicore.reading.set_aside import FIRM, Reason, explain

UNRELATED_BELOW = 0.05
# A column with this many times the truth's classes cannot match it well.
_FAR_FINER = 20


@dataclass
class CandidateGuess:
    chosen: list[str]
    reasons: dict[str, Reason]
    """What speaks against each column. One may be chosen all the same, for want of another."""
    levels: list[str] = field(default_factory=list)
    """Columns that merge or divide the truth's classes, as another level of annotation does."""
    doubts: list[Message] = field(default_factory=list)

    @property
    def set_aside(self) -> str:
        return explain({name: reason for name, reason in self.reasons.items() if name not in self.chosen})


def guess_candidates(
    probe: Probe, free: Sequence[str], reasons: dict[str, Reason], truth: str | None, need_truth: bool
) -> CandidateGuess:
    guess = CandidateGuess([], {name: reasons[name] for name in free if name in reasons})
    plain = [name for name in free if name not in reasons]
    unnamed = [name for name in plain if not probe.is_clustering(name)]
    if truth:
        # Beside plain clusterings, a second column named like a truth is no candidate. Nor ever is its equal.
        least = 2 if len(unnamed) < len(plain) or probe.truth_rank(truth) == 2 else 3
        annotations = [name for name in unnamed if probe.truth_rank(name) >= least]
        guess.reasons |= dict.fromkeys(annotations, Reason.ANNOTATION)
    # A file to estimate from needs columns that describe an item, and those are the ones in words,
    # unless they group the items as another candidate does.
    in_words = [] if need_truth else [name for name in unnamed if not probe.profile(name).numeric]
    if len(in_words) < len(plain):
        others = [name for name in plain if name not in in_words]
        describing = [
            name
            for name in in_words
            if not (
                probe.has_few_labels(name)
                and any(probe.agreement(name, each) >= UNRELATED_BELOW for each in others)
            )
        ]
        guess.reasons = dict.fromkeys(describing, Reason.DESCRIPTION) | guess.reasons
    guess.chosen = [name for name in free if name not in guess.reasons]
    if truth and need_truth and guess.chosen:
        _weigh_against_truth(probe, guess, truth)
        if guess.chosen[1:] and (copies := _copies(probe, guess.chosen, truth)):
            cause = (
                f"{quoted(copies)} matches the truth exactly, and may be the same labels in another coding"
            )
            guess.doubts.append(_doubt("copy-of-truth", cause, copies, guess.chosen))
    if len(guess.chosen) < (2 if truth is None and need_truth else 1):
        guess.chosen = [name for name in free if guess.reasons.get(name) not in FIRM]
        harmless = (None, Reason.CONSTANT, Reason.ALL_DIFFER, Reason.ANNOTATION)
        odd = {name: guess.reasons[name] for name in guess.chosen if guess.reasons.get(name) not in harmless}
        if odd:
            guess.doubts.append(
                _doubt(
                    "no-plain-candidate",
                    f"No column is plainly a clustering: {explain(odd)}, yet is scored",
                    list(odd),
                    guess.chosen,
                )
            )
    pooled = [name for name, reason in guess.reasons.items() if reason is Reason.DATA_SET]
    if pooled:
        guess.doubts.append(
            Message(
                "pooled",
                f"The column {quoted(pooled)} suggests that several data sets are pooled here, and they are scored as "
                "one. If each was clustered alone, make a study, split by that column.",
                "If not, name the candidates with {candidates}.",
                tuple(pooled),
                "Were all the rows clustered together?",
                {"Yes": {"candidates": tuple(guess.chosen)}},
            )
        )
    return guess


def _copies(probe: Probe, chosen: list[str], truth: str) -> list[str]:
    """Perfect candidates whose names speak of labels, and not of a clustering."""
    named = [name for name in chosen if names.MAYBE_TRUTH.within(name) and not probe.is_clustering(name)]
    return [name for name in named if probe.are_twins(truth, name)]


def _weigh_against_truth(probe: Probe, guess: CandidateGuess, truth: str) -> None:
    """Look again at columns that are unlike the clusterings beside them, and at numbers that were set aside."""
    unnamed = [name for name in guess.chosen if not probe.is_clustering(name)]
    worded = [name for name in unnamed if probe.is_in_words(name, truth)]
    unlike = worded + [name for name in unnamed if probe.has_wide_gaps(name) and not probe.listed]
    numbers = [
        name
        for name, reason in guess.reasons.items()
        if reason in (Reason.MEASUREMENT, Reason.WHOLE_MEASUREMENT, Reason.DESCRIPTION, Reason.FIELD)
        and (column := probe.profile(name)).whole
        and column.distinct <= _FAR_FINER * probe.profile(truth).distinct
        and not column.one_per_row
    ]
    if len(unlike) == len(guess.chosen) or (probe.listed and probe.truth_rank(truth) > 2):
        unlike = []  # With nothing to be unlike, or picked out beside a plain truth, they are the candidates.
    agreement = cache(partial(probe.agreement, truth))
    guess.levels = [name for name in unlike if name in worded and probe.are_nested(truth, name)]
    guess.reasons |= dict.fromkeys(guess.levels, Reason.LEVEL)
    if len(unnamed) < len(guess.chosen):
        guess.reasons |= {name: Reason.UNRELATED for name in unlike if agreement(name) < UNRELATED_BELOW}
    guess.chosen = [name for name in guess.chosen if name not in guess.reasons]
    numbers = [name for name in numbers if agreement(name) >= UNRELATED_BELOW]
    if not numbers and not set(worded) & set(unlike) & set(guess.chosen):
        return  # This spares counting every candidate.
    best = max(agreement(name) for name in guess.chosen if name not in unlike)
    winning = [name for name in guess.chosen if name in worded and name in unlike and agreement(name) > best]
    if winning:
        text = (
            f"{quoted(winning)} scores best, but unlike the clusterings it is in words, as descriptions are"
        )
        guess.doubts.append(_doubt("description-wins", text, winning, guess.chosen))
    best = max(map(agreement, guess.chosen))
    missed = {name: guess.reasons[name] for name in numbers if agreement(name) > best}
    if missed:
        text = f"{explain(missed)} and is set aside, yet it matches the truth better than any candidate"
        guess.doubts.append(_doubt("set-aside-wins", text, list(missed), guess.chosen))


def _doubt(code: str, cause: str, columns: list[str], chosen: list[str]) -> Message:
    answers = {
        "Yes, score it": {"candidates": tuple(dict.fromkeys([*chosen, *columns]))},
        "No, leave it out": {"candidates": tuple(name for name in chosen if name not in columns)},
    }
    return Message(
        code,
        f"{cause[0].upper()}{cause[1:]}.",
        "Name the clusterings with {candidates}.",
        tuple(columns),
        f"Is {quoted(columns)} a clustering to judge?",
        {
            words: choice
            for words, choice in (answers.items() if columns[0] in chosen else reversed(answers.items()))
            if choice["candidates"]
        },
    )


def candidate_notes(guess: CandidateGuess, no_truth: bool) -> list[Message]:
    notes = []
    truths = [name for name in guess.chosen if no_truth and names.TRUTH.within(name)]
    if truths:
        notes.append(Message("truth-as-candidate", f"{quoted(truths)} is compared like any other candidate."))
    doubtful = explain({name: guess.reasons[name] for name in guess.chosen if name in guess.reasons})
    if doubtful:
        notes.append(Message("last-resort", f"Scored for want of another candidate, though {doubtful}."))
    if guess.set_aside:
        notes.append(
            Message("set-aside", f"Set aside: {guess.set_aside}.", "To score one, name it with {candidates}.")
        )
    return notes
