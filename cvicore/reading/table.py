"""Parsed input before any column has a role."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.labelings.dataset import RunName
from cvicore.labels import NO_LABEL, Array, Labeling, blocks, only_used, without
from cvicore.messages import Message
from cvicore.reading.layout import FileFormat
from cvicore.reading.values import (
    as_labels,
    as_numbers,
    as_strings,
    as_text,
    integers_as_text,
    is_among,
    numbers_among,
    plain_integers,
    without_zero_decimals,
)

SAMPLED_PAST = 200_000
_FIRST_ROWS = 512
_BITS = 31  # Of an int32, without its sign.

Mark = Literal["id", "labeling", "truth", "stable ids", "other"]
"""What a file's format says of a column. A labeling may be the truth or a candidate."""


class Profile(NamedTuple):
    """What a proposal knows of a column's values. Any engine can work this out without handing over rows."""

    filled: int
    distinct: int
    numeric: bool = False
    whole: bool = False
    low: float = math.nan
    high: float = math.nan
    only_label: str | None = None
    holds_lists: bool = False

    @property
    def is_unique(self) -> bool:
        return self.filled > 1 and self.distinct == self.filled

    @property
    def is_fractional(self) -> bool:
        return self.numeric and not self.whole


# A column of lists, such as embeddings, is not worth comparing cell by cell.
LISTS = Profile(filled=2, distinct=2, holds_lists=True)


def describe(text: pa.Array, filled: int, distinct: int) -> Profile:
    """The profile of a column that holds these labels."""
    only_label = text[0].as_py() if distinct == 1 else None
    words_first = len(text) > 100 and np.isnan(as_numbers(text[:100])).any()
    if not len(text) or words_first or np.isnan(numbers := as_numbers(text)).any():
        return Profile(filled, distinct, only_label=only_label)
    is_whole = bool((numbers == np.floor(numbers)).all())
    return Profile(filled, distinct, True, is_whole, numbers.min(), numbers.max(), only_label)


class Column:
    """One column's values. They are hashed once, and only if needed: a file's ids rarely are."""

    overlaps = False
    shares: Array | None = None
    parts: Sequence[str] = ()
    """The columns that it was made of, if several."""
    unmatched: Sequence[Message] = ()
    """On the ids in it that no row has."""

    def __init__(self, values: pa.Array | pa.ChunkedArray | Array) -> None:
        """Signed integers may come as a numpy array."""
        self._given, self._length = values, len(values)
        self.holds_lists = not isinstance(values, np.ndarray) and pa.types.is_nested(values.type)
        self._labels: dict[tuple[str, ...] | bytes, Labeling] = {}
        self._profiles: dict[tuple[str, ...], Profile] = {}

    @classmethod
    def of_block(cls, block: Array) -> Iterator["Column"]:
        """From a row of signed integers for each. Short ones are ranked far quicker together."""
        for numbers, ranks in zip(block, _ranked(block), strict=True):
            column = cls(numbers)
            column._integers = ranks
            yield column

    def __len__(self) -> int:
        return self._length

    @property
    def holds_text(self) -> bool:
        if isinstance(self._given, np.ndarray):
            return False
        kind = self._given.type
        return getattr(kind, "value_type", kind) in (pa.string(), pa.large_string(), pa.string_view())

    @property
    def is_boolean(self) -> bool:
        if not self.holds_text or self.holds_lists:
            return getattr(self._given, "type", None) == pa.bool_()
        return {str(text).lower() for text in self.values[:20].to_pylist()} <= {"true", "false"}

    def sample(self, rows: Array) -> "Column":
        """These rows, without hashing the others."""
        return Column(groupable(self.values.take(rows)))

    @property
    def values(self) -> pa.ChunkedArray:
        return self._given if isinstance(self._given, pa.ChunkedArray) else pa.chunked_array([self._given])

    @cached_property
    def _integers(self) -> Labeling | None:
        """The labels as sorted numbers, if all are plain integers. Most are, and then need no cleaning."""
        numbers = self._given
        if not isinstance(numbers, np.ndarray) and not numbers.null_count:
            if pa.types.is_signed_integer(numbers.type):
                numbers = numbers.to_numpy()
            elif pa.types.is_string(numbers.type):
                parsed = plain_integers(numbers)
                numbers = numbers if parsed is None else parsed
        if isinstance(numbers, np.ndarray) and len(numbers):
            return next(_ranked(numbers[None]))
        encoded = self._dictionary
        is_text = pa.types.is_string(encoded.type.value_type)
        spelled = plain_integers(encoded.dictionary if is_text else as_text(encoded.dictionary))
        if spelled is None:
            return None
        ranks = next(_ranked(spelled[None])) if len(spelled) else Labeling(spelled.astype(np.int32), spelled)
        return only_used(Labeling(_spread(ranks.codes, NO_LABEL, _positions(encoded)), ranks.names))

    @property
    def holds_integers(self) -> bool:
        return self._integers is not None

    @property
    def holds_distinct_integers(self) -> bool:
        return self._integers is not None and len(self._integers.names) == len(self)

    @cached_property
    def _dictionary(self) -> pa.DictionaryArray:
        values = self.values
        if not pa.types.is_dictionary(values.type) or pa.types.is_string_view(values.type.value_type):
            values = groupable(values).dictionary_encode()
        if values.type.index_type != pa.int32():
            values = values.cast(pa.dictionary(pa.int32(), values.type.value_type))
        self._given = values.combine_chunks()  # The same values in less memory.
        if len(self) > SAMPLED_PAST:
            narrowest = pa.from_numpy_dtype(np.min_scalar_type(-1 - len(self._given.dictionary)))
            self._given = self._given.cast(pa.dictionary(narrowest, values.type.value_type))
            del values
            pa.default_memory_pool().release_unused()  # numpy cannot reuse what Arrow keeps.
        return self._given

    @cached_property
    def _encoded(self) -> tuple[Array, pa.Array]:
        """Each row's position, or NO_LABEL, among the values that occur."""
        encoded = self._dictionary
        used = only_used(Labeling(_positions(encoded), np.arange(len(encoded.dictionary))))
        is_whole = len(used.names) == len(encoded.dictionary)
        return used.codes, encoded.dictionary if is_whole else encoded.dictionary.take(used.names)

    def _spread(self, per_value: Array, absent: Any) -> Array:
        return _spread(per_value, absent, self._encoded[0])

    def text(self) -> Array:
        """Each row's trimmed text, empty where there is none."""
        return self._spread(self.spellings.to_numpy(zero_copy_only=False), "")

    @cached_property
    def spellings(self) -> pa.Array:
        """The text of the values that occur, missing ones too."""
        return as_text(self._encoded[1])

    def labels(self, missing: tuple[str, ...] = ()) -> Labeling:
        if missing not in self._labels:
            self._labels[missing] = self._cleaned(missing)
        return self._labels[missing]

    def _cleaned(self, missing: tuple[str, ...]) -> Labeling:
        if self._integers is None:
            # Ordering many texts is slow, and most lists of missing labels leave the same ones.
            absent = is_among(self.spellings, missing).tobytes()
            if absent not in self._labels:
                labels = as_labels(self.spellings, missing)
                is_complete = not (labels.blanks or self.values.null_count)
                self._labels[absent] = Labeling(
                    self._spread(labels.codes, NO_LABEL), labels.names, is_complete
                )
            return self._labels[absent]
        labels = self._integers_without(missing)
        key = () if labels is self._integers else missing
        if key not in self._labels:
            self._labels[key] = Labeling(labels.codes, integers_as_text(labels.names), labels.is_complete)
        return self._labels[key]

    def _integers_without(self, missing: tuple[str, ...]) -> Labeling:
        assert self._integers
        numbers, codes = self._integers.names, numbers_among(missing)
        if codes and len(numbers) and numbers.item(0) <= max(codes):
            return without(self._integers, np.isin(numbers, codes))
        return self._integers

    def ids(self) -> pd.Index:
        """Each row's text, without the cost of hashing or of a Python object for each."""
        text = without_zero_decimals(as_text(self.raw().combine_chunks()))
        return pd.Index(pd.arrays.ArrowExtensionArray(text))

    def raw(self) -> pa.ChunkedArray:
        return groupable(self.values)

    def as_index(self) -> pd.Index:
        """Each row's value, to join on. So numbers stay numbers unless they came as text, and text is not trimmed."""
        values = self.raw()
        if self.is_typed_as_integers or pa.types.is_floating(values.type):
            return pd.Index(values.to_numpy())
        if pa.types.is_signed_integer(values.type):  # With blanks. Floats would round the long ones.
            return pd.Index(values.cast(pa.int64()).to_pandas(types_mapper=lambda _: pd.Int64Dtype()))
        text = values.fill_null("") if self.holds_text else as_text(values.combine_chunks())
        return pd.Index(text.to_pandas())

    @property
    def is_typed_as_integers(self) -> bool:
        kind = self.values.type
        return pa.types.is_integer(getattr(kind, "value_type", kind)) and not self.values.null_count

    def numbers(self) -> Array:
        """Each row's number, or NaN."""
        if pa.types.is_floating(self.values.type):
            return self.values.cast(pa.float64()).to_numpy()
        if self.is_boolean:
            return self._spread(pc.equal(pc.utf8_lower(self.spellings), "true").to_numpy(False) * 1.0, np.nan)
        return self._spread(as_numbers(self.spellings), np.nan)

    def take(self, rows: Array) -> "Column":
        """These rows, with an empty cell for each -1."""
        if not self.holds_lists and self._integers and len(rows) and rows.min() >= 0:
            codes = self._integers.codes[rows]
            if codes.min() != NO_LABEL:
                return Column(self._integers.names[codes])
        values = self.values if self.holds_lists else self._dictionary
        return Column(values.take(pa.array(rows, mask=rows < 0)))

    def with_blanks_alone(self, missing: tuple[str, ...]) -> "Column":
        """With a label of its own for each row that has none."""
        labels = self.labels(missing)
        text = np.append(labels.names, "")[labels.codes]
        text[labels.codes == NO_LABEL] = [
            f"(row {row + 1})" for row in np.flatnonzero(labels.codes == NO_LABEL)
        ]
        return Column(as_strings(text))

    def profile(self, missing: tuple[str, ...]) -> Profile:
        if self.holds_lists:
            return LISTS
        if missing not in self._profiles:
            self._profiles[missing] = self._profile_from_sample(missing) or self.tally(missing)
        return self._profiles[missing]

    def count_ids(self) -> tuple[int, int]:
        """How many cells are filled, and how many of those differ."""
        return self.profile(())[:2]

    def tally(self, missing: tuple[str, ...], repeats: Array | None = None) -> Profile:
        """The exact profile, each row standing for so many `repeats`."""
        integers = self._integers_without(missing) if self._integers and repeats is None else None
        if integers and len(integers.names):
            low, high = integers.names.item(0), integers.names.item(-1)
            filled = len(self) - integers.blanks
            return Profile(
                filled, len(integers.names), True, True, low, high, str(low) if low == high else None
            )
        text = self.spellings
        present = ~is_among(text, ("", *missing))
        labels = (text if present.all() else text.filter(present)).unique()
        if repeats is None and present.all() and not self.values.null_count:
            return describe(labels, len(self), len(labels))
        labelled = self._spread(present, False)
        filled = int(np.count_nonzero(labelled) if repeats is None else repeats[labelled].sum())
        return describe(labels, filled, len(labels))

    def _profile_from_sample(self, missing: tuple[str, ...]) -> Profile | None:
        text = self._sample_if_all_differ if len(self) > SAMPLED_PAST else None
        if text is None or is_among(text, ("", *missing)).any():
            return None
        return describe(text, len(self), len(self))

    @cached_property
    def _sample_if_all_differ(self) -> pa.Array | None:
        """Spare hashing millions of ids: were 1% of n rows repeats, 60√n of them would show about 36."""
        if len(groupable(self.values[:2000]).unique()) < 2000:
            return None
        drawn = np.zeros(len(self), bool)
        drawn[np.random.default_rng(0).integers(len(self), size=60 * math.isqrt(len(self)))] = True
        text = as_text(groupable(self.values.filter(drawn)).unique())
        return text if len(text) == drawn.sum() else None


def _ranked(block: Array) -> Iterator[Labeling]:
    """Each row of integers. Those that lie close together need no sorting: each is its own position."""
    lows, highs = block.min(axis=1), block.max(axis=1)
    shifted = np.subtract(block, lows[:, None], dtype=np.int32, casting="unsafe")
    # A bit for each number in the first rows mostly shows that none is skipped.
    seen = np.bitwise_or.reduce(np.left_shift(1, shifted[:, :_FIRST_ROWS]), axis=1).tolist()
    for numbers, positions, low, high, bits in zip(
        block, shifted, lows.tolist(), highs.tolist(), seen, strict=True
    ):
        if high - low < 2 * len(numbers) and max(-low, high) < 2**30:
            labels = Labeling(positions, np.arange(low, high + 1), is_complete=True)
            yield labels if high - low < _BITS and bits.bit_count() > high - low else only_used(labels)
        else:
            distinct, positions = np.unique(numbers, return_inverse=True)
            yield Labeling(positions.astype(np.int32), distinct, is_complete=True)


def _spread(per_value: Array, absent: Any, positions: Array) -> Array:
    lookup = np.append(per_value, np.array([absent], per_value.dtype))
    spread = np.empty(len(positions), lookup.dtype)
    for block in blocks(len(positions)):
        lookup.take(positions[block], out=spread[block], mode="wrap")
    return spread


def _positions(encoded: pa.DictionaryArray) -> Array:
    return (encoded.indices.fill_null(NO_LABEL) if encoded.null_count else encoded.indices).to_numpy()


def groupable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """The same values in a plain type that Arrow can hash."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        parts = [groupable(pa.chunked_array([part.dictionary])).take(part.indices) for part in values.chunks]
        return pa.chunked_array([part.combine_chunks() for part in parts] or [pa.array([], pa.string())])
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.chunked_array([as_text(values.combine_chunks())])
    if pa.types.is_null(kind) or pa.types.is_string_view(kind):
        return values.cast(pa.large_string())
    return values.cast(pa.float32()) if pa.types.is_float16(kind) else values


@dataclass(frozen=True, eq=False)
class RawTable:
    """Named columns of equal length, and how they were read."""

    name: str
    columns: dict[str, Column]
    notes: tuple[Message, ...] = ()
    header: bool = True
    """Whether the columns have names of their own."""
    format: FileFormat = field(default_factory=FileFormat)
    """What was chosen in parsing it."""
    questions: tuple[Message, ...] = ()
    """Where that choice needs confirming. Each has the word for `file_format` that does so."""
    sheets: tuple[str, ...] = ()
    doubts: tuple[Message, ...] = ()
    defined: Mapping[str, Mark] = field(default_factory=dict)
    listed: bool = False
    """Whether the columns are the entries of a mapping."""
    absent: Mapping[str, Array] = field(default_factory=dict)
    """For a column of a file or a Series that was joined by id, the objects that it had no row for."""
    places: Mapping[str, RunName] = field(default_factory=dict)
    """The runs whose place in a study does not come from their names."""
    index: pd.Index | None = None
    """The index of the frame or of the Series that it came from."""
    is_pandas_frame: bool = False
    is_image: bool = False
    """Whether the rows are the pixels of one picture."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))


def format_question(code: str, text: str, file: str, word: str) -> Message:
    """About how a file was parsed. `word` confirms the choice that was made."""
    return Message(code, text, about=(file,), answers={"Yes": {"file_format": word}})


def is_nameless(name: str) -> bool:
    """Whether a first column had no name, and got one from us or from pandas."""
    return name in ("column 1", "Unnamed: 0")


def distinct_names(names: Iterable[Any]) -> tuple[list[str], tuple[Message, ...]]:
    """A different name for every column, and a note on those that had to change."""
    given = as_text(as_strings([str(name) for name in names])).to_pylist()
    taken, reserved, notes = dict[str, None](), set(given), []
    for position, name in enumerate(given, 1):
        first = unique = name or f"column {position}"
        copy = 1
        while unique in taken or (unique != name and unique in reserved):
            copy += 1
            unique = f"{first} ({copy})"
        if name and unique != name:
            text = f"The name “{name}” is used more than once, so a repeat is called “{unique}”."
            notes.append(Message("renamed", text))
        taken[unique] = None
    return list(taken), tuple(notes)
