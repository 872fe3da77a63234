"""The Study page, as a visitor meets it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from cvicore import Study, study
from harness.dashboard import wait_until_idle
from tests.report.helpers import naming
from tests.studies.helpers import PATTERN, data_sets, expected, found, long, wide
from tests.visiting import add, answer, choose, confirm, download, give_role, go_to, upload

TABLES = data_sets()
FILES = {f"{title}.csv": table.to_csv(index=False) for title, table in TABLES.items()}


def pattern_box(page):
    return page.get_by_role("textbox", name="Pattern of the columns' names")


def type_pattern(page, text):
    pattern_box(page).fill(text)
    pattern_box(page).press("Enter")
    wait_until_idle(page)


@pytest.mark.parametrize("example", ["benchmark", "seeds"])
def test_every_tab_of_an_example_draws(visit, example):
    page = visit(f"/study?example={example}")
    expect(answer(page)).to_be_in_viewport()
    expect(page.locator(".cvi-plot .point").first).to_be_in_viewport()
    for tab in page.get_by_role("tab").all():
        tab.click()
        for plot in page.locator("[role=tabpanel]:visible .cvi-plot").all():
            plot.scroll_into_view_if_needed()
            expect(plot.locator(".main-svg").first).to_be_visible()


def test_several_files_are_data_sets_and_stay_with_their_visitor(visit, tmp_path):
    page, verdict = visit("/study"), study(TABLES, pattern=PATTERN).verdict
    add(page, FILES, box=0)
    expect(answer(page)).to_have_text(verdict)
    expect(page.get_by_text("Read as:")).to_contain_text(
        "“good_k2_s0”, which is method good, setting 2 and run 0"
    )
    stored = download(page, "JSON", tmp_path)
    assert found(Study.from_json(stored)) == pytest.approx(expected(TABLES))
    exported = visit(download(page, "HTML report", tmp_path).as_uri(), offline=True)
    expect(exported.locator(".cvi-plot .point").first).to_be_visible()

    go_to(page, "Compare", "Study")
    expect(answer(page)).to_have_text(verdict)
    other = visit("/study")
    expect(answer(other)).to_contain_text("12 data sets")
    other.locator("input[type=file]").first.set_input_files(stored)
    expect(answer(other)).to_have_text(verdict, timeout=30_000)


def test_a_wrong_pattern_or_file_can_be_corrected(visit):
    page = visit("/study")
    add(page, FILES, box=0)
    type_pattern(page, "{model}")
    expect(page.locator(".cvi-error")).to_contain_text("must hold one or more of")
    expect(page.get_by_text("The results have not changed")).to_be_visible()
    type_pattern(page, "{method}_s{run}")
    expect(answer(page)).to_contain_text("good_k")
    add(page, {"empty.csv": " "})
    expect(page.locator(".cvi-error")).to_contain_text("is empty")
    for name in ("empty.csv", "set2.csv"):
        page.get_by_role("button", name=f"Remove “{name}”").click()
        wait_until_idle(page)
    expect(answer(page)).to_contain_text(study(data_sets(2), pattern="{method}_s{run}").verdict)


def test_a_long_table_is_split_by_sample_and_a_sweep_is_chosen(visit):
    page = visit("/study")
    add(page, {"runs.csv": long(TABLES).rename(columns={"dataset": "donor"}).to_csv(index=False)}, box=0)
    give_role(page, "donor", "Clustered separately for each value")
    confirm(page)
    expect(answer(page)).to_contain_text(naming("good", 3, "ARI"))
    page.get_by_role("tab", name="Along the sweep").click()
    choose(page, "Data set", "set2")
    choose(page, "Method", "poor")
    expect(page.locator(".cvi-title:visible", has_text="poor").first).to_contain_text("set2")


def test_an_unnamed_truth_is_a_question(visit):
    table = wide().rename(columns={"truth": "major"})
    table["major"] = np.array(["B cell", "T cell", "NK cell", "monocyte"])[table["major"]]
    page = visit("/study")
    upload(page, "cells.csv", table.assign(minor=table["major"] + ["", " naive"] * 60).to_csv(index=False))
    expect(answer(page)).to_have_count(0)
    give_role(page, "major", "Truth")
    confirm(page)
    expect(answer(page)).to_have_text(study(wide(), pattern=PATTERN).verdict)


def test_compare_hands_a_sweep_over(visit):
    page = visit("/compare")
    upload(page, "cells.csv", wide().to_csv(index=False))
    page.get_by_role("link", name="open them as a study").click()
    expect(answer(page)).to_have_text(study(wide(), pattern=PATTERN).verdict, timeout=30_000)
    expect(page.get_by_text("Read as:")).to_contain_text(
        "“good_k2_s0”, which is method good, setting 2 and run 0"
    )
    expect(visit(page.url).get_by_text("Your upload is gone")).to_be_visible()
