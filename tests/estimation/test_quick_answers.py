"""An answer counts once, and only for the question on the screen."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from harness.dashboard import wait_until_idle
from tests.estimation.helpers import catalogue, sheet_from
from tests.estimation.pages import click, upload_data
from tests.visiting import download

# The page itself presses, so that a busy machine cannot make the press late.
ON_THE_NEXT_QUESTION = """() => {
    const row = document.querySelector(".st-key-answer-buttons");
    const button = (name) => [...row.querySelectorAll("button")].find((each) => each.textContent.includes(name));
    const question = () => row.lastElementChild.className.match(/st-key-\\S+/)[0];
    const before = question();
    const watch = setInterval(() => {
        if (question() === before) return;
        clearInterval(watch);
        %s;
    }, 5);
}"""
KEY_N = """for (const type of ["keydown", "keyup"])
    document.body.dispatchEvent(new KeyboardEvent(type, { key: "n", code: "KeyN", bubbles: true }))"""
CLICK_DIFFERENT = 'button("Different").click()'
CLICK_SKIP = 'button("Skip").click()'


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


def test_a_press_as_the_next_pair_appears_is_refused_aloud(judging, tmp_path):
    for press in (KEY_N, CLICK_DIFFERENT):
        judging.evaluate(ON_THE_NEXT_QUESTION % press)
        judging.keyboard.press("y")
        expect(judging.get_by_text("too soon to count")).to_be_visible()
        wait_until_idle(judging)
    assert stored(judging, tmp_path)["answer"].tolist() == ["yes", "yes"]


def test_a_label_that_is_saved_as_the_next_point_appears_is_refused(visit):
    page = visit("/estimate")
    click(page, "Label")
    page.get_by_label("Its class").fill("pear")
    page.evaluate(ON_THE_NEXT_QUESTION % CLICK_SKIP)
    page.keyboard.press("Enter")
    expect(page.get_by_text("too soon to count")).to_be_visible()
    wait_until_idle(page)
    expect(page.get_by_text("1 of ")).not_to_contain_text("skipped")


def test_a_held_key_acts_once_on_a_russian_keyboard(judging, tmp_path):
    keyboard = judging.context.new_cdp_session(judging)
    key = {"type": "keyDown", "key": "н", "code": "KeyY", "windowsVirtualKeyCode": 89}
    for is_repeat in (False, True, True):
        keyboard.send("Input.dispatchKeyEvent", key | {"autoRepeat": is_repeat})
        wait_until_idle(judging)
    assert stored(judging, tmp_path)["answer"].tolist() == ["yes"]


def test_keys_work_after_a_click_on_a_switch(visit):
    page = visit("/estimate")
    click(page, "Judge")
    page.get_by_text("Reveal the exact scores").click()
    wait_until_idle(page)
    page.keyboard.press("y")
    expect(page.get_by_test_id("stProgress")).to_contain_text("1 of ")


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
