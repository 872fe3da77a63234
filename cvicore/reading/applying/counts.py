"""The column that says how many objects each row stands for."""

import numpy as np
import pyarrow.compute as pc

from cvicore.errors import InputError, TooLargeError
from cvicore.labels import NO_LABEL, Array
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
