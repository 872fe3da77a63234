"""The two stages of reading: parse once, then give the columns their roles as often as asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvicore.errors import InputError
from cvicore.labelings.shapes import refuse_memberships
from cvicore.reading import frames, names
from cvicore.reading.file_names import file_names
from cvicore.reading.formats.files import is_file, read_table
from cvicore.reading.joining import Joined, join
from cvicore.reading.long_rows import as_wide
from cvicore.reading.matrix import as_long_counts
from cvicore.reading.options import Choices, option
from cvicore.reading.probe import Probe
from cvicore.reading.roles import Roles, assign_roles
from cvicore.reading.rows import Rows
from cvicore.reading.set_aside import Reason
from cvicore.reading.table import RawTable
from cvicore.reading.truth_guess import TruthGuess, truth_of_files


class Parsed:
    """One or several tables. Choosing other roles reuses whatever was already joined, hashed or counted."""

    def __init__(self, tables: Sequence[RawTable], could_be_first: Sequence[str] = ()) -> None:
        """The first of several holds the truth. If the user did not order them, others `could_be_first`."""
        self.tables, self._could_be_first = tuple(tables), could_be_first
        self._wide = wide = cache(lambda id: [as_wide(table, id) or table for table in tables])
        self._joined = cache(lambda id: join(wide(id), id))

    def table(self, choices: Choices) -> RawTable:
        """The one table whose columns the choices refer to."""
        if len(self.tables) > 1:
            return self._joined(choices.id).table
        own = self.tables[0]
        named = {name.casefold() for name in filter(None, [choices.truth, *(choices.candidates or ())])}
        may_be_matrix = choices.count in (None, "count") and not choices.id and not choices.no_truth
        if (
            may_be_matrix
            and self._matrix
            and named <= {next(iter(own.columns)).casefold(), *self._matrix.columns}
        ):
            return self._matrix
        (wide,) = [own] if choices.count else self._wide(choices.id)
        return wide if named <= {name.casefold() for name in wide.columns} else own

    def origins(self, choices: Choices) -> dict[str, tuple[str, str]]:
        """For each column of that table, its file and its name there."""
        if len(self.tables) > 1:
            return self._joined(choices.id).origins
        return {name: (self.tables[0].name, name) for name in self.table(choices).columns}

    def rows(self, choices: Choices, *, need_truth: bool = True) -> Rows:
        """The dataset under these choices. Without `need_truth` it is for estimation, object by object."""
        table = self.table(choices)
        if len(self.tables) > 1:
            roles, choices = _roles_of_files(
                self._joined(choices.id), choices, need_truth, self._could_be_first
            )
        elif table is vars(self).get("_matrix"):
            roles = Roles("truth", ("candidate",), count="count")
            table = replace(table, doubts=self.tables[0].doubts) if choices.count else table
        else:
            roles = assign_roles(Probe.of(table, choices.missing), choices, need_truth=need_truth)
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


def parse(
    source: Any, *, header: bool | None = None, separator: str | None = None, sheet: str | None = None
) -> Parsed:
    """Read files, or take over a table that is in memory."""
    if frames.is_anndata(source):
        source = source.obs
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


def in_any_order(tables: Sequence[RawTable]) -> Parsed:
    """A browser or a folder gives no control over the order of files, so names must say which has the truth."""
    ranks = {
        # A clustering's own file often calls its column "label", which must not move it to the front.
        table: (
            max(
                names.truth_rank(file), *(rank * (rank > 1) for rank in map(names.truth_rank, table.columns))
            ),
            not names.CLUSTERING.within(file),
        )
        for table, file in zip(tables, file_names(tables), strict=True)
    }
    first, *others = sorted(tables, key=ranks.__getitem__, reverse=True)
    tied = [table.name for table in others if ranks[table] == ranks[first] and ranks[first][0] < 3]
    return Parsed([first, *others], could_be_first=tied)


def _roles_of_files(
    joined: Joined, choices: Choices, need_truth: bool, could_be_first: Sequence[str]
) -> tuple[Roles, Choices]:
    """As for one table, but the truth is in the first file. Also the choices, in the joined table's names."""
    probe = Probe.of(joined.table, choices.missing)

    def known_as(name: str) -> str:
        return name if name in joined.table.columns else joined.aliases.get(name.casefold(), name)

    def find_truth(free: Sequence[str], reasons: Mapping[str, Reason]) -> TruthGuess:
        # Among files in no order, a column called "label" is no reason to prefer the first.
        ranks = {
            name: rank * (rank > bool(could_be_first)) for name, rank in joined.ranks.items() if name in free
        }
        first = [name for name in ranks if name in joined.first or joined.origins[name][0] in could_be_first]
        return truth_of_files(probe, first, reasons, ranks)

    choices = replace(
        choices,
        truth=choices.truth and known_as(choices.truth),
        candidates=choices.candidates and tuple(map(known_as, choices.candidates)),
        noise_for=tuple((known_as(name), label) for name, label in choices.noise_for),
    )
    settled = replace(choices, id=joined.id or "", count=choices.count or "")
    roles = assign_roles(probe, settled, need_truth=need_truth, find_truth=find_truth if need_truth else None)
    return replace(roles, doubts=(*joined.partial_truth * need_truth, *roles.doubts)), choices
