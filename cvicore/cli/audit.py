"""`cvicore audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cvicore.arguments import Progress
from cvicore.cli.results import OutputOptions, format_options, saved_result

if TYPE_CHECKING:
    from cvicore.reports.result import Result


@click.command(context_settings={"ignore_unknown_options": True})  # A formula may start with a minus.
@click.argument("name", metavar="INDEX_OR_FORMULA")
@format_options
def audit(name: str, **options: Any) -> None:
    """Test an index for bias, and look for its faults and its twins.

    Give an index's name, or a formula of the pair counts k11, k10, k01 and k00, with NAME= before it if you like.
    A saved JSON audit can be given too, to write it in another format.

    \b
    Examples:
      cvicore audit RI
      cvicore audit "gps=sqrt(k11/(k11+k01)*k00/(k00+k01))" -o gps.html
      cvicore audit FM --figure skewed -o skewed.pdf
    """
    from cvicore.indices import get_index
    from cvicore.reports.audit import Audit

    files = [Path(name)] if name.lower().endswith(".json") else []
    output = OutputOptions.take(options, files)

    def result(progress: Progress) -> "Result":
        saved = saved_result(files, ()) if files else None
        return saved or Audit.of(get_index(name), progress)

    output.deliver(result, "Auditing")
