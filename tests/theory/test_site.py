"""The static site, with the lesson done in it from a disk."""

from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from pytest import approx

from cvicore.bias.arrangement import CLUSTER_NAMES, Arrangement
from cvicore.cli import main
from cvicore.ui.chart import asset
from cvicore.ui.site import folder
from cvicore.ui.site.parts import PARTS
from cvicore.ui.teaching.pairs.board import START, _actions
from cvicore.ui.teaching.pairs.lesson import lessons
from harness.dashboard import drawn_traces, press_thumb
from tests.visiting import download, words_of_saved_picture


def write(path):
    return CliRunner().invoke(main, ["site", str(path)])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "lesson"
    assert write(path).exit_code == 0
    return path


def type_in(page, slider, text):
    page.get_by_role("textbox", name=slider).first.fill(text)
    page.keyboard.press("Enter")


def says(page, text, chart=0):
    expect(page.locator(".cvi-sentence").nth(chart)).to_contain_text(text)
    expect(page.locator(".cvi-chart").nth(chart)).to_have_attribute("aria-busy", "false")


def open_from_menu(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    page.wait_for_load_state()


def test_it_is_small_and_has_one_copy_of_plotly(site):
    sizes = {path.name: path.stat().st_size for path in site.iterdir()}
    assert sum(sizes.values()) < 25e6
    assert [name for name in sizes if b"plotly.js v" in (site / name).read_bytes()] == ["plotly.js"]


def test_it_replaces_only_its_own_files(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_page", str)
    (tmp_path / ".git").mkdir()
    assert [write(tmp_path).exit_code for _ in range(2)] == [0, 0]
    for name in ("notes.txt", "index.html"):
        (tmp_path / name).write_text("mine")
        refused = write(tmp_path)
        assert refused.exit_code == 2 and name in refused.output and (tmp_path / name).read_text() == "mine"
        (tmp_path / name).unlink()
    assert write(tmp_path / "plotly.js").exit_code == 2


def test_the_lesson_from_a_disk(visit, site, tmp_path):
    page = visit((site / "pairs.html").as_uri(), offline=True)
    page.get_by_role("button", name="circle 5").press("1")
    expect(page.locator(".cvi-verdict")).to_contain_text("Rand is 0.911")
    for name in ("All alone", "Skewed truth", "All together"):
        page.get_by_role("button", name=name).click()
    page.reload()
    expect(page.locator(".cvi-solved")).to_have_count(2)
    expect(page.locator(".cvi-verdict")).to_contain_text("Rand is 0.637")

    open_from_menu(page, "Start")
    press_thumb(page, page.get_by_role("slider", name="p1"))((0.8 - 0.01) / 0.98)
    page.mouse.up()
    type_in(page, "Clusters, c", "10")
    for _ in range(2):
        says(page, "holds 80%, above the threshold p* = 69%")
        expect(page.get_by_text("Rand = 0.065 rightly joined + 0.315 rightly parted")).to_be_visible()
        page.reload()

    open_from_menu(page, "Explore")
    type_in(page, "p1", "20")
    page.wait_for_url("**p1=0.2*")
    page.get_by_role("button", name="Pin these curves").click()
    type_in(page, "p1", "80")
    says(page, "rewards fewer clusters")
    page.reload()
    page.wait_for_function(
        "() => document.querySelector('.cvi-plot').data?.some(({ name }) => name === 'Pin A')"
    )
    ends = {name: trace["y"][-1] for name, trace in drawn_traces(page).items()}
    assert [ends["Pin A"], ends["Theory"]] == approx([0.77, 0.365], abs=1e-5)
    assert ends["Simulation"] == approx(0.365, abs=1e-3)
    assert "Pin A, dotted: 5 classes, the largest holding 20%" in words_of_saved_picture(page, tmp_path)
    type_in(page, "True classes", "10")
    page.get_by_role("switch", name="Balanced").check()
    expect(page.get_by_text("Theory: 0.500 → 0.860")).to_be_visible()
    type_in(page, "True classes", "5")
    type_in(page, "Labels kept", "0.72")
    says(page, "RI, JI and ARI pick c = 5", chart=1)

    open_from_menu(page, "The threshold")
    type_in(page, "p1", "75")
    type_in(page, "True classes", "50")
    says(page, "holds 75%, above the threshold p* = 70.6%")
    type_in(page, "True classes", "2")
    says(page, "With two classes, any imbalance")

    open_from_menu(page, "ARI's hidden bias")
    for share, does in (("43", "more"), ("44", "fewer")):
        type_in(page, "Second class", share)
        says(page, f"ARI rewards {does} clusters")

    open_from_menu(page, "Sampling lab")
    type_in(page, "Answers", "1,000")
    says(page, "1,000 answers typically miss ARI")

    page.goto(f"{(site / 'forgives.html').as_uri()}?p1=0.8&r=nonsense")
    says(page, "losing a rare class")
    expect(page.get_by_role("img", name="5 true classes, holding 80%")).to_be_visible()

    open_from_menu(page, "Paper figures")
    whole = download(page, "Save the whole figure as SVG", tmp_path).read_text()
    assert "Figure 1 of Lei et al. (2017), rerun by cvicore with seed 0" in " ".join(
        ElementTree.fromstring(whole).itertext()
    )
    assert (
        whole.count('class="main-svg"') == page.locator(".cvi-chart").first.locator(".cvi-plot").count() > 1
    )
    assert download(page, "Save the whole figure as PNG", tmp_path).stat().st_size > 20_000

    page.get_by_role("link", name="Next").click()
    expect(page.locator(".cvi-answer")).to_contain_text("ward_10 is best")
    expect(page.locator(".cvi-plot .main-svg").first).to_be_visible()


def test_the_second_chart_of_the_explorer_follows_the_truth(visit, site):
    page = visit((site / "explore.html").as_uri())
    type_in(page, "p1", "80")
    says(page, "5 true classes, RI, JI and ARI pick c = 2.", chart=1)
    type_in(page, "True classes", "3")
    says(page, "3 true classes", chart=1)


def test_a_link_is_honoured_and_its_truth_travels_through_the_menu(visit, site):
    page = visit(f"{(site / 'index.html').as_uri()}?p1=0.6&r=2")
    says(page, "The two classes hold 60% and 40%")
    expect(page.get_by_text("With two classes, any imbalance makes it")).to_be_visible()
    for name in ("A real comparison", "What indices forgive"):
        open_from_menu(page, name)
    expect(page.get_by_role("img", name="2 true classes, holding 60%")).to_be_visible()
    page.get_by_label("I most fear").select_option("split")
    says(page, "decide: splitting a large class")
    expect(page.locator(".cvi-departure:visible")).to_have_count(0)


def test_what_a_link_cannot_have_is_said(visit, site):
    page = visit((site / "sampling.html").as_uri())
    for link, words in {
        "threshold.html?r=6&p1=x": "p1 = 0.2 in place of “x”, and r = 5 in place of 6",
        "index.html?sizes=<b>9,1": "ignores “sizes=<b>9,1”",
        "explore.html?pin=1x5": "pins need the dashboard",
        "pairs.html?classes=a": "arrangement cannot be shown",
        "compare.html?index=NMI": "ignores “index=NMI”",
    }.items():
        page.goto(f"{site.as_uri()}/{link}")
        expect(page.get_by_text(words)).to_be_visible()


def test_every_page_fits_a_small_phone_and_shows_its_place_in_the_menu(visit, site):
    page = visit((site / "sampling.html").as_uri(), width=320)
    for path in site.glob("*.html"):
        page.goto(path.as_uri())
        expect(page.locator("nav [aria-current]")).to_be_in_viewport(ratio=0.95)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path.name


def test_the_browser_counts_as_python_does(browser):
    rng, cases = np.random.default_rng(0), [START]
    for _ in range(1500):
        n = rng.integers(2, 25)
        classes, clusters = (rng.integers(rng.integers(1, most), size=n) for most in (7, 25))
        cases.append(
            Arrangement.parse(*("".join(CLUSTER_NAMES[at] for at in side) for side in (classes, clusters)))
        )
    script = f"""([cases, data]) => {{ {asset("site/counting.js")}
        return cases.map((each) => [countedLesson(...each, data), actionsFrom(...each, data)]); }}"""
    with browser.new_context() as context:
        found = context.new_page().evaluate(script, [[*map(list, cases)], PARTS["pairs"]()[0].data])
    expected = lessons(cases)
    for case, (lesson, actions) in zip(cases, found, strict=True):
        assert lesson == expected["-".join(case)]
        for (label, to), (own_label, own) in zip(actions, _actions(case, START, rng).items(), strict=True):
            sizes = (sorted(map(each.count, set(each))) for each in (to.split("-")[1], own.clusters))
            assert label == own_label and next(sizes) == next(sizes)
            assert to == "-".join(own) or label in ("Shuffle", "Split one")
