"""The columns that are no labelings: coordinates, groups, descriptions and the rest."""

from collections.abc import Sequence

from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.names import TruthName
from cvicore.reading.proposing import looks
from cvicore.reading.proposing.coordinates import named_like_axes
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft

_LIKE_GROUPS = "is named like donors or samples"
_NEARLY_ALL = 0.8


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
    """By name. Where one kind lies within another, as samples do in batches, the coarser counts."""
    named = [column for words in names.GROUPS for column in source.free() if words.are(column.name)]
    named = [column for column in named if not (column.is_labeling or column.is_block)]
    for column in named:
        column.role, column.objection = "unused", _LIKE_GROUPS
    possible = [column for column in named if 1 < column.profile.distinct <= column.profile.filled / 2]
    if source.options.groups is not None or source.having("group") or not possible:
        return
    chosen = possible[0]
    for column in possible[1:]:
        if _lies_within(chosen, column):
            chosen = column
    chosen.role = "group"


def _lies_within(finer: ColumnDraft, coarser: ColumnDraft) -> bool:
    if finer.table is not coarser.table or finer.profile.distinct <= coarser.profile.distinct:
        return False
    return finer.table.share_within(finer, coarser) >= _NEARLY_ALL


def find_groups_of_data_sets(sources: Sequence[SourceDraft]) -> None:
    """Where each file is one sample, its donor has the same value throughout."""
    if len(sources) < 2 or sources[0].options.groups is not None:
        return
    by_name: dict[str, list[tuple[SourceDraft, ColumnDraft]]] = {}
    for source in sources:
        for column in source.having("unused"):
            if column.objection == _LIKE_GROUPS and column.profile.distinct == 1:
                by_name.setdefault(column.name.casefold(), []).append((source, column))
    values = {name: {column.profile.only_label for _, column in own} for name, own in by_name.items()}
    repeated = [name for name in by_name if 1 < len(values[name]) < len(by_name[name])]
    if not repeated:
        return
    for source, column in by_name[min(repeated, key=lambda name: len(values[name]))]:
        for finer in source.having("group"):
            finer.role = "unused"
        column.role = "group"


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
    revealing = []
    for column in source.free():
        if column.version:
            column.role = "candidate"
        elif not looks.describes_objects(column):
            column.role = "unused"
        elif _names_the_clusters(column):
            column.role = "unused"
            revealing.append(column)
        else:
            column.role = "description"
    if revealing and source.purpose == "estimate":
        text = (
            f"{source.quoted(revealing)} is left off the questions. It is the same throughout each cluster of a "
            "candidate, and so could sway the answers."
        )
        source.notes.append(Message("revealing", text))


def _names_the_clusters(column: ColumnDraft) -> bool:
    table = column.table
    if column.profile.is_unique or column.profile.holds_lists:
        return False
    return any(
        table.count_groups([candidate, column]) == table.count_groups([candidate])
        for candidate in table.having("candidate")
        if not candidate.is_block and column.profile.distinct <= candidate.profile.distinct < len(table.raw)
    )
