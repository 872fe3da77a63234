"""The reading stands above the verdict, and a correction applies only to what it was made for."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from cvicore import compare
from harness.dashboard import wait_until_idle
from tests.reading.test_duplicates import BASE as DUPLICATES
from tests.reading.test_duplicates import singles_as
from tests.studies.helpers import noisy
from tests.visiting import add, answer, choose, confirm, correct, give_role, go_to, open_panel, upload

RNG = np.random.default_rng(0)
ROWS = np.arange(120)
TRUTH = ROWS % 4
TABLE = pd.DataFrame(
    {"id": ROWS, "truth": TRUTH, "kmeans": noisy(RNG, TRUTH, 0.3, 4), "ward": TRUTH // 2, "gmm": TRUTH % 3}
)
PERFECT = pd.DataFrame({"id": ROWS, "cluster": TRUTH}).sample(frac=1, random_state=0)


def reading(page):
    return page.get_by_text("Read as:")


def press(page, name):
    page.get_by_role("button", name=name).click()
    wait_until_idle(page)


def test_the_reading_is_one_line_above_the_verdict_and_opens_its_controls(visit):
    page = visit("/compare")
    upload(page, "mine.csv", TABLE.assign(**{"**x** :smile:": RNG.random(120)}).to_csv(index=False))
    expect(reading(page)).to_have_text(
        "Read as: truth “truth”; id “id”; 3 candidates, “kmeans”, “ward” and “gmm”; not used: “**x** :smile:”."
    )
    assert reading(page).bounding_box()["y"] < answer(page).bounding_box()["y"]
    reading(page).click()
    give_role(page, "ward", "Truth")
    expect(reading(page)).to_contain_text("truth “truth”")
    confirm(page)
    expect(reading(page)).to_contain_text("truth “ward”")


def test_an_added_file_of_the_same_name_replaces_nothing(visit):
    page = visit("/compare")
    upload(page, "out.csv", TABLE.to_csv(index=False))
    open_panel(page)
    add(page, {"out.csv": PERFECT.to_csv(index=False)})
    expect(answer(page)).to_contain_text("out (2) is best (ARI 1.000)")
    expect(reading(page)).to_contain_text("4 candidates")


def test_a_separator_does_not_hold_for_an_added_file(visit):
    page = visit("/compare")
    upload(page, "mine.csv", TABLE.to_csv(index=False, sep=";"))
    open_panel(page)
    choose(page, "Separator", "Comma")
    choose(page, "Separator", "Semicolon")
    add(page, {"new.csv": PERFECT.to_csv(index=False)})
    expect(answer(page)).to_contain_text("new is best (ARI 1.000)")


def test_changing_the_truth_and_back_loses_no_candidate(visit):
    page = visit("/compare")
    upload(
        page,
        "mine.csv",
        TABLE.assign(floor=RNG.integers(3, size=120)).drop(columns=["ward", "gmm"]).to_csv(index=False),
    )
    correct(page, "floor", "Truth")
    correct(page, "truth", "Truth")
    expect(reading(page)).to_contain_text("2 candidates, “kmeans” and “floor”")


def test_editing_the_missing_labels_answers_no_question(visit):
    page = visit("/compare")
    upload(page, "mine.csv", TABLE.assign(truth=np.where(ROWS < 9, "unknown", TRUTH)).to_csv(index=False))
    open_panel(page)
    page.get_by_role("textbox", name="Missing labels").fill("NA, none")
    page.keyboard.press("Enter")
    wait_until_idle(page)
    expect(answer(page)).to_contain_text("Provisional")
    press(page, "Not labelled")
    expect(answer(page)).not_to_contain_text("Provisional")
    expect(page.get_by_role("textbox", name="Missing labels")).to_have_value("NA, none, unknown")


def test_an_open_saved_report_lends_no_classes(visit):
    page = visit("/compare")
    upload(page, "saved.json", compare(TABLE).to_json())
    expect(reading(page)).to_contain_text("truth “truth”")
    go_to(page, "forgive")
    expect(page.get_by_role("slider", name="p1")).to_be_enabled()
    expect(page.get_by_role("button", name="Use the truth in Compare")).to_have_count(0)
    expect(page.get_by_text("from Compare:")).to_have_count(0)


def test_a_blank_truth_and_an_unclear_seed_are_settled_on_the_page(visit):
    entities = pd.DataFrame({"truth": np.where(ROWS < 40, ROWS // 2, np.nan), "matcher": ROWS // 2})
    page = visit("/compare")
    upload(page, "records.csv", entities.to_csv(index=False))
    press(page, "Each has no duplicate")
    expect(answer(page)).to_have_text(compare(entities, blank_truth="alone").verdict)
    page = visit("/study")
    runs = {f"model_{number}": noisy(RNG, TRUTH, 0.2 * number, 4) for number in (0, 1, 2)}
    upload(page, "runs.csv", pd.DataFrame({"truth": TRUTH, **runs}).to_csv(index=False))
    expect(answer(page)).to_have_count(0)
    page.get_by_role("textbox", name="Pattern").fill("{method}_{setting}")
    page.keyboard.press("Enter")
    expect(answer(page)).to_contain_text("model 0 ")
    expect(answer(page)).not_to_contain_text("Provisional")


def test_resolving_is_offered_where_blank_means_no_duplicate(visit):
    rows = np.arange(2000)
    page = visit("/estimate?data=own")
    upload(
        page,
        "records.csv",
        pd.DataFrame({"id": rows, "matcher": np.where(rows < 600, rows // 2, -1)}).to_csv(index=False),
    )
    expect(page.get_by_role("button", name="Resolve")).to_be_visible()


def test_a_label_for_no_duplicate_is_settled_by_a_button(visit):
    table = DUPLICATES.assign(tamr=singles_as(0, DUPLICATES["tamr"].to_numpy()))
    page = visit("/compare")
    upload(page, "matches.csv", table.to_csv(index=False))
    expect(answer(page)).to_contain_text("Provisional: zingg is best")
    page.get_by_role("button", name="No duplicate").click()
    expect(answer(page)).to_have_text(compare(table, noise={"tamr": 0}, strict=True).verdict)
    expect(answer(page)).to_contain_text("tamr is best")
    table = TABLE.assign(kmeans=np.where(TRUTH == 0, "NULL", TABLE["kmeans"].astype(str)))
    add(page, {"dump.csv": table.to_csv(index=False)}, box=0)
    press(page, "No cluster")
    expect(answer(page)).to_have_text(compare(table, missing=["NULL"], strict=True).verdict)
