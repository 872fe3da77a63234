"""Parquet files and folders of any size, counted a piece at a time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from cvicore.errors import InputError, TooLargeError
from cvicore.formatting import counted
from cvicore.labels import Array
from cvicore.reading.formats.files import PARQUET, damaged, unpacked_size
from cvicore.reading.options import option, quoted
from cvicore.reading.table import LISTS, Column, Profile, groupable

STREAMED_PAST = 250 * 10**6
PIECE_ROWS = 2**19
PROFILED_LABELS = 500_000
MAX_CELLS = 20 * 10**6


def as_stream(source: Any) -> "Stream | None":
    """The source as a stream, if it is a folder or a large Parquet file."""
    path = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if not isinstance(path, str | os.PathLike):
        return None
    name, path = os.fspath(path), Path(path).expanduser()
    try:
        if os.path.isdir(path):  # noqa: PTH112  Unlike Path.is_dir, it never raises.
            return _folder(name, path)
        if _is_parquet(path) and unpacked_size(pq.read_metadata(path)) > STREAMED_PAST:
            return Stream(name, ds.dataset(path, format="parquet"))
    except (pa.ArrowException, OSError) as error:
        raise damaged(name, "Parquet", error) from error
    return None


def _is_parquet(path: Path) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):  # noqa: PTH113
        return False
    with path.open("rb") as file:
        return file.read(len(PARQUET)) == PARQUET


def _folder(name: str, folder: Path) -> "Stream":
    # Engines keep their own records beside the data, under names that start with . or _.
    files = sorted(
        path
        for path in folder.absolute().rglob("*")
        if path.is_file() and not any(part[0] in "._" for part in path.relative_to(folder.absolute()).parts)
    )
    parts = [str(path) for path in files if path.suffix == ".parquet" or _is_parquet(path)]
    if not parts:
        raise InputError(f"The folder “{name}” holds no Parquet files. Name the files to read one by one.")
    dataset = ds.dataset(
        parts, format="parquet", partitioning="hive", partition_base_dir=str(folder.absolute())
    )
    first, *others = dataset.get_fragments()
    for other in others:
        if differing := set(first.physical_schema.names) ^ set(other.physical_schema.names):
            raise InputError(
                f"The files in “{name}” do not all have {quoted(sorted(differing))}. A folder is read as the "
                "parts of one table. To join files side by side, name them one by one."
            )
    ignored = len(files) - len(parts)
    return Stream(
        name, dataset, (f"In “{name}”, ignored {counted(ignored, 'file')} in other formats.",) * bool(ignored)
    )


class Stream:
    def __init__(self, name: str, dataset: ds.Dataset, notes: tuple[str, ...] = ()) -> None:
        self.name, self.notes, self.columns = name, notes, dataset.schema.names
        self._dataset = dataset

    def group(self, columns: Sequence[str]) -> tuple[list[pa.ChunkedArray], Array]:
        groups = self._groups(columns, MAX_CELLS)
        if len(groups) > MAX_CELLS:
            raise TooLargeError(
                f"{quoted(columns)} have more than the limit of {MAX_CELLS:,} combinations of labels. "
                f"If one of them is no labeling, set {option('truth')} and {option('candidates')}."
            )
        return groups.columns[:-1], groups["rows"].to_numpy()

    def profile(self, column: str, missing: tuple[str, ...]) -> Profile:
        """Exact, unless there are very many labels: then it describes the rows up to that point."""
        if pa.types.is_nested(self._dataset.schema.field(column).type):
            return LISTS
        groups = self._groups([column], PROFILED_LABELS)
        if len(groups) > PROFILED_LABELS:
            filled = groups.drop_null()["rows"].to_numpy()
            return replace(
                Column(groups[0][:1000]).tally(missing), filled=int(filled.sum()), distinct=len(filled)
            )
        return Column(groups[0]).tally(missing, groups["rows"].to_numpy())

    def _groups(self, columns: Sequence[str], most: int) -> pa.Table:
        """Count until the end, or until there are more than `most` combinations."""
        keys = [f"key{position}" for position in range(len(columns))]
        parts: list[pa.Table] = []
        try:
            for piece in self._pieces(columns):
                groups = (
                    pa.table(piece, keys).group_by(keys, use_threads=False).aggregate([([], "count_all")])
                )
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
        except (pa.ArrowException, OSError) as error:
            raise damaged(self.name, "Parquet", error) from error

    def _pieces(self, columns: Sequence[str]) -> Iterator[list[pa.Array]]:
        """Arrow's own scanner reads ahead without a bound, so each file is read directly."""
        for fragment in self._dataset.get_fragments():
            in_path = ds.get_partition_keys(fragment.partition_expression)
            stored = [column for column in columns if column in fragment.physical_schema.names]
            text = [
                name
                for name in stored
                if fragment.physical_schema.field(name).type in (pa.string(), pa.large_string())
            ]
            with pq.ParquetFile(
                fragment.path, read_dictionary=text, buffer_size=2**20, pre_buffer=False
            ) as file:
                for batch in file.iter_batches(PIECE_ROWS, columns=stored):
                    yield [
                        _plain_enough(batch[name])
                        if name in stored
                        else self._constant(name, in_path.get(name), len(batch))
                        for name in columns
                    ]

    def _constant(self, column: str, value: Any, rows: int) -> pa.Array:
        return pa.repeat(pa.scalar(value, self._dataset.schema.field(column).type), rows)


def _plain_enough(values: pa.Array) -> pa.Array | pa.ChunkedArray:
    return values if pa.types.is_dictionary(values.type) else groupable(pa.chunked_array([values]))


def _merge(tables: list[pa.Table], keys: list[str]) -> pa.Table:
    # One part may hold as floats, because of a gap, what another holds as integers.
    together = pa.concat_tables(tables, promote_options="permissive")
    sums = together.group_by(keys, use_threads=False).aggregate([("rows", "sum")])
    return sums.select([*keys, "rows_sum"]).rename_columns([*keys, "rows"])
