"""What a command says where it needs a layout: the line to paste."""

import csv
import io
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cvicore.writing import Content, write_files

if TYPE_CHECKING:
    from cvicore.reading.layout import Layout

ARGUMENTS = "cvicore.arguments"
"""The key in click's context of the arguments as they were typed."""
_FLAGS = {"roles": "--role", "noise": "--noise-for"}


@contextmanager
def offering_a_line(save_to: Path | None) -> Iterator[None]:
    """Add it to a `LayoutNeeded`. With --save-layout the proposal is written, for the user to edit."""
    from cvicore.reading.layout_needed import LayoutNeeded

    try:
        yield
    except LayoutNeeded as needed:
        arguments = click.get_current_context().meta[ARGUMENTS]
        end = arguments.index("--") if "--" in arguments else len(arguments)
        words = ["cvicore", *arguments[:end], *_flags(needed.answers), *arguments[end:]]
        line = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        other = "add --save-layout FILE, edit that file, and give it with --layout"
        if save_to:
            write_files(layout_file(needed.proposal, save_to))
            other = f"edit {save_to}, which now holds the proposal, and give it with --layout"
        needed.confirmation = f"If that is right, run:\n\n  {line}\n\nIf not, change that line, or {other}."
        raise


def _flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    for name, value in keywords.items():
        flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
        if isinstance(value, dict):
            for key, words in value.items():
                for word in [words] if isinstance(words, str) else words:
                    yield from (flag, f"{key}={word}")
        elif name == "pattern":
            for pattern in value:
                yield from (flag, pattern)
        elif name in ("join", "no_truth", "shared_objects"):
            yield flag if value else f"--no-{name}"
        elif isinstance(value, list):
            yield from (flag, _with_commas(value))
        elif name == "truth" and click.get_current_context().command.name in ("compare", "study"):
            yield from (flag, _with_commas([value]))
        elif value:
            yield from (flag, value)
        else:
            yield f"{flag}="  # PowerShell drops an argument that is empty.


def _with_commas(names: Sequence[str]) -> str:
    """The reverse of `comma_list`."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(names)
    return text.getvalue()


def layout_file(layout: "Layout | None", path: Path | None) -> dict[Path, Content]:
    """What --save-layout writes, if anything."""
    return {path: layout.to_toml().encode()} if layout and path else {}
