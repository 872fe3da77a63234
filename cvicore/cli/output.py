"""Where the commands put their results and show their progress."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from cvicore.formatting import terminal_text
from cvicore.messages import Message, OptionWords
from cvicore.writing import Content, is_device, naming_failure, write_files

COMMAND_WORDS = OptionWords(
    "--{name}",
    truth_or_none="--truth or --no-truth",
    no_truth="--no-truth",
    no_id='--id=""',
    no_count='--count=""',
    blank_truth="--blank-truth alone or --blank-truth unknown",
    no_overlapping="--no-overlapping",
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


def tell(texts: Iterable[str | Message], mark: str = "") -> None:
    """On standard error, for what a file or a table of numbers has no place for."""
    for text in texts:
        said = text.worded(COMMAND_WORDS) if isinstance(text, Message) else text
        click.echo(terminal_text(mark + said), err=True)


def write_outputs(main: str | bytes, path: Path | None, others: Mapping[Path, Content]) -> None:
    """With no path, the main one goes to standard output. Unless all can be written, no file is changed."""
    if path is None or str(path) == "-":
        assert isinstance(main, str), "an image goes to a file"
        with naming_failure("the output"):
            _write_to_stdout(main)
        write_files(others)
    elif isinstance(main, str):
        write_files({**others, path: _without_controls(main) if is_device(path) else main.encode()})
    else:
        write_files({**others, path: main})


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
