"""From whatever the user has to tables. No column has a role yet."""

import os
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.arrays import flattened_images
from cvicore.messages import Message
from cvicore.reading import frames
from cvicore.reading.counted_table import CountedTable
from cvicore.reading.engines import as_engine
from cvicore.reading.file_names import file_titles, without_extension
from cvicore.reading.formats.files import is_file, name_of, read_table
from cvicore.reading.formats.refusals import refuse_unreadable_folder
from cvicore.reading.layout import FileFormat, TableLayout
from cvicore.reading.limits import check_data_sets
from cvicore.reading.linkages import is_linkage, with_cuts
from cvicore.reading.lookup import matching
from cvicore.reading.options import Purpose, ReadOptions
from cvicore.reading.table import RawTable, distinct_names

ONLY_ONE = "data"


@dataclass(frozen=True, eq=False)
class Parsed:
    """Tables under their titles."""

    tables: Mapping[str, RawTable]
    is_ordered: bool = True
    """A browser or a folder gives the user no say in the order."""
    data_sets: Mapping[str, Sequence[str]] | None = None
    """The titles of each one's tables, if the caller has grouped them."""
    counted: CountedTable | None = None
    """For rows that stay where they are. The one table then has only the first of them."""

    def sources(self, join: bool) -> Mapping[str, Sequence[str]]:
        """The titles of the tables that hold the same objects."""
        if self.data_sets is not None:
            return self.data_sets
        if join and len(self.tables) > 1:
            return {ONLY_ONE: list(self.tables)}
        return {title: [title] for title in self.tables}


def parse(data: Any, options: ReadOptions, purpose: Purpose) -> Parsed:
    """Read files, or take over tables that are in memory."""
    if purpose == "study" and isinstance(data, Mapping) and data and all(map(is_table, data.values())):
        return _of_data_sets(data, options)
    files = _files(data)
    if not files:
        return Parsed({ONLY_ONE: in_memory(data, options)})
    notes: list[Message] = []
    listed = [file for path in files for file in _in_folder(path, notes)] if purpose == "study" else files
    if listed != files:
        check_data_sets(len(listed))
    tables = read_tables(
        dict(zip(file_titles([*map(name_of, listed)]), listed, strict=True)), options, purpose
    )
    if notes:
        tables = {title: replace(table, notes=(*notes, *table.notes)) for title, table in tables.items()}
    return Parsed(tables, is_ordered=listed == files)


def _files(data: Any) -> list[Any]:
    files = list(data) if isinstance(data, list | tuple) else [data]
    return files if all(map(is_file, files)) else []


def _of_data_sets(data: Mapping[Any, Any], options: ReadOptions) -> Parsed:
    given: dict[str, Any] = {}
    data_sets = {}
    for name, value in zip(distinct_names(data)[0], data.values(), strict=True):
        files, titles = _files(value), [name]
        if len(files) > 1:
            titles = [f"{name}/{title}" for title in file_titles([*map(name_of, files)])]
        data_sets[name] = titles
        given.update(zip(titles, files or [value], strict=True))
    return Parsed(read_tables(given, options, "study"), data_sets=data_sets)


def read_tables(given: Mapping[str, Any], options: ReadOptions, purpose: Purpose) -> dict[str, RawTable]:
    """Each file in the format that the layout and the options give it."""
    names = {title: [title, name_of(each), Path(name_of(each)).name] for title, each in given.items()}
    for wanted, _ in options.file_formats:
        if not any(matching(wanted, own) for own in names.values()):
            raise InputError(f"There is no file “{wanted}”, only {quoted(given)}.", "Correct {file_format}.")
    tables = {}
    for (title, each), entry in zip(given.items(), entries_for(list(given), options, purpose), strict=True):
        format = (entry.format if entry else FileFormat()).overridden_by(options.format)
        for wanted, own in options.file_formats:
            if matching(wanted, names[title]):
                format = format.overridden_by(own)
        tables[title] = read_table(each, format) if is_file(each) else in_memory(each, options)
    return tables


def entries_for(titles: Sequence[str], options: ReadOptions, purpose: Purpose) -> list[TableLayout | None]:
    """For each table, its part of the user's layout: by the file's name, or else by its place among the files."""
    layout = options.layout
    if layout is None:
        return [None] * len(titles)
    by_name = {entry.file: entry for entry in layout.tables}
    # Today's new version is tomorrow's old one, so there a name says nothing.
    is_chained = purpose == "diff" and options.layout_must_fit
    if all(title in by_name for title in titles) and not is_chained:
        return [by_name[title] for title in titles]
    if not options.layout_must_fit and len(titles) != len(layout.tables):
        return [by_name.get(title) for title in titles]
    by_place = [layout.tables[min(place, len(layout.tables) - 1)] for place in range(len(titles))]
    if layout.join:
        return list(by_place)
    return [by_name.get(title, entry) for title, entry in zip(titles, by_place, strict=True)]


def in_memory(data: Any, options: ReadOptions) -> RawTable:
    engine = as_engine(data)
    if engine:
        data = engine.head(None)
    if frames.is_anndata(data):
        return frames.from_anndata(data.obs, data.obsm)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        return frames.from_pandas(data)
    if isinstance(data, pa.Table | pa.RecordBatch):
        return frames.from_arrow(pa.table(data))
    if isinstance(data, Mapping) and any(map(is_linkage, data.values())):
        labelings, places = with_cuts(data, options.truths, options.cuts)
        return replace(frames.from_mapping(labelings), places=places)
    if isinstance(data, Mapping):
        images = flattened_images(data, options.overlapping, options.ignore)
        if images:
            return replace(frames.from_mapping(images), is_image=True)
        return frames.from_mapping(data, bool(options.overlapping))
    raise InputError(
        f"Cannot read labelings from this {type(data).__name__}. Give a path, a list of paths, "
        'a pandas table, or a mapping such as {"truth": labels, "kmeans": labels}.'
    )


def is_table(value: Any) -> bool:
    if isinstance(value, Mapping):
        # In {object: its clusters}, the lists are short and differ in length.
        columns = [
            each
            for each in list(value.values())[:1000]
            if np.iterable(each) and not isinstance(each, str | tuple)
        ]
        lengths = {len(each) if isinstance(each, Set | list) else len(value) for each in columns}
        are_lists_of_labels = len(lengths) > 1 and max(lengths) < len(value)
        return bool(columns) and not (are_lists_of_labels or isinstance(columns[0], Set))
    if isinstance(value, list | tuple):
        first = next(iter(value), None)
        is_path = isinstance(first, str) and _is_named_as_a_table(first) and os.path.isfile(first)  # noqa: PTH113
        return is_path or isinstance(first, os.PathLike)
    in_engine = hasattr(value, "columns") and as_engine(value) is not None
    return (
        is_file(value) or isinstance(value, pd.DataFrame | pa.Table) or frames.is_anndata(value) or in_engine
    )


def _is_named_as_a_table(name: str) -> bool:
    return without_extension(name) != name


def _in_folder(file: Any, notes: list[Message]) -> list[Any]:
    if not isinstance(file, str | os.PathLike) or not os.path.isdir(folder := Path(file).expanduser()):  # noqa: PTH112
        return [file]
    refuse_unreadable_folder(str(file), folder)
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "_", "~$")))
    except OSError as error:
        raise InputError(f"Cannot read “{file}”: {error.strerror}. Check the path.") from error
    if any(
        re.fullmatch(r"(part|data)[-_.]?\d.*\.parquet" if path.is_file() else ".+=.*", path.name)
        for path in entries
    ):
        raise InputError(
            f"“{file}” is one Parquet table in parts, and a study takes each file of a folder for a data set. "
            "Save it as one file, or load it as a data frame."
        )
    tables = [path for path in entries if path.is_file() and _is_named_as_a_table(path.name)]
    if not tables:
        raise InputError(f"The folder “{file}” holds no tables. Put a file for each data set right into it.")
    ignored = [path.name for path in entries if path not in tables]
    if ignored:
        notes.append(Message("ignored-files", f"In “{file}”, ignored {quoted(ignored)}."))
    return tables
