"""Whatever release 52b99bf offered still holds. The file beside this one is never regenerated."""

import copy
import dataclasses
import json
import pickle
from pathlib import Path

import pytest

import cvicore
from cvicore.resources import DASHBOARD
from tests.compatibility import observations

RELEASED = json.loads(Path(__file__).with_name("release-52b99bf.json").read_text("utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def assert_holds(now, released, path=""):
    """Equal, but that a mapping may have gained keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in now, f"{path}/{key}"
            assert_holds(now[key], value, f"{path}/{key}")
    elif isinstance(released, list):
        assert len(now) == len(released), path
        for position, value in enumerate(released):
            assert_holds(now[position], value, f"{path}/{position}")
    else:
        assert now == (pytest.approx(released, rel=1e-9) if type(released) is float else released), path


@pytest.mark.parametrize("part", ["indices", "seeded_results", "command_results", "reports"])
def test_results(part):
    assert_holds(getattr(observations, part)(), RELEASED[part])


@pytest.mark.parametrize("name", RELEASED["exports"])
def test_calls_keep_working(name):
    now, released = observations.exports()[name], RELEASED["exports"][name]
    assert set(now["attributes"]) >= set(released["attributes"])
    by_position = [each for each in released["parameters"] if each[1] != "KEYWORD_ONLY"]
    assert now["parameters"][: len(by_position)] == by_position
    assert [each for each in released["parameters"] if each not in now["parameters"]] == []
    assert all(default for *_, default in [p for p in now["parameters"] if p not in released["parameters"]])


def test_flags_and_their_choices():
    now = observations.commands()
    for command, flags in RELEASED["commands"].items():
        for flag, choices in flags.items():
            assert set(now[command][flag]) >= set(choices), (command, flag)


def test_page_urls():
    paths = "explore threshold adjusted_rand sampling compare estimate indices paper_figures"
    assert {page.stem for page in (DASHBOARD / "pages").glob("*.py")} >= set(paths.split())


def test_a_report_is_a_plain_frozen_dataclass():
    def fresh():
        return cvicore.compare({"truth": list("aaabbbcc"), "a": [0, 0, 1, 1, 1, 1, -1, 2], "b": [0, 1] * 4})

    whole = cvicore.Report.from_json(fresh().to_json())
    assert type(fresh()) is cvicore.Report
    assert pickle.loads(pickle.dumps(fresh())) == copy.deepcopy(fresh()) == whole
    assert json.loads(json.dumps(dataclasses.asdict(fresh()))) == json.loads(whole.to_json())
    assert str(dataclasses.replace(fresh(), verdict="Mine.")).startswith("Mine.")
    with pytest.raises(dataclasses.FrozenInstanceError):
        fresh().verdict = "Mine."
