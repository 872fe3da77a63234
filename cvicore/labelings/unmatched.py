"""Why the ids of two labelings may fail to match."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

_SORTED, _SAMPLED = 1_000_000, 2_000


def _as_number(text: str) -> Any:
    try:
        return f"{float(text):.5e}" if len(text) > 11 or "e" in text.lower() else float(text)
    except ValueError:
        return re.sub(r"(?<!\d)0+(?=\d)", "", text)


_SLIPS: dict[str, Callable[[str], Any]] = {
    "One has them as numbers and the other as text": str,
    "Numbers are written differently, as when a spreadsheet drops leading zeros or rounds long ids": _as_number,
    "They differ in letter case": str.casefold,
    "They differ in punctuation, as when R turns - into .": lambda text: re.sub(r"[\W_]+", "", text),
    "One has a suffix that the other lacks": lambda text: re.sub(r"[\W_][^\W_]{1,5}$", "", text),
    "One has a prefix that the other lacks": lambda text: re.sub(r"^[^\W_]+[\W_]|^\D+(?=\d)", "", text),
}


def likely_slip(first: pd.Index, second: pd.Index) -> tuple[str, str] | None:
    """The cause and an example, if one slip explains most of the ids that only one of the two has."""
    # No slip changes much which ids are the shortest, and the first among those.
    sides = [sorted(sorted(map(str, ids[:_SORTED].tolist())), key=len)[:_SAMPLED] for ids in (first, second)]
    for cause, mended in _SLIPS.items():
        # A slip is on one side, or on both alike.
        for left, right in ((mended, mended), (str, mended), (mended, str)):
            known = {left(text): text for text in sides[0]}
            matches = {known[key]: text for text in sides[1] if (key := right(text)) in known}
            if 2 * len(matches) > min(map(len, sides)) > 0 and len(known) == len(sides[0]):
                own, other = next(iter(matches.items()))
                return f"{cause}.", f"For example, “{own}” against “{other}”."
    return None
