"""What the teaching pages say agrees with what they draw, and their controls do what was meant."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from cvicore.bias.status import Bias
from cvicore.plots.square import square_panel
from cvicore.ui.teaching import flip, threshold
from cvicore.ui.teaching.truth_controls import P1, R, TruthControls
from harness.dashboard import running_dashboard, wait_until_idle
from tests.theory.test_site import type_in
from tests.visiting import download, words_of_saved_picture

TRUTH = TruthControls(None, "", {"balanced": 0})


@pytest.mark.parametrize("r", R.resting_places)
def test_sentence_badge_map_and_triangle_agree_at_every_stop(r):
    first = np.linspace(1e-6, 1 - 1e-6, 20_001)
    for beta in threshold.BETA.resting_places:
        excess = first**beta + (r - 1) * ((1 - first) / (r - 1)) ** beta - 0.5
        flips = sum(a != b for a, b in pairwise(np.sign(excess[np.abs(excess) > 1e-9]).tolist()))
        for p1 in P1.resting_places:
            scene = threshold.scene(TRUTH, {"p1": p1, "r": r, "beta": beta})
            own, (chart, _, triangle) = sum(scene.shares**beta) - 0.5, scene.panels
            status = Bias.NCneu if abs(own) < 1e-9 else Bias.NCinc if own < 0 else Bias.NCdec
            assert {scene.status, *(panel.status for panel in scene.panels)} == {status}
            assert ("rewards more" in scene.sentence) == (status is Bias.NCinc)
            blue = chart.data[2]["y"]
            low, high = blue[2 * (r - 2)], blue[-1 - 2 * (r - 2)]
            assert status is Bias.NCneu or (low < p1 < high) == (status is Bias.NCinc)
            assert status is not Bias.NCinc or "inside the thick line" in triangle.caption
            assert status is Bias.NCdec or "everywhere" not in triangle.caption
            if beta > 1 and beta != 2:
                assert scene.sentence.count("it flips") + scene.sentence.count("again at") == flips
        assert ("small dots" in chart.caption) == np.isfinite(chart.data[4]["y"]).any()


def test_the_start_page_promises_a_flip_only_if_one_comes():
    leads = [flip.lead(TruthControls(None, "", {"r": r})) for r in (2, 3)]
    assert "flip" not in leads[0] and "past 66.7%" in leads[1]


@pytest.mark.parametrize("q", [0.05, 0.5, 0.81, 0.98])
def test_each_area_has_its_number_inside_or_pointing_at_it(q):
    for text, (left, right) in zip(square_panel(q, 4, 250).data[-2:], ((0, q), (q, 1)), strict=True):
        assert text["x"][0] == right if text["text"][0][0] == "←" else left < text["x"][0] < right


def test_typing_in_the_explorer_and_its_saved_picture(visit, tmp_path):
    page = visit("/explore?indices=jaccard&pin=1x5")
    p1, fewest, most = (page.get_by_role("textbox", name=name) for name in ("p1", "Fewest", "Most"))
    for typed, shown in (("2/3", "66.7%"), ("-5", "1%"), ("0,4", "40%"), ("1x2", "40%"), ("1/0", "40%")):
        type_in(page, "p1", typed)
        expect(p1).to_have_value(shown)
    p1.fill("90")
    page.keyboard.press("Escape")
    type_in(page, "Fewest", "20")
    wait_until_idle(page)
    assert [box.input_value() for box in (p1, fewest, most)] == ["40%", "20", "25"]
    saved = words_of_saved_picture(page, tmp_path)
    assert "Lines are theory" in saved and "Pin A, dotted: 5 classes" in saved
    page.get_by_role("combobox", name="Indices").click()
    page.keyboard.type("Rand")
    expect(page.get_by_role("option").first).to_contain_text("Rand")
    page.keyboard.press("Enter")
    page.wait_for_url("**indices=jaccard%2Crand**")
    assert page.url.count("%2C") == 1


def test_a_typed_share_is_taken_as_it_was_meant(visit):
    page = visit("/explore?r=3")
    type_in(page, "p1", "2/3")
    expect(page.locator(".cvi-sentence").first).to_contain_text("exactly at the threshold")
    wait_until_idle(page)
    page.get_by_role("button", name="Pin these curves").click()
    page.wait_for_url("**pin=4*")
    wait_until_idle(page)
    type_in(page, "Labels kept", "0.72")
    expect(page.locator(".cvi-sentence").last).to_contain_text("With 72% of labels kept")


def test_a_saved_figure_says_whose_curves_it_shows(visit, tmp_path):
    saved = words_of_saved_picture(visit("/paper_figures?figure=3"), tmp_path)
    assert "Drawn by cvicore" in saved and "rerun" not in saved
    assert "The paper's figure is a diagram only" in saved


def test_the_six_printed_panels_of_figure_4_are_saved_to_fit_a_slide(visit, tmp_path):
    saved = download(visit("/paper_figures?figure=4"), "Save the paper's 6 panels as SVG", tmp_path)
    picture = ElementTree.parse(saved).getroot()
    assert sorted(re.findall(r"\((\w)\) \w+ ·", " ".join(picture.itertext()))) == list("abcdef")
    assert int(picture.get("width")) / int(picture.get("height")) > 16 / 9


def test_challenges_outlast_a_reload_and_say_when_they_are_off(visit):
    page = visit("/pairs?index=NMI")
    page.get_by_role("button", name="Start the challenges").click()
    expect(page.locator(".cvi-verdict")).not_to_contain_text("NMI")
    for name in ("All alone", "Start again"):
        page.get_by_role("button", name=name).click()
        wait_until_idle(page)
    page.reload()
    expect(page.locator(".cvi-solved")).to_have_count(1)


def test_on_a_phone_the_flip_is_on_the_first_screen(visit):
    plot = visit("/", width=390, height=760).locator(".cvi-plot").first.bounding_box()
    assert plot["y"] + plot["height"] < 760


def test_back_from_a_counterexample_shows_the_table_again(visit):
    page = visit("/indices")
    page.get_by_role("combobox", name="Show").click()
    page.get_by_role("option", name="ropert").click()
    page.locator("table a[href*=property]").first.click()
    expect(page.get_by_role("link", name="Back to the table")).to_be_visible()
    wait_until_idle(page)
    page.go_back()
    wait_until_idle(page)
    expect(page.locator("table a[href*=property]").first).to_be_visible()


def test_the_first_move_after_a_restart_counts(browser):
    with browser.new_context() as context:
        page = context.new_page()
        with running_dashboard() as (address, _):
            page.goto(address)
            wait_until_idle(page)
            type_in(page, "p1", "30")
            page.wait_for_url("**p1=0.3**")
        expect(page.locator('[data-testid="stApp"]')).not_to_have_attribute(
            "data-test-connection-state", "CONNECTED"
        )
        with running_dashboard(port=int(address.rpartition(":")[2])):
            expect(page.locator('[data-testid="stApp"]')).to_have_attribute(
                "data-test-connection-state", "CONNECTED"
            )
            wait_until_idle(page)
            type_in(page, "p1", "80")
            page.wait_for_url("**p1=0.8**", timeout=15_000)
            wait_until_idle(page)
            expect(page.locator(".cvi-sentence")).to_contain_text("holds 80%")
