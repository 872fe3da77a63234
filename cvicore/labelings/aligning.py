"""The one aligner: which entries of several labelings are about the same object."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from reprlib import repr as shown
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cvicore.errors import InputError
from cvicore.formatting import counted
from cvicore.labelings.shapes import Given, as_given, counts_rows, over_positions
from cvicore.labelings.unmatched import likely_slip
from cvicore.labels import NO_LABEL, Array, as_column, encode
from cvicore.messages import Message

_SAMPLED_ROWS = 20_000
_BY_POSITION = "Give them the same index, or pass .to_numpy() to match them by position."


class Listing(NamedTuple):
    """A labeling or a file, as far as aligning needs it."""

    title: str
    length: int
    ids: pd.Index | None


@dataclass(frozen=True, eq=False)
class Lineup:
    """Listings matched by id. One without ids follows the first that has them."""

    listings: Sequence[Listing]
    mend: str
    """What to tell a user whose listings do not match."""

    def __post_init__(self) -> None:
        for each in self.listings:
            if each.ids is None and each.length != self.leader.length:
                first, second = sorted((self.leader, each), key=lambda one: one is not self.listings[0])
                raise InputError(
                    f"Without ids, entries are matched by position, but {first.title} has "
                    f"{counted(first.length, 'row')} and {second.title} has {second.length:,}.",
                    self.mend,
                )

    @cached_property
    def leader(self) -> Listing:
        return next((each for each in self.listings if each.ids is not None), self.listings[0])

    @cached_property
    def _numbered(self) -> tuple[pd.Index, list[Array]]:
        ids = [each.ids for each in self.listings if each.ids is not None]
        codes, everyone = ids[0].append(ids[1:]).factorize(use_na_sentinel=False)
        own = iter(np.split(codes, np.cumsum([*map(len, ids)])))
        objects = [codes[: len(ids[0])] if each.ids is None else next(own) for each in self.listings]
        for each, numbers in zip(self.listings, objects, strict=True):
            if each.ids is not None and len(numbers) and numbers.min() > codes[: len(ids[0])].max(initial=-1):
                slip = likely_slip(ids[0], each.ids)
                raise InputError(
                    f"Matched by id, {self.leader.title} and {each.title} share no id: "
                    f"{preview(ids[0])} against {preview(each.ids)}. {' '.join(slip or ())}".strip(),
                    "" if slip else self.mend,
                )
        return everyone.set_names(ids[0].names) if everyone.nlevels == ids[0].nlevels else everyone, objects

    @property
    def ids(self) -> pd.Index:
        """Every object, in order of first appearance."""
        return self._numbered[0]

    @property
    def objects(self) -> list[Array]:
        """For each listing, the number of each row's object."""
        return self._numbered[1]

    @cached_property
    def rows(self) -> list[Array]:
        """For each listing, a row of each object, or NO_LABEL where it has none."""
        rows = [np.full(len(self.ids), NO_LABEL) for _ in self.listings]
        for own, objects in zip(rows, self.objects, strict=True):
            own[objects] = np.arange(len(objects))
        return rows


def agree_better_by_position(first: Array, second: Array, rows: Array) -> bool:
    """Whether two arrays of codes share far more pairs as they stand than with the second taken at `rows`."""
    if len(first) != len(second) or np.array_equal(rows, np.arange(len(rows))):
        return False
    first = first[:_SAMPLED_ROWS].astype(np.int64)

    def pairs(codes: Array) -> float:
        sizes = np.unique(codes, return_counts=True)[1]
        return float(sizes @ (sizes - 1)) / 2

    def beyond_chance(other: Array) -> float:
        own, theirs = pairs(first), pairs(other)
        chance = own * theirs / max(len(first) * (len(first) - 1) / 2, 1)
        return (pairs(first * (len(second) + 2) + other) - chance) / max((own + theirs) / 2 - chance, 1)

    return beyond_chance(second[: len(first)]) > 2 * max(beyond_chance(second[rows[: len(first)]]), 0) + 0.1


def preview(ids: pd.Index) -> str:
    texts = [shown(each) for each in (ids if len(ids) < 5 else ids[[0, 1, 2, -1]]).tolist()]
    return ", ".join(texts if len(ids) < 5 else [*texts[:3], "…", texts[3]])


@dataclass(frozen=True, eq=False)
class Aligned:
    """Labelings as they were given and, unless they are in step already, the row of each object in each."""

    given: dict[Any, Given]
    ids: pd.Index | None
    rows: list[Array] | None = None
    doubts: tuple[Message, ...] = ()

    @property
    def labelings(self) -> list[Any]:
        """Each with one label for each object, to be read by position. An absent object has None."""
        labels = [each.labels for each in self.given.values()]
        if self.rows is None:
            return labels
        columns = [as_column(each, "labeling") for each in labels]
        return [
            column[rows] if rows.min() >= 0 else np.append(np.asarray(column, object), np.array(None))[rows]
            for column, rows in zip(columns, self.rows, strict=True)
        ]


def _with_levels_in_one_order(given: dict[Any, Given]) -> dict[Any, Given]:
    """Named levels are matched by their names, as pandas does."""
    indexes = {name: each.ids for name, each in given.items() if isinstance(each.ids, pd.MultiIndex)}
    order = next((list(ids.names) for ids in indexes.values()), [None])
    return given | {
        name: replace(given[name], ids=ids.reorder_levels(order))
        for name, ids in indexes.items()
        if None not in order and len(order) == ids.nlevels == len({*order} & {*ids.names})
    }


def align(
    labelings: Mapping[Any, Any],
    role: Callable[[Any], str] = "labeling “{}”".format,
    *,
    partial: bool = False,
    by_position: bool = False,
    memberships: bool = False,
    overlapping: bool = False,
) -> Aligned:
    """Match labelings in memory: by id where they have ids, and otherwise by position.

    With `partial` an object may be absent from some. `by_position` says that the caller refers to rows. Only a caller
    that takes `memberships` is given overlapping or soft clusterings. `overlapping` is the user's word that lists of
    lists, and matrices of 0 and 1, are such.
    """
    given = {
        name: as_given(labels, role(name), overlapping or not memberships)
        for name, labels in labelings.items()
    }
    if not given:
        raise InputError("There are no rows and no labelings. Give at least one labeling.")
    for name, shape in given.items():
        if not memberships and (shape.overlapping or shape.shares is not None):
            raise InputError(
                f"The {role(name)} is overlapping or soft, and this takes one label for each object."
            )
    by_rows = [len(each.labels) for each in given.values() if each.ids is None]
    if memberships and by_rows:
        given = {
            name: over_positions(each, by_rows[0]) if each.omits_uncovered else each
            for name, each in given.items()
        }
    given = _with_levels_in_one_order(given)
    listings = [Listing(f"the {role(name)}", len(each.labels), each.ids) for name, each in given.items()]
    lineup = Lineup(listings, "Give each one label for every object, under the same index if it has one.")
    leader, keyed = lineup.leader, [each for each in listings if each.ids is not None]
    first = next((each for each in given.values() if each.ids is not None), None)
    if first and not first.ordered and (by_position or len(keyed) < len(listings)):
        raise InputError(
            f"The objects of {leader.title} ({preview(leader.ids)}) have no clear order, so they cannot be "
            "matched by position. Give every labeling as a list or Series, or every one as sets or a dict."
        )
    if all(each.ids is None or each.ids.equals(leader.ids) for each in keyed):
        return Aligned(given, leader.ids)
    doubts = []
    for name, each, objects, rows in zip(given, listings, lineup.objects, lineup.rows, strict=True):
        if each.ids is None:
            continue
        if len(repeats := np.flatnonzero(rows[objects] != np.arange(each.length))):
            raise InputError(
                f"The index of {each.title} repeats “{each.ids[repeats[0]]}”, so it cannot be aligned. {_BY_POSITION}"
            )
        if each.length == len(lineup.ids):
            continue
        absent = rows.argmin()
        other, own = next(pair for pair in zip(listings, lineup.rows, strict=True) if pair[1][absent] >= 0)
        clash = (
            f"Labelings are matched on their index, and {each.title} lacks "
            f"{counted(len(rows) - each.length, 'object')}."
        )
        examples = (
            f"It has {preview(each.ids)}, but not “{lineup.ids[absent]}” of {other.title} "
            f"({preview(lineup.ids[own >= 0])})."
        )
        # pd.Series(labels) numbers its rows afresh, while a frame that has lost rows keeps the old numbers.
        renumbered = isinstance(each.ids, pd.RangeIndex) and counts_rows(each.ids)
        may_lack = partial or (memberships and given[name].omits_uncovered)
        if not may_lack or (renumbered and other.length == each.length):
            raise InputError(f"{clash} {examples} {_BY_POSITION}")
        if renumbered:
            risk = "If rows were dropped and the rest numbered afresh, the match is wrong."
            doubts.append(Message("renumbered", clash, risk, (each.title,), examples=examples))
    doubts += _order_doubts(lineup, list(given.values()))
    for doubt in doubts if not partial else ():
        warnings.warn(str(doubt), stacklevel=3)
    return Aligned(given, lineup.ids, lineup.rows, tuple(doubts))


def _order_doubts(lineup: Lineup, given: list[Given]) -> Iterator[Message]:
    """For labelings whose indexes are in different orders."""
    leader = next(each for each in given if each.ids is not None)
    for listing, each, rows in zip(lineup.listings, given, lineup.rows, strict=True):
        if each.ids is None:
            yield Message(
                "order-unknown",
                f"Having no index, {listing.title} is taken in the order of {lineup.leader.title}, but other "
                "labelings are in another order. Give it an index.",
                about=(listing.title,),
            )
        elif each is not leader and any(isinstance(one.ids, pd.RangeIndex) for one in (each, leader)):
            codes = (encode(one.labels).codes for one in (leader, each))
            if agree_better_by_position(next(codes), next(codes), rows[: len(leader.labels)]):
                yield Message(
                    "better-by-position",
                    f"Matched on their index, {lineup.leader.title} and {listing.title} agree far less than they "
                    f"do by position, as when a frame is sorted and its labels are indexed afresh. {_BY_POSITION}",
                    about=(listing.title,),
                )
