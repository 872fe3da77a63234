"""What the commands with a result share: the options for writing and testing it, and doing so."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from cvicore.arguments import Progress, part_of
from cvicore.cli.confirming import offering_a_line, save_layout, take_save_path
from cvicore.cli.input_options import comma_list, strict_option, with_options
from cvicore.cli.output import COMMAND_WORDS, progress_bar, refuse_overwriting, tell, write_file, write_output
from cvicore.errors import InputError, refuse_doubts

if TYPE_CHECKING:
    from cvicore.reports.requirements import Requirement
    from cvicore.reports.result import Result

_EXPORTS: dict[str, Callable[["Result"], str]] = {
    "json": lambda result: result.to_json(),
    "csv": lambda result: result.to_csv(),
    "wide": lambda result: result.to_csv(wide=True),
    "html": lambda result: result.to_html(),
    "latex": lambda result: result.to_latex(),
}
_ENDINGS = {"": "table", "txt": "table", "tex": "latex", "json": "json", "csv": "csv", "html": "html"}
_IMAGES = ("svg", "pdf", "png")

output_options = with_options(
    strict_option,
    click.option(
        "--require",
        metavar="TEST",
        multiple=True,
        help='Exit with 1 unless the result passes. "ARI>=0.8" tests the value, and '
        '"ARI.low>=0.8" the lower end of its 95% interval. It implies --strict.',
    ),
    click.option(
        "--format",
        "form",
        type=click.Choice(["table", *_EXPORTS]),
        help="What to write; wide is CSV laid out for reading.  [default: by the ending of --output, or table]",
    ),
    click.option(
        "--figure",
        metavar="NAME",
        multiple=True,
        callback=comma_list,
        help="Write this chart to the .svg, .pdf or .png file of --output. What it is about may follow, after commas.",
    ),
    click.option("--all", "everything", is_flag=True, help="In a table, show every section."),
    click.option(
        "--section",
        metavar="WORD",
        help="In a table, show the section with this word in its title, such as bias.",
    ),
    click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this file."),
)
objects_option = click.option(
    "--objects",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Also write a row for each object, to a .csv or .parquet file.",
)


@dataclass(frozen=True)
class OutputOptions:
    """What to write and to test. It is checked before any work is done."""

    form: str
    figure: list[str]
    everything: bool
    strict: bool
    output: Path | None
    requirements: list["Requirement"]
    objects: Path | None
    section: str | None
    layout: Path | None

    @classmethod
    def take(cls, options: dict[str, Any], inputs: Sequence[Path]) -> "OutputOptions":
        """Remove its options from the command's."""
        from cvicore.reports.requirements import Requirement

        form, figure, output = options.pop("form"), options.pop("figure") or [], options.pop("output")
        objects = options.pop("objects", None)
        for path in (output, objects):
            refuse_overwriting(path, [*inputs, *filter(None, [options["layout"]])])
        if objects and (objects.suffix.lower() not in (".csv", ".parquet") or objects == output):
            raise InputError("--objects takes a file of its own, whose name ends in .csv or .parquet.")
        ending = output.suffix.lower().lstrip(".") if output else ""
        if figure and (form or ending not in _IMAGES):
            raise InputError(
                "--figure goes with -o and a name that ends in .svg, .pdf or .png, and no --format."
            )
        if form is None and ending not in (*_ENDINGS, *_IMAGES):
            known = ", ".join(f".{known}" for known in (*_ENDINGS, *_IMAGES) if known)
            raise InputError(
                f"There is no format for .{ending}. End the name in one of {known}, or give --format."
            )
        requirements = [*map(Requirement.parse, options.pop("require"))]
        form = form or _ENDINGS.get(ending, ending)
        if options["section"] and form != "table":
            raise InputError("--section goes with the printed table, and no other format.")
        strict = options.pop("strict") or bool(requirements)  # A gate never passes on a guess.
        return cls(
            form,
            figure,
            options.pop("everything"),
            strict,
            output,
            requirements,
            objects,
            options.pop("section"),
            take_save_path(options, [*inputs, *filter(None, [output, objects])]),
        )

    @property
    def needs_every_index(self) -> bool:
        return self.form in ("json", "csv", "wide", "html") or self.everything

    def deliver(self, make_result: Callable[[Progress], "Result"], doing: str) -> None:
        """Exits with 1 unless every requirement is met."""
        with offering_a_line(self.layout), progress_bar(doing) as progress:
            result = make_result(part_of(progress, 0, 2))
            if self.strict:
                refuse_doubts(result.words.doubts, COMMAND_WORDS)
            tests = [requirement.test(result) for requirement in self.requirements]
            if self.needs_every_index:
                result.work_out(part_of(progress, 1, 2))
            content = self._content(result)
            if self.objects:
                _write_objects(result, self.objects)
        if self.form != "table" or self.output:
            tell(result.words.doubts, "Doubt: ")
        save_layout(result.layout, self.layout)
        write_output(content, self.output)
        # An estimate's notes say whether it holds at all, and these formats have no place for them.
        if result.kind == "estimate" and self.form not in ("table", "json", "html"):
            tell(result.words.notes)
        tell(sentence for _, sentence in tests)
        if not all(met for met, _ in tests):
            click.get_current_context().exit(1)

    def _content(self, result: "Result") -> str | bytes:
        from cvicore.plots.export import image
        from cvicore.reports.terminal import terminal_text_of

        if self.form in _IMAGES:
            return image(result.figure(*self.figure), self.form)
        if self.form in _EXPORTS:
            return _EXPORTS[self.form](result)
        width = min(shutil.get_terminal_size().columns, 140)
        return terminal_text_of(result.document(), width, COMMAND_WORDS, self.everything, self.section)


def _write_objects(result: "Result", path: Path) -> None:
    from cvicore.reports.objects import write_objects

    frames, is_csv = result.iter_objects(), path.suffix.lower() == ".csv"
    first = next(frames)
    frames = chain([first], frames)
    write_file(
        path, lambda file: write_objects(frames, file, "csv" if is_csv else "parquet", bool(result.doubts))
    )
    if "run" in first.attrs:
        tell([f"{path} has the clusters of {first.attrs['run']}."])


def saved_result(files: Sequence[Path], options: Iterable[str]) -> "Result | None":
    """If the input is one, which none of these options may then try to change."""
    from cvicore.reports.entry import open_saved

    if len(files) > 1 or files[0].suffix.lower() != ".json":
        return None
    context, names = click.get_current_context(), {*options, "save_layout"}
    given = [
        parameter.opts[-1]
        for parameter in context.command.params
        if parameter.name in names
        and context.get_parameter_source(parameter.name) is ParameterSource.COMMANDLINE
    ]
    if given:
        raise InputError(
            f"{files[0]} is a saved report, whose scores {' and '.join(given)} cannot change. "
            "Leave that out, or give the labels."
        )
    return open_saved(files[0])
