"""What the page on known mistakes says: the truth that it damages, each mistake, and the index to use."""

from typing import NamedTuple

import numpy as np

from cvicore.bias.damage import MISTAKES, MOST_FOR_A_RIVAL, SHARE_HIT, Damage
from cvicore.bias.size_lists import listed_sizes
from cvicore.bias.truths import whole_sizes
from cvicore.errors import TooLargeError
from cvicore.formatting import counted, number, percent
from cvicore.indices import INDICES, Index, select_indices
from cvicore.labelings.unassigned import are_tiny
from cvicore.labels import Array
from cvicore.plots.charges import charges_panel
from cvicore.plots.panel import Panel
from cvicore.reports.audit_words import MISTAKE_WORDS
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.truth_controls import MOST_CLASSES_IN_FULL

CLAIM = "Every index forgives something"
LEAD = (
    "A perfect clustering is damaged in five known ways. A bar shows an index's penalty for the mistake, so **a "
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
_KEY = (
    " In brackets: its share of that index's total for the five mistakes. Thin bars: not fit to decide alone."
)
KEY_TO_MARKS = (
    "The star marks the recommended index. An index is fit to decide alone if it notices every mistake, and "
    f"scores both one big cluster and all singletons under {MOST_FOR_A_RIVAL}."
)
# A report's verdict names this one first when the winner loses a rare class, and the two must not disagree.
_FOR_RARE_CLASSES = INDICES["balanced_adjusted_rand"]
_ABOUT_RARE_CLASSES = ("lose", "merge")


class Wording(NamedTuple):
    title: str
    fear: str
    detail: str


_HIT = percent(SHARE_HIT)
WORDS = {
    "split": Wording(
        "Split a large class",
        "a large class cut in two",
        "Half of the largest class, {}, gets its own cluster.",
    ),
    "merge": Wording(
        "Merge two rare classes",
        "two rare classes merged",
        "The smallest class, {}, joins the next smallest.",
    ),
    "lose": Wording(
        "Lose a rare class",
        "a rare class lost in a large one",
        "The smallest class, {}, joins the largest.",
    ),
    "scatter": Wording(
        f"Scatter {_HIT}",
        "objects scattered into wrong clusters",
        "From all classes, {} stray into other clusters.",
    ),
    "unassign": Wording(
        f"Leave {_HIT} unassigned",
        "objects left unassigned",
        "Those {} are scored as one more cluster.",
    ),
}

USUAL_FEAR = "lose"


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


def recommended(damage: Damage, fear: str) -> Index | None:
    return _FOR_RARE_CLASSES if _is_about_rare_classes(damage, fear) else damage.strictest(fear)


def _is_about_rare_classes(damage: Damage, fear: str) -> bool:
    """Among the tiny classes of deduplication, none is rare."""
    return fear in _ABOUT_RARE_CLASSES and _FOR_RARE_CLASSES in damage.indices and not are_tiny(damage.sizes)


def panels(damage: Damage, fear: str) -> list[Panel]:
    """The feared mistake comes first."""
    chosen = recommended(damage, fear)
    charges = dict(zip(MISTAKES, damage.charges.T, strict=True))
    shares = [
        f" ({share:.0%})" if fit or index is chosen else ""
        for index, share, fit in zip(damage.indices, damage.stress(fear), damage.is_sound, strict=True)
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
    index = recommended(damage, fear)
    if index is None:
        return (
            "None of these indices is fit to decide alone on this truth: each forgives a mistake altogether, or gives "
            "credit to one big cluster or to all singletons. Add ARI or AMI to the indices below."
        )
    row = list(damage.indices).index(index)
    charges = dict(zip(MISTAKES, damage.charges[row].tolist(), strict=True))
    share = damage.stress(fear)[row]
    takes = f"{MISTAKE_WORDS[fear]} makes up {share:.0%} of its total penalty for the five mistakes"
    if _is_about_rare_classes(damage, fear):
        reason = f"it gives each class an equal say, however small, so it notices {MISTAKE_WORDS[fear]}"
    elif share < _HARDLY:
        return (
            f"On this truth no fit index makes much of {MISTAKE_WORDS[fear]}. {index.title} comes nearest, and "
            f"its penalty is only {number(charges[fear])}, which is {percent(share)} of its total for all five."
        )
    else:
        reason = f"{takes}, the most among the fit indices"
    mildest = min(charges, key=charges.__getitem__)
    if damage.objections[row]:
        weakness = (
            f"But on this truth it {_flaw(damage.objections[row])}, so check the winner by ARI or AMI too."
        )
    elif mildest == fear:
        weakness = f"Even so, it goes easiest on that ({number(charges[mildest])})."
    else:
        weakness = f"It goes easiest on {MISTAKE_WORDS[mildest]} ({number(charges[mildest])})."
    return f"Let {index.title} decide: {reason}. {weakness}"


def fitness(objection: str) -> str:
    return f"no: it {_flaw(objection)}" if objection else "yes"


def _flaw(objection: str) -> str:
    if objection == "scale":
        return "has a best score other than 1"
    if objection == "rivals":
        return "gives credit to one big cluster or to all singletons"
    return f"forgives {MISTAKE_WORDS[objection]}"
