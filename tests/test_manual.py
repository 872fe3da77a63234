"""The README and the manual: examples run as written, and links lead somewhere."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from cvicore.cli import main
from cvicore.resources import DASHBOARD

README = DASHBOARD / "README.md"
PAGES = [README, *sorted((DASHBOARD / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(DASHBOARD / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page):
    result = doctest.testfile(
        str(page), module_relative=False, optionflags=doctest.NORMALIZE_WHITESPACE, encoding="utf-8"
    )
    assert result.attempted and not result.failed


def test_the_readmes_commands(tmp_path):
    commands = re.findall(r"^cvicore ((?:compare|study) .*)$", README.read_text("utf-8"), re.MULTILINE)
    results = [CliRunner().invoke(main, shlex.split(command)) for command in commands]
    assert [result.exit_code for result in results] == [0, 0, 0]
    assert "\n\nward_10 is best" in results[0].stdout
    assert "scored as singletons" in (tmp_path / "report.html").read_text("utf-8")
    assert r"\toprule" in (tmp_path / "table.tex").read_text("utf-8")


def test_the_example_of_adding_an_index_works_and_leaves_the_papers_26(tmp_path):
    manual = (DASHBOARD / "docs" / "architecture.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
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


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    linked = set()
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)$", path.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], anchor
            linked |= {path} if page == README else set()
    assert linked >= set(PAGES[1:])
