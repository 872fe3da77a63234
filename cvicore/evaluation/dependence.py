"""What data sets have in common: objects, or groups such as donors. Their scores then rise and fall together."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from cvicore.labelings.dataset import Dataset
from cvicore.labelings.shared_objects import Objects, Shares, shares_by_id, with_equal_truths
from cvicore.labels import NO_LABEL, Array

_NEARLY_ALL = 0.9


class Dependence:
    def __init__(self, sources: Mapping[str, Dataset]) -> None:
        self._titles, self._sources = list(sources), list(sources.values())
        self._is_said: bool | None = self._sources[0].layout.shared_objects
        self.groups = next((source.groups for source in self._sources if source.groups), None)
        """The column of groups, if there is one."""

    def object_shares(self, titles: Sequence[str]) -> Array:
        """For every two of these data sets, the share of their objects that is in both. 0 on the diagonal."""
        return self._among(self._object_shares, titles)

    def group_shares(self, titles: Sequence[str]) -> Array:
        """The same for their groups, where each data set has several."""
        return self._among(self._group_shares, titles)

    def _among(self, shares: Array, titles: Sequence[str]) -> Array:
        positions = pd.Index(self._titles).get_indexer(titles)
        return shares[np.ix_(positions, positions)]

    @property
    def is_assumed(self) -> bool:
        """Whether neither the user nor any ids have said that the objects differ."""
        has_no_ids = any(objects is None or objects.are_row_numbers for objects in self._objects)
        return self._is_said is None and (has_no_ids or self._by_id.are_ids_reused)

    @cached_property
    def _objects(self) -> list[Objects | None]:
        return [Objects.of(source) for source in self._sources]

    @cached_property
    def _by_id(self) -> Shares:
        return shares_by_id(self._objects)

    @cached_property
    def _object_shares(self) -> Array:
        if self._is_said is False:
            return np.zeros((len(self._sources), len(self._sources)))
        shares = self._by_id.by_id.copy()
        if self._is_said:
            for positions in with_equal_truths(self._objects):
                shares[np.ix_(positions, positions)] = 1
            if not shares.any():  # Nothing shows which objects they share, so it may be all.
                shares[:] = 1
            np.fill_diagonal(shares, 0)
        return shares

    @cached_property
    def _group_sizes(self) -> list[dict[str, float]]:
        """For each data set, the share of its objects in each group."""
        sizes = []
        for source in self._sources:
            own = {}
            if source.groups:
                cells = source.cells(source.groups)
                groups, total = cells.columns[0], cells.counts.sum()
                for code, count in zip(groups.codes, cells.counts, strict=True):
                    if code != NO_LABEL:
                        own[groups.names[code]] = count / total
            sizes.append(own)
        return sizes

    @cached_property
    def main_groups(self) -> dict[str, str]:
        """For each data set that lies within one group, as a sample does in its donor, that group."""
        main = {}
        for title, sizes in zip(self._titles, self._group_sizes, strict=True):
            for group, share in sizes.items():
                if share >= _NEARLY_ALL:
                    main[title] = group
        return main

    @cached_property
    def _group_shares(self) -> Array:
        by_group: dict[tuple[str, str], dict[int, float]] = {}
        for at, (source, sizes) in enumerate(zip(self._sources, self._group_sizes, strict=True)):
            for group, share in sizes.items() if len(sizes) > 1 else ():
                # Every table has a batch 1, so a number names the same group only within one.
                table = source.source if group.isdecimal() else ""
                by_group.setdefault((table, group), {})[at] = share
        shares = np.zeros((len(self._sources), len(self._sources)))
        for holders in by_group.values():
            roots = np.sqrt(list(holders.values()))
            shares[np.ix_(list(holders), list(holders))] += np.outer(roots, roots)
        np.fill_diagonal(shares, 0)
        return shares
