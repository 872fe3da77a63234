"""A table in which every column has its role, and every labeling is one column."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from cvicore.labels import Array
from cvicore.reading.layout import ColumnLayout, Role, having
from cvicore.reading.table import RawTable


class Origin(NamedTuple):
    file: str
    column: str


@dataclass(frozen=True, eq=False)
class LaidOut(RawTable):
    roles: Mapping[str, ColumnLayout] = field(default_factory=dict)
    origins: Mapping[str, Origin] = field(default_factory=dict)
    """For the columns that have come from elsewhere, or have another name now."""
    file_order: Array | None = None
    """Joining puts the truth's objects first. These are the rows in the order of the longest file."""
    skipped: int = 0
    """How many rows of the joined files had no id, or repeated another."""

    @classmethod
    def of(cls, table: RawTable, roles: Mapping[str, ColumnLayout]) -> "LaidOut":
        return cls(**vars(table), roles=roles)

    def having(self, *roles: Role) -> list[str]:
        return having(self.roles, *roles)

    def first(self, *roles: Role) -> str | None:
        return next(iter(self.having(*roles)), None)

    def origin(self, name: str) -> Origin:
        return self.origins.get(name) or Origin(self.name, name)

    @property
    def unmatched(self) -> int:
        return int(np.count_nonzero(reduce(or_, self.absent.values()))) if self.absent else 0
