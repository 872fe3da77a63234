"""What scoring needs from its input: names, messages and counts. Rows come only when asked for."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from cvicore.labelings.cells import Cells
from cvicore.labelings.memberships import Soft
from cvicore.labels import Array, Labeling
from cvicore.messages import Message


class RunName(NamedTuple):
    """Where a clustering stands in a study. In a comparison, each is a method."""

    method: str
    setting: str = ""
    run: str = ""


@dataclass(frozen=True)
class Accounts:
    """What became of the input's rows before any was scored."""

    read: int
    unmatched: int = 0
    """Objects that are absent from some file."""
    skipped: int = 0
    """Rows that are no object: with no id, or repeating another."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Some objects, in the input's order."""

    ids: pd.Index
    positions: Array
    """Among all the rows of their table."""
    labelings: Mapping[str, Labeling]
    """With blanks and noise as in `Cells`."""
    numbers: Sequence[Array] = ()
    frame_index: pd.Index | None = None
    """If they are rows of a pandas or Dask frame, whose own index is what `frame.join` goes by."""


class Dataset(ABC):
    """Named labelings of the same objects, wherever they are kept."""

    name: str
    source: str
    """The table that it was read from. One table can hold several data sets."""
    truths: tuple[str, ...]
    """The first decides. With none, the runs are only compared with each other."""
    runs: Mapping[str, RunName]
    empty_runs: Sequence[RunName] = ()
    """Those of a study whose column holds no label."""
    id: str | None = None
    groups: str | None = None
    """A column of donors or the like, which `cells` can count by too."""
    set_aside: tuple[str, ...] = ()
    """The columns that the layout leaves unused."""
    descriptions: tuple[str, ...] = ()
    """For an estimate, those that its questions show."""
    columns: tuple[str, ...] = ()
    """All that `rows` can give."""
    coordinates: tuple[str, ...] = ()
    """The two columns that place the objects on a map, if there are any."""
    layout: Any = None
    """The `Layout` by which it was read."""
    is_streamed = False
    is_image = False
    """Neighbouring pixels are alike, so their number says nothing about how sure a score is."""
    xy: Any = None
    """Coordinates that the user gave as an array."""

    @property
    def truth(self) -> str | None:
        return self.truths[0] if self.truths else None

    @property
    def candidates(self) -> tuple[str, ...]:
        return tuple(self.runs)

    @property
    @abstractmethod
    def notes(self) -> tuple[Message, ...]:
        """What was dropped or set aside."""

    @property
    @abstractmethod
    def doubts(self) -> tuple[Message, ...]:
        """Where the data may not mean what they are scored as."""

    @property
    @abstractmethod
    def accounts(self) -> Accounts: ...

    @abstractmethod
    def cells(self, *names: str) -> Cells:
        """Count these labelings together. If the first is a truth, objects that lack it are left out."""

    @property
    @abstractmethod
    def row_count(self) -> int:
        """Of the whole table that it comes from."""

    @abstractmethod
    def rows(self, labelings: Sequence[str], numbers: Sequence[str] = ()) -> Iterator[Rows]:
        """All the objects, in batches that fit in memory."""

    @abstractmethod
    def noise_in(self, name: str) -> str | None:
        """A run's noise label."""

    @property
    def overlapping(self) -> bool:
        """Whether some labels are sets of clusters."""
        return False

    def is_soft(self, name: str) -> bool:
        return False

    def soft(self, truth: str, run: str) -> Soft:
        """A soft run's shares, for the objects that have this truth."""
        raise KeyError(run)

    def objects(self) -> tuple[Array | None, Labeling] | None:
        """The ids, if there are any, and the first truth, where the rows are at hand."""
        return None

    def cells_of_runs(self, truth: str) -> Iterator[Cells]:
        """Each run against a truth."""
        return (self.cells(truth, run) for run in self.runs)


def setting_name(method: str, setting: str) -> str:
    return f"{method} {setting}" if setting else method


def setting_value(setting: str) -> float | None:
    """The one number in a setting such as 0.4 or k=3."""
    numbers = re.findall(r"(?:(?<![^=])-)?\d+(?:\.\d+)?(?:e-?\d+)?", setting)
    return float(numbers[0]) if len(numbers) == 1 else None


def in_sweep_order(runs: Mapping[str, RunName]) -> dict[str, RunName]:
    """Methods as they first come, and each one's settings by their numbers."""
    methods = dict.fromkeys(run.method for run in runs.values())
    method_order = {method: position for position, method in enumerate(methods)}
    numbers = {setting: _numbers_in(setting) for setting in {run.setting for run in runs.values()}}
    return dict(
        sorted(runs.items(), key=lambda item: (method_order[item[1].method], numbers[item[1].setting]))
    )


def _numbers_in(setting: str) -> list[float]:
    value = setting_value(setting)
    if value is None:
        return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", setting)]
    return [value]
