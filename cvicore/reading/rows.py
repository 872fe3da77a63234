"""A dataset whose rows are in memory."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from cvicore.errors import InputError
from cvicore.labelings.cells import Cells, count_cells, tally
from cvicore.labels import NO_LABEL, Array, Labeling, not_labels, without
from cvicore.reading.counting import as_counts
from cvicore.reading.notes import candidate_notes, look_alike_notes, repeated_id_notes, truth_notes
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
        key = ("labeling", name, self.choices.missing, self.choices.noise)
        return self._once(key, lambda: without(labels, is_noise(labels.names, self.choices.noise)))

    @cached_property
    def weights(self) -> Array | None:
        """How many objects each row stands for, or None for one each."""
        if (name := self.roles.count) is None:
            return self.repeats
        return self._once(("weights", name), lambda: as_counts(self.table.columns[name], name, self.repeats))

    def cells(self, *names: str) -> Cells:
        key = ("cells", names, self.truth, self.roles.count, self.choices.missing, self.choices.noise)
        return self._once(key, lambda: count_cells([*map(self.labeling, names)], self.weights, self._scored))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.table.notes, *self.roles.notes]
        if self.roles.id:
            notes += repeated_id_notes(self.roles.id, self.table.columns[self.roles.id].profile(()))
        for name in dict.fromkeys(filter(None, [self.truth, *self.candidates])):
            notes += self.label_notes(name)
        return tuple(notes)

    def label_notes(self, name: str) -> list[str]:
        """What a reader should know about one labeling. The same for rows and for their counts."""
        column, missing, noise = self.table.columns[name], self.choices.missing, self.choices.noise

        def write() -> list[str]:
            labels, own = column.labels(missing), self.labeling(name)
            if name != self.truth and own.codes.min() != NO_LABEL:
                return look_alike_notes(name, own.names)
            spelled = [text for text in missing if is_among(column.spellings(), (text,)).any()]
            if name == self.truth:
                notes = truth_notes(name, labels.names, self._sizes(labels, None), spelled, noise)
            else:
                notes = candidate_notes(name, labels.names, self._sizes(labels, self._scored), spelled, noise)
            return notes + look_alike_notes(name, own.names)

        return self._once(
            ("notes", name, replace(self.choices, candidates=None), self.truth, self.roles.count), write
        )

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
