"""Links between records, as deduplication lists them in pairs or in a column, turned into labelings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message
from cvicore.reading.applying.laid_out import LaidOut
from cvicore.reading.layout import ColumnLayout, TableLayout
from cvicore.reading.table import Column, RawTable

_LONGEST_CHAIN = 20


def pair_ends(entry: TableLayout) -> list[str]:
    return [name for name in entry.having("truth", "candidate") if entry.columns[name].kind == "pairs"]


def from_pairs(table: RawTable, entry: TableLayout, records: Sequence[pd.Index]) -> LaidOut:
    """Connected records form a group. `records` are the ids in all the files, since those in no pair are alone."""
    first, second = (table.columns[name].ids() for name in pair_ends(entry))
    everyone = first.append([second, *records])
    codes, ids = everyone.where(everyone != "").factorize()
    pairs = codes[: 2 * len(table)].reshape(2, -1)
    pairs = pairs[:, pairs.min(axis=0) >= 0]
    groups = _connected(pairs, len(ids))
    text = f"Each row of “{table.name}” is a match. Connected records form a group, and all others are alone."
    doubts = table.doubts
    if np.bincount(groups).max() > _LONGEST_CHAIN and all(len({*side}) == len(side) for side in pairs):
        chained = (
            f"The pairs in “{table.name}” form long chains. "
            "If its sides number two tables, give each its own ids."
        )
        doubts += (Message("chained-pairs", chained, about=(table.name,)),)
    column = entry.columns[pair_ends(entry)[0]]
    title = column.name or "cluster"
    return LaidOut(
        table.name,
        {"id": Column(pa.array(ids)), title: Column(groups)},
        (*table.notes, Message("pair-list", text)),
        header=False,
        doubts=doubts,
        roles={"id": ColumnLayout("id"), title: column},
    )


def from_pointers(table: RawTable, name: str, id: str, missing: tuple[str, ...], label_all: bool) -> Column:
    """The record that others point to is in their cluster. One with no link stays blank, unless `label_all`."""
    ids = table.columns[id].ids()
    if not ids.is_unique:
        raise InputError(f"“{name}” points to other rows of “{table.name}”, so each needs its own “{id}”.")
    labels = table.columns[name].labels(missing)
    rows = np.flatnonzero(labels.codes != NO_LABEL)
    targets = ids.get_indexer(labels.names)
    is_absent = targets < 0
    sizes = np.bincount(labels.codes[rows], minlength=len(targets))
    if is_absent.any() and not are_filtered_out(is_absent, sizes):
        commonest_first = np.argsort(-sizes, kind="stable")
        absent = labels.names[commonest_first[is_absent[commonest_first]]]
        raise InputError(
            f"“{name}” in “{table.name}” points to {quoted(absent, 3)}, which no row has as its “{id}”.",
            "Add those rows or, if it means no link, set {noise_for}.",
        )
    # A record that is not in the table still joins those that point to it.
    targets[is_absent] = len(table) + np.arange(is_absent.sum())
    links = np.array([rows, targets[labels.codes[rows]]])
    groups = _connected(links, len(table) + int(is_absent.sum()))[: len(table)]
    first_rows = np.unique(groups, return_index=True)[1][groups]
    is_linked = (np.bincount(groups)[groups] > 1) | (labels.codes != NO_LABEL) | label_all
    column = table.columns[id].take(np.where(is_linked, first_rows, NO_LABEL))
    if is_absent.any():
        text = (
            f"“{name}” points to {counted(int(is_absent.sum()), 'id')} that no row has. Rows that point to the same "
            "one are still put together."
        )
        column.unmatched = [
            Message(
                "absent-targets",
                text,
                "If those rows were filtered out, name the ids with {id}. If it means no link, set {noise_for}.",
                (name,),
                "Were those rows filtered out?",
                examples=f"It points to {quoted(labels.names[is_absent], 3)}.",
            )
        ]
    return column


def are_filtered_out(is_absent: Array, sizes: Array) -> bool:
    """Whether the ids that no row has are a few records like the rest. A word for no link is far more common."""
    return 2 * is_absent.sum() < len(is_absent) and sizes[is_absent].max() <= 2 * sizes[~is_absent].max()


def _connected(pairs: Array, records: int) -> Array:
    from scipy.sparse import coo_array, csgraph  # Slow to import, and rarely needed.

    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(records, records))
    return csgraph.connected_components(links)[1]
