"""Which column is the id, the truth, the count or a candidate, from names and profiles alone."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from cvicore.errors import InputError
from cvicore.reading import names
from cvicore.reading.options import Choices, option, quoted
from cvicore.reading.set_aside import FIRM, Reason, explain, reason_against
from cvicore.reading.table import Profile

Profiler = Callable[[str], Profile]


@dataclass(frozen=True)
class Roles:
    truth: str | None
    candidates: tuple[str, ...]
    id: str | None = None
    count: str | None = None
    notes: tuple[str, ...] = ()


def assign_roles(
    columns: Sequence[str],
    profile: Profiler,
    choices: Choices,
    *,
    need_truth: bool = True,
    labelings: Collection[str] = (),
    listed: bool = False,
) -> Roles:
    """Follow the choices and guess the rest.

    Without `need_truth`, only a telling name makes a truth. `labelings` count as named like a clustering.
    """
    truth, id, count, chosen = _given(columns, choices)
    free = [name for name in columns if name not in (truth, id, count) and name not in chosen]
    seek_truth = truth is None and not choices.no_truth
    notes = []

    if choices.id is None and len(columns) > 1:
        spare = len(columns) - bool(count) > 1 + need_truth
        if id := guess_id(free, profile, columns[:1] if spare and columns[0] in free else []):
            free.remove(id)
            notes.append(f"“{id}” is taken as the id.")
    if choices.count is None and (id is None or names.ROW_NAMES.are(id)):
        count = _guess_count(free, [name for name in columns if name != id], profile)
        if count:
            free.remove(count)
            notes.append(f"“{count}” is taken as each row's number of objects. {_change('count')}")

    reasons = {
        name: reason
        for name in (free if choices.candidates is None or seek_truth else [])
        if (
            reason := reason_against(
                "cluster" if name in labelings else name,
                profile(name),
                choices.noise,
                listed,
            )
        )
    }
    if seek_truth:
        truth, note = _guess_truth(free, reasons, len(chosen), need_truth)
        free = [name for name in free if name != truth]
        notes.append(note)

    needed = 2 if truth is None and need_truth else 1
    set_aside = ""
    if choices.candidates is None:
        unsure = [name for name in free if name not in reasons and name not in labelings]
        reasons |= _beside_clusterings(unsure, profile, truth is not None, need_truth)
        chosen = [name for name in free if name not in reasons]
        if len(chosen) < needed:
            chosen = [name for name in free if reasons.get(name) not in FIRM]
        set_aside = explain({name: reasons[name] for name in free if name not in chosen})
        notes += _candidate_notes(chosen, reasons, set_aside, choices.no_truth)
    if len(chosen) < needed:
        raise InputError(_too_few(columns, truth, chosen, set_aside))
    return Roles(truth, tuple(chosen), id, count, tuple(filter(None, notes)))


def _given(columns: Sequence[str], choices: Choices) -> tuple[str | None, str | None, str | None, list[str]]:
    """The truth, id, count and candidates that the user named, as the table spells them."""
    truth = names.find(choices.truth, columns, "truth") if choices.truth else None
    id = names.find(choices.id, columns, "id") if choices.id else None
    count = names.find(choices.count, columns, "count") if choices.count else None
    chosen = list(dict.fromkeys(names.find(name, columns, "candidates") for name in choices.candidates or ()))
    for name in filter(None, (id, count)):
        if id == count or name == truth or name in chosen:
            raise InputError(f"“{name}” has two roles. Make it the id, the count or a labeling, not several.")
    return truth, id, count, chosen


def _beside_clusterings(
    columns: list[str], profile: Profiler, has_truth: bool, need_truth: bool
) -> dict[str, Reason]:
    """Reasons that arise only when other columns are plainly the clusterings."""
    others = [name for name in columns if not names.CLUSTERING.within(name)]
    annotations = [name for name in others if has_truth and names.truth_rank(name) > 1]
    found = dict.fromkeys(annotations, Reason.ANNOTATION) if len(others) < len(columns) else {}
    # A file to estimate from needs columns that describe an item, and those are the ones in words.
    in_words = [] if need_truth else [name for name in others if not profile(name).numeric]
    return (dict.fromkeys(in_words, Reason.DESCRIPTION) if len(in_words) < len(columns) else {}) | found


def _candidate_notes(
    chosen: list[str], reasons: dict[str, Reason], set_aside: str, no_truth: bool
) -> list[str]:
    notes = []
    if no_truth and (truths := list(filter(names.TRUTH.within, chosen))):
        notes.append(f"{quoted(truths)} is compared like any other candidate.")
    if doubtful := explain({name: reasons[name] for name in chosen if name in reasons}):
        notes.append(f"Scored for want of another candidate, though {doubtful}.")
    if set_aside:
        notes.append(f"Set aside: {set_aside}. To score one, name it with {option('candidates')}.")
    return notes


def guess_id(columns: Sequence[str], profile: Profiler, unnamed: Sequence[str]) -> str | None:
    """A column named like an id, or else one of `unnamed` that differs in every row."""
    named = [name for name in columns if names.ID.are(name)]
    hinted = [name for name in columns if names.ID.within(name)]
    for name in dict.fromkeys([*named, *hinted, *unnamed]):
        if name not in named and (names.truth_rank(name) or names.CLUSTERING.within(name)):
            continue
        column = profile(name)
        if column.one_per_row and (column.whole or not column.numeric):
            return name
    return next(iter(named), None)


def likeliest_truth(columns: Sequence[str], profile: Profiler) -> str | None:
    """The truth among columns that are known to hold it."""
    return max(
        columns,
        key=lambda name: (not reason_against(name, profile(name), None), names.truth_rank(name)),
        default=None,
    )


def _guess_count(free: list[str], labelings: list[str], profile: Profiler) -> str | None:
    for name in filter(names.COUNT.are, free):
        counts, others = profile(name), [other for other in labelings if other != name]
        # A table of counts lists no combination of labels twice.
        combinations = math.prod(profile(other).distinct + 1 for other in others)
        if counts.whole and counts.low >= 0 and len(others) >= 2 and counts.filled <= combinations:
            return name
    return None


def _guess_truth(
    free: list[str], reasons: dict[str, Reason], chosen: int, need_truth: bool
) -> tuple[str | None, str]:
    """The likeliest truth, and a note that says so."""
    plain = [name for name in free if name not in reasons]
    # An empty truth is a mistake to report, unless the truth is what the user has yet to provide.
    named = [name for name in free if name in plain or (need_truth and _is_named_truth(name, reasons[name]))]
    best = max(named, key=lambda name: (names.truth_rank(name), names.LIKELY_TRUTH.are(name)), default="")
    rank = names.truth_rank(best)
    rivals = [name for name in named if names.truth_rank(name) >= min(rank, 3)]
    among = f", out of {quoted(rivals)}" if len(rivals) > 1 else ""
    if rank > 2:
        return best, f"“{best}” is taken as the truth{among}." + f" {_change('truth')}" * bool(among)
    if rank and (need_truth or chosen + len(plain) > 1):
        return best, f"“{best}” is taken as the truth, going by its name{among}. {_change('truth')}"
    if not need_truth:
        return None, ""
    if len(free) + chosen == 2:
        plain = [name for name in free if reasons.get(name) not in FIRM]
    if first := next((name for name in plain if not names.CLUSTERING.within(name)), None):
        return first, (
            f"“{first}” is taken as the truth: no name says which it is, and this is the first column of "
            f"labels not named like a clustering. If that is wrong, set {option('truth')} or "
            f"{option('no-truth')}."
        )
    return None, (
        "No column looks like a truth, so the candidates are compared with each other. "
        f"If there is one, name it with {option('truth')}."
    )


def _is_named_truth(name: str, reason: Reason) -> bool:
    return names.TRUTH.are(name) or (reason is Reason.EMPTY and names.LIKELY_TRUTH.are(name))


def _change(name: str) -> str:
    return f"If that is wrong, set {option(name)}."


def _too_few(columns: Sequence[str], truth: str | None, chosen: list[str], set_aside: str) -> str:
    problem = (
        f"There is no truth, and no second candidate to compare {quoted(chosen)} with"
        if chosen
        else f"There is no candidate{f' beside the truth “{truth}”' if truth else ''}"
    )
    if set_aside:
        return f"{problem}: {set_aside}. To score a column all the same, name it with {option('candidates')}."
    if len(columns) == 1:
        return f"{problem}: only one column was read. Add a file, or set {option('separator')}."
    return (
        f"{problem}. The columns are {quoted(columns)}. "
        f"Add a file, or set {option('truth')} and {option('candidates')}."
    )
