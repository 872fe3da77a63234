"""Write the site's files, and over none but its own."""

import json
from pathlib import Path

from plotly.offline import get_plotlyjs

from cvicore.arguments import Progress
from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.reports.entry import compare
from cvicore.reports.html import standalone_page, template
from cvicore.resources import EXAMPLES
from cvicore.ui.chart import CHART_SCRIPT, CHART_STYLE, asset
from cvicore.ui.links import TAKE_A_TRUTH
from cvicore.ui.shell import PAGES
from cvicore.ui.site.parts import PARTS
from cvicore.ui.teaching.pairs import board
from cvicore.writing import naming_failure, write_files

# A comment in HTML and in a script alike.
_MARK = "\n<!-- Written by cvicore site, which may replace it. -->\n"
_FILES = {slug: "index.html" if slug == "start" else f"{slug}.html" for slug in (*PARTS, "compare")}
_MENU = [
    (file, "A real comparison" if slug == "compare" else PAGES[slug].title) for slug, file in _FILES.items()
]


def write_site(folder: Path, progress: Progress) -> None:
    with naming_failure(folder):
        _refuse_other_files(folder)
        folder.mkdir(parents=True, exist_ok=True)
    texts = {"plotly.js": get_plotlyjs()}
    for done, (slug, file) in enumerate(_FILES.items(), 1):
        texts[file] = _page(slug)
        progress(done / len(_FILES))
    write_files({folder / file: (text + _MARK).encode() for file, text in texts.items()})


def _refuse_other_files(folder: Path) -> None:
    """Hidden ones, such as .git, are never in the way."""
    others = [
        path.name
        for path in (sorted(folder.iterdir()) if folder.exists() else ())
        if not path.name.startswith(".")
        and (
            path.is_symlink() or not path.is_file() or _MARK.strip().encode() not in path.read_bytes()[-100:]
        )
    ]
    if others:
        raise InputError(f"“{folder}” holds other files: {quoted(others)}. Name a new or empty folder.")


def _page(slug: str) -> str:
    frame = {"plotly": "", "menu": _MENU, "here": _FILES[slug]}
    if slug == "compare":
        return _with_links(
            standalone_page(compare(EXAMPLES["digits"].path).document(), **frame), {"example": "digits"}
        )
    script, style = CHART_SCRIPT + asset("site/address.js", "site/charts.js"), CHART_STYLE
    if slug == "pairs":
        script, style = board.SCRIPT + asset("site/address.js", "site/counting.js"), board.STYLE
    parts, following = PARTS[slug](), _MENU[list(_FILES).index(slug) + 1]
    html = template("site.html").render(
        title=parts[0].title, parts=parts, next=following, script=script, style=style, **frame
    )
    return _with_links(html, {key: value for part in parts for key, value in part.every_setting.items()})


def _with_links(html: str, settings: dict[str, str | None]) -> str:
    """Add the script for links, which the comparison needs too, though it is an ordinary report."""
    take_a_truth = [file for slug, file in _FILES.items() if slug in TAKE_A_TRUTH]
    script = asset("site/address.js", "site/links.js")
    script += f"tendLinks({json.dumps(settings)}, {json.dumps(take_a_truth)});"
    before, end, after = html.rpartition("</body>")
    return f'{before}<script type="module">\n{script}\n</script>\n{end}{after}'
