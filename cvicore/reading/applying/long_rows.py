"""A table with one row for each object and run, turned into one with a column for each run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.dataset import RunName
from cvicore.labels import NO_LABEL, Array, blocks
from cvicore.messages import Message
from cvicore.reading.applying.laid_out import LaidOut, Origin
from cvicore.reading.layout import RUN_KEYS, ColumnLayout, Layout, Role
from cvicore.reading.limits import check_width
from cvicore.reading.lookup import matching
from cvicore.reading.row_groups import numbered, places_within, row_groups, rows_of_data_sets, texts_at
from cvicore.reading.table import distinct_names
from cvicore.reading.values import as_numbers

_MOST_GAPS = 10


class _RunColumn(NamedTuple):
    title: str
    place: RunName
    source: str
    """The long table's column that has its labels."""
    role: Role = "candidate"


def wide_tables(table: LaidOut, layout: Layout) -> dict[str, LaidOut]:
    """A wide table for each data set in a long one, or for "" if it holds only one."""
    long = _LongTable(table, layout)
    parts = list(long.parts())
    if len(parts) == 1:
        return {"": parts[0][1]}
    titles, _ = distinct_names(title or "data" for title, _ in parts)
    return {title: wide for title, (_, wide) in zip(titles, parts, strict=True)}


class _LongTable:
    def __init__(self, table: LaidOut, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self.id = table.first("id")
        self.splits = table.having("dataset")
        self.keys = table.having(*RUN_KEYS)
        self.runs, self.run_rows = row_groups(table, [*self.splits, *self.keys])
        splits = [table.columns[name].labels().codes for name in self.splits]
        self.objects, self.object_rows = numbered([*splits, self._objects_within_runs()], len(table))

    def _objects_within_runs(self) -> Array:
        """By their id, or else by their order."""
        if self.id is None:
            return places_within(self.runs)
        labels = self.table.columns[self.id].labels()
        if labels.blanks:
            raise InputError(
                f"Some rows of “{self.table.name}” have no “{self.id}”.", "Fill it in, or correct {id}."
            )
        return labels.codes

    def parts(self) -> Iterator[tuple[str, LaidOut]]:
        table = self.table
        runs_by_part = rows_of_data_sets(table, self.splits, self.run_rows, ())
        objects_by_part = rows_of_data_sets(table, self.splits, self.object_rows, ())
        if sum(len(runs) for _, runs in runs_by_part) < len(self.run_rows):
            raise InputError(
                f"Some rows of “{table.name}” have no {quoted(self.splits)}.", "Fill it in, or correct {by}."
            )
        # Each run gets a stretch of one long array, with a slot for each object of its data set.
        starts = np.empty(len(self.run_rows), np.intp)
        slots = np.empty(len(self.object_rows), np.intp)
        size = 0
        for (_, runs), (_, objects) in zip(runs_by_part, objects_by_part, strict=True):
            check_width(len(runs) * len(table.having("candidate")), table.name)
            starts[runs] = size + len(objects) * np.arange(len(runs))
            slots[objects] = np.arange(len(objects))
            size += len(runs) * len(objects)
        self._check_size(size)
        rows = np.full(size, NO_LABEL, np.int32)
        places = starts[self.runs] + slots[self.objects]
        rows[places] = np.arange(len(table), dtype=np.int32)
        if np.count_nonzero(rows != NO_LABEL) < len(table):
            raise self._twice_in_a_run(np.flatnonzero(rows[places] != np.arange(len(table)))[:1])
        self._check_truths()
        columns = self._run_columns()
        for (title, runs), (_, objects) in zip(runs_by_part, objects_by_part, strict=True):
            rows_of_runs = {run: rows[starts[run] : starts[run] + len(objects)] for run in runs.tolist()}
            yield title, self._wide(self.object_rows[objects], rows_of_runs, columns)

    def _check_size(self, slots: int) -> None:
        name, keys = self.table.name, quoted(self.keys)
        if self.id is None and slots != len(self.table):
            raise InputError(
                f"In “{name}”, the runs that {keys} names differ in length, and no id matches their rows.",
                "Add an id column or, if each row is an object, set {no_id}.",
            )
        if slots > _MOST_GAPS * len(self.table):
            raise InputError(
                f"In “{name}”, most of the runs that {keys} names lack most objects.",
                "Give each run the same ids or, if each row is an object, set {no_id}.",
            )

    def _twice_in_a_run(self, rows: Array) -> InputError:
        (id,) = texts_at(self.table, str(self.id), rows)
        return InputError(
            f"In “{self.table.name}”, the id “{id}” has two rows with the same {quoted(self.keys)}.",
            "Say which column tells them apart with {roles}, or in a study with {by}.",
        )

    def _check_truths(self) -> None:
        for name in self.table.having("truth"):
            codes = self.table.columns[name].labels(self.layout.missing).codes
            expected = codes[self.object_rows]
            if any((codes[block] != expected[self.objects[block]]).any() for block in blocks(len(codes))):
                raise InputError(
                    f"In “{self.table.name}”, the truth “{name}” differs between the runs of one object.",
                    "If ids are used again in other samples, make a study and set {by}. If each row is an object, "
                    "set {no_id}.",
                )

    def _wide(
        self, object_rows: Array, rows_of_runs: Mapping[int, Array], run_columns: Sequence[list[_RunColumn]]
    ) -> LaidOut:
        table = self.table
        of_runs = {*self.splits, *self.keys, *table.having("candidate")}
        fixed = [name for name in table.roles if name not in of_runs]
        columns = [table.columns[name].take(object_rows) for name in fixed]
        runs: list[_RunColumn] = []
        truths: dict[str, Array] = {}
        for run, rows in rows_of_runs.items():
            for column in run_columns[run]:
                if column.role == "truth" and self._repeats_a_truth(column, rows, truths):
                    continue
                runs.append(column)
                columns.append(table.columns[column.source].take(rows))
        titles, _ = distinct_names([*fixed, *(column.title for column in runs)])
        by_title = dict(zip(titles[len(fixed) :], runs, strict=True))
        each = f"“{self.id}”" if self.id else "object, in order,"
        keys = quoted([*self.splits, *self.keys])
        text = f"“{table.name}” is read as a long table, with a row for each {each} and {keys}."
        return replace(
            table,
            columns=dict(zip(titles, columns, strict=True)),
            roles={name: table.roles[name] for name in fixed}
            | {title: ColumnLayout(column.role) for title, column in by_title.items()},
            places={title: column.place for title, column in by_title.items() if column.role == "candidate"},
            origins={title: Origin(table.name, column.source) for title, column in by_title.items()},
            notes=(*table.notes, Message("long-table", text, "If each row is an object, set {no_id}.")),
            index=None,
        )

    def _repeats_a_truth(self, column: _RunColumn, rows: Array, seen: dict[str, Array]) -> bool:
        """It may come again with each seed. `seen` collects the labels of each truth."""
        codes = np.where(rows == NO_LABEL, NO_LABEL, self.table.columns[column.source].labels().codes[rows])
        first = seen.setdefault(column.title, codes)
        if not np.array_equal(first, codes):
            raise InputError(
                f"In “{self.table.name}”, the truth “{column.title}” comes several times, and with other labels.",
                "Keep one. If each of its runs has objects of its own, make a study and set {by}.",
            )
        return first is not codes

    def _run_columns(self) -> list[list[_RunColumn]]:
        """For each run, one for each column of labels, without those that the layout leaves out."""
        table = self.table
        values = {key: texts_at(table, key, self.run_rows) for key in self.keys}
        numeric = {
            key for key in self.keys if not np.isnan(as_numbers(table.columns[key].labels().names)).any()
        }
        varying = [key for key in self.keys if len({*values[key]}) > 1]
        keys_of_fields = [table.having(role) for role in RUN_KEYS]
        methods, sources = table.having("method"), table.having("candidate")

        def spelled(run: int, keys: Sequence[str], with_names: bool) -> str:
            filled = [key for key in keys if values[key][run]]
            return " ".join(
                f"{key}={values[key][run]}" if with_names and key in numeric else values[key][run]
                for key in filled
            )

        true_names = {
            name
            for wanted in self.layout.true_runs or ()
            for key in methods
            for name in matching(wanted, values[key])
        }

        def column(run: int, source: str) -> _RunColumn:
            for key in methods:
                if values[key][run] in true_names:
                    return _RunColumn(values[key][run], RunName(values[key][run]), source, "truth")
            title = spelled(run, varying, with_names=True) or source
            method, setting, seed = (spelled(run, keys, len(keys) > 1) for keys in keys_of_fields)
            if len(sources) > 1:
                return _RunColumn(
                    f"{title}: {source}", RunName(f"{method} {source}".strip(), setting, seed), source
                )
            return _RunColumn(title, RunName(method or source, setting, seed), source)

        columns = [[column(run, source) for source in sources] for run in range(len(self.run_rows))]
        return [[each for each in of_run if self._is_wanted(each)] for of_run in columns]

    def _is_wanted(self, column: _RunColumn) -> bool:
        only = self.layout.only
        if not only or column.role == "truth":
            return True
        return any(matching(wanted, [column.title, column.place.method]) for wanted in only)
