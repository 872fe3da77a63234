"""Where the commands put their results and show their progress."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer
from typing import IO

import click

from cvicore.arguments import Progress, no_progress
from cvicore.errors import InputError
from cvicore.formatting import terminal_text
from cvicore.messages import Message, OptionWords

COMMAND_WORDS = OptionWords(
    "--{name}",
    truth_or_none="--truth or --no-truth",
    no_truth="--no-truth",
    no_id="--id ''",
    no_count="--count ''",
    blank_truth="--blank-truth alone or --blank-truth unknown",
    overlapping="--overlapping or --no-overlapping",
    noise_for="--noise-for",
    header="--header or --no-header",
    roles="--role",
    file_format="--file-format",
    join="--join or --no-join",
    study="cvicore study --by",
    in_no_class="--blank-truth alone",
    no_shared_objects="--no-shared-objects",
    cluster_lines="--file-format NAME=clusters",
)
_QUIET_SECONDS = 1


def refuse_overwriting(output: Path | None, inputs: Iterable[str | Path]) -> None:
    """Keep the input, and anybody's answers."""
    if output is None or not os.path.isfile(output):  # noqa: PTH113  Unlike Path.is_file, it never raises.
        return
    if any(os.path.exists(file) and output.samefile(file) for file in inputs):  # noqa: PTH110
        raise InputError(
            f"{output} is one of the input files, and would be overwritten. Choose another name."
        )
    from cvicore.estimation.sheet_files import holds_questions

    if holds_questions(output):
        raise InputError(f"{output} is an answer sheet, and would be overwritten. Choose another name.")


def tell(texts: Iterable[str | Message], mark: str = "") -> None:
    """On standard error, for what a file or a table of numbers has no place for."""
    for text in texts:
        said = text.worded(COMMAND_WORDS) if isinstance(text, Message) else text
        click.echo(terminal_text(mark + said), err=True)


def write_output(text: str | bytes, path: Path | None) -> None:
    """To standard output, or to a file that is replaced only once the whole text is on disk."""
    with _naming_failure(path):
        if isinstance(text, bytes):
            assert path, "an image goes to a file"
            _replace(path, lambda file: file.write(text))
        elif path is None or str(path) == "-":
            _write_to_stdout(text)
        elif path.exists() and not path.is_file():
            path.write_bytes(_without_controls(text))  # A device or pipe cannot be replaced.
        else:
            _replace(path, lambda file: file.write(text.encode()))


def write_file(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """For what is written in pieces."""
    with _naming_failure(path):
        _replace(path, write)


@contextmanager
def _naming_failure(path: Path | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, and click ends quietly.
    except OSError as error:
        raise InputError(
            f"Cannot write {path or 'the output'}: {error.strerror}. Choose another place."
        ) from error


def _write_to_stdout(text: str) -> None:
    try:
        click.echo(_without_controls(text), nl=False)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python would try again at exit.
        raise


def _without_controls(text: str) -> bytes:
    """Codes that could drive a terminal, spelled out as JSON would."""
    return re.sub(
        r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", lambda match: f"\\u{ord(match[0]):04x}", text
    ).encode()


def _replace(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    with suppress(FileNotFoundError):
        path.stat()  # A loop of links fails here.
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        draft.touch()
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        with draft.open("wb") as file:
            write(file)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def progress_bar(text: str) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal and the work turns out long."""
    if not sys.stderr.isatty():
        yield no_progress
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
