"""Which labelings are the clusterings to judge."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from cvicore.reading import names
from cvicore.reading.layout import RUN_KEYS
from cvicore.reading.names import TruthName
from cvicore.reading.proposing import looks
from cvicore.reading.proposing.drafts import ColumnDraft, SourceDraft
from cvicore.reading.proposing.truth import truth_name

_LIKE_AMOUNTS = "holds numbers that look like amounts"
_LIKE_A_TRUTH = "is named like another truth"
_LIKE_GROUPS = "is in a file that is named like donors or samples"


def find_candidates(source: SourceDraft) -> None:
    """The other labelings, if there is only one, or all are whole numbers, or all are named like clusterings."""
    columns = source.possible_labelings()
    is_only = len(columns) + len(source.having("candidate")) == 1
    files = Counter(column.name for column in columns) if source.is_joined else Counter()
    for column in columns:
        column.suspicion = column.suspicion or _suspicion(source, column, is_only, files[column.name] > 1)
    unsure = [column for column in columns if not _is_vouched_for(source, column)]
    makes = {looks.holds_numbers(column) for column in unsure}
    # Words beside numbers may only name the clusters of those, unless an algorithm has made them.
    plainly_named = {looks.holds_numbers(column) or names.ALGORITHM.within(column.name) for column in unsure}
    are_named_alike = (len(makes) < 2 or plainly_named == {True}) and all(
        names.is_clustering(column.name) for column in unsure
    )
    # Beside a long table's labels, other numbers mostly say something about the run.
    are_numbers = False not in makes and not source.having(*RUN_KEYS)
    is_settled = (is_only or are_numbers or are_named_alike) and not any(
        column.suspicion for column in columns
    )
    chosen = columns if is_settled else _likely_candidates(source, columns, unsure)
    stand_ins = _stand_ins(source, chosen)
    for column in (*chosen, *stand_ins):
        column.role = "candidate"
    if is_settled and not stand_ins:
        return
    doubtful = [column for column in (*columns, *stand_ins) if column.suspicion or column.objection]
    doubtful += [
        column
        for column in unsure
        if not column.suspicion and (not looks.holds_numbers(column) or column.role is None)
    ]
    _ask_for_candidates(source, list(dict.fromkeys(doubtful or unsure)))


def _ask_for_candidates(source: SourceDraft, doubtful: Sequence[ColumnDraft]) -> None:
    by_reason = defaultdict(list)
    for column in doubtful:
        if column.suspicion == _LIKE_GROUPS and not source.having("group"):
            column.role = "group"
            source.ask("groups", f"{source.quoted([column])} may hold donors or samples.", [column])
            continue
        reason = column.suspicion or column.objection or "may be a clustering, or describe the objects"
        by_reason[reason].append(column)
    if not by_reason:
        return
    text = " ".join(
        f"{'Each of ' if len(columns) > 1 else ''}{source.quoted(columns)} {reason}."
        for reason, columns in by_reason.items()
    )
    remedy = ""
    if any(
        column.role is None and not (column.suspicion or column.has_many_values) for column in doubtful
    ) and not source.having("dataset"):
        remedy = (
            "If the rows were clustered separately for each value of a column, make a study, with {study}."
        )
    source.ask(
        "candidates",
        f"Which columns are the clusterings? {text}",
        doubtful,
        about="candidates",
        remedy=remedy,
    )


def _is_vouched_for(source: SourceDraft, column: ColumnDraft) -> bool:
    """By the user, by its format, or by being the one labeling in its file or an entry of a mapping."""
    if column.is_labeling or column.table.raw.listed:
        return True
    if source.options.no_truth and names.as_truth(column.name):
        return True
    return source.is_joined and not column.table.having("truth") and column.table.labelings() == [column]


def _suspicion(source: SourceDraft, column: ColumnDraft, is_only: bool, is_in_several_files: bool) -> str:
    """What turns a convention into a question."""
    name, is_alone = column.name, source.is_alone(column)
    if is_alone and names.names_groups(column.table.title):
        return _LIKE_GROUPS
    is_a_run = names.is_clustering(name) and names.without_numbers(name) != name
    if column.is_labeling and not is_alone:
        return ""
    if is_a_run and not (column.kind is None and looks.looks_like_amounts(column.profile)):
        return ""
    said = truth_name(source, column)
    # A clustering's own file often calls its column label.
    is_just_its_labels = is_alone and said == TruthName.USUAL and not names.as_truth(column.table.title)
    is_like_a_truth = said or _is_a_numbered_truth(source, name)
    if is_like_a_truth and not (is_only or is_just_its_labels or source.options.no_truth):
        return _LIKE_A_TRUTH
    if column.is_labeling or column.is_block or column.table.raw.listed:
        return ""
    profile = column.profile
    if profile.numeric and names.is_measured(name):
        return "is named like a measurement"
    if names.DESCRIPTION.are(name) or (names.DESCRIPTION.within(name) and not profile.numeric):
        return "is named like a description"
    if is_in_several_files and not (is_alone or (names.is_clustering(name) and profile.numeric)):
        return "is in several of the files"
    if names.is_clustering(name) or is_alone:
        return ""
    if is_only:
        return ""
    if len(names.words(name)) > 1 and (names.SEED.are(name) or names.SETTING.are(name)):
        return "is named like a run's seed or setting"
    return _LIKE_AMOUNTS if column.kind is None and looks.looks_like_amounts(profile) else ""


def _is_a_numbered_truth(source: SourceDraft, name: str) -> bool:
    """As label2 is beside the truth label or label1."""
    stem = names.without_numbers(name)
    if stem == name or not names.as_truth(stem):
        return False
    return any(names.without_numbers(truth.name) == stem for truth in source.having("truth"))


def _likely_candidates(
    source: SourceDraft, columns: Sequence[ColumnDraft], unsure: Sequence[ColumnDraft]
) -> list[ColumnDraft]:
    needs_a_name = bool(source.having(*RUN_KEYS))
    unnamed = {
        column
        for column in unsure
        if not names.is_clustering(column.name) and (needs_a_name or not looks.holds_numbers(column))
    }
    return [column for column in columns if not column.suspicion and column not in unnamed]


def _stand_ins(source: SourceDraft, chosen: Sequence[ColumnDraft]) -> list[ColumnDraft]:
    """What to propose where that leaves too few: the least unlikely of the rest."""
    has_enough_with_one = source.having("truth", *RUN_KEYS) or source.purpose == "estimate"
    lacking = (1 if has_enough_with_one else 2) - len(chosen) - len(source.having("candidate"))
    if lacking <= 0:
        return []
    rest = [column for column in source.free() if column not in chosen]
    doubtful = (_LIKE_AMOUNTS, _LIKE_A_TRUTH, looks.LIKE_A_COORDINATE)
    for acceptable in (("",), doubtful, (looks.CONSTANT, looks.ALL_DIFFER)):
        columns = [column for column in rest if (column.objection or column.suspicion) in acceptable]
        if len(columns) >= lacking:
            return columns
    return []
