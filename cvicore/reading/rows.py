"""A dataset whose rows are in memory."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from cvicore.doubts import Doubt
from cvicore.errors import InputError
from cvicore.labelings.cells import Accounts, Cells, count_cells, tally
from cvicore.labels import NO_LABEL, Array, Labeling, not_labels, without
from cvicore.reading.counting import as_counts
from cvicore.reading.label_doubts import placeholders, repeated_ids, slips
from cvicore.reading.notes import candidate_notes, look_alike_notes, truth_notes
from cvicore.reading.options import Choices, option
from cvicore.reading.roles import Roles
from cvicore.reading.table import RawTable
from cvicore.reading.values import is_among, is_noise

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Rows:
    """A `Dataset` that also gives its rows: all of them, in file order, with or without a truth."""

    table: RawTable
    roles: Roles
    choices: Choices
    repeats: Array | None = None  # For rows that an engine has grouped: how often each occurred.

    def __len__(self) -> int:
        return len(self.table)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def truth(self) -> str | None:
        return self.roles.truth

    @property
    def candidates(self) -> tuple[str, ...]:
        return self.roles.candidates

    @cached_property
    def ids(self) -> Array | None:
        """Each row's id as text, or None without an id column."""
        return self.text(self.roles.id) if self.roles.id else None

    @property
    def others(self) -> tuple[str, ...]:
        """The columns with no role, which may describe an item. `text` gives their cells."""
        used = {self.truth, self.roles.id, self.roles.count, *self.candidates}
        return tuple(name for name in self.table.columns if name not in used)

    def text(self, name: str) -> Array:
        """Any column's trimmed text, empty where a cell is."""
        return self._once(("text", name), self.table.columns[name].text)

    def labeling(self, name: str) -> Labeling:
        """Each row's label, with NO_LABEL where the truth is missing or a candidate assigns none."""
        if self.table.columns[name].holds_lists:
            raise not_labels(f"column “{name}”")
        labels = self.table.columns[name].labels(self.choices.missing)
        if name == self.truth:
            return labels
        noise = self.choices.noise_in(name)
        return self._once(
            ("labeling", name, self.choices.missing, noise),
            lambda: without(labels, is_noise(labels.names, noise)),
        )

    @cached_property
    def weights(self) -> Array | None:
        """How many objects each row stands for, or None for one each."""
        if (name := self.roles.count) is None:
            return self.repeats
        return self._once(("weights", name), lambda: as_counts(self.table.columns[name], name, self.repeats))

    def cells(self, *names: str) -> Cells:
        def count(weights: Array | None) -> Cells:
            return count_cells([*map(self.labeling, names)], weights, self._scored)

        def counted_cells() -> Cells:
            if not self.roles.weighted or self.weights is None:
                return count(self.weights)
            rows = (self.weights > 0) * (1 if self.repeats is None else self.repeats)
            squares = self.weights.astype(float) ** 2 / np.maximum(rows, 1)
            return replace(
                count(self.weights), squares=count(squares).counts, rows=int(count(rows).counts.sum())
            )

        return self._once(("cells", names, self._reading), counted_cells)

    @cached_property
    def _reading(self) -> tuple[Any, ...]:
        """All that the labels and their counts depend on."""
        return (
            self.truth,
            self.roles.count,
            self.roles.weighted,
            self.choices.missing,
            self.choices.noise,
            self.choices.noise_for,
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        accepted = (
            [doubt.text for doubt in self._all_doubts if doubt.text in self.choices.accepted]
            if self.choices.accepted
            else []
        )
        own = (note for name in self.roles.labelings for note in self.label_notes(name))
        return *self.table.notes, *self.roles.notes, *own, *accepted

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(doubt for doubt in self._all_doubts if doubt.text not in self.choices.accepted)

    @cached_property
    def _all_doubts(self) -> list[Doubt]:
        doubts = [*self.table.doubts, *self.roles.doubts]
        if id := self.roles.id:
            doubts += repeated_ids(id, self.table.columns[id].profile(()), self.choices)
        return doubts + [doubt for name in self.roles.labelings for doubt in self.label_doubts(name)]

    @cached_property
    def accounts(self) -> Accounts:
        read = len(self) if self.weights is None else int(self.weights.sum())
        return Accounts(read, self.table.unmatched, self.table.skipped)

    def label_doubts(self, name: str) -> list[Doubt]:
        labels = self.labeling(name)
        doubts = self._once(("slips", name, self._reading), lambda: slips(name, labels.names))
        if name != self.truth:
            return doubts
        return placeholders(name, labels.names, self._truth_sizes[:-1], self.choices) + doubts

    @cached_property
    def _truth_sizes(self) -> Array:
        return self._sizes(self.labeling(str(self.truth)), None)

    def label_notes(self, name: str) -> list[str]:
        """What a reader should know about one labeling. The same for rows and for their counts."""
        column, missing, noise = self.table.columns[name], self.choices.missing, self.choices.noise_in(name)

        def write() -> list[str]:
            labels, own = column.labels(missing), self.labeling(name)
            if name != self.truth and own.codes.min() != NO_LABEL:
                return look_alike_notes(name, own.names)
            spelled = [text for text in missing if is_among(column.spellings(), (text,)).any()]
            if name == self.truth:
                notes = truth_notes(name, labels.names, self._truth_sizes, spelled, noise)
            else:
                notes = candidate_notes(name, labels.names, self._sizes(labels, self._scored), spelled, noise)
            return notes + look_alike_notes(name, own.names)

        return self._once(("notes", name, self._reading), write)

    def check_enough(self) -> None:
        """Refuse data with no pair of objects to compare."""
        rows = slice(None) if self._scored is None else self._scored
        objects = (np.ones(len(self), bool) if self.weights is None else self.weights)[rows].sum()
        if objects < 2 and self._scored is not None:
            raise InputError(
                f"Fewer than two objects have a label in the truth “{self.truth}”. Fill it in, "
                f"or set {option('truth')} or {option('no-truth')}."
            )
        if objects < 2:
            raise InputError("There are fewer than two objects. Give one row for each object.")

    @cached_property
    def _scored(self) -> Array | None:
        """Which rows have a truth, or None when no row is left out."""
        if self.truth is None:
            return None
        labelled = self.labeling(self.truth).codes != NO_LABEL
        return None if labelled.all() else labelled

    def _sizes(self, labels: Labeling, keep: Array | None) -> Array:
        """The number of objects with each label, and last those with none."""
        rows = slice(None) if keep is None else keep
        weights = None if self.weights is None else self.weights[rows]
        return tally(labels.codes[rows], len(labels.names) + 1, weights)

    def _once(self, key: Any, make: Callable[[], T]) -> T:
        """Keep results with the table, where they outlive a change of roles."""
        if key not in self.table.memo:
            self.table.memo[key] = make()
        return self.table.memo[key]
