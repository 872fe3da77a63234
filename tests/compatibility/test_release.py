"""The names, flags and scores that the manual of release 52b99bf showed still hold."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

import cvicore
from cvicore.resources import DASHBOARD
from tests.compatibility import observations
from tests.compatibility.holding import assert_calls_hold, assert_holds

RELEASED = json.loads(Path(__file__).with_name("release-52b99bf.json").read_text("utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_indices():
    assert_holds(observations.indices(), RELEASED["indices"])


def test_reports():
    released = deepcopy(RELEASED["reports"])
    for report in released.values():
        for candidate in report["candidates"].values():
            if (
                candidate["unassigned"] and candidate["mistakes"]
            ):  # These no longer split a class: see CHANGELOG.md.
                del candidate["mistakes"]["split"], candidate["mistakes"]["split_total"]
    assert_holds(observations.reports(), released)


def test_every_name_is_still_exported():
    assert set(cvicore.__all__) >= set(RELEASED["names"])


@pytest.mark.parametrize("name", RELEASED["functions"])
def test_calls_keep_working(name):
    assert_calls_hold(observations.parameters(name), RELEASED["functions"][name])


def test_flags_and_their_choices():
    now = observations.commands()
    for command, flags in RELEASED["commands"].items():
        for flag, choices in flags.items():
            assert set(now[command][flag]) >= set(choices), (command, flag)


def test_page_urls():
    paths = "explore threshold adjusted_rand sampling compare estimate indices paper_figures"
    assert {page.stem for page in (DASHBOARD / "pages").glob("*.py")} >= set(paths.split())
