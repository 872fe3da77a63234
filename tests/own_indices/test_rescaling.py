"""A shift and a stretch of an index change no verdict, and carry its intervals with them."""

import csv
import json
import math

import numpy as np
import pytest
from sklearn import metrics

import cvicore
from tests.own_indices.test_auditing import FORMULAS
from tests.seeds import seeds

UNKNOWN = (
    "sqrt(k11 / (k11 + k01) * k00 / (k00 + k01))",
    "(k11 - k10) / (k11 + k10 + k01)",
    "k11 - k10 - 2 * k01",
    "-k10 - 3 * k01",
)


def _labels(rng):
    """A perfect or nearly perfect candidate, close rivals, and one that fails evenly."""
    truth = np.arange(rng.choice([40, 200, 600])) % 4
    labels = {"truth": truth, "halves": truth % 2}
    for name, count in zip(("first", "second", "third"), rng.integers(0, 5, 3).cumsum(), strict=True):
        labels[name] = np.where(rng.permutation(len(truth)) < count, (truth + 1) % 4, truth)
    return labels


def _results(labels, index):
    """The contenders, the ends of every interval, and those of the lead."""
    report = cvicore.compare(labels, index=index)
    saved = json.loads(report.to_json())
    rows = [
        row for row in csv.DictReader(report.to_csv().splitlines()) if row["index"] == saved["decided_by"]
    ]
    ends = {row["candidate"]: [float(row[end] or "nan") for end in ("low", "high")] for row in rows}
    lead = [saved["lead"][end] for end in ("low", "high")] if saved["lead"] else []
    return set(saved["contenders"]), np.array([ends[name] for name in sorted(ends)]), np.array(lead)


def _assert_image(labels, index, image, stretch, shift):
    (contenders, ends, lead), (its_contenders, its_ends, its_lead) = (
        _results(labels, each) for each in (index, image)
    )
    assert its_contenders == contenders
    size = np.nanmax(np.abs(ends))
    np.testing.assert_allclose((its_ends - shift) / stretch, ends, rtol=1e-6, atol=1e-6 * size)
    np.testing.assert_allclose(its_lead / stretch, lead, rtol=1e-6, atol=1e-6 * size)


@pytest.mark.parametrize("seed", seeds(4, quick=1))
@pytest.mark.parametrize("name", [*(key for key in FORMULAS if key != "yule"), *UNKNOWN])
def test_a_rescaled_formula_gets_the_same_contenders_and_the_matching_intervals(name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    index = cvicore.INDICES.get(name) or cvicore.define_index("plain", pairs=name)
    labels, stretch = _labels(rng), 10 ** rng.uniform(-12, 6)
    # A shift that is far larger than the scores would round them away.
    size = abs(cvicore.score(labels["truth"], labels["halves"], index)[index.key])
    shift = stretch * size * rng.uniform(-20, 20)
    formula = f"{stretch} * ({FORMULAS.get(name, name)}) + {shift}"
    image = cvicore.define_index("image", pairs=formula, larger_is_better=index.larger_is_better)
    _assert_image(labels, index, image, stretch, shift)


@pytest.mark.parametrize(
    ("key", "function"), [("NMI", metrics.normalized_mutual_info_score), ("MI", metrics.mutual_info_score)]
)
def test_so_does_a_rescaled_function(key, function):
    image = cvicore.define_index("image", labels=lambda first, second: 100 * function(first, second) - 7)
    _assert_image(_labels(np.random.default_rng(0)), key, image, 100, -7)


@pytest.mark.parametrize(("key", "image"), [("rand", "hubert"), ("kulczynski", "mcconnaughey")])
def test_so_does_a_built_in_index_that_is_another_stretched(key, image):
    _assert_image(_labels(np.random.default_rng(1)), key, image, 2, -1)


def test_an_index_whose_range_depends_on_the_data_gets_an_interval_on_its_own_scale():
    rng = np.random.default_rng(0)

    def sample():
        truth = rng.integers(4, size=1000)
        return {"truth": truth, "found": np.where(rng.random(1000) < 0.4, rng.integers(4, size=1000), truth)}

    for key in ("pearson", "mirkin", "baulieu_2"):
        deviation = np.std([cvicore.score(*sample().values(), key)[key] for _ in range(200)])
        ((low, high),) = _results(sample(), key)[1]
        assert high - low == pytest.approx(2 * 1.96 * deviation, rel=0.25, abs=0)


def test_a_fixed_unit_goes_with_an_upper_bound_of_1():
    for index in cvicore.INDICES.values():
        assert (index.unit is not None) == (index.bounds[1] == 1), index.key


def test_a_lead_of_thousands_lies_within_its_interval():
    truth = np.arange(200) % 4
    labels = {"truth": truth, "same": truth, "halves": truth % 2}
    low, high = _results(labels, cvicore.define_index("mine", pairs="1 - k10 - k01"))[2]
    assert low < 2 * 50 * 50 < high < math.inf


@pytest.mark.parametrize(("stretch", "shift"), [(100, 5), (0.01, 0), (30, -29)])
def test_intervals_over_groups_are_carried_along_too(stretch, shift):
    labels = _labels(np.random.default_rng(2))
    labels["poor"] = np.arange(len(labels["truth"])) // 7 % 3
    labels["donor"] = np.arange(len(labels["truth"])) * 3 // len(labels["truth"])
    image = cvicore.define_index("image", pairs=f"{stretch} * {FORMULAS['rand']} + {shift}")
    _assert_image(labels, "rand", image, stretch, shift)
