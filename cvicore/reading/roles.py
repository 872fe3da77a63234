"""Which column is the id, the truth, the count or a candidate: as the user says, or else as the data suggest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.candidate_guess import UNRELATED_BELOW, CandidateGuess, candidate_notes, guess_candidates
from cvicore.reading.counts import guess_count, is_weight
from cvicore.reading.options import ReadOptions
from cvicore.reading.probe import Probe
from cvicore.reading.set_aside import Reason, reason_against
from cvicore.reading.truth_guess import TruthGuess, guess_truth


@dataclass(frozen=True)
class Roles:
    truth: str | None
    candidates: tuple[str, ...]
    id: str | None = None
    count: str | None = None
    notes: tuple[Message, ...] = ()
    doubts: tuple[Message, ...] = ()
    weighted: bool = False
    """Whether `count` weighs single objects, which then tell no more than their number."""
    more_truths: tuple[str, ...] = ()
    by: str | None = None

    @property
    def truths(self) -> tuple[str, ...]:
        return (self.truth, *self.more_truths) if self.truth else ()


def assign_roles(
    probe: Probe,
    options: ReadOptions,
    *,
    need_truth: bool = True,
    find_truth: Callable[[Sequence[str], Mapping[str, Reason]], TruthGuess] | None = None,
) -> Roles:
    """Follow the options and guess the rest. Without `need_truth`, only a telling name or many gaps make a truth."""
    notes, doubts = list[Message](), list[Message]()
    more_truths = tuple(names.find(name, probe.columns, "truth") for name in options.more_truths)
    by = names.find(options.by, probe.columns, "by") if options.by else None
    columns = [name for name in probe.columns if name != by and name not in more_truths]
    truth, id, count, chosen = _given(columns, options)
    free = [name for name in columns if name not in (truth, id, count) and name not in chosen]

    if options.id is None and len(columns) > 1:
        first = next((name for name in columns if not probe.is_row_numbers(name)), columns[0])
        spare = len(columns) - bool(count) > 1 + need_truth + (first != columns[0])
        unnamed = [
            name for name in (*[first] * spare, *filter(probe.is_row_numbers, columns)) if name in free
        ]
        id = guess_id(probe, free, unnamed)
        if id:
            free.remove(id)
            notes.append(Message("id", f"“{id}” is taken as the id."))
    if options.count is None and (id is None or names.ROW_NAMES.are(id)):
        count, doubts = guess_count(probe, free, [name for name in columns if name != id])
        if count:
            free.remove(count)
            notes.append(
                Message(
                    "count",
                    f"“{count}” is taken as each row's number of objects.",
                    "If that is wrong, set {count}.",
                )
            )

    seek_truth, guess = truth is None and not options.no_truth, TruthGuess(None)
    reasons = {
        name: reason
        for name in (free if options.candidates is None or seek_truth else [])
        if (reason := reason_against(probe, name, options.noise))
    }
    if seek_truth:
        guess = (
            find_truth(free, reasons)
            if find_truth
            else guess_truth(probe, free, reasons, len(chosen), need_truth)
        )
        truth, free = guess.name, [name for name in free if name != guess.name]
        if guess.note:
            notes.append(guess.note)

    found = CandidateGuess(chosen, {})
    if options.candidates is None:
        found = guess_candidates(probe, free, reasons, truth, need_truth)
        notes += candidate_notes(found, options.no_truth)
    if len(found.chosen) < (2 if truth is None and need_truth else 1):
        raise _too_few(columns, truth, found.chosen, found.set_aside)
    if guess.name and not guess.plainly:
        doubts += guess.doubt(found.levels, _odd_truth(probe, guess.name, found.chosen, bool(find_truth)))
    else:
        doubts += guess.doubt([])
    labelings = [name for name in columns if name not in (id, count)]
    weighted = bool(count and options.count and is_weight(probe, count, id, labelings))
    if weighted:
        notes.append(
            Message(
                "weights",
                f"Each row is one object weighted by “{count}”, so the intervals rest on the rows, not on its sum. "
                "If a few rows hold much of the weight, they can still be too narrow.",
            )
        )
    return Roles(
        truth,
        tuple(found.chosen),
        id,
        count,
        tuple(notes),
        (*doubts, *found.doubts),
        weighted,
        more_truths,
        by,
    )


def _given(
    columns: Sequence[str], options: ReadOptions
) -> tuple[str | None, str | None, str | None, list[str]]:
    """The truth, id, count and candidates that the user named, as the table spells them."""
    truth = names.find(options.truth, columns, "truth") if options.truth else None
    id = names.find(options.id, columns, "id") if options.id else None
    count = names.find(options.count, columns, "count") if options.count else None
    others = [name for name in columns if name not in (truth, id, count)]
    chosen = names.find_all(options.candidates or (), columns, others)
    for name in filter(None, (id, count)):
        if id == count or name == truth or name in chosen:
            raise InputError(f"“{name}” has two roles. Make it the id, the count or a labeling, not several.")
    return truth, id, count, chosen


def guess_id(probe: Probe, columns: Sequence[str], unnamed: Sequence[str]) -> str | None:
    """A column that is defined or named as an id, or else one of `unnamed` that differs in every row."""
    named = [name for name in columns if probe.defined.get(name, "id" if names.ID.are(name) else "") == "id"]
    hinted = [name for name in columns if names.ID.within(name)]
    for name in dict.fromkeys([*named, *hinted, *unnamed]):
        if name not in named and (
            probe.truth_rank(name) or probe.is_clustering(name) or name in probe.defined
        ):
            continue
        column = probe.profile(name)
        if column.one_per_row and (column.whole or not column.numeric):
            return name
    return next(iter(named), None)


def _odd_truth(probe: Probe, truth: str, candidates: Sequence[str], of_files: bool) -> str:
    """What speaks against a truth that only a guess supports."""
    if probe.profile(truth).distinct == probe.profile(truth).filled > 2:
        return "it differs in every row, as an id does, or the classes down the side of a table of counts"
    if probe.truth_rank(truth) or of_files:
        return ""
    twins = [name for name in candidates if probe.are_twins(truth, name)]
    if twins:
        return f"it is the same clustering as {quoted(twins)}, so one may be derived from the other"
    if len(candidates) > 1 and all(probe.agreement(truth, name) < UNRELATED_BELOW for name in candidates):
        return "no candidate has anything in common with it"
    if len(candidates) > 1 and all(map(probe.is_clustering, candidates)) and not probe.is_in_words(truth):
        return "nothing shows that it is not one more clustering"
    return ""


def _too_few(columns: Sequence[str], truth: str | None, chosen: list[str], set_aside: str) -> InputError:
    if chosen:
        problem = f"There is no truth, and no second candidate to compare {quoted(chosen)} with"
    else:
        problem = f"There is no candidate beside the truth “{truth}”" if truth else "There is no candidate"
    if set_aside:
        return InputError(
            f"{problem}: {set_aside}.", "To score a column all the same, name it with {candidates}."
        )
    if len(columns) == 1:
        return InputError(f"{problem}: only one column was read.", "Add a file, or set {separator}.")
    return InputError(
        f"{problem}. The columns are {quoted(columns)}.", "Add a file, or set {truth} and {candidates}."
    )
