"""The one reader: from whatever the user has to data sets."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cvicore.arguments import Progress, no_progress
from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.dataset import Dataset
from cvicore.messages import Message
from cvicore.reading.applying.apply import File, apply, check_names
from cvicore.reading.applying.engine_dataset import EngineDataset
from cvicore.reading.applying.table_dataset import TableDataset
from cvicore.reading.applying.validity import for_purpose
from cvicore.reading.counted_table import HEAD_ROWS, CountedTable
from cvicore.reading.data_questions import with_questions_on_the_data
from cvicore.reading.engines import as_engine
from cvicore.reading.file_names import file_titles
from cvicore.reading.formats.streaming import as_stream
from cvicore.reading.layout import LABELINGS, RUN_KEYS, Layout
from cvicore.reading.layout_needed import LayoutNeeded
from cvicore.reading.options import Purpose, ReadOptions
from cvicore.reading.proposing import summary
from cvicore.reading.proposing.kinds import lists_in
from cvicore.reading.proposing.proposal import Proposal, propose
from cvicore.reading.proposing.shapes import most_rows_of_a_matrix
from cvicore.reading.sources import ONLY_ONE, Parsed, parse
from cvicore.reading.version_sources import as_versions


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
    engine = as_engine(data) if purpose == "compare" else None
    counter = engine or (as_stream(data) if purpose == "compare" else None)
    if counter is None:
        return read_parsed(parse(data, options, purpose), options, purpose, progress)
    counted = CountedTable(counter)
    title = ONLY_ONE if engine else file_titles([counted.name])[0]
    longest_matrix = most_rows_of_a_matrix(counted.columns)
    head = counted.first_rows(max(longest_matrix + 1, HEAD_ROWS))
    if engine and len(head) <= longest_matrix:  # A matrix of counts is known by its cells, and it is small.
        return read_parsed(Parsed({title: head}), options, purpose, progress)
    reading = _counted_where_it_is(Parsed({title: head}, counted=counted), counted, options)
    return reading or read_parsed(Parsed({title: counted.first_rows(None)}), options, purpose, progress)


def read_parsed(
    parsed: Parsed, options: ReadOptions, purpose: Purpose, progress: Progress = no_progress
) -> list[Dataset]:
    if purpose == "diff":
        parsed = as_versions(parsed, options)
    return follow(parsed, propose(parsed, options, purpose), options, purpose, progress)


def follow(
    parsed: Parsed,
    proposal: Proposal,
    options: ReadOptions,
    purpose: Purpose,
    progress: Progress = no_progress,
) -> list[Dataset]:
    """Raises `LayoutNeeded` if anything is open, unless the user takes the proposal unseen."""
    datasets = None
    if purpose in ("compare", "study"):
        # Whatever else is open is asked together with this, so that one confirmation is enough.
        with suppress(InputError):
            datasets = _applied(parsed, proposal.layout, proposal.notes, [], options, purpose, progress)
            proposal = with_questions_on_the_data(
                proposal, datasets, lambda layout: _applied(parsed, layout, [], [], options, purpose)
            )
    doubts = _unconfirmed(parsed, proposal, options, purpose)
    if datasets is None or doubts:
        datasets = _applied(parsed, proposal.layout, proposal.notes, doubts, options, purpose, progress)
    for dataset in datasets:
        _add_coordinates(dataset, options)
    return datasets


def _applied(
    parsed: Parsed,
    layout: Layout,
    notes: Sequence[Message],
    doubts: Sequence[Message],
    options: ReadOptions,
    purpose: Purpose,
    progress: Progress = no_progress,
) -> list[Dataset]:
    entries = {entry.file: entry for entry in layout.tables}
    files = {}
    for title, table in parsed.tables.items():
        noted = replace(table, notes=(*table.notes, *notes), doubts=(*doubts, *table.doubts))
        files[title] = File(title, noted, entries[title])
    sources = {
        name: [files[title] for title in titles] for name, titles in parsed.sources(layout.join).items()
    }
    return apply(sources, layout, purpose, options.accepted, progress, options.layout_must_fit)


def _unconfirmed(parsed: Parsed, proposal: Proposal, options: ReadOptions, purpose: Purpose) -> list[Message]:
    """The doubt that makes a result provisional, if the proposal was taken with something open."""
    proposal.check_usable(purpose)
    if not proposal.questions:
        return []
    if options.take_proposal:
        text = " ".join(
            ["Nobody has confirmed the layout.", *(question.text for question in proposal.questions)]
        )
        return [Message("unconfirmed", text, "To see the proposal, leave out {yes}.")]
    error = LayoutNeeded(
        "This can be read in more than one way, so there is no result yet. Here is a proposal:"
    )
    error.proposal, error.questions, error.answers = proposal.layout, proposal.questions, proposal.answers
    error.table = summary.as_text(proposal, parsed.tables)
    raise error


def _add_coordinates(dataset: Dataset, options: ReadOptions) -> None:
    if not dataset.coordinates:
        dataset.xy = options.xy


def _counted_where_it_is(parsed: Parsed, counted: CountedTable, options: ReadOptions) -> list[Dataset] | None:
    """None if the rows are needed, as for overlapping or soft clusterings and long tables."""
    proposal = propose(parsed, options, "compare")
    layout = proposal.layout
    (entry,) = for_purpose(layout.tables, layout, "compare")
    if entry.having(*RUN_KEYS) or any(column.kind != "labels" for column in entry.columns.values()):
        return None
    dataset = EngineDataset(
        counted, entry, layout, proposal.notes, _unconfirmed(parsed, proposal, options, "compare")
    )
    check_names(layout, [*dataset.columns, *entry.columns])
    if options.overlapping is None and options.layout is None:
        # Cells further down than the first rows may list several labels.
        for name in entry.having(*LABELINGS):
            if lists_in(name, dataset.grouped([name]).table.columns[name], layout.missing):
                return None
    _add_coordinates(dataset, options)
    return [dataset]


def read_items(data: Any, options: ReadOptions) -> TableDataset:
    """One row for each object, in memory. The truth may be partly filled, or absent."""
    (dataset,) = read(data, options, "estimate")
    assert isinstance(dataset, TableDataset)
    return dataset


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
            message = replace(message, text=f"In {where}: {message.text}")
        merged.append(message)
    return merged
