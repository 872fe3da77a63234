"""What each index charges for a known mistake, against labels damaged by hand, and the page that shows it."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from pytest import approx

from cvicore import InputError, score
from cvicore.bias.damage import MISTAKES, Damage
from cvicore.indices import PARTITION_INDICES, select_indices
from cvicore.resources import EXAMPLES
from cvicore.ui.teaching.forgiving import advice, recommended, typed_sizes
from harness.dashboard import press_thumb, wait_until_idle
from tests.visiting import go_to, upload

EVERY = list(PARTITION_INDICES.values())
USUAL = select_indices(["ARI", "AMI", "RMI", "bARI", "NCA", "CEAF-e", "B3F", "accuracy", "JI", "RI"])


def test_charges_equal_the_scores_of_labels_damaged_by_hand():
    truth, place = np.repeat([0, 1, 2], [200, 60, 40]), np.arange(300)
    by_hand = {
        "split": np.where(place < 100, 3, truth),
        "merge": np.minimum(truth, 1),
        "lose": truth % 2,
        "scatter": np.where(place % 10 == 0, (truth + 1 + place // 10 % 2) % 3, truth),
        "unassign": np.where(place % 10 == 0, -1, truth),
    }
    perfect, damage = score(truth, truth), Damage.of(np.array([40, 200, 60]), EVERY)
    for charges, name in zip(damage.charges.T, MISTAKES, strict=True):
        scores = score(truth, by_hand[name])
        expected = [index.sign * (perfect[key] - scores[key]) for key, index in PARTITION_INDICES.items()]
        assert charges.tolist() == approx(expected, abs=1e-9, nan_ok=True), name


@pytest.mark.parametrize("seed", range(12))
def test_on_any_truth_accuracy_charges_the_share_that_was_moved(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(10, 10 ** rng.integers(2, 9), size=rng.choice([2, 3, 30, 300]))
    damage, n = Damage.of(sizes, select_indices("accuracy")), sizes.sum()
    moved = [sizes.max() // 2, sizes.min(), sizes.min(), round(n / 10), round(n / 10)]
    assert [counts.sum() for *_, counts in damage.moves.values()] == moved
    assert damage.charges[0] == approx(np.array(moved) / n)


def test_one_sided_indices_forgive_and_are_never_recommended():
    damage = Damage.of(np.array([500, 300, 100, 100]), select_indices(["purity", "recall", "RMI"]))
    assert damage.charges[0, 0] == damage.charges[1, 1] == damage.charges[1, 2] == 0
    assert damage.objections == ["split", "merge", "split"]
    assert [damage.strictest(name) for name in MISTAKES] == [None] * 5


def test_a_fear_that_no_index_can_feel_is_called_that():
    records = Damage.of(np.repeat([3, 1], [100, 2000]), USUAL)
    assert advice(records, "split").startswith("On this truth no fit index makes much of splitting")


@pytest.mark.parametrize("sizes", [[1000] * 10, [8000, 2000], [2000] * 5, [8000, *[500] * 4]])
@pytest.mark.parametrize("fear", MISTAKES)
def test_the_mistake_called_easiest_costs_least(sizes, fear):
    damage = Damage.of(np.array(sizes), USUAL)
    least = damage.charges[USUAL.index(recommended(damage, fear))].min()
    assert advice(damage, fear).endswith(f"({least:.3f}).")


def test_a_fear_that_costs_least_is_called_that_in_a_browser(visit):
    page = visit("/forgives?r=10&p1=0.1&fear=split")
    expect(page.locator(".cvi-sentence")).to_contain_text("Even so, it goes easiest on that (0.079).")


def test_the_recommendation_follows_the_fear():
    damage = Damage.of(np.array([8000, 500, 500, 500, 500]), USUAL)
    assert [damage.strictest(name).symbol for name in ("split", "merge", "scatter")] == ["ARI", "NCA", "AMI"]
    # Accuracy stresses a split most, but gives one big cluster 0.8.
    assert USUAL[damage.stress("split").argmax()].key == "accuracy"


def test_typed_sizes_are_counts_or_shares():
    assert typed_sizes("183, 5x9").tolist() == [183, *[5] * 9]
    assert typed_sizes("80, 15, 5").tolist() == typed_sizes("0.8, 0.15, 0.05").tolist() == [8000, 1500, 500]
    assert typed_sizes("1, 0.00001").min() == 1
    with pytest.raises(InputError, match="two or more objects"):
        Damage.of(typed_sizes("1x500"), USUAL)
    with pytest.raises(InputError, match="over 1,000,000,000,000 objects"):
        typed_sizes("999999999999999, 1")


def test_the_advice_follows_a_held_thumb_and_the_fear_in_a_browser(visit):
    page = visit("/forgives?fear=merge&p1=0.2")
    chart = page.locator(".cvi-plot").first
    expect(chart).to_have_attribute("aria-label", re.compile("^Merge two rare.* ARI 0.217"))
    press_thumb(page, page.get_by_role("slider", name="p1"))(15 / 18)
    expect(chart).to_have_attribute("aria-label", re.compile("^Merge two rare.* ARI 0.011"))
    page.mouse.up()
    page.wait_for_url("**p1=0.8*")
    wait_until_idle(page)
    page.get_by_role("combobox", name="fear most").click()
    page.get_by_role("option", name="cut in two").click()
    expect(page.locator(".cvi-sentence")).to_contain_text(
        "(ARI) decide: splitting a large class makes up 44%"
    )


@pytest.mark.parametrize("onward", ["in Compare", "in a study"])
def test_the_truth_comes_from_compare_and_the_index_goes_back_in_a_browser(visit, onward):
    page = visit("/compare?example=skewed")
    page.get_by_role("link", name="Which index suits this truth").click()
    expect(page.get_by_text("The truth has 228 objects")).to_be_visible()
    expect(page.locator(".cvi-sentence")).to_contain_text("(bARI) decide")
    page.get_by_role("link", name=onward).click()
    expect(page.get_by_text("(bARI) decides, as you chose")).to_be_visible()
    expect(page.get_by_text(re.compile("228 objects (read|in 1 data set)")).first).to_be_visible()


def test_the_menu_keeps_the_truth_from_compare_in_a_browser(visit):
    page = visit("/compare?example=skewed")
    page.get_by_role("link", name="Which index suits this truth").click()
    expect(page.get_by_text("The truth has 228 objects")).to_be_visible()
    go_to(page, "Compare", "What indices forgive")
    expect(page.get_by_text("The truth has 228 objects")).to_be_visible()
    go_to(page, "The threshold")
    assert "truth" not in page.url


def test_back_from_compare_finds_the_truth_and_the_fear_in_a_browser(visit):
    page = visit("/compare?example=skewed")
    page.get_by_role("link", name="Which index suits this truth").click()
    page.get_by_role("combobox", name="fear most").click()
    page.get_by_role("option", name="cut in two").click()
    wait_until_idle(page)
    page.get_by_role("link", name="Decide by ARI in Compare").click()
    expect(page.get_by_text("(ARI) decides, as you chose")).to_be_visible()
    # On a slow server, the page's own settings arrive after the change of path.
    page.evaluate("history.pushState({}, '', location.search + '&unassigned=auto')")
    page.go_back()
    expect(page).to_have_url(re.compile(r"/forgives\?truth=compare&fear=split$"))
    expect(page.get_by_text("The truth has 228 objects")).to_be_visible()


def test_a_link_to_a_truth_that_this_tab_lacks_says_so_in_a_browser(visit):
    page = visit("/forgives?truth=compare")
    expect(page.get_by_text("Compare holds no truth in this tab")).to_be_visible()
    expect(page.get_by_role("slider", name="p1")).to_be_visible()


def test_an_upload_is_used_at_once_and_gets_the_index_that_its_verdict_names(visit):
    truth = np.repeat([0, 1, 2], [500, 480, 20])
    strays = np.where(np.arange(1000) % 15 == 0, 1 - truth, truth)
    table = {"truth": truth, "kmeans": np.minimum(truth, 1), "ward": np.where(truth == 2, 2, strays)}
    page = visit("/compare?index=ARI")
    upload(page, "cells.csv", pd.DataFrame(table).to_csv(index=False))
    expect(page.get_by_text("(bARI) gives each class an equal say").first).to_be_visible()
    go_to(page, "What indices forgive")
    expect(page.get_by_text("The truth has 1,000 objects")).to_be_visible()
    expect(page.locator(".cvi-sentence")).to_contain_text("(bARI) decide")
    page.get_by_role("button", name="Use the sliders instead").click()
    expect(page.get_by_role("slider", name="p1")).to_be_visible()
    expect(page.get_by_role("button", name="Use the truth in Compare")).to_be_in_viewport()


def test_overlapping_classes_are_not_counted_as_their_combinations(visit):
    page = visit("/compare")
    upload(page, "topics.csv", EXAMPLES["overlapping"].path.read_text("utf-8"))
    go_to(page, "What indices forgive")
    expect(page.get_by_text("The clusters in Compare overlap")).to_be_visible()
    expect(page.get_by_role("link", name="Decide by")).to_have_count(0)
    go_to(page, "Explore the bias")
    expect(page.get_by_role("button", name="Use my file's classes").first).to_be_disabled()


def test_unfit_indices_are_marked_alike_in_both_themes(visit):
    page = visit("/forgives?p1=0.8", color_scheme="dark")
    expect(page.get_by_text("Thin bars: not fit to decide")).to_be_visible()
    page.wait_for_function("document.querySelector('.cvi-plot').data")
    thin = "plot => plot.data.filter((bars) => bars.line?.width < 6).flatMap((bars) => [...new Set(bars.y)])"
    unfit = np.flatnonzero(~Damage.of(np.array([8000, *[500] * 4]), USUAL).is_sound)
    assert page.locator(".cvi-plot").first.evaluate(thin) == (-unfit).tolist()
