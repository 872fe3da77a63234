"""The objects of an earlier change, read as the version that they gave ids to. Users cut and resave such files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message
from cvicore.reading.layout import Layout
from cvicore.reading.own_files import from_spreadsheet_column
from cvicore.reading.table import Column, RawTable, is_nameless
from cvicore.reading.values import as_numbers, as_strings

STATUSES = ("stayed", "moved", "added", "removed")
NEXT_STABLE = "next_stable"
STABLE_TEXT = "stable_text"
OWN_COLUMNS = ("old", "new", "stable", "status", NEXT_STABLE, STABLE_TEXT, "qualifiers")
_KEEPS_IT_TEXT = "id:"
_SURVIVES_AS_A_NUMBER = r"0|-?[1-9][0-9]{0,10}"
"""A spreadsheet shows longer ones rounded, and saves them so."""
_ROUNDING = 1e-4
_ROUNDED = re.compile(r"-?\d([.,]\d+)?[eE]\+\d+")


@dataclass(frozen=True)
class History:
    """What a file of stable ids tells of the runs before."""

    earlier_ids: Sequence[str]
    """Those of the version before, where there are no `next_ids` to tell more."""
    next_ids: Sequence[str]
    """Empty if the file lacks that column. It then shows only the ids of the last two versions."""
    noise: str | None
    """The label that stands for noise here. None leaves that to the user's options."""
    left_out: pd.Index
    """In a file with no status, the objects with no label at all, which are taken as removed."""


class StableIdColumn(Column):
    def __init__(self, values: pa.Array | pa.ChunkedArray, history: History) -> None:
        super().__init__(values)
        self.history = history

    def take(self, rows: Array) -> "StableIdColumn":
        return StableIdColumn(super().take(rows).values, self.history)


def holds_stable_ids(table: RawTable) -> bool:
    """A user's own column may be called stable, so another of our columns has to bear it out."""
    columns = table.columns
    if "stable" not in columns or columns["stable"].holds_lists or columns["stable"].is_boolean:
        return False
    if NEXT_STABLE in columns:
        return True
    if "status" in columns and not columns["status"].holds_lists:
        return set(columns["status"].labels().names) <= set(STATUSES)
    return "new" in columns and has_the_same_clusters(table, "new", Layout())


def has_the_same_clusters(table: RawTable, name: str, settings: Layout) -> bool:
    """Whether the stable ids only rename the clusters of this column, so that reading either comes to the same."""
    if table.columns[name].holds_lists:
        return False
    ids = _stable_column(table).labels(settings.missing).codes
    clusters = table.columns[name].labels(settings.missing)
    pairs = pd.DataFrame({"id": ids, "cluster": clusters.codes}).drop_duplicates()
    pairs = pairs[(pairs != NO_LABEL).any(axis=1)]
    if not (pairs["id"].is_unique and pairs["cluster"].is_unique) or (pairs["cluster"] == NO_LABEL).any():
        return False
    # Noise may have become a cluster, or a cluster noise. Our column “new” has the labels as they were.
    if "new" in table.columns and not table.columns["new"].holds_lists:
        as_they_were = table.columns["new"].labels(settings.missing)
        return np.array_equal(clusters.codes_in(as_they_were), as_they_were.codes)
    assigned = table.columns[name].labels((*settings.missing, settings.noise_in([name])))
    return np.array_equal(assigned.codes == NO_LABEL, ids == NO_LABEL)


def _stable_column(table: RawTable) -> Column:
    """With the ids spelled as they were, where a program has read them as numbers. An edit of the user's stands."""
    stable = _as_it_was_written(table, "stable")
    if STABLE_TEXT not in table.columns:
        return stable
    found = as_strings(stable.text())
    written = pc.utf8_slice_codeunits(as_strings(table.columns[STABLE_TEXT].text()), len(_KEEPS_IT_TEXT))
    is_respelled = np.isclose(as_numbers(found), as_numbers(written), _ROUNDING, atol=0)
    return Column(pc.if_else(is_respelled, written, found))


def as_lasting_text(ids: Array) -> Array | None:
    """The ids in a form that nothing takes for numbers, or None if being read as numbers would harm none."""
    text = as_strings(ids)
    survives = pc.match_substring_regex(text, f"^({_SURVIVES_AS_A_NUMBER})$").to_numpy(zero_copy_only=False)
    if (survives | np.isnan(as_numbers(text))).all():
        return None
    return _KEEPS_IT_TEXT + ids


def _as_it_was_written(table: RawTable, name: str) -> Column:
    values = table.columns[name].raw()
    return Column(from_spreadsheet_column(values) if table.format.separator else values)


def as_a_version(table: RawTable, id: str | None, missing: tuple[str, ...]) -> RawTable:
    """Two columns: the ids of the objects that the version held, and their stable ids."""
    id = _id_column(table, id)

    ids = _as_it_was_written(table, id)

    def labels_in(name: str) -> list[str]:
        return _as_it_was_written(table, name).labels(missing).names.tolist() if name in table.columns else []

    stable = _stable_column(table).labels(missing)
    is_blank = stable.codes == NO_LABEL
    # Noise has a label in the new version, and no stable id.
    is_noise = np.zeros(len(table), bool)
    if "new" in table.columns:
        is_noise = is_blank & (table.columns["new"].labels(missing).codes != NO_LABEL)
    if "status" in table.columns:
        is_removed = table.columns["status"].text() == "removed"
        left_out = pd.Index([])
    else:
        is_removed = is_blank & ~is_noise
        left_out = ids.ids()[is_removed]

    # Version 1.0.0 wrote noise under the user's own label, which only the options know.
    noise = None
    if NEXT_STABLE in table.columns or is_noise.any():
        noise = "(noise)" if Layout().noise in stable.names else Layout().noise
    codes = np.where(is_noise, len(stable.names), stable.codes)[~is_removed]
    labels = pa.array([*stable.names, noise], pa.string()).take(pa.array(codes, mask=codes == NO_LABEL))
    next_ids = labels_in(NEXT_STABLE)
    history = History([] if next_ids else labels_in("old"), next_ids, noise, left_out)
    columns = {
        id: Column(ids.raw().filter(~is_removed)),
        "stable": StableIdColumn(labels, history),
    }
    doubts = (*table.doubts, *_doubts(table, stable.names))
    return replace(
        table, columns=columns, doubts=doubts, defined={id: "id", "stable": "stable ids"}, index=None
    )


def _doubts(table: RawTable, ids: Array) -> Iterator[Message]:
    if "qualifiers" in table.columns and "provisional" in table.columns["qualifiers"].labels().names:
        text = (
            f"The stable ids in “{table.name}” come from a provisional result. Make them again with its doubts "
            "settled or, if you have checked them, drop the column “qualifiers”."
        )
        yield Message("provisional-ids", text, about=(table.name,))
    if STABLE_TEXT not in table.columns and any(map(_ROUNDED.fullmatch, ids)):
        text = (
            f"Some stable ids in “{table.name}” seem to have been rounded by a program that read them as numbers. "
            "Give the file as it was written."
        )
        yield Message("rounded-ids", text, about=(table.name,))


def _id_column(table: RawTable, named: str | None) -> str:
    """We write "id" or "row". A nameless column holds the row numbers of whatever saved the file again."""
    others = [name for name in table.columns if name not in OWN_COLUMNS and not is_nameless(name)]
    for name in (named, "id", "row"):
        if name in others:
            return str(name)
    if len(others) != 1:
        raise InputError(
            f"“{table.name}” holds stable ids, but no column “id” says which object each row is about.",
            "Keep that column, or name it with {id}.",
        )
    return others[0]
