"""A list of matching pairs, the usual truth in deduplication, as a labeling of all the records."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.probe import Probe
from cvicore.reading.table import Column, RawTable, Role

_LONGEST_CHAIN = 20


def with_pairs_grouped(table: RawTable, files: Sequence[RawTable], id: str | None) -> RawTable:
    """The table as it is, unless it starts with two columns of the other files' ids."""
    ends, are_sides = _id_columns(table)
    if len(ends) < 2 or id == "" or id in ends or table.defined:
        return table
    first, second = (table.columns[name].ids() for name in ends[:2])
    foreign = (
        other.columns[name].ids() for other in files if other is not table for name in _id_columns(other)[0]
    )
    least = 0.1 if are_sides else 0.9
    records = [ids for ids in foreign if min(first.isin(ids).mean(), second.isin(ids).mean()) > least]
    if not records:
        return table
    # An id and its cluster are both among the ids too, if clusters are numbered or named after a member.
    is_labeling = table.columns[ends[0]].profile(()).numeric and first.is_unique != second.is_unique
    is_labeling |= (first == second).any() or max(
        records[0].isin(end).mean() for end in (first, second)
    ) > 0.9
    return table if is_labeling and not are_sides else _grouped(table, ends, first.append([second, *records]))


def _id_columns(table: RawTable) -> tuple[list[str], bool]:
    """The leading ones, and whether they are named as two sides, as id1 and id2 are."""
    probe = Probe.of(table, ())
    leading = [name for name in probe.columns[:4] if not (probe.is_row_numbers(name) and name != "level_0")]
    if table.header and len(leading) > 1 and names.are_sides(*leading[:2]):
        return leading[:2], True
    return [name for name in leading if probe.possible_ids([name], 0.1)], False


def _grouped(table: RawTable, ends: list[str], records: pd.Index) -> RawTable:
    """`records` starts with the pairs' first ends and then their second ones."""
    from scipy.sparse import coo_array, csgraph  # Slow to import, and rarely needed.

    codes, ids = records.where(records != "").factorize()
    pairs = codes[: 2 * len(table)].reshape(2, -1)
    pairs = pairs[:, pairs.min(axis=0) >= 0]
    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(ids), len(ids)))
    groups = csgraph.connected_components(links)[1]
    text = (
        f"“{table.name}” is read as matching pairs. Connected records form a group, and all others are alone."
    )
    notes, doubts = (*table.notes, Message("pair-list", text)), table.doubts
    others = {
        name: table.columns[name].profile(())
        for name in table.columns
        if not (name in ends or names.ROW_NAMES.are(name))
    }
    verdicts = [
        name
        for name, column in others.items()
        if column.distinct in (2, 3) or column.low < min(column.high, 0.5)
    ]
    if verdicts:
        text = f"Each row of “{table.name}” counts as a match, whatever {quoted(verdicts)} says. Keep only the matches."
        doubts += (Message("judged-pairs", text, about=(table.name,)),)
    if np.bincount(groups).max() > _LONGEST_CHAIN and all(len({*side}) == len(side) for side in pairs):
        text = f"The pairs in “{table.name}” form long chains. If its sides number two tables, give each its own ids."
        doubts += (Message("chained-pairs", text, about=(table.name,)),)
    columns = {"id": Column(pa.array(ids)), "cluster": Column(groups)}
    defined: dict[str, Role] = {"id": "id", "cluster": "labeling"}
    return replace(table, columns=columns, notes=notes, doubts=doubts, header=False, defined=defined)
