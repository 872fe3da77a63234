"""The numbers of the page of objects and pairs, against brute force and scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from sklearn import metrics

from cvicore.bias.arrangement import EVEN_CLASSES, SKEWED_CLASSES, Arrangement
from cvicore.formatting import number
from cvicore.ui.teaching.pairs.lesson import FORMULAS, lessons
from tests.theory.pages import words


def lesson(classes, clusters):
    return next(iter(lessons([Arrangement.parse(classes, clusters)]).values()))


def drawn(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(8, 25)
    return Arrangement.parse(*("".join(rng.choice([*"xy1Z"], n)) for _ in range(2)))


@pytest.mark.parametrize("seed", range(20))
def test_pairs_table_and_formulas(seed):
    classes, clusters = map(list, arrangement := drawn(seed))
    found = lesson(*arrangement)
    pairs = sorted((b, a) for a, b in combinations(range(len(classes)), 2))
    kinds = [f"k{classes[a] == classes[b]:d}{clusters[a] == clusters[b]:d}" for a, b in pairs]
    assert [("k11", "k10", "k01", "k00")[int(digit)] for digit in found["kinds"]] == kinds
    assert found["table"] == metrics.cluster.contingency_matrix(classes, clusters).tolist()
    jaccard = kinds.count("k11") / (len(kinds) - kinds.count("k00"))
    scores = metrics.rand_score(classes, clusters), jaccard, metrics.adjusted_rand_score(classes, clusters)
    assert found["scores"] == [*map(number, scores)]
    terms = {name: float(value) for name, value in found["terms"].items()}
    for formula, score in zip(FORMULAS, scores, strict=True):
        written = "({over}) / ({under})".format(**formula).replace("−", "-").replace("½", "0.5 * ")
        assert eval(written, terms) == pytest.approx(score, abs=2e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_buttons_do_what_they_say(seed):
    now, rng = drawn(seed), np.random.default_rng(seed)

    def sizes(arrangement):
        return sorted(map(arrangement.clusters.count, {*arrangement.clusters}))

    smallest, second, *rest = before = sizes(now)
    assert sizes(now.shuffled(rng)) == before and now.shuffled(rng) != now
    assert sizes(now.merged()) == sorted([smallest + second, *rest])
    assert sizes(now.split(rng)) == sorted([*before[:-1], before[-1] // 2, (before[-1] + 1) // 2])


@pytest.mark.parametrize(
    ("classes", "clusters", "met"),
    [
        (EVEN_CLASSES, "0123456789abcdefghij", [0]),
        (EVEN_CLASSES, EVEN_CLASSES, []),
        (EVEN_CLASSES, "0" * 20, []),
        (SKEWED_CLASSES, "0123456789abcdefghij", []),
        (SKEWED_CLASSES, "0" * 20, [1]),
        (EVEN_CLASSES, "01234" * 4, [2]),
    ],
)
def test_the_challenges_check_themselves(classes, clusters, met):
    assert lesson(classes, clusters)["met"] == met


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"clusters": "012"}, "not 20 and 3"),
        ({"classes": "a" * 99}, "room for 24"),
        ({"classes": ""}, "two or more"),
    ],
)
def test_a_broken_link_says_why(app, settings, says):
    assert says in words(app("pairs", **settings))
