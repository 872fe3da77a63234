"""What only the data sets themselves can show to be open, once the columns have their roles."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import msgspec

from cvicore.contingency import PairCounts
from cvicore.formatting import counted, quoted
from cvicore.indices import INDICES
from cvicore.labelings.cells import Cells, count_cells
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.shared_objects import Objects, with_equal_truths
from cvicore.labelings.unassigned import CountedCover, noise_blanked
from cvicore.labels import NO_LABEL, Labeling
from cvicore.reading.applying.table_dataset import TableDataset, whole_table
from cvicore.reading.layout import Layout
from cvicore.reading.proposing.drafts import Question
from cvicore.reading.proposing.proposal import Proposal

_LARGE_MOVE, _NOTABLE_MOVE = 0.1, 0.005
_ROWS_LOOKED_AT, _RUNS_LOOKED_AT = 20_000, 3
_CLEARLY_INFORMED = 0.3


def with_questions_on_the_data(
    proposal: Proposal, datasets: Sequence[Dataset], read_under: Callable[[Layout], Sequence[Dataset]]
) -> Proposal:
    for question in (
        _restarted_labels(proposal, datasets[0]),
        _shared_objects(proposal.layout, datasets),
        _blank_truth(proposal.layout, datasets, read_under),
    ):
        if question:
            layout = msgspec.structs.replace(proposal.layout, **question.options)
            proposal = replace(proposal, layout=layout, asked=[*proposal.asked, question])
    return proposal


def _restarted_labels(proposal: Proposal, dataset: Dataset) -> Question | None:
    """A column such as recording is taken for groups by its name. But each may have been clustered on its own."""
    source = proposal.sources[0]
    groups = [column for column in source.having("group") if not column.is_stated]
    whole = whole_table(dataset)
    if (
        not (groups and whole.groups and whole.truth and whole.runs)
        or whole.overlapping
        or source.having("dataset")
    ):
        return None
    some_rows = slice(None, None, 1 + len(whole) // _ROWS_LOOKED_AT)
    runs = list(whole.runs)[:_RUNS_LOOKED_AT]
    if not any(_start_anew(whole.cells(whole.truth, run, whole.groups, rows=some_rows)) for run in runs):
        return None
    return Question(
        "restarted-labels",
        f"The clusters fit the truth within each “{whole.groups}”, but hardly across them, so their labels may "
        "start anew in each.",
        groups,
        remedy="If each was clustered separately, make a study of them, with {study}.",
    )


def _start_anew(cells: Cells) -> bool:
    """From the cells of a truth, a run and the groups: whether its clusters span the groups, but fit only within."""
    cells = noise_blanked(cells)
    truth, run, groups = cells.columns
    counts = cells.counts * (run.codes != NO_LABEL)

    def pairs_alike_in(*columns: Labeling) -> int:
        sizes = count_cells(columns, counts, None).counts if columns else [counts.sum()]
        return sum(math.comb(int(size), 2) for size in sizes)

    def fit_within(*columns: Labeling) -> float:
        margins = (pairs_alike_in(*columns, *alike) for alike in ((truth, run), (truth,), (run,), ()))
        return float(INDICES["adjusted_rand"].evaluate(PairCounts.from_margins(*margins)))

    spans_the_groups = pairs_alike_in(run) > 2 * pairs_alike_in(groups, run) > 0
    return spans_the_groups and fit_within(groups) > max(_CLEARLY_INFORMED, 2 * fit_within())


def _shared_objects(layout: Layout, datasets: Sequence[Dataset]) -> Question | None:
    """Made-up data sets often have equal truths, and so do copies of one. Only the user knows which these are."""
    if layout.shared_objects is not None or len(datasets) < 2:
        return None
    alike = with_equal_truths([Objects.of(dataset) for dataset in datasets])
    if not alike:
        return None
    titles = quoted(datasets[position].name for positions in alike for position in positions)
    return Question(
        "shared-objects",
        f"{titles} have the same true classes row by row, so they may hold the same objects.",
        about=None,
        options={"shared_objects": True},
        remedy="If their objects differ, set {no_shared_objects}.",
    )


def _blank_truth(
    layout: Layout, datasets: Sequence[Dataset], read_under: Callable[[Layout], Sequence[Dataset]]
) -> Question | None:
    """Where classes overlap, an object with no truth may be in no class, or may not have been labelled."""
    if layout.blank_truth or not all(dataset.truth and dataset.overlapping for dataset in datasets):
        return None
    wholes = list(dict.fromkeys(whole_table(dataset) for dataset in datasets))
    levels = range(len(datasets[0].truths))
    blanks = max(sum(_blanks_among_overlapping_classes(whole, level) for whole in wholes) for level in levels)
    if not blanks:
        return None
    left_out = read_under(msgspec.structs.replace(layout, blank_truth="unknown"))
    pairs = product(zip(left_out, datasets, strict=False), levels)
    if any(
        _differ(_omegas(without, level), _omegas(with_them, level)) for (without, with_them), level in pairs
    ):
        effect = "the result depends on what that means"
    elif any(map(_depends_on_other_files, wholes)):
        effect = "as the clusterings list different ones, each would change the others' scores"
    else:
        return None
    return Question(
        "blank-truth",
        f"A truth has no class for {counted(blanks, 'object')}, and {effect}. They may not have been labelled, "
        "and are then left out.",
        about=None,
        options={"blank_truth": "unknown"},
        remedy="If they are in no class, set {in_no_class}.",
    )


def _blanks_among_overlapping_classes(whole: TableDataset, level: int) -> int:
    truth = whole.truths[level]
    column = whole.table.columns[truth]
    return column.labels(whole.missing_in(truth)).blanks if column.overlaps else 0


def _differ(left_out: dict[str, float], in_no_class: dict[str, float]) -> bool:
    winner = max(left_out, key=left_out.__getitem__)
    is_overtaken = max(in_no_class.values()) > in_no_class[winner]
    return is_overtaken or left_out[winner] - in_no_class[winner] > _LARGE_MOVE


def _depends_on_other_files(whole: TableDataset) -> bool:
    """Whether a run would score differently if it were given alone with the truth."""
    truth, absent = whole.truths[0], whole.table.absent
    for run in whole.runs:
        is_listed = ~(absent[truth] & absent[run]) if truth in absent and run in absent else None
        if is_listed is not None and not is_listed.all():
            alone = _omega(whole.cells(truth, run, rows=is_listed))
            if abs(alone - _omega(whole.cells(truth, run))) > _NOTABLE_MOVE:
                return True
    return False


def _omegas(dataset: Dataset, level: int) -> dict[str, float]:
    return {run: _omega(dataset.cells(dataset.truths[level], run)) for run in dataset.runs}


def _omega(cells: Cells) -> float:
    table = CountedCover(cells, "singletons").table
    return float(INDICES["omega"].evaluate(table)) if table else 0
