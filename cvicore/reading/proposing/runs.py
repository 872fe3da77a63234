"""Where each candidate stands in a study, and whether the files are data sets."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.dataset import RunName
from cvicore.reading import names
from cvicore.reading.applying.titles import FileRoles, joined_titles, titled_columns
from cvicore.reading.layout import RUN_KEYS, TableLayout
from cvicore.reading.options import ReadOptions
from cvicore.reading.proposing import looks
from cvicore.reading.proposing.drafts import ColumnDraft, Question, SourceDraft, TableDraft
from cvicore.reading.proposing.ids import conventional_ids
from cvicore.reading.proposing.run_names import read_names, split_by_patterns, unclear_names
from cvicore.reading.proposing.shapes import is_named_as_pairs


def are_joined(tables: Sequence[TableDraft], options: ReadOptions) -> tuple[bool, list[Question]]:
    """Data sets repeat each other's runs. The files of one data set each bring a truth or runs of their own."""
    if any(map(is_named_as_pairs, tables)):
        return True, []
    wanted = {name.casefold() for name in options.truths}
    truths, runs = {}, {}
    for table in tables:
        ids = conventional_ids(table)
        columns = [column for column in table.columns if column not in ids and _may_be_labels(column)]
        truths[table] = [column for column in columns if _is_named_as_truth(column, wanted)]
        runs[table] = [column.name for column in columns if column not in truths[table]]
    uses = Counter(name for own in runs.values() for name in own)
    alike = [
        table
        for table in tables
        if len(truths[table] + runs[table]) > 1 and any(uses[name] > 1 for name in runs[table])
    ]
    if len(alike) < len(tables) and sum(bool(truths[table]) for table in alike) < 2:
        return True, []
    if len({len(table.raw) for table in tables}) == len(tables) or not all(map(_names_no_method, uses)):
        return False, []
    first, *others = (truths[table][0].values.text().tolist() if truths[table] else None for table in tables)
    is_joined = all(other == first for other in others)
    text = (
        f"No column of {quoted((table.title for table in tables), 3)} names a method, so the files may be methods "
        f"on one data set, or data sets. They seem to be {'methods' if is_joined else 'data sets'}."
    )
    return is_joined, [
        Question("files", text, about=None, options={"join": is_joined}, remedy="If not, set {join}.")
    ]


def _may_be_labels(column: ColumnDraft) -> bool:
    return names.is_named_as_labels(column.name) or not (
        column.mark or column.is_row_numbers or column.profile.is_fractional
    )


def _is_named_as_truth(column: ColumnDraft, wanted: set[str]) -> bool:
    return column.name.casefold() in wanted or names.as_truth(column.name) >= names.TruthName.USUAL


def _names_no_method(name: str) -> bool:
    """As y_pred, cluster and seed3 do not."""
    stem = names.without_numbers(name)
    return (
        names.SEED.are(stem)
        or names.SETTING.are(stem)
        or (names.CLUSTERS.within(name) and not names.ALGORITHM.within(name))
    )


def vouch_for_patterns(source: SourceDraft) -> None:
    """Columns in which the user's pattern finds a number are runs, unless they hold no labels."""
    columns = {
        column.name: column for column in source.possible_labelings() if not names.as_truth(column.name)
    }
    for name, place in split_by_patterns(list(columns), source.options.patterns).items():
        column = columns[name]
        if any(map(str.isdigit, place.setting + place.run)) and not looks.looks_like_amounts(column.profile):
            column.is_labeling = True


def share_candidates(sources: Sequence[SourceDraft]) -> None:
    """A run on one data set is a run on all, however it fares there. An empty one is recorded as missing."""
    candidates = {column.name for source in sources for column in source.having("candidate")}
    sweeps = {names.without_numbers(name) for name in candidates if names.without_numbers(name) != name}
    for source in sources:
        for column in source.free():
            if column.objection == looks.EMPTY:
                is_run = names.without_numbers(column.name) in sweeps and source.options.candidates is None
            else:
                is_run = column.name in candidates and not source.is_joined
            if is_run:
                column.role = "candidate"


def place_runs(
    sources: Sequence[SourceDraft], entries: Mapping[str, TableLayout], options: ReadOptions
) -> tuple[dict[str, RunName], list[Question]]:
    """The names of all tables are read together, so that a number is a seed in all or in none."""
    of_sources = [dict(_run_names(source, entries)) for source in sources]
    is_whole = {name: whole for own in of_sources for name, whole in own.items()}
    stated = {
        name: place
        for name, place in (options.layout.runs if options.layout else {}).items()
        if name in is_whole
    }
    by_patterns = split_by_patterns(list(is_whole), options.patterns)
    if options.patterns and not by_patterns and all(is_whole.values()):
        columns = quoted(sources[0].tables[0].raw.columns, 12)
        raise InputError(
            f"No clustering fits the pattern {quoted(options.patterns)}. The columns are {columns}.",
            "Correct {pattern}.",
        )
    # A layout's own patterns serve for the runs that have come since.
    places = split_by_patterns(list(is_whole), options.layout.patterns if options.layout else ())
    places |= stated | by_patterns
    unread = [name for name, whole in is_whole.items() if whole and name not in places]
    questions = []
    while unclear := next(unclear_names(unread), None):
        # As the option would, the pattern takes every name that it fits.
        free = [name for name in is_whole if name not in by_patterns]
        proposed = split_by_patterns(free, [unclear.pattern])
        by_patterns |= proposed
        questions.append(_question(unclear.names, proposed, unclear.pattern))
        places |= proposed
        unread = [name for name in unread if name not in proposed]
    places |= read_names(unread)
    in_order = {name: places[name] for name in is_whole if name in places}
    return _in_one_letter_case(in_order, of_sources, stated), questions


def _question(unclear: Sequence[str], proposed: Mapping[str, RunName], pattern: str) -> Question:
    name = next((name for name in unclear if name in proposed), next(iter(proposed)))
    place = proposed[name]
    fields = [
        f"{field} {value}" for field, value in zip(("method", "setting", "seed"), place, strict=True) if value
    ]
    text = (
        f"In names such as {quoted(unclear, 3)}, a number may be a setting, which competes, or a seed, which is "
        f"averaged. “{name}” may be {', '.join(fields)}."
    )
    return Question(
        "run-names", text, about=None, options={"pattern": [pattern]}, remedy="If not, set {pattern}."
    )


def _run_names(source: SourceDraft, entries: Mapping[str, TableLayout]) -> Iterator[tuple[str, bool]]:
    """Each with whether it is the run's whole name, and not just its method's."""
    files = []
    for table in source.tables:
        entry = entries[table.title]
        roles = {
            title: entry.columns[parts[0]]
            for title, parts in titled_columns(entry.columns, table.raw.header).items()
        }
        if table.having(*RUN_KEYS):
            yield from _names_in_long_table(table)
            roles = {title: column for title, column in roles.items() if column.role != "candidate"}
        files.append(
            FileRoles(
                table.title, table.raw.header and "pairs" not in {each.kind for each in roles.values()}, roles
            )
        )
    titles = joined_titles(files) if source.is_joined else [{name: name for name in files[0].roles}]
    for table, file, own in zip(source.tables, files, titles, strict=True):
        for name, column in file.roles.items():
            if column.role == "candidate":
                place = table.raw.places.get(name)
                yield (place.method, False) if place else (own[name], True)


def _names_in_long_table(table: TableDraft) -> Iterator[tuple[str, bool]]:
    methods = table.having("method")
    is_whole = len(table.having(*RUN_KEYS)) == 1
    if len(methods) == 1:
        yield from ((name, is_whole) for name in methods[0].values.labels().names)
    else:
        yield "", False


def _in_one_letter_case(
    places: dict[str, RunName], of_sources: Sequence[Mapping[str, bool]], stated: Mapping[str, RunName]
) -> dict[str, RunName]:
    """Data sets may spell a method differently. Two spellings within one are two methods."""
    first: dict[str, str] = {}
    for place in places.values():
        first.setdefault(place.method.casefold(), place.method)
    if len(first) == len({place.method for place in places.values()}):
        return places
    for own in of_sources:
        spellings = Counter(
            method.casefold() for method in {places[name].method for name in own if name in places}
        )
        first = {key: method for key, method in first.items() if spellings[key] < 2}
    return {
        name: place
        if name in stated
        else place._replace(method=first.get(place.method.casefold(), place.method))
        for name, place in places.items()
    }
