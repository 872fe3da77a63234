"""One cluster on each line, as SNAP and MCL write: the members' ids, perhaps after the cluster's name.

Nothing marks this format. Its ids mostly occur once and look alike, whereas a table's labels repeat down a column.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.labels import Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.formats.lines import Lines, split_lines
from cvicore.reading.layout import FileFormat, RowMeaning
from cvicore.reading.table import Column, RawTable, format_question
from cvicore.reading.values import as_numbers

SAMPLE_BYTES = 2**15
TITLE_LINES = 3
_LONG_LINE = 4
_NAME_AND_COLON = r"^(\S+):\s+"
"""As OrthoMCL and OrthoFinder start a line."""


@dataclass(frozen=True)
class Members:
    """The entries of all lines, one after another."""

    lines: Lines
    separator: str
    ids: pa.Array
    sizes: Array

    @classmethod
    def of(cls, lines: Lines, separator: str | None) -> "Members":
        separator = separator or _commonest_separator(lines)
        text = pc.ascii_trim_whitespace(lines.text)
        if lines.matching(_NAME_AND_COLON).all():
            text = pc.replace_substring_regex(text, _NAME_AND_COLON, r"\1" + separator.replace("\\", r"\\"))
        cells = replace(lines, text=text).split(None if separator == " " else separator)
        ids = pc.utf8_trim(cells.flatten(), ' \t"')
        is_filled = pc.not_equal(ids, "")  # A spreadsheet pads the short lines.
        sizes = np.bincount(pc.list_parent_indices(cells).filter(is_filled), minlength=len(lines))
        return cls(lines[sizes > 0], separator, ids.filter(is_filled), sizes[sizes > 0])

    @property
    def clusters(self) -> Array:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def is_first(self) -> Array:
        """Which entries start their line."""
        return np.diff(self.clusters, prepend=-1) > 0


def _commonest_separator(lines: Lines) -> str:
    """Any tab is one. Commas and semicolons are if most lines have them, since an id may hold one too."""
    if lines.matching("\t").any():
        return "\t"
    return next((mark for mark in ";," if lines.matching(mark).mean() > 0.5), " ")


def read_clusters(name: str, data: bytes, separator: str | None, rows: RowMeaning) -> RawTable:
    """For a file that the user says is in this format."""
    lines = split_lines(name, data, "#`")
    if not len(lines):
        raise InputError(f"“{name}” is empty. Give one line for each cluster.")
    return _as_table(Members.of(lines, separator), rows)


def _as_table(members: Members, rows: RowMeaning) -> RawTable:
    name = members.lines.name
    ids, clusters = members.ids, pa.array(members.clusters + 1)
    if rows == "named-clusters":
        is_first = members.is_first
        ids, clusters = ids.filter(~is_first), ids.filter(is_first).take(members.clusters[~is_first])
    if not len(ids):
        raise InputError(f"“{name}” names clusters, but lists no objects in them.", "Correct {file_format}.")
    return RawTable(
        name,
        {"id": Column(ids), "cluster": Column(clusters)},
        (Message("cluster-lines", f"“{name}” is read as one cluster on each line."),),
        header=False,
        format=FileFormat(separator=members.separator, rows=rows),
        defined={"id": "id", "cluster": "labeling"},
    )


def read_if_clusters(name: str, data: bytes, header: bool | None, separator: str | None) -> RawTable | None:
    """None if the file is a table."""
    # The sample spares ordinary tables the cost. Only the whole file shows whether anything repeats.
    if len(data) > 2 * SAMPLE_BYTES and not _as_clusters(name, _both_ends(data), header, separator):
        return None
    members = _as_clusters(name, data, header, separator)
    if members is None:
        return None
    if members.lines.matching(_NAME_AND_COLON).all():
        return _as_table(members, "named-clusters")
    if _start_with_names(members):
        text = f"Each line of “{name}” seems to be a cluster's name, followed by its members."
        question = format_question("cluster-lines", text, name, "named-clusters")
        return replace(_as_table(members, "named-clusters"), questions=(question,))
    table = _as_table(members, "clusters")
    text = f"Each line of “{name}” seems to list the members of one cluster."
    if (members.sizes == 2).all():
        text += " It could also be an id and its label, or a matching pair."
    elif _may_have_a_title(members.lines):
        text += f" If line {members.lines.numbers[0]} is a title, start it with #."
    elif members.separator in ("\t", " "):
        return table
    return replace(table, questions=(format_question("cluster-lines", text, name, "clusters"),))


def _both_ends(data: bytes) -> bytes:
    """Such files are sorted by size, so one end may hold nothing but singletons."""
    # Lines stay whole, since a cluster's name may lead its line.
    first = data[: data.find(b"\n", SAMPLE_BYTES) + 1]
    return first + data[max(data.rfind(b"\n", 0, -SAMPLE_BYTES) + 1, len(first)) :]


def _as_clusters(name: str, data: bytes, header: bool | None, separator: str | None) -> Members | None:
    lines = split_lines(name, data, "#`")
    if not len(lines) or lines.matching('"').mean() > 0.5:
        return None
    separator = separator or _commonest_separator(lines)
    is_spaced = separator in ("\t", " ")
    if is_spaced and (lines.matching("[,;]").mean() > 0.5 or lines.matching(r"^\t|\t\t+[^\t]").any()):
        return None
    if not is_spaced and b'"' in data:  # A quoted cell may hold separators and line breaks.
        return None
    members = Members.of(lines, separator)
    if not len(members.ids) or members.sizes.max() == 1:
        return None
    listed = members
    if lines.matching(_NAME_AND_COLON).all():
        listed = replace(members, ids=members.ids.filter(~members.is_first), sizes=members.sizes - 1)
    # Bars separate a table's cells, unless they are part of every id.
    has_bars = separator != "|" and lines.matching(r"\|").mean() > 0.5
    if has_bars and pc.match_substring(listed.ids, "|").false_count:
        return None
    if _holds_no_labels(listed) and not header:
        return members
    # Lines of commas are nearly always a table's, unless they differ in length throughout.
    if not is_spaced and 2 * np.bincount(pc.count_substring(lines.text, separator)).max() > len(lines):
        return None
    return None if _is_table(listed, header) else members


def _holds_no_labels(members: Members) -> bool:
    """Whether the lines are long, and no entry comes twice, as one would in a column of labels."""
    ids = members.ids
    if len(members.sizes) < 2 or members.sizes.mean() < _LONG_LINE or len(ids.unique()) < len(ids):
        return False
    has_fractions = (np.nan_to_num(as_numbers(ids), posinf=0, neginf=0) % 1).any()
    return not (has_fractions or any(map(names.is_telling, ids[:100].to_pylist())))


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


def _start_with_names(members: Members) -> bool:
    """Whether the first entries are of a form that no other entry has, or number the lines."""
    is_first = members.is_first
    firsts = members.ids.filter(is_first)
    if len(firsts.unique()) < len(firsts) or len(firsts) < 2:
        return False
    numbers = as_numbers(firsts)
    if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
        return bool(members.sizes.min() > 1)
    forms = pc.replace_substring_regex(members.ids, r"\d+", "0")
    other_forms = forms.filter(~is_first).unique()
    # Ids that are plain words have as many forms as there are ids, and show nothing.
    are_formed = 2 * len(other_forms) <= np.count_nonzero(~is_first)
    return bool(are_formed and not pc.is_in(forms.filter(is_first), other_forms).true_count)


def _may_have_a_title(lines: Lines) -> bool:
    numbered = lines.matching(r"^[\d\s,;]+$")
    return bool(not numbered[0] and numbered[-1] and numbered[TITLE_LINES:].all())
