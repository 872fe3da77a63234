"""`cvicore estimate`: scores with intervals, from an answer sheet or a partly filled truth."""

import shutil
import textwrap
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import click

from cvicore.cli.input_options import comma_list, input_options
from cvicore.cli.output import refuse_overwriting, write_output
from cvicore.errors import InputError
from cvicore.estimation.findings import Evidence, Findings, sheet_evidence, truth_evidence, with_interval
from cvicore.estimation.items import Items
from cvicore.estimation.results import estimable
from cvicore.estimation.sheet_files import read_sheet
from cvicore.estimation.sheets import Sheet
from cvicore.formatting import terminal_text
from cvicore.reading.loading import load_rows

_LEADING = {"pair": ["ARI", "W2", "W1"], "point": ["ARI", "AMI"]}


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
    "--format", "form", type=click.Choice(["table", "json", "csv"]), default="table", show_default=True
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file.  [default: standard output]")
@input_options
def estimate(
    files: tuple[str, ...],
    answers: tuple[str, ...],
    indices: list[str] | None,
    unassigned: str | None,
    form: str,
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
    refuse_overwriting(output, (*files, *answers))
    items = Items(load_rows(files, **reading))
    names, singletons = list(items.rows.candidates), unassigned == "singletons"
    evidence: Evidence
    if answers:
        sheet = reduce(Sheet.merged, map(read_sheet, answers))
        sheet.check_drawn_from(items)
        if not sheet.given:
            raise InputError(f"“{sheet.name}” has no answers yet. Fill in its answer column, from the top.")
        evidence, singletons = sheet_evidence(sheet), singletons if unassigned else sheet.draw.singletons
        names = names if reading["candidates"] else sheet.candidates_in(items)
    elif items.rows.truth:
        evidence = truth_evidence(items)
    else:
        raise InputError(
            "There is nothing to estimate from. Give a sheet from `cvicore sample` with --answers, "
            "or name a partly filled column with --truth."
        )
    chosen = estimable(indices or _LEADING[evidence.noun], evidence.families)
    if not indices and form != "table":
        chosen += [index for index in estimable(None, evidence.families) if index not in chosen]
    findings = Findings.of(evidence, {name: items.partition(name, singletons) for name in names}, chosen)
    findings = replace(
        findings, notes=(*findings.notes, *items.rows.notes, *items.unassigned_notes(names, singletons))
    )
    write_output(
        {"table": _as_table, "json": Findings.to_json, "csv": Findings.to_csv}[form](findings), output
    )
    if form == "csv":
        click.echo(terminal_text("\n".join(findings.notes)), err=True)


def _as_table(findings: Findings) -> str:
    """One block for each index, so that it fits a terminal however many there are."""
    columns = shutil.get_terminal_size().columns
    width = max(map(len, findings.estimates))
    blocks = [textwrap.fill(findings.verdict, columns)]
    for index in findings.indices:
        rows = [
            f"  {name:{width}}  {with_interval(row[index.key])}" for name, row in findings.estimates.items()
        ]
        blocks.append("\n".join([f"{index.title}, with its 95% interval", *rows]))
    notes = [
        textwrap.fill(note, columns, initial_indent="- ", subsequent_indent="  ") for note in findings.notes
    ]
    return terminal_text("\n\n".join([*blocks, "\n".join(notes)]).rstrip()) + "\n"
