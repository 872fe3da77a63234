"""A progress bar for long work in a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

from cvicore.arguments import Progress, no_progress

_QUIET_SECONDS = 1


@contextmanager
def progress_bar(text: str, is_wanted: bool = True) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal and the work turns out long."""
    if not (is_wanted and sys.stderr and sys.stderr.isatty()):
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
