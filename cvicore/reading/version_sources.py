"""The tables of two versions of a clustering, from labelings, frames, files or the objects of an earlier change."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labelings.arrays import flattened_images
from cvicore.labelings.shapes import as_given
from cvicore.messages import Message
from cvicore.reading import frames, names
from cvicore.reading.applying.versions import repeated_id
from cvicore.reading.file_names import file_titles
from cvicore.reading.formats.files import is_file, name_of
from cvicore.reading.options import ReadOptions
from cvicore.reading.proposing.versions import is_read_by_stable_ids
from cvicore.reading.sources import ONLY_ONE, Parsed, entries_for, is_table, read_tables
from cvicore.reading.stable_id_files import as_a_version, holds_stable_ids
from cvicore.reading.table import Column, RawTable

_NOT_CARRIED_ON = Message(
    "stable-ids-unused",
    "The old version is not read as a file of stable ids, so an id that an earlier run gave may now mean another "
    "cluster.",
)


def parse_versions(old: Any, new: Any, options: ReadOptions) -> Parsed:
    given = {"old": old, "new": new}
    labelings = {age: each for age, each in given.items() if not _is_table(each)}
    given |= flattened_images(labelings, options.overlapping, None) or {}
    if len(labelings) == 2:
        return Parsed({ONLY_ONE: _of_labelings(given)})
    titles = file_titles([name_of(each) if is_file(each) else age for age, each in given.items()])
    sources = [each if _is_table(each) else _as_frame(age, each) for age, each in given.items()]
    tables = read_tables(dict(zip(titles, sources, strict=True)), options, "diff")
    for title, source in zip(titles, sources, strict=True):
        if not is_file(source):
            tables[title] = replace(tables[title], name=title)
    return Parsed(tables)


def as_versions(parsed: Parsed, options: ReadOptions) -> Parsed:
    """With the old one first. A file of stable ids is that, and stands for the version that it gave ids to."""
    if len(parsed.tables) > 2:
        raise InputError(
            f"A change is between two versions, and there are {len(parsed.tables)} files. Give two."
        )
    titles = list(parsed.tables) if parsed.is_ordered else sorted(parsed.tables, key=names.age_order)
    settings = options.settings
    tables, as_old = {}, []
    for title, entry in zip(titles, entries_for(titles, options, "diff"), strict=True):
        table = parsed.tables[title]
        if not holds_stable_ids(table):
            tables[title] = _with_row_numbers(table)
        elif is_read_by_stable_ids(title, table, titles, entry, options, settings):
            tables[title] = as_a_version(table, options.id, settings.missing)
            as_old.append(title)
        else:
            notes = [_NOT_CARRIED_ON] if title == titles[0] else []
            tables[title] = _with_row_numbers(replace(table, notes=(*table.notes, *notes)))
    if options.versions[1:] == ("stable",):  # The user has said that they are the new version.
        as_old = []
    return replace(parsed, tables={title: tables[title] for title in (*as_old, *titles)})


def _is_table(version: Any) -> bool:
    """A mapping is {cluster: its objects}, unless a key is named as a column would be."""
    if isinstance(version, Mapping) and not any(
        names.ID.are(str(key)) or (names.is_clustering(str(key)) and not str(key)[-1].isdigit())
        for key in islice(version, 100)
    ):
        return False
    return is_table(version)


def _of_labelings(given: dict[str, Any]) -> RawTable:
    """Rows that are numbered from 0 are ids here, since one version may well have more."""
    old, new = versions = [
        as_given(labels, f"{age} version", overlapping=True) for age, labels in given.items()
    ]
    for age, version, other in zip(list(given), versions, (new, old), strict=True):
        if version.ids is not None and not version.ids.is_unique:
            raise repeated_id(f"the {age} version", str(version.ids[version.ids.duplicated()][0]))
        if isinstance(version.ids, pd.RangeIndex) and not version.ids.equals(other.ids):
            given = {**given, age: pd.Series(version.labels, pd.Index(version.ids.to_numpy()))}
    table = frames.from_mapping(given, overlapping=True)  # Clusters that do overlap are refused later.
    return replace(table, defined={**table.defined, "old": "labeling", "new": "labeling"})


def _as_frame(age: str, labeling: Any) -> pd.DataFrame:
    given = as_given(labeling, f"{age} version", overlapping=True)
    frame = pd.DataFrame({"cluster": pd.Series(given.labels, given.ids)})
    return frame if given.ids is None or given.ids.nlevels > 1 else frame.rename_axis("id")


def _with_row_numbers(table: RawTable) -> RawTable:
    """A frame's unnamed index comes first, as in a CSV, and serves if there is no other id."""
    index = table.index
    if table.listed or index is None or index.name is not None or index.dtype.kind not in "iu":
        return table
    return replace(table, columns={"column 1": Column(pa.array(index.to_numpy()))} | table.columns)
