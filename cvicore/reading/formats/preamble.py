"""A list of labels below some lines of description and a rule, as in the SIPU benchmarks' .pa files."""

import re

import numpy as np

from cvicore.errors import InputError
from cvicore.messages import Message
from cvicore.reading.formats.headers import skipped_above
from cvicore.reading.formats.separators import sniff
from cvicore.reading.values import as_numbers

RULE = re.compile(r"([-=*_~])\1{3,}")
MAX_LINES = 40


def without_preamble(name: str, data: bytes, head: list[str]) -> tuple[bytes, tuple[Message, ...]]:
    """The text with blank lines in place of the preamble, and a note on it."""
    lines = [line.strip() for line in head]
    rules = [number for number, line in enumerate(lines, 1) if RULE.fullmatch(line)]
    # Dashes that keep coming back are a label. Above a table, its width tells the titles from it.
    if not 0 < len(rules) <= 2 or (end := rules[-1]) > MAX_LINES or sniff(head[end:]):
        return data, ()
    body = data[len("".join(head[:end]).encode()) :]
    above, below = [line for line in lines[:end] if line and not RULE.fullmatch(line)], set(lines[end:])
    states_count = str(len(body.strip().splitlines())) in re.findall(r"\d+", " ".join(above))
    if not states_count and (below & set(above) or not np.isnan(as_numbers(above)).all()):
        raise InputError(
            f"Line {end} of “{name}” is a rule, and the lines above it could be labels or a description. "
            "Remove the rule, and any description."
        )
    return b"\n" * end + body, (skipped_above(name, above or [lines[end - 1]]),)
