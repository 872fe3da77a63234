"""The columns that are no labelings: coordinates, groups, descriptions and the rest."""

from cvicore.reading import names
from cvicore.reading.names import TruthName
from cvicore.reading.proposing import looks
from cvicore.reading.proposing.coordinates import named_like_axes
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft


def find_coordinates(source: SourceDraft) -> None:
    """By name. The best pair makes the map."""
    for table in source.tables:
        free = {column.name: column for column in table.free() if not (column.is_block or column.is_labeling)}
        for pair in named_like_axes(list(free)):
            axes = [free[name] for name in pair]
            profiles = [axis.values.profile(table.missing) for axis in axes]
            is_labels = any(
                names.is_clustering(name) or names.as_truth(name) == TruthName.PLAIN for name in pair
            )
            if is_labels or not all(profile.numeric for profile in profiles):
                continue
            # Two clusterings may well be called x and y, or method_x and method_y.
            are_few = all(profile.whole and profile.distinct <= looks.FEW_LABELS for profile in profiles)
            if are_few and "row" not in names.words(pair[1]):
                axes[0].suspicion = axes[1].suspicion = looks.LIKE_A_COORDINATE
            elif source.having("x", "y"):
                axes[0].role = axes[1].role = "unused"
            else:
                axes[0].role, axes[1].role = "x", "y"


def find_groups(source: SourceDraft) -> None:
    """By name, the largest unit first. The others are no clusterings either."""
    named = [column for words in names.GROUPS for column in source.free() if words.are(column.name)]
    for column in named:
        if column.is_labeling or column.is_block:
            continue
        column.role, column.objection = "unused", "is named like donors or samples"
        if source.options.groups is None and not source.having("group") and _could_be_groups(column):
            column.role = "group"


def _could_be_groups(column: ColumnDraft) -> bool:
    return 1 < column.profile.distinct <= column.profile.filled / 2


def rule_out_non_labels(source: SourceDraft) -> None:
    """An engine is spared the queries if the user has named every labeling."""
    options = source.options
    is_all_named = options.candidates is not None and (source.having("truth") or options.no_truth)
    for table in source.tables:
        for column in table.free():
            column.objection = (
                "was not named" if table.counted and is_all_named else looks.why_no_labels(column)
            )
        # A sweep may have a run that found one cluster, or left every object alone.
        sweeps = {names.without_numbers(column.name) for column in table.labelings() if table.raw.header}
        for column in table.free():
            is_extreme = column.objection in (looks.CONSTANT, looks.ALL_DIFFER) and column.profile.whole
            if is_extreme and column.profile.low <= 1 and names.without_numbers(column.name) in sweeps:
                column.objection = ""


def settle_the_rest(source: SourceDraft) -> None:
    for column in source.free():
        if column.version:
            column.role = "candidate"
        else:
            column.role = "description" if looks.describes_objects(column) else "unused"
