"""A page honours its link or says why not, and keeps a visitor's choices for as long as they apply."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cvicore
from cvicore.resources import EXAMPLES
from harness.dashboard import wait_until_idle
from tests.estimation.pages import click
from tests.studies.helpers import noisy
from tests.theory.pages import scene, words
from tests.visiting import add, answer, choose, confirm, download, give_role, go_to, open_panel, upload

RNG = np.random.default_rng(0)
CLASSES = np.arange(200) % 4
TABLE = pd.DataFrame({"id": [f"c{row}" for row in range(200)], "truth": CLASSES})
TABLE = TABLE.assign(good=noisy(RNG, CLASSES, 0.1, 4), poor=noisy(RNG, CLASSES, 0.5, 4))
NO_TABLE = {"picture.csv": "\x89PNG\r\n\x1a\n\x00\x00"}


def warning(page):
    return page.locator(".cvi-warning")


@pytest.mark.parametrize(("text", "share"), [("2/3", 2 / 3), ("72", 0.72), ("72%", 0.72), ("0.72", 0.72)])
def test_a_share_in_a_link_is_read_as_a_typed_one_is(app, text, share):
    page = app("explore", p1=text, r=3)
    assert scene(page, "curves")["shares"][0] == pytest.approx(share, abs=1e-6)
    assert "in place of" not in words(page)


@pytest.mark.parametrize("settings", [{"p1": "most"}, {"r": 51}, {"r": "1/0"}])
def test_a_number_that_cannot_be_taken_is_named(app, settings):
    (text,) = settings.values()
    assert f"“{text}”" in words(app("explore", **settings))


def test_a_note_on_the_link_goes_once_the_slider_is_moved(visit):
    page = visit("/explore?r=500")
    expect(warning(page)).to_contain_text("r = 50")
    page.get_by_role("slider", name="True classes").press("ArrowLeft")
    expect(warning(page)).to_have_count(0)


@pytest.mark.parametrize("slug", ["compare", "study", "estimate", "sampling"])
def test_an_index_that_cannot_be_used_is_named_until_another_is_chosen(visit, slug):
    page = visit(f"/{slug}?index=(k11+k00)/M")
    expect(warning(page).filter(has_text="%2B")).to_be_visible()
    label = {"estimate": "Score", "sampling": "Index"}.get(slug, "What should decide")
    choose(page, label, "Rand index (RI)")
    expect(warning(page).filter(has_text="%2B")).to_have_count(0)


def test_a_formula_can_be_estimated(visit):
    page = visit("/estimate?index=j%3Dk11/(k11%2Bk10%2Bk01)")
    click(page, "Judge")
    click(page, "Answer 50 for me")
    page.get_by_text("Reveal the exact scores").click()
    expect(page.locator(".st-key-intervals .cvi-sentence")).to_contain_text("The exact score lies in")
    expect(page.locator(".st-key-intervals .cvi-sentence")).to_contain_text(" j ")


def test_a_formula_is_still_there_after_a_visit_to_another_page(visit):
    page = visit("/audit?index=k11/M")
    go_to(page, "Compare", "Audit an index")
    expect(page.get_by_role("textbox", name="A formula")).to_have_value("k11/M")


def test_a_formula_with_no_value_has_no_verdict(app):
    (panel,) = scene(app("audit", index="sqrt(0-k00)"), "curve")["panels"]
    assert "NCneu" not in panel["status"]["text"] and "no finite score" in panel["status"]["text"]


def test_a_margin_can_be_typed_in_percent(visit):
    page = visit("/estimate")
    page.get_by_role("slider", name="Wanted margin").focus()
    page.keyboard.type("5%\n")
    expect(page.locator(".st-key-plan .cvi-sentence")).to_contain_text("±0.05")


def test_the_first_point_can_be_labelled_with_no_click(visit):
    page = visit("/estimate")
    click(page, "Label")
    expect(page.locator(".st-key-point-label input")).to_be_focused()


def test_no_box_stays_open_over_an_uploaded_sheet(visit, tmp_path):
    first = visit("/estimate")
    click(first, "Judge")
    click(first, "Answer 50 for me")
    page = visit("/estimate")
    page.get_by_test_id("stPopoverButton").filter(has_text="Upload a sheet").click()
    page.locator("input[type=file]").set_input_files(download(first, "Download the sheet", tmp_path))
    expect(page.get_by_text("50 of ")).to_be_visible()
    expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()


def test_a_run_that_was_chosen_for_one_file_is_not_downloaded_for_the_next(visit, tmp_path):
    page = visit("/compare")
    upload(page, "monday.csv", TABLE.to_csv(index=False))
    page.get_by_role("tab", name="Mistakes").click()
    choose(page, "Where does this candidate go wrong?", "poor")
    assert pd.read_csv(download(page, "Objects, by poor", tmp_path))["cluster"].equals(TABLE["poor"])
    upload(page, "tuesday.csv", TABLE[:150].to_csv(index=False))
    expect(page.get_by_text("150 rows")).to_be_visible()
    assert pd.read_csv(download(page, "Objects", tmp_path))["cluster"].equals(TABLE["good"][:150])


def test_an_id_that_gives_up_its_role_does_not_become_a_candidate(visit):
    page = visit("/compare")
    upload(page, "monday.csv", TABLE.to_csv(index=False))
    open_panel(page)
    give_role(page, "poor", "Id")
    give_role(page, "poor", "Clustering to judge")
    confirm(page)
    expect(page.get_by_text("Read as:")).to_contain_text("2 candidates")


def test_a_failed_upload_leaves_the_earlier_data_on_the_other_pages(visit):
    page = visit("/compare")
    upload(page, "monday.csv", TABLE.to_csv(index=False))
    add(page, NO_TABLE, box=0)
    go_to(page, "Study")
    expect(answer(page)).to_have_text(cvicore.study(TABLE).verdict)


def version(column):
    return TABLE[["id", column]].rename(columns={column: "cluster"}).to_csv(index=False)


def test_a_file_that_cannot_be_read_takes_no_box(visit):
    page = visit("/changes")
    add(page, {"a.csv": version("truth")}, box=0)
    add(page, {"b.csv": version("good")}, box=1)
    add(page, NO_TABLE, box=0)
    add(page, {"c.csv": version("poor")}, box=1)
    expect(answer(page)).to_have_text(cvicore.diff(TABLE["truth"], TABLE["poor"]).verdict)


def test_the_page_says_when_stable_ids_change_boxes(visit):
    folder = EXAMPLES["versions"].path
    page = visit("/changes")
    add(page, {"a.csv": (folder / "new.csv").read_text()}, box=0)
    add(page, {"ids.csv": cvicore.diff(folder / "old.csv", folder / "new.csv").objects.to_csv()}, box=1)
    wait_until_idle(page)
    expect(warning(page).filter(has_text="changed places")).to_be_visible()
