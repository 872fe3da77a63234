"""The one way in which files are written: a failure leaves the earlier ones as they were."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from cvicore.errors import InputError

Content = bytes | Callable[[IO[bytes]], object]
"""The bytes, or a function that writes them in pieces."""


def write_files(contents: Mapping[Path, Content]) -> None:
    """Each goes to a hidden draft beside it. The drafts take the files' places only once all are whole."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            with naming_failure(path):
                if is_device(path):
                    _write(path, content)
                else:
                    drafts[path] = _empty_draft(path)
                    _write(drafts[path], content)
        for path, draft in drafts.items():
            with naming_failure(path):
                draft.replace(os.path.realpath(path))
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def is_device(path: Path) -> bool:
    """A pipe or a terminal, which cannot be replaced. A folder counts too, so that writing to it fails at once."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113  These never raise.


def _empty_draft(path: Path) -> Path:
    """Beside the file that a link leads to, and as private as that is."""
    with suppress(FileNotFoundError):
        path.stat()  # A loop of links fails here.
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    draft.touch()
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)
    return draft


def _write(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        if isinstance(content, bytes):
            file.write(content)
        else:
            content(file)


@contextmanager
def naming_failure(place: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, and a command ends quietly.
    except OSError as error:
        raise InputError(f"Cannot write {place}: {error.strerror}. Choose another place.") from error
