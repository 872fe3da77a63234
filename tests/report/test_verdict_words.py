"""The verdict says what its outcome is. Other tests check the outcome and the numbers, and leave the words free."""

import numpy as np
import pytest

from cvicore import compare, study
from tests.studies.helpers import PATTERN, noisy, wide

RNG = np.random.default_rng(0)
TRUTH = np.arange(400) % 4
GOOD, POOR = noisy(RNG, TRUTH, 0.1, 4), noisy(RNG, TRUTH, 0.5, 4)
TWO_TRUTHS = {"truth": ["ann", "bo"]}


def with_mistakes(*objects):
    return np.where(np.isin(np.arange(400), objects), 1, TRUTH)


@pytest.mark.parametrize(
    ("outcome", "words", "labels", "options"),
    [
        ("clear", "its lead over b is clear.", {"truth": TRUTH, "a": GOOD, "b": POOR}, {}),
        (
            "clear",
            "is clear against both truths",
            {"ann": TRUTH, "bo": GOOD, "a": TRUTH, "b": POOR},
            TWO_TRUTHS,
        ),
        (
            "clear",
            "also for new groups",
            {"truth": TRUTH, "donor": np.arange(400) // 50, "a": GOOD, "b": POOR},
            {"groups": "donor"},
        ),
        (
            "close",
            "b cannot be ruled out",
            {"truth": TRUTH, "a": with_mistakes(0, 4), "b": with_mistakes(8, 12, 16)},
            {},
        ),
        (
            "tie",
            "a and b tie for best",
            {"truth": TRUTH, "a": with_mistakes(0, 4), "b": with_mistakes(8, 12)},
            {},
        ),
        ("alone", "a is better than chance", {"truth": TRUTH, "a": GOOD}, {}),
        ("chance", "No candidate is better than chance", {"truth": TRUTH, "a": np.arange(400) // 100}, {}),
        ("maybe-luck", "a lucky guess could do as well", {"truth": list("aabb"), "a": list("xxyy")}, {}),
        (
            "truths-differ",
            "The truths disagree",
            {"ann": TRUTH, "bo": POOR, "a": TRUTH, "b": POOR},
            TWO_TRUTHS,
        ),
        (
            "truths-differ",
            "Each level has its own winner",
            {"ann": TRUTH, "bo": TRUTH // 2, "a": TRUTH, "b": TRUTH // 2},
            TWO_TRUTHS,
        ),
        ("no-truth", "a is the most central", {"a": TRUTH, "b": GOOD, "c": POOR}, {"no_truth": True}),
    ],
)
def test_the_verdict_puts_its_outcome_into_words(outcome, words, labels, options):
    report = compare(labels, **options)
    assert report.outcome == outcome and words in report.verdict


def test_the_most_stable_setting_is_not_called_best():
    assert "none can be called best" in study(wide().drop(columns="truth"), pattern=PATTERN).verdict
