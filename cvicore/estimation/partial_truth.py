"""A partly filled truth column as a sample: of random rows, or of whole entities."""

import numpy as np
from scipy.special import chdtrc

from cvicore.estimation.from_entities import ResolvedEntities
from cvicore.estimation.from_points import LabelledPoints, looks_like_entities
from cvicore.estimation.items import Items
from cvicore.estimation.results import Evidence
from cvicore.labelings.partitions import Partition
from cvicore.labels import NO_LABEL, Array
from cvicore.messages import Message
from cvicore.reading.table import Column

_BY_CHANCE = 1e-5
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
    if design is None and partly and len(filled) > 1:
        doubts = _not_a_random_part(items, filled, clumped)
    if design is None and clumped:
        design, doubts = "entities", [*doubts, _WHICH_DESIGN]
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


def _not_a_random_part(items: Items, labelled: Array, is_by_entity: bool) -> list[Message]:
    """Whether the rows with a truth form a block of the file, or differ from the rest in another column.

    Whole entities do both to a degree, so one record stands for each, and only a block counts.
    """
    rows, in_file = items.rows, np.zeros(len(items), bool)
    in_file[items.rows_of(labelled)] = True
    positions = np.flatnonzero(in_file)
    if is_by_entity:
        positions = items.rows_of(labelled[np.unique(items.truth[labelled], return_index=True)[1]])
    in_order = in_file
    if rows.table.file_order is not None and len(rows.table.file_order) == len(items):
        in_order, positions = in_file[rows.table.file_order], np.argsort(rows.table.file_order)[positions]
    cause = ""
    reach = (np.ptp(positions) + 1) / len(items)
    is_block = len(positions) * np.log(reach) < np.log(_BY_CHANCE / len(positions)) and reach < 0.9
    # Kolmogorov and Smirnov's test, for a block with a few strays.
    lag = np.abs(in_order.cumsum() / len(positions) - np.arange(1, len(items) + 1) / len(items)).max()
    is_bunched = 2 * lag**2 * len(positions) / (1 - in_file.mean()) > np.log(2 / _BY_CHANCE)
    if is_block:
        cause = f"all lie in rows {positions.min() + 1:,} to {positions.max() + 1:,} of {len(items):,}"
    elif is_bunched and not is_by_entity:
        cause = "are bunched in some parts of the file"
    for name in () if cause or is_by_entity else (*rows.others, *rows.candidates):
        if _differs(rows.table.columns[name], in_file):
            cause = f"differ from the others in “{name}”"
            break
    text = f"The rows that have a truth {cause}, unlike a random sample. These estimates may then be far off."
    remedy = "Label rows that are drawn at random or, if these were, set {design}."
    answers = {"They are random rows": {"design": "points"}}
    return (
        [Message("not-a-random-part", text, remedy, (), "Were they drawn at random?", answers)]
        if cause
        else []
    )


def _differs(column: Column, is_labelled: Array) -> bool:
    """By a chi-squared test on its commonest labels or, for numbers with many values, on their fifths."""
    profile = column.profile(())
    if column.holds_lists or (profile.is_unique and not profile.numeric):
        return False
    labels = column.labels()
    codes = labels.codes + 1
    if not codes[~is_labelled].any():
        return False  # It was filled in along with the truth.
    if profile.numeric and profile.distinct > 20:  # The codes are in the order of the numbers.
        codes = np.searchsorted(np.quantile(codes, [0.2, 0.4, 0.6, 0.8]), codes)
    totals, share = np.bincount(codes), is_labelled.mean()
    common = totals * min(share, 1 - share) >= 10
    gaps = (np.bincount(codes, is_labelled) - share * totals)[common]
    statistic = (gaps**2 / (totals[common] * share * (1 - share))).sum()
    return bool(common.any() and chdtrc(common.sum(), statistic) < _BY_CHANCE)
