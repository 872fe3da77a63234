"""The one ranker. A merit is larger when it is better."""

import math
from collections.abc import Mapping
from typing import TypeVar

Name = TypeVar("Name")


def best(merits: Mapping[Name, float]) -> list[Name]:
    """The names that tie for the largest merit. NaN never wins, and nor does minus infinity."""
    top = max((merit for merit in merits.values() if merit > -math.inf), default=math.nan)
    return [name for name, merit in merits.items() if math.isclose(merit, top, rel_tol=1e-12)]


def ranked(*merits: Mapping[Name, float]) -> list[Name]:
    """Best first and undefined last. Later merits break ties, which rounding does not."""

    def demerits(name: Name) -> list[float]:
        return [math.inf if math.isnan(each[name]) else -float(f"{each[name]:.12g}") for each in merits]

    return sorted(merits[0], key=demerits)
