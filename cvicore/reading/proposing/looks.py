"""What one column looks like, going by its name and its own values."""

from cvicore.reading import names
from cvicore.reading.membership_columns import MembershipColumn
from cvicore.reading.names import TruthName
from cvicore.reading.proposing.drafts import ColumnDraft
from cvicore.reading.table import Profile

FEW_LABELS = 30
EMPTY = "is empty"
CONSTANT = "has one value throughout"
ALL_DIFFER = "differs in every row"
FRACTIONS = "looks like measurements"
FREE_TEXT = "is free text"
LIKE_A_COORDINATE = "is named like a coordinate"


def why_no_labels(column: ColumnDraft) -> str:
    """By the conventions. Empty for a column that may hold labels."""
    if column.mark in ("id", "other"):
        return "is no labeling in its file's format"
    if column.is_block or column.kind in ("sets", "pointers") or isinstance(column.values, MembershipColumn):
        return ""
    profile, name = column.profile, column.name
    if profile.holds_lists:
        return "holds lists"
    if not profile.filled:
        return EMPTY
    if profile.is_fractional and not (column.kind or _may_be_numbered_labels(column)):
        return FRACTIONS
    if column.is_labeling or len(column.table.columns) == 1 or names.as_truth(name) == TruthName.PLAIN:
        return ""
    if column.is_row_numbers:
        return "numbers the rows"
    if _is_free_text(column):
        return FREE_TEXT
    if column.table.raw.listed:
        return ""
    # A run may find one cluster, or leave every object alone.
    is_run = profile.numeric and names.is_clustering(name)
    if profile.distinct == 1 and not ((is_run and profile.high <= 1) or profile.high == -1):
        return CONSTANT
    if profile.is_unique and not (is_run or column.table.having("count")):
        return ALL_DIFFER
    return ""


def _may_be_numbered_labels(column: ColumnDraft) -> bool:
    """Labels such as 1.1 and 1.2 are few, and something must say that they are labels."""
    table, profile = column.table, column.profile
    is_said = names.is_named_as_labels(column.name) or len(table.columns) == 1 or table.raw.listed
    are_few = 1 < profile.distinct <= min(FEW_LABELS, profile.filled / 2)
    return is_said and are_few and not names.is_measured(column.name)


def _is_free_text(column: ColumnDraft) -> bool:
    profile = column.profile
    if profile.numeric or names.is_named_as_labels(column.name):
        return False
    if names.DESCRIPTION.within(column.name) and _has_many_labels(profile):
        return True
    if 2 * profile.distinct <= profile.filled:
        return False
    texts = column.first_texts()
    return 2 * sum(text.count(" ") > 1 for text in texts) > len(texts)


def holds_numbers(column: ColumnDraft) -> bool:
    """Numbers, lists of them, links between rows, or a block of clusters."""
    if column.is_block or column.kind == "pointers" or column.profile.holds_lists:
        return True
    if column.kind == "sets" and not column.profile.whole:
        return not any(map(str.isalpha, "".join(column.first_texts())))
    return column.profile.numeric


def looks_like_amounts(profile: Profile) -> bool:
    """Clusters are counted off from about 0, with few gaps. Ages, lengths and changes are not."""
    if not profile.whole:
        return False
    has_wide_gaps = profile.high - profile.low >= 4 * profile.distinct > 20
    starts_high = profile.low > max(1, profile.distinct / 100) and profile.high > 12
    return profile.low < -1 or has_wide_gaps or starts_high


def describes_objects(column: ColumnDraft) -> bool:
    """Whether it tells one object from another, and says nothing of the clusters, so that a judge may see it."""
    if (
        column.is_block
        or column.table.counted
        or names.is_named_as_labels(column.name)
        or column.is_row_numbers
    ):
        return False
    profile = column.profile
    if column.objection in (FRACTIONS, FREE_TEXT, ALL_DIFFER):
        return True
    return not (profile.numeric or profile.holds_lists) and _has_many_labels(profile)


def _has_many_labels(profile: Profile) -> bool:
    """Names and addresses do. Classes repeat far more."""
    return profile.distinct > max(profile.filled / 10, profile.filled**0.5)
