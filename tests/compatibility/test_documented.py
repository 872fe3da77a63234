"""What the manual of release d693c87 showed still holds, but for the steps in CHANGELOG.md. Additions are fine."""

import json
from copy import deepcopy
from pathlib import Path

import pytest
from streamlit.runtime.state import QueryParamsProxy

import cvicore
from tests.compatibility import documented, observations
from tests.compatibility.holding import assert_calls_hold, assert_holds

RELEASED = json.loads(Path(__file__).with_name("release-d693c87.json").read_text("utf-8"))
# From that release's docs/pages.md: a page, a link that opens all its controls, and their names in the URL.
TRUTH = "p1 r sizes"
SETTINGS = [
    ("start", {}, f"{TRUTH} c"),
    ("pairs", {"index": "purity"}, "classes clusters index property"),
    ("explore", {}, f"{TRUTH} balanced c_min c_max indices pin n trials seed kept"),
    ("threshold", {}, f"{TRUTH} beta"),
    ("forgives", {}, f"{TRUTH} fear indices all truth"),
    ("compare", {}, "example index chance unassigned indices"),
    ("study", {}, "example index chance unassigned pick"),
    ("estimate", {}, "data index margin"),
    ("changes", {}, "example unassigned"),
    ("indices", {}, f"{TRUTH} search lean family behaviour view"),
    ("adjusted_rand", {}, "second f r n trials seed"),
    ("sampling", {}, "log_t index data replace trials seed"),
    ("paper_figures", {}, "figure seed"),
]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def by_link(columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return {f"{row['old']} to {row['new']}": row for row in rows}


def upgrade_change(now, released):
    """Kept clusters come in another order, and a new or gone one counts all its objects."""
    for change in (now, released):
        change["json"]["flows"].sort(key=str)
        for holder in (change, change["json"]):
            holder["order"] = holder["clusters"]["event"]
            holder["clusters"] = by_link(holder["clusters"])
    for link in (*released["clusters"].values(), *released["json"]["clusters"].values()):
        if link["event"] == "kept":
            link.pop("rank", None)
        elif link["event"] in ("new", "gone"):
            del link["objects"]


def upgrade_study(now, released):
    """Wilcoxon's test leaves ties out, and the third and the fourth method have some."""
    for study in (now, released):
        p_values = study["json"]["standings"][0]["p_values"]
        del p_values[2][3], p_values[3][2]


def allow_for_dependencies(now, released):
    """Intervals from entities are simulated, and that release's own differ with its dependencies' versions."""

    def estimates(case):
        content = case["entities"]["json"]
        return {"lead": {"adjusted_rand": content["lead"]}, **content["candidates"]}

    for name, by_index in estimates(released).items():
        for key, estimate in by_index.items():
            for end in ("low", "high"):
                assert estimates(now)[name][key][end] == pytest.approx(estimate.pop(end), rel=0.05, abs=0.02)


ALLOWANCES = {
    "change": upgrade_change,
    "study of data sets": upgrade_study,
    "estimates by command": allow_for_dependencies,
}
# The ends of intervals over groups have moved in their seventh digit.
TOLERANCES = {"report with groups": 1e-6}


@pytest.mark.parametrize("case", RELEASED["cases"])
def test_fields_figures_and_numbers(case):
    now = documented.plain(documented.CASES[case]())
    released = deepcopy(RELEASED["cases"][case])
    if case in ALLOWANCES:
        ALLOWANCES[case](now, released)
    assert_holds(now, released, TOLERANCES.get(case, 1e-9))


def test_names():
    assert set(cvicore.__all__) >= set(RELEASED["names"])


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_calls(name):
    assert_calls_hold(observations.parameters(name), RELEASED["signatures"][name])


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_flags_and_their_choices(command):
    now = observations.commands()[command]
    # Nobody types the name of a positional argument.
    flags = {flag: choices for flag, choices in RELEASED["commands"][command].items() if flag[0] == "-"}
    assert set(now) >= set(flags)
    assert [flag for flag, choices in flags.items() if not set(now[flag]) >= set(choices)] == []


@pytest.mark.parametrize(("slug", "link", "settings"), SETTINGS, ids=[each[0] for each in SETTINGS])
def test_each_page_looks_for_its_settings_in_the_url(app, monkeypatch, slug, link, settings):
    asked = set()

    def watched(method):
        def read(self, key):
            asked.add(key)
            return method(self, key)

        return read

    for name in ("__getitem__", "get_all"):
        monkeypatch.setattr(QueryParamsProxy, name, watched(getattr(QueryParamsProxy, name)))
    app(slug, **link)
    assert set(settings.split()) - asked == set()
