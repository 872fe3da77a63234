"""Groups and the way to pick a setting, on the pages."""

from playwright.sync_api import expect

from cvicore import compare, study
from tests.report.helpers import mentions
from tests.report.test_honest_leads import CELLS, tuned
from tests.report.test_several_truths import TABLE as ANNOTATED
from tests.studies.test_across_data_sets import shapes
from tests.visiting import (
    add,
    answer,
    choose,
    confirm,
    correct,
    give_role,
    go_to,
    open_panel,
    upload,
    words_of_saved_picture,
)


def test_groups_are_in_the_verdict_the_chart_and_a_control(visit, tmp_path):
    page = visit("/compare")
    upload(page, "cells.csv", CELLS.to_csv(index=False))
    expect(answer(page)).to_have_text(compare(CELLS).verdict)
    picture = words_of_saved_picture(page, tmp_path)
    assert compare(CELLS).qualifiers in " ".join(picture.split()) and mentions(
        compare(CELLS).qualifiers, 4, "donor"
    )
    assert "is best" not in picture
    page.get_by_role("tab", name="Is the lead real?").click()
    expect(page.get_by_text("The lead of a over b in each “donor”")).to_be_visible()
    correct(page, "donor", "Not used")
    expect(answer(page)).to_have_text(compare(CELLS, groups=False).verdict)


def test_a_second_truth_is_chosen_in_the_table_and_has_an_example(visit):
    page, table = visit("/compare"), ANNOTATED[["ann", "bo", "like_ann", "like_bo"]]
    upload(page, "spots.csv", table.to_csv(index=False))
    give_role(page, "bo", "Truth")
    give_role(page, "ann", "Another truth")
    confirm(page)
    expected = compare(table, truth=["bo", "ann"]).verdict
    expect(answer(page)).to_have_text(expected)
    open_panel(page)
    confirm(page)
    go_to(page, "Study")
    expect(answer(page)).to_have_text(expected)
    page = visit("/compare?example=annotators")
    expect(answer(page)).to_contain_text("is clear against both truths")
    expect(page.locator(".legendtext", has_text="Ceiling").first).to_be_visible()


def test_whether_data_sets_share_objects_is_asked_and_can_be_corrected(visit):
    tables, page = shapes(), visit("/study")
    add(page, {f"{title}.csv": table.to_csv(index=False) for title, table in tables.items()}, box=0)
    expect(page.get_by_text("may hold the same objects")).to_be_visible()
    expect(answer(page)).to_have_count(0)
    confirm(page)
    expect(answer(page)).to_have_text(study(tables, shared_objects=True).verdict)
    open_panel(page)
    choose(page, "The data sets hold", "Different objects")
    page.get_by_role("tab", name="Is the lead real?").click()
    expect(page.get_by_text("Each p comes from Wilcoxon's test").first).to_be_visible()
    expect(page.get_by_text("a t-test")).to_have_count(0)


def test_the_way_to_pick_is_a_control(visit):
    tables, page = tuned(), visit("/study")
    add(page, {f"{title}.csv": table.to_csv(index=False) for title, table in tables.items()}, box=0)
    expect(answer(page)).to_have_text(study(tables).verdict)
    choose(page, "How to pick a setting", "Each method has the setting nearest the true number of clusters")
    expect(answer(page)).to_have_text(study(tables, pick="true-count").verdict)
