"""What only the data sets themselves can show to be open, once the columns have their roles."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import msgspec

from cvicore.formatting import counted, quoted
from cvicore.indices import INDICES
from cvicore.labelings.cells import Cells
from cvicore.labelings.dataset import Dataset
from cvicore.labelings.shared_objects import Objects, with_equal_truths
from cvicore.labelings.unassigned import CountedCover
from cvicore.reading.applying.table_dataset import TableDataset, whole_table
from cvicore.reading.layout import Layout
from cvicore.reading.proposing.drafts import Question
from cvicore.reading.proposing.proposal import Proposal

_LARGE_MOVE, _NOTABLE_MOVE = 0.1, 0.005


def with_questions_on_the_data(
    proposal: Proposal, datasets: Sequence[Dataset], read_under: Callable[[Layout], Sequence[Dataset]]
) -> Proposal:
    for question in (
        _shared_objects(proposal.layout, datasets),
        _blank_truth(proposal.layout, datasets, read_under),
    ):
        if question:
            layout = msgspec.structs.replace(proposal.layout, **question.options)
            proposal = replace(proposal, layout=layout, asked=[*proposal.asked, question])
    return proposal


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
