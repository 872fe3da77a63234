"""The `cvicore` command. Each command imports the library only once it runs, so that help is quick."""

import atexit
import gc
from typing import Any

import click

from cvicore._version import __version__
from cvicore.cli.app import app, examples, site
from cvicore.cli.audit import audit
from cvicore.cli.compare import compare, diff, study
from cvicore.cli.confirming import ARGUMENTS
from cvicore.cli.estimate import estimate
from cvicore.cli.output import COMMAND_WORDS
from cvicore.cli.sample import sample
from cvicore.errors import InputError
from cvicore.formatting import terminal_text

_OBJECTS_BETWEEN_SWEEPS = 500_000


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        # On Windows, click would take the * in --candidates "kmeans_*" for files.
        keywords["windows_expand_args"] = False
        return super().main(*arguments, **keywords)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {terminal_text(error.worded(COMMAND_WORDS))}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="cvicore")
@click.pass_context
def main(context: click.Context) -> None:
    """Learn which clustering is best, and whether to trust that."""
    atexit.register(gc.freeze)  # Sweeping all that was imported would cost a tenth of a second at exit.
    if context.invoked_subcommand != "app":
        gc.set_threshold(_OBJECTS_BETWEEN_SWEEPS)  # As would sweeping while it is imported.


main.add_command(app)
main.add_command(site)
main.add_command(examples)
main.add_command(compare)
main.add_command(study)
main.add_command(diff)
main.add_command(sample)
main.add_command(estimate)
main.add_command(audit)
