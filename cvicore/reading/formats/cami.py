"""The CAMI binning format: `@` lines, a header marked `@@`, and rows separated by tabs."""

import re

import numpy as np

from cvicore.errors import InputError
from cvicore.reading.formats.lines import split_lines
from cvicore.reading.formats.text import first_line
from cvicore.reading.table import Column, Mark, RawTable, distinct_names


def recognises(head: list[str]) -> bool:
    return bool(re.match(r"(?i)@(@SEQUENCEID|Version:|SampleID:)", first_line(head, "#"))) or any(
        line.upper().startswith("@@SEQUENCEID") for line in head
    )


def read(name: str, data: bytes) -> RawTable:
    lines = split_lines(name, data, "#")
    headers = np.flatnonzero(lines.matching("^@@"))
    if len(headers) > 1:
        raise lines.refusal(
            headers[1], "begins a second sample. Bins belong to one sample, so give each its own file."
        )
    header = lines.text[headers[0]].as_py()[2:].upper() if len(headers) else ""
    titles, notes = distinct_names(header.split())
    labeling = "BINID" if "BINID" in titles else "TAXID"
    if not {"SEQUENCEID", labeling} <= set(titles):
        raise InputError(
            f"“{name}” begins like a CAMI binning, but has no “@@” line that names SEQUENCEID, and BINID or "
            "TAXID. Add that line above the rows."
        )
    above = lines[: headers[0]]
    if len(early := np.flatnonzero(~above.matching("^@"))):
        raise above.refusal(early[0], "stands above the “@@” header. Move it below, or remove it.")
    rows = lines[headers[0] + 1 :]
    cells = rows.columns("\t" if rows[:1].matching("\t").any() else None, len(titles))
    defined: dict[str, Mark] = {**dict.fromkeys(titles, "other"), "SEQUENCEID": "id", labeling: "labeling"}
    return RawTable(name, dict(zip(titles, map(Column, cells), strict=True)), notes, defined=defined)
