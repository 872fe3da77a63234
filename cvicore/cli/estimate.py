"""`cvicore estimate`: scores with intervals, from an answer sheet or a partly filled truth."""

import shutil
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import click

from cvicore.cli.input_options import comma_list, input_options, strict_option
from cvicore.cli.output import refuse_overwriting, tell, write_output
from cvicore.doubts import refuse_doubts
from cvicore.errors import InputError


@click.command(short_help="Estimate scores from an answer sheet or a partly filled truth.")
@click.argument("files", metavar="FILE…", nargs=-1, required=True)
@click.option(
    "-a", "--answers", metavar="SHEET", multiple=True, help="A filled sheet. Repeat it to combine copies."
)
@click.option(
    "--indices",
    metavar="A,B",
    multiple=True,
    callback=comma_list,
    help="Keys or symbols; the first ranks the candidates.  [default: a few in a table, otherwise all]",
)
@click.option(
    "--unassigned",
    type=click.Choice(["cluster", "singletons"]),
    help="What a candidate's unassigned items count as.  [default: as in the sheet, or cluster]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv"]),
    help="What to write.  [default: by the ending of --output, or table]",
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file.  [default: standard output]")
@input_options
@strict_option
def estimate(
    files: tuple[str, ...],
    answers: tuple[str, ...],
    indices: list[str] | None,
    unassigned: str | None,
    form: str | None,
    strict: bool,
    output: Path | None,
    **reading: Any,
) -> None:
    """Estimate the scores of the candidates in FILE, each with a 95% interval.

    The answers come from a sheet that `cvicore sample` wrote, or else from the filled rows of the
    truth column, which must be a random sample.

    \b
    cvicore estimate runs.csv --answers sheet.csv
    cvicore estimate runs.csv --truth checked --format json
    """
    from cvicore.estimation.findings import Findings, truth_evidence
    from cvicore.estimation.items import Items
    from cvicore.estimation.sheet_files import read_sheet
    from cvicore.estimation.sheets import Sheet
    from cvicore.reading.loading import load_rows

    refuse_overwriting(output, (*files, *answers))
    form = form or {".json": "json", ".csv": "csv"}.get(output.suffix.lower() if output else "", "table")
    items = Items(load_rows(files, **reading))
    if strict:
        refuse_doubts(items.rows.doubts)
    names, singletons = list(items.rows.candidates), unassigned == "singletons"
    if answers:
        sheet = reduce(Sheet.merged, map(read_sheet, answers))
        sheet.check_drawn_from(items)
        if not sheet.given:
            raise InputError(f"“{sheet.name}” has no answers yet. Fill in its answer column, from the top.")
        evidence, singletons = sheet.evidence(), singletons if unassigned else sheet.draw.singletons
        names = names if reading["candidates"] else sheet.candidates_in(items)
    elif items.rows.truth:
        evidence = truth_evidence(items)
    else:
        raise InputError(
            "There is nothing to estimate from. Give a sheet from `cvicore sample` with --answers, "
            "or name a partly filled column with --truth."
        )
    chosen = evidence.estimable(indices or evidence.leading)
    if not indices and form != "table":
        chosen += [index for index in evidence.estimable(None) if index not in chosen]
    findings = Findings.of(
        evidence, {name: items.partition(name, singletons) for name in names}, chosen, items.rows.doubts
    )
    notes = *findings.notes, *items.rows.notes, *items.unassigned_notes(names, singletons)
    findings = replace(findings, notes=notes)
    if form != "table" or output:
        tell(findings.doubts, "Doubt: ")
    exports = {"json": findings.to_json, "csv": findings.to_csv}
    write_output(
        exports[form]() if form in exports else findings.to_text(shutil.get_terminal_size().columns), output
    )
    if form == "csv":
        tell(findings.notes)
