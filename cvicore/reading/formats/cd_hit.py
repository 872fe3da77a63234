"""CD-HIT's .clstr: a `>Cluster` line, then a line for each of its sequences."""

import re

import numpy as np
import pyarrow as pa

from cvicore.reading.formats.lines import check_listed_once, split_lines
from cvicore.reading.formats.text import first_line
from cvicore.reading.table import Column, RawTable

OPENING = r"^>Cluster\s+\d+\s*$"
MEMBER = r"\d+\s+\d+(?:aa|nt)?,\s*>(?P<id>.+)\.\.\.\s*(?:\*|at\s.*)"


def recognises(head: list[str]) -> bool:
    return bool(re.match(OPENING, first_line(head, "#")))


def read(name: str, data: bytes) -> RawTable:
    lines = split_lines(name, data, "#")
    opens = lines.matching(OPENING)
    members = lines[~opens]
    (ids,) = members.fields(MEMBER, "a member such as “0 120aa, >name... *”")
    check_listed_once(name, ids, members.numbers, "If CD-HIT cut the names short, run it again with -d 0.")
    # Blocks are counted, since files that were put end to end use the same numbers twice.
    clusters = np.cumsum(opens)[~opens] - 1
    columns = {"id": Column(ids), "cluster": Column(pa.array(clusters))}
    return RawTable(name, columns, header=False, defined={"id": "id", "cluster": "labeling"})
