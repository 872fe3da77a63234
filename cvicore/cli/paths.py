"""The files that a command is given, and the check that its outputs spare them and each other."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatch
from itertools import combinations
from pathlib import Path
from typing import Any

import click

from cvicore.errors import InputError

_NEVER_READ_AS_DATA = (".html", ".json", ".tex", ".toml", ".svg", ".pdf", ".png")
_PATTERNS = "cvicore.patterns"
"""The key in click's context of the arguments that stood for several files."""


class _UserPath(click.Path):
    """Windows' shells leave ~ to the program."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111  It never raises.


PATH = _UserPath(path_type=Path)


def files_argument(metavar: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.argument("files", metavar=metavar, nargs=-1, required=True, type=PATH, callback=_expanded)


def _expanded(
    context: click.Context, _parameter: click.Parameter, paths: tuple[Path, ...]
) -> tuple[Path, ...]:
    """Windows' shells leave * to the program too. It means files here, and columns in the options."""
    files = []
    for path in paths:
        matches = [] if os.path.exists(path) else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH110, PTH207
        if matches:
            context.meta.setdefault(_PATTERNS, []).append(path)
        files += [Path(match) for match in matches] or [path]
    return tuple(files)


def check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None]) -> None:
    """Before any work is done. `outputs` are under the names of their options."""
    from cvicore.estimation.sheet_files import holds_questions

    named = {option: path for option, path in outputs.items() if path and str(path) != "-"}
    for (first, path), (second, other) in combinations(named.items(), 2):
        if _is_same_file(path, other):
            raise InputError(f"{first} and {second} both name {path}. Give each a file of its own.")
    sources = [source for source in inputs if source]
    for output in named.values():
        for source in sources:
            _refuse_changing(source, output)
        for pattern in click.get_current_context().meta.get(_PATTERNS, ()):
            _refuse_matching(pattern, output)
        if os.path.isfile(output) and holds_questions(output):  # noqa: PTH113
            raise InputError(f"{output} is an answer sheet, and would be overwritten. Choose another name.")


def _refuse_changing(source: Path, output: Path) -> None:
    is_folder = os.path.isdir(source)  # noqa: PTH112
    if is_folder and output.suffix.lower() in _NEVER_READ_AS_DATA:
        return
    files = source.rglob("*") if is_folder else [source]
    if os.path.isfile(output) and any(_is_same_file(output, file) for file in files):  # noqa: PTH113
        raise InputError(
            f"{output} is one of the input files, and would be overwritten. Choose another name."
        )
    if is_folder and any(_is_same_file(source, folder) for folder in _folders_around(output)):
        raise InputError(
            f"{output} is inside the input folder {source}, and could be read as data next time. "
            "Write it somewhere else."
        )


def _refuse_matching(pattern: Path, output: Path) -> None:
    folders = glob.glob(f"{pattern.parent}/.", recursive=True)  # noqa: PTH207  With "/.", ** finds this folder too.
    if fnmatch(output.name, pattern.name) and any(
        _is_same_file(Path(each), output.parent) for each in folders
    ):
        raise InputError(
            f"{output} fits the input {pattern}, and would be read as data next time. Write it somewhere else."
        )


def _folders_around(path: Path) -> Iterator[Path]:
    """Both as it is written, and where its links lead."""
    yield from Path(os.path.abspath(path)).parents  # noqa: PTH100  It settles "..", and follows no link.
    yield from Path(os.path.realpath(path)).parents


def _is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:  # One is not there yet.
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))
