"""The same inputs to every entry point: each gives scikit-learn's ARI, or each refuses."""

import itertools

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

import cvicore
from cvicore import InputError
from cvicore.cli import main
from tests.reading.test_engines import need

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 24
TRUTH = np.arange(N) % 4
MINE = np.where(np.arange(N) < 7, 3, TRUTH)
ARI = adjusted_rand_score(TRUTH, MINE)
NAMES = [f"node {number}" for number in range(N)]


def every_pair(candidates):
    sample = cvicore.sample_pairs(candidates, N * (N - 1) // 2, rng=0)
    return sample, TRUTH[sample.first] == TRUTH[sample.second]


def from_vi(truth, mine):
    """VI of order 2 is the Rand index on another scale, and for these sizes that fixes ARI."""
    return ARI * cvicore.vi_beta(truth, mine) / cvicore.vi_beta(TRUTH, MINE)


# Each takes the truth, whose objects are in TRUTH's order, and a candidate. Estimators get every answer.
BY_ID = {
    "score": lambda truth, mine: cvicore.score(truth, mine)["ARI"],
    "metric": lambda truth, mine: cvicore.metric("ARI")(truth, mine),
    "vi_beta": from_vi,
    "compare": lambda truth, mine: cvicore.compare({"truth": truth, "km": mine}).scores["adjusted_rand"][
        "km"
    ],
    "no truth": lambda truth, mine: cvicore.compare({"a": truth, "b": mine}, no_truth=True).agreement.matrix[
        0
    ][1],
    "consensus": lambda truth, mine: cvicore.estimate_consensus({"a": truth, "b": mine}).similarity["a"]["b"],
}
BY_ROW = {
    "points": lambda truth, mine: (
        1 - cvicore.difference_from_points(range(N), TRUTH, truth, mine)["ARI"].value
    ),
    "pairs": lambda truth, mine: 1 - cvicore.difference_from_pairs(*every_pair(N), truth, mine)["ARI"].value,
    "sample": lambda truth, mine: (
        cvicore.estimate_from_pairs(*every_pair({"a": truth, "b": mine}), mine)["ARI"].value
    ),
}
DOORS = BY_ID | BY_ROW


def sets_of(labels, objects=range(N), kind=set):
    return [kind(objects[row] for row in np.flatnonzero(labels == label).tolist()) for label in (3, 1, 0, 2)]


def shuffled(series):
    return series.sample(frac=1, random_state=0)


TWO_LEVELS = pd.MultiIndex.from_product([["x", "y"], range(N // 2)])
SHAPES = {
    "lists": (TRUTH.tolist(), MINE.tolist()),
    "a shuffled Series": (pd.Series(TRUTH), shuffled(pd.Series(MINE))),
    "Series by name": (pd.Series(TRUTH, NAMES), shuffled(pd.Series(MINE, NAMES, "category"))),
    "two levels": (pd.Series(TRUTH, TWO_LEVELS), shuffled(pd.Series(MINE, TWO_LEVELS))),
    "a Series and an array": (pd.Series(TRUTH, NAMES[::-1]), MINE),
    "sets": (sets_of(TRUTH), sets_of(MINE)),
    "frozen sets": (tuple(sets_of(TRUTH, kind=frozenset)), set(sets_of(MINE, kind=frozenset))),
    "an array and sets": (TRUTH, sets_of(MINE)),
    "dicts": (dict(zip(NAMES, TRUTH, strict=True)), shuffled(pd.Series(MINE, NAMES)).to_dict()),
    "a Series and sets": (pd.Series(TRUTH, NAMES), sets_of(MINE, NAMES)),
    "a set for each object": (TRUTH, pd.Series([{label} for label in MINE])),
    "one-hot": (TRUTH, csr_array(np.eye(4)[MINE])),
    "frozen sets as labels": (TRUTH, [frozenset({label, f"{label}!"}) for label in MINE.tolist()]),
}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_score(shape, door):
    assert DOORS[door](*SHAPES[shape]) == approx(ARI)


@pytest.mark.parametrize("door", DOORS)
def test_sets_of_named_objects_have_no_rows(door):
    communities = sets_of(TRUTH, NAMES), sets_of(MINE, NAMES)
    if door in BY_ID:
        assert DOORS[door](*communities) == approx(ARI)
    else:
        with pytest.raises(InputError, match="no clear order"):
            DOORS[door](*communities)


REFUSED = {
    "dropped rows": (
        pd.Series(TRUTH, np.arange(N) * 5 // 4),
        pd.Series(MINE),
        r"index.*0, 1, 2, …, 2\d.*to_numpy",
    ),
    "repeated index": (pd.Series(TRUTH), pd.Series(MINE, [1, *range(1, N)]), "repeats “1”"),
    "other index": (pd.Series(TRUTH), pd.Series(MINE, NAMES), "share no id"),
    "shorter": (TRUTH, MINE[1:], "24 rows and .* has 23"),
    "keys out of order": (TRUTH, shuffled(pd.Series(MINE)).to_dict(), "no clear order"),
    "endless": (TRUTH, range(10**12), "limit"),
}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("shape", REFUSED)
def test_every_door_refuses_what_is_no_clustering_of_the_same_objects(shape, door):
    *labelings, message = REFUSED[shape]
    with pytest.raises(InputError, match=message):
        DOORS[door](*labelings)


@pytest.mark.parametrize("door", ["vi_beta", "consensus", *BY_ROW])
@pytest.mark.parametrize(
    "given",
    [[set(range(13)), set(range(12, N))], [[label, 9] for label in MINE], np.eye(4)[MINE] * 0.6 + 0.1],
    ids=["overlapping sets", "lists of labels", "shares"],
)
def test_what_takes_partitions_refuses_memberships(given, door):
    with pytest.raises(InputError, match="overlapping or soft"):
        DOORS[door](TRUTH, given)


def test_a_membership_matrix_is_not_several_candidates():
    for call in (cvicore.compare, cvicore.estimate_consensus, lambda matrix: cvicore.sample_pairs(matrix, 5)):
        with pytest.raises(InputError, match=r"membership matrix|no candidate|no second candidate"):
            call(np.eye(4)[MINE])


def test_a_column_of_lists_is_not_scored_as_text():
    lists = cvicore.compare(pd.DataFrame({"truth": TRUTH, "tags": [[label] for label in MINE]}))
    sets = cvicore.compare(pd.DataFrame({"truth": TRUTH, "tags": [{label, "x"} for label in MINE.tolist()]}))
    assert (lists.scores["adjusted_rand"].item(), sets.candidates["tags"].clusters) == (approx(ARI), 5)
    with pytest.raises(InputError, match="“tags” holds collections"):
        cvicore.compare(
            pd.DataFrame({"truth": TRUTH, "tags": [[0.5, label] for label in MINE]}), candidates="tags"
        )


def test_a_candidate_in_the_samples_order_may_be_indexed_afresh():
    drawn_for = pd.Series(MINE, np.random.default_rng(0).permutation(N))
    assert cvicore.estimate_from_pairs(*every_pair(drawn_for), pd.Series(MINE))["ARI"].value == approx(ARI)


def test_plans_align_their_candidates():
    truth, mine = (pd.Series(np.tile(labels, 40)) for labels in (TRUTH, MINE))
    sample = cvicore.sample_pairs([truth, mine], 200, rng=0)
    pilot = sample, truth.to_numpy()[sample.first] == truth.to_numpy()[sample.second]
    assert cvicore.plan_pairs(shuffled(mine), 0.05, pilot=pilot) == cvicore.plan_pairs(
        mine, 0.05, pilot=pilot
    )
    assert cvicore.plan_pairs([truth, shuffled(mine)], 0.1) == cvicore.plan_pairs([truth, mine], 0.1)


@pytest.mark.parametrize("policy", ["cluster", "singletons"])
def test_files_commands_and_engines_treat_unassigned_objects_alike(policy, tmp_path):
    noisy = np.where(np.arange(N) % 5 == 0, -1, MINE)
    expected = adjusted_rand_score(
        TRUTH, np.where(noisy < 0, 9 + np.arange(N) * (policy != "cluster"), noisy)
    )
    frame = pd.DataFrame({"id": NAMES, "truth": TRUTH, "mine": noisy})
    files = [str(tmp_path / name) for name in ("truth.csv", "mine.csv")]
    frame[["id", "truth"]].to_csv(files[0], index=False)
    shuffled(frame[["id", "mine"]]).to_csv(files[1], index=False)
    for source in (frame, files, need("polars").from_pandas(frame), need("duckdb").from_df(frame)):
        assert cvicore.compare(source, unassigned=policy).scores["adjusted_rand"]["mine"] == approx(expected)
    said = CliRunner().invoke(main, ["estimate", *files, "--unassigned", policy, "--format", "csv"]).stdout
    assert float(said.splitlines()[1].split(",")[2]) == approx(expected)


def test_one_crosstab_in_pandas_and_in_engines():
    matrix = pd.crosstab(pd.Series(TRUTH, name="truth").map("abcd".__getitem__), pd.Series(MINE).astype(str))
    frame = need("polars").from_pandas(matrix.reset_index())
    for source in (matrix, frame, frame.lazy(), need("duckdb").from_arrow(frame.to_arrow())):
        report = cvicore.compare(source)
        assert (report.n, report.scores["adjusted_rand"].item()) == (N, approx(ARI))


@pytest.mark.parametrize("name", ["splink_prob_0.9", "harmony_qc", "min_size_5"])
def test_a_listed_labeling_is_scored_whatever_its_name(name):
    assert cvicore.compare({"truth": TRUTH, name: TRUTH + 100, "worse": MINE}).recommended == name


@pytest.mark.parametrize("engine", ["polars", "duckdb"])
@pytest.mark.parametrize("name", ["*", "^k.*$", "res.0.4", 'a"b', "^tru.*$"])
def test_an_engine_reads_no_pattern_into_a_name(engine, name):
    frame = need("polars").DataFrame({"truth": TRUTH, name: MINE, "k": TRUTH // 2})
    source = frame.lazy() if engine == "polars" else need("duckdb").from_arrow(frame.to_arrow())
    assert cvicore.compare(source).scores["adjusted_rand"][name] == approx(ARI)


def test_integers_of_128_bits_stay_apart():
    polars, wide = need("polars"), [2**100 + label for label in MINE.tolist()]
    rows = ", ".join(f"({truth}, {label}::HUGEINT)" for truth, label in zip(TRUTH, wide, strict=True))
    for source in (
        polars.DataFrame({"truth": TRUTH, "mine": polars.Series(wide, dtype=polars.Int128)}),
        need("duckdb").sql(f"SELECT * FROM (VALUES {rows}) AS labels(truth, mine)"),
    ):
        assert cvicore.compare(source).scores["adjusted_rand"]["mine"] == approx(ARI)


def test_a_candidate_that_assigns_little_makes_no_others_copies():
    rng = np.random.default_rng(0)
    labels = {
        "few": np.repeat([0, 1, -1], [4, 4, 192]),
        **{name: rng.integers(4, size=200) for name in "abc"},
    }
    for name in "abc":
        labels[name][:8] = labels["few"][:8]
    report = cvicore.compare(labels, no_truth=True, unassigned="drop")
    unrelated = sum(adjusted_rand_score(labels["a"], labels[other]) for other in "bc")
    assert report.agreement.mean["a"] == approx((1 + unrelated) / 3)
    assert not any("same clustering" in finding.text for finding in report.findings)


@pytest.mark.parametrize(
    ("policy", "same"), [("cluster", "grouped"), ("singletons", "apart"), ("drop", "again")]
)
@pytest.mark.parametrize("truth", [None, "truth"])
def test_the_policy_says_what_is_the_same_clustering(policy, same, truth):
    noisy, loose = np.where(np.arange(N) < 5, -1, TRUTH), np.arange(N) < 5
    others = {"grouped": np.where(loose, 9, noisy), "apart": np.where(loose, 9 + np.arange(N), noisy)}
    labels = {"truth": TRUTH, "noisy": noisy, "again": np.where(loose, -1, 3 - noisy), **others}
    for name in labels.keys() - {"truth", "noisy"}:
        report = cvicore.compare(
            labels, truth=truth, no_truth=not truth, candidates=["noisy", name], unassigned=policy
        )
        assert any("same clustering" in each.text for each in report.findings) == (name in (same, "again"))


@pytest.mark.parametrize(
    "call",
    [
        lambda: cvicore.sample_pairs(MINE, 5, rng=-1),
        lambda: cvicore.sample_pairs(N, 5, rng="x"),
        lambda: cvicore.estimate_consensus([TRUTH, MINE], rng=1.5),
        lambda: cvicore.simulate_curve("RI", [0.5, 0.5], [2], rng=-1),
        lambda: cvicore.sample_pairs(MINE, [2, 5]),
        lambda: cvicore.estimate_consensus([TRUTH, MINE], t=[2, 5]),
        lambda: cvicore.score(TRUTH, MINE, indices=5),
        lambda: cvicore.score(TRUTH, MINE, indices=itertools.repeat("ARI")),
        lambda: cvicore.estimate_from_points(range(N), TRUTH, MINE, indices=5),
        lambda: cvicore.estimate_from_pairs(every_pair(N)[0], [[1]] * 276, MINE),
        lambda: cvicore.expected_curve("RI", [0.5, 0.5], clusters=range(2, 10**12)),
        lambda: cvicore.predict_bias("RI", range(10**12)),
        lambda: cvicore.p_star(itertools.count(2)),
        lambda: cvicore.plan_pairs(MINE, 0.1, pilot=5),
        lambda: cvicore.plan_points(MINE, 0.1, pilot=[1, 2, 3]),
        lambda: cvicore.compare({"truth": ["a", "\ud800"], "mine": [1, 2]}),
        lambda: cvicore.compare({"truth": np.array(["a", "\ud800"]), "mine": [1, 2]}),
        lambda: cvicore.compare({"truth": TRUTH, "\udc80": MINE}),
        lambda: cvicore.compare({"truth": TRUTH, "mine": MINE}, noise="\udc80"),
        lambda: cvicore.compare({"truth": TRUTH, "mine": MINE}, unassigned=["drop"]),
        lambda: cvicore.compare({"truth": TRUTH, "mine": MINE}, candidates=range(10**12)),
    ],
)
def test_bad_arguments_are_input_errors(call):
    with pytest.raises(InputError):
        call()
