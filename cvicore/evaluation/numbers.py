"""The long table of numbers. Verdicts, tables, charts and files are views of it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import pandas as pd

from cvicore.evaluation.ranking import best, ranked
from cvicore.indices import INDICES
from cvicore.indices.scoring import Skipped

Quantity = Literal["value", "chance", "low", "high"]
Entry = tuple[str, str, Quantity]


class Place(NamedTuple):
    """Where a candidate stands among the dimensions of a study. A dimension that is not in use is empty."""

    dataset: str = ""
    truth: str = ""
    method: str = ""
    setting: str = ""
    run: str = ""


class Numbers(dict[Entry, float]):
    """`numbers[candidate, index key, quantity]`: a score, its chance level, or an end of its 95% interval.

    NaN is undefined, or `Skipped` if it would have taken too long.
    """

    def __init__(self, places: Mapping[str, Place], known: Iterable[tuple[Entry, float]] = ()) -> None:
        super().__init__(known)
        self.places = places

    def column(self, key: str, quantity: Quantity = "value") -> dict[str, float]:
        return {name: self[name, key, quantity] for name in self.places}

    def frame(self, keys: Sequence[str], quantities: Sequence[Quantity]) -> pd.DataFrame:
        """One row for each candidate and index."""
        rows = [
            (name, *place, key, *(self[name, key, quantity] for quantity in quantities))
            for name, place in self.places.items()
            for key in keys
        ]
        return pd.DataFrame(rows, columns=["candidate", *Place._fields, "index", *quantities])

    def merits(self, key: str, among: Iterable[str] = ()) -> dict[str, float]:
        return {name: INDICES[key].sign * self[name, key, "value"] for name in among or self.places}

    def ranked(self, *keys: str) -> list[str]:
        """Best first by the first index, with ties broken by the next."""
        return ranked(*map(self.merits, keys))

    def winners(self, key: str, among: Iterable[str] = ()) -> list[str]:
        return best(self.merits(key, among))

    def winners_after_chance(self, key: str, among: Iterable[str] = ()) -> list[str]:
        """By the share of the way from chance to perfect, which turns RI into ARI and NMI into AMI."""
        index, merits = INDICES[key], {}
        for name in among or self.places:
            if isinstance(level := self[name, key, "chance"], Skipped):
                return []
            room = index.sign if index.best is None else index.best - level
            merits[name] = (self[name, key, "value"] - level) / room if room else 0.0
        return best(merits)

    def interval(self, name: str, key: str) -> tuple[float, float] | None:
        return (
            None if math.isnan(self[name, key, "low"]) else (self[name, key, "low"], self[name, key, "high"])
        )
