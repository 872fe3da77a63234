"""Samples that are not what they are taken for get a doubt, and no answer is lost or changed unseen."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cvicore
from cvicore.estimation.sheet_files import as_label
from harness.dashboard import wait_until_idle
from harness.intervals import leader_too_high
from harness.mistakes import redrawn
from tests.estimation.helpers import catalogue, resolved_by, run, sheet_from
from tests.estimation.pages import click, upload_data, upload_sheet
from tests.visiting import choose, download, reload

RNG = np.random.default_rng(0)
N = 3000
CLASSES, CONFIDENCE = RNG.integers(5, size=N), RNG.random(N)
CELLS = pd.DataFrame(
    {"id": range(N), "confidence": CONFIDENCE, "kmeans": redrawn(CLASSES, 0.5 * (1 - CONFIDENCE), RNG)}
)
RECORDS, ENTITIES = catalogue()


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def estimated(table, options=""):
    table.to_csv("data.csv", index=False)
    return json.loads(run(f"estimate data.csv --format json {options}"))


def labelled(rows):
    return CELLS.assign(
        batch=np.where(np.arange(N) % 3, "north", "south"), truth=np.where(rows, CLASSES, np.nan)
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.arange(N) < 500, "all lie in rows 1 to 500"),
        (np.arange(N) // 100 == 7, "all lie in rows 701 to 800"),
        ((np.arange(N) < 500) | (np.arange(N) == N - 9), "bunched"),
        (CONFIDENCE > 0.8, "differ from the others in “confidence”"),
        (np.arange(N) % 6 == 0, "differ from the others in “batch”"),
    ],
)
def test_labelled_rows_that_are_no_random_part_get_a_doubt(rows, cause):
    assert cause in estimated(labelled(rows))["doubts"][0]
    assert estimated(labelled(rows), "--design points")["doubts"] == []


@pytest.mark.parametrize("size", [5, 30, 300, 2900])
def test_random_rows_get_none(size):
    for _ in range(5):
        assert estimated(labelled(RNG.permutation(N) < size))["doubts"] == []


def test_whole_entities_are_not_taken_for_points():
    rows = np.flatnonzero(ENTITIES.isin(ENTITIES.sample(300, random_state=0)))
    with pytest.warns(UserWarning, match="taken as whole entities"):
        precision = cvicore.estimate_from_points(rows, ENTITIES.to_numpy()[rows], RECORDS["old"], "W2")["W2"]
    assert precision.low < cvicore.score(ENTITIES.to_numpy(), RECORDS["old"])["W2"] < precision.high < 0.95


@pytest.mark.parametrize("drawn", ["size", "uniform"])
@pytest.mark.parametrize("given", ["size", "uniform"])
def test_entities_that_were_drawn_otherwise_get_a_doubt(drawn, given):
    chosen = (ENTITIES if drawn == "size" else ENTITIES.drop_duplicates()).sample(500, random_state=1)
    table = RECORDS.assign(truth=ENTITIES.where(ENTITIES.isin(chosen)).to_numpy())
    assert bool(estimated(table, f"--weights {given}")["doubts"]) == (drawn != given)


def entity_sheet():
    RECORDS.to_csv("data.csv", index=False)
    return resolved_by(ENTITIES, sheet_from(run("sample data.csv --entities -t 200 --seed 1")))


def test_blanks_in_a_sheet_of_entities_are_asked_about():
    sheet = entity_sheet()
    sheet = sheet[: np.flatnonzero(sheet["answer"] != "none")[-1] + 1]
    sheet.to_csv("whole.csv", index=False)
    sheet.replace({"answer": {"none": ""}}).to_csv("blank.csv", index=False)
    assert "If those records have no duplicate" in estimated(RECORDS, "-a blank.csv")["doubts"][0]
    assert estimated(RECORDS, "-a blank.csv --blank-truth alone") == estimated(RECORDS, "-a whole.csv")


@pytest.mark.parametrize("kind", ["pairs", "points", "difference kmeans,ward"])
def test_answers_that_were_sorted_alone_get_a_doubt(kind):
    table = CELLS.assign(ward=redrawn(CLASSES, 0.2, RNG))
    table.to_csv("data.csv", index=False)
    sheet = sheet_from(run(f"sample data.csv --{kind} -t 300 --seed 1"))
    classes = [CLASSES[sheet[side].astype(int)] for side in ("A", "B", "item") if side in sheet]
    answers = np.where(classes[0] == classes[1], "yes", "no") if kind != "points" else classes[0]
    for given, doubts in ((answers, 0), (np.sort(answers), 1)):
        sheet.assign(answer=given).to_csv("sheet.csv", index=False)
        assert (
            sum("agree with no candidate" in doubt for doubt in estimated(table, "-a sheet.csv")["doubts"])
            == doubts
        )


def test_entity_answers_in_the_wrong_rows_get_a_doubt():
    sheet = entity_sheet()
    sheet.assign(answer=np.sort(sheet["answer"])).to_csv("sorted.csv", index=False)
    assert "agree with no candidate" in " ".join(estimated(RECORDS, "-a sorted.csv")["doubts"])


def test_the_leader_of_many_has_an_honest_lower_bound():
    assert np.mean([leader_too_high(np.random.default_rng(seed)) for seed in range(100)]) <= 0.05


def test_a_partly_filled_truth_says_how_many_more_and_which_interval():
    table = labelled(RNG.permutation(N) < 150).assign(ward=redrawn(CLASSES, 0.27, RNG))
    result = estimated(table)
    assert re.search(r"too early to say how many|Some \d+ to [\d,]+ more answers", result["verdict"])
    assert any("is for one look" in note for note in result["notes"])


def test_a_class_may_be_called_na():
    assert [*map(as_label, ["NA", " nan", "?", "Skip"])] == ["NA", "nan", "skip", "skip"]


def in_a_second_tab(page):
    second = page.context.new_page()
    second.goto(page.url)
    wait_until_idle(second)
    return second


def test_a_stale_tab_says_what_it_replaces_and_brings_no_deleted_sample_back(visit):
    page = visit("/estimate")
    click(page, "Judge")
    second = in_a_second_tab(page)
    click(page, "Same")
    click(second, "Different")
    expect(
        second.get_by_text("Question 1 was answered in two tabs. The later “no” replaces “yes”.")
    ).to_be_visible()
    click(second, "Samples")
    second.get_by_text("I no longer need").click()
    wait_until_idle(second)
    click(second, "Delete this sample")
    click(page, "Same")
    expect(page.get_by_text("was deleted in another tab")).to_be_visible()
    expect(in_a_second_tab(page).get_by_role("button", name="Judge")).to_be_visible()
    click(page, "Bring it back")
    expect(in_a_second_tab(page).get_by_text("2 of ")).to_be_visible()


def test_undo_after_a_reload_keeps_the_ticks_and_the_record_is_shown_whole(visit):
    RECORDS.assign(**{f"field {at}": "a long description " * 6 for at in range(4)}).to_csv(
        "data.csv", index=False
    )
    page = visit("/estimate?data=own")
    upload_data(page, "data.csv")
    click(page, "Resolve")
    assert page.locator(".cvi-items dl").evaluate("card => card.scrollHeight <= card.clientHeight")
    page.get_by_test_id("stCheckbox").first.locator("label").click()
    click(page, "Save 1 duplicate")
    reload(page)
    upload_data(page, "data.csv")
    click(page, "Undo")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(1)


def test_the_page_asks_what_a_blank_answer_means(visit):
    entity_sheet().replace({"answer": {"none": ""}}).to_csv("blank.csv", index=False)
    page = visit("/estimate?data=own")
    upload_data(page, "data.csv")
    upload_sheet(page, "blank.csv", "What does a blank mean?")
    expect(page.get_by_text("above the last answer in “blank.csv”")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="No duplicate", exact=True).click()
    expect(page.locator(".cvi-sentence").first).to_have_text(re.compile(r"^From (19\d|200) entities"))


def test_points_give_ami(visit):
    page = visit("/estimate?index=adjusted_mutual_info")
    click(page, "Label")
    click(page, "Answer 50 for me")
    expect(page.locator(".cvi-sentence").first).to_contain_text("AMI")


def test_keys_work_after_a_choice_and_a_sample_for_the_difference_is_drawn_once(visit):
    close = {name: redrawn(CLASSES, 0.3, RNG) for name in ("ward", "gmm", "birch")}
    CELLS[["id"]].assign(truth=CLASSES, **close).to_csv("data.csv", index=False)
    page = visit("/estimate?data=own")
    upload_data(page, "data.csv")
    click(page, "Judge")
    click(page, "Answer 50 for me")
    choose(page, "Compare", "ward")
    choose(page, "Against", "gmm")
    page.keyboard.press("y")
    expect(page.get_by_text("51 of ")).to_be_visible()
    expect(page.get_by_text("allows for checking after every answer")).to_be_visible()
    click(page, "Ask where the two disagree")
    click(page, "Same")
    click(page, "Back to your 51 earlier answers")
    choose(page, "Compare", "ward")
    choose(page, "Against", "gmm")
    click(page, "Ask where the two disagree")
    expect(page.get_by_text("1 of 200 answered")).to_be_visible()


def test_a_stale_tab_catches_up_before_it_downloads_or_deletes(visit, tmp_path):
    page = visit("/estimate")
    click(page, "Judge")
    stale = in_a_second_tab(page)
    click(stale, "Samples")
    click(page, "Same")
    click(stale, "Delete this sample")
    expect(stale.get_by_text("I no longer need these 1 answer")).to_be_visible()
    stale.keyboard.press("Escape")
    click(page, "Different")
    sheet = sheet_from(download(stale, "Download the sheet", tmp_path).read_text("utf-8"))
    assert sheet["answer"].tolist()[:3] == ["yes", "no", ""]


def test_an_uploaded_sheet_is_read_as_the_command_reads_it_until_the_page_changes_it(visit):
    rng = np.random.default_rng(1)
    table = CELLS[["id"]].assign(ward=redrawn(CLASSES, 0.2, rng), gmm=redrawn(CLASSES, 0.27, rng))
    table.to_csv("data.csv", index=False)
    sheet = sheet_from(run("sample data.csv --points -t 500 --seed 1"))
    sheet.assign(answer=CLASSES[sheet["item"].astype(int)]).to_csv("sheet.csv", index=False)
    page = visit("/estimate?data=own")
    upload_data(page, "data.csv")
    upload_sheet(page, "sheet.csv", "Read 500 answers")
    verdict = estimated(table, "-a sheet.csv")["verdict"]
    assert "is better" in verdict
    reload(page)
    upload_data(page, "data.csv")
    sentence = page.locator(".cvi-sentence").first
    expect(sentence).to_have_text(verdict)
    expect(page.get_by_text("is for one look")).to_be_visible()
    page.get_by_text("Allow for stopping").click()
    expect(sentence).to_contain_text("too close to call")
    step = re.search(r"(?:likely about|Try) ([\d,]+)", sentence.inner_text())[1]
    expect(page.get_by_role("button", name=f"Add {step} questions")).to_be_visible()
    page.get_by_text("Allow for stopping").click()
    expect(sentence).to_have_text(verdict)
    click(page, "Undo")
    expect(page.get_by_text("allows for checking after every answer")).to_be_visible()
