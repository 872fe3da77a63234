"""The README and the manual: examples run as written, and links lead somewhere."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import cvicore
from cvicore.cli import main
from cvicore.estimation.demo import listings
from cvicore.resources import DASHBOARD

README = DASHBOARD / "README.md"
PAGES = [README, *sorted((DASHBOARD / "docs").glob("*.md"))]
OTHER_PAGES = [DASHBOARD / "CHANGELOG.md", *sorted((DASHBOARD / "benchmarks").glob("*.md"))]


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["examples"]).exit_code == 0


def test_the_examples_replace_nothing(tmp_path):
    (tmp_path / "examples" / "digits.csv").write_text("mine")
    refused = CliRunner().invoke(main, ["examples"])
    assert refused.exit_code == 2 and "holds other files" in refused.output
    assert (tmp_path / "examples" / "digits.csv").read_text() == "mine"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page):
    result = doctest.testfile(
        str(page), module_relative=False, optionflags=doctest.NORMALIZE_WHITESPACE, encoding="utf-8"
    )
    assert result.attempted and not result.failed


def test_the_readmes_commands(tmp_path):
    commands = re.findall(r"^cvicore ((?!site).*)$", README.read_text("utf-8").split("## ")[1], re.MULTILINE)
    printed = {}
    for command in commands:
        name, *arguments = shlex.split(command, comments=True)
        if name == "estimate":
            _answer(tmp_path / "sheet.csv")
        result = CliRunner().invoke(main, [name, *arguments])
        assert result.exit_code == 0 and "Provisional" not in result.stdout, result.output
        printed.setdefault(name, result.stdout)
    assert "\n\nward_10 is best" in printed["compare"] and "18.5% moved" in printed["diff"]
    assert "“matcher_c” is better" in printed["estimate"]
    assert "too sure" in (tmp_path / "report.html").read_text("utf-8")
    assert r"\toprule" in (tmp_path / "table.tex").read_text("utf-8")


def test_every_command_on_the_examples_needs_no_confirming(tmp_path):
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    commands = set(
        re.findall(r"^cvicore ((?:compare|study|diff) examples/.*?)(?: --figure.*| -o .*|$)", text, re.M)
    )
    assert len(commands) > 5
    for command in sorted(commands):
        result = CliRunner().invoke(main, [*shlex.split(command, comments=True), "--strict"])
        assert result.exit_code == 0, result.output


def _answer(path):
    sheet, table = pd.read_csv(path), pd.DataFrame(listings()).set_index("id")
    duplicates = [table.index[table.truth == table.truth[record]].drop(record) for record in sheet.record]
    sheet[sheet.columns[1]] = [";".join(map(str, ids)) or "none" for ids in duplicates]
    sheet.to_csv(path, index=False)


def test_the_example_of_adding_an_index_works_and_leaves_the_papers_26(tmp_path):
    manual = (DASHBOARD / "docs" / "architecture.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual.split("## Adding an index")[1], re.DOTALL)
    module = shutil.copytree(DASHBOARD / "cvicore", tmp_path / "cvicore") / "indices" / "pair_counting.py"
    module.write_text(module.read_text("utf-8") + example, "utf-8")
    script = """
import cvicore
from cvicore.paper import claims
labels = {"truth": list("aabb"), "mine": [0, 0, 0, 1]}
print(cvicore.score(*labels.values())["Gap"], cvicore.compare(labels).scores.loc["mine", "pair_gap"])
print(cvicore.predict_bias("Gap", [0.5, 0.5]), len(claims.TABLE_3))
"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert said == [str(1 - 1 / 6), str(1 - 1 / 6), "NCdec", "26"]


def test_the_readmes_timings_are_those_of_the_page_on_speed():
    figures = README.read_text("utf-8").split("## Figures")[1].split("\n## ")[0]
    timings = re.findall(r"[\d.]+ (?:s|ms|MB)\b", figures)
    measured = (DASHBOARD / "docs" / "speed.md").read_text("utf-8")
    assert len(timings) > 3 and [timing for timing in timings if f" {timing}" not in measured] == []


def test_the_citation_is_for_this_version():
    assert f"\nversion: {cvicore.__version__}\n" in (DASHBOARD / "CITATION.cff").read_text("utf-8")


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    linked = set()
    for page in [*PAGES, *OTHER_PAGES]:
        for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)$", path.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], anchor
            linked |= {path} if page == README else set()
    assert linked >= set(PAGES[1:])
