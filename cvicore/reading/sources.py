"""From whatever the user has to tables, grouped by the data set that they belong to. No column has a role yet."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import frames, names
from cvicore.reading.engines import as_engine
from cvicore.reading.file_names import EXTENSIONS, file_names
from cvicore.reading.formats.files import is_file, read_table
from cvicore.reading.formats.refusals import refuse_unreadable_folder
from cvicore.reading.join_keys import possible_keys
from cvicore.reading.joining import Joined, join
from cvicore.reading.linkages import is_linkage, with_cuts
from cvicore.reading.long_rows import wide_tables
from cvicore.reading.matrix import as_long_counts
from cvicore.reading.membership_columns import with_memberships, with_repeats_gathered
from cvicore.reading.options import ReadOptions, check_data_sets
from cvicore.reading.pair_lists import is_named_as_pairs, with_pairs_grouped, with_pointers_followed
from cvicore.reading.probe import Probe
from cvicore.reading.table import RawTable, distinct_names

ONLY_ONE = "data"
_NAMED_AS_TRUTH, _CALLED_TRUTH = 3, 5


class Source:
    """One table, or the files that stand side by side. Choosing other roles reuses what was joined and hashed."""

    keeps_alike = False
    """Whether a column that is the same in several files is kept from each."""

    def __init__(self, tables: Sequence[RawTable], leading: int = 1) -> None:
        """The truth is in one of the `leading` tables: the first, unless the user did not order them."""
        self.tables, self.leading = tuple(tables), leading
        self._joins: dict[tuple[Any, ...], Joined] = {}
        self._folded: dict[tuple[Any, ...], list[RawTable]] = {}

    def folded(self, options: ReadOptions) -> list[RawTable]:
        """With one column for each overlapping or soft clustering."""
        key = options.overlapping, options.missing, options.id, options.overlapping and options.by
        if key not in self._folded:
            tables = [
                with_pointers_followed(with_memberships(table, options), options) for table in self.tables
            ]
            self._folded[key] = tables if tables[1:] else [with_repeats_gathered(tables[0], options)]
        return self._folded[key]

    def joined(self, options: ReadOptions) -> Joined:
        id, folded = options.id, self.folded(options)
        key = id, options.overlapping, options.missing
        if key not in self._joins:
            shaped = (
                wide_tables(with_pairs_grouped(table, folded, id), ReadOptions(id=id)) for table in folded
            )
            tables = [wide[""] if isinstance(wide, dict) else wide for wide in shaped]
            self._joins[key] = join(tables, options, self.leading, self.keeps_alike)
        return self._joins[key]

    def matrix(self, options: ReadOptions) -> RawTable | None:
        """The table as counts, if it is laid out as a matrix and the options leave room for that."""
        if len(self.tables) > 1 or options.count not in (None, "count") or options.id or options.no_truth:
            return None
        if self._matrix is None or options.pattern or options.by:
            return None
        named = {name.casefold() for name in (*options.truths, *(options.candidates or ()))}
        if not named <= {next(iter(self.tables[0].columns)).casefold(), *self._matrix.columns}:
            return None
        return replace(self._matrix, doubts=self.tables[0].doubts) if options.count else self._matrix

    @cached_property
    def _matrix(self) -> RawTable | None:
        return as_long_counts(self.tables[0])

    def shaped(self, options: ReadOptions, may_split: bool = False) -> dict[str, RawTable]:
        """The tables whose columns the options refer to: one, unless a long table holds several data sets."""
        if len(self.tables) > 1:
            return {"": self.joined(options).table}
        table = self.matrix(options) or wide_tables(self.folded(options)[0], options, may_split)
        return table if isinstance(table, dict) else {"": table}

    def origins(self, options: ReadOptions) -> dict[str, tuple[str, str]]:
        """For each column of the one table, its file and its name there."""
        if len(self.tables) > 1:
            origins = self.joined(options).origins.items()
            return {title: (self.tables[origin.file].name, origin.name) for title, origin in origins}
        return {name: (self.tables[0].name, name) for name in self.shaped(options)[""].columns}


def parse(data: Any, options: ReadOptions, may_split: bool) -> dict[str, Source]:
    """Read files, or take over tables that are in memory. Without `may_split`, all make one source."""
    if may_split and isinstance(data, Mapping) and data and all(map(is_table, data.values())):
        titles, _ = distinct_names(data)
        return {
            title: parse(table, options, may_split=False)[ONLY_ONE]
            for title, table in zip(titles, data.values(), strict=True)
        }
    files = data if isinstance(data, list | tuple) else [data]
    if not files or not all(map(is_file, files)):
        return {ONLY_ONE: Source([in_memory(data, options)])}
    notes: list[Message] = []
    listed = [file for path in files for file in _in_folder(path, notes)] if may_split else list(files)
    if listed != list(files):
        check_data_sets(len(listed))
    tables = [read_table(file, **options.parsing) for file in listed]
    if notes:
        tables = [replace(table, notes=(*notes, *table.notes)) for table in tables]
    return grouped(tables, may_split, ordered=listed == list(files))


def grouped(tables: Sequence[RawTable], may_split: bool, ordered: bool) -> dict[str, Source]:
    """Files as a data set each, or side by side. A browser or a folder gives no control over their order."""
    if may_split and (len(tables) == 1 or are_data_sets(tables)):
        titles, _ = distinct_names(file_names(tables))
        truths = [*map(_objects_of_unnamed_run, tables)] if tables[1:] else [None]
        uses = Counter(filter(None, truths))
        twins = [title for title, truth in zip(titles, truths, strict=True) if truth and uses[truth] > 1]
        return {
            title: Source([_with_doubt_if_methods(table, twins)])
            for title, table in zip(titles, tables, strict=True)
        }
    if len(tables) == 1:
        return {ONLY_ONE: Source(tables)}
    ranks = {table: _truth_rank(table, file) for table, file in zip(tables, file_names(tables), strict=True)}
    first, *others = sorted(tables, key=ranks.__getitem__, reverse=True)
    # The user's order stands, unless it puts a clustering before the truth, as when a shell has sorted the files.
    rank, may_be_truth = ranks[tables[0]]
    is_misordered = ranks[first][0] >= _CALLED_TRUTH and rank < _NAMED_AS_TRUTH and not may_be_truth
    if ordered and not is_misordered:
        return {ONLY_ONE: Source(tables)}
    tied = sum(ranks[table] == ranks[first] for table in tables) if ranks[first][0] < _NAMED_AS_TRUTH else 1
    return {ONLY_ONE: Source([first, *others], tied)}


def _truth_rank(table: RawTable, file: str) -> tuple[int, bool]:
    # A clustering's own file often calls its column "label", which must not move it to the front.
    of_columns = [rank for rank in map(names.truth_rank, table.columns) if rank > 1]
    return max([names.truth_rank(file), *of_columns]), not names.CLUSTERING.within(file)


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
        return replace(
            frames.from_mapping(labelings), places=places, defined=dict.fromkeys(places, "labeling")
        )
    if isinstance(data, Mapping):
        return frames.from_mapping(data)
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
    return re.sub(EXTENSIONS, "", name.lower()) != name.lower()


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


def are_data_sets(tables: Sequence[RawTable]) -> bool:
    """Data sets repeat each other's methods. The files of one data set each bring a truth or runs of their own."""
    if any(map(is_named_as_pairs, tables)):
        return False
    own = [_without_id(table) for table in tables]
    uses = Counter(name for columns in own for name in columns if names.truth_rank(name) < 2)
    alike = [columns for columns in own if columns[1:] and any(uses[name] > 1 for name in columns)]
    return len(alike) == len(tables) or sum(max(map(names.truth_rank, columns)) > 1 for columns in alike) > 1


def _objects_of_unnamed_run(table: RawTable) -> int | None:
    """A hash of each object's id, or else its row, with its class. For a file such as y_true, y_pred."""
    labelings = sorted(_without_id(table), key=names.truth_rank)
    if len(labelings) != 2 or names.truth_rank(labelings[1]) < 2 or names.names_a_method(labelings[0]):
        return None
    key = next((key for key in possible_keys(table) if key.is_text and key.unique), None)
    classes = pd.Series(table.columns[labelings[1]].text(), key.ids.to_numpy(object) if key else None)
    return int(pd.util.hash_pandas_object(classes).sum())


def _with_doubt_if_methods(table: RawTable, twins: Sequence[str]) -> RawTable:
    text = (
        f"{quoted(twins)} have the same truth and one run each. They are read as data sets, but may be methods. "
        "If so, compare the files, or put the runs on each data set into one file. If not, name the method in each."
    )
    return replace(table, doubts=(*table.doubts, Message("methods-as-data-sets", text))) if twins else table


def _without_id(table: RawTable) -> list[str]:
    """Only the leading columns are looked at, as a study may have thousands."""
    ids = Probe.of(table, ()).possible_ids(islice(table.columns, 3), 0.99)
    return [name for name in table.columns if name not in ids and table.defined.get(name) != "other"]
