"""`cvicore estimate`: scores with intervals, from an answer sheet or a partly filled truth."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cvicore.arguments import Policy
from cvicore.cli.input_options import (
    comma_list,
    index_list,
    input_options,
    read_items_of,
    two_candidates,
    unassigned_items_option,
)
from cvicore.cli.paths import PATH, files_argument
from cvicore.cli.results import OutputOptions, output_options, saved_result
from cvicore.errors import InputError
from cvicore.formatting import counted, listed
from cvicore.messages import Message

if TYPE_CHECKING:
    from cvicore.estimation.items import Items
    from cvicore.estimation.sheets import Sheet
    from cvicore.reports.estimates import Estimates


@click.command(short_help="Estimate scores from an answer sheet or a partly filled truth.")
@files_argument("FILE…")
@click.option(
    "-a",
    "--answers",
    metavar="SHEET",
    multiple=True,
    type=PATH,
    help="A filled sheet. Repeat it to combine copies.",
)
@click.option(
    "--design",
    type=click.Choice(["points", "entities"]),
    help="What a partly filled truth holds: random rows, or whole entities.  [default: as the rows suggest]",
)
@click.option(
    "--weights",
    type=click.Choice(["size", "uniform"]),
    help="How those entities were drawn: each by a random record, or all alike.  [default: size]",
)
@click.option(
    "--difference",
    metavar="A,B",
    multiple=True,
    callback=comma_list,
    help="The two to compare.  [default: those of the sheet, or the best two]",
)
@click.option(
    "--anytime/--one-look",
    default=None,
    help="Whether the lead allows for stopping once it is clear.  [default: only for a --difference sheet]",
)
@click.option(
    "--indices",
    metavar="A,B",
    multiple=True,
    callback=index_list,
    help="Keys or symbols; the first ranks the candidates.  [default: a few in a table, otherwise all]",
)
@unassigned_items_option
@input_options
@output_options
def estimate(files: tuple[Path, ...], **options: Any) -> None:
    """Estimate the scores of the candidates in FILE, each with a 95% interval.

    The answers come from a sheet that `cvicore sample` wrote, or else from the filled rows of the
    truth column, which must be a random sample of rows or of whole entities. Saved JSON can be given
    too, to write it in another format.

    \b
    cvicore estimate runs.csv --answers sheet.csv
    cvicore estimate runs.csv --truth checked --format json
    cvicore estimate records.csv --truth entity --design entities --require "precision>=0.9"
    """
    output = OutputOptions.take(options, (*files, *options["answers"]))
    output.deliver(
        lambda _: saved_result(files, options) or _estimates(files, output, **options), "Estimating"
    )


def _estimates(
    files: tuple[Path, ...],
    output: OutputOptions,
    answers: tuple[Path, ...],
    design: str | None,
    weights: str | None,
    difference: list[str] | None,
    anytime: bool | None,
    indices: list[str] | None,
    unassigned: Policy | None,
    **reading: Any,
) -> "Estimates":
    from cvicore.estimation.partial_truth import truth_evidence
    from cvicore.estimation.summary import summarise
    from cvicore.reading.options import read_options
    from cvicore.reports.estimates import Estimates

    if (answers and (design or weights)) or (design == "points" and weights):
        raise InputError(
            "--design is for a truth column, and --weights for one of entities. A sheet knows its design."
        )
    items = read_items_of(files, read_options(**reading), answers[0] if answers else None)
    names, rivals, notes = list(items.rows.candidates), list[str](), list[Message]()
    doubts, policy = list(items.rows.doubts), unassigned or items.default_policy
    if answers:
        sheet = _combined(answers, items)
        sheet = sheet.with_blanks_as(reading["blank_truth"]) if reading["blank_truth"] else sheet
        doubts += sheet.doubts(items)
        evidence, policy = sheet.evidence(), unassigned or sheet.policy_in(items)
        rivals = sheet.rivals_in(items)
        anytime = sheet.is_checked_as_it_grows if anytime is None else anytime
        if not (reading["candidates"] or difference):
            names, notes = sheet.scored_in(items, ())
    elif items.rows.truth:
        evidence, of_design = truth_evidence(items, "entities" if weights else design, weights or "size")
        doubts += of_design
    else:
        raise InputError(
            "There is nothing to estimate from. Give a sheet from `cvicore sample` with --answers, "
            "or name a partly filled column with --truth."
        )
    if difference:
        rivals = two_candidates(difference, names)
    elif not {*rivals} <= {*names}:
        rivals = []
    required = [requirement.tested for requirement in output.requirements]
    wanted = [
        *(indices or evidence.leading),
        *(index for index in required if not isinstance(index, str)),
    ]
    if output.needs_every_index and not indices:
        wanted += evidence.estimable(None)
    candidates = {name: items.partition(name, policy) for name in names}
    summary = summarise(evidence, candidates, evidence.estimable(wanted), rivals, bool(anytime))
    return Estimates.of(
        summary, items.rows, doubts, [*notes, *items.rows.notes, *items.unassigned_notes(names, policy)]
    )


def _combined(files: tuple[Path, ...], items: "Items") -> "Sheet":
    from cvicore.estimation.sheet_files import read_sheet

    sheet, *copies = (read_sheet(file, items) for file in files)
    for copy in copies:
        differing = [str(number) for number in sheet.disagreements(copy)]
        sheet = sheet.merged(copy)
        if differing:
            text = (
                f"“{copy.name}” disagrees on {counted(len(differing), 'question')} ({listed(differing, 20)}). "
                "The earlier answers were kept. To use its answers, give it first."
            )
            sheet = replace(sheet, notes=(*sheet.notes, Message("disagreement", text)))
    if not sheet.given:
        raise InputError(f"“{sheet.name}” has no answers yet. Fill in its answer column, from the top.")
    return sheet
