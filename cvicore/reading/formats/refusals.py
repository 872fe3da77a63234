"""Input that is damaged, would pass for labels, or would fail for a cause that hides the real one."""

import re
from pathlib import Path

from cvicore.errors import InputError
from cvicore.reading.table import RawTable

SCORE_COLUMNS = (
    {"candidate", "index", "score", "chance"},
    {"candidate", "index", "value", "low", "high"},
    {"candidate", "n", "clusters"},
    {"method", "index", "value", "chance"},
)


def damaged(name: str, kind: str, cause: Exception | str) -> InputError:
    return InputError(f"“{name}” cannot be read as {kind} ({cause}). Save it again, or export it as CSV.")


def refuse_time_spans(name: str, head: list[str]) -> None:
    if any(re.match(r"SPEAKER\s+\S+\s+\S+\s+[\d.]+\s+[\d.]+\s", line) for line in head[:20]):
        raise InputError(
            f"“{name}” is an RTTM file, whose lines are time spans and not objects. Cut both files into the same "
            "frames, and give one row for each frame with its speaker."
        )


def refuse_unreadable_folder(name: str, folder: Path) -> None:
    if (folder / "_delta_log").is_dir():
        raise InputError(
            f"“{name}” is a Delta Lake table, whose files also hold deleted rows. Open it in an engine and pass "
            "that frame, as in cvicore.compare(polars.scan_delta(path))."
        )
    if any((folder / mark).is_file() for mark in (".zgroup", ".zarray", "zarr.json")):
        raise InputError(
            f"“{name}” is a zarr store, which cvicore does not read. Save the labels alone, as in "
            'anndata.read_zarr(path).obs.to_csv("labels.csv").'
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
