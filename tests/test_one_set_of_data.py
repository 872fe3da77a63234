"""A visitor has one set of data, which Compare, Study and Estimate all show."""

import json

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from cvicore import compare, study
from harness.dashboard import wait_until_idle
from tests.estimation.helpers import FIXTURES
from tests.studies.helpers import PATTERN, data_sets, long, noisy
from tests.visiting import add, answer, choose, confirm, correct, give_role, go_to, open_panel, reload, upload

RNG = np.random.default_rng(0)
TRUTH = np.arange(120) % 4
TABLE = pd.DataFrame(
    {
        "id": range(120),
        "truth": TRUTH,
        "layer": TRUTH // 2,
        "kmeans": noisy(RNG, TRUTH, 0.1, 4),
        "ward": TRUTH // 2,
    }
)


def follow(page, name):
    page.get_by_role("link", name=name).click()
    wait_until_idle(page)


def test_data_and_corrections_follow_the_next_links(visit):
    page = visit("/compare")
    upload(page, "mine.csv", TABLE.to_csv(index=False))
    correct(page, "layer", "Truth")
    verdict = compare(TABLE, truth="layer", candidates=["truth", "kmeans", "ward"]).verdict
    expect(answer(page)).to_have_text(verdict)
    follow(page, "Next: Study")
    expect(answer(page)).to_have_text(verdict)
    follow(page, "Next: Estimate")
    expect(page.get_by_text("Read as:")).to_contain_text("truth “layer”")
    add(page, {"other.csv": TABLE[["truth", "kmeans"]].to_csv(index=False)}, box=0)
    go_to(page, "Compare")
    expect(answer(page)).to_contain_text("kmeans is better than chance")


def test_after_a_reload_each_page_says_that_the_upload_is_gone(visit):
    page = visit("/compare")
    for title in ("Compare", "Study", "Estimate"):
        go_to(page, "Compare")
        upload(page, "mine.csv", TABLE.to_csv(index=False))
        go_to(page, title)
        reload(page)
        expect(page.get_by_text("Your upload is gone")).to_be_visible()
        expect(answer(page)).to_have_count(0)
    page.get_by_role("button", name="Example: digits").click()
    expect(page.get_by_text("Your upload is gone")).to_have_count(0)
    go_to(page, "Compare")
    reload(page)
    expect(answer(page)).to_contain_text("ward_10 is best")


def test_any_saved_result_opens_from_the_one_box_and_shows_on_every_page(visit):
    estimates = (FIXTURES / "estimate-1-with-doubts.json").read_text("utf-8")
    saved = [compare(TABLE).to_json(), study(data_sets(), pattern=PATTERN).to_json(), estimates]
    page = visit("/study")
    for text in saved:
        add(page, {"saved.json": text}, box=0)
        for title in ("Estimate", "Study", "Compare"):
            go_to(page, title)
            expect(answer(page)).to_have_text(json.loads(text)["verdict"])
    add(page, {"cut.json": saved[0][:300]}, box=0)
    expect(page.locator(".cvi-error")).to_contain_text("not a whole cvicore report")
    expect(answer(page)).to_have_text(json.loads(estimates)["verdict"])


def test_several_data_sets_on_compare_lead_to_study(visit):
    tables, page = data_sets(), visit("/study")
    add(
        page,
        {f"{title}.csv": table.drop(columns="id").to_csv(index=False) for title, table in tables.items()},
        box=0,
    )
    go_to(page, "Compare")
    expect(page.locator(".cvi-error")).to_be_visible()
    expect(answer(page)).to_have_count(0)
    follow(page, "look like several data sets")
    expect(answer(page)).to_contain_text(study(tables, pattern=PATTERN).verdict)


def test_a_methods_noise_label_and_the_policy_hold_on_both_pages(visit):
    runs = {f"{method}_s{seed}": noisy(RNG, TRUTH, 0.3, 4) for method in ("dbs", "km") for seed in (1, 2)}
    table, page = pd.DataFrame({"truth": TRUTH, **runs}), visit("/study")
    upload(page, "seeds.csv", table.to_csv(index=False))
    open_panel(page)
    choose(page, "Noise label in", "dbs")
    page.get_by_role("textbox", name="Noise label").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator(".cvi-verdict")).to_contain_text("2 runs with unassigned objects")
    choose(page, "Unassigned objects", "Unassigned objects: left out")
    go_to(page, "Compare")
    expect(answer(page)).to_have_text(compare(table, noise={"dbs_*": 0}, unassigned="drop").verdict)


def test_a_long_table_of_several_data_sets_on_compare_leads_to_study(visit):
    tables, page = data_sets(), visit("/compare")
    add(page, {"runs.csv": long(tables).to_csv(index=False)}, box=0)
    expect(page.get_by_text("suggests several data sets")).to_be_visible()
    expect(answer(page)).to_have_count(0)
    follow(page, "look like several data sets")
    expect(answer(page)).to_have_text(study(tables, pattern=PATTERN).verdict)


def test_an_answer_about_one_data_set_outlasts_the_removal_of_another(visit):
    classes = np.array(["B cell", "T cell", "NK cell", "monocyte"], object)[TRUTH]
    tables = {name: TABLE[["kmeans", "ward"]].assign(truth=classes) for name in ("liver", "lung", "skin")}
    tables["lung"].loc[:19, "truth"] = "unknown"
    page = visit("/study")
    add(page, {f"{name}.csv": table.to_csv(index=False) for name, table in tables.items()}, box=0)
    confirm(page)
    page.get_by_role("button", name="Not labelled").click()
    open_panel(page)
    page.get_by_role("button", name="Remove “liver.csv”").click()
    del tables["liver"]
    expect(answer(page)).to_have_text(study(tables, missing=["unknown"], shared_objects=True).verdict)


def test_another_sheet_keeps_the_chosen_truth(visit, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        TABLE.to_excel(book, sheet_name="cells", index=False)
        TABLE[:100].to_excel(book, sheet_name="others", index=False)
    page = visit("/compare")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "book.xlsx")
    expect(page.get_by_text("Is this how to read it?")).to_be_visible(timeout=60_000)
    give_role(page, "layer", "Truth")
    give_role(page, "truth", "Not used")
    confirm(page)
    expect(answer(page)).to_have_text(compare(TABLE, truth="layer", candidates=["kmeans", "ward"]).verdict)
    open_panel(page)
    choose(page, "Sheet", "others")
    expect(answer(page)).to_have_text(
        compare(TABLE[:100], truth="layer", candidates=["kmeans", "ward"]).verdict
    )
