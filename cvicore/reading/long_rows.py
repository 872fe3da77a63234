"""A table with one row for each object and run, turned into one with a column for each run."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from cvicore.doubts import Doubt
from cvicore.formatting import counted
from cvicore.labels import NO_LABEL, Array
from cvicore.reading import names
from cvicore.reading.options import MAX_COLUMNS, MISSING, option, quoted
from cvicore.reading.probe import Probe
from cvicore.reading.table import RawTable, distinct_names

_FEWEST_OBJECTS = 4
_MOSTLY = 0.8


def as_wide(table: RawTable, wanted_id: str | None) -> RawTable | None:
    """The wide table, if every object comes once under each value of some columns, such as the algorithm."""
    probe = Probe.of(table, MISSING)
    columns = [
        name
        for name, column in table.columns.items()
        if not (probe.is_row_numbers(name) or column.holds_lists or table.defined.get(name) == "labeling")
    ]
    if wanted_id == "" or len(columns) < 3 or not table.header:
        return None
    named = [
        name
        for name in columns
        if (name.casefold() == wanted_id.casefold() if wanted_id else names.ID.are(name))
    ]
    unnamed = [
        name
        for name in columns
        if not (wanted_id or names.is_named_as_labels(name) or names.COUNT.are(name))
        and _may_be_labels(probe, name)
        and len(table) <= probe.profile(name).distinct ** 2 < (_MOSTLY * len(table)) ** 2
    ]
    id = max(named or unnamed, key=lambda name: probe.profile(name).distinct, default=None)
    if id is None:
        return _doubting_blocks(table, probe, columns)
    if not _FEWEST_OBJECTS <= probe.profile(id).distinct < _MOSTLY * len(table):
        return None
    keys = [
        name for name in columns if name != id and not probe.truth_rank(name) and _names_runs(probe, id, name)
    ]
    if not keys or any(map(names.DATA_SET.within, keys)):
        return None
    fixed = [name for name in columns if name == id or (name not in keys and probe.determines(id, name))]
    # Scores and other amounts that differ from run to run are no labels.
    values = [name for name in columns if name not in keys + fixed and _may_be_labels(probe, name)]
    # A truth or an id that varies is another object's. So are several columns, if none stays with the object.
    if (
        not values
        or any(probe.truth_rank(name) > 1 or names.COUNT.are(name) for name in values)
        or any(probe.profile(name).one_per_row for name in values)
        or (values[1:] and all(name == id or probe.profile(name).distinct < 2 for name in fixed))
    ):
        return None
    if named or not all(probe.profile(key).numeric for key in keys):
        return _pivoted(table, id, keys, values, fixed)
    # Without a named id, numbered keys may be a grid of positions.
    doubt = Doubt(
        f"Each “{id}” comes once for each {quoted(keys)}, as the objects of several runs do, but every row is "
        f"scored as an object of its own. If they are runs, name “{id}” with {option('id')}. If not, set it to none.",
        f"Does {quoted(keys)} number several runs?",
        {"No, each row is an object": {"id": ""}, "Yes": {"id": id}},
    )
    return replace(table, doubts=(*table.doubts, doubt))


def _may_be_labels(probe: Probe, name: str) -> bool:
    return probe.profile(name).whole or not probe.profile(name).numeric


def _doubting_blocks(table: RawTable, probe: Probe, columns: list[str]) -> RawTable | None:
    """Three columns with no id, as melting leaves them: one names equal blocks, and one is the same in each."""
    if len(columns) != 3:
        return None
    for key, same in permutations(columns, 2):
        blocks = probe.profile(key).distinct
        if blocks < 2 or len(table) % blocks or probe.profile(key).numeric or probe.truth_rank(key):
            continue
        keys, labels = (table.columns[name].labels().codes.reshape(blocks, -1) for name in (key, same))
        if (keys == keys[:, :1]).all() and (labels == labels[0]).all() and np.ptp(labels[0]):
            doubt = Doubt(
                f"“{same}” repeats itself for each “{key}”, as it does when runs are stacked, but every row is "
                f"scored as an object of its own. If they are runs, add an id column. If not, set {option('id')} "
                "to none.",
                f"Does “{key}” name several runs?",
                {"No, each row is an object": {"id": ""}},
            )
            return replace(table, doubts=(*table.doubts, doubt))
    return None


def _names_runs(probe: Probe, id: str, name: str) -> bool:
    """Whether most objects have each value, and those that have it have it equally often."""
    objects, values = probe.profile(id).distinct, probe.profile(name).distinct
    if values < 2 or 2 * probe.profile(name).filled <= objects * values:
        return False
    cells = probe.together(name, id)
    codes = cells.columns[0].codes
    return 2 * len(codes) > objects * values and not (np.diff(cells.counts) * (np.diff(codes) == 0)).any()


def _pivoted(
    table: RawTable, id: str, keys: list[str], values: list[str], fixed: list[str]
) -> RawTable | None:
    codes = table.columns[id].labels().codes
    objects, runs = (
        pd.factorize(codes)[0],
        pd.MultiIndex.from_arrays([table.columns[key].text() for key in keys]),
    )
    run_of, titles = runs.factorize()
    if (
        NO_LABEL in codes
        or len(titles) * len(values) > MAX_COLUMNS
        or len(titles) * (objects.max() + 1) > 4 * len(table)
    ):
        return None
    rows: Array = np.full((len(titles), objects.max() + 1), NO_LABEL)
    rows[run_of, objects] = np.arange(len(table))
    if (rows != NO_LABEL).sum() < len(table):
        return None  # An object has two rows in one run.
    wide = [(name, table.columns[name].take(rows.max(axis=0))) for name in fixed]
    for title, own in zip(titles, rows, strict=True):
        run = " ".join(
            f"{key}={part}" if table.columns[key].profile(()).numeric else part
            for key, part in zip(keys, title, strict=True)
        )
        wide += [(f"{run}: {name}" if values[1:] else run, table.columns[name].take(own)) for name in values]
    unique, _ = distinct_names(name for name, _ in wide)
    note = (
        f"“{table.name}” has a row for each “{id}” and {quoted(keys)}, so it is read as "
        f"{counted(len(titles), 'labeling')} of {counted(rows.shape[1], 'object')}. "
        f"If each row is an object, set {option('id')} to none."
    )
    return replace(
        table,
        columns={name: column for name, (_, column) in zip(unique, wide, strict=True)},
        notes=(*table.notes, note),
        defined={id: "id", **dict.fromkeys([] if values[1:] else unique[len(fixed) :], "labeling")},
    )
