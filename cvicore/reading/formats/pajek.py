"""Pajek's .clu: `*Vertices n`, then the cluster of each vertex from 1 to n."""

import re

import numpy as np
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.formatting import counted
from cvicore.reading.formats.lines import split_lines
from cvicore.reading.formats.text import first_line
from cvicore.reading.table import Column, RawTable


def recognises(head: list[str]) -> bool:
    return bool(re.match(r"(?i)\*(vertices|partition|network)\b", first_line(head, "%#")))


def read(name: str, data: bytes) -> RawTable:
    lines = split_lines(name, data, "%#")
    lines = lines[int(lines[:1].matching(r"(?i)^\s*\*partition").any()) :]
    (stated,) = lines[:1].fields(
        r"(?i:\*vertices)\s+(?P<n>\d{1,18})\b.*", "“*Vertices n”, as in a Pajek partition"
    )
    (clusters,) = lines[1:].fields(r"(?P<cluster>-?\d+)", "one cluster's number, as in a Pajek partition")
    if len(clusters) != int(stated[0].as_py()):
        raise InputError(
            f"“{name}” says “*Vertices {stated[0]}” but lists {counted(len(clusters), 'label')}. "
            "Give the whole file, or correct that number."
        )
    columns = {"vertex": Column(pa.array(np.arange(1, len(clusters) + 1))), "cluster": Column(clusters)}
    return RawTable(name, columns, header=False, defined={"vertex": "id", "cluster": "labeling"})
