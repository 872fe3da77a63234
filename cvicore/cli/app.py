"""`cvicore app`, `cvicore site` and `cvicore examples`: the commands that take no labels."""

from pathlib import Path

import click

from cvicore.cli.output import tell
from cvicore.cli.paths import PATH
from cvicore.errors import InputError
from cvicore.progress import progress_bar
from cvicore.resources import DASHBOARD
from cvicore.writing import naming_failure, write_files


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The port.  [default: the first free one from 8501]"
)
@click.option(
    "--address", default="localhost", show_default=True, help="Where to listen. 0.0.0.0 serves your network."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def app(port: int | None, address: str, no_browser: bool) -> None:
    """Open the dashboard."""
    # Slow to import, and the other commands do without.
    from streamlit import net_util
    from streamlit.web.cli import main as streamlit

    # When it serves a network, Streamlit asks a web service for this machine's public address. No option stops that.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    options = [f"--server.address={address}"]
    if port:
        options.append(f"--server.port={port}")
    if no_browser:
        options.append("--server.headless=true")
    streamlit(["run", str(DASHBOARD / "app.py"), *options], prog_name="streamlit")


@click.command()
@click.argument("folder", type=PATH)
def site(folder: Path) -> None:
    """Write the lesson as web pages that need no server.

    They work from a disk or on any web site. FOLDER must be new, empty, or written by this command.
    """
    from cvicore.ui.site.folder import write_site

    with progress_bar("Drawing") as progress:
        write_site(folder, progress)
    tell([f"Open {folder / 'index.html'}, or publish the whole folder."])


@click.command()
@click.argument("folder", type=PATH, default="examples")
def examples(folder: Path) -> None:
    """Copy the manual's example files to a new FOLDER, by default ./examples."""
    source = DASHBOARD / "examples"
    files = [path for path in source.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")]
    copies = {folder / path.relative_to(source): path.read_bytes() for path in files}
    with naming_failure(folder):
        if any(path.is_file() for path in folder.rglob("*")):
            raise InputError(f"“{folder}” holds other files. Name a new or empty folder.")
        for copy in copies:
            copy.parent.mkdir(parents=True, exist_ok=True)
    write_files(copies)
    tell([f"Try: cvicore compare {folder / 'digits.csv'}"])
