"""Many clusterings of one data set's objects, each with its place in a study."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cvicore.arguments import Policy
from cvicore.labelings.cells import count_cells
from cvicore.labelings.unassigned import Counted
from cvicore.labels import NO_LABEL, Array, Labeling


class RunName(NamedTuple):
    method: str
    setting: str = ""
    run: str = ""


def setting_name(method: str, setting: str) -> str:
    return f"{method} {setting}" if setting else method


def setting_value(setting: str) -> float | None:
    """The one number in a setting such as 0.4 or k=3."""
    numbers = re.findall(r"(?:(?<![^=])-)?\d+(?:\.\d+)?(?:e-?\d+)?", setting)
    return float(numbers[0]) if len(numbers) == 1 else None


def in_sweep_order(places: Mapping[str, RunName]) -> dict[str, RunName]:
    """Methods as they first come, and each one's settings by their numbers."""
    methods = {
        method: at for at, method in enumerate(dict.fromkeys(place.method for place in places.values()))
    }

    def order(name: str) -> tuple[int, list[float]]:
        method, setting, _ = places[name]
        value = setting_value(setting)
        return methods[method], [*map(float, re.findall(r"\d+(?:\.\d+)?", setting))] if value is None else [
            value
        ]

    return {name: places[name] for name in sorted(places, key=order)}


@dataclass(frozen=True, eq=False)
class Runs:
    name: str
    truths: Mapping[str, Labeling]
    places: Mapping[str, RunName]
    codes: Array
    """A row for each place, with NO_LABEL where an object is unassigned."""
    labels: Array
    """What the codes stand for, in all rows alike."""

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.places)}

    def labeling(self, name: str) -> Labeling:
        return Labeling(self.codes[self._rows[name]], self.labels)

    def between(self, first: str, second: str, policy: Policy) -> Counted:
        return Counted(count_cells([self.labeling(first), self.labeling(second)], None, None), policy)

    def unassigned(self) -> Array:
        return (self.codes == NO_LABEL).sum(axis=1)

    def clusters(self, policy: Policy) -> Array:
        """As the policy counts them."""
        loose = self.unassigned()
        assigned = np.array([np.count_nonzero(np.bincount(row + 1)[1:]) for row in self.codes])
        return assigned + (loose if policy == "singletons" else (loose > 0) & (policy == "cluster"))
