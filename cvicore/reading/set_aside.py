"""Columns that are probably no labeling: measurements, descriptions and constants."""

from collections import defaultdict
from enum import Enum

import numpy as np

from cvicore.reading import names
from cvicore.reading.options import quoted
from cvicore.reading.table import Profile
from cvicore.reading.values import is_noise

FEW_LABELS = 30


class Reason(Enum):
    """Why a column may not be a labeling."""

    EMPTY = "is empty"
    MEASUREMENT = "looks like measurements"
    WHOLE_MEASUREMENT = "looks like measurements in whole numbers"
    CONSTANT = "has one value throughout"
    ALL_DIFFER = "differs in nearly every row"
    DESCRIPTION = "seems to describe the objects"
    ANNOTATION = "is named like another truth"


# The other reasons give way when no column would be left.
FIRM = (Reason.EMPTY, Reason.MEASUREMENT)


def reason_against(name: str, column: Profile, noise: str | None, listed: bool = False) -> Reason | None:
    if not column.filled:
        return Reason.EMPTY
    named_as_labels = names.CLUSTERING.within(name) or names.truth_rank(name)
    if listed and column.whole:
        name = ""  # The user picked these numbers out, so their name does not speak against them.
    named_as_measured = column.numeric and (names.MEASUREMENT.within(name) or names.COUNT.are(name))
    varied = column.distinct > min(FEW_LABELS, column.filled / 2)
    if column.numeric and not column.whole and (varied or named_as_measured):
        return Reason.MEASUREMENT
    if named_as_measured and not (named_as_labels and column.low <= 1):
        return Reason.MEASUREMENT
    if named_as_labels:
        return None
    if column.only_label is not None:
        return None if is_noise(np.array([column.only_label], object), noise)[0] else Reason.CONSTANT
    if column.one_per_row:
        return Reason.ALL_DIFFER
    # Cluster numbers start near zero or leave few gaps. Measured whole numbers do neither.
    scattered = column.low > 1 and column.high - column.low > 1.2 * column.distinct
    if column.whole and column.distinct > FEW_LABELS and scattered:
        return Reason.WHOLE_MEASUREMENT
    describes = names.DESCRIPTION.are(name) or names.ID.are(name) or names.QUALITY_FLAG.within(name)
    return Reason.DESCRIPTION if describes else None


def explain(reasons: dict[str, Reason]) -> str:
    groups = defaultdict(list)
    for name, reason in reasons.items():
        groups[reason].append(name)
    return "; ".join(
        f"{'each of ' * (len(group) > 1)}{quoted(group)} {reason.value}" for reason, group in groups.items()
    )
