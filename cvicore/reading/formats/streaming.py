"""Parquet files and folders of any size, counted a piece at a time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError, TooLargeError
from cvicore.formatting import counted, quoted
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading.counted_table import Piece
from cvicore.reading.formats.files import starts_with
from cvicore.reading.formats.parquet import (
    PARQUET,
    ParquetFile,
    index_roles,
    is_unnamed,
    pandas_index,
    refusing_damage,
)
from cvicore.reading.formats.refusals import refuse_unreadable_folder
from cvicore.reading.limits import check_size
from cvicore.reading.table import LISTS, Column, Mark, Profile, groupable

STREAMED_PAST = 250 * 10**6
PIECE_ROWS = 2**19
PROFILED_LABELS = 500_000
MAX_CELLS = 20 * 10**6
MAX_LABEL_BYTES = 10**9
NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Part:
    path: str
    schema: pa.Schema
    in_path: dict[str, str | None]  # From folders named key=value. Values stay text, so 1 is not 01.

    @property
    def columns(self) -> list[str]:
        return [*self.schema.names, *(key for key in self.in_path if key not in self.schema.names)]


def as_stream(source: Any) -> "Stream | None":
    """The source as a stream, if it is a folder or a large Parquet file."""
    path = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if not isinstance(path, str | os.PathLike):
        return None
    name, path = os.fspath(path), Path(path).expanduser()
    with refusing_damage(name):
        if os.path.isdir(path):  # noqa: PTH112  Unlike Path.is_dir, it never raises.
            return _folder(name, path)
        if starts_with(path, PARQUET) and (file := ParquetFile(str(path))).unpacked_size > STREAMED_PAST:
            return Stream(name, [Part(str(path), file.schema, {})])
    return None


def _folder(name: str, folder: Path) -> "Stream":
    refuse_unreadable_folder(name, folder)
    # Engines keep their own records beside the data, under names that start with . or _.
    files = sorted(
        path
        for path in folder.absolute().rglob("*")
        if path.is_file() and not any(part[0] in "._" for part in path.relative_to(folder.absolute()).parts)
    )
    parts = [
        _part(path, folder.absolute())
        for path in files
        if path.suffix == ".parquet" or starts_with(path, PARQUET)
    ]
    if not parts:
        raise InputError(f"The folder “{name}” holds no Parquet files. Name the files to read one by one.")
    # pandas stores its index in some parts and not in others.
    first, *others = (
        set(part.columns) - {level for level in pandas_index(part.schema) if is_unnamed(level)}
        for part in parts
    )
    for other in others:
        if differing := first ^ other:
            raise InputError(
                f"The files in “{name}” do not all have {quoted(sorted(differing))}. A folder is read as the "
                "parts of one table. To join files side by side, name them one by one."
            )
    ignored = len(files) - len(parts)
    if not ignored:
        return Stream(name, parts)
    note = Message("ignored-files", f"In “{name}”, ignored {counted(ignored, 'file')} in other formats.")
    return Stream(name, parts, (note,))


def _part(path: Path, folder: Path) -> Part:
    pairs = (level.split("=", 1) for level in path.relative_to(folder).parent.parts if "=" in level)
    in_path = {unquote(key): None if value == NULL_FOLDER else unquote(value) for key, value in pairs}
    return Part(str(path), ParquetFile(str(path)).schema, in_path)


class Stream:
    def __init__(self, name: str, parts: list[Part], notes: tuple[Message, ...] = ()) -> None:
        self.name, self.notes, self.columns = name, notes, parts[0].columns
        self._parts = parts
        if any(len(set(part.columns)) < len(part.columns) for part in parts):
            raise InputError(f"“{name}” has two columns of the same name. Give each a name of its own.")

    @cached_property
    def defined(self) -> dict[str, Mark]:
        index = pandas_index(self._parts[0].schema)
        return index_roles(index, self.columns, lambda column: self.profile(column, ()))

    def head(self, rows: int | None) -> pa.Table:
        tables: list[pa.Table] = []
        with refusing_damage(self.name):
            for piece in self._batches(self.columns, rows or PIECE_ROWS):
                tables.append(pa.table([Column(values).raw() for values in piece], self.columns))
                check_size(sum(table.nbytes for table in tables), self.name)
                if rows:
                    break
            return pa.concat_tables(tables, promote_options="permissive") if tables else pa.table({})

    def group(self, columns: Sequence[str]) -> tuple[list[pa.ChunkedArray], Array]:
        groups = self._groups(columns, MAX_CELLS // 20)
        # Counting so many takes far more time and memory than seeing that they are too many.
        if len(groups) > MAX_CELLS // 20 and (
            self._has_too_many(columns) or len(groups := self._groups(columns, MAX_CELLS)) > MAX_CELLS
        ):
            raise TooLargeError(
                f"{quoted(columns)} have more than the limit of {MAX_CELLS:,} combinations of labels.",
                "If one of them is no labeling, set {truth} and {candidates}.",
            )
        return groups.columns[:-1], groups["rows"].to_numpy()

    def profile(self, column: str, missing: tuple[str, ...]) -> Profile:
        """Exact, unless there are very many labels: then it describes the rows up to that point."""
        stored = (part.schema.field(column) for part in self._parts if column in part.schema.names)
        if any(pa.types.is_nested(field.type) for field in stored):
            return LISTS
        groups = self._groups([column], PROFILED_LABELS)
        if len(groups) > PROFILED_LABELS:
            filled = groups.drop_null()["rows"].to_numpy()
            first = Column(groups[0][:1000]).tally(missing)
            return first._replace(filled=int(filled.sum()), distinct=len(filled))
        return Column(groups[0]).tally(missing, groups["rows"].to_numpy())

    def _groups(self, columns: Sequence[str], most: int) -> pa.Table:
        """Count until the end, or until there are more than `most` combinations."""
        keys = [f"key{position}" for position in range(len(columns))]
        parts: list[pa.Table] = []
        with refusing_damage(self.name):
            for piece in self._batches(columns):
                groups = (
                    pa.table(piece, keys).group_by(keys, use_threads=False).aggregate([([], "count_all")])
                )
                self._check_spelled_out(groups, parts)
                parts.append(
                    pa.table(
                        [*(groupable(groups[key]) for key in keys), groups["count_all"]], [*keys, "rows"]
                    )
                )
                if sum(map(len, parts[1:])) > min(most, max(PIECE_ROWS, len(parts[0]))):
                    parts = [_merge(parts, keys)]
                if len(parts[0]) > most:
                    break
            return _merge(
                parts or [pa.table([pa.array([], pa.int64())] * (len(keys) + 1), [*keys, "rows"])], keys
            )

    def _has_too_many(self, columns: Sequence[str]) -> bool:
        """Sure if true, since there are at least as many combinations as hashes of them."""
        seen, found = np.zeros(8 * MAX_CELLS, bool), 0
        with refusing_damage(self.name):
            for piece in self._batches(columns):
                hashes = reduce(
                    lambda first, second: first * np.uint64(1_000_003) + second, map(_hashes, piece)
                )
                slots = pd.unique((hashes % np.uint64(len(seen))).astype(np.intp))
                found += int(np.count_nonzero(~seen[slots]))
                seen[slots] = True
                if found > MAX_CELLS:
                    return True
        return False

    def _check_spelled_out(self, groups: pa.Table, held: list[pa.Table]) -> None:
        """Each combination is about to get its own copy of its labels."""
        size = sum(table.nbytes for table in held)
        for chunk in (chunk for column in groups.columns for chunk in column.chunks):
            if pa.types.is_dictionary(chunk.type):
                size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py()
        if size > MAX_LABEL_BYTES:
            raise TooLargeError(
                f"The combinations of labels in “{self.name}” take more than the limit of "
                f"{MAX_LABEL_BYTES // 10**6:,} MB.",
                "Shorten the labels, or if a column is no labeling, set {truth} and {candidates}.",
            )

    def pieces(self, columns: Sequence[str]) -> Iterator[Piece]:
        return map(Piece, self._batches(columns))

    def _batches(self, columns: Sequence[str], rows: int = 0) -> Iterator[list[pa.Array]]:
        """Arrow's own scanner reads ahead without a bound, so each file is read directly."""
        for part in self._parts:
            stored = [column for column in columns if column in part.schema.names]
            for batch in ParquetFile(part.path).batches(rows or PIECE_ROWS, stored):
                batch.validate(full=True)
                yield [
                    _plain_enough(batch[name])
                    if name in stored
                    else _constant(part.in_path.get(name), len(batch))
                    for name in columns
                ]


def _hashes(values: pa.Array) -> Array:
    """Alike for a number in any type, since each part has its own."""
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        return pd.util.hash_array(np.asarray(values, float))
    column = Column(values)
    if column.holds_integers:
        return pd.util.hash_array(column.numbers())
    labels = column.labels()
    return np.append(pd.util.hash_array(labels.names, categorize=False), np.uint64(0))[labels.codes]


def _constant(value: str | None, rows: int) -> pa.Array:
    return pa.repeat(pa.scalar(value, pa.string()), rows)


def _plain_enough(values: pa.Array) -> pa.Array | pa.ChunkedArray:
    return values if pa.types.is_dictionary(values.type) else groupable(pa.chunked_array([values]))


def _of_one_kind(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Each part has its own types: floats for integers with a gap, and any type at all where it is empty."""
    kinds = {column.type for column in columns if column.null_count < len(column)}
    numbers = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    if len(kinds) > 1 and not numbers:
        return [column.cast(pa.large_string()) for column in columns]
    kind = next(iter(kinds), pa.string())
    return [column if column.null_count < len(column) else pa.nulls(len(column), kind) for column in columns]


def _merge(tables: list[pa.Table], keys: list[str]) -> pa.Table:
    for position, key in enumerate(keys):
        columns = _of_one_kind([table[key] for table in tables])
        tables = [
            table.set_column(position, key, column) for table, column in zip(tables, columns, strict=True)
        ]
    together = pa.concat_tables(tables, promote_options="permissive")
    sums = together.group_by(keys, use_threads=False).aggregate([("rows", "sum")])
    return sums.select([*keys, "rows_sum"]).rename_columns([*keys, "rows"])
