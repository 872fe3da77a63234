"""A comparison and a study have one document, and a section or a check that is added reaches every view of it."""

import re
from html import unescape
from typing import get_args

import numpy as np
import pytest

import cvicore
from cvicore import Report, Study, compare, study
from cvicore.bias.likeness import grouped_by_order
from cvicore.indices import get_index
from cvicore.messages import LIBRARY_WORDS
from cvicore.reports import cautions, outline
from cvicore.reports.document import Finding, Topic
from cvicore.reports.terminal import terminal_text_of
from cvicore.resources import DASHBOARD, EXAMPLES
from tests.report.helpers import finding, mentions, section, shows, warns
from tests.studies.helpers import PATTERN, data_sets, noisy, run, wide

DIGITS = EXAMPLES["digits"].path
RNG = np.random.default_rng(0)
TRUTH = np.arange(200) % 4
LABELS = {"truth": TRUTH, "good": noisy(RNG, TRUTH, 0.1, 4), "fair": noisy(RNG, TRUTH, 0.5, 4)}


def titles(result):
    return [each.title for each in result.document().sections]


def contents(result):
    document = result.document()
    return [
        (
            each.title,
            each.intro,
            each.findings,
            each.tables(),
            each.notes(),
            [panel.title for panel in each.panels()],
        )
        for each in (*document.sections, *document.details())
    ]


def long_views(result):
    """The long text and the HTML, of the result and of its saved file."""
    for view in (result, type(result).from_json(result.to_json())):
        yield " ".join(terminal_text_of(view.document(), 100, LIBRARY_WORDS, everything=True).split())
        yield unescape(view.to_html())


def test_compare_and_study_share_sections_and_figures():
    report, swept = compare(DIGITS), study(DIGITS)
    singly = study(
        DIGITS, pattern="{method}", indices=report.evaluation.keys
    )  # By default a study has fewer.
    assert {"Scores", "Is the lead real?", "Bias", "Trivial rivals"} <= set(titles(report))
    assert titles(report) == titles(swept) == titles(singly)
    assert {"intervals", "chance", "mistakes"} <= set(report.figures) < set(swept.figures)
    assert "sweep" in swept.figures and report.figures == singly.figures
    assert contents(report) == contents(singly)
    assert [name for name in report.figures if report.figure(name) != singly.figure(name)] == []


@pytest.mark.parametrize(
    "data", [wide(), data_sets(), wide().drop(columns="truth")], ids=["one data set", "several", "no truth"]
)
def test_a_saved_study_reopens_with_the_same_sections(data):
    result = study(data, pattern=PATTERN)
    opened = Study.from_json(result.to_json())
    assert titles(result) and contents(opened) == contents(result)
    assert opened.outcome == result.outcome
    unsaved = ["mistakes"] if len(result.datasets) > 1 else []
    assert opened.figures == [name for name in result.figures if name not in unsaved]


def test_the_section_on_bias_is_short_and_shows_indices_that_rank_alike_once():
    text, whole = (run("compare", DIGITS, *options).stdout for options in (["--section", "bias"], ["--all"]))
    assert len(text.splitlines()) <= min(90, len(whole.splitlines()) / 3)
    assert re.findall(r"^(.+)\n=+$", text, re.MULTILINE) == ["Bias"]
    (table,) = section(compare(DIGITS), "Bias").tables()
    rows = [row[0].text for row in table.rows]
    assert all(len(re.findall(rf"^{re.escape(name)}  ", text, re.MULTILINE)) == 1 for name in rows)
    for shown, alike in (("RI", "Mirkin"), ("JI", "Dice"), ("JI", "ARE"), ("MI", "VI-merge")):
        assert shown in rows and alike not in rows and mentions(table.caption, shown, alike)
    assert len(grouped_by_order([*map(get_index, rows)])) == len(rows)


def test_the_registry_has_the_index_that_decides_for_covers():
    assert "omega" in cvicore.INDICES and cvicore.INDICES["omega"].key == "omega"


def example(heading, **names):
    """The names that the code under a heading of the manual defines, beside those that it is given."""
    manual = (DASHBOARD / "docs" / "architecture.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", manual.split(heading)[1], re.DOTALL)[1], names)
    return names


def test_the_manuals_example_of_a_section_shows_in_every_long_view(monkeypatch):
    monkeypatch.setattr(
        outline, "SECTIONS", (*outline.SECTIONS, example("## Adding a section")["sizes_section"])
    )
    report = compare(LABELS)
    (table,) = section(report, "Sizes").tables()
    assert [[cell.text for cell in row] for row in table.rows] == [["good", "4"], ["fair", "4"]]
    assert all(table.caption in text for text in long_views(report))


def test_the_manuals_example_of_a_check_warns_in_every_view(monkeypatch):
    monkeypatch.setattr(cautions, "CHECKS", (example("## Adding a check", **vars(cautions))["_few_objects"],))
    assert not warns(compare(LABELS), "few-objects")
    report = compare({name: labels[:40] for name, labels in LABELS.items()})
    assert warns(report, "few-objects", 40) and shows(Report.from_json(report.to_json()), "few-objects")
    assert all(finding(report, "few-objects").text in text for text in long_views(report))


@pytest.mark.parametrize("no_truth", [False, True])
def test_a_remark_is_shown_whatever_its_topic(monkeypatch, no_truth):
    remarks = [Finding(topic, f"A remark on {topic}.", code="trial") for topic in get_args(Topic)]
    monkeypatch.setattr(cautions, "CHECKS", (lambda _: remarks,))
    for text in long_views(compare(LABELS, no_truth=no_truth)):
        assert [each.topic for each in remarks if each.text not in text] == []


def test_a_finding_cannot_have_a_topic_that_a_saved_file_may_not():
    with pytest.raises(ValueError, match=r"'sizes'.*verdict"):
        Finding("sizes", "A remark.")
