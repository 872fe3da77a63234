"""The options that say how to read the input, shared by every command that reads labelings."""

import csv
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from cvicore.errors import InputError

Command = TypeVar("Command", bound=Callable[..., Any])


def comma_list(
    _context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]
) -> list[str] | None:
    """Split at commas. As in a CSV, double quotes protect a name that holds one."""
    rows = csv.reader(
        (value.replace("\n", " ").replace("\r", " ") for value in values), skipinitialspace=True
    )
    return [item for row in rows for item in row if item.strip()] if values else None


def _named_labels(
    _context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]
) -> list[tuple[str, str]]:
    wrong = [value for value in values if "=" not in value]
    if wrong:
        raise click.BadParameter(f"write the candidate and its label, as in dbscan=0, not {wrong[0]!r}")
    return [(name, label) for name, _, label in (value.rpartition("=") for value in values)]


def with_options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several of click's decorators as one."""

    def add_all(command: Command) -> Command:
        for add_option in reversed(options):
            command = add_option(command)
        return command

    return add_all


strict_option = click.option(
    "--strict", is_flag=True, help="Refuse input that can be read in more than one way."
)

_TRUTH = click.option("--truth", metavar="NAME", help="The column with the true classes.  [default: guessed]")
file_options = with_options(
    click.option(
        "--id",
        metavar="NAME",
        help="The column that identifies an object and joins files; '' for none.  [default: guessed]",
    ),
    click.option(
        "--noise",
        metavar="LABEL",
        default="-1",
        show_default=True,
        help="The label with which a candidate leaves an object unassigned; '' for none.",
    ),
    click.option(
        "--noise-for",
        metavar="NAME=LABEL",
        multiple=True,
        callback=_named_labels,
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
        help="Whether the first row names the columns.  [default: guessed]",
    ),
    click.option(
        "--separator",
        metavar="CHAR",
        help="One character, or comma, semicolon, tab, bar or space.  [default: guessed]",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the longest]"),
    click.option(
        "--overlapping/--no-overlapping",
        default=None,
        help="Whether repeated ids, cells such as 0;1 and columns of 0 and 1 put an object in several clusters.  "
        "[default: guessed]",
    ),
)
table_options = with_options(
    click.option("--no-truth", is_flag=True, help="There is no truth: treat every labeling as a candidate."),
    click.option(
        "--candidates",
        metavar="A,B",
        multiple=True,
        callback=comma_list,
        help="The clusterings to judge; * stands for any text.  [default: every other column of labels]",
    ),
    click.option(
        "--count",
        metavar="NAME",
        help="The column with each row's number of objects; '' for none.  [default: guessed]",
    ),
    click.option(
        "--blank-truth",
        type=click.Choice(["unknown", "alone"]),
        help="Whether a blank truth or answer is left out, or means no duplicate.  [default: unknown]",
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


def two_candidates(wanted: list[str], candidates: Sequence[str]) -> list[str]:
    """What --difference names."""
    from cvicore.reading.names import find

    found = list(dict.fromkeys(find(name, candidates, "difference") for name in wanted))
    if len(found) != 2:
        raise InputError("--difference takes two candidates, as in --difference old,new.")
    return found
