"""Answers are people's work. In a browser, none is lost or misplaced."""

import json
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from cvicore.estimation.planning import scrambled
from cvicore.ui.estimate.answer_store import SLOT, AnswerStore
from harness.dashboard import wait_until_idle
from tests.estimation.helpers import FIXTURES, run, sheet_from
from tests.estimation.pages import click, upload_data, upload_sheet
from tests.visiting import choose, correct, download, reload

TRUTH = np.arange(600) % 4
DATA = pd.DataFrame({"id": range(600), "kmeans": scrambled(TRUTH, 0.8, np.random.default_rng(0))})


@pytest.fixture
def own(visit, tmp_path, monkeypatch):
    """The page with the visitor's own data."""
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("data.csv", index=False)
    page = visit("/estimate?data=own")
    upload_data(page, "data.csv")
    return page


def filled():
    sheet = sheet_from(run("sample data.csv -t 200 --seed 0"))
    same = TRUTH[sheet["A"].astype(int)] == TRUTH[sheet["B"].astype(int)]
    return sheet.assign(answer=np.where(same, "yes", "no"))


def answers(page, folder):
    return sheet_from(download(page, "Download the sheet", folder).read_text("utf-8"))["answer"].tolist()


def test_the_latest_answer_stands_whichever_tab_writes_last(own, tmp_path):
    click(own, "Judge")
    click(own, "Same")
    click(own, "Same")
    second = own.context.new_page()
    second.goto(own.url.partition("?")[0])
    wait_until_idle(second)
    for button in ("Undo", "Undo", "Different"):
        click(own, button)
    click(second, "Judge")
    reload(own)
    upload_data(own, "data.csv")
    assert answers(own, tmp_path)[:2] == ["no", ""]


def test_corrected_answers_are_listed_and_one_click_takes_them(own, tmp_path):
    right = filled()
    wrong = right.assign(
        answer=right["answer"].mask(right.index < 5, right["answer"].map({"yes": "no", "no": "yes"}))
    )
    wrong.to_csv("sheet.csv", index=False)
    upload_sheet(own, "sheet.csv", "Read 200 answers")
    right.to_csv("again.csv", index=False)
    upload_sheet(own, "again.csv", "differs in 5 answers")
    own.keyboard.press("Escape")
    listed = own.locator(".st-key-doubt-contested li").all_inner_texts()
    assert [text.split(" (")[0] for text in listed] == [f"Question {number}" for number in range(1, 6)]
    assert answers(own, tmp_path) == wrong["answer"].tolist()
    click(own, "Take the file's 5 answers")
    expect(own.get_by_text("differs in 5 answers")).to_be_hidden()
    reload(own)
    upload_data(own, "data.csv")
    assert answers(own, tmp_path) == right["answer"].tolist()


def test_a_candidate_that_is_run_again_or_added_is_scored(own):
    filled().to_csv("sheet.csv", index=False)
    upload_sheet(own, "sheet.csv", "Read 200 answers")
    own.keyboard.press("Escape")
    DATA.assign(kmeans=scrambled(TRUTH, 0.5, np.random.default_rng(1)), ward=TRUTH).to_csv(
        "later.csv", index=False
    )
    upload_data(own, "later.csv")
    expect(own.locator(".cvi-sentence")).to_contain_text("“ward” is better than “kmeans”")
    expect(own.get_by_text("was not drawn for “kmeans” and “ward”")).to_be_visible()


def test_a_few_answers_and_a_partial_truth_are_both_offered(own):
    click(own, "Label")
    for label in "abcab":
        own.get_by_label("Its class").fill(label)
        click(own, "Save")
    DATA.assign(checked=np.where(DATA.index < 300, TRUTH, np.nan)).to_csv("later.csv", index=False)
    upload_data(own, "later.csv")
    correct(own, "checked", "Truth")
    expect(own.get_by_text("From 5 points")).to_be_visible()
    click(own, "Estimate from those labels")
    expect(own.get_by_text("From 300 points")).to_be_visible()
    click(own, "Back to your 5 answers")
    expect(own.get_by_text("From 5 points")).to_be_visible()


def test_a_sheet_that_comes_before_its_data_is_pointed_the_way(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.to_csv("data.csv", index=False)
    filled().to_csv("sheet.csv", index=False)
    page = visit("/estimate")
    expect(page.get_by_text(f"under the address {urlsplit(page.url).netloc}")).to_contain_text(
        "Download the sheet"
    )
    upload_sheet(page, "sheet.csv", "Choose “My own file”")
    page.keyboard.press("Escape")
    choose(page, "Data", "My own file")
    reload(page)
    expect(page.get_by_text("Upload a table with a row for each item")).to_be_visible()
    assert "Example data" not in page.inner_text("body")
    page.locator("input[type=file]").first.set_input_files("sheet.csv")
    expect(page.get_by_text("That is an answer sheet")).to_be_visible(timeout=60_000)


def test_answers_that_release_1_left_in_a_browser_are_found(visit):
    rows = pd.read_csv(FIXTURES / "pairs-v1.csv")
    stored = json.dumps([["items.csv", dict(zip(rows["key"], rows.iloc[:, 1], strict=True))]])
    page = visit("/estimate?data=own")
    page.evaluate("([slot, text]) => localStorage.setItem(slot, text)", [SLOT, f"earlier 1\n{stored}"])
    reload(page)
    upload_data(page, FIXTURES / "items.csv")
    expect(page.get_by_text(f"{len(rows)} of {len(rows)} answered")).to_be_visible()


def test_answers_stored_with_their_times_still_open():
    """The file stands for what is in people's browsers. Never write it again."""
    store = AnswerStore()
    store.restore((FIXTURES / "browser-with-times.txt").read_text("utf-8"))
    (sheet,) = store.sheets.values()
    written = pd.read_csv(FIXTURES / "entities-v2.csv", dtype=str).iloc[:, 1]
    ids = [
        {f"{int(item):05}" for item in text.split(";") if item != "none"} for text in sheet.answers.values()
    ]
    assert ids == [{*text.replace(";", "").split()} - {"none"} for text in written]
