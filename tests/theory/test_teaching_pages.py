"""The teaching pages, without a browser."""

import io
import subprocess
import sys
from urllib.parse import parse_qsl

import pandas as pd
import pytest
import streamlit as st

import cvicore
from cvicore.indices import INDICES, PARTITION_INDICES
from cvicore.paper.figures import FIGURES
from cvicore.reading.formats.files import Upload
from cvicore.resources import DASHBOARD, EXAMPLES
from tests.theory.pages import charts, click, scene, statuses, trace, words


@pytest.fixture
def downloads(monkeypatch):
    offered = []
    monkeypatch.setattr(
        st,
        "download_button",
        lambda label, data, *a, **k: "HTML" in label or offered.append(pd.read_csv(io.StringIO(data()))),
    )
    return offered


@pytest.mark.parametrize(
    ("settings", "rand", "sentence"),
    [
        ({}, "NCinc", "below the threshold p* = 69%"),
        ({"p1": 0.8}, "NCdec", "holds 80%, above"),
        ({"p1": 0.69}, "NCdec", "holds 69%, above the threshold p* = 68.990%"),
        ({"p1": 0.7, "r": 10}, "NCneu", "exactly at"),
        ({"p1": 0.3, "r": 2}, "NCdec", "either side"),
        ({"p1": 0.9, "r": 2, "balanced": 1}, "NCneu", "exactly at one half"),
        ({"sizes": "8, 3, 1"}, "NCdec", "Theorem 2 for r > 2, case 1"),
        ({"sizes": "5001, 4999"}, "NCdec", "q = 0.50000002, above"),
    ],
)
def test_the_explorer_gives_the_verdict(app, settings, rand, sentence):
    shown = scene(app("explore", trials=2, **settings), "curves")
    assert statuses(shown["panels"]) == [rand, "NCdec", "NCneu"] and sentence in shown["sentence"]


def test_the_download_holds_theory_simulation_and_settings(app, downloads):
    page = app("explore", p1=0.8, c_min=3, c_max=6, n=2000, trials=30, seed=7, indices="rand,purity")
    (rows,), shares = downloads, [0.8] + [0.05] * 4
    rand, simulated = (
        rows[rows["index"] == "rand"],
        cvicore.simulate_curve("RI", shares, range(3, 7), n=2000, trials=30, rng=7),
    )
    assert rand["theory"].tolist() == pytest.approx([0.35 + 0.3 / c for c in range(3, 7)])
    for name in "mean", "low", "high":
        assert rand[f"simulated_{name}"].tolist() == pytest.approx(getattr(simulated, name))
    assert rows.iloc[-1][["theory_kind", "class_sizes", "n", "trials", "seed"]].tolist() == [
        "large-N limit",
        "1600, 100x4",
        2000,
        30,
        7,
    ]
    assert trace(charts(page)["curves+"]["layer"][0]["data"], "Simulation")["y"] == pytest.approx(
        simulated.mean, abs=1e-6
    )


def test_every_index_is_offered_and_a_simulated_one_is_marked(app):
    page = app("explore", indices="purity")
    options = page.multiselect[0].options
    assert len(options) == len(PARTITION_INDICES) and "Purity · simulated" in options
    dragged, at_rest = scene(page, "curves")["panels"], charts(page)["curves+"]["layer"]
    assert statuses(dragged) == ["NCneu"] and dragged[0]["caption"].startswith("Large-N limit")
    assert statuses(at_rest) == ["NCinc"] and at_rest[0]["caption"].startswith("Simulated")


def test_a_pin_keeps_its_curve_and_lives_in_the_url(app):
    page = app("explore", p1=0.8, trials=2)
    pinned = trace(scene(page, "curves")["panels"][0]["data"], "Theory")["y"]
    click(page, "Pin these curves")
    assert page.query_params["pin"] in ("16, 1x4", ["16, 1x4"])
    other = app("explore", pin="16, 1x4", sizes="1x3", trials=2)
    assert trace(scene(other, "curves")["panels"][0]["data"], "Pin A")["y"] == pinned
    click(other, "Clear pins")
    click(other, "Back to the sliders")
    assert not {"pin", "sizes"} & set(other.query_params) and len(scene(other, "curves")["shares"]) == 5


def test_class_sizes_come_from_the_file_in_compare(app):
    page = app("compare")
    page.session_state["visitor-data"].open((Upload("mine.csv", EXAMPLES["skewed"].path.read_bytes()),))
    page.switch_page("pages/explore.py").run()
    click(page, "Use my file's classes")
    assert page.text_input[0].value == "183, 5x9"
    assert "q = 0.649" in scene(page, "curves")["sentence"]


def test_bad_sizes_are_named_as_text_and_the_chart_stays(app):
    page = app("explore", sizes="5, <b>six</b>", trials=2)
    assert "&lt;b&gt;six&lt;/b&gt;&#x27; is not a class size" in words(page)
    assert len(scene(page, "curves")["shares"]) == 5


def test_a_huge_truth_gets_theory_and_says_what_was_left_out(app):
    page = app("explore", sizes="2x500000", indices="rand,accuracy", n=10**6)
    assert statuses(scene(page, "curves")["panels"]) == ["NCinc"]
    assert "Simulated indices are left out" in words(page) and "too large to simulate" in words(page)


def test_good_candidates_show_each_indexs_pick(app):
    page = app("explore", kept=0.5, all_picks=1, trials=2)
    assert "JI and ARI pick c = 5; RI picks c = 15" in scene(page, "good")["sentence"]
    assert "RI, Mirkin, H, MK, B1, GL, RT: c = 15" in words(page)
    assert ("compare", "example=digits") in {
        (each.proto.page, each.proto.query_string) for each in page.get("page_link")
    }


@pytest.mark.parametrize(("p1", "r", "status"), [(0.2, 2, "NCdec"), (0.5, 2, "NCneu"), (0.2, 3, "NCinc")])
def test_the_threshold_map_places_the_truth(app, p1, r, status):
    page = app("threshold", p1=p1, r=r)
    panels = scene(page, "map")["panels"]
    point = trace(panels[0]["data"], "Your truth")
    assert (point["x"], point["y"]) == ([r], [p1]) and statuses(panels) == [status] * 3
    assert trace(panels[0]["data"], "Threshold p*")["y"][:2] == pytest.approx([0.5, 2 / 3], abs=1e-5)
    assert statuses(scene(app("threshold", p1=p1, r=r, beta=1), "map")["panels"]) == ["NCdec"] * 3


def test_the_triangles_boundary_leaves_out_the_rim_where_truths_are_not_neutral(app):
    def heights(beta):
        panel = scene(app("threshold", beta=beta, r=3), "map")["panels"][2]
        return trace(panel["data"], "No preference (NCneu)")["y"]

    assert None not in heights(2) and min(heights(2)) == 0
    assert None in heights(4) and 0 not in heights(4)


def test_ari_flips_between_the_papers_cases(app, downloads):
    page = app("adjusted_rand")
    assert statuses(scene(page, "copied")["panels"]) == ["NCinc"] * 2
    click(page, "Show the paper's Figure 9b")
    assert statuses(scene(page, "copied")["panels"]) == ["NCdec"] * 2
    assert downloads[-1]["simulated_mean"].iloc[[0, -1]].tolist() == pytest.approx(
        [0.27536, 0.22680], abs=1e-4
    )


def test_the_atlas_agrees_with_the_library_on_every_index(app):
    page = app("indices", p1=0.8, r=3)
    expected = [cvicore.predict_bias(key, [0.8, 0.1, 0.1], rng=0) for key in PARTITION_INDICES]
    assert statuses(charts(page)["atlas+"]["layer"]) == expected


def test_the_atlas_filters_and_shows_formulas(app):
    text = words(app("indices", view="formulas", family="pair_counting", behaviour="gt"))
    assert text.count("Key: ") == 6 and INDICES["minkowski"].latex in text
    assert "No index passes" in words(app("indices", family="per_object", behaviour="neutral"))


@pytest.mark.slow
def test_a_new_index_reaches_the_pages_with_no_other_edit():
    script = f"""
import dataclasses, importlib
from streamlit.testing.v1 import AppTest
import cvicore
from cvicore.indices import built_in, registry, set_matching
new = dataclasses.replace(cvicore.INDICES["purity"], key="new", symbol="New", name="A new index")
set_matching.INDICES += (new,)
importlib.reload(built_in)
importlib.reload(registry)
importlib.reload(cvicore.indices)
for slug, settings in ("indices", {{"family": "set_matching"}}), ("explore", {{"indices": "new"}}):
    page = AppTest.from_file({str(DASHBOARD / "app.py")!r}, default_timeout=120).switch_page(f"pages/{{slug}}.py")
    page.query_params.update(settings)
    assert any("A new index" in str(each.proto) for each in page.run().get("bidi_component")), slug
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=DASHBOARD)


@pytest.mark.parametrize("number", [number for number in FIGURES if number != 4])
def test_each_figure_has_its_claim_a_download_and_a_link(app, downloads, number):
    page = app("paper_figures", figure=number)
    assert FIGURES[number].claim[:25] in words(page) and words(page).count("≈ Holds roughly") == 3
    assert len(downloads[0]) > 10 and any(
        each.proto.label.startswith("Explore ") and each.proto.query_string for each in page.get("page_link")
    )


@pytest.mark.parametrize("number", [2, 6, 9])
def test_a_figures_link_opens_the_same_curve(app, number):
    page = app("paper_figures", figure=number)
    last_link = [each.proto for each in page.main.get("page_link") if each.proto.query_string][-1]
    first_of_last = scene(page, f"figure-{number}")["panels"][-len(FIGURES[number].indices)]
    opened = next(iter(charts(app(last_link.page, **dict(parse_qsl(last_link.query_string)))).values()))
    assert trace(opened["scene"]["panels"][0]["data"], "Theory") == trace(first_of_last["data"], "Theory")


SETTINGS = (
    "p1 r c_min c_max balanced indices sizes pin n seed kept beta f second family behaviour view figure c"
)


@pytest.mark.parametrize("value", ["-1", "1e99", "<i>nan"])
@pytest.mark.parametrize(
    "slug", ["start", "explore", "threshold", "adjusted_rand", "indices", "paper_figures"]
)
def test_hand_edited_urls_and_the_ends_of_sliders_give_a_chart(app, slug, value):
    page = app(slug, trials=2, **dict.fromkeys(SETTINGS.split(), value))
    for data in charts(page).values():
        for panel in data.get("scene", {}).get("panels", []):
            assert "undefined" not in panel["alt"] and None not in panel["layout"]["yaxis"]["range"]
    assert charts(page)
