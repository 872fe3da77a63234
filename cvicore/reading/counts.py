"""The column that says how much each row stands for: finding it, reading it, and telling a count from a weight."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from cvicore.errors import InputError, TooLargeError
from cvicore.formatting import quoted
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.probe import FEW_LABELS, Probe
from cvicore.reading.table import Column
from cvicore.reading.values import EXACT_FLOATS, as_numbers, is_whole

GROUPED_DIGITS = r"[1-9]\d{0,2}[.,]\d{3}"


def as_counts(column: Column, name: str, repeats: Array | None) -> Array:
    """A column's numbers of objects, refusing anything that is not plainly one."""
    spelled = column.spellings
    numbers = as_numbers(spelled)
    grouped = pc.match_substring_regex(spelled, f"^{GROUPED_DIGITS}$").to_numpy(zero_copy_only=False)
    wrong = spelled.filter(~is_whole(numbers) | (numbers < 0) | grouped)
    labels = column.labels()
    if len(wrong) or (labels.codes == NO_LABEL).any():
        value = wrong[0].as_py() if len(wrong) else ""
        raise InputError(
            f"The count column “{name}” holds {f'“{value}”' if value else 'an empty cell'}. Write each count "
            "as a whole number from 0 up, with no thousands separator.",
            "If it is no count, correct {count}.",
        )
    counts = as_numbers(labels.names)[labels.codes] * (1 if repeats is None else repeats)
    if counts.sum() >= EXACT_FLOATS:
        raise TooLargeError(f"The counts in “{name}” add up to more than the limit of 9 × 10¹⁵ objects.")
    return counts.astype(np.int64)


def guess_count(
    probe: Probe, free: Sequence[str], columns: Sequence[str]
) -> tuple[str | None, list[Message]]:
    """A table of counts has only labels beside its counts, and lists no combination of them twice."""
    for name in filter(names.COUNT.are, free):
        counts, others = probe.profile(name), [other for other in columns if other != name]
        labels = [other for other in others if not _is_amount(probe, other)]
        if not (counts.whole and counts.low >= 0 and len(labels) >= 2):
            continue
        possible = counts.filled <= _combinations(probe, labels)
        if possible and probe.together(*labels).counts.max() == 1:
            return name, []
        if labels != others:
            continue  # Rows that have measurements of their own are single objects.
        taken = "that many objects" if possible else "one object"
        text = f"“{name}” is named like a count, but some rows repeat the same labels. Each row is taken as {taken}."
        return name if possible else None, [_doubt("repeated-count", text, name, is_count=possible)]
    return None, _unnamed_count(probe, free, columns)


def _unnamed_count(probe: Probe, free: Sequence[str], columns: Sequence[str]) -> list[Message]:
    """Objects repeat their labels. Rows that never do, and end in a whole number, look like counts."""
    *labels, name = columns or [""]
    if len(labels) < 2 or name not in free or probe.is_clustering(name) or probe.truth_rank(name):
        return []
    counts = probe.profile(name)
    if not (counts.whole and counts.low >= 0 and counts.high >= counts.distinct * (len(labels) - 1)):
        return []
    if (
        any(probe.profile(label).one_per_row or _is_amount(probe, label) for label in labels)
        or counts.filled > _combinations(probe, labels)
        or probe.together(*labels).counts.max() > 1
    ):
        return []
    text = (
        f"No two rows have the same {quoted(labels)}, as in a table of counts with the numbers in “{name}”, but "
        "each row is taken as one object."
    )
    return [_doubt("unnamed-count", text, name, is_count=False)]


def _doubt(code: str, text: str, name: str, is_count: bool) -> Message:
    answers = [("Something else", {"count": ""}), ("The number of objects in each row", {"count": name})]
    in_order = dict(reversed(answers) if is_count else answers)
    return Message(code, text, "Say which with {count}.", (name,), f"What is “{name}”?", in_order)


def is_weight(probe: Probe, count: str, id: str | None, labelings: Sequence[str]) -> bool:
    """Whether each row is one observed object, with a weight such as its length."""
    if id and not probe.is_row_numbers(id) and probe.profile(id).one_per_row:
        return True
    return not names.COUNT.within(count) and probe.profile(count).filled > _combinations(probe, labelings)


def _is_amount(probe: Probe, name: str) -> bool:
    """Numbers that tell rows apart whatever their labels are: measurements, or ids under any name."""
    if probe.is_clustering(name) or probe.truth_rank(name):
        return False
    column = probe.profile(name)
    return column.has_wide_gaps or (column.numeric and column.one_per_row and column.distinct > FEW_LABELS)


def _combinations(probe: Probe, columns: Sequence[str]) -> int:
    return math.prod(probe.profile(name).distinct + 1 for name in columns)
