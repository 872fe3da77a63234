"""What it takes for a release's promise to hold."""

import pytest

CHANGED_DEFAULTS = [
    ["unassigned", "KEYWORD_ONLY", "'cluster'"],  # See CHANGELOG.md.
    ["n", "KEYWORD_ONLY", "100000"],  # That is still the number with shares.
]


def assert_holds(now, released, tolerance=1e-9, path=""):
    """Equal, but that a mapping may have gained keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in now, f"{path}/{key}"
            assert_holds(now[key], value, tolerance, f"{path}/{key}")
    elif isinstance(released, list):
        assert len(now) == len(released), path
        for position, value in enumerate(released):
            assert_holds(now[position], value, tolerance, f"{path}/{position}")
    else:
        expected = pytest.approx(released, rel=tolerance) if type(released) is float else released
        assert now == expected, f"{path} is {now!r}, and was {released!r}"


def assert_calls_hold(now, released):
    """The same parameters, and any new one has a default."""
    by_position = [each for each in released if each[1] != "KEYWORD_ONLY"]
    assert now[: len(by_position)] == by_position, now
    lost = [each for each in released if each not in now + CHANGED_DEFAULTS]
    assert not lost, lost
    assert {each[0] for each in now} >= {each[0] for each in released}, now
    assert all(each[-1] or each[1].startswith("VAR_") for each in now if each not in released), now
