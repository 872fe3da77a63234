"""A contingency table laid out wide: a row for each class and a column for each cluster."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.table import Column, RawTable
from cvicore.reading.values import NUMBER, as_numbers, is_whole

MAX_CLASSES = 10_000


def most_rows(columns: list[str]) -> int:
    """How long such a matrix can be, going by the names of its columns."""
    inner = [str(name) for name in columns[1:-1]]
    are_numbered = (
        inner and all(re.match(NUMBER, name) for name in inner) and is_whole(as_numbers(inner)).all()
    )
    return MAX_CLASSES if are_numbered else len(columns)


def as_long_counts(table: RawTable) -> RawTable | None:
    """The table as truth, candidate and count, if it can only be such a matrix."""
    corner, *clusters = table.columns
    if not table.header or len(clusters) < 2 or not 0 < len(table) <= most_rows(list(table.columns)):
        return None
    classes = table.columns[corner].text()
    if _is_margin(clusters[-1]):
        clusters, classes = clusters[:-1], classes[: -1 if _is_margin(classes[-1]) else None]
    numbered = is_whole(as_numbers(clusters)).all()
    # Ids mostly hold digits, and the names of classes mostly do not.
    worded = sum(not any(map(str.isdigit, label)) for label in classes) > len(classes) / 2
    classes_by_name = any(
        words.within(corner) for words in (names.TRUTH, names.LIKELY_TRUTH, names.MAYBE_TRUTH)
    )
    if len(set(classes)) < len(classes) or names.ID.within(corner):
        return None
    if set(clusters) != set(classes) and not (numbered and (classes_by_name or worded)):
        return None
    cells = np.concatenate([table.columns[name].text()[: len(classes)] for name in clusters])
    cells[cells == ""] = "0"
    counts = as_numbers(cells)
    if not (is_whole(counts) & (counts >= 0)).all():
        return None
    note = Message(
        "matrix",
        "The table is read as counts, with the truth's classes down the side and one candidate's clusters "
        "along the top.",
        "If each row is one object, set {no_count}.",
    )
    long = {
        "truth": np.tile(classes, len(clusters)),
        "candidate": np.repeat(np.array(clusters, object), len(classes)),
        "count": cells,
    }
    columns = {name: Column(pa.array(values, pa.string())) for name, values in long.items()}
    doubts = table.doubts
    if not classes_by_name and set(clusters) != set(classes):
        answers = {
            "A class, with its counts": {"count": "count"},
            "An object, with its labels": {"count": ""},
        }
        doubts += (replace(note, question="What is each row?", answers=answers),)
    return RawTable(table.name, columns, (*table.notes, note), doubts=doubts)


def _is_margin(label: str) -> bool:
    return label == "All" or names.TOTAL.are(label)
