"""Which tables a study is made of: one for each data set, or one for all."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labelings.runs import RunName
from cvicore.reading import frames, names
from cvicore.reading.engines import as_engine
from cvicore.reading.file_names import EXTENSIONS, file_names
from cvicore.reading.formats.files import is_file, read_table
from cvicore.reading.join_keys import possible_keys
from cvicore.reading.options import quoted
from cvicore.reading.parsed import Parsed, in_any_order, parse
from cvicore.reading.studies.linkages import is_linkage, with_cuts
from cvicore.reading.table import RawTable, distinct_names

ONLY_ONE = "data"


@dataclass(frozen=True, eq=False)
class DataSource:
    parsed: Parsed
    known: Mapping[str, RunName] = field(default_factory=dict)
    """Columns whose place needs no pattern."""
    notes: tuple[str, ...] = ()


def sources(data: Any, truths: Sequence[str] = (), cuts: Any = None, **parsing: Any) -> dict[str, DataSource]:
    """By the name of each data set."""
    if isinstance(data, Mapping) and data and all(map(_is_table, data.values())):
        titles, _ = distinct_names(data)
        return {
            title: _source(table, truths, cuts, parsing)
            for title, table in zip(titles, data.values(), strict=True)
        }
    files = data if isinstance(data, list | tuple) else [data]
    if not files or not all(map(is_file, files)):
        return {ONLY_ONE: _source(data, truths, cuts, parsing)}
    notes: list[str] = []
    tables = [read_table(file, **parsing) for each in files for file in _in_folder(each, notes)]
    if tables[1:] and not _are_data_sets(tables):
        notes.append("The files do not hold the same methods, so they are read side by side as one data set.")
        return {ONLY_ONE: DataSource(in_any_order(tables), notes=tuple(notes))}
    titles, _ = distinct_names(file_names(tables))
    return {
        title: DataSource(Parsed([table]), notes=tuple(notes))
        for title, table in zip(titles, tables, strict=True)
    }


def _is_table(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(
            np.iterable(each) and not isinstance(each, str | tuple) for each in list(value.values())[:1]
        )
    if isinstance(value, list | tuple):
        return any(isinstance(each, os.PathLike) for each in value[:1])
    in_engine = hasattr(value, "columns") and as_engine(value) is not None
    return (
        is_file(value) or isinstance(value, pd.DataFrame | pa.Table) or frames.is_anndata(value) or in_engine
    )


def _source(data: Any, truths: Sequence[str], cuts: Any, parsing: Mapping[str, Any]) -> DataSource:
    known: dict[str, RunName] = {}
    if isinstance(data, Mapping) and any(map(is_linkage, data.values())):
        data, known = with_cuts(data, truths, cuts)
    elif engine := as_engine(data):
        data = engine.head(None)
    return DataSource(parse(data, **parsing), known)


def _in_folder(file: Any, notes: list[str]) -> list[Any]:
    if not isinstance(file, str | os.PathLike) or not os.path.isdir(folder := Path(file).expanduser()):  # noqa: PTH112
        return [file]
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
    tables = [
        path
        for path in entries
        if path.is_file() and re.sub(EXTENSIONS, "", path.name.lower()) != path.name.lower()
    ]
    if not tables:
        raise InputError(f"The folder “{file}” holds no tables. Put a file for each data set right into it.")
    if ignored := [path.name for path in entries if path not in tables]:
        notes.append(f"In “{file}”, ignored {quoted(ignored)}.")
    return tables


def _are_data_sets(tables: Sequence[RawTable]) -> bool:
    """Data sets repeat each other's methods. The files of one data set each bring a truth or runs of their own."""
    own = [_without_id(table) for table in tables]
    uses = Counter(name for columns in own for name in columns if names.truth_rank(name) < 2)
    alike = [columns for columns in own if columns[1:] and any(uses[name] > 1 for name in columns)]
    return len(alike) == len(tables) or sum(max(map(names.truth_rank, columns)) > 1 for columns in alike) > 1


def _without_id(table: RawTable) -> list[str]:
    """Only the leading columns are looked at, as a study may have thousands."""
    leading = replace(table, columns=dict(islice(table.columns.items(), 3)))
    ids = {key.name for key in possible_keys(leading) if key.unique or names.ID.are(key.name)}
    return [name for name in table.columns if name not in ids]
