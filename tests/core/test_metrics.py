"""`cvicore.metrics` against scikit-learn, and the names by which an index is found."""

import inspect
import math
import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import cluster as theirs
from sklearn.model_selection import GridSearchCV

import cvicore
from cvicore import metrics
from cvicore.indices import PARTITION_INDICES, get_index

MEANS = [{"average_method": mean} for mean in ("min", "geometric", "arithmetic", "max")]
BETAS = [{}, {"beta": 0.3}, {"beta": 4}]
OPTIONS = {
    "adjusted_mutual_info_score": MEANS,
    "adjusted_rand_score": [{}],
    "completeness_score": [{}],
    "contingency_matrix": [{}, {"eps": 0.5}, {"dtype": np.float32}, {"sparse": True}],
    "fowlkes_mallows_score": [{}],
    "homogeneity_completeness_v_measure": BETAS,
    "homogeneity_score": [{}],
    "mutual_info_score": [{}],
    "normalized_mutual_info_score": MEANS,
    "pair_confusion_matrix": [{}],
    "rand_score": [{}],
    "v_measure_score": BETAS,
}


def _inputs():
    for n in (0, 1, 2, 3, 6):
        shapes = [[0] * n, list(range(n)), [each // 2 for each in range(n)], [each % 2 for each in range(n)]]
        yield from product(shapes, repeat=2)
    rng = np.random.default_rng(0)
    spellings = [
        lambda codes: codes,
        lambda codes: codes - 3,
        lambda codes: (codes * 37 % 251).astype(np.uint8),
        lambda codes: codes.astype(np.uint64) + np.uint64(2**63),
        lambda codes: codes * 10**12,
        lambda codes: codes * 1.0,
        lambda codes: codes % 2 == 0,
        lambda codes: [f"c{code}" for code in codes],
        lambda codes: pd.Series(codes, rng.permutation(len(codes))),
        lambda codes: pd.Series(codes).astype(str).astype("category"),
    ]
    for first, second in zip(spellings * 2, [*spellings, *spellings[::-1]], strict=True):
        n = rng.choice([20, 300, 3000])
        truth = rng.integers(rng.integers(2, 15), size=n)
        yield first(truth), second(np.where(rng.random(n) < 0.4, rng.integers(9, size=n), truth))


def _dense(value):
    return value.toarray() if hasattr(value, "toarray") else value


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", OPTIONS)
def test_it_gives_what_scikit_learn_gives(name):
    ours, peer = getattr(metrics, name), getattr(theirs, name)
    for (truth, candidate), options in product(_inputs(), OPTIONS[name]):
        try:
            expected = peer(labels_true=truth, labels_pred=candidate, **options)
        except ValueError:
            with pytest.raises(ValueError):
                ours(truth, candidate, **options)
            continue
        found = ours(labels_true=truth, labels_pred=candidate, **options)
        if options == {"average_method": "min"} and math.isnan(found):
            # With singletons on one side, every shuffle gives the same, and AMI is 0/0.
            assert len(truth) in (len(set(truth)), len(set(candidate)))
            continue
        assert type(found) is type(expected)
        assert np.asarray(_dense(found)).dtype == np.asarray(_dense(expected)).dtype
        np.testing.assert_allclose(_dense(found), _dense(expected), atol=1e-9, err_msg=f"{truth} {candidate}")


def test_every_external_function_is_there_with_its_keywords():
    external = {
        name: function
        for name, function in inspect.getmembers(theirs, inspect.isfunction)
        if "labels_pred" in inspect.signature(function).parameters
    }
    assert external.keys() == OPTIONS.keys()
    for name, function in external.items():
        ours, peer = (
            [(each.name, each.kind, each.default) for each in inspect.signature(one).parameters.values()]
            for one in (getattr(metrics.cluster, name), function)
        )
        assert ours == peer or (name == "fowlkes_mallows_score" and ours == peer[:2])  # 1.7 had a third.


@pytest.mark.parametrize("table", [[[3, 0, 1], [0, 0, 0], [2, 5, 0]], [[1]], [[4, 4]], [[2.5, 1], [1, 3]]])
@pytest.mark.parametrize("form", [np.array, csr_matrix])
def test_mutual_information_from_a_table(table, form):
    found, expected = (
        each.mutual_info_score(None, None, contingency=form(table)) for each in (metrics, theirs)
    )
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    "labels",
    [
        ([0, 1], [0, 1, 2]),
        ([[0, 1], [1, 0]], [[0, 1], [1, 0]]),
        ([0.0, np.nan], [0, 1]),
        ([0, np.inf], [0, 1]),
    ],
)
def test_what_scikit_learn_refuses_is_refused(labels):
    for module in (metrics, theirs):
        with pytest.raises(ValueError):
            module.adjusted_rand_score(*labels)


def test_nan_is_the_last_label_of_a_contingency_matrix():
    labels = [np.nan, 2.5, 1, np.nan, 1], [0, np.inf, 0, 1, np.nan]
    assert metrics.contingency_matrix(*labels).tolist() == theirs.contingency_matrix(*labels).tolist()


def test_fractions_get_a_warning():
    with pytest.warns(UserWarning, match="continuous"):
        assert metrics.rand_score([0.5, 0.5, 1.5], [0, 0, 1]) == 1


def test_the_other_indices_are_there_but_not_under_a_classifiers_name():
    rng = np.random.default_rng(1)
    truth, candidate = rng.integers(4, size=50), rng.integers(6, size=50)
    table = theirs.contingency_matrix(truth, candidate)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    shuffled = pd.Series(candidate, rng.permutation(50))
    assert metrics.clustering_accuracy(labels_true=pd.Series(truth), labels_pred=shuffled) == best / 50
    scores = cvicore.score(truth, candidate)
    for key in PARTITION_INDICES.keys() - {"accuracy", "jaccard"}:
        function = pickle.loads(pickle.dumps(getattr(metrics, f"{key}_score")))
        assert function(truth, candidate) == pytest.approx(scores[key]), key
    assert metrics.pair_jaccard_score(truth, candidate) == scores["jaccard"]
    assert not any(hasattr(metrics, name) for name in ("accuracy_score", "jaccard_score", "f1_score"))


@pytest.mark.parametrize("name", ["ACC", "VI", "adjusted_rand_score", "mine=-(k10 + k01)"])
def test_a_grid_search_finds_the_true_number_whichever_way_the_index_points(name):
    points, classes = make_blobs(90, centers=[[0, 0], [0, 9], [9, 0]], random_state=0)
    search = GridSearchCV(
        KMeans(random_state=0), {"n_clusters": [2, 3, 6]}, scoring=metrics.scorer(name), cv=2
    )
    assert search.fit(points, classes).best_params_ == {"n_clusters": 3}


def test_the_usual_names_find_their_indices():
    usual = {"v_measure": "NMI", "V-measure": "NMI", "ACC": "accuracy", "FMI": "FM", "Fowlkes-Mallows": "FM"}
    assert all(get_index(name) is get_index(known) for name, known in usual.items())
    for index in cvicore.INDICES.values():
        assert all(get_index(name, any_kind=True) is index for name in (index.key, index.symbol, index.name))
    truth, candidate = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 2]
    for name in (name for name in OPTIONS if name.endswith("_score")):
        assert cvicore.score(truth, candidate, name)[name] == pytest.approx(
            getattr(theirs, name)(truth, candidate)
        )


@pytest.mark.parametrize(
    "name", ["g_measure", "ANMI", "AMRI", "wallace_3", "unadjusted_rand", "impurity", "bAMI"]
)
def test_no_other_index_is_offered_as_a_spelling(name):
    with pytest.raises(cvicore.InputError) as refusal:
        get_index(name)
    assert "Did you mean" not in str(refusal.value)


def test_a_slip_of_the_finger_gets_a_suggestion():
    with pytest.raises(cvicore.InputError, match="Did you mean 'adjusted_rand'"):
        get_index("adjustd_rand")


def test_every_way_of_looking_up_a_score_agrees():
    scores = cvicore.score([0, 0, 1, 1], [0, 0, 1, 2], ["ARI", "NMI"])
    assert "ARI" in scores and scores.get("ARI") == scores["ARI"] == scores["adjusted_rand"]
    assert "JI" not in scores and scores.get("JI") is None and scores.get("nonsense", 7) == 7
