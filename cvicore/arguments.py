"""Arguments that many functions share: their types, choices and checks. Light, for the command's help."""

from collections.abc import Callable, Iterable
from itertools import islice
from reprlib import repr as shown
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cvicore.errors import InputError, TooLargeError

Seed = int | np.random.Generator | np.random.SeedSequence | None
Progress = Callable[[float], None]
Policy = Literal["cluster", "singletons", "drop", "mixed"]
BlankTruth = Literal["unknown", "alone"]
Picking = Literal["fair", "best", "true-count", "held-out"]
Chance = Literal["shuffle", "same_count", "any_partition"]

CHANCES: dict[Chance, str] = {
    "shuffle": "a shuffle of the candidate's labels",
    "same_count": "any partition into as many clusters",
    "any_partition": "any partition at all",
}
POLICIES: dict[Policy, str] = {
    "cluster": "as one cluster",
    "singletons": "as singletons",
    "drop": "left out",
    "mixed": "as singletons if blank, and as one cluster if noise",
}
PICKINGS: dict[Picking, str] = {
    "fair": "its best setting, and a lead must also hold with equally many",
    "best": "its best setting, chosen with the truth",
    "true-count": "the setting nearest the true number of clusters",
    "held-out": "the setting that does best on the other data sets",
}
# Among candidates with the truth's cluster sizes, ARI's interval is the widest near this ARI.
DEFAULT_GUESS = 0.65
MAX_LISTED = 1_000_000


def no_progress(done: float) -> None:
    """For work that nobody watches."""


def part_of(progress: Progress, part: int, parts: int) -> Progress:
    """For one of several equal steps, counted from 0."""
    return lambda done: progress((part + done) / parts)


def checked_policy(policy: Policy | None) -> Policy | None:
    if policy not in [None, *POLICIES]:
        raise InputError(
            f"There is no policy {policy!r} for unassigned objects. Choose from: {', '.join(POLICIES)}."
        )
    return policy


def checked_chance(chance: Chance) -> Chance:
    if chance not in list(CHANCES):
        raise InputError(f"There is no model of chance {chance!r}. Choose from: {', '.join(CHANCES)}.")
    return chance


def checked_picking(pick: Picking) -> Picking:
    if pick not in list(PICKINGS):
        raise InputError(f"There is no way {pick!r} to pick a setting. Choose from: {', '.join(PICKINGS)}.")
    return pick


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The seed must be a whole number from 0, or a numpy Generator, not {shown(rng)}."
        ) from error


def as_list(values: Any, what: str) -> list[Any]:
    """One value or several. An endless range is refused before it fills the memory."""
    if isinstance(values, str | bytes) or not np.iterable(values):
        return [values]
    if len(listed := list(islice(values, MAX_LISTED + 1))) > MAX_LISTED:
        raise TooLargeError(f"{what} can have at most {MAX_LISTED:,} values. Give fewer.")
    return listed


def whole_numbers(values: Any, what: str, at_least: int) -> NDArray[np.int64]:
    """One or several whole numbers as an array, or a message about `what` they are."""
    listed = (
        as_list(values, what) if isinstance(values, Iterable) and not hasattr(values, "shape") else values
    )
    try:
        numbers = np.atleast_1d(listed)
    except ValueError:
        numbers = np.empty(0)
    numeric = numbers.ndim == 1 and numbers.size and numbers.dtype.kind in "iuf"
    if not (numeric and ((numbers >= at_least) & (numbers < 2**53)).all() and (numbers % 1 == 0).all()):
        raise InputError(f"{what} must be whole, at least {at_least} and under 2^53, not {shown(values)}.")
    return numbers.astype(np.int64)


def whole_number(value: Any, what: str, at_least: int = 1) -> int:
    first, *others = whole_numbers(value, what, at_least)[:2]
    if others:
        raise InputError(f"{what} must be one whole number, not {shown(value)}.")
    return int(first)
