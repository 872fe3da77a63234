"""One cluster on each line, as SNAP and MCL write: the members' ids, between tabs or spaces.

Nothing marks this format. Its ids mostly occur once and look alike, whereas a table's labels repeat down a column.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.formats.lines import Lines, split_lines
from cvicore.reading.table import Column, RawTable
from cvicore.reading.values import as_numbers

SAMPLE_BYTES = 2**15
TITLE_LINES = 3


@dataclass(frozen=True)
class Members:
    lines: Lines
    ids: pa.Array
    sizes: Array

    @property
    def clusters(self) -> Array:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


def read_if_clusters(name: str, data: bytes, header: bool | None, separator: str | None) -> RawTable | None:
    if separator not in (None, "\t", " "):
        return None
    # The sample spares ordinary tables the cost. Only the whole file shows whether anything repeats.
    if len(data) > 2 * SAMPLE_BYTES and not _as_clusters(name, _both_ends(data), header, separator):
        return None
    if not (members := _as_clusters(name, data, header, separator)):
        return None
    clusters = members.clusters
    return RawTable(
        name,
        {"id": Column(members.ids), "cluster": Column(pa.array(clusters + 1))},
        (Message("cluster-lines", f"“{name}” is read as one cluster on each line."),),
        header=False,
        doubts=(_pairs_or_table(name),) if (members.sizes == 2).all() else _title_or_cluster(members.lines),
        defined={"id": "id", "cluster": "labeling"},
    )


def _both_ends(data: bytes) -> bytes:
    """Such files are sorted by size, so one end may hold nothing but singletons."""
    # Lines stay whole, since a cluster's name may lead its line.
    first = data[: data.find(b"\n", SAMPLE_BYTES) + 1]
    return first + data[max(data.rfind(b"\n", 0, -SAMPLE_BYTES) + 1, len(first)) :]


def _as_clusters(name: str, data: bytes, header: bool | None, separator: str | None) -> Members | None:
    lines = split_lines(name, data, "#`")
    if not len(lines) or lines.matching('[,;"]').mean() > 0.5 or lines.matching(r"^\t|\t\t+[^\t]").any():
        return None
    # OrthoMCL and OrthoFinder put the cluster's name and a colon first.
    named = lines.matching(r"^\S+:\s+\S").all()
    text = pc.replace_substring_regex(lines.text, r"^\S+:\s+", "") if named else lines.text
    lines = Lines(name, pc.ascii_trim_whitespace(text), lines.numbers)
    cells = lines.split("\t" if separator != " " and lines.matching("\t").any() else None)
    members = Members(lines, pc.ascii_trim_whitespace(cells.flatten()), cells.value_lengths().to_numpy())
    # Bars separate a table's cells, unless they are part of every id.
    if lines.matching(r"\|").mean() > 0.5 and pc.match_substring(members.ids, "|").false_count:
        return None
    return None if members.sizes.max() == 1 or _is_table(members, header) else members


def _is_table(members: Members, header: bool | None) -> bool:
    ids, sizes, clusters = members.ids, members.sizes, members.clusters
    numbers = as_numbers(ids)
    is_number = ~np.isnan(numbers)
    width = int(np.bincount(sizes).argmax())
    usual = sizes == width
    even, mostly_even = usual.all(), usual.mean() > 0.5
    if (even and header) or (is_number.all() and (numbers != np.floor(numbers)).any()):
        return True
    if mostly_even:
        first_lines = ids[: int(sizes[:TITLE_LINES].sum())][:100].to_pylist()
        number_column = (
            is_number[usual[clusters]].reshape(-1, width)[1:].all(axis=0).any() and usual.sum() > 1
        )
        if any(map(names.is_telling, first_lines)) or (number_column and not is_number.all()):
            return True

    codes = ids.dictionary_encode().indices.to_numpy().astype(np.int64)
    if not (repeats := _repeats(codes)):
        return bool(even and width == 2 and header is False)
    # What remains is a table or clusters that overlap.
    if _repeats(codes * len(sizes) + clusters):
        return True
    if not is_number.all() and len(members.lines.text.unique()) < len(sizes):
        return True
    few = repeats <= max(1, len(codes) / 4)
    if not mostly_even:
        return not (few or pc.match_substring_regex(ids, r"\d").false_count == 0)
    down_columns = _repeats(codes[usual[clusters]].reshape(-1, width) * width + np.arange(width))
    return header is not None or (even and width == 2) or not few or down_columns > max(1, repeats / 2)


def _repeats(keys: Array) -> int:
    return keys.size - len(pa.array(keys.ravel()).unique())


def _title_or_cluster(lines: Lines) -> tuple[Message, ...]:
    numbered = lines.matching(r"^[\d\s]+$")
    if numbered[0] or not numbered[-1] or not numbered[TITLE_LINES:].all():
        return ()
    text = (
        f"Line {lines.numbers[0]} of “{lines.name}” is read as a cluster, though the ids further down are numbers. "
        "If it is a title, start it with #."
    )
    return (Message("title-or-cluster", text, about=(lines.name,)),)


def _pairs_or_table(name: str) -> Message:
    return Message(
        "pairs-or-table",
        f"Each line of “{name}” has two entries, and none repeats, so it is read as a cluster of two objects.",
        "If it is an id and its label, set {header}.",
        (name,),
        f"What is each line of “{name}”?",
        {
            "A cluster of two objects": {},
            "An id and its label": {"header": False},
            "An id and its label, below a header": {"header": True},
        },
    )
