"""Which labeling is the truth."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from cvicore.formatting import quoted
from cvicore.reading import names
from cvicore.reading.layout import RUN_KEYS
from cvicore.reading.names import TruthName
from cvicore.reading.proposing import looks
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft


def find_truth(source: SourceDraft) -> None:
    if source.options.no_truth:
        return
    if not source.options.truths:
        _choose_truths(source)
    _take_repeats_of_the_truth(source)


def _choose_truths(source: SourceDraft) -> None:
    stated_runs = source.options.settings.true_runs
    if stated_runs is not None and source.having("method"):
        source.true_runs = list(stated_runs)
    elif not _has_a_column_for_it(source):
        _choose_run(source)
    if not (source.having("truth") or source.true_runs):
        _choose_column(source)


def _has_a_column_for_it(source: SourceDraft) -> bool:
    """A long table's one column of labels may be called label, and is then no truth."""
    if source.having("truth") or _first_of_single_labelings(source):
        return True
    columns = source.possible_labelings()
    has_several = len(columns) + len(source.having("candidate")) > 1
    return has_several and any(truth_name(source, column) for column in columns)


def _choose_run(source: SourceDraft) -> None:
    """Melting a wide table makes its truth one of the methods."""
    candidates = {wanted.casefold() for wanted in source.options.candidates or ()}
    runs = [name for name in source.methods() if names.as_truth(name) and name.casefold() not in candidates]
    plain = [name for name in runs if names.TRUTH.are(name)] or [
        name for name in runs if names.CLASSES.are(name)
    ]
    source.true_runs = plain[:1]
    if len(runs) > len(source.true_runs):
        text = f"Among the methods, {quoted(runs)} may be a truth rather than a clustering."
        source.ask(
            "truth", text, source.having("method"), about="truth", remedy="To choose, set {truth_or_none}."
        )


def _take_repeats_of_the_truth(source: SourceDraft) -> None:
    """Each run's file may have the truth beside its clusters. Joining checks that they agree."""
    truths = {column.name.casefold() for column in source.having("truth") if names.as_truth(column.name)}
    for column in source.possible_labelings():
        if (
            column.name.casefold() in truths
            and not column.table.having("truth")
            and not source.is_alone(column)
        ):
            column.role = "truth"


def _choose_column(source: SourceDraft) -> None:
    needs_one = source.purpose != "estimate"
    if needs_one:
        for column in source.free():
            # An empty truth is a mistake to report. For an estimate it is what the user has yet to fill in.
            if column.objection in (looks.EMPTY, looks.FRACTIONS) and names.TRUTH.are(column.name):
                column.objection = ""
    columns = _without_repeats(source, source.possible_labelings())
    if not columns:
        return
    said = {column: truth_name(source, column) for column in columns}
    plainest = max(said.values())
    named = [column for column in columns if said[column] == plainest]
    first = _first_of_single_labelings(source)
    if plainest >= TruthName.USUAL and _is_plainly_the_truth(source, named, said):
        named[0].role = "truth"
    elif (
        needs_one
        and first in named
        and plainest < TruthName.PLAIN
        and not _is_named_after_a_method(source, first)
    ):
        first.role = "truth"
    elif plainest >= TruthName.USUAL:
        # A column that is merely called label is often a clustering's.
        choice = min(
            named,
            key=lambda column: (names.words(column.name) in ("label", "labels", "y"), column.profile.numeric),
        )
        others = [column for column in columns if said[column] and column is not choice]
        text = f"{source.quoted([choice, *others])} could each be the truth." if others else ""
        _ask_for_truth(source, choice, text or f"{source.quoted([choice])} may be the truth.", others)
    elif needs_one and (first or plainest or not all(_is_clustering(source, column) for column in columns)):
        _ask_for_truth(
            source, _likeliest_truth(source, columns, said), "No name says which column is the truth."
        )


def _ask_for_truth(
    source: SourceDraft, choice: ColumnDraft | None, text: str, others: Sequence[ColumnDraft] = ()
) -> None:
    if choice:
        choice.role = "truth"
    columns = [choice, *others] if choice else source.possible_labelings()
    source.ask("truth", text, columns, about="truth", remedy="For another, set {truth_or_none}.")


def _without_repeats(source: SourceDraft, columns: Sequence[ColumnDraft]) -> list[ColumnDraft]:
    seen, kept = set(), []
    for column in columns:
        if column.name not in seen or not names.as_truth(column.name) or source.is_alone(column):
            kept.append(column)
        seen.add(column.name)
    return kept


def truth_name(source: SourceDraft, column: ColumnDraft) -> TruthName:
    """A labeling that is alone in its file goes by the file's name too."""
    if column.mark == "truth":
        return TruthName.PLAIN
    if column.suspicion or column.name in column.table.raw.places:
        return TruthName.NO
    own = names.as_truth(column.name)
    if not source.is_alone(column):
        return own
    of_file = names.as_truth(column.table.title)
    # A clustering's own file often calls its column label.
    if own == TruthName.USUAL and (names.is_clustering(column.table.title) or source.purpose == "estimate"):
        return of_file
    return max(own, of_file)


def _is_plainly_the_truth(
    source: SourceDraft, named: Sequence[ColumnDraft], said: Mapping[ColumnDraft, TruthName]
) -> bool:
    if len(named) > 1:
        return False
    (column,) = named
    profile = column.profile
    if column.kind in (None, "labels") and not (column.is_labeling or source.is_alone(column)):
        is_odd = (profile.distinct >= len(column.table.raw) > 2 and profile.is_unique) or (
            profile.is_fractional and column.has_many_values
        )
        if is_odd and not (column.table.raw.listed and names.TRUTH.are(column.name)):
            return False
    if said[column] == TruthName.PLAIN:
        return True
    is_in_a_later_file = source.is_ordered and column.table is not source.tables[0]
    is_only_labeling = len(said) + len(source.having("candidate")) == 1
    has_rival = TruthName.HINT in said.values()
    return not (is_in_a_later_file or is_only_labeling or has_rival or looks.looks_like_amounts(profile))


def _first_of_single_labelings(source: SourceDraft) -> ColumnDraft | None:
    """The first file's, if the user has ordered several files that hold one labeling each."""
    labelings = [table.labelings() for table in source.tables]
    if source.is_joined and source.is_ordered and max(map(len, labelings)) == 1 and labelings[0]:
        return labelings[0][0] if labelings[0][0].role is None else None
    return None


def _is_named_after_a_method(source: SourceDraft, column: ColumnDraft) -> bool:
    if truth_name(source, column) >= TruthName.USUAL:
        return False
    is_long = bool(column.table.having(*RUN_KEYS))
    return is_long or names.is_clustering(column.table.title) or names.ALGORITHM.within(column.name)


def _is_clustering(source: SourceDraft, column: ColumnDraft) -> bool:
    """By its name. The column of a file with one labeling is called cluster whether it is a truth or not."""
    if source.is_alone(column):
        return _is_named_after_a_method(source, column)
    is_run = column.is_labeling or column.is_block or _has_the_runs(column)
    return is_run or names.is_clustering(column.name)


def _has_the_runs(column: ColumnDraft) -> bool:
    """Whether it is the one column of labels in a long table."""
    return bool(column.table.having(*RUN_KEYS)) and column.table.labelings() == [column]


def _likeliest_truth(
    source: SourceDraft, columns: Sequence[ColumnDraft], said: Mapping[ColumnDraft, TruthName]
) -> ColumnDraft | None:
    """One whose name hints at it, or else the odd one out that has about as many labels as the clusterings."""
    clusterings = [column for column in columns if _is_clustering(source, column)]
    families = Counter(names.words(column.name).partition(" ")[0] for column in columns)
    odd = [
        column
        for column in columns
        if column not in clusterings
        and not names.is_measured(column.name)
        and (
            source.is_joined
            or not column.table.raw.header
            or families[names.words(column.name).partition(" ")[0]] < 3
        )
    ]
    usual = [*clusterings, *source.having("candidate")]

    def unlikeliness(column: ColumnDraft) -> tuple[bool | float, ...]:
        distance = abs(math.log(column.profile.distinct / max(usual[0].profile.distinct, 1))) if usual else 0
        is_description = bool(column.suspicion) or names.DESCRIPTION.within(column.name)
        return (
            not said[column],
            is_description,
            looks.describes_objects(column),
            column.profile.numeric,
            distance,
        )

    return min(
        [column for column in columns if said[column] or column in odd], key=unlikeliness, default=None
    )
