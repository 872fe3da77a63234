"""`cvicore sample`: plan a sample and write its answer sheet."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from cvicore.arguments import DEFAULT_GUESS, Policy
from cvicore.cli.confirming import layout_file, offering_a_line
from cvicore.cli.input_options import (
    comma_list,
    input_options,
    read_items_of,
    strict_option,
    two_candidates,
    unassigned_items_option,
)
from cvicore.cli.output import COMMAND_WORDS, tell, write_outputs
from cvicore.cli.paths import PATH, check_outputs, files_argument
from cvicore.errors import InputError, refuse_doubts
from cvicore.formatting import counted, listed, number
from cvicore.progress import progress_bar

if TYPE_CHECKING:
    from cvicore.estimation.items import Items
    from cvicore.estimation.sheets import Sheet

_DEFAULT_HALF_WIDTH = 0.1
_ENTITIES_CHOSEN = "Random pairs cannot give this index here, so the sheet asks for each record's duplicates."
_ENTITIES_ADVISED = (
    "Random pairs cannot give this index here, only pair precision. For the rest, add --entities."
)
_KINDS = ("pairs", "points", "entities", "difference")
_OF_THE_DESIGN = (*_KINDS, "uniform", "replace", "unassigned", "seed", "candidates")


@click.command(short_help="Write a sheet of questions, to judge clusterings that have no truth.")
@files_argument("FILE…")
@click.option(
    "-t", "--size", type=click.IntRange(2), help="How many questions.  [default: from --half-width]"
)
@click.option("--half-width", type=float, help="Plan for intervals of about ± this.  [default: 0.1]")
@click.option("--index", default="ARI", show_default=True, help="The index to plan for.")
@click.option(
    "--guess", type=float, default=DEFAULT_GUESS, show_default=True, help="The ARI that you expect."
)
@click.option(
    "--pairs",
    is_flag=True,
    help="Ask whether two items are the same.  [default, unless the plan needs --entities]",
)
@click.option("--entities", is_flag=True, help="Ask for all duplicates of a record. For deduplication.")
@click.option(
    "--difference",
    metavar="A,B",
    multiple=True,
    callback=comma_list,
    help="Ask mostly where these two candidates disagree, to learn which is better.",
)
@click.option(
    "--points", is_flag=True, help="Ask for the class of single items, not whether two are the same."
)
@click.option("--uniform", is_flag=True, help="Draw all pairs alike, without strata.")
@click.option("--replace", is_flag=True, help="Let a pair be drawn twice.")
@click.option(
    "--show",
    metavar="A,B",
    multiple=True,
    callback=comma_list,
    help="The columns that describe an item.  [default: the layout's first six descriptions]",
)
@unassigned_items_option
@click.option(
    "--extend", metavar="SHEET", type=PATH, help="Add questions to this sheet. Its answers guide the plan."
)
@click.option("--seed", type=click.IntRange(0), help="For a sample that can be drawn again.")
@click.option("-o", "--output", type=PATH, help="A new file.  [default: standard output]")
@input_options
@strict_option
def sample(
    files: tuple[Path, ...],
    size: int | None,
    half_width: float | None,
    index: str,
    guess: float,
    pairs: bool,
    entities: bool,
    difference: list[str] | None,
    points: bool,
    uniform: bool,
    replace: bool,
    show: list[str] | None,
    unassigned: Policy | None,
    extend: Path | None,
    seed: int | None,
    output: Path | None,
    strict: bool,
    **reading: Any,
) -> None:
    """Draw questions about the items in FILE and write them as a CSV answer sheet.

    Fill in its answer column, from the top and as far as you like, then run `cvicore estimate`.

    \b
    cvicore sample runs.csv --half-width 0.1 -o sheet.csv
    cvicore sample runs.csv --extend sheet.csv --half-width 0.05 -o longer.csv
    cvicore sample records.csv --entities -t 500 -o sheet.csv
    cvicore sample runs.csv --difference old,new -o sheet.csv
    """
    from cvicore.estimation.planning import needs_entities
    from cvicore.estimation.sheet_files import read_sheet, write_sheet
    from cvicore.estimation.sheets import Sheet
    from cvicore.indices import get_index
    from cvicore.reading.options import read_options

    _check_options(size, half_width, extend, output)
    kinds = [kind for kind, on in zip(_KINDS, (pairs, points, entities, difference), strict=True) if on]
    if kinds[1:] or (difference and uniform):
        raise InputError(
            f"--{kinds[0]} and --{[*kinds, 'uniform'][1]} are two ways to sample. Keep one of them."
        )
    layout_path = reading.pop("save_layout")
    check_outputs({"--output": output, "--save-layout": layout_path}, [*files, extend, reading["layout"]])
    with offering_a_line(layout_path), progress_bar("Drawing questions") as progress:
        items, advice = read_items_of(files, read_options(show=show, **reading), extend), []
        if strict:
            refuse_doubts(items.rows.doubts, COMMAND_WORDS)
        if extend:
            sheet = read_sheet(extend, items)
            names = sheet.candidates_in(items) or list(items.rows.candidates)
        else:
            names = list(items.rows.candidates)
            names = two_candidates(difference, names) if difference else names
            policy = unassigned or items.default_policy
            if not kinds and needs_entities(
                [items.partition(name, policy) for name in names], get_index(index)
            ):
                kinds = [] if uniform or replace else ["entities"]  # Those two are ways to draw pairs.
                advice = [_ENTITIES_CHOSEN if kinds else _ENTITIES_ADVISED]
            kind = next(iter(kinds), "pairs")
            sheet = Sheet.blank(
                items, names, kind, stratify=not uniform, replace=replace, policy=unassigned, rng=seed
            )
        shown = items.describing(show, names)
        if sheet.draw.design.disputed and half_width is None:
            total, promise = _plan_difference(sheet, items, size, index)
        else:
            total, promise = _plan(sheet, items, size, half_width, index, guess)
        text = write_sheet(sheet.extended(items, total), items, shown, progress)
    tell(items.rows.doubts, "Doubt: ")
    write_outputs(text, output, layout_file(items.rows.layout, layout_path))
    summary = (
        f"{counted(total, sheet.noun)} for {listed(names)}, shown by {listed(['id', *shown])}. {promise}"
    )
    tell([*items.rows.notes, summary, *advice])


def _plan(
    sheet: "Sheet", items: "Items", size: int | None, half_width: float | None, index: str, guess: float
) -> tuple[int, str]:
    """How many questions, and what to expect of them."""
    from cvicore.estimation.planning import fewest_answers, widest

    (chosen,) = sheet.draw.design.gives.estimable([index])
    expected = sheet.forecasts(items, chosen, guess)
    wanted = _DEFAULT_HALF_WIDTH if half_width is None else half_width
    total = max(size or fewest_answers(expected, wanted, sheet.most), len(sheet.questions))
    width = widest(expected, min(total, sheet.most))
    reached = f"{chosen.symbol} to within ±{number(width)}"
    if not size and width > wanted:
        raise InputError(
            f"Even a full sheet of {counted(total, sheet.noun)} would give only {reached}. With small "
            "clusters, ask for --entities, or for pair precision with --index precision; or set --size."
        )
    return total, f"With all answered, expect {reached}."


def _plan_difference(sheet: "Sheet", items: "Items", size: int | None, index: str) -> tuple[int, str]:
    """What a lead takes depends on the lead, so only answers can tell."""
    from cvicore.estimation.paired import FIRST_QUESTIONS, PairedComparison

    (chosen,), more = sheet.draw.design.gives.estimable([index]), FIRST_QUESTIONS
    names = sheet.rivals_in(items)
    if sheet.given and names:
        rivals = {name: items.partition(name, sheet.policy_in(items)) for name in names}
        more = PairedComparison.of(sheet.evidence(), rivals, chosen, anytime=True).next_step
    total = max(size or min(len(sheet.answers) + more, sheet.most), len(sheet.questions))
    return total, "Run `cvicore estimate` as often as you like, and stop once it names a winner."


def _check_options(
    size: int | None, half_width: float | None, extend: Path | None, output: Path | None
) -> None:
    if size and half_width is not None:
        raise InputError("Both --size and --half-width are set. Keep one of them.")
    if output and output.is_file():
        raise InputError(f"{output} exists and may hold answers. Choose another name, or delete it first.")
    source = click.get_current_context().get_parameter_source
    for name in _OF_THE_DESIGN if extend else ():
        if source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"A sheet grows in the way it was drawn. Leave out --{name} or --extend.")
