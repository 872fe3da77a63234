import pandas as pd
import pytest
from playwright.sync_api import expect

from harness.dashboard import press_thumb, wait_until_idle
from tests.estimation.pages import click, upload_data, upload_sheet
from tests.visiting import reload

MARKUP = "<img src=x onerror=alert(1)> **b**"


def text_of(test):
    return " ".join(element.proto.body for element in test.get("html"))


def sheet_of(test):
    return list(test.session_state["answer-store"].sheets.values())[-1]


@pytest.mark.parametrize(
    "settings",
    [
        {"index": "variation_of_information", "data": "digits", "replace": 0},
        {"index": "pearson", "data": 10, "log_t": 99, "replace": 0, "trials": -1},
        {"index": "adjusted_mutual_info", "data": 10, "trials": 5, "log_t": "nan", "seed": "<b>"},
    ],
)
def test_the_lab_runs_at_its_edges(app, settings):
    test = app("sampling", **settings)
    assert 'cvi-error"' not in text_of(test)
    assert [each.label for each in test.get("download_button")] == ["Download the data"]


def test_pairs_are_answered_skipped_and_undone(app):
    test = app("estimate", margin=9, index="mirkin", data="nowhere", guess="x")
    test.button("draw-pairs").click().run()
    for key in ("Same", "Skip", "Different", "Same", "Undo"):
        assert not next(button for button in test.button if button.label == key).click().run().exception
    assert sheet_of(test).answers == {1: "yes", 2: "skip", 3: "no"}
    assert "1 of 3 questions" in text_of(test)
    assert "answers" not in str(test.query_params)
    assert not app("estimate").session_state["answer-store"].sheets


def test_points_are_labelled_and_survive_a_page_switch(app):
    test = app("estimate")
    test.button("draw-points").click().run()
    test.text_input("point-label").set_value(" pear ")
    next(button for button in test.button if button.label == "Save").click().run()
    test.switch_page("pages/threshold.py").run().switch_page("pages/estimate.py").run()
    assert sheet_of(test).answers == {1: "pear"}


def test_keys_answer_and_a_reload_or_a_second_tab_loses_nothing(visit):
    page = visit("/estimate")
    sentence = page.locator(".cvi-sentence")
    before = sentence.inner_text()
    press_thumb(page, page.get_by_role("slider"))(0.7)
    expect(sentence).not_to_have_text(before)
    page.mouse.up()
    wait_until_idle(page)
    click(page, "Judge")
    for key in "ynsyu":
        page.keyboard.press(key)
        wait_until_idle(page)
    question = page.locator(".cvi-items").inner_text()

    second = page.context.new_page()
    second.goto(page.url)
    expect(second.get_by_text("2 of")).to_contain_text("answered, 1 skipped", timeout=60_000)
    assert second.locator(".cvi-items").inner_text() == question
    click(second, "Answer 50 for me")
    page.keyboard.press("s")
    reload(page)
    expect(page.get_by_text("52 of")).to_be_visible(timeout=60_000)
    expect(visit(page.url).get_by_role("button", name="Judge")).to_be_visible()


def test_a_colleague_fills_a_sheet_for_the_visitors_own_file(visit, tmp_path):
    data, sheet = tmp_path / "mine.csv", tmp_path / "filled.csv"
    rows = range(40)
    pd.DataFrame(
        {"id": rows, "title": [f"{MARKUP} {i}" for i in rows], MARKUP: [i % 4 for i in rows]}
    ).to_csv(data, index=False)
    page = visit("/estimate?data=own&margin=0.3")
    upload_data(page, data)
    click(page, "Judge")
    expect(page.locator(".cvi-items dd").first).to_contain_text(MARKUP)
    with page.expect_download() as download:
        click(page, "Download the sheet")
    asked = pd.read_csv(download.value.path(), dtype={"answer (same class? yes/no)": object})
    asked.iloc[:20, 1] = ((asked["A"] - asked["B"]) % 4 == 0)[:20]
    asked.to_csv(sheet, index=False, sep=";")
    upload_sheet(page, sheet, "Read 20 answers")
    upload_sheet(page, data, "is not an answer sheet")
    expect(page.locator(".cvi-sentence")).to_contain_text(f"From 20 pairs, “{MARKUP}” has ARI 1.000")

    reload(page)
    expect(page.get_by_text("This browser holds 20 answers for “mine.csv”")).to_be_visible(timeout=60_000)
    wait_until_idle(page)
    upload_data(page, data)
    expect(page.get_by_text("20 of")).to_be_visible()
    assert page.locator("img[src=x]").count() == 0


def test_compare_hands_over_a_partly_filled_truth(visit, tmp_path):
    rows = range(90)
    pd.DataFrame({"truth": [None if i % 3 else i % 2 for i in rows], "kmeans": [i % 4 for i in rows]}).to_csv(
        tmp_path / "part.csv", index=False
    )
    page = visit("/compare")
    upload_data(page, tmp_path / "part.csv")
    page.get_by_test_id("stMain").get_by_role("link", name="Estimate the scores").click()
    expect(page.get_by_text("must be a random sample")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("From 30 points")).to_be_visible(timeout=60_000)


def test_the_lab_follows_the_thumb_with_its_chart_in_sight(visit):
    page = visit("/sampling")
    box = page.locator(".cvi-plot").first.bounding_box()
    assert box["y"] + box["height"] <= 720
    press_thumb(page, page.get_by_role("slider"))(1)
    expect(page.locator(".cvi-sentence").first).to_contain_text("10,000 answers")
