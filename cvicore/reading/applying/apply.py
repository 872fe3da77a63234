"""From tables and their layout to data sets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvicore.arguments import Progress, no_progress
from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings.dataset import Dataset, RunName, in_sweep_order
from cvicore.messages import Message
from cvicore.reading.applying import links, memberships
from cvicore.reading.applying.joining import join
from cvicore.reading.applying.laid_out import LaidOut, Origin
from cvicore.reading.applying.long_rows import wide_tables
from cvicore.reading.applying.matrix import count_columns, from_matrix
from cvicore.reading.applying.table_dataset import Accepted, Part, TableDataset
from cvicore.reading.applying.titles import titled_columns
from cvicore.reading.applying.validity import check_roles, for_purpose
from cvicore.reading.applying.versions import Versions, refuse_repeated_ids
from cvicore.reading.layout import LABELINGS, RUN_KEYS, Layout, TableLayout
from cvicore.reading.limits import check_data_sets
from cvicore.reading.lookup import matching
from cvicore.reading.options import Purpose
from cvicore.reading.row_groups import rows_of_data_sets
from cvicore.reading.table import Column, RawTable, distinct_names


class File(NamedTuple):
    """A table with its part of the layout."""

    title: str
    table: RawTable
    entry: TableLayout


def apply(
    sources: Mapping[str, Sequence[File]],
    layout: Layout,
    purpose: Purpose,
    accepted: Accepted = frozenset(),
    progress: Progress = no_progress,
    must_fit: bool = True,
) -> list[Dataset]:
    """Each source has the files that hold the same objects. A column in it may split it into several data sets."""
    check_data_sets(len(sources))
    wholes: list[TableDataset] = []
    datasets: list[Dataset] = []
    for done, (title, files) in enumerate(sources.items(), 1):
        with naming(title, len(sources)):
            tables = _one_table_each(files, layout, purpose)
            of_source = {part: _dataset(table, layout, purpose) for part, table in tables.items()}
            for whole in of_source.values():
                whole.source, whole.accepted = title, accepted
            for part, dataset in _parts(of_source, purpose):
                if purpose == "study":
                    dataset.name = f"{title} / {part}" if part and len(sources) > 1 else part or title
                datasets.append(dataset)
        wholes += of_source.values()
        progress(done / len(sources))
    check_data_sets(len(datasets))
    for dataset, name in zip(datasets, distinct_names(each.name for each in datasets)[0], strict=True):
        dataset.name = name
    _check_truths(datasets)
    if layout.only or layout.true_runs or (must_fit and (layout.noise_for or layout.missing_for)):
        check_names(
            layout, [known for whole in wholes for name in whole.columns for known in whole.names_of(name)]
        )
    if not any(dataset.runs for dataset in datasets):
        raise InputError("Every run is a truth, so there is no candidate.", "Correct {truth}.")
    return datasets


@contextmanager
def naming(title: str, sources: int) -> Iterator[None]:
    """Among several data sets, an error says which it is about."""
    try:
        yield
    except InputError as error:
        if sources == 1:
            raise
        raise type(error)(f"In the data set “{title}”: {error.text}", error.remedy) from error


def _one_table_each(files: Sequence[File], layout: Layout, purpose: Purpose) -> dict[str, LaidOut]:
    """With a row for each object and a column for each labeling: one table, unless a long one has several data sets."""
    entries = for_purpose([file.entry for file in files], layout, purpose)
    check_roles(entries, purpose)
    files = [file._replace(entry=entry) for file, entry in zip(files, entries, strict=True)]
    wide = {}
    for file in files:
        table = _with_one_column_each(file, files, layout)
        if purpose == "diff":
            refuse_repeated_ids(table)
        table = memberships.with_rows_gathered(table, layout.missing)
        wide[file.title] = wide_tables(table, layout) if table.having(*RUN_KEYS) else {"": table}
    if len(files) == 1:
        return wide[files[0].title]
    for file in files:
        if len(wide[file.title]) > 1:
            raise InputError(
                f"“{file.table.name}” is a long table with several data sets, so it cannot be joined to other files. "
                "Put the truth into it, and give it alone."
            )
    # The truth's file leads, so that the ids of the others are checked against it.
    in_order = sorted(files, key=lambda file: not wide[file.title][""].having("truth"))
    return {"": join({file.title: wide[file.title][""] for file in in_order}, layout)}


def _with_one_column_each(file: File, files: Sequence[File], layout: Layout) -> LaidOut:
    table, entry = file.table, file.entry
    if count_columns(entry):
        return from_matrix(table, entry)
    if links.pair_ends(entry):
        return links.from_pairs(table, entry, _records(files))
    titled = titled_columns(entry.columns, table.header)
    renamed = {title: parts[0] for title, parts in titled.items() if parts == parts[:1] != [title]}
    columns = {title: _column(file, parts, layout) for title, parts in titled.items()}
    unmatched = tuple(message for column in columns.values() for message in column.unmatched)
    is_checked = "ids" in layout.checked
    return replace(
        LaidOut.of(table, {title: entry.columns[parts[0]] for title, parts in titled.items()}),
        columns=columns,
        notes=(*table.notes, *(replace(each, remedy="") for each in unmatched if is_checked)),
        doubts=table.doubts if is_checked else (*table.doubts, *unmatched),
        origins={title: Origin(table.name, name) for title, name in renamed.items()},
        absent={title: table.absent[parts[0]] for title, parts in titled.items() if parts[0] in table.absent},
    )


def _column(file: File, parts: Sequence[str], layout: Layout) -> Column:
    name, table = parts[0], file.table
    column = file.entry.columns[name]
    if column.kind == "labels" or column.role not in LABELINGS:
        return table.columns[name]
    missing = layout.missing_in([name, file.title])
    if column.kind == "sets":
        return memberships.from_cells(name, table.columns[name], missing)
    if column.kind == "pointers":
        noise = layout.noise_in([name, file.title])
        # A blank in a truth would leave the record out, and with it every false link to it.
        label_all = column.role == "truth" and layout.blank_truth != "unknown"
        return links.from_pointers(table, name, file.entry.having("id")[0], (*missing, noise), label_all)
    return memberships.from_block(table, parts, column.kind, missing)


def _records(files: Sequence[File]) -> list[pd.Index]:
    return [
        file.table.columns[name].ids()
        for file in files
        for name in links.pair_ends(file.entry) or file.entry.having("id")
    ]


def _dataset(table: LaidOut, layout: Layout, purpose: Purpose) -> TableDataset:
    if purpose == "diff":
        return Versions(table, layout)
    dataset = _with_runs_placed(table, layout) if purpose == "study" else TableDataset(table, layout)
    overlapping = [name for name in table.having(*LABELINGS) if table.columns[name].overlaps]
    if purpose == "estimate":
        dataset.truth_is_sample = True
        dataset.set_aside = tuple(table.having("unused"))
        dataset.descriptions = tuple(table.having("description"))
        if overlapping:
            raise InputError(
                f"Estimates are for partitions, and the clusters in {quoted(overlapping)} overlap.",
                "Choose others with {candidates}. If each cell is one label, set {no_overlapping}.",
            )
    if layout.blank_truth == "alone":
        if table.having("count"):
            raise InputError(
                "A row of counts cannot have a class of its own.", "Give the rows, or correct {blank_truth}."
            )
        filled = {
            name: table.columns[name].with_blanks_alone(dataset.missing_in(name))
            for name in dataset.truths
            if name not in overlapping
        }
        dataset.table = replace(table, columns=table.columns | filled)
    return dataset


def _with_runs_placed(table: LaidOut, layout: Layout) -> TableDataset:
    runs, empty = {}, []
    for name in table.having("candidate"):
        place = _place(table.places.get(name) or RunName(name), layout)
        # An empty column must not pull down the mean of its setting.
        if (place.setting or place.run) and not len(table.columns[name].labels(layout.missing).names):
            empty.append(place)
        else:
            runs[name] = place
    if empty and not runs:
        raise InputError(
            f"{quoted(table.having('candidate'))} holds no labels.", "Fill it in, or correct {candidates}."
        )
    dataset = TableDataset(table, layout, in_sweep_order(runs))
    dataset.empty_runs = empty
    return dataset


def _place(known: RunName, layout: Layout) -> RunName:
    """A long table may have a setting in the method's name, and a seed in a column."""
    named = layout.runs.get(known.method)
    if named is None:
        return known
    if not (known.setting or known.run):
        return named
    return RunName(
        named.method, f"{named.setting} {known.setting}".strip(), f"{named.run} {known.run}".strip()
    )


def _parts(wholes: Mapping[str, TableDataset], purpose: Purpose) -> list[tuple[str, Dataset]]:
    """The data sets of one source, under their names within it."""
    first = next(iter(wholes.values()))
    splits = first.table.having("dataset")
    if len(wholes) == 1 and not splits:
        if purpose != "estimate" or len(first) < 2:
            first.check_enough()
        return [("", first)]
    notes = []
    parts: list[tuple[str, TableDataset | Part]] = list(wholes.items())
    if splits:
        groups = rows_of_data_sets(first.table, splits, np.arange(len(first)), first.layout.missing)
        parts = [(name, Part(first, name, rows)) for name, rows in groups]
        nowhere = len(first) - sum(len(rows) for _, rows in groups)
        if nowhere:
            notes.append(
                Message("no-data-set", f"Left out: {counted(nowhere, 'row')} with no {quoted(splits)}.")
            )
    small = [name for name, part in parts if not part.runs or part.labelled_objects() < 2]
    if len(small) == len(parts):
        raise InputError("No data set has two labelled objects and a run.", "Check the truth, and {by}.")
    if small:
        text = f"Left out, with no runs or fewer than two labelled objects: {quoted(small)}."
        notes.append(Message("too-small", text))
    for whole in wholes.values():
        whole.table = replace(whole.table, notes=(*whole.table.notes, *notes))
    return [(name, part) for name, part in parts if name not in small]


def _check_truths(datasets: Sequence[Dataset]) -> None:
    most = max(len(dataset.truths) for dataset in datasets)
    lacking = [dataset.name for dataset in datasets if len(dataset.truths) < most]
    if lacking:
        raise InputError(
            f"No truth was found in {quoted(lacking)}, but the other data sets have one.",
            "Give its column the same name in all, and set {truth}.",
        )


def check_names(layout: Layout, known: Sequence[str]) -> None:
    """A name that fits no column, run or method would do nothing, and is most likely a slip."""
    known = list(dict.fromkeys(known))
    for option, names in (
        ("noise_for", layout.noise_for),
        ("missing", layout.missing_for),
        ("candidates", layout.only),
        ("truth", layout.true_runs or ()),
    ):
        for wanted in names:
            if not matching(wanted, known):
                raise InputError(
                    f"There is no column or method “{wanted}”, only {quoted(known, 30)}.",
                    f"Correct {{{option}}}.",
                )
