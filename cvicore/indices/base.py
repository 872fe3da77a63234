"""What an index is, and what it does where its formula divides by zero."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import Any, Literal, Protocol

import numpy as np

from cvicore.contingency import Number, Table


class Summary(Protocol):
    """What a formula consumes: `PairCounts`, `Entropies`, `Overlaps` or a `Table` itself."""

    def of(self, table: Table) -> Any: ...


KindName = Literal["partitions", "covers", "shares"]
"""Each object has one label, or is in any number of clusters, or has a share in every cluster."""


class Family(StrEnum):
    """For display only."""

    PAIR_COUNTING = "Pair counting"
    INFORMATION = "Information"
    SET_MATCHING = "Set matching"
    PER_OBJECT = "Per object"
    CLASS_BALANCED = "Class-balanced"
    OVERLAPPING = "Overlapping"
    SOFT = "Soft"
    OWN = "Your own"


@dataclass(frozen=True)
class Index:
    """One index, as a vectorised formula of the counts that it `consumes`."""

    key: str
    symbol: str
    name: str
    family: Family
    formula: Callable[..., Number] = field(repr=False)
    latex: str = field(repr=False)
    citation: str = field(repr=False)
    advice: str = field(repr=False)
    """One plain sentence on when to use it."""
    bounds: tuple[float, float] = (0, 1)
    best: float | None = 1
    """The score of identical partitions, or None where that depends on the partition."""
    unit: float | None = field(default=1, repr=False)
    """How far below the upper bound its usual scores reach, or None where that depends on the data."""
    larger_is_better: bool = True
    caveat: str = field(default="", repr=False)
    """What to know about the formula, shown beside it."""
    consumes: Summary = field(default=Table, repr=False)
    subtracts_chance: bool = field(default=False, repr=False)
    """Whether the score depends on the model of chance."""
    needs_shuffle: bool = field(default=False, repr=False)
    """Whether it subtracts a chance level that is known for no other model."""
    kinds: tuple[KindName, ...] = ("partitions",)
    """What it is made for."""
    is_as_printed: bool = field(default=False, repr=False)
    """Whether it only repeats a slip in the bias paper's table, so that a report shows it only if it is named."""
    definition: str = ""
    """For a user's own index, its formula or what it is a function of."""
    cost: Callable[[Table], float] | None = field(default=None, repr=False)
    """The measured seconds for one table like this. None if it is quick."""
    patience: float = field(default=2, repr=False)
    """The seconds that it may take for one chance level or one interval."""

    @property
    def title(self) -> str:
        """The name, with the symbol where that says something more."""
        repeated = f" {self.symbol} ".casefold() in f" {self.name} ".casefold()
        return self.name if repeated else f"{self.name} ({self.symbol})"

    @property
    def sign(self) -> int:
        """Multiply a score by this, and larger is better."""
        return 1 if self.larger_is_better else -1

    def affordable(self, calls: int, table: Table, seconds: float | None = None) -> int:
        """How many of these calls, on tables like this one, fit in the time."""
        if self.cost is None:
            return calls
        return min(calls, int((seconds or self.patience) / max(self.cost(table), 1e-9)))

    def evaluate(self, counts: Any) -> Number:
        """The score of a Table, or of the summary that the formula takes. A stack gives an array."""
        if isinstance(counts, Table):
            counts = self.consumes.of(counts)
        if self.best is not None and not getattr(counts.identical, "ndim", 0) and counts.identical:
            return float(self.best)
        value = self.formula(counts)
        if isinstance(value, np.ndarray) and value.ndim:
            return np.where(counts.identical, self.best, value) if self.best is not None else value
        return float(value)


def ratio(numerator: Number, denominator: Number, undefined: float = math.nan) -> Number:
    """Divide, giving `undefined` for 0/0 and infinity for x/0. Integers and fractions stay exact."""
    if isinstance(numerator, (int, Fraction)) and isinstance(denominator, (int, Fraction)):
        if denominator:
            return numerator / denominator
        return math.copysign(math.inf, numerator) if numerator else undefined
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.divide(numerator, denominator, dtype=float, casting="unsafe")
    if math.isnan(undefined) or not np.isnan(quotient).any():
        return quotient
    return np.where(np.equal(numerator, 0) & np.equal(denominator, 0), undefined, quotient)


def root(value: Number) -> Number:
    """The square root, also of integers past 64 bits."""
    return np.sqrt(np.asarray(value, dtype=float))
