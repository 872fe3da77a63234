"""What holds for every page. The `visit` fixture also fails on browser errors and outside requests."""

import pytest
from playwright.sync_api import expect

from cvicore.ui.shell import PAGES
from harness.dashboard import press_thumb, wait_until_idle
from tests.visiting import answer, go_to, upload


@pytest.mark.parametrize("slug", PAGES)
def test_it_opens_without_a_browser(app, slug):
    page = app(slug)
    assert page.title
    assert not [each for each in page.get("html") if 'role="alert"' in each.proto.body]
    assert any("Next:" in link.proto.label for link in page.get("page_link"))


@pytest.mark.quick
def test_a_short_walk_from_the_first_slider_to_a_verdict_on_a_file(visit):
    page = visit("/")
    press_thumb(page, page.get_by_role("slider", name="p1"))(0.9)
    expect(page.locator(".cvi-sentence")).to_contain_text("Rand rewards fewer clusters")
    page.mouse.up()
    wait_until_idle(page)
    go_to(page, "Compare")
    rows = [f"{row % 3},{row % 3},{row % 2}\n" for row in range(60)]
    upload(page, "runs.csv", "truth,kmeans,ward\n" + "".join(rows))
    expect(answer(page)).to_contain_text("kmeans is best (ARI 1.000)")


@pytest.mark.parametrize("slug", PAGES)
def test_a_first_visit_on_a_phone_in_the_dark(visit, slug):
    page = visit("/" + slug.removeprefix("start"), width=390, height=844, color_scheme="dark")
    expect(page).to_have_title(f"{PAGES[slug].title} · cvicore")
    expect(page.locator("h1")).to_have_css("color", "rgb(232, 237, 243)")
    assert page.get_by_role("link", name="Next:").count() == 1
    assert page.locator("[data-testid=stException], .cvi-error").count() == 0
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    alternatives = page.locator(".cvi-plot, .cvi-grid").evaluate_all(
        "plots => plots.map(plot => plot.ariaLabel)"
    )
    assert alternatives and all(len(text) > 20 for text in alternatives)
