"""Several files to one table: by id where they have ids, otherwise by row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.formatting import counted, listed, quoted
from cvicore.labelings.aligning import Lineup, Listing
from cvicore.labels import NO_LABEL
from cvicore.messages import Message
from cvicore.reading.applying import join_checks
from cvicore.reading.applying.laid_out import LaidOut
from cvicore.reading.applying.titles import FileRoles, joined_titles, repeated_truths
from cvicore.reading.layout import ColumnLayout, Layout
from cvicore.reading.table import Column, is_nameless
from cvicore.reading.values import plain_integers


def join(files: Mapping[str, LaidOut], layout: Layout) -> LaidOut:
    """Every object of every file, those of the first file first. `files` are under their titles."""
    tables = [*map(_rows_with_ids, files.values())]
    keys = [table.first("id") for table in tables]
    listings = [
        Listing(f"“{table.name}”", len(table), table.columns[key].ids() if key else None)
        for table, key in zip(tables, keys, strict=True)
    ]
    lineup = Lineup(listings, "Give each file the same ids, or check {id} and {header}.")
    notes = [note for table in tables for note in table.notes]
    doubts = [doubt for table in tables for doubt in table.doubts]
    if "ids" not in layout.checked:
        doubts += join_checks.order_doubts(tables, lineup)
    if any(keys):
        notes += join_checks.repeated_rows(tables, lineup)
        id_notes, id_doubts = join_checks.unmatched_ids(lineup, "ids" in layout.checked)
        notes += id_notes
        doubts += id_doubts
    notes += _notes_on_matching(keys, lineup)

    def in_order(file: int, name: str) -> Column:
        column = tables[file].columns[name]
        return column.take(lineup.rows[file]) if any(keys) else column

    described = [
        FileRoles(title, table.header, table.roles) for title, table in zip(files, tables, strict=True)
    ]
    for file, repeats in enumerate(repeated_truths(described)):
        for name, (first, first_name) in repeats.items():
            differing = _differing_rows(in_order(first, first_name), in_order(file, name), layout.missing)
            doubts += join_checks.own_truths(tables[first].name, tables[file].name, name, differing)

    titles = joined_titles(described)
    columns, roles, origins, places, absent = {}, {}, {}, {}, {}
    for file, (table, its_titles) in enumerate(zip(tables, titles, strict=True)):
        lacking = lineup.rows[file] < 0 if any(keys) else None
        for name, title in its_titles.items():
            columns[title] = in_order(file, name)
            roles[title] = table.roles[name]
            origins[title] = table.origin(name)
            if name in table.places:
                places[title] = table.places[name]
            if lacking is not None:
                absent[title] = lacking
    joined = LaidOut(
        ", ".join(table.name for table in tables),
        columns,
        tuple(notes),
        doubts=tuple(doubts),
        absent=absent,
        places=places,
        roles=roles,
        origins=origins,
    )
    if not any(keys):
        return joined
    id = next(filter(None, keys))
    while id in columns:
        id += " (id)"
    used_rows = sum(int(np.count_nonzero(rows >= 0)) for rows in lineup.rows)
    return replace(
        joined,
        columns={id: Column(_typed_ids(tables, lineup))} | columns,
        roles={id: ColumnLayout("id")} | roles,
        file_order=max(lineup.objects, key=len),
        skipped=sum(map(len, files.values())) - used_rows,
    )


def _rows_with_ids(table: LaidOut) -> LaidOut:
    id = table.first("id")
    if id is None:
        return table
    named = np.flatnonzero(table.columns[id].ids() != "")
    if len(named) == len(table):
        return table
    if not len(named):
        raise InputError(f"The id column “{id}” of “{table.name}” is empty.", "Fill it in, or set {id}.")
    note = Message(
        "no-id", f"Left out: {counted(len(table) - len(named), 'row')} of “{table.name}” with no id."
    )
    columns = {name: column.take(named) for name, column in table.columns.items()}
    return replace(table, columns=columns, notes=(*table.notes, note))


def _notes_on_matching(keys: Sequence[str | None], lineup: Lineup) -> Iterator[Message]:
    names = dict.fromkeys(key for key in keys if key and not is_nameless(key))
    if len(names) > 1:
        yield Message("joined-by-id", f"The files are joined on {quoted(names)}.")
    by_row = [file.title for file in lineup.listings if file.ids is None and file is not lineup.leader]
    if by_row:
        yield Message("joined-by-row", f"{listed(by_row)} and {lineup.leader.title} are joined by row order.")


def _typed_ids(tables: Sequence[LaidOut], lineup: Lineup) -> pa.Array:
    """Ids are matched as trimmed text. To join on, they are numbers again, or have their spaces back."""
    columns = {file: table.columns[id] for file, table in enumerate(tables) for id in table.having("id")}
    ids = pa.array(lineup.ids)
    if all(each.is_typed_as_integers or pa.types.is_floating(each.raw().type) for each in columns.values()):
        return ids if plain_integers(ids) is None else ids.cast(pa.int64())
    for file, column in columns.items():  # Where files differ, the last has its way.
        if not column.holds_text:
            continue
        written = column.raw().combine_chunks().cast(ids.type)
        is_padded = pc.not_equal(written, pc.utf8_trim_whitespace(written))
        if pc.any(is_padded).as_py():
            rows = pa.array(lineup.rows[file], mask=lineup.rows[file] < 0)
            ids = pc.coalesce(pc.if_else(is_padded, written, None).take(rows), ids)
    return ids


def _differing_rows(first: Column, second: Column, missing: tuple[str, ...]) -> int:
    """In how many rows both columns have a label, and not the same one."""
    own, other = first.labels(missing), second.labels(missing)
    are_filled = (own.codes != NO_LABEL) & (other.codes != NO_LABEL)
    return int(np.count_nonzero(are_filled & (own.codes != other.codes_in(own))))
