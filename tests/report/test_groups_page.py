"""Groups and the way to pick a setting, on the pages."""

from playwright.sync_api import expect

from cvicore import compare, study
from tests.report.test_honest_leads import CELLS, tuned
from tests.visiting import (
    add,
    answer,
    choose,
    correct,
    upload,
    words_of_saved_picture,
)


def test_groups_are_in_the_verdict_the_chart_and_a_control(visit, tmp_path):
    page = visit("/compare")
    upload(page, "cells.csv", CELLS.to_csv(index=False))
    expect(answer(page)).to_have_text(compare(CELLS).verdict)
    picture = words_of_saved_picture(page, tmp_path)
    assert "Intervals allow for 4 groups" in picture and "is best" not in picture
    page.get_by_role("tab", name="Is the lead real?").click()
    expect(page.get_by_text("The lead of a over b in each “donor”")).to_be_visible()
    correct(page, "donor", "Not used")
    expect(answer(page)).to_have_text(compare(CELLS, groups=False).verdict)


def test_the_way_to_pick_is_a_control(visit):
    tables, page = tuned(), visit("/study")
    add(page, {f"{title}.csv": table.to_csv(index=False) for title, table in tables.items()}, box=0)
    expect(answer(page)).to_have_text(study(tables).verdict)
    choose(page, "How to pick a setting", "Each method has the setting nearest the true number of clusters")
    expect(answer(page)).to_have_text(study(tables, pick="true-count").verdict)
