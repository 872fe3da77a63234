"""Who wins: under each index, after allowing for chance, and in the end."""

import math
from collections.abc import Mapping

from cvicore.bias.chance import shuffle_p_value
from cvicore.indices import INDICES, Index
from cvicore.reports.intervals import p_value_above_zero
from cvicore.reports.model import Candidate, Truth
from cvicore.reports.policies import Counted

ARI, AMI = "adjusted_rand", "adjusted_mutual_info"

UNEVEN_BELOW = 2 / 3
"""A truth is uneven when its effective number of classes, 1/q, is below this share of the real one."""
SIGNIFICANCE = 0.05


def deciding_index(truth: Truth) -> str:
    """ARI for even classes, and AMI for uneven ones with some small (Romano et al., 2016)."""
    return AMI if 1 / truth.q < UNEVEN_BELOW * truth.clusters else ARI


def other_index(decider: str) -> str:
    return AMI if decider == ARI else ARI


def best(merits: Mapping[str, float]) -> list[str]:
    """The names that tie for the largest value. NaN never wins, and nor does minus infinity."""
    top = max((merit for merit in merits.values() if merit > -math.inf), default=math.nan)
    return [name for name, merit in merits.items() if math.isclose(merit, top, rel_tol=1e-12)]


def winners(candidates: Mapping[str, Candidate], key: str) -> list[str]:
    return best({name: INDICES[key].sign * each.score(key) for name, each in candidates.items()})


def winners_after_chance(candidates: Mapping[str, Candidate], key: str) -> list[str]:
    if any(
        each.chance_gaps[key].kind == "not computed"
        for each in candidates.values()
        if key in each.chance_gaps
    ):
        return []
    return best({name: _beyond_chance(INDICES[key], each) for name, each in candidates.items()})


def _beyond_chance(index: Index, candidate: Candidate) -> float:
    """The share of the way from chance to perfect, which turns RI into ARI and NMI into AMI."""
    score, chance = candidate.score(index.key), candidate.chance_level(index.key)
    if index.best is None:
        return index.sign * (score - chance)
    return (score - chance) / (index.best - chance) if chance != index.best else 0.0


def ranked(candidates: Mapping[str, Candidate], decider: str) -> list[str]:
    """Best first, with ties broken by the other adjusted index, and undefined scores last."""

    def demerit(name: str) -> list[float]:
        scores = (candidates[name].scores[key] for key in (decider, other_index(decider)))
        return [math.inf if score is None else -round(score, 12) for score in scores]

    return sorted(candidates, key=demerit)


def beats_chance(counted: Counted, candidate: Candidate, decider: str, tried: int) -> bool:
    """Whether shuffling would rarely do as well, allowing for how many candidates were tried.

    Shared pairs are the sharper test, but they can miss small classes, so AMI gets a test of its own.
    """
    value = candidate.score(decider)
    if counted.table is None or not value > 0:
        return False
    p_value = shuffle_p_value(counted.table)
    if decider == AMI:
        p_value = 2 * min(p_value, p_value_above_zero(counted, INDICES[AMI], value))
    return p_value * tried < SIGNIFICANCE
