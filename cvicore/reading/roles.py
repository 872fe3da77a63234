"""Which column is the id, the truth, the count or a candidate: as the user says, or else as the data suggest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.column_rules import (
    ALL_DIFFER,
    ANNOTATION,
    CONSTANT,
    OTHER_LEVEL,
    SAMPLE_AGAIN,
    Judge,
    Rule,
    explain,
)
from cvicore.reading.conclusion import candidate_doubt, check, pooled
from cvicore.reading.coordinates import named_coordinates
from cvicore.reading.counts import guess_count, is_weight
from cvicore.reading.joining import Joined
from cvicore.reading.options import ReadOptions
from cvicore.reading.probe import Probe
from cvicore.reading.truth_guess import TruthGuess, guess_truth, truth_doubts, truth_of_files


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
    rules: Mapping[str, Rule] = field(default_factory=dict)
    """For each column that the user left to be guessed, the rule that gave it its role."""
    needs_truth: bool = True
    groups: str | None = None

    @property
    def known(self) -> list[str]:
        """The candidates that the rules are sure of."""
        return [
            name for name, rule in self.rules.items() if (rule.role, rule.certainty) == ("candidate", "known")
        ]

    @property
    def set_aside(self) -> tuple[str, ...]:
        chosen = set(self.candidates)
        return tuple(name for name in self.rules if name not in chosen and name != self.groups)

    @property
    def truths(self) -> tuple[str, ...]:
        return (self.truth, *self.more_truths) if self.truth else ()


def assign_roles(
    probe: Probe, options: ReadOptions, need_truth: bool = True, joined: Joined | None = None
) -> Roles:
    """Follow the options and guess the rest. Without `need_truth`, only a telling name or many gaps make a truth."""
    notes, doubts = list[Message](), list[Message]()
    more_truths = tuple(names.find(name, probe.columns, "truth") for name in options.more_truths)
    by = names.find(options.by, probe.columns, "by") if options.by else None
    groups = names.find(options.groups, probe.columns, "groups") if options.groups else None
    xy = named_coordinates(options.xy, probe.columns)
    columns = [name for name in probe.columns if name not in (by, groups, *more_truths, *xy)]
    if groups and groups.casefold() in map(str.casefold, (*options.truths, *(options.candidates or ()))):
        raise InputError(f"“{groups}” cannot be both the groups and a labeling.", "Correct {groups}.")
    truth, id, count, chosen = _given(columns, options)
    free = [name for name in columns if name not in (truth, id, count) and name not in chosen]

    if options.id is None and len(columns) > 1:
        id = _guess_id(probe, columns, free, spare=len(columns) - bool(count) - need_truth - 1)
        free = [name for name in free if name != id]
    if options.count is None and (id is None or names.ROW_NAMES.are(id)):
        count, doubts = guess_count(probe, free, [name for name in columns if name != id])
        if count:
            free.remove(count)
            text = f"“{count}” is taken as each row's number of objects."
            notes.append(Message("count", text, "If that is wrong, set {count}."))

    seek_truth, guess, alone = truth is None and not options.no_truth, TruthGuess(None), Judge(probe, id)
    judged = free if options.candidates is None or seek_truth else []
    objections = {name: rule for name in judged if (rule := alone.rule_for(name)).role != "candidate"}
    if seek_truth and joined:
        ranks = {name: joined.origins[name].rank for name in free if name in joined.origins}
        first = [name for name in ranks if joined.origins[name].file < joined.leading]
        guess = truth_of_files(first, objections, ranks)
    elif seek_truth:
        guess = guess_truth(probe, free, objections, len(chosen), need_truth)
    if seek_truth and (guess.name or need_truth):
        truth, free = guess.name, [name for name in free if name != guess.name]
        if not names.TRUTH.are(truth or ""):
            notes.append(guess.note)

    fewest, rules = 2 if truth is None and need_truth else 1, {}
    if options.candidates is None:
        # A sample of the truth is too little to judge a column by.
        most = max((probe.profile(name).filled for name in free), default=0)
        against = truth if truth and (need_truth or 2 * probe.profile(truth).filled > most) else None
        if truth and not against:
            objections |= {name: SAMPLE_AGAIN for name in free if probe.are_twins(truth, name)}
        judge = Judge(probe, id, against, [name for name in free if name not in objections])
        rules = {name: objections.get(name) or judge.rule_for(name) for name in free}
        chosen = _chosen(rules, fewest, notes, doubts)
        if len(chosen) >= fewest:
            doubts += [
                *check(probe, against, rules, chosen),
                *pooled(probe, None if by else against, rules, chosen),
            ]
    scored = set(chosen)
    unused = [name for name in free if name not in scored]
    if options.groups is None and need_truth and truth:
        groups = _guess_groups(probe, unused)
    aside = {name: rules[name] for name in unused if name in rules and name != groups}
    if len(chosen) < fewest:
        raise _too_few(columns, truth, chosen, aside)
    if aside:
        notes.append(
            Message("set-aside", f"Set aside: {explain(aside)}.", "To score one, name it with {candidates}.")
        )
    doubts = [*truth_doubts(probe, guess, rules, chosen), *doubts]
    labelings = [name for name in columns if name not in (id, count)]
    weighted = bool(count and options.count and is_weight(probe, count, id, labelings))
    if weighted:
        text = f"Each row is one object weighted by “{count}”, so the intervals rest on the rows, not on its sum."
        notes.append(Message("weights", text))
    return Roles(
        truth,
        (*chosen,),
        id,
        count,
        (*notes,),
        (*doubts,),
        weighted,
        more_truths,
        by,
        rules,
        need_truth,
        groups,
    )


def _guess_groups(probe: Probe, free: Sequence[str]) -> str | None:
    named = (name for words in names.GROUPS for name in free if words.are(name))
    return next(
        (name for name in named if 1 < probe.profile(name).distinct <= probe.profile(name).filled / 2), None
    )


def _chosen(rules: Mapping[str, Rule], fewest: int, notes: list[Message], doubts: list[Message]) -> list[str]:
    """The candidates. Where there are too few, the columns that were set aside are tried."""
    chosen = [name for name, rule in rules.items() if rule.role == "candidate"]
    if len(chosen) < fewest:
        chosen = [name for name, rule in rules.items() if rule.role != "never"]
        odd = {name: rules[name] for name in chosen if rules[name].role == "aside"}
        if odd:
            notes.append(
                Message("last-resort", f"Scored for want of another candidate, though {explain(odd)}.")
            )
        odd = {
            name: rule
            for name, rule in odd.items()
            if rule not in (CONSTANT, ALL_DIFFER, ANNOTATION, OTHER_LEVEL)
        }
        if odd:
            cause = f"No column is plainly a clustering: {explain(odd)}, yet is scored"
            doubts.append(candidate_doubt("no-plain-candidate", cause, odd, chosen))
    return chosen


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


def _guess_id(probe: Probe, columns: Sequence[str], free: Sequence[str], spare: int) -> str | None:
    """A column that is named as an id, or else a leading one that differs in every row, if one can be `spare`d."""
    first = next((name for name in columns if not probe.is_row_numbers(name)), columns[0])
    named = [name for name in free if probe.defined.get(name) == "id" or names.ID.are(name)]
    hinted = [name for name in free if name in named or names.ID.within(name) or probe.is_row_numbers(name)]
    if first in free and spare > (first != columns[0]):
        hinted.append(first)
    possible = probe.possible_ids(hinted)
    unique = [name for name in possible if probe.profile(name).one_per_row]
    return next(iter(unique or [name for name in possible if name in named]), None)


def _too_few(
    columns: Sequence[str], truth: str | None, chosen: list[str], aside: Mapping[str, Rule]
) -> InputError:
    if chosen:
        problem = f"There is no truth, and no second candidate to compare {quoted(chosen)} with"
    else:
        problem = f"There is no candidate beside the truth “{truth}”" if truth else "There is no candidate"
    if aside:
        return InputError(
            f"{problem}: {explain(aside)}.", "To score a column all the same, name it with {candidates}."
        )
    if len(columns) == 1:
        return InputError(f"{problem}: only one column was read.", "Add a file, or set {separator}.")
    return InputError(
        f"{problem}. The columns are {quoted(columns)}.", "Add a file, or set {truth} and {candidates}."
    )
