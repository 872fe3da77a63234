"""A text's lines as one Arrow array, for the formats that are defined line by line."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labels import Array
from cvicore.reading.limits import check_size, check_width


@dataclass(frozen=True)
class Lines:
    name: str
    text: pa.Array
    numbers: Array  # As an editor counts them.

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | Array) -> "Lines":
        text = self.text[rows] if isinstance(rows, slice) else self.text.filter(rows)
        return Lines(self.name, text, self.numbers[rows])

    def matching(self, pattern: str) -> Array:
        return pc.match_substring_regex(self.text, pattern).to_numpy(zero_copy_only=False)

    def refusal(self, row: int, problem: str) -> InputError:
        shown = quoted([self.text[row].as_py()])
        return InputError(f"Line {self.numbers[row]} of “{self.name}”, {shown}, {problem}")

    def fields(self, pattern: str, expected: str) -> list[pa.Array]:
        """A column for each named group of a pattern that every line must match."""
        self._check_filled()
        found = pc.extract_regex(self.text, rf"^\s*{pattern}\s*$")
        if found.null_count:
            row = pc.index(found.is_null(), True).as_py()
            raise self.refusal(row, f"should be {expected}. Mend or remove that line.")
        return [column.cast(pa.string()) for column in found.flatten()]

    def split(self, separator: str | None) -> pa.Array:
        """Each line's cells. With no separator, any run of spaces and tabs is one."""
        if separator:
            return pc.split_pattern(self.text, separator)
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(self.text))

    def columns(self, separator: str | None, width: int) -> list[pa.Array]:
        self._check_filled()
        check_width(width, self.name)
        cells = self.split(separator)
        lengths = cells.value_lengths().to_numpy()
        if (lengths != width).any():
            row = int(np.argmax(lengths != width))
            raise self.wrong_width(row, int(lengths[row]), width)
        return [pc.list_element(cells, position).cast(pa.string()) for position in range(width)]

    def wrong_width(self, row: int, cells: int, width: int) -> InputError:
        return self.refusal(
            row, f"has {counted(cells, 'cell')}, but the header names {width:,}. Mend or remove that line."
        )

    def _check_filled(self) -> None:
        if not len(self):
            raise InputError(f"“{self.name}” has a header but lists no objects. Give the whole file.")


def split_lines(name: str, data: bytes, comment_marks: str) -> Lines:
    """The lines that are neither blank nor a comment."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    check_size(len(data) + 16 * data.count(b"\n"), name)
    text = pc.split_pattern(pa.array([data], pa.binary()).view(pa.string()), "\n").flatten()
    lines = Lines(name, text, np.arange(1, len(text) + 1))
    return lines[lines.matching(rf"^\s*[^\s{comment_marks}]")]


def check_listed_once(name: str, ids: pa.Array, line_numbers: Array, mend: str) -> None:
    codes = ids.dictionary_encode().indices.to_numpy()
    # Codes count up in the order of first appearance, so they follow the positions until the first repeat.
    if len(repeats := np.flatnonzero(codes != np.arange(len(codes)))):
        again = int(repeats[0])
        raise InputError(
            f"In “{name}”, the object {quoted([ids[again].as_py()])} is on line {line_numbers[codes[again]]} "
            f"and again on line {line_numbers[again]}. Each object must be in one cluster only.",
            mend,
        )
