"""A layout is confirmed once, in one table, and then holds."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from cvicore import Layout, compare, diff, study
from harness.dashboard import wait_until_idle
from tests.studies.helpers import noisy
from tests.visiting import add, answer, choose, confirm, download, give_role, go_to, open_panel, upload

MARKUP = "<img src=x onerror=alert(1)> **b** $z$"
CLASSES = np.arange(200) % 4


def members(seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "name": [f"member {row}" for row in range(200)],
            "club": np.array(["red", "blue", "green", MARKUP])[CLASSES],
            "town": rng.choice(["Leeds", "York"], 200),
            "ours": noisy(rng, CLASSES, 0.1, 4),
            "theirs": noisy(rng, CLASSES, 0.4, 4),
        }
    )


def verdict(table, function=compare):
    return function(table, truth="club", candidates=["ours", "theirs"]).verdict


def question(page):
    return page.get_by_text("Is this how to read it?")


def test_a_right_proposal_costs_one_click_and_holds_on_every_page_and_for_the_next_file(visit):
    page, table = visit("/compare"), members()
    upload(page, "monday.csv", table.to_csv(index=False))
    expect(question(page)).to_be_visible()
    expect(answer(page)).to_have_count(0)
    expect(page.get_by_text("red, blue, green, <img src=x")).to_be_visible()
    expect(page.get_by_role("button", name="Confirm")).to_be_in_viewport()
    confirm(page)
    expect(answer(page)).to_have_text(verdict(table))
    go_to(page, "Study")
    expect(answer(page)).to_have_text(verdict(table, study))
    go_to(page, "Estimate")
    expect(page.get_by_text("Read as:")).to_contain_text("truth “club”")
    go_to(page, "Changes")
    confirm(page)  # Only which of the two is the old one is still open.
    by_name = table.set_index("name")
    expect(answer(page)).to_have_text(diff(by_name["ours"], by_name["theirs"]).verdict)
    go_to(page, "Compare")
    expect(answer(page)).to_have_text(verdict(table))
    upload(page, "tuesday.csv", members(1).to_csv(index=False, sep=";"))
    expect(answer(page)).to_have_text(verdict(members(1)))


def test_a_layout_is_downloaded_and_serves_another_visitor_only_if_uploaded(visit, tmp_path):
    page, table = visit("/compare"), members()
    upload(page, "monday.csv", table.to_csv(index=False))
    give_role(page, "town", "Donor or sample")
    saved = download(page, "Download the layout", tmp_path)
    assert Layout.load(saved).tables[0].having("group") == ["town"]
    confirm(page)
    other = visit("/compare")
    upload(other, "tuesday.csv", table.to_csv(index=False))
    expect(question(other)).to_be_visible()
    add(other, {"layout.toml": saved.read_text()}, box=0)
    expect(answer(other)).to_have_text(compare(table, layout=saved).verdict)
    add(
        other,
        {"layout.toml": saved.read_text(), "less.csv": table.drop(columns="ours").to_csv(index=False)},
        box=0,
    )
    expect(other.locator(".cvi-error")).to_contain_text("no column “ours”")
    expect(answer(other)).to_have_text(compare(table, layout=saved).verdict)


def test_choices_outlast_another_page_and_an_added_file(visit):
    page, table = visit("/compare"), members()
    upload(page, "monday.csv", table.to_csv(index=False))
    give_role(page, "theirs", "Not used")
    give_role(page, "town", "Describes the object")
    go_to(page, "Start", "Compare")
    add(
        page,
        {
            "ward.csv": pd.DataFrame({"name": table["name"], "cluster": np.roll(CLASSES, 1) % 3}).to_csv(
                index=False
            )
        },
    )
    confirm(page)
    expected = compare(table.assign(ward=np.roll(CLASSES, 1) % 3), truth="club", candidates=["ours", "ward"])
    expect(answer(page)).to_have_text(expected.verdict)


def test_500_columns_are_found_and_given_a_role_together(visit):
    rng = np.random.default_rng(0)
    genes = {f"gene {number} level": rng.integers(6, size=200) for number in range(495)}
    page, table = visit("/compare"), pd.concat([members(), pd.DataFrame(genes)], axis=1)
    upload(page, "wide.csv", table.to_csv(index=False))
    expect(page.get_by_text("Clustering to judge: “ours”, “theirs” and 495 more")).to_be_visible()
    assert page.get_by_role("combobox").count() < 50
    page.get_by_role("textbox", name="Find columns").fill("GENE")
    page.keyboard.press("Enter")
    choose(page, "Role of all 495 columns", "Not used")
    confirm(page)
    expect(answer(page)).to_have_text(verdict(members()))


def test_stacked_runs_and_a_column_of_pointers_can_be_said(visit):
    table = members()
    stacked = table.melt(["name", "club"], ["ours", "theirs"], "who", "got")
    page = visit("/compare")
    upload(page, "stacked.csv", stacked.to_csv(index=False))
    give_role(page, "who", "Names the run")
    confirm(page)
    expect(answer(page)).to_have_text(verdict(table))
    rows = np.arange(200)
    pointers = np.where(rows % 4 == 1, [f"member {row - 1}" for row in rows], "")
    records = table[["name"]].assign(truth=rows // 2, merged_into=pointers)
    upload(page, "records.csv", records.to_csv(index=False))
    choose(page, "Each cell of merged_into holds", "Id of its duplicate")
    confirm(page)
    linked = records.assign(merged_into=np.where(rows % 4 == 1, rows - 1, rows))
    expect(answer(page)).to_have_text(compare(linked, candidates="merged_into").verdict)


def test_an_upload_that_fails_only_at_scoring_displaces_nothing(visit):
    page, table = visit("/compare"), members()
    upload(page, "monday.csv", table.to_csv(index=False))
    confirm(page)
    shares = pd.DataFrame({"truth": CLASSES % 2, "p_0": 0.25, "p_1": 0.75})
    shares.loc[::2, ["p_0", "p_1"]] = 0.9, 0.1
    shares.loc[7, "p_0"] = 0.9
    add(page, {"shares.csv": shares.to_csv(index=False)}, box=0)
    expect(page.locator(".cvi-error")).to_contain_text("sum to")
    expect(answer(page)).to_have_text(verdict(table))
    page.get_by_role("button", name="Dismiss").click()
    wait_until_idle(page)
    go_to(page, "Study")
    expect(answer(page)).to_have_text(verdict(table, study))
    open_panel(page)
    expect(page.get_by_role("combobox", name="Role of club")).to_be_visible()
