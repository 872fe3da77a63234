"""Quotation marks that were meant as text, and would swallow the rows between them."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc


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
        first, *between, last = (cell[1] + b".").splitlines()
        counts = [(first + last).count(mark), *(line.count(mark) for line in between if line)]
        if 2 * counts.count(width - 1) > len(counts):
            like_rows.append(cell.start())
            longest = max(longest, len(counts))
        else:
            ordinary += 1
    # Among many texts of several lines, a few have as many separators as a row by chance.
    if len(like_rows) > ordinary:
        return StrayQuote(_line_at(data, like_rows[0]), certain=longest > 1)
    return None


def _holds(data: bytes, pattern: str) -> bool:
    """Arrow's regular expressions search a large file many times faster than Python's."""
    offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    return pc.match_substring_regex(whole, pattern)[0].as_py()


def _line_at(data: bytes, position: int) -> int:
    return len(data[: position + 1].splitlines())
