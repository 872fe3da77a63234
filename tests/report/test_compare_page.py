"""The Compare page and the exported file, as a visitor meets them."""

import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from cvicore import compare
from cvicore.resources import EXAMPLES
from harness.dashboard import running_dashboard, wait_until_idle
from tests.report.helpers import finding, mentions, naming
from tests.visiting import (
    add,
    answer,
    choose,
    confirm,
    download,
    give_role,
    go_to,
    open_panel,
    reload,
    upload,
)

MARKUP = "=1+1 **x** <b>y</b> $z$ :smile: %{x} <img src=x onerror=alert(1)>"


def clear_answer(page):
    """The verdict, if it has no doubt and rules out every other candidate."""
    return page.locator(".cvi-verdict:not(.cvi-undecided) .cvi-answer")


def single_cell_export():
    rng = np.random.default_rng(0)
    kind = rng.integers(4, size=400)
    columns = {"nCount_RNA": rng.integers(500, 9000, 400), "percent.mt": rng.random(400) * 5}
    columns["cell_type"] = np.array(["T", "B", "NK", "Mono"])[kind]
    for step in range(1, 7):
        finer = kind + 4 * rng.integers(max(step - 2, 1), size=400)
        columns[f"RNA_snn_res.0.{step}"] = np.minimum(kind, step) if step < 3 else finer
    return pd.DataFrame(columns, [f"AAC{i}-1" for i in range(400)]).to_csv()


@pytest.mark.parametrize(
    ("settings", "facts"),
    [
        ({}, ["ward_10", "ARI", 0.794]),
        ({"example": "skewed"}, ["ward_10", "AMI", 0.338]),
        ({"unassigned": "drop"}, ["hdbscan", "ARI", 0.920]),
        ({"unassigned": "<b>", "example": "none", "indices": "x,purity"}, ["ward_10", "ARI", 0.794]),
    ],
)
def test_the_url_sets_the_report(app, settings, facts):
    html = "".join(element.proto.body for element in app("compare", **settings).get("html"))
    (verdict,) = re.findall(r'class="cvi-answer"[^>]*>(.*?)</', html, re.DOTALL)
    assert mentions(verdict, *facts)


def test_upload_verdict_and_html_report_and_the_data_stay_with_their_visitor(visit, tmp_path):
    page = visit("/compare")
    upload(page, "cells.csv", single_cell_export())
    confirm(page)
    verdict = naming("RNA_snn_res.0.3", "ARI", 1.0)
    expect(page.locator(".cvi-answer")).to_contain_text(verdict)
    expect(page.locator(".cvi-answer")).to_be_in_viewport()
    page.get_by_role("tab", name="Methods").click()
    expect(page.get_by_test_id("stCode")).to_contain_text("We compared")
    wait_until_idle(page)

    exported = visit(download(page, "HTML report", tmp_path).as_uri(), offline=True)
    expect(exported.locator(".cvi-answer")).to_contain_text(verdict)
    exported.locator("summary", has_text="Bias").click()
    exported.locator("details[open] .cvi-plot").first.scroll_into_view_if_needed()
    expect(exported.locator("details[open] .cvi-plot .point").first).to_be_visible()

    for name in ("Explore the bias", "Compare"):
        page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
        wait_until_idle(page)
    expect(page.locator(".cvi-answer")).to_contain_text(verdict)

    other = visit("/compare")
    expect(other.locator(".cvi-answer")).to_contain_text("ward_10")
    other.locator("input[type=file]").first.set_input_files(download(page, "JSON", tmp_path))
    expect(other.locator(".cvi-answer")).to_contain_text(verdict, timeout=30_000)


ROWS = np.arange(60)
SPOTS = pd.DataFrame(
    {"id": ROWS, "row": ROWS // 12, "leiden": ROWS // 20, MARKUP: np.repeat(["top", "mid", "low"], 20)}
)


def test_a_doubt_is_a_question_above_a_provisional_verdict(visit, tmp_path):
    page = visit("/compare")
    table = pd.DataFrame({"truth": np.repeat(["top", "low", "unknown"], 20), MARKUP: ROWS // 20})
    upload(page, "spots.csv", table.to_csv(index=False))
    question = page.get_by_role("button", name="Not labelled")
    expect(answer(page)).to_contain_text("Provisional:")
    assert question.bounding_box()["y"] < answer(page).bounding_box()["y"] < 720
    exported = visit(download(page, "HTML report", tmp_path).as_uri())
    assert exported.locator(".cvi-doubt").last.bounding_box()["y"] < answer(exported).bounding_box()["y"]
    assert "(--" not in page.locator("[data-testid=stMain]").inner_text()
    question.click()
    expect(answer(page)).to_have_text(compare(table, missing=["unknown"]).verdict)
    expect(question).to_have_count(0)


def test_corrections_and_data_survive_added_empty_and_wrong_files(visit):
    page = visit("/compare")
    upload(page, "spots.csv", SPOTS.rename(columns={MARKUP: "layer"}).to_csv(index=False))
    give_role(page, "layer", "Truth")
    give_role(page, "row", "Clustering to judge")
    confirm(page)
    open_panel(page)
    add(page, {"empty.csv": " "})
    expect(page.locator(".cvi-error")).to_contain_text("is empty")
    add(page, {"ward.csv": pd.DataFrame({"id": ROWS, "cluster": ROWS // 15}).to_csv(index=False)})
    expect(clear_answer(page)).to_contain_text(naming("leiden", "ARI", 1.0, "ward"))
    page.get_by_role("button", name="Remove “ward.csv”").click()
    expect(answer(page)).to_contain_text(naming("leiden", "row"))
    add(page, {"wrong.csv": "truth,other\na,1\na,2\nb,1\nb,2\n"}, box=0)
    expect(answer(page)).to_contain_text("other")
    page.get_by_role("button", name="Back to “spots.csv”").click()
    expect(clear_answer(page)).to_contain_text(naming("leiden", "ARI", 1.0, "row"))


def test_the_policy_survives_another_page_and_the_example_is_not_my_file(visit):
    page = visit("/compare")
    choose(page, "Unassigned objects", "Unassigned objects: left out")
    go_to(page, "Explore the bias")
    expect(page.get_by_role("button", name="Use my file's classes").first).to_be_disabled()
    go_to(page, "Compare")
    expect(clear_answer(page)).to_contain_text(naming("hdbscan", "ARI", 0.920, "1,284", "1,797"))
    assert "unassigned=drop" in page.url


def test_noise_is_set_for_one_candidate_and_outlasts_other_roles(visit):
    page = visit("/compare")
    upload(
        page,
        "runs.csv",
        pd.DataFrame({"truth": ROWS // 20, "dbscan": ROWS // 10, "kmeans": ROWS // 20}).to_csv(),
    )
    open_panel(page)
    choose(page, "Noise label in", "dbscan")
    page.get_by_role("textbox", name="Noise label").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator(".cvi-verdict small")).to_contain_text(naming(10, "dbscan"))
    for name in ("dbscan", "kmeans"):
        give_role(page, name, "Not used")
    confirm(page)
    expect(page.locator(".cvi-error")).to_contain_text("There is no candidate")
    give_role(page, "dbscan", "Clustering to judge")
    confirm(page)
    expect(clear_answer(page)).to_contain_text(naming("dbscan", "ARI"))
    expect(answer(page)).not_to_contain_text("kmeans")
    expect(page.locator(".cvi-verdict small")).to_contain_text(naming(10, "dbscan"))


def test_files_in_any_order_and_long_names_that_differ_in_the_middle(visit):
    page = visit("/compare")
    runs = {
        f"leiden_harmony_pca50_res{step}_neighbours15_seed0_final.csv": ROWS // (step + 2)
        for step in range(15)
    }
    files = {
        name: pd.DataFrame({"id": ROWS, "label": labels})
        for name, labels in {**runs, "labels.csv": ROWS // 10}.items()
    }
    add(page, {name: frame.to_csv(index=False) for name, frame in files.items()}, box=0)
    expect(answer(page)).to_contain_text(
        naming("leiden_harmony_pca50_res8_neighbours15_seed0_final", "ARI", 1.0)
    )
    page.get_by_role("tab", name="Is the lead real?").click()
    (plot := page.locator(".cvi-plot:visible").first).scroll_into_view_if_needed()
    ticks = plot.locator("g.ytick")
    expect(ticks).to_have_count(15)
    assert len(set(ticks.all_text_contents())) == 15


def test_no_stale_choice_is_applied_after_a_quick_upload_or_a_restart(browser):
    own = pd.DataFrame({"name": ROWS, "gold": ROWS // 20, "mine": ROWS // 10}).to_csv(index=False)
    with browser.new_page() as page:
        page.set_default_timeout(60_000)
        with running_dashboard() as (address, _):
            page.goto(f"{address}/estimate?data=own")
            add(page, {"own.csv": own}, box=0)
            expect(page.get_by_text("Your data,")).to_be_visible()
            assert page.locator(".cvi-error").count() == 0
            page.goto(f"{address}/compare")
            wait_until_idle(page)
            upload(page, "own.csv", own)
            open_panel(page)
            give_role(page, "mine", "Truth")
        with running_dashboard(port=urlsplit(address).port):
            # The first click starts a new session, and the second sends it every old value.
            for outcome in ("Your upload is gone", compare(EXAMPLES["digits"].path).verdict):
                page.get_by_role("button", name="Example: digits").click()
                expect(page.get_by_text(outcome).first).to_be_visible(timeout=60_000)
                wait_until_idle(page)
                assert page.locator(".cvi-error").count() == 0


def test_users_text_stays_text_in_the_page_its_plots_and_the_file(visit, tmp_path):
    labels = ["1.1", "1.10", "<b>%{x}</b>"]
    page = visit("/compare")
    upload(
        page,
        "**marks**.csv",
        pd.DataFrame({"truth": labels * 5, MARKUP: ["7", "007", "7.0"] * 5}).to_csv(index=False),
    )
    exported = visit(download(page, "HTML report", tmp_path).as_uri())
    page.get_by_role("tab", name="Mistakes").click()
    exported.locator("summary", has_text="Mistakes of").click()
    for view in (page, exported):
        expect(view.locator(".cvi-answer")).to_contain_text(MARKUP)
        plot = view.locator(".cvi-plot[aria-label^='Heat map']")
        plot.scroll_into_view_if_needed()
        expect(plot.locator("g.ytick")).to_have_count(3)
        assert sorted(plot.locator("g.ytick").all_text_contents()) == labels
        assert sorted(plot.locator("g.xtick").all_text_contents()) == ["007", "7", "7.0"]
        assert view.locator("img[src=x], .katex").count() == 0


def test_the_first_screen_has_a_chart_that_saves_with_its_title(visit, tmp_path):
    page = visit("/compare")
    expect(page.locator(".cvi-plot .point").first).to_be_in_viewport()
    worst_mistake = finding(compare(EXAMPLES["digits"].path), "mistake-merge")
    expect(page.get_by_text(worst_mistake.text).first).to_be_in_viewport()
    words = " ".join(ElementTree.parse(download(page, "Save as SVG", tmp_path)).getroot().itertext())
    assert all(word in words for word in ("Adjusted Rand index", "kmeans_10", "Best", "95% interval"))
    assert download(page, "Save as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")


def test_the_deciding_index_is_chosen_in_plain_words_and_kept(visit):
    page = visit("/compare")
    page.get_by_role("combobox", name="What should decide").click()
    page.get_by_role("option", name="Splitting a class is harmless").click()
    expect(answer(page)).to_contain_text("kmeans_30")
    go_to(page, "Start", "Compare")
    reload(page)
    expect(answer(page)).to_contain_text("kmeans_30", timeout=60_000)
