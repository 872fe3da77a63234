"""A user's file as the things to ask about, in an order that sorting the file does not change."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from cvicore.arguments import POLICIES, Policy
from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.labelings.partitions import DIGEST_BYTES, Partition
from cvicore.labelings.unassigned import cluster_sizes, default_policy, plainest, settled
from cvicore.labels import NO_LABEL, Array, Labeling
from cvicore.messages import Message
from cvicore.reading.applying.table_dataset import TableDataset
from cvicore.reading.lookup import find

_SHOWN_BY_DEFAULT = 6
_LONGEST_TEXT = 1_000


class Items:
    """Items are numbered in the order of their ids as text, or of the rows if ids are absent or repeat."""

    def __init__(self, rows: TableDataset, is_described: bool = False) -> None:
        """`is_described` if the user had to say how the rows are read. A sheet then records that."""
        self.rows, self.is_described = rows, is_described
        self._partitions: dict[tuple[str, Policy], Partition] = {}

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def has_ids(self) -> bool:
        return self.rows.ids is not None and len(set(self.rows.ids)) == len(self)

    @cached_property
    def _order(self) -> Array:
        if self.rows.ids is None or not self.has_ids:
            return np.arange(len(self))
        return np.array(sorted(range(len(self)), key=self.rows.ids.tolist().__getitem__))

    @cached_property
    def digest(self) -> bytes:
        ids = self.ids(np.arange(len(self))) if self.has_ids else []
        return hashlib.sha256("\n".join(ids).encode()).digest()[:DIGEST_BYTES]

    def rows_of(self, items: Array) -> Array:
        """Their positions in the file."""
        return self._order[items]

    def ids(self, items: Array) -> list[str]:
        rows = self._order[items]
        if self.rows.ids is None:
            return [f"row {row + 1}" for row in rows]
        return self.rows.ids[rows].tolist()

    def text(self, column: str, items: Array) -> list[str]:
        """On one line, and cut where it is too long to read."""
        texts = (" ".join(text.split()) for text in self.rows.text(column)[self._order[items]])
        return [text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…" for text in texts]

    @cached_property
    def default_policy(self) -> Policy:
        """A sample of the truth does not show how large its classes are."""
        rows = self.rows
        deciding = rows.truths if (self.truth != NO_LABEL).all() else rows.candidates
        return default_policy(cluster_sizes(rows.with_noise(name)) for name in deciding)

    def partition(self, name: str, policy: Policy) -> Partition:
        """A column as a candidate."""
        if (name, policy) not in self._partitions:
            labels = self.rows.with_noise(name)
            in_order = Labeling(labels.codes[self._order], labels.names)
            self._partitions[name, policy] = Partition.of(settled(in_order, policy))
        return self._partitions[name, policy]

    def unassigned_notes(self, candidates: Iterable[str], policy: Policy) -> list[Message]:
        """Says which way `partition` went, where that matters."""
        concerned = [name for name in candidates if (self.rows.labeling(name).codes == NO_LABEL).any()]
        policy = plainest(policy, [*map(self.rows.with_noise, concerned)])
        text = f"Unassigned items in {quoted(concerned)} count {POLICIES[policy]}."
        return [Message("policy", text)] if concerned else []

    @cached_property
    def truth(self) -> Array:
        """Each item's class as a code: NO_LABEL where the truth is not filled in, or there is none."""
        if self.rows.truth is None:
            return np.full(len(self), NO_LABEL)
        return self.rows.labeling(self.rows.truth).codes[self._order]

    def describing(self, wanted: Sequence[str] | None, candidates: Sequence[str]) -> list[str]:
        """The columns to show of an item: never a candidate, and by default what the layout calls a description."""
        if wanted is None:
            descriptions = self.rows.table.having("description")
            return [name for name in descriptions if name not in candidates][:_SHOWN_BY_DEFAULT]
        found = [find(name, list(self.rows.table.columns), "show") for name in wanted]
        revealing = [name for name in found if name in candidates]
        if revealing:
            raise InputError(
                f"“{revealing[0]}” is a candidate, and showing it would sway the answers. Leave it out."
            )
        return list(dict.fromkeys(found))
