"""Data sets whose rows are in memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings.cells import Cells, count_against, count_cells, tally
from cvicore.labelings.dataset import Accounts, Dataset, Rows, RunName
from cvicore.labelings.memberships import IN_NONE, Soft
from cvicore.labelings.shapes import counts_rows
from cvicore.labels import BLOCK, NO_LABEL, NOISE, Array, Labeling, not_labels, only_used
from cvicore.messages import Message
from cvicore.reading.applying import label_checks
from cvicore.reading.applying.counts import as_counts
from cvicore.reading.applying.laid_out import LaidOut
from cvicore.reading.layout import ColumnLayout, Layout, having
from cvicore.reading.limits import check_size
from cvicore.reading.lookup import matching
from cvicore.reading.row_groups import count_groups
from cvicore.reading.values import is_among

_MOST_ALIKE_NOTES = 8
_FEW_LABELS = 30
Accepted = frozenset[tuple[str, ...]]


class LaidOutDataset(Dataset):
    """A data set that has its columns' roles from a layout."""

    layout: Layout

    def take_roles(self, roles: Mapping[str, ColumnLayout]) -> None:
        self.columns = tuple(roles)
        self.truths = _with_first(having(roles, "truth"), self.layout.first_truth)
        self.id = next(iter(having(roles, "id")), None)
        self.groups = next(iter(having(roles, "group")), None)
        self.coordinates = (*having(roles, "x"), *having(roles, "y"))
        self.set_aside = tuple(having(roles, "unused", "description"))


def _with_first(truths: Sequence[str], wanted: str) -> tuple[str, ...]:
    """It may be wanted as "file: column", and be called after either."""
    first = [name for part in (wanted, *wanted.split(": ", 1)) if part for name in matching(part, truths)]
    return tuple(dict.fromkeys([*first[:1], *truths]))


def role_notes(roles: Mapping[str, ColumnLayout], aside: Sequence[str]) -> Iterator[Message]:
    for name in having(roles, "weight"):
        text = (
            f"Each row is one object weighted by “{name}”, so the intervals rest on the rows, not on its sum."
        )
        yield Message("weights", text)
    if aside:
        yield Message(
            "set-aside", f"Not used: {quoted(aside, 30)}.", "To score one, name it with {candidates}."
        )


class TableDataset(LaidOutDataset):
    """It also gives its rows: all of them, in file order, with or without a truth."""

    accepted: Accepted = frozenset()
    """The keys of the doubts that a visitor has dismissed."""
    truth_is_sample = False
    """Whether blanks in the truth are expected."""

    def __init__(
        self,
        table: LaidOut,
        layout: Layout,
        runs: Mapping[str, RunName] | None = None,
        repeats: Array | None = None,
    ) -> None:
        """`repeats` is for rows that an engine has grouped: how often each occurred."""
        self.table, self.layout, self._repeats = table, layout, repeats
        self.name = self.source = table.name
        self.is_image = table.is_image
        self.runs = {name: RunName(name) for name in table.having("candidate")} if runs is None else runs
        self.take_roles(table.roles)
        self._count = table.first("count", "weight")
        self._is_weighted = table.first("weight") is not None
        self._texts: dict[str, Array] = {}
        self._labelings: dict[str, Labeling] = {}

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def ids(self) -> Array | None:
        """Each row's id as text, or None without an id column."""
        return self.text(self.id) if self.id else None

    @property
    def others(self) -> tuple[str, ...]:
        """The columns that are not scored, and do not name or count the objects. `text` gives their cells."""
        used = {*self.truths, self.id, self._count, *self.runs}
        return tuple(name for name in self.table.columns if name not in used)

    def text(self, name: str) -> Array:
        """Any column's trimmed text, empty where a cell is."""
        if name not in self._texts:
            self._texts[name] = self.table.columns[name].text()
        return self._texts[name]

    def names_of(self, name: str) -> list[str]:
        """What a user may call a labeling: by its name here, by its column in its own file, or by its method."""
        place = self.runs.get(name) or RunName(name)
        known = self.table.places.get(name, place)
        return [name, self.table.origin(name).column, place.method, known.method]

    def noise_in(self, name: str) -> str | None:
        return self.layout.noise_in(self.names_of(name) if self.layout.noise_for else ()) or None

    def missing_in(self, name: str) -> tuple[str, ...]:
        return self.layout.missing_in(self.names_of(name) if self.layout.missing_for else ())

    def labeling(self, name: str) -> Labeling:
        """Each row's label, with NO_LABEL where the truth is missing or a candidate assigns none."""
        if name not in self._labelings:
            self._labelings[name] = self._cleaned(name)
        return self._labelings[name]

    def _cleaned(self, name: str) -> Labeling:
        column, missing = self.table.columns[name], self.missing_in(name)
        if column.holds_lists:
            raise not_labels(f"column “{name}”")
        noise = None if name in self.truths else self.noise_in(name)
        labels = column.labels(missing if noise is None else (*missing, noise))
        if name in self.truths and column.overlaps and self.layout.blank_truth != "unknown":
            codes = np.where(labels.codes == NO_LABEL, len(labels.names), labels.codes)
            return only_used(Labeling(codes, np.append(labels.names, IN_NONE)))
        return labels

    @cached_property
    def overlapping(self) -> bool:
        return self.layout.overlapping or any(
            self.table.columns[name].overlaps for name in (*self.truths, *self.runs)
        )

    def is_soft(self, name: str) -> bool:
        return self.table.columns[name].shares is not None

    def soft(self, truth: str, run: str, rows: Array | slice = slice(None)) -> Soft:
        classes, shares = self.labeling(truth).codes[rows], self.table.columns[run].shares
        assert shares is not None
        copies = (classes != NO_LABEL) * (1 if self.weights is None else self.weights[rows])
        if self.weights is not None:
            check_size(8 * int(copies.sum()) * shares.shape[1], run)
        if (copies == 1).all():
            return Soft(classes, shares[rows])
        return Soft(classes.repeat(copies), shares[rows].repeat(copies, axis=0))

    def with_noise(self, name: str) -> Labeling:
        """The same, but only blanks have NO_LABEL."""
        labels = self.labeling(name)
        if name in self.truths or not labels.blanks:
            return labels
        written = self.table.columns[name].labels(self.missing_in(name))
        if len(written.names) == len(labels.names):
            return labels
        is_noise = (labels.codes == NO_LABEL) & (written.codes != NO_LABEL)
        return Labeling(np.where(is_noise, len(labels.names), labels.codes), np.append(labels.names, NOISE))

    @cached_property
    def weights(self) -> Array | None:
        """How many objects each row stands for, or None for one each."""
        if self._count is None:
            return self._repeats
        return as_counts(self.table.columns[self._count], self._count, self._repeats)

    def cells(self, *names: str, rows: Array | slice = slice(None)) -> Cells:
        labelings = [Labeling(labels.codes[rows], labels.names) for labels in map(self.with_noise, names)]
        labelled = self._labelled.get(names[0])

        def count(weights: Array | None) -> Cells:
            keep = None if labelled is None else labelled[rows]
            return count_cells(labelings, None if weights is None else weights[rows], keep)

        cells = count(self.weights)
        if not self._is_weighted or self.weights is None:
            return cells
        observed = (self.weights > 0) * (1 if self._repeats is None else self._repeats)
        squares = self.weights.astype(float) ** 2 / np.maximum(observed, 1)
        return replace(cells, squares=count(squares).counts, rows=int(count(observed).counts.sum()))

    def objects(self, rows: Array | slice = slice(None)) -> tuple[Array | None, Labeling] | None:
        if self.truth is None or (self.weights is not None and not self._is_weighted):
            return None
        truth = self.labeling(self.truth)
        ids, index = self.ids, self.table.index
        if ids is None and index is not None and index.dtype.kind in "iu" and not counts_rows(index):
            ids = index.to_numpy()
        return None if ids is None else ids[rows], only_used(Labeling(truth.codes[rows], truth.names))

    @property
    def row_count(self) -> int:
        return len(self)

    @cached_property
    def index(self) -> pd.Index:
        """What a user would join on: a frame's own index, unless that only numbers rows which have an id."""
        index = self.table.index
        is_numbers = index is None or (index.dtype.kind in "iu" and not index.name)
        if self.id and (is_numbers or "ids" in self.layout.checked):
            return self.table.columns[self.id].as_index().rename("id")
        if index is None or (counts_rows(index) and not index.name):
            return pd.RangeIndex(len(self), name="row")
        return index.rename("id") if index.nlevels == 1 else index

    def rows(
        self, labelings: Sequence[str], numbers: Sequence[str] = (), among: Array | slice = slice(None)
    ) -> Iterator[Rows]:
        whole = {name: self.with_noise(name) for name in labelings}
        frame_index = self.table.index if self.table.is_pandas_frame else None
        yield Rows(
            self.index[among],
            np.arange(len(self))[among],
            {name: Labeling(labels.codes[among], labels.names) for name, labels in whole.items()},
            [self.table.columns[name].numbers()[among] for name in numbers],
            frame_index[among] if frame_index is not None else None,
        )

    def cells_of_runs(self, truth: str) -> Iterator[Cells]:
        """Short columns are counted many at a time, since a study has thousands."""
        classes, runs = self.labeling(truth), [*map(self.with_noise, self.runs)]
        size = max(len(self), len(classes.names) * (1 + max(len(run.names) for run in runs)))
        if self.weights is not None or truth in self._labelled or size > BLOCK:
            yield from super().cells_of_runs(truth)
            return
        at_once = 4 * BLOCK // size
        for start in range(0, len(runs), at_once):
            yield from count_against(classes, runs[start : start + at_once])

    @cached_property
    def _labelled(self) -> dict[str, Array]:
        """For each truth that some rows lack, which rows have it."""
        labelled = {truth: self.labeling(truth).codes != NO_LABEL for truth in self.truths}
        return {truth: rows for truth, rows in labelled.items() if not rows.all()}

    def labelled_objects(self, rows: Array | slice = slice(None), truth: str | None = None) -> int:
        """How many objects can be scored against a truth, by default the first."""
        weights = (np.ones(len(self), bool) if self.weights is None else self.weights)[rows]
        labelled = self._labelled.get(truth or self.truth or "")
        return int(weights.sum() if labelled is None else weights[labelled[rows]].sum())

    def check_enough(self) -> None:
        """Refuse data with no pair of objects to compare."""
        lacking = [truth for truth in self._labelled if self.labelled_objects(truth=truth) < 2]
        if lacking:
            raise InputError(
                f"Fewer than two objects have a label in the truth {quoted(lacking)}.",
                "Fill it in, or set {truth_or_none}.",
            )
        if self.labelled_objects() < 2:
            raise InputError("There are fewer than two objects. Give one row for each object.")

    @cached_property
    def accounts(self) -> Accounts:
        read = len(self) if self.weights is None else int(self.weights.sum())
        return Accounts(read, self.table.unmatched, self.table.skipped)

    @cached_property
    def notes(self) -> tuple[Message, ...]:
        on_labels = abridged({name: self.label_notes(name) for name in (*self.truths, *self.runs)})
        accepted = [doubt for doubt in self._all_doubts if doubt.key in self.accepted]
        return *self.table.notes, *role_notes(self.table.roles, self.set_aside), *on_labels, *accepted

    @cached_property
    def doubts(self) -> tuple[Message, ...]:
        return tuple(doubt for doubt in self._all_doubts if doubt.key not in self.accepted)

    @cached_property
    def _all_doubts(self) -> list[Message]:
        doubts = [*self.table.doubts, *self.id_doubts()]
        for name in dict.fromkeys([*self.truths, *self.runs]):
            doubts += self.label_doubts(name)
        if not (self.truth_is_sample or self.table.having("dataset") or self.table.doubts):
            doubts += label_checks.blank_truth(self, self.layout)
        return doubts

    def id_doubts(self) -> list[Message]:
        if not self.id or self._count:
            return []
        splits = self.table.having("dataset")
        if splits and count_groups(self.table, [*splits, self.id]) == len(self):
            return []  # Data sets may use the same ids.
        return label_checks.repeated_ids(self.id, *self.table.columns[self.id].count_ids())

    def label_doubts(self, name: str) -> list[Message]:
        column, labels, doubts = self.table.columns[name], self.labeling(name), []
        if "labels" not in self.layout.checked:
            is_truth, missing = name in self.truths, self.missing_in(name)
            if is_truth:
                doubts += label_checks.placeholders(
                    name, labels.names, self._sizes(labels), self.layout.noise, missing
                )
            elif not column.holds_integers:
                doubts += label_checks.nulls(name, labels.names, missing)
            if not doubts and len(labels.names) > _FEW_LABELS and self.noise_in(name) == Layout().noise:
                doubts += label_checks.lumped(name, labels.names, self._sizes(labels), missing, is_truth)
        if not column.holds_integers:
            doubts += label_checks.slips(name, labels.names)
        return doubts

    def label_notes(self, name: str) -> list[Message]:
        """What a reader should know about one labeling. The same for rows and for their counts."""
        column, missing, notes = self.table.columns[name], self.missing_in(name), []
        parts = column.parts
        if parts:
            notes.append(Message("memberships", f"{quoted(parts, 3)} are read as the clusters of “{name}”."))
        if column.overlaps:
            return notes
        if self.labeling(name).blanks:
            spelled = [text for text in missing if is_among(column.spellings, (text,)).any()]
            scored = None if name in self.truths else self._labelled.get(self.truth or "")
            sizes = self._sizes(column.labels(missing), scored)
            notes += label_checks.missing_notes(name, sizes, spelled, name in self.truths)
        if not column.holds_integers:
            notes += label_checks.look_alike_notes(name, self.labeling(name).names)
        return notes

    def _sizes(self, labels: Labeling, keep: Array | None = None) -> Array:
        """The number of objects with each label, and last those with none."""
        rows = slice(None) if keep is None else keep
        weights = None if self.weights is None else self.weights[rows]
        return tally(labels.codes[rows], len(labels.names) + 1, weights)


class Part(LaidOutDataset):
    """Some rows of a table, such as one sample's. What was said about the table holds for each part."""

    def __init__(self, whole: TableDataset, name: str, rows: Array) -> None:
        self.whole, self._rows = whole, rows
        self.name, self.source, self.empty_runs = name, whole.source, whole.empty_runs
        self.layout = whole.layout
        self.take_roles(whole.table.roles)
        columns = whole.table.columns
        self.runs = {
            run: place
            for run, place in whole.runs.items()
            if columns[run].labels(whole.missing_in(run)).codes[rows].max() != NO_LABEL
        }

    @property
    def notes(self) -> tuple[Message, ...]:
        return self.whole.notes

    @cached_property
    def doubts(self) -> tuple[Message, ...]:
        return *self.whole.doubts, *label_checks.blank_truth(self, self.whole.layout)

    @property
    def accounts(self) -> Accounts:
        weights = self.whole.weights
        return Accounts(len(self._rows) if weights is None else int(weights[self._rows].sum()))

    def objects(self) -> tuple[Array | None, Labeling] | None:
        return self.whole.objects(self._rows)

    @property
    def row_count(self) -> int:
        return len(self.whole)

    def rows(self, labelings: Sequence[str], numbers: Sequence[str] = ()) -> Iterator[Rows]:
        return self.whole.rows(labelings, numbers, self._rows)

    @property
    def overlapping(self) -> bool:
        return self.whole.overlapping

    def is_soft(self, name: str) -> bool:
        return self.whole.is_soft(name)

    def soft(self, truth: str, run: str) -> Soft:
        return self.whole.soft(truth, run, self._rows)

    def noise_in(self, name: str) -> str | None:
        return self.whole.noise_in(name)

    def labelled_objects(self) -> int:
        return self.whole.labelled_objects(self._rows)

    def cells(self, *names: str) -> Cells:
        return self.whole.cells(*names, rows=self._rows)


def whole_table(dataset: Dataset) -> TableDataset:
    """Of a data set in memory."""
    whole = dataset.whole if isinstance(dataset, Part) else dataset
    assert isinstance(whole, TableDataset)
    return whole


def abridged(notes: Mapping[str, Sequence[Message]]) -> Iterator[Message]:
    """From the notes on each column. A sweep would repeat one kind for hundreds of runs."""
    by_code: dict[str, list[tuple[str, Message]]] = {}
    for column, messages in notes.items():
        for message in messages:
            by_code.setdefault(message.code, []).append((column, message))
    for alike in by_code.values():
        *first, last = (message for _, message in alike[:_MOST_ALIKE_NOTES])
        rest = [column for column, _ in alike[_MOST_ALIKE_NOTES:]]
        yield from first
        yield (
            replace(last, text=f"{last.text} Likewise in {counted(len(rest), 'more column')}.")
            if rest
            else last
        )
