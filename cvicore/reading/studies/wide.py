"""A table with a column for each run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from cvicore.errors import InputError
from cvicore.labelings.runs import RunName
from cvicore.reading import names
from cvicore.reading.options import Choices, option, quoted
from cvicore.reading.patterns import shape
from cvicore.reading.probe import Probe
from cvicore.reading.roles import assign_roles
from cvicore.reading.rows import Rows
from cvicore.reading.set_aside import are_amounts
from cvicore.reading.studies.request import Gathered, Request, groups, numbered, stacked
from cvicore.reading.studies.sources import DataSource
from cvicore.reading.table import RawTable


def read_wide(source: DataSource, request: Request) -> Gathered:
    choices, parsed = replace(request.choices, noise_for=()), source.parsed
    table = parsed.table(choices) if parsed.tables[1:] else parsed.tables[0]
    by = [names.find(request.by, table.columns, "by")] if request.by else []
    more_truths = [names.find(name, table.columns, "truth") for name in request.more_truths]
    taken = {*by, *more_truths}
    trusted = {} if parsed.tables[1:] else _trusted(table, taken, source.known, request)
    rows = (
        parsed.rows(choices)
        if parsed.tables[1:] or not (trusted or taken)
        else _guess(table, taken, trusted, choices)
    )
    if rows.roles.count:
        raise InputError(
            f"“{rows.roles.count}” holds counts, but a study needs one row for each object. "
            f"Give those rows, or set {option('count')} to none."
        )
    table, id = table if trusted or taken else rows.table, rows.roles.id
    if by and id and len(numbered(table, [*by, id])[1]) == len(table):
        id = None  # Samples may use the same ids.
    # An answer that lists the candidates must not lose those that the guess never saw.
    doubts = [
        replace(
            doubt,
            answers={
                words: {**given, "candidates": (*trusted, *given["candidates"])}
                if "candidates" in given
                else given
                for words, given in doubt.answers.items()
            },
        )
        for doubt in Rows(rows.table, replace(rows.roles, truth=None, candidates=(), id=id), choices).doubts
    ]
    found = Gathered([], [*table.notes, *rows.roles.notes], doubts)
    others = [name for name in rows.candidates if name not in trusted and name not in taken]
    places = trusted | _places(others, request, found.notes)
    if not places:
        raise InputError(
            f"No clustering fits the pattern{f' “{request.pattern.text}”' if request.pattern else ''}. "
            f"The columns are {quoted(table.columns, 12)}. Correct {option('pattern')}."
        )
    places = {name: places[name] for name in table.columns if name in places}
    truths = found.read_truths(table, [*filter(None, [rows.truth]), *more_truths], choices)
    labels = stacked(table, list(places), choices.missing)
    for name, objects in groups(table, by) if by else [("", slice(None))]:
        found.add(name, truths, objects, places, replace(labels, codes=labels.codes[:, objects]), request)
    return found


def _trusted(
    table: RawTable, taken: set[str], known: Mapping[str, RunName], request: Request
) -> dict[str, RunName]:
    """Columns that fit the pattern and differ only in their numbers are runs, unless the first is plainly none."""
    choices, pattern, probe = request.choices, request.pattern, Probe.of(table, request.choices.missing)
    taken = taken | {
        names.find(name, table.columns, role)
        for name, role in ((choices.truth, "truth"), (choices.id, "id"))
        if name
    }
    free = [name for name in table.columns if name not in taken]
    named = choices.candidates is not None
    families: dict[str, dict[str, RunName]] = defaultdict(dict)
    for name in names.find_all(choices.candidates or (), table.columns, free) if named else free:
        if place := known.get(name) or (pattern and pattern.split(name)):
            families[shape(name)][name] = place

    def are_runs(family: Mapping[str, RunName]) -> bool:
        if named or (first := next(iter(family))) in known:
            return True
        if (column := probe.profile(first)).numeric and not column.whole:
            return False
        if pattern and not pattern.has_method:
            return True
        return len(family) > 1 and probe.truth_rank(first) < 2 and not are_amounts(column)

    return {name: place for family in filter(are_runs, families.values()) for name, place in family.items()}


def _guess(table: RawTable, taken: set[str], trusted: Mapping[str, RunName], choices: Choices) -> Rows:
    """The other columns' roles, beside two runs that stand for all."""
    filled = (name for name in trusted if table.columns[name].profile(choices.missing).filled)
    standing = list(islice(filled, 2))
    columns = {
        name: column
        for name, column in table.columns.items()
        if name in standing or not (name in trusted or name in taken)
    }
    few = replace(table, columns=columns, defined={**table.defined, **dict.fromkeys(standing, "labeling")})
    if choices.candidates is not None:
        free = [name for name in table.columns if name not in (choices.truth, choices.id)]
        wanted = names.find_all(choices.candidates, table.columns, free)
        choices = replace(choices, candidates=tuple(name for name in wanted if name in columns))
    return Rows(few, assign_roles(Probe.of(few, choices.missing), choices), choices)


def _places(columns: Sequence[str], request: Request, notes: list[str]) -> dict[str, RunName]:
    if (pattern := request.pattern) is None:
        return {name: RunName(name) for name in columns}
    places = {name: place for name in columns if (place := pattern.split(name))}
    odd = [name for name in columns if name not in places]
    named = request.choices.candidates is not None
    if whole := [name for name in odd if named or (pattern.has_method and names.CLUSTERING.within(name))]:
        notes.append(f"Not fitting the pattern, and taken as a method with one run: {quoted(whole)}.")
    if rest := [name for name in odd if name not in whole]:
        notes.append(
            f"Set aside for not fitting the pattern: {quoted(rest)}. To score one, name it with {option('candidates')}."
        )
    return places | {name: RunName(name) for name in whole}
