"""The teaching pages in Chromium: a held drag, the keyboard, deep links and the fit on a projector."""

import re
import unicodedata

import numpy as np
import pytest
from playwright.sync_api import expect

from harness.dashboard import drawn_traces, press_thumb, wait_until_idle
from tests.visiting import go_to, words_of_saved_picture


def rand_ends_at(page, value):
    page.wait_for_function(
        """value => Math.abs(document.querySelector(".cvi-plot").data
            ?.find(trace => trace.name === "Theory").y.at(-1) - value) < 1e-4""",
        arg=value,
    )


def fits_the_screen(page):
    box = page.locator(".cvi-panel").first.bounding_box()
    return box["y"] + box["height"] <= page.viewport_size["height"]


def test_curves_strip_and_verdict_follow_the_thumb_before_release(visit):
    page = visit("/explore")
    rand_ends_at(page, 0.76)
    assert "Simulation" in drawn_traces(page) and fits_the_screen(page)
    line = page.locator(".cvi-plot").first.locator("path.js-line").nth(1)
    drawn_before = line.get_attribute("d")

    press_thumb(page, page.get_by_role("slider", name="p1"))((0.8 - 0.01) / 0.98)
    rand_ends_at(page, 0.37)
    expect(line).not_to_have_attribute("d", drawn_before)
    expect(page.locator(".cvi-strip span").first).to_have_text("80%")
    expect(page.locator(".cvi-sentence").first).to_contain_text("Rand rewards fewer clusters")
    expect(page.locator(".cvi-badge").first).to_contain_text("NCdec")
    assert "p1=" not in page.url and not drawn_traces(page).get("Simulation", {}).get("y")

    page.mouse.up()
    page.wait_for_url("**p1=0.8*")
    wait_until_idle(page)
    assert drawn_traces(page)["Simulation"]["y"][-1] == pytest.approx(0.37, abs=1e-3)


def test_the_keyboard_moves_sliders_and_the_switch(visit):
    page = visit("/explore?p1=0.68")
    slider = page.get_by_role("slider", name="p1")
    slider.press("ArrowRight")
    expect(page.locator(".cvi-badge").first).to_contain_text("NCdec")
    page.wait_for_url("**p1=0.69*")
    wait_until_idle(page)
    expect(slider).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    page.wait_for_url("**r=2*")
    page.get_by_role("switch", name="Balanced truth").press("Space")
    expect(page.locator(".cvi-badge").first).to_contain_text("NCneu", timeout=30_000)


def test_a_first_visit_to_a_deep_link_restores_the_view(visit):
    page = visit("/explore?sizes=8,1,1&pin=1x5&pin=1x2&indices=rand,purity&c_max=9")
    rand_ends_at(page, 0.34 + 0.32 / 9)
    traces = drawn_traces(page)
    assert [traces[name]["y"][-1] for name in ("Pin A", "Pin B")] == pytest.approx(
        [0.8 - 0.6 / 9, 0.5], abs=1e-5
    )
    expect(page.get_by_role("slider", name="p1")).to_be_disabled()
    expect(page.locator(".cvi-caption").nth(1)).to_contain_text("Simulated")
    page.get_by_role("button", name="Pin these curves").click()
    page.wait_for_url("**pin=1x5&pin=1x2&pin=8*")


@pytest.mark.parametrize(
    ("path", "slider", "says"),
    [
        ("/threshold", "p1", "Rand rewards fewer"),
        ("/adjusted_rand", "Second class", "ARI rewards fewer"),
        ("/indices", "p1", "19 favour fewer"),
    ],
)
def test_chart_and_slider_share_a_projectors_screen_and_move_together(visit, path, slider, says):
    page = visit(path)
    assert fits_the_screen(page)
    press_thumb(page, page.get_by_role("slider", name=slider))(0.9)
    expect(page.locator(".cvi-sentence").first).to_contain_text(says)


def test_values_can_be_typed(visit):
    page = visit("/explore")
    for name, text, setting in (
        ("p1", "68.9", "p1=0.689"),
        ("Most", "37", "c_max=37"),
        ("p1", "0,675", "p1=0.675"),
        ("p1", "0,8", "p1=0.8&"),
    ):
        page.get_by_role("textbox", name=re.compile(f"Type a value.*{name}")).click()
        page.keyboard.type(f"{text}\n")
        page.wait_for_url(f"**{setting}*")
        wait_until_idle(page)
    rand_ends_at(page, 0.35 + 0.3 / 37)
    box = page.get_by_role("textbox", name=re.compile("Type a value.*Most"))
    for text, shown in ("soon", "37"), ("9999", "150"):
        box.fill(text)
        box.press("Enter")
        expect(box).to_have_value(shown, timeout=30_000)
    slider = page.get_by_role("slider", name="Most")
    slider.focus()
    page.keyboard.type("42\n")
    page.wait_for_url("**c_max=42*")
    expect(slider).to_be_focused()
    assert slider.bounding_box()["width"] / int(slider.get_attribute("max")) > 5


def test_a_simulated_verdict_holds_while_the_thumb_is_down(visit):
    page = visit("/explore?p1=0.8&indices=bcubed_precision")
    press_thumb(page, page.get_by_role("slider", name="p1"))(0.7)
    expect(page.locator(".cvi-caption").first).to_contain_text("Large-N limit")
    expect(page.locator(".cvi-badge").first).to_have_text("Slightly favours more clusters (NCinc)")


def test_every_chart_of_another_order_follows_the_truths_thumb(visit):
    page = visit("/threshold?beta=3")
    press_thumb(page, page.get_by_role("slider", name="p1"))(0.95)
    expect(page.locator(".cvi-badge")).to_have_text(["Favours fewer clusters (NCdec)"] * 3)


def test_typed_sizes_travel_by_next_and_can_be_left(visit):
    page = visit("/explore?sizes=8,3,1")
    page.get_by_role("link", name="Next:").click()
    expect(page.locator("h1")).to_contain_text("Rand flips")
    expect(page.locator(".cvi-sentence")).to_contain_text("q = 0.514, above")
    page.get_by_role("button", name="Back to the sliders").click()
    expect(page.get_by_role("slider", name="p1")).to_be_enabled()


def test_the_atlas_keeps_its_verdict_in_sight_and_leads_on(visit):
    page = visit("/indices?p1=0.8&r=4")
    page.get_by_role("link", name="Formula: Purity").scroll_into_view_if_needed()
    expect(page.locator(".cvi-sentence")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Formula: Purity").click()
    expect(page.get_by_text("Key: purity")).to_be_visible(timeout=30_000)
    go_to(page, "Index atlas")
    page.get_by_role("link", name="Explore: Jaccard").click()
    page.wait_for_url("**/explore?indices=jaccard&p1=0.8&r=4&c_max=12")


def test_on_a_phone_the_menu_shuts_and_the_atlas_folds(visit):
    page = visit("/", width=390, height=844)
    page.get_by_test_id("stExpandSidebarButton").click()
    go_to(page, "Index atlas")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight") < 4500
    page.get_by_role("button", name="Show the chart of Jaccard").click()
    expect(page.locator(".cvi-plot").nth(3).locator(".js-line").last).to_be_visible()


def test_a_saved_picture_has_its_title_verdict_truth_and_axes(visit, tmp_path):
    page = visit("/explore?p1=0.8")
    saved = words_of_saved_picture(page, tmp_path)
    for words in (
        "Rand index",
        "Favours fewer clusters",
        "holding 80%, 5%",
        "Clusters in the candidate",
        "Score",
    ):
        assert words in saved


@pytest.mark.parametrize(
    ("path", "chart", "expected"),
    [
        ("/threshold?beta=1.6", -1, "VI of order 1.6"),
        ("/forgives?p1=0.8", 0, "holding 80%, 5%"),
        ("/explore?p1=0.8", -1, "holding 80%, 5%"),
    ],
)
def test_every_saved_picture_says_what_it_is_about(visit, tmp_path, path, chart, expected):
    page = visit(path)
    assert expected in words_of_saved_picture(page, tmp_path, page.locator("figure").nth(chart))


def test_a_held_thumbs_sentence_calls_a_limit_a_limit(visit):
    page = visit("/explore?p1=0.8&indices=bARI,B3P")
    sentence = page.locator(".cvi-sentence").first
    expect(sentence).to_contain_text("slightly favour more clusters.")
    press_thumb(page, page.get_by_role("slider", name="p1"))((0.84 - 0.01) / 0.98)
    expect(sentence).to_contain_text("have no preference in the limit of large N.")
    page.mouse.up()
    expect(sentence).to_contain_text("slightly favour more clusters.")


@pytest.mark.parametrize(
    ("path", "name", "steps"),
    [
        ("/adjusted_rand", "Copied", 40),
        ("/explore?indices=mirkin", "Fewest", 8),
        ("/explore?indices=mutual_info", "True", 9),
        ("/explore?indices=FMG&p1=0.9", "p1", -70),
    ],
)
def test_a_sketch_follows_an_axis_of_scores_that_changes(visit, path, name, steps):
    before, sketched, drawn = (
        visit(path)
        .get_by_role("slider", name=name)
        .evaluate(
            """async (input, steps) => {
            const plot = document.querySelector(".cvi-plot");
            const middle = (each) => (({ y, height }) => y + height / 2)(each.getBoundingClientRect());
            const look = () => ({
                byPlotly: Boolean(plot.querySelector(".trace")),
                labels: [...plot.querySelectorAll(".ytick text")].map((each) => each.textContent),
                heights: [...plot.querySelectorAll(".js-line, .ytick text")].map(middle),
            });
            const before = look();
            input.stepUp(steps);
            input.dispatchEvent(new Event("input"));
            await new Promise(requestAnimationFrame);
            const moving = look();
            while (!plot.querySelector(".trace")) await new Promise((resolve) => setTimeout(resolve, 100));
            return [before, moving, look()];
        }""",
            steps,
        )
    )
    assert not sketched["byPlotly"] and drawn["labels"] != before["labels"]
    plain = [unicodedata.normalize("NFKC", each) for each in sketched["labels"]]
    assert plain == [each.replace("\u200b", "") for each in drawn["labels"]]
    assert np.allclose(sketched["heights"], drawn["heights"], atol=4)


def test_a_plot_behind_the_sliders_catches_up_when_the_drag_pauses(visit):
    page = visit("/indices")
    rand = page.locator(".cvi-plot").first
    rand.evaluate("plot => plot.scrollIntoView()")
    rand.evaluate("plot => plot.closest('.stMain').scrollBy(0, 60)")
    before, during = page.get_by_role("slider", name="p1").evaluate(
        """async (input) => {
        const look = () => JSON.stringify(document.querySelector(".cvi-plot").data);
        const before = look();
        input.value = input.max;
        input.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
        return [before, look()];
    }"""
    )
    assert during == before
    q = 0.95**2 + 0.05**2 / 4
    rand_ends_at(page, 1 - q + (2 * q - 1) / 15)


@pytest.mark.parametrize(
    ("path", "name"), [("/explore", "Most"), ("/threshold", "Order"), ("/sampling", "Answers")]
)
def test_a_sketch_is_where_plotly_then_draws_it(visit, path, name):
    sketched, drawn = (
        visit(path)
        .get_by_role("slider", name=name)
        .evaluate(
            """async (input) => {
            const plot = document.querySelector(".cvi-plot");
            const digits = (text) => [...text.textContent].map((_, i) => {
                const range = new Range();
                range.setStart(text.firstChild, i);
                range.setEnd(text.firstChild, i + 1);
                return range;
            });
            const parts = (kind) => [...plot.querySelectorAll(kind)].flatMap((each) =>
                kind === ".xtick text" && each.childNodes.length === 1 ? digits(each) : each);
            const look = () => [".js-line", ".point", ".xtick text", ".scatterlayer text"].map((kind) =>
                parts(kind).map((each) => each.getBoundingClientRect())
                    .filter(({ width, height }) => width + height)
                    .map(({ x, y, width, height }) => [x + width / 2, y + height / 2]));
            input.stepUp(input.step < 1 ? 3 : 9);
            input.dispatchEvent(new Event("input"));
            await new Promise(requestAnimationFrame);
            const moving = [look(), plot.querySelectorAll(".trace").length];
            while (!plot.querySelector(".trace")) await new Promise((resolve) => setTimeout(resolve, 100));
            return [moving, look()];
        }"""
        )
    )
    assert sketched[1] == 0
    for own, plotlys in zip(sketched[0], drawn, strict=True):
        assert len(own) == len(plotlys) and np.allclose(own, plotlys, atol=2.5)
