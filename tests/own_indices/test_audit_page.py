from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from cvicore.ui.teaching.exercises import EXERCISES
from harness.dashboard import press_thumb, wait_until_idle
from tests.theory.pages import scene, words
from tests.visiting import answer, choose

SOLUTIONS = {
    "1": "k11 / (k11 + k10 + k01)",
    "2": "2 * k11 / (2 * k11 + k10 + k01)",
    "3": "(k11 - (k11 + k10) * (k11 + k01) / M) / sqrt((k11 + k10) * (k11 + k01))",
}


def _verdict(page):
    (verdict,) = (each.proto.body for each in page.get("html") if 'class="cvi-answer"' in each.proto.body)
    return verdict


@pytest.mark.parametrize("number", EXERCISES)
def test_an_exercise_starts_unsolved_and_can_be_solved(app, number):
    assert "not yet" in words(app("audit", exercise=number, index=EXERCISES[number].start))
    assert ": solved" in words(app("audit", exercise=number, index=SOLUTIONS[number]))


def test_a_constant_solves_nothing(app):
    assert "almost" in words(app("audit", exercise="1", index="1 + 0 * k11"))


def test_two_visitors_with_one_name_get_their_own_formulas(app):
    for slug in ("audit", "compare"):
        first, second = (app(slug, index=f"x={formula}") for formula in ("k11 / M", "k00 / M"))
        assert _verdict(first) != _verdict(second)
        if slug == "audit":
            assert scene(first, "curve") != scene(second, "curve")


@pytest.mark.parametrize(("slug", "charts"), [("explore", ["curves", "good"]), ("forgives", ["charges"])])
def test_a_formula_in_a_link_is_drawn_as_its_twin_and_for_that_visitor_alone(app, slug, charts):
    def drawn(indices):
        page = app(slug, indices=indices)
        traces = [trace for key in charts for panel in scene(page, key)["panels"] for trace in panel["data"]]
        return [
            value
            for trace in traces
            for axis in "xy"
            for value in trace.get(axis, ())
            if isinstance(value, float)
        ]

    twin = drawn("jaccard")
    assert len(twin) > 3
    assert drawn("x=k11/max(1, k11+k10+k01)") == pytest.approx(twin)
    assert drawn("x=(k11+k00)/M") == pytest.approx(drawn("rand"))
    assert "at character 7" in words(app(slug, indices="k11 / <b>,rand"))


def test_a_bad_formula_in_a_link_is_said_and_stays_text(app):
    for slug in ("audit", "compare"):
        said = words(app(slug, index="k11 / <b>"))
        assert "at character 7" in said and "&lt;b&gt;" in said


def test_a_learner_corrects_a_formula_drags_a_slider_and_takes_it_to_compare(visit):
    page = visit("/audit")
    expect(answer(page)).to_contain_text("gps favours more clusters")
    field = page.get_by_role("textbox", name="A formula")

    def type_in(formula):
        field.fill(formula)
        field.press("Enter")
        wait_until_idle(page)

    type_in("ri = (k11 + k00) / N")
    expect(page.get_by_role("alert")).to_contain_text("at character 15")
    expect(answer(page)).to_have_count(0)
    type_in("ri = (k11 + k00) / M")
    expect(answer(page)).to_contain_text("flips where the first holds 69%")
    press_thumb(page, page.get_by_role("slider", name="p1"))(0.9)
    expect(page.locator(".st-key-curve .cvi-sentence")).to_contain_text("ri favours fewer clusters")
    page.mouse.up()
    wait_until_idle(page)

    page.reload()
    wait_until_idle(page)
    expect(field).to_have_value("ri = (k11 + k00) / M")
    page.get_by_role("link", name="Use it in Compare").click()
    expect(answer(page)).to_contain_text("is best (ri 0.9")
    choose(page, "What should decide", "Every pair of objects counts alike (ARI)")
    choose(page, "What should decide", "Your formula: ri = (k11 + k00) / M")
    expect(answer(page)).to_contain_text("is best (ri 0.9")
    assert parse_qs(urlsplit(page.url).query)["index"] == ["ri = (k11 + k00) / M"]


def test_the_atlas_links_an_index_to_its_audit(visit):
    page = visit("/indices?search=purity")
    page.get_by_role("link", name="Audit: Purity").click()
    expect(answer(page)).to_contain_text("Purity favours more clusters")
