"""One Parquet file, read so that a repeated label is held once."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.reading import names
from cvicore.reading.formats.damage import damaged
from cvicore.reading.formats.roles import Role, is_named_as_labels
from cvicore.reading.frames import from_arrow
from cvicore.reading.options import check_size, check_width
from cvicore.reading.table import LISTS, Profile, RawTable

PARQUET = b"PAR1"
BATCH_BYTES = 2**26
FEW_ROWS = 256
LONGEST_ID = 100


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise damaged(name, "Parquet", error) from error


class ParquetFile:
    def __init__(self, source: str | pa.Buffer) -> None:
        import pyarrow.parquet as pq

        self._source = source
        with pq.ParquetFile(source) as file:
            self._metadata, self.schema = file.metadata, file.schema_arrow
        self._leaves = list(self._metadata.schema)

    def _chunks(self, leaf: int) -> list[Any]:
        return [
            self._metadata.row_group(group).column(leaf) for group in range(self._metadata.num_row_groups)
        ]

    def unpacked_size(self) -> int:
        """About how many bytes the file takes in memory. Repeated values take next to none on disk."""
        return sum(
            max(chunk.total_uncompressed_size, chunk.num_values * max(8, leaf.length))
            for position, leaf in enumerate(self._leaves)
            for chunk in self._chunks(position)
        )

    def batches(self, most_rows: int, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        text = {leaf.path: i for i, leaf in enumerate(self._leaves) if leaf.physical_type == "BYTE_ARRAY"}
        # Arrow cannot read delta-encoded text into a dictionary, and nothing tells how long it turns out.
        delta = {
            path
            for path, leaf in text.items()
            if any(way.startswith("DELTA") for chunk in self._chunks(leaf) for way in chunk.encodings)
        }
        encoded = text.keys() - delta
        encoded -= {
            title for title in columns or self.schema.names if title in encoded and self._is_ids(title)
        }
        fitting = BATCH_BYTES * self._metadata.num_rows // max(1, self.unpacked_size())
        rows = max(1, min(most_rows, fitting, FEW_ROWS if delta else most_rows))
        with self._open(encoded) as file:
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(rows, [group], columns):
                    batch.validate(full=True)
                    for position, title in enumerate(batch.schema.names):
                        if title in delta:
                            batch = batch.set_column(position, title, batch[position].dictionary_encode())
                    yield batch

    def _is_ids(self, column: str) -> bool:
        """Short texts that all differ gain nothing from a dictionary, which is slow to build."""
        with self._open({column}) as file:
            for group in range(file.num_row_groups):
                for batch in islice(file.iter_batches(FEW_ROWS, [group], [column]), 1):
                    start = batch[0]  # It comes with the whole of its group's dictionary.
                    if not pa.types.is_dictionary(start.type) or len(start.indices.unique()) < FEW_ROWS:
                        return False
                    if pc.max(pc.binary_length(start.dictionary)).as_py() > LONGEST_ID:
                        return False
        return True

    def _open(self, encoded: set[str]) -> Any:
        import pyarrow.parquet as pq

        return pq.ParquetFile(
            self._source,
            metadata=self._metadata,
            read_dictionary=list(encoded),
            buffer_size=2**20,
            pre_buffer=False,
        )


def read_parquet(name: str, data: bytes) -> RawTable:
    with refusing_damage(name):
        file = ParquetFile(pa.py_buffer(data))
        check_width(len(file.schema), name)
        check_size(file.unpacked_size(), name)
        batches, size = [], 0
        for batch in file.batches(2**31):
            batches.append(batch)
            check_size(size := size + batch.nbytes, name)
        cells = pa.Table.from_batches(batches) if batches else pa.table({})
    index = pandas_index(file.schema)
    for level in _index_levels(file.schema):
        if (numbers := _named_range(level, len(cells))) is not None and level[
            "name"
        ] not in cells.column_names:
            cells, index = cells.add_column(0, level["name"], numbers), [level["name"]]
    table = from_arrow(cells, name)
    return replace(
        table, defined=index_roles(index, list(table.columns), lambda title: table.columns[title].profile(()))
    )


def pandas_index(schema: pa.Schema) -> list[str]:
    """The columns in which pandas stored its index."""
    return [level for level in _index_levels(schema) if isinstance(level, str)]


def is_unnamed(level: str) -> bool:
    """As in `__index_level_0__` and Dask's `__null_dask_index__`."""
    return level.startswith("__")


def _index_levels(schema: pa.Schema) -> list[Any]:
    with suppress(ValueError, LookupError, TypeError):
        return list(json.loads(schema.metadata[b"pandas"])["index_columns"])
    return []


def _named_range(level: Any, rows: int) -> pa.Array | None:
    """pandas stores ids that count up evenly as no column, but as their start and step."""
    with suppress(LookupError, TypeError, OverflowError, ValueError):
        if (
            isinstance(level["name"], str)
            and len(range(level["start"], level["stop"], level["step"])) == rows
        ):
            return pa.array(level["start"] + level["step"] * np.arange(rows))
    return None


def index_roles(index: list[str], columns: list[str], profile: Callable[[str], Profile]) -> dict[str, Role]:
    """The index is the id if it tells the rows apart, unless it only numbers rows that have a real id."""
    levels = [level for level in index if level in columns and not is_named_as_labels(level)]
    roles: dict[str, Role] = dict.fromkeys(levels, "other")
    for level in levels:
        own = profile(level)
        row_numbers = is_unnamed(level) and own.numeric
        others = (title for title in columns if title != level and not is_named_as_labels(title))
        if own.distinct == own.filled and not (
            row_numbers and any(_is_id(title, profile) for title in others)
        ):
            return {**roles, level: "id"}
    return roles


def _is_id(title: str, profile: Callable[[str], Profile]) -> bool:
    column = profile(title)
    return column.one_per_row and (names.ID.within(title) or not column.numeric) and column is not LISTS
