"""Columns that are probably no labeling: measurements, descriptions and constants."""

from collections import defaultdict
from enum import Enum

import numpy as np

from cvicore.formatting import quoted
from cvicore.reading import names
from cvicore.reading.probe import Probe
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
    LEVEL = "merges or divides the truth's classes in words, as another annotation does"
    UNRELATED = "is unlike the clusterings and unrelated to the truth"
    FIELD = "is the same in several files, so it describes the objects"
    DATA_SET = "names data sets"
    ROW_NUMBERS = "numbers the rows"
    NO_LABELING = "is no labeling in its file's format"


# The other reasons give way when no column would be left.
FIRM = (Reason.EMPTY, Reason.MEASUREMENT, Reason.ROW_NUMBERS, Reason.NO_LABELING)


def reason_against(probe: Probe, name: str, noise: str | None) -> Reason | None:
    """What speaks against a column, going by itself alone."""
    role = probe.defined.get(name)
    if role in ("id", "other"):
        return Reason.NO_LABELING
    column = probe.profile(name)
    if not column.filled:
        return Reason.EMPTY
    if probe.is_row_numbers(name):
        return Reason.ROW_NUMBERS
    named_as_labels = probe.is_clustering(name) or probe.truth_rank(name)
    if role in ("labeling", "truth") or (probe.listed and column.whole):
        name = ""  # Its file or the user picked it out, so its name does not speak against it.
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
    if are_amounts(column):
        return Reason.WHOLE_MEASUREMENT
    if names.DATA_SET.are(name):
        return Reason.DATA_SET
    if role == "field":
        return Reason.FIELD
    describes = names.DESCRIPTION.are(name) or names.ID.are(name) or names.QUALITY_FLAG.within(name)
    return Reason.DESCRIPTION if describes else None


def are_amounts(column: Profile) -> bool:
    """Cluster numbers start near zero or leave few gaps. Measured whole numbers do neither."""
    scattered = column.low > 1 and column.high - column.low > 1.2 * column.distinct
    return column.whole and column.distinct > FEW_LABELS and scattered


def explain(reasons: dict[str, Reason]) -> str:
    groups = defaultdict(list)
    for name, reason in reasons.items():
        groups[reason].append(name)
    return "; ".join(
        f"{'each of ' if len(group) > 1 else ''}{quoted(group)} {reason.value}"
        for reason, group in groups.items()
    )
