"""The tables of scores that cvicore writes, which would otherwise pass for labels."""

from cvicore.errors import InputError
from cvicore.reading.table import RawTable

SCORE_COLUMNS = (
    {"candidate", "index", "score", "chance"},
    {"candidate", "index", "value", "low", "high"},
    {"method", "index", "value", "chance"},
)


def refuse_own_report(table: RawTable) -> None:
    if any(titles <= set(table.columns) for titles in SCORE_COLUMNS) or _is_agreement_matrix(table):
        raise InputError(
            f"“{table.name}” is a report that cvicore wrote: it holds scores, not labels. "
            "Give the file of labels that it was made from."
        )


def _is_agreement_matrix(table: RawTable) -> bool:
    corner, *candidates = table.columns
    if corner != "candidate" or len(table) != len(candidates):
        return False
    # A contingency table may name its rows and columns alike, but its diagonal holds counts.
    return table.columns[corner].text().tolist() == candidates and all(
        table.columns[name].text()[row] in ("1", "1.0", "1,0") for row, name in enumerate(candidates)
    )
