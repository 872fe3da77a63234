"""Where the commands put their results and show their progress."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

import click

from cvicore.arguments import Progress
from cvicore.errors import InputError

_QUIET_SECONDS = 1


def refuse_overwriting(output: Path | None, inputs: Iterable[str | Path]) -> None:
    if output and output.resolve() in [Path(file).resolve() for file in inputs]:
        raise InputError(
            f"{output} is one of the input files, and would be overwritten. Choose another name."
        )


def write_output(text: str, path: Path | None) -> None:
    """To standard output, or to a file that is replaced only once the whole text is on disk."""
    data = text.encode()
    if path is None or str(path) == "-":
        click.echo(data, nl=False)
        return
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A device or pipe cannot be replaced.
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


@contextmanager
def progress_bar(text: str) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal and the work turns out long."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True)
    task = bar.add_task(text, total=None)  # It pulses while files are read, before any step is done.
    timer = Timer(_QUIET_SECONDS, bar.start)
    timer.start()
    try:
        yield lambda done: bar.update(task, total=1, completed=done)
    finally:
        timer.cancel()
        timer.join()
        bar.stop()
