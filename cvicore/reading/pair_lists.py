"""Links between records, as deduplication lists them in pairs or in a column, turned into labelings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.formatting import quoted
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.options import ReadOptions
from cvicore.reading.probe import Probe
from cvicore.reading.table import Column, RawTable, Role

_LONGEST_CHAIN, _MANY_IN_COMMON = 20, 10


def with_pairs_grouped(table: RawTable, files: Sequence[RawTable], id: str | None) -> RawTable:
    """The table as it is, unless it starts with two columns of the other files' ids."""
    ends, are_sides = _id_columns(table)
    if len(ends) < 2 or id == "" or id in ends or table.defined:
        return table
    first, second = (table.columns[name].ids() for name in ends[:2])
    foreign = (ids for other in files if other is not table for ids in _records_in(other))
    least = 0.1 if are_sides else 0.9
    records = [ids for ids in foreign if min(first.isin(ids).mean(), second.isin(ids).mean()) > least]
    if not records:
        return table
    # An id and its cluster are both among the ids too, if clusters are numbered or named after a member.
    left, right = (table.columns[name] for name in ends[:2])
    is_labeling = left.profile(()).numeric and first.is_unique != second.is_unique
    if is_labeling and right.profile(()).numeric:
        is_labeling = not _avoid_each_other(left.numbers(), right.numbers())
    is_labeling |= (first == second).any() or max(
        records[0].isin(end).mean() for end in (first, second)
    ) > 0.9
    return table if is_labeling and not are_sides else _grouped(table, ends, first.append([second, *records]))


def _avoid_each_other(first: Array, second: Array) -> bool:
    """Duplicates and their originals have no number in common. Ids and clusters in one range would have many."""
    low, high = max(np.nanmin(first), np.nanmin(second)), min(np.nanmax(first), np.nanmax(second))
    own, other = (np.unique(side[(low <= side) & (side <= high)]) for side in (first, second))
    return len(own) * len(other) > _MANY_IN_COMMON * (high - low + 1) > 0 and not np.isin(own, other).any()


def is_named_as_pairs(table: RawTable) -> bool:
    titles = list(table.columns)
    has_runs = any(names.is_clustering(name) or names.truth_rank(name) > 1 for name in titles)
    return table.header and len(titles) > 1 and names.are_sides(*titles[:2]) and not has_runs


def _records_in(table: RawTable) -> list[pd.Index]:
    columns, are_sides = _id_columns(table)
    ids = [table.columns[name].ids() for name in columns]
    return [ids[0].append(ids[1])] if are_sides else ids


def _id_columns(table: RawTable) -> tuple[list[str], bool]:
    """The leading ones, and whether they are named as two sides, as id1 and id2 are."""
    probe = Probe.of(table, ())
    leading = [name for name in probe.columns[:4] if not (probe.is_row_numbers(name) and name != "level_0")]
    if table.header and len(leading) > 1 and names.are_sides(*leading[:2]):
        return leading[:2], True
    return [name for name in leading if probe.possible_ids([name], 0.1)], False


def _grouped(table: RawTable, ends: list[str], records: pd.Index) -> RawTable:
    """`records` starts with the pairs' first ends and then their second ones."""
    codes, ids = records.where(records != "").factorize()
    pairs = codes[: 2 * len(table)].reshape(2, -1)
    pairs = pairs[:, pairs.min(axis=0) >= 0]
    groups = _connected(pairs, len(ids))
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
        if column.distinct + (column.filled < len(table)) in (2, 3)
        or column.low < min(column.high, 0.5)
        or (column.low < column.high / 2 and names.SIMILARITY.within(name))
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


def _connected(pairs: Array, records: int) -> Array:
    from scipy.sparse import coo_array, csgraph  # Slow to import, and rarely needed.

    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(records, records))
    return csgraph.connected_components(links)[1]


def with_pointers_followed(table: RawTable, options: ReadOptions) -> RawTable:
    """In a column such as duplicate_of, the record that others point to has no label, yet is in their cluster."""
    probe = Probe.of(table, options.missing_labels)
    # Other links, as to a parent or a manager, may describe the objects.
    named = [name for name in table.columns if names.POINTER.are(name) or names.is_named_as_labels(name)]
    columns = {name: probe.profile(name) for name in named}
    row_count = len(table)
    sparse = [name for name, column in columns.items() if column.filled < min(row_count, column.distinct**2)]
    given = names.matching(options.id or "", table.columns)
    id = next(iter(given or probe.possible_ids(probe.columns[:3], 0.99)), None) if sparse else None
    if id is None or options.id == "" or not table.columns[id].ids().is_unique:
        return table
    ids = table.columns[id].ids()
    for name in (name for name in sparse if name != id and not columns[name].holds_lists):
        labels = table.columns[name].labels(options.missing_labels)
        targets, rows = ids.get_indexer(labels.names), np.flatnonzero(labels.codes != NO_LABEL)
        if targets.min() < 0 or (targets[labels.codes[rows]] == rows).any():
            continue
        # Numbered clusters fit numbered records by chance.
        if (columns[name].numeric or probe.make(name) == "numbers") and not names.POINTER.are(name):
            continue
        pairs = np.array([rows, targets[labels.codes[rows]]])
        groups = _connected(pairs, len(table))
        first_rows = np.unique(groups, return_index=True)[1][groups]
        column = table.columns[id].take(np.where(np.bincount(groups)[groups] > 1, first_rows, NO_LABEL))
        text = f"In “{table.name}”, “{name}” points to other records, which are put into the same cluster."
        table = replace(
            table, columns=table.columns | {name: column}, notes=(*table.notes, Message("pointers", text))
        )
    return table
