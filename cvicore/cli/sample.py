"""`cvicore sample`: plan a sample and write its answer sheet."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from cvicore.arguments import DEFAULT_GUESS
from cvicore.cli.input_options import comma_list, input_options, strict_option
from cvicore.cli.output import tell, write_output
from cvicore.doubts import refuse_doubts
from cvicore.errors import InputError
from cvicore.formatting import counted, listed, number

_DEFAULT_HALF_WIDTH = 0.1
_OF_THE_DESIGN = ("points", "uniform", "replace", "unassigned", "seed", "candidates")


@click.command(short_help="Write a sheet of questions, to judge clusterings that have no truth.")
@click.argument("files", metavar="FILE…", nargs=-1, required=True)
@click.option(
    "-t", "--size", type=click.IntRange(2), help="How many questions.  [default: from --half-width]"
)
@click.option("--half-width", type=float, help="Plan for intervals of about ± this.  [default: 0.1]")
@click.option("--index", default="ARI", show_default=True, help="The index to plan for.")
@click.option(
    "--guess", type=float, default=DEFAULT_GUESS, show_default=True, help="The ARI that you expect."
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
    help="The columns that describe an item.  [default: the first six with no role]",
)
@click.option(
    "--unassigned",
    type=click.Choice(["cluster", "singletons"]),
    default="cluster",
    show_default=True,
    help="What a candidate's unassigned items count as.",
)
@click.option("--extend", metavar="SHEET", help="Add questions to this sheet. Its answers guide the plan.")
@click.option("--seed", type=click.IntRange(0), help="For a sample that can be drawn again.")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="A new file.  [default: standard output]"
)
@input_options
@strict_option
def sample(
    files: tuple[str, ...],
    size: int | None,
    half_width: float | None,
    index: str,
    guess: float,
    points: bool,
    uniform: bool,
    replace: bool,
    show: list[str] | None,
    unassigned: str,
    extend: str | None,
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
    """
    from cvicore.estimation.items import Items
    from cvicore.estimation.planning import fewest_answers, widest
    from cvicore.estimation.sheet_files import read_sheet, write_sheet
    from cvicore.estimation.sheets import Sheet
    from cvicore.reading.loading import load_rows

    _check_options(size, half_width, extend, output)
    items = Items(load_rows(files, **reading))
    if strict:
        refuse_doubts(items.rows.doubts)
    tell((doubt.text for doubt in items.rows.doubts), "Doubt: ")
    if extend:
        sheet = read_sheet(extend)
        sheet.check_drawn_from(items)
        names = sheet.candidates_in(items)
    else:
        describing = [] if reading["candidates"] or show is None else items.describing(show, [])
        names = [name for name in items.rows.candidates if name not in describing]
        if not names:
            raise InputError("--show names every column of labels, so no candidate is left. Show fewer.")
        options = {"stratify": not uniform, "replace": replace, "singletons": unassigned == "singletons"}
        sheet = Sheet.blank(items, names, points=points, **options, rng=seed)
    shown = items.describing(show, names)
    (chosen,) = sheet.draw.design.gives.estimable([index])
    expected = sheet.forecasts(items, names, chosen, guess)
    wanted = _DEFAULT_HALF_WIDTH if half_width is None else half_width
    total = max(size or fewest_answers(expected, wanted, sheet.most), len(sheet.questions))
    reached = f"{chosen.symbol} to within ±{number(widest(expected, min(total, sheet.most)))}"
    if not size and widest(expected, total) > wanted:
        raise InputError(
            f"Even a full sheet of {counted(total, sheet.noun)} would give only {reached}. With small "
            "clusters, ask for --points, or for pair precision with --index W2; or set --size."
        )
    write_output(write_sheet(sheet.extended(items, total), items, shown), output)
    summary = (
        f"{counted(total, sheet.noun)} for {listed(names)}, shown by {listed(['id', *shown])}. "
        f"With all answered, expect {reached}."
    )
    tell([*items.rows.notes, summary])


def _check_options(
    size: int | None, half_width: float | None, extend: str | None, output: Path | None
) -> None:
    if size and half_width is not None:
        raise InputError("Both --size and --half-width are set. Keep one of them.")
    if output and output.is_file():
        raise InputError(f"{output} exists and may hold answers. Choose another name, or delete it first.")
    source = click.get_current_context().get_parameter_source
    for name in _OF_THE_DESIGN if extend else ():
        if source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"A sheet grows in the way it was drawn. Leave out --{name} or --extend.")
