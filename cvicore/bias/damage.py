"""What each index charges for a known mistake: the truth itself as a candidate, damaged in one way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from cvicore.contingency import Table
from cvicore.errors import InputError
from cvicore.indices import Index
from cvicore.indices.scoring import unless_too_slow
from cvicore.labels import Array

SHARE_HIT = 0.1
"""Of the objects, scattered or left unassigned."""

LEAST_CHARGE = 0.01
"""A charge counts from this much of the share of objects that the mistake moves."""
MOST_FOR_A_RIVAL = 0.1

_MOST_TARGETS = 20
_SMALL_GRID = 1 << 12

Moves = tuple[Array, Array, Array]
"""Classes, the clusters that objects of them go to, and how many go. A class's own cluster has its number."""


def _one(source: int, target: int, count: int) -> Moves:
    return np.array([source]), np.array([target]), np.array([count])


def _hit(sizes: Array) -> Array:
    """Every class loses the same share, with remainders carried on, and the whole at least one object."""
    total = sizes.sum()
    return np.diff(
        np.floor(sizes.cumsum() / total * max(round(SHARE_HIT * total), 1) + 0.5), prepend=0
    ).astype(np.int64)


def _scatter(sizes: Array) -> Moves:
    """Each class's strays are spread evenly over the other clusters, or over 20 of them."""
    r, strays = len(sizes), _hit(sizes)
    targets = np.minimum(strays, min(r - 1, _MOST_TARGETS))
    source = np.arange(r).repeat(targets)
    turn = np.arange(len(source)) - (targets.cumsum() - targets)[source]
    start = np.random.default_rng(0).integers(r - 1, size=r)
    counts = strays[source] // targets[source] + (turn < strays[source] % targets[source])
    return source, (source + 1 + (start[source] + turn) % (r - 1)) % r, counts


MISTAKES: dict[str, Callable[[Array], Moves]] = {
    "split": lambda sizes: _one(0, len(sizes), sizes[0] // 2),
    "merge": lambda sizes: _one(len(sizes) - 1, len(sizes) - 2, sizes[-1]),
    "lose": lambda sizes: _one(len(sizes) - 1, 0, sizes[-1]),
    "scatter": _scatter,
    "unassign": lambda sizes: (np.arange(len(sizes)), np.full(len(sizes), len(sizes)), _hit(sizes)),
}
"""From the class sizes, largest first."""


@dataclass(frozen=True, eq=False)
class Damage:
    """Every mistake on one truth, scored by some indices."""

    sizes: Array
    indices: Sequence[Index]

    @classmethod
    def of(cls, sizes: Array, indices: Sequence[Index]) -> "Damage":
        sizes = np.sort(sizes[sizes > 0])[::-1]
        if len(sizes) < 2 or sizes[0] < 2:
            raise InputError(
                "To be damaged, a truth needs two or more classes, and one of two or more objects."
            )
        return cls(sizes, indices)

    @cached_property
    def moves(self) -> dict[str, Moves]:
        return {name: make(self.sizes) for name, make in MISTAKES.items()}

    @cached_property
    def charges(self) -> Array:
        """How much worse than the truth's own each score is: a row for each index, a column for each mistake."""
        return self._losses[:, : len(MISTAKES)]

    def worked_out(self) -> "Damage":
        _ = self.charges
        return self

    def stress(self, mistake: str) -> Array:
        """Each index's charge for this mistake, as a share of its charges for all. Its scale cancels out."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.charges[:, list(MISTAKES).index(mistake)] / self.charges.sum(axis=1)

    @cached_property
    def objections(self) -> list[str]:
        """Why each index is not fit to decide: "scale", "rivals" or a mistake that it forgives. Empty if it is."""
        passed = np.column_stack(
            [
                [index.best == 1 for index in self.indices],
                self.charges > LEAST_CHARGE * self._moved,
                (self._losses[:, len(MISTAKES) :] > 1 - MOST_FOR_A_RIVAL).all(axis=1),
            ]
        )
        return ["" if own.all() else ["scale", *MISTAKES, "rivals"][own.argmin()] for own in passed]

    def forgiven(self, index: Index) -> list[str]:
        """The mistakes that cost it next to nothing, on the scale from a perfect score to the worse trivial rival's."""
        losses = self._losses[list(self.indices).index(index)]
        scale = np.abs(losses).max(initial=0, where=np.isfinite(losses))
        is_forgiven = losses[: len(MISTAKES)] <= LEAST_CHARGE * self._moved * scale
        return [name for name, forgiven in zip(MISTAKES, is_forgiven, strict=True) if forgiven]

    @cached_property
    def _moved(self) -> Array:
        """The share of the objects that each mistake moves."""
        return np.array([counts.sum() for *_, counts in self.moves.values()]) / self.sizes.sum()

    @property
    def is_sound(self) -> Array:
        return np.array([not objection for objection in self.objections])

    def strictest(self, mistake: str) -> Index | None:
        """The sound index that stresses this mistake most. Of equals, the first."""
        stress = np.where(self.is_sound, self.stress(mistake).round(9), -1)
        return self.indices[int(stress.argmax())] if self.is_sound.any() else None

    @cached_property
    def _losses(self) -> Array:
        """After the mistakes come the two trivial rivals."""
        own = np.arange(len(self.sizes))
        unharmed = Table.from_cells(own, own, self.sizes)
        perfect = [index.evaluate(unharmed) if index.best is None else index.best for index in self.indices]
        damaged = (
            [unless_too_slow(partial(index.evaluate, table)) for index in self.indices]
            for table in self._tables()
        )
        scores = np.column_stack([perfect, *damaged]) * [[index.sign] for index in self.indices]
        with np.errstate(invalid="ignore"):
            losses = scores[:, :1] - scores[:, 1:]
        return np.where(np.abs(losses) < 1e-12 * np.abs(scores[:, :1]), 0.0, losses)

    def _tables(self) -> Iterator[Table]:
        """Small ones come as a stack. Large ones come one at a time, so that each reuses the last one's memory."""
        r, own = len(self.sizes), np.arange(len(self.sizes))
        cells = (self._cells(*moves) for moves in self.moves.values())
        if r * r > _SMALL_GRID:
            yield from (Table.from_cells(*damaged) for damaged in cells)
        else:
            grids = np.zeros((len(MISTAKES), r, r + 1), np.int64)
            for grid, (rows, columns, counts) in zip(grids, cells, strict=True):
                grid[rows, columns] = counts
            yield Table.from_grid(grids)
        yield Table.from_cells(own, np.zeros(r, np.intp), self.sizes)
        yield Table.from_cells(own, own, np.ones(r, np.int64), copies=self.sizes)

    def _cells(self, source: Array, target: Array, counts: Array) -> Moves:
        stay = self.sizes.copy()
        np.subtract.at(stay, source, counts)
        kept, moved = np.flatnonzero(stay), counts > 0
        return (
            np.append(kept, source[moved]),
            np.append(kept, target[moved]),
            np.append(stay[kept], counts[moved]),
        )
