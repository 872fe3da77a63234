"""Quotation marks that were meant as text, and would swallow the rows between them."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

_LONGEST_ROW = 1 << 12


@dataclass(frozen=True)
class StrayQuote:
    line: int
    certain: bool


def find_stray_quote(data: bytes, separator: str, width: int) -> StrayQuote | None:
    """The first quoted cell that runs past its line and is badly closed, or that reads as rows of the table."""
    mark, edge = separator.encode(), rf"\x{ord(separator):02x}\r\n"
    if b'"' not in data or not _holds(data, rf'(?:^|[{edge}])"(?:[^"\r\n]|"")*(?:[\r\n]|$)'):
        return None
    like_rows, longest, ordinary = [], 0, 0
    for cell in re.finditer(rf'"(?<![^{edge}]")([^"]*(?:""[^"]*)*)(" *(?![^{edge}]))?'.encode(), data):
        unclosed = cell.end() == len(data) and not cell[2]
        if not (unclosed or b"\n" in cell[1] or b"\r" in cell[1]):
            continue
        if not cell[2]:
            return StrayQuote(_line_at(data, cell.start()), certain=True)
        lines = _lines_around(data, cell)
        fitting = [line.count(mark) == width - 1 for line in lines]
        if fitting[0] and fitting[-1] and 2 * sum(fitting) > len(lines):
            like_rows.append(cell.start())
            longest = max(longest, len(lines))
        else:
            ordinary += 1
    # Among many texts of several lines, a few have as many separators as a row by chance.
    if len(like_rows) > ordinary:
        return StrayQuote(_line_at(data, like_rows[0]), certain=longest > 2)
    return None


def _lines_around(data: bytes, cell: re.Match[bytes]) -> list[bytes]:
    """The rows that the cell would be, were its quotation marks text. Other quoted cells are emptied."""
    before = data[max(cell.start() - _LONGEST_ROW, 0) : cell.start() + 1].splitlines()[-1][:-1]
    after = data[cell.end() - 1 : cell.end() + _LONGEST_ROW].splitlines()[0][1:]
    before, after = (re.sub(rb'"[^"]*"', b"", part) for part in (before, after))
    return [line for line in (before + cell[0] + after).splitlines() if line]


def _holds(data: bytes, pattern: str) -> bool:
    """Arrow's regular expressions search a large file many times faster than Python's."""
    offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    return pc.match_substring_regex(whole, pattern)[0].as_py()


def _line_at(data: bytes, position: int) -> int:
    return len(data[: position + 1].splitlines())
