"""A table with one row for each object and run, turned into one with a column for each run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.dataset import RunName
from cvicore.labels import NO_LABEL, Array, blocks
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.column_rules import EMPTY, FRACTIONS, MEASURED, SCATTERED, Judge
from cvicore.reading.options import ReadOptions, check_width
from cvicore.reading.probe import Probe
from cvicore.reading.row_groups import numbered, row_groups, rows_of_data_sets, texts_at
from cvicore.reading.table import RawTable, Role, distinct_names

_FEWEST_OBJECTS = 4
_MOSTLY = 0.8
_MOST_GAPS = 10


def wide_tables(
    table: RawTable, options: ReadOptions, may_split: bool = False
) -> dict[str, RawTable] | RawTable:
    """A wide table for each data set in a long one. Any other table comes back as it is, or with a doubt."""
    if options.id == "" or options.count or not table.header:
        return table
    layout = _Layout(table, options)
    is_pooled = not may_split and any(layout.probe.profile(name).distinct > 1 for name in layout.splits)
    if not layout.find_objects():
        return _with_doubt(table, layout.stacked_blocks())
    if not layout.find_runs():
        return table
    problem = layout.problem()
    if problem is None and (layout.id_is_named or layout.named_keys or layout.has_worded_keys):
        if is_pooled:
            raise InputError(
                f"“{table.name}” is a long table with several data sets in {quoted(layout.splits)}.",
                "Make a study of it or, if each row is an object, set {no_id}.",
            )
        return layout.pivoted(may_split)
    if problem and layout.id and layout.plainly_long:
        raise problem
    return _with_doubt(table, layout.doubt(problem))


def _with_doubt(table: RawTable, doubt: Message | None) -> RawTable:
    return replace(table, doubts=(*table.doubts, doubt)) if doubt else table


class _Layout:
    """Splits tell data sets apart, and keys runs. Fixed columns stay with an object, and values are its labels."""

    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.probe = probe = Probe.of(table, options.missing_labels)
        by = [names.find(options.by, table.columns, "by")] if options.by else []
        self.truths = [name for name in table.columns if name.casefold() in map(str.casefold, options.truths)]
        usable = [
            name
            for name, column in table.columns.items()
            if not (probe.is_row_numbers(name) or column.holds_lists or table.defined.get(name) == "labeling")
        ]
        self.splits = list(dict.fromkeys([*filter(names.DATA_SET.are, usable), *by]))
        self.columns = [name for name in usable if name not in self.splits]
        self.named_keys = [name for name in self.columns if _place_of(name) and name not in self.truths]
        self.id: str | None = None

    def find_objects(self) -> bool:
        """Whether objects come again: by their id, or else by their order within the runs that names tell apart."""
        table, wanted = self.table, self.options.id
        free = [name for name in self.columns if name not in self.named_keys and name not in self.truths]
        named = [
            name for name in free if (name.casefold() == wanted.casefold() if wanted else names.ID.are(name))
        ]
        self.id_is_named = bool(named)
        possible = (
            named if named or wanted else [*filter(self._comes_in_runs, self.probe.possible_ids(free, 0))]
        )
        self.id = max(possible, key=lambda name: self.probe.profile(name).distinct, default=None)
        if self.id:
            if self.probe.profile(self.id).distinct >= _MOSTLY * len(table):
                return False
            within = table.columns[self.id].labels().codes
        elif self.named_keys and not wanted and 0 < len(self.columns) - len(self.named_keys) <= 2:
            runs = row_groups(table, [*self.splits, *self.named_keys])[0]
            within = pd.Series(runs).groupby(runs).cumcount().to_numpy()
        else:
            return False
        splits = [table.columns[name].labels().codes for name in self.splits]
        self.objects, self.object_rows = numbered([*splits, within], len(table))
        return _FEWEST_OBJECTS <= len(self.object_rows) < _MOSTLY * len(table)

    def _comes_in_runs(self, name: str) -> bool:
        """Whether it has more values than there could be runs, or each once in each named run."""
        distinct, rows = self.probe.profile(name).distinct, len(self.table)
        if names.COUNT.are(name):
            return False
        if not self.named_keys:
            return rows <= distinct**2 < (_MOSTLY * rows) ** 2
        return (
            rows <= distinct**2
            or len(row_groups(self.table, [*self.splits, *self.named_keys, name])[1]) == rows
        )

    def find_runs(self) -> bool:
        """Whether some columns tell an object's rows apart."""
        others = [name for name in self.columns if name != self.id]
        self.fixed = [name for name in others if self._stays(name, self.objects, self.object_rows)]
        varying = [name for name in others if name not in self.fixed]
        self.constants = [name for name in self.named_keys if self.probe.profile(name).distinct == 1]
        self.named_keys = [name for name in self.named_keys if name in varying]
        self.keys = [name for name in varying if name in self.named_keys or self._names_runs(name)]
        # Beside another setting, the number of clusters is what came out.
        settings = [name for name in self.keys if _place_of(name) == "setting"]
        outcomes = [name for name in settings if "cluster" in name.lower() and len(settings) > 1]
        self.keys = [name for name in self.keys if name not in outcomes]
        if not self.keys:
            return False
        self.runs, self.run_rows = row_groups(self.table, [*self.splits, *self.keys])
        self.keys = self._needed_keys()
        self.varying = [name for name in varying if name not in self.keys]
        self.values = self._named_values() or [name for name in others if self._holds_labels(name)]
        if not self.values and self.plainly_long:  # All runs may have found the same clusters.
            self.values = [name for name in self.fixed if self.probe.is_clustering(name)]
        self.fixed = [name for name in self.fixed if name not in (*self.values, *self.constants)]
        return True

    def _needed_keys(self) -> list[str]:
        """Without those that only describe a run, as its time does. Words that group runs may name the methods."""
        codes = {
            key: self.table.columns[key].labels().codes[self.run_rows] for key in (*self.splits, *self.keys)
        }
        run_count = len(self.run_rows)
        profiles = {key: self.probe.profile(key) for key in self.keys if key not in self.named_keys}
        if profiles:  # A number that only counts the runs off must not stand in for a parameter.
            counters = {key: self.probe.profile(key) for key in self.keys if _place_of(key) == "run"}
            profiles |= {
                key: own for key, own in counters.items() if own.numeric and own.distinct == run_count
            }
        has_method = any(_place_of(key) == "method" for key in self.named_keys)
        for key in sorted(
            profiles, key=lambda key: (profiles[key].numeric, profiles[key].distinct), reverse=True
        ):
            if not (has_method or profiles[key].numeric) and profiles[key].distinct < run_count:
                continue
            others = {other: column for other, column in codes.items() if other != key}
            if len(numbered(list(others.values()), run_count)[1]) == run_count:
                codes = others
        return [key for key in self.keys if key in codes]

    def _stays(self, name: str, groups: Array, example_rows: Array) -> bool:
        codes = self.table.columns[name].labels(self.options.missing_labels).codes
        expected = codes[example_rows]
        return all((codes[block] == expected[groups[block]]).all() for block in blocks(len(codes)))

    def _names_runs(self, name: str) -> bool:
        """Whether most objects have each value, and those that have it have it equally often."""
        objects, column = len(self.object_rows), self.probe.profile(name)
        # Each recording or sample may number its own objects.
        is_group = names.names_groups(name) and not (self.id_is_named or self.named_keys or column.numeric)
        if not self.id or self.probe.truth_rank(name) or is_group:
            return False
        if 2 * column.filled <= objects * column.distinct:
            return False
        codes = self.table.columns[name].labels(self.options.missing_labels).codes.astype(np.int64)
        counts = np.bincount((codes + 1) * objects + self.objects, minlength=(codes.max() + 2) * objects)
        counts = counts.reshape(-1, objects)
        equally_often = bool(((counts == 0) | (counts == counts.max(axis=1, keepdims=True))).all())
        return (
            column.distinct > 1
            and 2 * int(np.count_nonzero(counts)) > objects * column.distinct
            and equally_often
        )

    def _named_values(self) -> list[str]:
        """Candidates may be named by their column here, or by their run."""
        free = [name for name in self.columns if name not in (self.id, *self.keys, *self.truths)]
        wanted = self.options.candidates or ()
        if all(name.casefold() in map(str.casefold, free) for name in wanted):
            return names.find_all(wanted, free, free)
        return []

    def _holds_labels(self, name: str) -> bool:
        """Scores, times and other amounts differ from run to run too."""
        column = self.probe.profile(name)
        if name not in self.varying or name in self.truths or not (column.whole or not column.numeric):
            return False
        is_amount = Judge(self.probe, self.id).rule_for(name) in (EMPTY, FRACTIONS, MEASURED, SCATTERED)
        return not is_amount and not self._stays(name, self.runs, self.run_rows)

    @property
    def has_worded_keys(self) -> bool:
        return any(not self.probe.profile(name).numeric for name in self.keys)

    @property
    def plainly_long(self) -> bool:
        """One name such as replicate or k could as well be a property of the objects."""
        methods = [name for name in self.named_keys if _place_of(name) == "method"]
        return len(self.named_keys) > 1 or any(not self.probe.profile(name).numeric for name in methods)

    def problem(self) -> InputError | None:
        """What speaks against reading each object once in each run."""
        table, keys = self.table, quoted(self.keys)
        if self.id and (table.columns[self.id].labels().codes == NO_LABEL).any():
            return InputError(
                f"Some rows of “{table.name}” have no “{self.id}”.", "Fill it in, or correct {id}."
            )
        slots = pd.Index(self.runs * len(self.object_rows) + self.objects)
        if self.id and not slots.is_unique:
            (twice,) = texts_at(table, self.id, np.flatnonzero(slots.duplicated())[:1])
            return InputError(
                f"In “{table.name}”, the id “{twice}” has two rows with the same {keys}.",
                "Call the column that tells them apart dataset, method, setting or run, or in a study set {by}.",
            )
        if not self.id and self._shortest_run < 1:
            return InputError(f"The runs that {keys} names differ in length, and no id matches their rows.")
        for name in self.varying:
            if name in self.truths or self.probe.truth_rank(name) > (2 if self.plainly_long else 1):
                return InputError(
                    f"The truth “{name}” differs between the runs of one object.",
                    "If ids are used again in other samples, make a study and set {by}.",
                )
        if not self.values or not (self.plainly_long or self._values_look_like_runs):
            return InputError(
                f"“{table.name}” has a row for each object and {keys}, but it is not plain which column holds the "
                "clusters.",
                "Name it with {candidates}.",
            )
        return None

    @property
    def _shortest_run(self) -> float:
        """As a share of the longest in its data set."""
        lengths = pd.Series(np.bincount(self.runs)).groupby(
            row_groups(self.table, self.splits)[0][self.run_rows]
        )
        return float((lengths.min() / lengths.max()).min())

    @property
    def _values_look_like_runs(self) -> bool:
        """Counts and ids are another object's. So are columns beside which nothing shows an object to be the same."""
        if any(names.COUNT.are(name) or self.probe.profile(name).one_per_row for name in self.varying):
            return False
        is_recognised = any(self.probe.profile(name).distinct > 1 for name in self.fixed)
        is_named = self.id_is_named or any(map(names.is_named_as_labels, self.values))
        return is_recognised or bool(self.id and is_named and len(self.values) == 1)

    def doubt(self, problem: InputError | None) -> Message | None:
        """For a table that is read as it stands. Named ids that repeat get a doubt of their own."""
        keys, each_row = quoted(self.keys), "every row is scored as an object of its own"
        if problem is None:  # Without a named id, numbered keys may be a grid of positions.
            return Message(
                "runs-or-grid",
                f"Each “{self.id}” comes once for each {keys}, as the objects of several runs do, but {each_row}.",
                "If they are runs, name the first with {id}. If not, set {no_id}.",
                tuple(self.keys),
                f"Does {keys} number several runs?",
                {"No, each row is an object": {"id": ""}, "Yes": {"id": self.id}},
            )
        if self.id or not (self.plainly_long or (self._shortest_run > _MOSTLY and not self._keys_describe)):
            return None
        return _stacked_runs(f"{keys} is named like a run, but {each_row}. {problem.text}", self.keys)

    @property
    def _keys_describe(self) -> bool:
        """Samples are called replicates, and a clustering may be called k or model."""
        return all(names.DESCRIPTION.are(name) or _place_of(name) != "run" for name in self.keys)

    def stacked_blocks(self) -> Message | None:
        """Three columns with no id, as melting leaves them: one names equal blocks, and one is the same in each."""
        if self.id or len(self.columns) != 3:
            return None
        for key, same in permutations(self.columns, 2):
            column = self.probe.profile(key)
            if (
                column.distinct < 2
                or len(self.table) % column.distinct
                or column.numeric
                or self.probe.truth_rank(key)
            ):
                continue
            keys, labels = (
                self.table.columns[name].labels().codes.reshape(column.distinct, -1) for name in (key, same)
            )
            if (keys == keys[:, :1]).all() and (labels == labels[0]).all() and np.ptp(labels[0]):
                text = (
                    f"“{same}” repeats itself for each “{key}”, as it does when runs are stacked, but every row is "
                    "scored as an object of its own."
                )
                return _stacked_runs(text, [key])
        return None

    def pivoted(self, is_study: bool) -> dict[str, RawTable]:
        each = f"“{self.id}”" if self.id else "object, in order,"
        note = Message(
            "long-table",
            f"“{self.table.name}” is read as a long table, with a row for each {each} and "
            f"{quoted([*self.splits, *self.keys])}.",
            "If each row is an object, set {no_id}.",
        )
        notes = [*self.table.notes, note]
        unused = [name for name in self.varying if name not in self.values]
        if unused:
            notes.append(Message("set-aside", f"Set aside: {quoted(unused)}."))
        doubts = (*self.table.doubts, *(self._key_doubts() if is_study else ()))
        columns, parts = self._run_columns(), self._parts()
        titles, _ = distinct_names(title or "data" for title, *_ in parts)
        return {
            title if len(parts) > 1 else "": replace(
                self._wide(objects, run_rows, columns), notes=tuple(notes), doubts=doubts
            )
            for title, (_, objects, run_rows) in zip(titles, parts, strict=True)
        }

    def _parts(self) -> list[tuple[str, Array, dict[int, Array]]]:
        """Each data set's name, its objects, and for each of its runs the row of each object, or NO_LABEL."""
        table = self.table
        runs_by_part, objects_by_part = (
            rows_of_data_sets(table, self.splits, among, ()) for among in (self.run_rows, self.object_rows)
        )
        starts = np.empty(len(self.run_rows), np.intp)
        places = np.empty(len(self.object_rows), np.intp)
        size = 0
        for (_, runs), (_, objects) in zip(runs_by_part, objects_by_part, strict=True):
            check_width(len(runs) * len(self.values), table.name)
            starts[runs] = size + len(objects) * np.arange(len(runs))
            places[objects] = np.arange(len(objects))
            size += len(runs) * len(objects)
        if size > _MOST_GAPS * len(table):
            raise InputError(
                f"In “{table.name}”, most of the runs that {quoted(self.keys)} names lack most objects.",
                "Give each run the same ids or, if each row is an object, set {no_id}.",
            )
        rows = np.full(size, NO_LABEL)
        rows[starts[self.runs] + places[self.objects]] = np.arange(len(table))
        return [
            (title, objects, {run: rows[starts[run] : starts[run] + len(objects)] for run in runs.tolist()})
            for (title, runs), (_, objects) in zip(runs_by_part, objects_by_part, strict=True)
        ]

    def _wide(
        self, objects: Array, run_rows: Mapping[int, Array], run_columns: Sequence[list[tuple[str, RunName]]]
    ) -> RawTable:
        table, fixed = self.table, [*filter(None, [self.id]), *self.fixed]
        titles = []
        places = []
        columns = [table.columns[name].take(self.object_rows[objects]) for name in fixed]
        for run, rows in run_rows.items():
            for value, (title, place) in zip(self.values, run_columns[run], strict=True):
                titles.append(title)
                places.append(place)
                columns.append(table.columns[value].take(rows))
        unique, _ = distinct_names([*fixed, *titles])
        defined: dict[str, Role] = dict.fromkeys(unique[len(fixed) :], "labeling")
        if self.id:
            defined[self.id] = "id"
        return replace(
            table,
            columns=dict(zip(unique, columns, strict=True)),
            defined=defined,
            places=dict(zip(unique[len(fixed) :], places, strict=True)),
            index=None,
            pivoted=tuple(self.values),
        )

    @property
    def _keys_by_field(self) -> dict[str, list[str]]:
        """The columns that give each field of `RunName`."""
        fields: dict[str, list[str]] = {field: [] for field in RunName._fields}
        for key in (*self.keys, *self.constants):
            fields[_place_of(key) or ("setting" if self.probe.profile(key).numeric else "method")].append(key)
        return fields

    def _key_doubts(self) -> Iterator[Message]:
        """A key that counts off and leaves the clusters alone may number repeats. Runs in words may be methods."""
        fields = self._keys_by_field
        for key in self.keys:
            own = self.probe.profile(key)
            if key in fields["run"] and self._is_worded(key) and (fields["method"] or fields["setting"]):
                text = f"The values of “{key}” are averaged as repeats, but they may name settings."
                yield Message("seed-column", text, "Number the repeats, or call the column setting.", (key,))
            counts_off = own.whole and own.low in (0, 1) and 2 < own.distinct > own.high - own.low
            if counts_off and not (_place_of(key) or fields["run"]):
                codes = self.probe.together(key, self.values[0]).columns[0].codes
                clusters = np.bincount(codes[codes != NO_LABEL])
                if clusters.max() < 1.5 * clusters.min():
                    text = (
                        f"“{key}” is taken as a setting, so each value competes, but it may number repeats."
                    )
                    yield Message("seed-column", text, "Call the column setting or seed.", (key,))

    def _is_worded(self, key: str) -> bool:
        """Unlike 3, seed3, B or repB."""
        stems = {*map(names.without_numbers, self.table.columns[key].labels().names)}
        return not all(len(stem) < 2 or names.RUN.are(stem) or names.RUN.are(stem[:-1]) for stem in stems)

    def _run_columns(self) -> list[list[tuple[str, RunName]]]:
        """For each run and column of values, its title and its place in a study."""
        keys, fields = [*self.keys, *self.constants], self._keys_by_field
        texts = {key: texts_at(self.table, key, self.run_rows) for key in keys}
        numeric = {key: self.probe.profile(key).numeric for key in keys}
        # With no method beside it, a run such as kmeans_seed0 is read as a column's name would be.
        is_open = any(map(self._is_worded, fields["run"])) and not (fields["method"] or fields["setting"])

        def spelled(run: int, among: Sequence[str], with_names: bool) -> str:
            parts = (
                f"{key}={texts[key][run]}" if with_names and numeric[key] else texts[key][run]
                for key in among
                if texts[key][run]
            )
            return " ".join(parts)

        def column(run: int, value: str) -> tuple[str, RunName]:
            title = spelled(run, self.keys, with_names=True) or value
            method, setting, seed = (spelled(run, among, len(among) > 1) for among in fields.values())
            if len(self.values) > 1:
                return f"{title}: {value}", RunName(f"{method} {value}".strip(), setting, seed)
            return title, RunName(title) if is_open else RunName(method or value, setting, seed)

        return [[column(run, value) for value in self.values] for run in range(len(self.run_rows))]


@lru_cache(4096)
def _place_of(name: str) -> str | None:
    """The field of `RunName` that a column is named like."""
    for field, words in zip(RunName._fields, (names.METHOD, names.SETTING, names.RUN), strict=True):
        if words.are(name):
            return field
    return None


def _stacked_runs(text: str, keys: Sequence[str]) -> Message:
    return Message(
        "stacked-runs",
        text,
        "If they are runs, add an id column. If not, set {no_id}.",
        tuple(keys),
        f"Does {quoted(keys)} name several runs?",
        {"No, each row is an object": {"id": ""}},
    )
