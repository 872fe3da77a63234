"""An answer counts once, and only for the question on the screen."""

import pandas as pd
import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from tests.dashboard import wait_until_idle
from tests.estimation.helpers import catalogue, sheet_from
from tests.estimation.pages import click, upload_data
from tests.visiting import download

IDS = "() => [...document.querySelectorAll('.cvi-items dd:last-of-type')].map(id => id.textContent)"


@pytest.fixture
def judging(visit, tmp_path):
    pd.DataFrame({"id": range(600), "kmeans": [row % 4 for row in range(600)]}).to_csv(
        tmp_path / "data.csv", index=False
    )
    page = visit("/estimate?data=own")
    upload_data(page, tmp_path / "data.csv")
    click(page, "Judge")
    return page


def stored(page, folder):
    wait_until_idle(page)
    sheet = sheet_from(download(page, "Download the sheet", folder).read_text("utf-8"))
    return sheet[sheet["answer"] != ""]


def test_a_key_pressed_as_a_pair_appears_leaves_the_last_answer_alone(judging, tmp_path):
    for button in ("Same", "Different"):
        click(judging, button)
    judging.get_by_text("Every index, and downloads").click()  # This slows the page.
    wait_until_idle(judging)
    meant = {}
    for turn in range(16):
        pair, key = judging.evaluate(IDS), "yn"[turn % 2]
        meant[tuple(pair)] = "yes" if key == "y" else "no"
        judging.keyboard.press(key)
        judging.wait_for_timeout(10)
        try:
            judging.wait_for_function(f"pair => ({IDS})().join() !== pair", arg=",".join(pair), timeout=3000)
        except BrowserTimeout:  # The key came before the pair's own buttons, so the pair is still open.
            del meant[tuple(pair)]
    answers = stored(judging, tmp_path)[2:]
    assert len(meant) >= 6
    assert dict(zip(zip(answers["A"], answers["B"], strict=True), answers["answer"], strict=True)) == meant


def test_a_held_key_or_a_double_press_acts_once(judging, tmp_path):
    for _ in range(25):  # Each further keydown is a repeat.
        judging.keyboard.down("y")
        judging.wait_for_timeout(40)
    judging.keyboard.up("y")
    wait_until_idle(judging)
    judging.keyboard.press("n")
    judging.wait_for_timeout(120)
    judging.keyboard.press("n")
    wait_until_idle(judging)
    for name in ("Same", "Same", "Undo"):
        judging.get_by_role("button", name=name).dblclick(delay=50)
        wait_until_idle(judging)
    assert stored(judging, tmp_path)["answer"].tolist() == ["yes", "no", "yes"]


def test_a_double_press_saves_one_entity(visit, tmp_path):
    catalogue()[0].to_csv(tmp_path / "data.csv", index=False)
    page = visit("/estimate?data=own")
    upload_data(page, tmp_path / "data.csv")
    click(page, "Resolve")
    page.get_by_role("button", name="Save: no duplicate").dblclick(delay=50)
    wait_until_idle(page)
    page.keyboard.down("Control")
    for _ in range(25):
        page.keyboard.down("Enter")
        page.wait_for_timeout(40)
    wait_until_idle(page)
    expect(page.get_by_text("2 of ")).to_be_visible()
