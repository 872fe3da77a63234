"""Polars, DuckDB, Dask and PySpark frames, counted by their own engine through Narwhals."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
from narwhals.dtypes import DType

from cvicore.errors import InputError
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading.counted_table import Piece
from cvicore.reading.frames import NAME
from cvicore.reading.table import LISTS, Mark, Profile
from cvicore.reading.values import NUMBER, as_numbers

_PIECE_ROWS = 2**17


def _pieces_of_spark(frame: Any) -> Iterator[Piece]:
    rows = frame.toLocalIterator()
    for piece in iter(lambda: list(islice(rows, _PIECE_ROWS)), []):
        yield Piece([pa.array(column) for column in zip(*piece, strict=True)])


def _pieces_of_dask(frame: Any) -> Iterator[Piece]:
    for partition in frame.partitions:
        rows = partition.compute()
        yield Piece(pa.Table.from_pandas(rows, preserve_index=False).columns, rows.index)


# Narwhals collects only whole frames.
_PIECES: dict[str, Callable[[Any], Iterator[Piece]]] = {
    "polars": lambda frame: (
        Piece(batch.to_arrow().columns) for batch in frame.collect_batches(chunk_size=_PIECE_ROWS)
    ),
    "duckdb": lambda frame: (Piece(batch.columns) for batch in pa.RecordBatchReader.from_stream(frame)),
    "dask": _pieces_of_dask,
    "pyspark": _pieces_of_spark,
}


def counted_by_its_engine(source: Any, renamed: Callable[[Any, list[str]], Any]) -> "Engine":
    frame = nw.from_native(source, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise InputError(f"Cannot read labelings from this {type(source).__name__}. Give a whole frame.")
    columns = frame.collect_schema().names()
    frame = nw.from_native(renamed(source, [f"column{position}" for position in range(len(columns))])).lazy()
    # Arrow has no integers this wide.
    wide = [name for name, kind in frame.collect_schema().items() if kind in (nw.Int128, nw.UInt128)]
    return Engine(frame.with_columns(nw.col(wide).cast(nw.String)) if wide else frame, columns)


class Engine:
    name = NAME
    notes: tuple[Message, ...] = ()

    def __init__(self, frame: nw.LazyFrame[Any], columns: list[str]) -> None:
        self.columns = columns
        self.defined: dict[str, Mark] = {
            name: "other" for name in columns if str(name).startswith("__index_level_")
        }
        self._frame = frame
        self._schema = frame.collect_schema()
        self._in_engine = dict(zip(columns, self._schema, strict=True))

    def head(self, rows: int | None) -> pa.Table:
        frame = self._frame if rows is None else self._frame.head(rows)
        # Dask's index comes along as a further column.
        table = frame.collect(backend="pyarrow").to_native().select(self._schema.names())
        return table.rename_columns([*map(str, self.columns)])

    def group(self, columns: Sequence[str]) -> tuple[list[pa.ChunkedArray], Array]:
        groups = self._groups(columns).collect(backend="pyarrow").to_native()
        return groups.columns[:-1], groups["rows"].to_numpy().astype(np.int64)

    def pieces(self, columns: Sequence[str]) -> Iterator[Piece]:
        frame = self._frame.select(self._in_engine[column] for column in columns).to_native()
        package = type(frame).__module__.partition(".")[0].lstrip("_")
        return (piece for piece in _PIECES[package](frame) if len(piece.columns[0]))

    def profile(self, column: str, missing: tuple[str, ...]) -> Profile:
        kind = self._schema[self._in_engine[column]]
        return LISTS if kind.is_nested() else _summarise(self._groups([column]), kind, missing)

    def _groups(self, columns: Sequence[str]) -> nw.LazyFrame[Any]:
        keys = {f"key{position}": nw.col(self._in_engine[column]) for position, column in enumerate(columns)}
        return self._frame.select(**keys).group_by(*keys).agg(rows=nw.len())


def _summarise(groups: nw.LazyFrame[Any], kind: DType, missing: tuple[str, ...]) -> Profile:
    """A column's profile from its groups, in one query that returns one row."""
    value, number = nw.col("key0"), nw.col("number")
    groups = groups.filter(~value.is_null())
    if not kind.is_numeric() and kind not in (nw.String, nw.Categorical, nw.Enum):
        sizes = _one_row(groups.select(filled=nw.col("rows").sum(), distinct=nw.len()))
        return Profile(
            int(sizes["filled"] or 0), sizes["distinct"], only_label="" if sizes["distinct"] == 1 else None
        )
    if kind.is_numeric():
        groups = groups.with_columns(number=value.cast(nw.Float64)).filter(~number.is_nan())
    else:
        groups = groups.with_columns(value.cast(nw.String).str.strip_chars())
        groups = groups.filter(~value.is_in(["", *missing]))
        groups = groups.with_columns(number=nw.when(value.str.contains(NUMBER)).then(value))
        plain = number.str.replace_all(",", ".").str.replace_all("−", "-")
        groups = groups.with_columns(plain.cast(nw.Float64))
    codes = [float(code) for code in as_numbers(list(missing)) if not np.isnan(code)]
    if codes:
        groups = groups.filter(number.is_null() | ~number.is_in(codes))
    summary = groups.with_columns(fraction=(number - number.round(0)).abs()).select(
        filled=nw.col("rows").sum(),
        distinct=nw.len(),
        numbers=number.count(),
        fraction=nw.col("fraction").max(),
        low=number.min(),
        high=number.max(),
        first=value.min(),
    )
    found = _one_row(summary)
    filled, distinct = int(found["filled"] or 0), int(found["distinct"] or 0)
    only_label = str(found["first"]) if distinct == 1 else None
    if not filled or found["numbers"] < distinct:
        return Profile(filled, distinct, only_label=only_label)
    fractional = bool(found["fraction"]) and found["fraction"] > 0
    return Profile(filled, distinct, True, not fractional, found["low"], found["high"], only_label)


def _one_row(frame: nw.LazyFrame[Any]) -> dict[str, Any]:
    return frame.collect(backend="pyarrow").to_native().to_pylist()[0]
