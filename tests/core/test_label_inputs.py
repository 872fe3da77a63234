"""Labels as callers have them."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, make_scorer
from sklearn.model_selection import GridSearchCV

import cvicore
from cvicore import InputError, metric, score

TRUTH, CANDIDATE = [0] * 5 + [1] * 4 + [2] * 3, [0] * 4 + [1] * 4 + [2] * 4
ARI = 0.511945392491


def named(*names):
    return [names[label] for label in CANDIDATE]


@pytest.mark.parametrize(
    "candidate",
    [
        tuple(CANDIDATE),
        iter(CANDIDATE),
        named(1, "1", (1,)),
        named((0, 1), (1, 0), (1, 1)),
        named("a\0b", "a\0c", "a"),
        named("\ud800", "\ud801", "é"),
        named(2**70, 2**70 + 1, -1),
        np.array(named(-1, 0, 1)),
        np.array(named(-128, 0, 127), np.int8),
        np.array(named(-(2**63), 0, 2**63 - 1)),
        np.array(named(2**64 - 1, 2**64 - 2, 0), np.uint64),
        np.array(CANDIDATE, ">i4"),
        np.array(named(0.5, 0.25, np.inf)),
        np.array(named("ab", "ba", "naïve")),
        np.array(named(b"ab", b"ba", b"abc")),
        np.array(named("x", "y", "z"), np.dtypes.StringDType()),
        np.array(named("2020-01-01", "2021-01-01", "2022-01-01"), "datetime64[D]"),
        np.array(CANDIDATE).repeat(2)[::2],
        np.array(CANDIDATE)[:, None],
        pd.Series(CANDIDATE, dtype="Int64"),
        pd.Series(named("1.1", "1.10", "None")),
        pd.Series(pd.Categorical(named("a", "b", "c"), ["unused", "c", "b", "a"])),
        pd.Index(CANDIDATE),
        pd.DataFrame({"only": CANDIDATE}),
        pa.array(named("a", "b", "c")),
    ],
)
def test_any_container_and_type(candidate):
    assert score(TRUTH, candidate, "ARI")["adjusted_rand"] == approx(ARI)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.int32, np.int64])
@pytest.mark.parametrize("lowest", [-128, 0])
def test_narrow_integers_do_not_overflow_across_blocks(dtype, lowest):
    rng = np.random.default_rng(0)
    truth = rng.integers(lowest, 128, 70_001).astype(dtype)
    candidate = np.where(rng.random(70_001) < 0.5, truth, rng.permutation(truth))
    assert score(truth, candidate, "ARI")["ARI"] == approx(adjusted_rand_score(truth, candidate))


def test_two_series_are_matched_on_their_index():
    truth = pd.Series(TRUTH, index=list("abcdefghijkl"))
    assert score(truth, truth.sample(frac=1, random_state=0), "ARI") == {"adjusted_rand": 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [1, 2]), "truth has 3 rows and the candidate has 2"),
        (([1], [1]), "at least two objects"),
        (([], []), "at least two objects"),
        (([1, None], [1, 2]), "truth has a missing label at position 1.*compare"),
        (([1, 2], np.array([np.nan, 2])), "candidate has a missing label at position 0"),
        (([1, 2], pd.Categorical(["a", None])), "missing label"),
        (([1, 2], pd.array([1, None])), "missing label"),
        (([1, 2], ["a", float("nan")]), "missing label"),
        (([1, 2], np.ma.array([1, 2], mask=[0, 1])), "missing label"),
        ((np.zeros((2, 2, 2)), [1, 2]), r"has \(2, 2, 2\)"),
        (("ab", [1, 2]), "type str"),
        (({1, 2}, [1, 2]), "type set"),
        ((None, [1, 2]), "type NoneType"),
        (([{1: 1}, {2: 2}], [1, 2]), "cannot be labels"),
        ((pd.Series([1, 2]), pd.Series([1, 2], index=[1, 5])), "matched on their index"),
        (([1, 2], [1, 2], "jacard"), "Did you mean 'jaccard'"),
    ],
)
def test_bad_input_says_what_to_do(arguments, message):
    with pytest.raises(InputError, match=message):
        score(*arguments)


def test_an_index_serves_as_a_scikit_learn_scorer():
    points, classes = make_blobs(150, centers=[[0, 0], [9, 9], [0, 9]], random_state=0)
    scorer = pickle.loads(pickle.dumps(make_scorer(metric("VI"), greater_is_better=False)))
    search = GridSearchCV(KMeans(random_state=0), {"n_clusters": [2, 3, 6]}, scoring=scorer, cv=2).fit(
        points, classes
    )
    assert search.best_params_ == {"n_clusters": 3}
    assert "variation_of_information" in repr(scorer)


@pytest.mark.parametrize("batch", [np.array, list, lambda labels: np.array(labels, float)])
@pytest.mark.parametrize("lengths", [(64, 64, 64), (64, 64, 20)])
@pytest.mark.parametrize("gathered", [list, tuple, lambda batches: dict(enumerate(batches))])
def test_batches_are_never_read_as_sets(batch, lengths, gathered):
    rng = np.random.default_rng(0)
    truth, guess = (gathered([batch(rng.integers(5, size=n).tolist()) for n in lengths]) for _ in range(2))
    for judge in (
        cvicore.score,
        lambda *pair: cvicore.compare(dict(zip(("truth", "net"), pair, strict=True))),
    ):
        with pytest.raises(cvicore.InputError, match="concatenate"):
            judge(truth, guess)


@pytest.mark.parametrize("kind", [bool, np.uint8, float])
def test_masks_are_read_as_memberships_only_if_the_caller_says_so(kind):
    truth, guess = np.zeros((2, 8, 8), kind)
    truth[2:6, 2:6], guess[2:6, 3:6] = 1, 1
    with pytest.raises(cvicore.InputError, match="overlapping=False"):
        cvicore.score(truth, guess)
    assert "omega" in cvicore.score(truth, guess, overlapping=True)
