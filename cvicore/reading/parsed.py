"""The two stages of reading: parse once, then give the columns their roles as often as asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labelings.shapes import refuse_memberships
from cvicore.reading import frames
from cvicore.reading.formats.files import is_file, read_table
from cvicore.reading.joining import Joined, join
from cvicore.reading.matrix import as_long_counts
from cvicore.reading.names import truth_rank
from cvicore.reading.options import Choices, option, quoted
from cvicore.reading.roles import Roles, assign_roles, likeliest_truth
from cvicore.reading.rows import Rows
from cvicore.reading.table import RawTable


class Parsed:
    """One or several tables. Choosing other roles reuses whatever was already joined, hashed or counted."""

    def __init__(self, tables: Sequence[RawTable]) -> None:
        self.tables = tuple(tables)
        self._joins: dict[str | None, Joined] = {}

    def table(self, choices: Choices) -> RawTable:
        """The one table whose columns the choices refer to."""
        if len(self.tables) > 1:
            return self._joined(choices.id).table
        may_be_matrix = choices.count in (None, "count") and not choices.id and not choices.no_truth
        matrix = self._matrix if may_be_matrix else None
        named = filter(None, [choices.truth, *(choices.candidates or ())])
        corner = next(iter(self.tables[0].columns))
        return matrix if matrix and {*named} <= {corner, *matrix.columns} else self.tables[0]

    def rows(self, choices: Choices, *, need_truth: bool = True) -> Rows:
        """The dataset under these choices. Without `need_truth` it is for estimation, object by object."""
        table = self.table(choices)
        if len(self.tables) > 1:
            roles = _roles_of_files(self._joined(choices.id), choices, need_truth)
        elif table is not self.tables[0]:
            roles = Roles("truth", ("candidate",), count="count")
        else:
            roles = _roles(table, choices, need_truth)
        rows = Rows(table, roles, choices)
        if roles.count and not need_truth:
            raise InputError(
                f"“{roles.count}” holds counts, but estimates need one row for each object. "
                f"Give those rows, or set {option('count')} to none."
            )
        (rows if need_truth else Rows(table, replace(roles, truth=None), choices)).check_enough()
        return rows

    @cached_property
    def _matrix(self) -> RawTable | None:
        return as_long_counts(self.tables[0])

    def _joined(self, id: str | None) -> Joined:
        if id not in self._joins:
            self._joins[id] = join(self.tables, id)
        return self._joins[id]


def parse(
    source: Any, *, header: bool | None = None, separator: str | None = None, sheet: str | None = None
) -> Parsed:
    """Read files, or take over a table that is in memory."""
    if isinstance(source, np.ndarray) and source.ndim == 2:
        source = pd.DataFrame(refuse_memberships(source))
    if isinstance(source, pd.DataFrame):
        return Parsed([frames.from_pandas(source)])
    if isinstance(source, pa.Table | pa.RecordBatch):
        return Parsed([frames.from_arrow(pa.table(source))])
    if isinstance(source, Mapping):
        return Parsed([frames.from_mapping(source)])
    files = source if isinstance(source, list | tuple) else [source]
    if not files or not all(map(is_file, files)):
        raise InputError(
            f"Cannot read labelings from this {type(source).__name__}. Give a path, a list of paths, "
            'a pandas table, or a mapping such as {"truth": labels, "kmeans": labels}.'
        )
    return Parsed([read_table(file, header=header, separator=separator, sheet=sheet) for file in files])


def _roles(table: RawTable, choices: Choices, need_truth: bool, labelings: Sequence[str] = ()) -> Roles:
    return assign_roles(
        list(table.columns),
        lambda name: table.columns[name].profile(choices.missing),
        choices,
        need_truth=need_truth,
        labelings=labelings,
        listed=table.listed,
    )


def _roles_of_files(joined: Joined, choices: Choices, need_truth: bool) -> Roles:
    """As for one table, but the truth is in the first file."""
    columns = joined.table.columns

    def known_as(name: str) -> str:
        return name if name in columns else joined.aliases.get(name.casefold(), name)

    truth, notes = choices.truth and known_as(choices.truth), []
    candidates = choices.candidates and tuple(map(known_as, choices.candidates))
    if need_truth and truth is None and not choices.no_truth:
        first = [name for name in joined.first if name not in (candidates or ())]
        if truth := likeliest_truth(first, lambda name: columns[name].profile(choices.missing)):
            notes.append(f"“{truth}” is taken as the truth, as its file is read first.")
            own_names = {here: own for own, here in joined.aliases.items()}
            ranks = {name: max(map(truth_rank, (name, own_names.get(name, "")))) for name in columns}
            if likelier := [name for name, rank in ranks.items() if rank > max(ranks[truth], 1)]:
                notes[-1] += f" If it should be {quoted(likelier)}, set {option('truth')}."
    settled = replace(
        choices, truth=truth, candidates=candidates, id=joined.id or "", count=choices.count or ""
    )
    roles = _roles(joined.table, settled, need_truth, joined.sole)
    return replace(roles, notes=(*notes, *roles.notes))
