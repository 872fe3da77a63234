"""A partly filled truth column as a sample: of random rows, or of whole entities."""

import numpy as np

from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.estimation.from_points import LabelledPoints
from cvicore.estimation.items import Items
from cvicore.estimation.results import Evidence
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message

_RANDOM_ROWS = Message(
    "random-rows",
    "The rows that have a truth must be a random sample of all rows. If they were picked for being easy, "
    "first or interesting, these estimates do not hold.",
)
_WHOLE_ENTITIES = {
    "size": "Each entity that has a truth must be whole, and must have been found by drawing a random record.",
    "uniform": "Each entity that has a truth must be whole, and all entities must have been as likely to be drawn.",
}
_WHICH_DESIGN = Message(
    "which-design",
    "The rows that have a truth share clusters far more often than random rows would, so they are taken as whole "
    "entities, each found by drawing a random record. If they were picked in some other way, these estimates "
    "do not hold.",
    "Set {design}.",
    (),
    "How were the rows with a truth chosen?",
    {
        "Whole entities of random records": {"design": "entities", "weights": "size"},
        "Whole entities, all drawn alike": {"design": "entities", "weights": "uniform"},
        "Random rows": {"design": "points"},
    },
)
_NOT_RANDOM_ROWS = Message(
    "not-random-rows",
    "The rows that have a truth are taken as random rows, but share clusters far more often than those would. "
    "If they are whole entities, these estimates are too good.",
    "Check {design}.",
)
_NOT_WHOLE = Message(
    "not-whole-entities",
    "The rows that have a truth are taken as whole entities, but share clusters no more often than random rows "
    "would. If they are random rows, these estimates do not hold.",
    "Check {design}.",
)


def truth_evidence(
    items: Items, design: str | None = None, weights: str = "size"
) -> tuple[Evidence, list[Message]]:
    """With no `design`, the rows show which it was."""
    filled, doubts = np.flatnonzero(items.truth != NO_LABEL), []
    partly = len(filled) < len(items)
    candidates = [items.partition(name, "singletons") for name in items.rows.candidates]
    clumped = any(looks_like_entities(filled, each) for each in candidates)
    if design is None and clumped:
        design, doubts = "entities", [_WHICH_DESIGN]
    elif clumped and design == "points":
        doubts = [_NOT_RANDOM_ROWS]
    elif design == "entities" and not clumped and any(_would_show(filled, each) for each in candidates):
        doubts = [_NOT_WHOLE]
    condition = Message("whole-entities", _WHOLE_ENTITIES[weights]) if design == "entities" else _RANDOM_ROWS
    notes = (condition,) if partly else ()
    if design == "entities":
        return ResolvedEntities.of_truth(items.truth, weights, notes), doubts
    return LabelledPoints.checked(filled, items.truth[filled], len(items), notes), doubts


def _would_show(resolved: Array, candidate: Partition) -> bool:
    """Whether a part of the records has so many cluster mates that whole entities could hardly look random."""
    return 2 * len(resolved) < len(candidate) and (candidate.sizes[candidate.codes[resolved]] > 1).sum() >= 30


def looks_like_entities(resolved: Array, candidate: Partition) -> bool:
    """Whether these records have far more of their cluster mates among them than random records would."""
    n, t, pairs = len(candidate), len(resolved), float(candidate.pairs)
    if not 4 <= t < n:
        return False
    clusters, sizes = candidate.codes[resolved], candidate.sizes.astype(float)
    met, mates = Partition.of(clusters).pairs, (sizes[clusters] - 1).sum()
    # The chances that one, two, three and four given records are all among t random ones.
    chances = np.cumprod((t - np.arange(4)) / (n - np.arange(4)))
    touching = (sizes * (sizes - 1) * (sizes - 2)).sum()
    expected = pairs * chances[1]
    variance = expected + touching * chances[2] + (pairs * (pairs - 1) - touching) * chances[3] - expected**2
    thrice_the_odds = 2 * met * (n - t) > 3 * t * (mates - 2 * met)
    return bool(thrice_the_odds and met - expected > 5 * max(variance, 0) ** 0.5 + 3)
