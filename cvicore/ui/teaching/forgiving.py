"""What the page on known mistakes says: the truth that it damages, each mistake, and the index to use."""

from typing import NamedTuple

import numpy as np

from cvicore.bias.damage import MISTAKES, SHARE_HIT, Damage
from cvicore.bias.size_lists import listed_sizes
from cvicore.bias.truths import whole_sizes
from cvicore.errors import TooLargeError
from cvicore.formatting import counted, number, percent
from cvicore.indices import select_indices
from cvicore.labels import Array
from cvicore.plots.charges import charges_panel
from cvicore.plots.panel import Panel
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.truth_controls import MOST_CLASSES_IN_FULL

CLAIM = "Every index forgives something"
LEAD = (
    "A perfect clustering is damaged in five known ways. A bar shows what an index charges for the mistake, so **a "
    "short bar is a mistake that it forgives**."
)
USUAL = [
    index.key
    for index in select_indices(["ARI", "AMI", "RMI", "bARI", "NCA", "CEAF-e", "B3F", "accuracy", "JI", "RI"])
]
N = 10_000
MOST_OBJECTS = 10**12
_PERCENTS = 100
_HARDLY = 0.05
_KEY = " In brackets: the share of that index's five charges. Pale bars: not fit to decide."


class Wording(NamedTuple):
    title: str
    fear: str
    doing: str
    detail: str


_HIT = percent(SHARE_HIT)
WORDS = {
    "split": Wording(
        "Split a large class",
        "a large class cut in two",
        "splitting a large class",
        "Half of the largest class, {}, gets its own cluster.",
    ),
    "merge": Wording(
        "Merge two rare classes",
        "two rare classes merged",
        "merging two rare classes",
        "The smallest class, {}, joins the next smallest.",
    ),
    "lose": Wording(
        "Lose a rare class",
        "a rare class lost in a large one",
        "losing a rare class",
        "The smallest class, {}, joins the largest.",
    ),
    "scatter": Wording(
        f"Scatter {_HIT}",
        "objects scattered into wrong clusters",
        f"scattering {_HIT}",
        "From all classes, {} stray into other clusters.",
    ),
    "unassign": Wording(
        f"Leave {_HIT} unassigned",
        "objects left unassigned",
        f"leaving {_HIT} unassigned",
        "Those {} are scored as one more cluster.",
    ),
}


def typed_sizes(text: str) -> Array:
    """Whole numbers that add up to more than 100 are counts. Others are shares of N objects, or of more."""
    sizes = listed_sizes(text)
    if sizes.sum() > _PERCENTS and (sizes % 1 == 0).all():
        return _within_limits(sizes).astype(np.int64)
    return sizes_of(sizes / sizes.sum())


def sizes_of(shares: Array) -> Array:
    """With enough objects that no class is empty."""
    n = max(N, np.ceil(1 / shares.min()))
    return whole_sizes(_within_limits(shares * n) / n, int(n))


def _within_limits(sizes: Array) -> Array:
    if sizes.sum() > MOST_OBJECTS:
        raise TooLargeError(
            f"This truth takes over {MOST_OBJECTS:,} objects. Give smaller or more even sizes."
        )
    return sizes


def scene(damage: Damage, fear: str) -> Scene:
    strip = damage.sizes / damage.sizes.sum() if len(damage.sizes) <= MOST_CLASSES_IN_FULL else ()
    return Scene(panels(damage, fear), advice(damage, fear), shares=strip)


def panels(damage: Damage, fear: str) -> list[Panel]:
    """The feared mistake comes first."""
    chosen, charges = damage.strictest(fear), dict(zip(MISTAKES, damage.charges.T, strict=True))
    shares = [
        f" ({share:.0%})" if fit else ""
        for share, fit in zip(damage.stress(fear), damage.is_sound, strict=True)
    ]
    return [
        charges_panel(
            WORDS[name].title + (" (most feared)" if name == fear else ""),
            WORDS[name].detail.format(counted(int(damage.moves[name][2].sum()), "object"))
            + _KEY * (name == fear),
            damage.indices,
            charges[name],
            shares if name == fear else [""] * len(shares),
            damage.is_sound,
            chosen,
        )
        for name in dict.fromkeys([fear, *MISTAKES])
    ]


def advice(damage: Damage, fear: str) -> str:
    if (index := damage.strictest(fear)) is None:
        return (
            "None of these indices is fit to decide alone on this truth: each forgives a mistake altogether, or gives "
            "credit to one big cluster or to all singletons. Add ARI or AMI to the indices below."
        )
    row = list(damage.indices).index(index)
    charges = dict(zip(MISTAKES, damage.charges[row].tolist(), strict=True))
    mildest = min(charges, key=charges.__getitem__)
    if (share := damage.stress(fear)[row]) < _HARDLY:
        return (
            f"On this truth no fit index makes much of {WORDS[fear].doing}. {index.title} comes nearest, and "
            f"charges only {number(charges[fear])}, which is {percent(share)} of its five charges."
        )
    easiest = (
        "Even so, it goes easiest on that"
        if mildest == fear
        else f"It goes easiest on {WORDS[mildest].doing}"
    )
    return (
        f"Let {index.title} decide: {WORDS[fear].doing} takes {share:.0%} of its five charges, the most among the fit "
        f"indices. {easiest} ({number(charges[mildest])})."
    )


def fitness(objection: str) -> str:
    if objection in WORDS:
        return f"no: forgives {WORDS[objection].doing}"
    return {"": "yes", "scale": "no: its best is not 1", "rivals": "no: credits a trivial clustering"}[
        objection
    ]
