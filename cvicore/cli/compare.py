"""`cvicore compare`."""

import shutil
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from cvicore.arguments import POLICIES, Policy
from cvicore.cli.input_options import input_options, strict_option
from cvicore.cli.output import progress_bar, refuse_overwriting, tell, write_output
from cvicore.doubts import Doubt, refuse_doubts
from cvicore.errors import InputError

_EXPORTS = ("json", "csv", "html")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@input_options
@strict_option
@click.option(
    "--unassigned",
    type=click.Choice(list(POLICIES)),
    default="cluster",
    show_default=True,
    help="Score a candidate's unassigned objects as one cluster, as one cluster each, or not at all.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", *_EXPORTS]),
    help="What to write.  [default: by the ending of --output, or table]",
)
@click.option("--all", "everything", is_flag=True, help="In a table, show every index, mistake and method.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this file.")
def compare(
    files: tuple[Path, ...],
    unassigned: Policy,
    form: str | None,
    everything: bool,
    strict: bool,
    output: Path | None,
    **reading: Any,
) -> None:
    """Say which clustering is best, and whether to trust that.

    FILE is a table with one row for each object and one column for each labeling: text, gzip, Excel,
    Parquet or a folder of Parquet. Of several files the first holds the truth, and they are joined by id.
    A saved JSON report can be given too, to write it in another format.

    \b
    Examples:
      cvicore compare labels.csv
      cvicore compare cells.csv --truth celltype -o report.html
      cvicore compare truth.csv run1.csv run2.csv --format json
      cvicore compare counts.csv --count n
    """
    from cvicore.reading.loading import load
    from cvicore.reports.build import build_report
    from cvicore.reports.record import worked_out
    from cvicore.reports.report import Report
    from cvicore.reports.terminal import terminal_report

    refuse_overwriting(output, files)
    ending = output.suffix.lower().lstrip(".") if output else ""
    if form is None and ending not in ("", "txt", *_EXPORTS):
        raise InputError(
            f"There is no format for .{ending}. End the name in .html, .csv, .json or .txt, or give --format."
        )
    form = form or ending
    with progress_bar("Comparing") as progress:
        if len(files) == 1 and files[0].suffix.lower() == ".json":
            _refuse_reading_options(files[0], [*reading, "unassigned"])
            report = Report.from_json(files[0])
        else:
            report = build_report(load(list(files), **reading), unassigned, lambda done: progress(done / 2))
        if strict:
            refuse_doubts([*map(Doubt, report.doubts)])
        if form in _EXPORTS or everything:
            worked_out(report, lambda done: progress((1 + done) / 2))
        width = min(shutil.get_terminal_size().columns, 140)
        text = (
            getattr(report, f"to_{form}")()
            if form in _EXPORTS
            else terminal_report(report, width, everything)
        )
    if form in _EXPORTS or output:
        tell(report.doubts, "Doubt: ")
    write_output(text, output)


def _refuse_reading_options(file: Path, options: list[str]) -> None:
    source = click.get_current_context().get_parameter_source
    if given := [
        f"--{name.replace('_', '-')}" for name in options if source(name) is ParameterSource.COMMANDLINE
    ]:
        raise InputError(
            f"{file} is a saved report, whose scores {' and '.join(given)} cannot change. "
            "Leave that out, or give the labels."
        )
