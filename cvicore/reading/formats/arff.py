"""Weka's ARFF. The libraries for it refuse string attributes or ranges, and turn labels into numbers."""

import re

import numpy as np
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.reading import names
from cvicore.reading.formats.lines import Lines, split_lines
from cvicore.reading.formats.text import first_line
from cvicore.reading.limits import check_width
from cvicore.reading.names import is_named_as_labels
from cvicore.reading.table import Column, Mark, RawTable, distinct_names

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATTRIBUTE = rf"(?i:@attribute)\s+(?P<name>{QUOTED}|[^\s{{]+)\s*(?P<type>\S.*)"
VALUE = re.compile(rf"""{QUOTED}|%.*|['"].*|[^,\s%]+""")
CELLS_AT_ONCE = 200_000


def recognises(head: list[str]) -> bool:
    return bool(re.match(r"(?i)@(relation|attribute)\s", first_line(head, "%")))


def read(name: str, data: bytes) -> RawTable:
    lines = split_lines(name, data, "%")
    starts = np.flatnonzero(lines.matching(r"(?i)^\s*@data\b"))
    if not len(starts) or starts[0] == len(lines) - 1:
        raise InputError(
            f"“{name}” begins as ARFF but has no rows below a “@data” line. Give the whole file."
        )
    header, rows = lines[: starts[0]], lines[starts[0] + 1 :]
    given, types = header[~header.matching(r"(?i)^\s*@relation")].fields(ATTRIBUTE, "“@attribute name type”")
    check_width(len(given), name)
    if len(sparse := np.flatnonzero(rows.matching(r"^\s*\{|\}\s*$"))):
        raise rows.refusal(
            sparse[0],
            "is a sparse or weighted row, which is not read. Save the data as plain ARFF or as CSV.",
        )
    titles, notes = distinct_names(map(_unquoted, given.to_pylist()))
    step = max(1, CELLS_AT_ONCE // len(titles))
    pieces = [_columns(rows[start : start + step], len(titles)) for start in range(0, len(rows), step)]
    columns = [Column(pa.chunked_array(chunks)) for chunks in zip(*pieces, strict=True)]
    defined = _roles(dict(zip(titles, types.to_pylist(), strict=True)))
    return RawTable(name, dict(zip(titles, columns, strict=True)), notes, defined=defined)


def _columns(rows: Lines, width: int) -> list[pa.Array]:
    table = []
    for row, line in enumerate(rows.text.to_pylist()):
        values = [_unquoted(value) for value in VALUE.findall(line) if value[0] != "%"]
        if len(values) != width:
            raise rows.wrong_width(row, len(values), width)
        table.append(values)
    return [pa.array(column, pa.string()) for column in zip(*table, strict=True)]


def _unquoted(value: str) -> str:
    if value[0] in "'\"" and value[0] == value[-1]:
        return re.sub(r"""\\(['"\\%])""", r"\1", value[1:-1])
    return "" if value == "?" else value


def _roles(types: dict[str, str]) -> dict[str, Mark]:
    """Numbers are features, since a labeling would be declared by its values."""
    roles: dict[str, Mark] = {
        title: "other"
        for title, kind in types.items()
        if re.match("(?i)numeric|real|integer", kind)
        and not (is_named_as_labels(title) or names.ID.within(title))
    }
    classes = [title for title in types if title.casefold() == "class"]
    if classes and not any(map(names.TRUTH.are, types)):
        roles[classes[0]] = "truth"
    return roles
