"""What the page says of an arrangement: its pairs, its table, three scores and three challenges."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from cvicore.bias.arrangement import CLUSTER_NAMES, Arrangement
from cvicore.contingency import PairCounts, Table
from cvicore.formatting import number
from cvicore.indices import Index, get_index
from cvicore.plots.panel import BLUE, ORANGE, PURPLE, RED

KINDS = [
    {"key": "k11", "name": "rightly joined", "means": "same class, same cluster", "colour": ORANGE},
    {"key": "k10", "name": "wrongly parted", "means": "same class, different clusters", "colour": PURPLE},
    {"key": "k01", "name": "wrongly joined", "means": "different classes, same cluster", "colour": RED},
    {"key": "k00", "name": "rightly parted", "means": "different classes and clusters", "colour": BLUE},
]
"""In the order of `PairCounts`."""

FORMULAS = [
    {
        "symbol": "RI",
        "name": "Rand",
        "over": "k11 + k00",
        "under": "k11 + k10 + k01 + k00",
        "says": "The right pairs, out of all pairs.",
    },
    {
        "symbol": "JI",
        "name": "Jaccard",
        "over": "k11",
        "under": "k11 + k10 + k01",
        "says": "No credit for pairs that are rightly parted.",
    },
    {
        "symbol": "ARI",
        "name": "Adjusted Rand",
        "over": "k11 − E",
        "under": "k11 + ½(k10 + k01) − E",
        "says": "Less the pairs that a shuffle would rightly join by luck.",
    },
]

_SHOWN = [get_index(formula["symbol"]) for formula in FORMULAS]
_BLIND = 0.05
HEADING = (
    "A score counts pairs of objects",
    "Each shape is a true class, and each box a cluster. **Drag an object to another box**, and watch its pairs "
    "and the scores change. Point at any number to see which pairs it counts.",
)
SENTENCE = "Of the {} pairs, {} are rightly joined or parted, so Rand is {}. Jaccard is {}, and ARI {}."
ON_PERFECTION = " A perfect match scores 1, even where a formula reads 0/0."


class Challenge(NamedTuple):
    task: str
    moral: str
    above: dict[str, float]
    below: dict[str, float]

    def is_met(self, scores: dict[str, float]) -> bool:
        is_above = all(scores[symbol] > limit for symbol, limit in self.above.items())
        return is_above and all(scores[symbol] < limit for symbol, limit in self.below.items())


CHALLENGES = [
    Challenge(
        f"Pass Rand 0.75 without looking at the classes. To show that, keep ARI under {_BLIND}.",
        "Most pairs are truly apart, so parting all of them pays.",
        {"RI": 0.75},
        {"ARI": _BLIND},
    ),
    Challenge(
        f"Pass Jaccard 0.6, again with ARI under {_BLIND}. You will need another truth.",
        "Now most pairs are truly together, so joining them pays.",
        {"JI": 0.6},
        {"ARI": _BLIND},
    ),
    Challenge(
        "Do worse than luck: bring ARI below −0.15.",
        "To keep classmates apart that well, you had to look at the classes.",
        {},
        {"ARI": -0.15},
    ),
]


def lessons(arrangements: Sequence[Arrangement], also: Index | None = None) -> dict[str, dict[str, Any]]:
    """By "classes-clusters". Each sentence gives the score of `also` too.

    That index comes with an arrangement that the learner did not find, so no challenge is met meanwhile.
    """
    by_size = defaultdict(list)
    for each in arrangements:
        by_size[len(each.classes)].append(each)
    return {key: lesson for alike in by_size.values() for key, lesson in _stacked(alike, also).items()}


def _stacked(arrangements: Sequence[Arrangement], also: Index | None) -> dict[str, dict[str, Any]]:
    """`kinds` has a digit for each pair, a position in KINDS, in the order (1, 0), (2, 0), (2, 1), …"""
    classes = np.array([[*map(ascii_lowercase.index, each.classes)] for each in arrangements])
    clusters = np.array([[*map(CLUSTER_NAMES.index, each.clusters)] for each in arrangements])
    later, earlier = np.tril_indices(classes.shape[1], -1)
    kinds = 2 * (classes[:, later] != classes[:, earlier]) + (clusters[:, later] != clusters[:, earlier])
    counts = (kinds[..., None] == np.arange(len(KINDS))).sum(axis=1).tolist()
    tables = np.zeros((len(arrangements), classes.max() + 1, clusters.max() + 1), int)
    np.add.at(tables, (np.arange(len(arrangements))[:, None], classes, clusters), 1)
    openings = (
        [f"{also.title} is {number(round(score, 12))}. " for score in also.evaluate(Table.from_grid(tables))]
        if also and also not in _SHOWN
        else [""] * len(tables)
    )
    return {
        "-".join(each): {
            "kinds": (kinds[at] + ord("0")).astype(np.uint8).tobytes().decode(),
            "table": tables[at, : len({*each.classes}), : len({*each.clusters})].tolist(),
            **(scored := _scores(PairCounts(*counts[at]))),
            "sentence": openings[at] + scored["sentence"],
            "met": [] if also else scored["met"],
        }
        for at, each in enumerate(arrangements)
    }


@lru_cache(maxsize=4096)
def _scores(k: PairCounts) -> dict[str, Any]:
    scores = {index.symbol: index.evaluate(k) for index in _SHOWN}
    shown = [*map(number, scores.values())]
    by_luck = (k.k11 + k.k10) * (k.k11 + k.k01) / k.total
    return {
        "terms": {**k._asdict(), "E": f"{by_luck:.2f}"},
        "scores": shown,
        "sentence": SENTENCE.format(k.total, k.k11 + k.k00, *shown)
        + ON_PERFECTION * (k.identical and not k.k11 * k.k00),
        "met": [at for at, challenge in enumerate(CHALLENGES) if challenge.is_met(scores)],
    }
