"""One Parquet file, read so that a repeated label is held once."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.reading.formats.refusals import damaged
from cvicore.reading.frames import from_arrow
from cvicore.reading.limits import check_size, check_width
from cvicore.reading.names import is_named_as_labels
from cvicore.reading.table import Mark, Profile, RawTable

PARQUET = b"PAR1"
BATCH_BYTES = 2**26
FEW_ROWS = 256
LONGEST_ID = 100
TEXT = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise damaged(name, "Parquet", error) from error


class ParquetFile:
    def __init__(self, source: str | pa.Buffer) -> None:
        self._source, self._plain = source, _open(source, [])
        self.schema = self._plain.schema_arrow

    @cached_property
    def unpacked_size(self) -> int:
        """About how many bytes the file takes in memory. Repeated values take next to none on disk."""
        # The columns' own metadata would say more, but pyarrow aborts the process where that is damaged.
        metadata = self._plain.metadata
        stored = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        return max(stored, metadata.num_rows * sum(max(8, leaf.length) for leaf in metadata.schema))

    def batches(self, most_rows: int, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        fields = [self.schema[i] for column in columns for i in self.schema.get_all_field_indices(column)]
        text = [field.name for field in fields if field.type in TEXT]
        encoded = [column for column in text if not self._is_ids(column)]
        file = (
            self._plain if not encoded else self._encoded if encoded == text else _open(self._source, encoded)
        )
        fitting = BATCH_BYTES * file.metadata.num_rows // max(1, self.unpacked_size)
        lists = any(pa.types.is_nested(field.type) for field in fields)
        rows = max(1, min(most_rows, FEW_ROWS if lists else fitting))
        for group in range(file.num_row_groups):
            done = 0
            try:
                for batch in file.iter_batches(rows, [group], columns):
                    done += len(batch)
                    yield batch
            except OSError:  # Arrow cannot read delta-encoded text into a dictionary.
                for batch in self._plain.iter_batches(FEW_ROWS, [group], columns):
                    yield _with_dictionaries(batch[min(done, len(batch)) :], encoded)
                    done = max(0, done - len(batch))

    @cached_property
    def _encoded(self) -> Any:
        return _open(self._source, [field.name for field in self.schema if field.type in TEXT])

    def _is_ids(self, column: str) -> bool:
        """Short texts that all differ gain nothing from a dictionary, which is slow to build."""
        file = self._encoded
        with suppress(OSError):
            groups = (file.iter_batches(FEW_ROWS, [group], [column]) for group in range(file.num_row_groups))
            # A group's first rows come with the whole of its dictionary.
            return all(_are_short_and_distinct(batch[0]) for group in groups for batch in islice(group, 1))
        return False


def _open(source: str | pa.Buffer, as_dictionaries: list[str]) -> Any:
    import pyarrow.parquet as pq

    return pq.ParquetFile(source, read_dictionary=as_dictionaries, buffer_size=2**20, pre_buffer=False)


def _are_short_and_distinct(text: pa.Array) -> bool:
    if not pa.types.is_dictionary(text.type) or text.null_count or len(text.indices.unique()) < len(text):
        return False
    return not pc.greater(pc.binary_length(text.dictionary), LONGEST_ID).true_count


def _with_dictionaries(batch: pa.RecordBatch, text: list[str]) -> pa.RecordBatch:
    for position, title in enumerate(batch.schema.names):
        if title in text:
            batch = batch.set_column(position, title, batch[position].cast(pa.string()).dictionary_encode())
    return batch


def _read_columns(name: str, file: ParquetFile) -> pa.Table:
    """One at a time, since each has its own size of batch."""
    columns, titles, size = list[pa.ChunkedArray](), list[str](), 0
    for title in dict.fromkeys(file.schema.names):
        batches: list[pa.RecordBatch] = []
        for batch in file.batches(2**31, [title]):
            batch.validate(full=True)
            batches.append(batch.cast(batches[0].schema) if batches else batch)
            check_size(size := size + batch.nbytes, name)
        if batches:
            table = pa.Table.from_batches(batches)
            columns += table.columns
            titles += table.column_names
    return pa.table(columns, titles)


def read_parquet(name: str, data: bytes) -> RawTable:
    with refusing_damage(name):
        file = ParquetFile(pa.py_buffer(data))
        check_width(len(file.schema), name)
        check_size(file.unpacked_size, name)
        cells = _read_columns(name, file)
    index, numbers = pandas_index(file.schema), _range_index(file.schema, len(cells))
    if numbers is not None and numbers.name and numbers.name not in cells.column_names:
        cells, index = cells.add_column(0, numbers.name, pa.array(numbers)), [numbers.name]
    table = replace(from_arrow(cells, name), index=numbers)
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


def _range_index(schema: pa.Schema, rows: int) -> pd.Index | None:
    """pandas stores an index that counts up evenly as no column, but as its start and step."""
    with suppress(LookupError, TypeError, OverflowError, ValueError):
        level = _index_levels(schema)[0]
        name = level["name"] if isinstance(level["name"], str) else None
        numbers = pd.RangeIndex(level["start"], level["stop"], level["step"], name=name)
        return numbers if len(numbers) == rows else None
    return None


def index_roles(index: list[str], columns: list[str], profile: Callable[[str], Profile]) -> dict[str, Mark]:
    """The index is the id if it tells the rows apart."""
    levels = [level for level in index if level in columns and not is_named_as_labels(level)]
    return {level: "id" if profile(level).is_unique else "other" for level in levels}
