"""Whether a soft clustering is as often right as its shares claim."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cvicore.indices.soft import class_totals
from cvicore.labelings.memberships import Soft

_BINS, _FEWEST_IN_A_BIN = 10, 20
_NOTABLE = 0.03


@dataclass(frozen=True)
class Calibration:
    """Each cluster stands for its largest class, and an object for the class with the most of its shares."""

    verdict: Literal["too sure", "too timid", "honest", "unclear"]
    claimed: float
    """The mean of those shares."""
    right: float
    """The share of objects for which that class is the true one."""
    bins: list[tuple[float, float, int]]
    """The same two, and the number of objects, from the least sure to the surest."""


def calibration(soft: Soft) -> Calibration | None:
    assigned = soft.shares.any(axis=1)
    if assigned.sum() < 2:
        return None
    classes, shares = soft.classes[assigned], soft.shares[assigned]
    largest = shares == shares.max(axis=1, keepdims=True)
    # The shares only settle the class of a cluster that is never the largest.
    main = class_totals(Soft(classes, largest + shares / len(shares))).argmax(axis=0)
    stand_for = np.unique(main)
    by_class = shares @ (main[:, None] == stand_for)
    claimed, is_right = by_class.max(axis=1), stand_for[by_class.argmax(axis=1)] == classes
    gap, error = (claimed - is_right).mean(), (claimed - is_right).std() / len(shares) ** 0.5
    order = np.argsort(claimed.round(9), kind="stable")
    # Equal shares stay in one bin, or the order of the rows would show.
    levels = claimed.round(9)[order]
    count = int(np.clip(len(order) // _FEWEST_IN_A_BIN, 1, _BINS))
    cuts = np.unique(levels.searchsorted(levels[np.arange(count) * len(order) // count]))[1:]
    bins = [
        (float(claimed[rows].mean()), float(is_right[rows].mean()), len(rows))
        for rows in np.split(order, cuts)
    ]
    verdict: Literal["too sure", "too timid", "honest", "unclear"] = (
        "honest" if abs(gap) < _NOTABLE else "unclear"
    )
    if abs(gap) >= max(_NOTABLE, 2 * error):
        verdict = "too sure" if gap > 0 else "too timid"
    return Calibration(verdict, float(claimed.mean()), float(is_right.mean()), bins)
