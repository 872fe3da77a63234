"""The one reader: from whatever the user has to data sets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from cvicore.arguments import Progress, no_progress
from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings.dataset import Dataset
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.engine_dataset import EngineDataset
from cvicore.reading.engines import as_engine
from cvicore.reading.formats.streaming import as_stream
from cvicore.reading.frames import from_arrow
from cvicore.reading.matrix import most_rows
from cvicore.reading.membership_columns import MembershipColumn, memberships_of, with_memberships
from cvicore.reading.options import ReadOptions, check_data_sets
from cvicore.reading.probe import Probe
from cvicore.reading.roles import Roles, assign_roles
from cvicore.reading.row_groups import rows_of_data_sets
from cvicore.reading.runs import with_runs_defined, with_runs_placed
from cvicore.reading.sources import Source, parse
from cvicore.reading.table import RawTable, distinct_names
from cvicore.reading.table_dataset import Part, TableDataset, whole_table
from cvicore.reading.versions import VersionSource, versions_of

Purpose = Literal["compare", "study", "estimate", "diff"]
"""Only a study has several data sets, or runs that belong together. An estimate does without a truth."""
_HEAD_ROWS = 200


def read(
    data: Any, options: ReadOptions, purpose: Purpose, progress: Progress = no_progress
) -> list[Dataset]:
    """Read named labelings. To compare, an engine's frame or a large Parquet table is counted where it is.

    Examples
    --------
    >>> (dataset,) = read({"truth": ["a", "a", "b"], "dbscan": [0, 0, -1]}, ReadOptions(), "compare")
    >>> dataset.truth, dataset.candidates
    ('truth', ('dbscan',))
    >>> dataset.cells("truth", "dbscan").counts
    array([2, 1])
    """
    if purpose == "compare":
        engine = as_engine(data)
        counter = engine or as_stream(data)
        if counter:
            head = counter.head(max(most_rows(counter.columns) + 1, _HEAD_ROWS))
            # A table of counts laid out wide is known by its cells, and it is small.
            is_small = engine and len(head) <= most_rows(counter.columns)
            if not (is_small or options.overlapping or _has_memberships(head, options)):
                dataset = EngineDataset(counter, options)
                _check_noise_names(options, dataset.columns)
                if not dataset.has_memberships:
                    return [dataset]
            data = head if is_small else counter.head(None)
    return datasets_of(parse(data, options, may_split=purpose == "study"), options, purpose, progress)


def _has_memberships(head: pa.Table, options: ReadOptions) -> bool:
    """Overlapping and soft clusterings are read into memory."""
    table = from_arrow(head) if len(head) else RawTable("", {})
    wanted = (*options.truths, *(options.candidates or ()))
    return any(
        any(names.matching(pattern, [name, *column.about.parts]) for pattern in wanted)
        or (options.candidates is None and (column.about.parts or names.is_named_as_labels(name)))
        for name, column in with_memberships(table, options).columns.items()
        if isinstance(column, MembershipColumn)
    )


def read_items(data: Any, options: ReadOptions) -> TableDataset:
    """One row for each object, in memory. A truth may be partly filled, and takes a name that says what it is."""
    (dataset,) = read(data, options, "estimate")
    assert isinstance(dataset, TableDataset)
    return dataset


def datasets_of(
    sources: Mapping[str, Source], options: ReadOptions, purpose: Purpose, progress: Progress = no_progress
) -> list[Dataset]:
    """Give the columns their roles, as often as a visitor changes the options."""
    if purpose == "diff":
        return [
            versions_of(source, options) for source in sources.values() if isinstance(source, VersionSource)
        ]
    if purpose != "study":
        options = replace(options, pattern=None, by=None, for_source={})
    if purpose == "estimate":
        options = replace(options, groups=None)
    check_data_sets(len(sources))
    wholes: dict[tuple[str, str], TableDataset] = {}
    for done, (title, source) in enumerate(sources.items(), 1):
        its_options = replace(_for_source(options, source, sources), **options.for_source.get(title, {}))
        with _naming(title, sources):
            for part, table in source.shaped(its_options, may_split=purpose == "study").items():
                wholes[title, part] = _with_roles(source, table, its_options, purpose)
        progress(done / len(sources))
    if purpose == "study":
        # A method that is known in one data set is a method in all, however it fares there.
        known = {name for whole in wholes.values() for name in whole.roles.known}
        for (title, part), whole in wholes.items():
            unsure = known & (whole.roles.rules.keys() - set(whole.roles.known))
            if unsure:
                table = replace(
                    whole.table, defined={**whole.table.defined, **dict.fromkeys(unsure, "labeling")}
                )
                wholes[title, part] = _with_roles(sources[title], table, whole.options, purpose)
        wholes = dict(zip(wholes, with_runs_placed(list(wholes.values()), options), strict=True))
    datasets: list[Dataset] = []
    for title in sources:
        with _naming(title, sources):
            parts = _parts(
                {part: whole for (source, part), whole in wholes.items() if source == title}, purpose
            )
        for part, dataset in parts:
            dataset.source = title
            if purpose == "study":
                dataset.name = f"{title} / {part}" if part and len(sources) > 1 else part or title
            datasets.append(dataset)
    check_data_sets(len(datasets))
    if purpose == "study":
        for dataset, name in zip(datasets, distinct_names(each.name for each in datasets)[0], strict=True):
            dataset.name = name
    _check_together(datasets, sources, options)
    return datasets


def _for_source(options: ReadOptions, source: Source, sources: Mapping[str, Source]) -> ReadOptions:
    """A named candidate that only other data sets have is a missing run here, and no mistake."""

    def holds(some_source: Source, wanted: str) -> bool:
        return any(
            wanted in table.columns or names.matching(wanted, table.columns)
            for table in (*some_source.tables, *some_source.folded(options))
        )

    if not options.candidates or len(sources) == 1:
        return options
    kept = (
        name
        for name in options.candidates
        if holds(source, name) or not any(holds(other, name) for other in sources.values())
    )
    return replace(options, candidates=tuple(kept))


@contextmanager
def _naming(title: str, sources: Mapping[str, Source]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if len(sources) == 1:
            raise
        raise type(error)(f"In the data set “{title}”: {error.text}", error.remedy) from error


def _parts(wholes: Mapping[str, TableDataset], purpose: Purpose) -> list[tuple[str, Dataset]]:
    """The data sets of one source, under their names within it."""
    first = next(iter(wholes.values()))
    if len(wholes) == 1 and not first.roles.by:
        if purpose != "estimate" or len(first) < 2:
            first.check_enough()
        return [("", first)]
    by, notes = first.roles.by, []
    parts: list[tuple[str, TableDataset | Part]] = list(wholes.items())
    if by:
        groups = rows_of_data_sets(first.table, [by], np.arange(len(first)), first.options.missing_labels)
        parts = [(name, Part(first, name, rows)) for name, rows in groups]
        nowhere = len(first) - sum(len(rows) for _, rows in groups)
        if nowhere:
            notes.append(Message("no-data-set", f"Left out: {counted(nowhere, 'row')} with no “{by}”."))
    small = [name for name, part in parts if not part.runs or part.labelled_objects() < 2]
    if len(small) == len(parts):
        raise InputError("No data set has two labelled objects and a run.", "Check {by} and {truth}.")
    if small:
        notes.append(
            Message(
                "too-small", f"Left out, with no runs or fewer than two labelled objects: {quoted(small)}."
            )
        )
    for whole in wholes.values():
        whole.roles = replace(whole.roles, notes=(*whole.roles.notes, *notes))
    return [(name, part) for name, part in parts if name not in small]


def _with_roles(source: Source, table: RawTable, options: ReadOptions, purpose: Purpose) -> TableDataset:
    need_truth, missing = purpose != "estimate", options.missing_labels
    if table.pivoted:  # What named the long table's columns has been followed.
        by_column = {name.casefold() for name in options.candidates or ()} <= {
            *map(str.casefold, table.pivoted)
        }
        options = replace(options, by=None, candidates=None if by_column else options.candidates)
    elif purpose == "study" and options.by is None:
        splits = (name for name in table.columns if names.DATA_SET.are(name) and name not in options.truths)
        by = next((name for name in splits if table.columns[name].profile(missing).distinct > 1), None)
        options = replace(options, by=by)
    options = _with_blocks_named(table, options)
    table = with_runs_defined(table, options)
    probe = Probe.of(table, missing, options.noise)
    if source.matrix(options):
        roles = Roles("truth", ("candidate",), count="count")
    elif len(source.tables) > 1:
        joined = source.joined(options)
        options = _renamed(options, joined.title_of)
        settled = replace(options, id=joined.id or "", count=options.count or "")
        roles = assign_roles(probe, settled, need_truth, joined if need_truth else None)
    else:
        roles = assign_roles(probe, options, need_truth)
    if roles.count and not roles.weighted and options.blank_truth == "alone":
        raise InputError(
            "A row of counts cannot have a class of its own.", "Give the rows, or correct {blank_truth}."
        )
    if roles.count and purpose == "estimate":
        raise InputError(
            f"“{roles.count}” holds counts, but estimates need one row for each object.",
            "Give those rows, or set {no_count}.",
        )
    overlapping = [name for name in (*roles.truths, *roles.candidates) if table.columns[name].overlaps]
    if overlapping and purpose == "estimate":
        raise InputError(
            f"Estimates are for partitions, and the clusters in {quoted(overlapping)} overlap.",
            "Choose others with {candidates}, or correct {overlapping}.",
        )
    if options.blank_truth == "alone":
        filled = {
            name: table.columns[name].with_blanks_alone(missing)
            for name in roles.truths
            if name not in overlapping
        }
        table = replace(table, columns=table.columns | filled)
    return TableDataset(table, roles, options)


def _with_blocks_named(table: RawTable, options: ReadOptions) -> ReadOptions:
    """A user may call a block of memberships by its columns, as in gmm_*."""
    blocks = {part: title for title, column in table.columns.items() for part in memberships_of(column).parts}

    def meant(wanted: str) -> list[str]:
        titles = [blocks[part] for part in names.matching(wanted, blocks)]
        return [*titles, wanted] if names.matching(wanted, table.columns) or not titles else titles

    if not blocks:
        return options
    candidates = options.candidates and tuple(title for name in options.candidates for title in meant(name))
    return replace(options, truth=options.truth and meant(options.truth)[0], candidates=candidates)


def _renamed(options: ReadOptions, known_as: Callable[[str], str]) -> ReadOptions:
    return replace(
        options,
        truth=options.truth and known_as(options.truth),
        more_truths=tuple(map(known_as, options.more_truths)),
        by=options.by and known_as(options.by),
        groups=options.groups and known_as(options.groups),
        candidates=options.candidates and tuple(map(known_as, options.candidates)),
        noise_for=tuple((known_as(name), label) for name, label in options.noise_for),
    )


def _check_together(datasets: Sequence[Dataset], sources: Mapping[str, Source], options: ReadOptions) -> None:
    most = max(len(dataset.truths) for dataset in datasets)
    lacking = [dataset.name for dataset in datasets if len(dataset.truths) < most]
    if lacking:
        raise InputError(
            f"No truth was found in {quoted(lacking)}, but the other data sets have one.",
            "Give its column the same name in all, and set {truth}.",
        )
    if options.noise_for:
        # A column of a file that is joined keeps its own name too.
        joined = (table for source in sources.values() if len(source.tables) > 1 for table in source.tables)
        known = [name for table in joined for name in table.columns]
        for whole in map(whole_table, datasets):
            known += whole.table.columns
            known += [run.method for run in (*whole.runs.values(), *whole.table.places.values())]
        _check_noise_names(options, list(dict.fromkeys(known)))


def _check_noise_names(options: ReadOptions, known: Sequence[str]) -> None:
    for wanted, _ in options.noise_for:
        if not names.matching(wanted, known):
            raise InputError(
                f"There is no column or method “{wanted}”, only {quoted(known, 30)}.", "Correct {noise_for}."
            )


def notes_of(datasets: Sequence[Dataset]) -> list[Message]:
    return _merged(datasets, lambda dataset: dataset.notes)


def doubts_of(datasets: Sequence[Dataset]) -> list[Message]:
    return _merged(datasets, lambda dataset: dataset.doubts)


def _merged(
    datasets: Sequence[Dataset], messages_of: Callable[[Dataset], Sequence[Message]]
) -> list[Message]:
    """Each message once. One that is not about all the data sets names its own."""
    concerned: dict[Message, list[Dataset]] = {}
    for dataset in datasets:
        for message in dict.fromkeys(messages_of(dataset)):
            concerned.setdefault(message, []).append(dataset)
    merged = []
    for message, some in concerned.items():
        if len(some) < len(datasets):
            where = quoted((dataset.name for dataset in some), 3)
            sources = tuple(dict.fromkeys(dataset.source for dataset in some))
            message = replace(message, text=f"In {where}: {message.text}", sources=sources)
        merged.append(message)
    return merged
