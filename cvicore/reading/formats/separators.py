"""What stands between the cells of a text table."""

import csv
import re
from contextlib import suppress

from cvicore.errors import InputError
from cvicore.reading.formats.headers import MAX_TITLE_ROWS, is_comment

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}


def one_character(separator: str) -> str:
    character = SEPARATORS.get(separator.lower(), separator.replace(r"\t", "\t"))
    if len(character) != 1 or not character.isascii() or character in '"\r\n\0':
        raise InputError(
            f"“{separator}” cannot be the separator. Give one character, or one of {', '.join(SEPARATORS)}."
        )
    return character


def sniff(lines: list[str]) -> str | None:
    """The separator of the first few lines that agree on one, which is where the table starts."""
    bare = re.sub(r'"[^"]*"', "0", "".join(lines)).splitlines()
    bare = [line.strip(" ") for line in bare if line.strip()]
    bare = [line for line in bare if not is_comment([line])] or bare
    # Spaces separate only where they set off a number, a quotation or an id: "T cell" is one label.
    spaced = all(re.search(r"(^| )[-+]?\d\S* | [-+]?\d\S*$", line) for line in bare[1:][-3:] or bare)
    marks = ["x" + re.sub(r"[^\t;,|]", "", line) for line in bare]
    if (spaced or _lists_ids(bare)) and 2 * marks.count("x") > len(marks):
        return " "
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS.values())
    span = min(5, max(2, len(marks) - 2))
    for start in range(min(MAX_TITLE_ROWS, max(1, len(marks) - span + 1))):
        with suppress(csv.Error):
            return sniffer.sniff("\n".join(marks[start : start + span]), "\t;,|").delimiter
    return next((mark[1] for mark in marks[:1] if len(mark) > 1 and marks.count("x") < 2), None)


def _lists_ids(lines: list[str]) -> bool:
    """Whether every line starts with a word of its own and ends in a label that others share."""
    rows = [line.split() for line in lines[1:]]
    if len({len(row) for row in rows}) != 1 or len({row[0] for row in rows}) < len(rows):
        return False
    return 1 < len({row[-1] for row in rows}) < len(rows)


def without_padding(data: bytes, head: bytes, separator: str | None) -> bytes:
    """Remove the spaces that Arrow would take for empty cells, or that would hide an opening quote."""
    if separator == " " and re.search(rb"(?m)^ |  | \r?$", head):
        return re.sub(rb'(?m)("[^"]*")|^ +| +(?=[ \r\n]|\Z)', rb"\1", data)
    if separator not in (None, " ") and f'{separator} "'.encode() in head:
        return re.sub(rb'("[^"]*")|(?<=%b) +' % re.escape(f"{separator}".encode()), rb"\1", data)
    return data
