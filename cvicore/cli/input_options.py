"""The options that say how to read the input, shared by every command that reads labelings."""

import csv
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cvicore.cli.paths import PATH
from cvicore.errors import InputError

if TYPE_CHECKING:
    from cvicore.estimation.items import Items
    from cvicore.reading.options import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])


def comma_list(
    _context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]
) -> list[str] | None:
    """Split at commas. As in a CSV, double quotes protect a name that holds one."""
    rows = csv.reader(
        (value.replace("\n", " ").replace("\r", " ") for value in values), skipinitialspace=True
    )
    return [item for row in rows for item in row if item.strip()] if values else None


def index_list(
    _context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]
) -> list[str] | None:
    if not values:
        return None
    from cvicore.indices.registry import split_names

    return [name for value in values for name in split_names(value)]


def _named_values(
    _context: click.Context, parameter: click.Option, values: tuple[str, ...]
) -> list[tuple[str, str]]:
    wrong = [value for value in values if "=" not in value]
    if wrong:
        raise click.BadParameter(f"write it as {parameter.metavar}, not as {wrong[0]!r}")
    return [(name, label) for name, _, label in (value.rpartition("=") for value in values)]


def with_options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several of click's decorators as one."""

    def add_all(command: Command) -> Command:
        for add_option in reversed(options):
            command = add_option(command)
        return command

    return add_all


strict_option = click.option(
    "--strict", is_flag=True, help="Refuse data that raise a doubt, and a layout that nobody has confirmed."
)

_TRUTH = click.option("--truth", metavar="NAME", help="The column with the true classes.  [default: by name]")
file_options = with_options(
    click.option(
        "--id",
        metavar="NAME",
        help='The column that identifies an object and joins files; "" for none.  [default: by name, or the first]',
    ),
    click.option(
        "--noise",
        metavar="LABEL",
        default="-1",
        show_default=True,
        help='The label with which a candidate leaves an object unassigned; "" for none.',
    ),
    click.option(
        "--noise-for",
        metavar="NAME=LABEL",
        multiple=True,
        callback=_named_values,
        help="The noise label of one candidate or method, such as dbscan=0; * stands for any text. Repeat it for more.",
    ),
    click.option(
        "--missing",
        metavar="A,B",
        multiple=True,
        callback=comma_list,
        help="What stands for no label, beside an empty cell.  [default: NA,NaN,nan]",
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row names the columns.",
    ),
    click.option(
        "--separator",
        metavar="CHAR",
        help="One character, or comma, semicolon, tab, bar or space.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--overlapping/--no-overlapping",
        default=None,
        help="Whether repeated ids, cells such as 0;1 and columns of 0 and 1 put an object in several clusters.",
    ),
    click.option(
        "--role",
        "roles",
        metavar="NAME=ROLE",
        multiple=True,
        callback=_named_values,
        help="A column's role: id, truth, candidate, group, dataset, method, setting, seed, count, weight, x, y, "
        "description or unused. Or what a labeling holds: labels, sets, pointers, shares, percents, memberships, pairs "
        "or counts. * stands for any text, and 'FILE: NAME' for the column of one file. Repeat it for more.",
    ),
    click.option(
        "--file-format",
        metavar="FILE=HOW",
        multiple=True,
        callback=_named_values,
        help="How one file is parsed: header, no-header, separator:CHAR or sheet:NAME; or what is on each line: "
        "objects, clusters or named-clusters.",
    ),
    click.option(
        "--layout",
        metavar="FILE",
        type=PATH,
        help="Read the input as this saved layout says.",
    ),
    click.option(
        "--save-layout",
        metavar="FILE",
        type=PATH,
        help="Write the layout that was used, or else the proposal, as TOML.",
    ),
    click.option("--yes", is_flag=True, help="Take a proposed layout unseen. The result is provisional."),
)
table_options = with_options(
    click.option("--no-truth", is_flag=True, help="There is no truth: treat every labeling as a candidate."),
    click.option(
        "--candidates",
        metavar="A,B",
        multiple=True,
        callback=comma_list,
        help="The clusterings to judge; * stands for any text.  [default: the other labelings]",
    ),
    click.option(
        "--count",
        metavar="NAME",
        help='The column with each row\'s number of objects; "" for none.  [default: by name]',
    ),
    click.option(
        "--blank-truth",
        type=click.Choice(["unknown", "alone"]),
        help="Whether a blank truth or answer is left out, or means no duplicate or, where classes overlap, no class.  "
        "[default: unknown; where classes overlap, in no class]",
    ),
    file_options,
)
input_options = with_options(_TRUTH, table_options)
"""Their keywords go straight into `read_options`."""


unassigned_items_option = click.option(
    "--unassigned",
    type=click.Choice(["cluster", "singletons", "mixed"]),
    help="What a candidate's unassigned items count as.  [default: as in the sheet, or as for compare]",
)


def read_items_of(files: Sequence[str | Path], options: "ReadOptions", sheet: str | Path | None) -> "Items":
    """The things to ask about. A sheet that was drawn from them says how they were read."""
    from cvicore.estimation.items import Items
    from cvicore.estimation.sheet_files import read_sheet
    from cvicore.estimation.sheet_layouts import layout_in, options_as_drawn
    from cvicore.reading.reader import read_items

    def items_under(own: "ReadOptions") -> Items:
        return Items(read_items(files, own), own.describe_the_data)

    if sheet is None:
        return items_under(options)
    return options_as_drawn(options, layout_in(sheet), items_under, partial(read_sheet, sheet))[1]


def two_candidates(wanted: list[str], candidates: Sequence[str]) -> list[str]:
    """What --difference names."""
    from cvicore.reading.lookup import find

    found = list(dict.fromkeys(find(name, candidates, "difference") for name in wanted))
    if len(found) != 2:
        raise InputError("--difference takes two candidates, as in --difference old,new.")
    return found
