import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import cvicore
from harness.dashboard import wait_until_idle
from harness.estimates import twins
from tests.estimation.helpers import catalogue, sheet_from
from tests.estimation.pages import click, upload_data
from tests.visiting import choose, download, reload

DATA, TRUTH = catalogue()


def tick(page, id):
    page.get_by_test_id("stCheckbox").filter(has_text=f"({id})").locator("label").click()
    wait_until_idle(page)


def test_an_entity_is_ticked_searched_for_undone_and_kept(visit, tmp_path):
    DATA.assign(title="<b>*" + DATA["title"] + "* :smile:").to_csv(tmp_path / "data.csv", index=False)
    page = visit("/estimate?data=own")
    upload_data(page, tmp_path / "data.csv")
    click(page, "Resolve")
    # A label that may hold an emoji code is blank until Streamlit has loaded its emoji plugin.
    expect(page.get_by_test_id("stCheckbox").nth(4)).to_contain_text(":smile:")
    expect(page.get_by_test_id("stCheckbox").filter(has_not_text=":smile:")).to_have_count(0)
    record = page.locator(".cvi-items dd").last.inner_text()
    offered = page.get_by_test_id("stCheckbox").all_inner_texts()
    assert all(re.fullmatch(r"<b>\*\w+ \d\* :smile: \(\d+\)", text.strip()) for text in offered), offered
    near = re.findall(r"\((\d+)\)", " ".join(offered))
    far = next(id for id in DATA["id"] if id not in (record, *near))
    tick(page, near[0])
    page.get_by_placeholder("Search by").fill(far)
    page.keyboard.press("Enter")
    wait_until_idle(page)
    tick(page, far)
    click(page, "Save 2 duplicates")
    click(page, "Undo")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
    tick(page, near[0])
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("1 of ")).to_be_visible()
    reload(page)
    upload_data(page, tmp_path / "data.csv")
    sheet = sheet_from(download(page, "Download the sheet", tmp_path).read_text("utf-8"))
    assert sheet.loc[0, ["record", "answer"]].tolist() == [record, f"{far};"]


def test_the_deduplication_demo_prints_its_numbers_beside_the_bars(visit):
    page = visit("/estimate?data=duplicates&index=bcubed_f1")
    click(page, "Resolve")
    click(page, "Answer 50 for me")
    expect(page.locator(".cvi-plot .ytick")).to_have_text([re.compile(" to ")] * 3, timeout=60_000)
    labels = page.locator(".cvi-plot .ytick").all_text_contents()
    assert all(re.search(r"\d\.\d{3} \(\d\.\d{3} to \d\.\d{3}\)$", label) for label in labels)


def test_whole_entities_raise_a_question_above_the_verdict(visit, tmp_path):
    truth = TRUTH.where(TRUTH.isin(TRUTH.sample(300, random_state=0))).to_numpy()
    DATA.assign(truth=truth).to_csv(tmp_path / "data.csv", index=False)
    page = visit("/estimate?data=own&index=wallace_2")
    upload_data(page, tmp_path / "data.csv")
    expect(page.locator(".cvi-sentence").first).to_contain_text("Provisional: From 287 entities")
    click(page, "Whole entities of random records")
    expect(page.locator(".cvi-sentence").first).to_have_text(re.compile("^From 287 entities"))
    value = cvicore.estimate_from_entities(truth, DATA["old"], "W2")["W2"].value
    expect(page.locator(".cvi-plot .ytick").filter(has_text="old")).to_contain_text(f"{value:.3f}")


def test_a_close_call_is_settled_by_asking_where_two_chosen_candidates_disagree(visit, tmp_path):
    case = twins(0.03, 3000)
    a, b = case.labelings
    DATA[["id"]].assign(truth=case.truth, a=a, b=b, copy=a + 1).to_csv(tmp_path / "data.csv", index=False)
    page = visit("/estimate?data=own&margin=0.3")
    upload_data(page, tmp_path / "data.csv")
    click(page, "Label")
    click(page, "Answer 50 for me")
    verdict = page.locator(".cvi-sentence")
    choose(page, "Compare", "a")
    choose(page, "Against", "copy")
    expect(verdict).to_have_text("“a” and “copy” are the same clustering.")
    choose(page, "Against", "b")
    expect(verdict).to_contain_text("too close to call")
    before = page.get_by_text(re.compile(r"of \d+ answered")).inner_text()
    click(page, re.compile(r"^Add [\d,]+ questions"))
    expect(page.get_by_text(before)).to_be_hidden()
    click(page, "Ask where the two disagree")
    for _ in range(4):
        click(page, "Answer 50 for me")
    expect(verdict).to_contain_text("From 200 pairs, “a” is better than “b”")


def test_key_hints_are_as_bright_as_their_labels_in_dark_mode(visit, tmp_path):
    page = visit("/estimate", color_scheme="dark", device_scale_factor=3)
    click(page, "Judge")
    page.get_by_role("button", name="Same").locator("kbd").screenshot(path=tmp_path / "hint.png")
    assert np.asarray(Image.open(tmp_path / "hint.png").convert("L")).max() > 245
