"""Moving objects in Chromium: by mouse, touch and keyboard."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from harness.dashboard import middle, swipe, wait_until_idle
from tests.visiting import download, go_to, reload


def thing(page, name):
    return page.get_by_role("button", name=f"{name}, in cluster")


def rand_is(page, score):
    expect(page.locator(".cvi-score").first).to_have_text(f"= {score}")


def test_a_drag_moves_an_object_and_all_follows(visit):
    page = visit("/pairs")
    rand_is(page, "0.868")
    assert page.locator(".cvi-formula").last.bounding_box()["y"] < 660
    thing(page, "circle 5").drag_to(thing(page, "circle 2"))
    # It joins four circles and a triangle, and leaves five squares: 165 + 4 − 1 + 5 of 190.
    rand_is(page, "0.911")
    expect(page.locator(".cvi-pair[data-kind=k11]")).to_have_count(32)
    expect(page.locator(".cvi-table td").first).to_have_text("5")
    page.wait_for_url("**clusters=00000111112222033332*")
    reload(page)
    rand_is(page, "0.911")
    thing(page, "circle 1").drag_to(page.locator("h1"))
    expect(thing(page, "circle 1")).to_have_accessible_name("circle 1, in cluster 1")


def test_quick_keys_lose_no_move_and_back_undoes_one(visit):
    page = visit("/pairs")
    thing(page, "circle 1").focus()
    for key in "ArrowRight", "ArrowRight", "Tab", "ArrowLeft", "Tab", "4":
        page.keyboard.press(key)
    page.wait_for_url("**clusters=24301111112222033332*")
    wait_until_idle(page)
    expect(thing(page, "circle 3")).to_be_focused()
    page.keyboard.press("1")
    page.wait_for_url("**clusters=24001*")
    wait_until_idle(page)
    page.go_back()
    expect(thing(page, "circle 3")).to_have_accessible_name("circle 3, in cluster 4")


def test_a_finger_drags_or_taps_and_the_page_holds_still(visit):
    page = visit("/pairs", width=390, height=844, has_touch=True, is_mobile=True)
    swipe(page, middle(thing(page, "diamond 1")), middle(thing(page, "circle 1")))()
    page.wait_for_url("**clusters=00001111112222003332*")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0
    thing(page, "circle 1").tap()
    page.locator(".cvi-cluster").last.tap()
    page.wait_for_url("**clusters=40001*")
    wait_until_idle(page)
    page.locator("[data-term=k11]").first.tap()
    expect(page.locator(".cvi-lit")).to_have_count(page.locator(".cvi-pair[data-kind=k11]").count())


def test_only_a_tap_fades_the_pairs_and_the_next_tap_restores_them(visit):
    page = visit("/pairs", width=390, height=844, has_touch=True, is_mobile=True)
    faded = page.locator(".cvi-lighting")
    term = page.locator("[data-term=k11]").first
    swipe(page, middle(thing(page, "diamond 1")), middle(thing(page, "circle 1")))()
    page.wait_for_url("**clusters=*")
    expect(faded).to_have_count(0)
    for other in (term, page.locator(".cvi-score").first):
        term.tap()
        expect(faded).to_have_count(1)
        other.tap()
        expect(faded).to_have_count(0)
    page.locator(".cvi-pair").last.scroll_into_view_if_needed()
    x, y = middle(page.locator(".cvi-pair").last)
    swipe(page, (x, y), (x, y + 100))()
    expect(faded).to_have_count(0)


def test_a_solved_challenge_is_announced_in_sight(visit):
    page = visit("/pairs", width=390, height=700)
    page.get_by_role("button", name="All alone").click()
    expect(page.get_by_text("Challenge 1 solved")).to_be_in_viewport()


def test_a_finger_drags_a_slider(visit):
    page = visit("/", width=390, height=844, has_touch=True, is_mobile=True)
    box = page.get_by_role("slider", name="p1").bounding_box()
    lift = swipe(page, *((box["x"] + share * box["width"], box["y"] + 12) for share in (0.21, 0.9)))
    expect(page.locator(".cvi-sentence")).to_contain_text("rewards fewer clusters")
    lift()
    page.wait_for_url("**p1=0.9*")


@pytest.mark.parametrize(("term", "count"), [("k11", 28), ("k10", 12), ("k01", 13), ("k00", 137)])
def test_pointing_at_a_term_lights_its_pairs(visit, term, count):
    page = visit("/pairs")
    page.locator(f"[data-term={term}]").first.hover()
    expect(page.locator(".cvi-lit")).to_have_count(count)
    expect(page.locator(f".cvi-lit[data-kind={term}]")).to_have_count(count)
    page.locator(".cvi-table td").first.hover()
    expect(page.locator(".cvi-pointed")).to_have_text("Lit: 6 rightly joined.")


def test_challenges_stay_solved_and_the_pictures_can_be_saved(visit, tmp_path):
    page = visit("/pairs")
    for label in "All alone", "Skewed truth", "All together":
        page.get_by_role("button", name=label).click()
    expect(page.locator(".cvi-solved")).to_have_count(2)
    wait_until_idle(page)
    saved = " ".join(ElementTree.parse(download(page, "Save as SVG", tmp_path)).getroot().itertext())
    assert "Objects in clusters" in saved and "Rand is 0.637" in saved
    assert download(page, "Save as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")
    go_to(page, "Start", "Objects and pairs")
    expect(page.locator(".cvi-solved")).to_have_count(2)


def test_two_objects_can_be_shuffled_again_and_again(visit):
    page = visit("/pairs?classes=ab&clusters=01")
    for clusters in ["10", "01"] * 4:
        page.get_by_role("button", name="Shuffle").click(timeout=5000)
        page.wait_for_url(f"**clusters={clusters}*")
        wait_until_idle(page)


@pytest.mark.parametrize(
    ("index", "opening"),
    [*((key, "Of the 190 pairs") for key in ("rand", "jaccard", "ARI")), ("purity", "Purity is 0.850. Of")],
)
def test_a_linked_index_is_stated_once(visit, index, opening):
    assert visit(f"/pairs?index={index}").locator(".cvi-verdict").inner_text().startswith(opening)
