"""Batches and label images, against scikit-learn and scikit-image."""

import copy
import json
import math
import pickle
from array import array

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_matrix, csr_array
from skimage.metrics import adapted_rand_error, variation_of_information
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix
from sklearn.metrics.cluster import contingency_matrix

import cvicore
from cvicore import Counts
from cvicore.contingency import PairCounts
from cvicore.indices import counts as counts_module

SPELLINGS = {
    "small": lambda codes: codes,
    "bytes": lambda codes: codes.astype(np.uint8),
    "negative": lambda codes: codes - 1,
    "huge": lambda codes: codes.astype(np.uint64) * np.uint64(2**58),
    "partly past the grid": lambda codes: np.where(codes > 10, codes * 10**5, codes),
    "text": lambda codes: [f"c{code}" for code in codes],
    "series": lambda codes: pd.Series(codes).astype(str).astype("category"),
}


class Tensor:
    """All that numpy needs of a tensor."""

    def __init__(self, values):
        self._values, self.shape = values, values.shape

    def __array__(self, dtype=None, copy=None):
        return self._values


def _labels(n, classes=12, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=n)
    return truth, np.where(rng.random(n) < 0.3, rng.integers(classes + 2, size=n), truth)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_batches_and_workers_give_the_counts_of_the_whole(spelling):
    spell, (truth, candidate), rng = SPELLINGS[spelling], _labels(900), np.random.default_rng(1)
    workers = [Counts() for _ in range(3)]
    for batch in np.split(rng.permutation(900), np.sort(rng.integers(900, size=150))):
        worker = workers[rng.integers(3)]
        worker.update(spell(truth[batch]), spell(candidate[batch]))
        if rng.random() < 0.1:
            assert worker.n >= len(batch)  # Reading in between changes nothing.
    total = sum(pickle.loads(pickle.dumps(workers)))
    whole = spell(truth), spell(candidate)
    np.testing.assert_array_equal(total.table, contingency_matrix(*whole))
    np.testing.assert_array_equal(total.sparse_table.toarray(), total.table)
    assert total.classes == np.unique(whole[0]).tolist()
    assert [2 * count for count in total.pairs] == pair_confusion_matrix(*whole).ravel()[::-1].tolist()
    assert total.score() == pytest.approx(cvicore.score(*whole))
    assert sum(worker.n for worker in workers) == 900


def test_a_label_keeps_its_place_whatever_type_its_batch_has():
    counts = Counts().update(np.array([1, 2], np.uint8), [True, False]).update([2.0, "2"], array("q", [0, 1]))
    counts.update(Tensor(np.array([1, -1])), pd.Series([1, 1], [7, 3]))
    assert dict(zip(counts.classes, counts.table.tolist(), strict=True)) == {
        1: [0, 2],
        2: [2, 0],
        "2": [0, 1],
        -1: [0, 1],
    }


def test_adding_and_copying_leave_the_parts_alone():
    first, second = Counts().update([0, 0], [1, 1]), Counts().update(["a"], [1])
    total, copied = first + second, copy.deepcopy(first)
    total.update([0], [1])
    copied.update([5], [5])
    assert (first.n, second.n, total.n, copied.n) == (2, 1, 4, 3)


def test_a_refused_batch_counts_for_nothing():
    counts = Counts().update([0, 1], [0, 1])
    for batch in (([0, None], [0, 1]), ([0, 1], [0.0, np.nan]), ([0, 1, 2], [0, 1])):
        with pytest.raises(cvicore.InputError):
            counts.update(*batch)
    assert counts.table.tolist() == [[1, 0], [0, 1]]


def test_no_count_overflows_the_grid(monkeypatch):
    monkeypatch.setattr(counts_module, "MOST_IN_GRID", 100)
    counts = Counts()
    for size in (60, 60, 150, 30):
        counts.update([0] * size, [0] * size)
        assert counts._grid.counts.sum() <= 100
    assert counts.table.tolist() == [[300]]
    huge = Counts.from_table([[2**40, 1], [0, 2**40]])
    assert (huge + huge).pairs.k11 == 2 * math.comb(2**41, 2) + 1


def test_memory_follows_the_occupied_cells():
    counts, ids = Counts(), np.arange(20_000) * 7919
    for _ in range(20):
        counts.update(ids, ids + 1)
    assert sum(len(part[0]) for part in counts._cells) < 120_000
    assert len(pickle.dumps(counts)) < 1_500_000 and counts.score("ARI")["ARI"] == 1
    with pytest.raises(cvicore.InputError, match="sparse_table"):
        _ = counts.table


@pytest.mark.parametrize("form", [np.array, csr_array, coo_matrix, pd.DataFrame, lambda table: table * 1.0])
def test_from_a_table(form):
    labels = _labels(500)
    table = np.pad(contingency_matrix(*labels), 1)
    assert Counts.from_table(form(table)).score() == pytest.approx(cvicore.score(*labels))


@pytest.mark.parametrize("table", [[1, 2], [[1, -1]], [[0.5, 1]], [[np.nan]], [[np.inf]], [["a"]]])
def test_what_is_no_table_of_counts_is_refused(table):
    with pytest.raises(cvicore.InputError):
        Counts.from_table(table)


def test_a_crosstab_keeps_its_labels_and_may_not_have_totals():
    truth, candidate = pd.Series(list("aabbb")), pd.Series(list("xxxyy"))
    counts = Counts.from_table(pd.crosstab(truth, candidate)).update(["b"], ["y"])
    assert counts.table.tolist() == [[2, 0], [1, 3]]
    with pytest.raises(cvicore.InputError, match="“All” hold totals"):
        Counts.from_table(pd.crosstab(truth, candidate, margins=True))


def test_no_counts():
    assert pickle.loads(pickle.dumps(Counts(ignore="none"))).n == 0
    assert Counts().n == 0 and Counts().table.shape == (0, 0) and Counts().pairs == (0, 0, 0, 0)
    with pytest.raises(cvicore.InputError, match="two objects"):
        Counts().score()


@pytest.mark.parametrize(
    ("n", "classes"), [(2048, 3), (70_001, 2), (140_000, 13), (140_000, 14), (99_999, 400)]
)
def test_every_way_through_the_counter(n, classes):
    truth, candidate = _labels(n, classes)
    for order in (slice(None), np.lexsort((candidate, truth))):
        for labels in ((truth[order], candidate[order]), (truth[order] * 10**9, candidate[order] - 1)):
            np.testing.assert_array_equal(Counts().update(*labels).table, contingency_matrix(*labels))
            assert cvicore.score(*labels, "ARI")["ARI"] == pytest.approx(adjusted_rand_score(*labels))


def _image(shape, seed=0, moved=0.0, width=8):
    """Blocks of equal labels, of which 0 is the background."""
    rng = np.random.default_rng(seed)
    image = rng.integers(6, size=shape)
    other = np.random.default_rng(seed + 100)
    image = np.where(other.random(shape) < moved, other.integers(8, size=shape), image)
    return image.repeat(width, -1)


@pytest.mark.parametrize("shape", [(7, 5), (40, 30, 9)])
@pytest.mark.parametrize("kind", [np.int64, np.uint16, np.uint64, float])
def test_images_against_scikit_image(shape, kind):
    truth, candidate = _image(shape), _image(shape, moved=0.3)
    keys = ["adapted_rand_error", "vi_split", "vi_merge", "VI"]
    split, merge = variation_of_information(truth, candidate) * math.log(2)
    scores = cvicore.score(truth.astype(kind), np.asfortranarray(candidate.astype(kind)), keys)
    assert [scores[key] for key in keys[1:]] == pytest.approx([split, merge, split + merge])

    if adapted_rand_error(truth, truth)[0] != 0:
        pytest.skip("with the oldest scipy, scikit-image gives every image an error of 1")
    is_kept = truth > 0
    split, merge = variation_of_information(truth[is_kept], candidate[is_kept]) * math.log(2)
    expected = [adapted_rand_error(truth, candidate)[0], split, merge, split + merge]
    both = Tensor(truth.astype(kind)), Tensor(candidate.astype(kind))
    assert list(cvicore.score(*both, keys, ignore=0).values()) == pytest.approx(expected)
    assert list(Counts(ignore=0).update(*both).score(keys).values()) == pytest.approx(expected)


def test_ignore_works_on_any_labels_and_only_on_the_truth():
    assert cvicore.score(["x", "x", "a", "a", "b"], [1, 2, "x", "x", 1], "ARI", ignore="x")["ARI"] == 1
    with pytest.raises(cvicore.InputError, match="labels are numbers"):
        cvicore.score([0, 1, 1], [0, 1, 1], ignore="0")
    with pytest.raises(cvicore.InputError, match="fewer than two"):
        cvicore.score([0, 0, 0], [0, 1, 1], ignore=0)


def test_masks_of_0_and_1_need_the_callers_word():
    truth, candidate = _image((6, 4)) > 2, _image((6, 4), moved=0.3) > 2
    expected = pytest.approx(adjusted_rand_score(truth.ravel(), candidate.ravel()))
    with pytest.raises(cvicore.InputError, match="overlapping=False"):
        cvicore.score(truth, candidate, "ARI")
    assert cvicore.score(truth, candidate, "ARI", overlapping=False)["ARI"] == expected
    assert Counts().update(truth, candidate).score("ARI")["ARI"] == expected
    assert cvicore.score_each([truth], [candidate], "ARI").iloc[0, 0] == expected


@pytest.mark.parametrize("other", [(32, 6), (192,), (6, 32, 1)])
def test_unequal_shapes_are_both_named(other):
    image = _image((6, 4))
    for call in (
        cvicore.score,
        Counts().update,
        lambda *both: cvicore.score_each(*([each] for each in both)),
    ):
        with pytest.raises(cvicore.InputError) as refusal:
            call(image, image.reshape(other))
        assert "(6, 32)" in str(refusal.value) and str(other) in str(refusal.value)


def test_each_image_gets_a_row():
    truths = {name: _image((5, 4 + seed), seed) for seed, name in enumerate("abc")} | {
        "empty": np.zeros((2, 2), int)
    }
    candidates = {name: np.roll(image, 3) for name, image in reversed(truths.items())}
    with pytest.warns(UserWarning, match="“empty”"):
        table = cvicore.score_each(truths, candidates, ["ARI", "VI"], ignore=0)
    assert list(table.index) == list(truths) and table.loc["empty"].isna().all()
    for name in "abc":
        is_kept = truths[name] > 0
        expected = adjusted_rand_score(truths[name][is_kept], candidates[name][is_kept])
        assert table.loc[name, "adjusted_rand"] == pytest.approx(expected)
    with pytest.raises(cvicore.InputError, match="as many"):
        cvicore.score_each([truths["a"]] * 2, [truths["a"]])


def _images(seed=0, width=8):
    moved = {"truth": 0, "good": 0.1, "poor": 0.6}
    return {name: _image((12, 10), seed, share, width) for name, share in moved.items()}


@pytest.mark.parametrize("judge", [cvicore.compare, cvicore.study])
def test_one_image_gives_scores_and_no_clear_lead(judge):
    small, large = (judge(_images(width=width), ignore=0) for width in (2, 32))
    for result in (small, large):
        assert result.outcome == "close" and list(result.contenders) == ["good", "poor"] and not result.doubts
        assert "95% interval" not in str(result) + result.methods and result.verdict in result.to_html()


def test_a_report_on_an_image_has_its_scores_and_no_interval():
    images = _images()
    report = cvicore.compare(images, ignore=0)
    expected = cvicore.score(images["truth"], images["good"], "ARI", ignore=0)["ARI"]
    saved = json.loads(report.to_json())
    assert saved["candidates"]["good"]["scores"]["adjusted_rand"] == pytest.approx(expected)
    assert saved["lead"] is None and not any(saved["candidates"]["good"]["intervals"].values())
    assert cvicore.Report.from_json(report.to_json()) == report


def test_in_a_study_each_image_is_a_data_set():
    few, many = (cvicore.study({f"image {seed}": _images(seed) for seed in range(count)}) for count in (3, 8))
    assert (few.outcome, many.outcome, many.recommended) == ("close", "clear", "good")


@pytest.mark.parametrize("kind", ["uint8", "int8", "bool"])
def test_repeated_entries_of_a_narrow_sparse_matrix_add_up(kind):
    labels = [0] * 300 + [1] * 5
    matrix = coo_matrix((np.ones(305, kind), (labels, labels)))
    assert cvicore.Counts.from_table(matrix).table.tolist() == [[300, 0], [0, 5]]


def test_a_frame_of_nullable_integers_is_a_table_unless_it_has_a_blank():
    assert cvicore.Counts.from_table(pd.DataFrame([[1, 2], [3, 4]], dtype="Int64")).n == 10
    with pytest.raises(cvicore.InputError):
        cvicore.Counts.from_table(pd.DataFrame([[1, None], [3, 4]], dtype="Int64"))


def test_ragged_lists_are_refused():
    ragged = [[1, 2], [3]]
    with pytest.raises(cvicore.InputError):
        cvicore.Counts.from_table(ragged)
    with pytest.raises(cvicore.InputError):
        cvicore.Counts().update(ragged, ragged)
    with pytest.raises(cvicore.InputError):
        cvicore.score_each([ragged], [ragged])
    with pytest.raises(cvicore.InputError):
        cvicore.score(np.array([[1, 2], [3, 4]]), ragged)


def test_a_copy_of_counts_goes_its_own_way():
    counts = cvicore.Counts(ignore=9).update([0, 1, 1], [0, 1, 1])
    copied = copy.copy(counts).update([0, 9], [1, 1])
    assert (counts.table.tolist(), copied.table.tolist()) == ([[1, 0], [0, 2]], [[1, 1], [0, 2]])


def test_copied_scores_still_know_the_usual_names():
    scores = cvicore.score([0, 0, 1], [0, 1, 1], "ARI")
    assert scores.copy().get("ARI") == (scores | {"seed": 1})["ARI"] == copy.copy(scores)["ARI"] == -0.5


def test_labels_too_large_for_an_integer_stay_apart():
    image = np.arange(12).reshape(3, 4) // 4
    assert cvicore.score(image * 1e20, image, "ARI")["ARI"] == 1


def test_a_frame_of_whole_numbers_is_not_taken_for_shares():
    frame = pd.DataFrame(np.arange(12).reshape(3, 4))
    with pytest.raises(cvicore.InputError, match="to_numpy"):
        cvicore.score(frame, frame, "ARI")


def test_images_that_are_scored_together_get_the_scores_that_each_has_alone():
    rng = np.random.default_rng(0)
    keys = [key for key, index in cvicore.INDICES.items() if index.consumes is PairCounts]
    truths, candidates = (
        [rng.integers(rng.integers(1, 5), size=2 + number % 4) for number in range(150)] for _ in range(2)
    )
    alone = [list(cvicore.score(*pair, keys).values()) for pair in zip(truths, candidates, strict=True)]
    np.testing.assert_allclose(cvicore.score_each(truths, candidates, keys), alone, atol=1e-12)
