"""What the user says about a study's input, and what reading one table gives."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from cvicore.doubts import Doubt
from cvicore.errors import TooLargeError
from cvicore.labelings.runs import RunName, Runs, in_sweep_order
from cvicore.labels import NO_LABEL, Array, Labeling, not_labels, only_used
from cvicore.reading import names
from cvicore.reading.options import Choices, option, quoted
from cvicore.reading.patterns import Pattern
from cvicore.reading.roles import Roles
from cvicore.reading.rows import Rows
from cvicore.reading.table import Column, RawTable
from cvicore.reading.values import is_noise

MOST_DATA_SETS = 2_000


@dataclass(frozen=True)
class Request:
    choices: Choices = field(default_factory=Choices)
    more_truths: tuple[str, ...] = ()
    pattern: Pattern | None = None
    by: str | None = None

    def noise_in(self, column: str, method: str) -> str | None:
        """A label may be given for a column, for several with *, or for a method."""
        own = [label for wanted, label in self.choices.noise_for if names.matching(wanted, [column, method])]
        return (own[-1] if own else self.choices.noise) or None


@dataclass
class Gathered:
    runs: list[Runs] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def read_truths(self, table: RawTable, truths: Sequence[str], choices: Choices) -> dict[str, Labeling]:
        """With the notes and doubts that a comparison would have about each."""
        found = {}
        for name in truths:
            rows = Rows(table, Roles(name, ()), choices)
            rows.check_enough()
            found[name] = rows.labeling(name)
            self.notes += rows.label_notes(name)
            self.doubts += rows.label_doubts(name)
        return found

    def add(
        self,
        name: str,
        truths: Mapping[str, Labeling],
        objects: Array | slice,
        places: Mapping[str, RunName],
        labels: Labeling,
        request: Request,
    ) -> None:
        """One data set. `labels` has a row of codes for each place, and an empty row is a run that is missing."""
        own = {truth: only_used(replace(each, codes=each.codes[objects])) for truth, each in truths.items()}
        labelled = [int((each.codes != NO_LABEL).sum()) for each in own.values()]
        rows = {
            column: row
            for row, (column, top) in enumerate(zip(places, labels.codes.max(axis=1), strict=True))
            if top >= 0
        }
        if min(labelled, default=labels.codes.shape[1]) < 2 or not rows:
            lack = "fewer than two labelled objects" if rows else "no runs"
            self.notes.append(f"Left out: “{name}”, which has {lack}.")
            return
        present = in_sweep_order({column: places[column] for column in rows})
        codes = labels.codes[[rows[column] for column in present]]
        noises = np.array(
            [request.noise_in(column, place.method) for column, place in present.items()], object
        )
        for noise in dict.fromkeys(noises):
            if len(marks := np.flatnonzero(is_noise(labels.names, noise))):
                codes[np.isin(codes, marks) & (noises == noise)[:, None]] = NO_LABEL
        self.runs.append(Runs(name, own, present, codes, labels.names))


def stacked(table: RawTable, columns: Sequence[str], missing: tuple[str, ...]) -> Labeling:
    """A row of codes for each column."""
    alike = defaultdict(list)
    for row, name in enumerate(columns):
        if table.columns[name].holds_lists:
            raise not_labels(f"column “{name}”")
        alike[table.columns[name].kind].append(row)
    parts = [
        Column.end_to_end(table.columns[columns[row]] for row in rows).labels(missing)
        for rows in alike.values()
    ]
    if not parts[1:]:
        return replace(parts[0], codes=parts[0].codes.reshape(len(columns), -1))
    codes, labels = (
        np.empty((len(columns), len(table)), np.int32),
        pd.unique(np.concatenate([part.names for part in parts])),
    )
    for rows, part in zip(alike.values(), parts, strict=True):
        shared = np.append(pd.Index(labels, object).get_indexer(pd.Index(part.names, object)), NO_LABEL)
        codes[rows] = shared[part.codes].reshape(len(rows), -1)
    return Labeling(codes, labels)


def numbered(table: RawTable, keys: Sequence[str]) -> tuple[Array, Array]:
    """A number for each row's combination of these columns, in order of appearance, and a row that has each."""
    combined, size = np.zeros(len(table), np.int64), 1
    for key in keys:
        labels = table.columns[key].labels()
        if size * (width := len(labels.names) + 1) >= 2**62:
            combined, size = pd.factorize(combined)[0], len(table)
        combined, size = combined * width + (labels.codes + 1), size * width
    numbers, distinct = pd.factorize(combined)
    examples = np.empty(len(distinct), np.intp)
    examples[numbers] = np.arange(len(table))
    return numbers, examples


def texts_at(table: RawTable, key: str, rows: Array) -> list[str]:
    labels = table.columns[key].labels()
    return np.append(labels.names, "")[labels.codes[rows]].tolist()


def groups(table: RawTable, keys: Sequence[str]) -> Iterator[tuple[str, Array]]:
    """The name and the rows of each data set or sample."""
    numbers, examples = numbered(table, keys)
    if len(examples) > MOST_DATA_SETS:
        raise TooLargeError(
            f"{quoted(keys)} makes {len(examples):,} data sets, past the limit of {MOST_DATA_SETS:,}. "
            f"Check {option('by')}."
        )
    rows = np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])
    texts = zip(
        *([text or f"(no {key})" for text in texts_at(table, key, examples)] for key in keys), strict=True
    )
    return zip(map(" / ".join, texts) if keys else [""], rows, strict=True)
