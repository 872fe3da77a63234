"""One truth gets one verdict, on every chart and page, in words that fit the picture."""

import re
from urllib.parse import parse_qsl

import numpy as np
import pytest

import cvicore
from cvicore.bias.entropy import flipping_shares, vi_beta_status
from cvicore.bias.truths import skewed_shares
from cvicore.plots.square import square_panel
from cvicore.plots.triangle import triangle_panel
from tests.theory.pages import charts, click, scene, statuses, trace, words


def link_to(page, slug):
    (found,) = (each.proto for each in page.sidebar.get("page_link") if each.proto.page == slug)
    return dict(parse_qsl(found.query_string))


def area(shape):
    x, y = np.array([shape["x"], shape["y"]], float)
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def inside(shape, x, y):
    xs, ys = np.array([shape["x"], shape["y"]], float)
    crossing = (ys > y) != (np.roll(ys, 1) > y)
    x0, y0, x1, y1 = (each[crossing] for each in (xs, ys, np.roll(xs, 1), np.roll(ys, 1)))
    return bool((x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)).sum() % 2)


@pytest.mark.parametrize(("q", "c", "says"), [(0.2, 4, "gains"), (0.65, 15, "loses"), (0.5, 7, "even")])
def test_the_squares_agreeing_corners_are_rands_score(q, c, says):
    panel = square_panel(q, c, 250)
    whole, joined, parted = map(area, panel.data[:3])
    assert (whole, joined, parted) == pytest.approx((1, q / c, (1 - q) * (1 - 1 / c)))
    assert f"= {joined + parted:.3f}" in panel.caption and says in panel.caption


def test_the_triangle_shades_the_truth_as_its_verdict_says():
    rng, checked = np.random.default_rng(0), set()
    for _ in range(300):
        shares, beta = rng.dirichlet(np.full(rng.integers(3, 30), 0.3)), rng.integers(11, 50) / 10
        if abs((shares**beta).sum() - 0.5) > 0.01 and shares[:2].min() > 0.002 and shares[2:].sum() > 0.002:
            status = vi_beta_status(shares, beta)
            traces = triangle_panel(shares, beta, status).data
            point = trace(traces, "Your truth")
            assert inside(traces[1], point["x"][0], point["y"][0]) == (status == "NCinc")
            assert "%" in point["hovertext"] and "x" not in point["hoverinfo"].split("+")
            checked.add(status)
    assert checked == {"NCinc", "NCdec"}


@pytest.mark.parametrize("settings", [{"r": 4, "p1": 0.68}, {"beta": 1.6}])
def test_the_threshold_page_has_one_verdict(app, settings):
    shown = scene(app("threshold", **settings), "map")
    assert statuses(shown["panels"]) == ["NCinc"] * 3 and "rewards more clusters" in shown["sentence"]


def test_the_threshold_is_stated_for_other_orders(app):
    stated = re.search(r"p\* = ([\d.]+)%", scene(app("threshold", beta=3), "map")["sentence"])[1]
    assert (skewed_shares(float(stated) / 100, 5) ** 3).sum() == pytest.approx(0.5, abs=1e-3)
    assert flipping_shares(5, 2) == pytest.approx([cvicore.p_star(5)])
    assert flipping_shares(2, 3) == pytest.approx([0.5 - 12**-0.5, 0.5 + 12**-0.5])
    assert "never flips" in scene(app("threshold", beta=1.2), "map")["sentence"]


def test_two_trials_are_too_few_to_tell(app):
    layer = charts(app("explore", p1=0.8, trials=2, indices="accuracy"))["curves+"]
    assert layer["layer"][0]["status"]["text"] == "Has too few trials to tell"
    assert "too few trials" in layer["sentence"]


def test_a_slight_lean_is_called_slight_and_can_be_seen(app):
    page = app("explore", p1=0.8, indices="NMI,bARI,bcubed_precision")
    sent = charts(page)
    for panel, layer in zip(sent["curves"]["scene"]["panels"], sent["curves+"]["layer"], strict=True):
        assert layer["status"]["text"] == "Slightly favours more clusters (NCinc)"
        (low, high), y = (
            panel["layout"]["yaxis"]["range"],
            trace(panel["data"] + layer["data"], "Magnified")["y"],
        )
        assert low < y[0] < y[-1] < high and y[-1] - y[0] > 0.1 * (high - low)
    assert layer["caption"] == "Simulated: 0.65000 → 0.65005"  # q + (1 − q)(c − 1)/N
    assert sent["curves+"]["sentence"].endswith("NMI, bARI and B3P slightly favour more clusters.")


def test_a_curve_that_plainly_falls_after_a_slight_rise_mostly_favours_fewer(app):
    (layer,) = charts(app("explore", indices="accuracy"))["curves+"]["layer"]
    assert layer["status"]["text"] == "Mostly favours fewer clusters (mixed)"


def test_the_start_page_shows_the_digits_of_a_slight_lean(app):
    curve = scene(app(p1=0.69), "flip")["panels"][0]
    assert "0.5000 with 2 clusters and 0.4999 with 15" in curve["caption"]
    assert curve["status"]["text"].startswith("Slightly favours fewer")


def test_the_atlas_and_the_explorer_agree_through_their_links(app):
    page = app("indices", p1=0.8, r=20, family="set_matching")
    sent = charts(page)
    assert "From 2 to 60 clusters" in sent["atlas"]["scene"]["sentence"]
    assert link_to(page, "explore") == {"p1": "0.8", "r": "20", "c_max": "60"}
    for links, in_atlas in list(zip(sent["atlas"]["links"], sent["atlas+"]["layer"], strict=True))[-2:]:
        explored = app("explore", **dict(parse_qsl(links[0][1].partition("?")[2])))
        (in_explorer,) = charts(explored)["curves+"]["layer"]
        assert in_explorer["status"] == in_atlas["status"]
        assert in_explorer["caption"] in in_atlas["caption"]


@pytest.mark.parametrize(
    ("settings", "shares"),
    [
        ({"p1": 0.8, "r": 4, "balanced": 1}, [0.25] * 4),
        ({"p1": 0.8, "r": 7, "balanced": 1}, [1 / 7] * 7),
        ({"sizes": "8, 3, 1"}, [8 / 12, 3 / 12, 1 / 12]),
        ({"p1": 0.68, "r": 3}, [0.68, 0.16, 0.16]),
    ],
)
def test_the_truth_travels_by_the_menu_and_past_pages_that_have_none(app, settings, shares):
    page = app("explore", trials=2, **settings)
    page.query_params.clear()
    page.switch_page("pages/pairs.py").run()
    for slug, key in ("", "flip"), ("threshold", "map"), ("indices", "atlas"):
        opened = app(slug or None, family="per_object", **link_to(page, slug))
        assert scene(opened, key)["shares"] == pytest.approx(shares, abs=1e-6)


def test_the_atlas_searches_and_filters_by_lean(app):
    def titles(**settings):
        return [panel["title"] for panel in scene(app("indices", **settings), "atlas")["panels"]]

    assert titles(search="ari")[0] == "Adjusted Rand index (ARI)" and len(titles(search="BCUBED")) == 3
    assert titles(search="V-measure") == ["Normalised mutual information (NMI)"]
    assert "Rand index (RI)" in titles(lean="NCinc", family="pair_counting")
    fewer = titles(lean="NCdec", family="pair_counting", p1=0.8)
    assert "Rand index (RI)" in fewer and len(fewer) == 6 + 11


def test_indices_go_by_any_name_and_an_empty_box_shows_none(app):
    page = app("explore", indices="RI,ari,nonsense", trials=2)
    assert page.multiselect[0].value == ["rand", "adjusted_rand"] and "“nonsense”" in words(page)
    page.multiselect[0].set_value([]).run()
    assert not charts(page) and "no index to show" in words(page)


def test_a_fourth_pin_leaves_the_others_their_letters(app):
    page = app("explore", trials=2)
    for p1 in 0.3, 0.5, 0.7, 0.9:
        page.query_params["p1"] = str(p1)
        click(page.run(), "Pin these curves")
    assert re.findall(r"Pin (\w), dotted: 5 classes, the largest holding (\d+)", words(page)) == [
        ("B", "50"),
        ("C", "70"),
        ("D", "90"),
    ]


def test_the_papers_panels_have_its_letters(app):
    panels = scene(app("paper_figures", figure=4), "figure-4")["panels"]
    assert sorted(panel["title"] for panel in panels if not panel["caption"]) == [
        f"({letter}) {symbol} · {r} equal classes"
        for letter, symbol, r in zip(
            "abcdef", ["RI", "RI", "JI", "JI", "ARI", "ARI"], [2, 50] * 3, strict=True
        )
    ]
    assert [panel["caption"] for panel in panels[6:]] == ["Not printed in the paper"] * 9
    last = app("paper_figures", figure=9).main.get("page_link")[1].proto
    assert "50% of the rest" in last.label and "second=0.5" in last.query_string


@pytest.mark.parametrize(("slug", "key"), [("start", "flip"), ("threshold", "map"), ("indices", "atlas")])
def test_a_huge_truth_travels_too(app, slug, key):
    assert statuses(scene(app(slug, sizes="3, 2x200000", search="rand"), key)["panels"][:1]) == ["NCinc"]
