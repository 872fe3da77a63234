"""What the commands with a result share: the options for writing and testing it, and doing so."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from cvicore.arguments import Progress, part_of
from cvicore.cli.confirming import layout_file, offering_a_line
from cvicore.cli.input_options import comma_list, strict_option, with_options
from cvicore.cli.output import COMMAND_WORDS, tell, write_outputs
from cvicore.cli.paths import PATH, check_outputs
from cvicore.errors import InputError, refuse_doubts
from cvicore.progress import progress_bar
from cvicore.writing import Content

if TYPE_CHECKING:
    from cvicore.indices import Index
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

format_options = with_options(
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
    click.option("-o", "--output", type=PATH, help="Write to this file."),
)
output_options = with_options(
    strict_option,
    click.option(
        "--require",
        metavar="TEST",
        multiple=True,
        help='Exit with 1 unless the result passes. "ARI>=0.8" tests the value, and '
        '"ARI.low>=0.8" the lower end of its 95% interval. It implies --strict.',
    ),
    format_options,
)
objects_option = click.option(
    "--objects",
    metavar="FILE",
    type=PATH,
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
        objects, layout = options.pop("objects", None), options.pop("save_layout", None)
        outputs = {"--output": output, "--objects": objects, "--save-layout": layout}
        check_outputs(outputs, [*inputs, options.get("layout")])
        if objects and objects.suffix.lower() not in (".csv", ".parquet"):
            raise InputError("--objects takes a file whose name ends in .csv or .parquet.")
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
        tests = options.pop("require", ())
        own = _own_indices(options, inputs) if tests else []
        requirements = [Requirement.parse(text, own) for text in tests]
        form = form or _ENDINGS.get(ending, ending)
        if options["section"] and form != "table":
            raise InputError("--section goes with the printed table, and no other format.")
        strict = options.pop("strict", False) or bool(requirements)  # A gate never passes on a guess.
        return cls(
            form,
            figure,
            options.pop("everything"),
            strict,
            output,
            requirements,
            objects,
            options.pop("section"),
            layout,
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
        if self.form != "table" or self.output:
            tell(result.words.doubts, "Doubt: ")
        passes = all(met for met, _ in tests)
        # Stable ids are the next run's old version, which a rejected version must not become.
        withholds_objects = result.kind == "change" and not passes
        files = layout_file(result.layout, self.layout)
        if self.objects and not withholds_objects:
            files[self.objects] = _objects_file(result, self.objects)
        write_outputs(content, self.output, files)
        # An estimate's notes say whether it holds at all, and these formats have no place for them.
        if result.kind == "estimate" and self.form not in ("table", "json", "html"):
            tell(result.words.notes)
        tell(sentence for _, sentence in tests)
        if self.objects and withholds_objects:
            tell([f"So {self.objects} is not written."])
        if not passes:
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


def _own_indices(options: dict[str, Any], inputs: Sequence[Path]) -> list["Index"]:
    """Those that a requirement may name: defined in the options, or held by a saved result."""
    from cvicore.indices import select_indices

    saved = saved_result(inputs, ())
    if saved:
        return saved.own_indices
    named = [options.get("index"), *(options.get("indices") or ())]
    return select_indices([name for name in named if name], any_kind=True)


def _objects_file(result: "Result", path: Path) -> Content:
    from cvicore.reports.objects import ObjectFormat, write_objects

    frames = result.iter_objects()  # A result that has none says so before anything is printed.
    form: ObjectFormat = "csv" if path.suffix.lower() == ".csv" else "parquet"

    def write(file: IO[bytes]) -> None:
        write_objects(frames, file, form, bool(result.doubts))

    return write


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
