"""An index of one's own goes wherever an index's name goes."""

import csv
import itertools
import json
import math
import pickle
import time

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn import metrics

import cvicore
from cvicore.cli import main
from cvicore.indices.formulas import parse_formula
from cvicore.metrics import scorer
from cvicore.resources import EXAMPLES

DIGITS = str(EXAMPLES["digits"].path)
JACCARD = "k11 / (k11 + k10 + k01)"


def _jaccard_of_table(counts):
    def pairs(sizes):
        return (sizes * (sizes - 1) / 2).sum()

    return pairs(counts) / (pairs(counts.sum(0)) + pairs(counts.sum(1)) - pairs(counts))


def _jaccard_of_labels(labels_true, labels_pred):
    return _jaccard_of_table(metrics.cluster.contingency_matrix(labels_true, labels_pred))


FORMS = {
    "formula": {"pairs": JACCARD},
    "pairs": {"pairs": lambda k11, k10, k01, k00: k11 / (k11 + k10 + k01)},
    "table": {"table": _jaccard_of_table},
    "labels": {"labels": _jaccard_of_labels},
}


def _labels(n=300, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(4, size=n)
    moved = {name: rng.random(n) < share for name, share in (("good", 0.1), ("poor", 0.5))}
    return {"truth": truth} | {
        name: np.where(at, rng.integers(6, size=n), truth) for name, at in moved.items()
    }


@pytest.mark.parametrize("form", FORMS)
def test_each_form_scores_decides_and_gets_an_interval_and_a_chance_level(form):
    mine, labels = cvicore.define_index("mine", **FORMS[form]), _labels()
    (_, k01), (k10, k11) = metrics.pair_confusion_matrix(labels["truth"], labels["good"])
    expected = k11 / (k11 + k10 + k01)
    assert cvicore.score(labels["truth"], labels["good"], [mine, "ARI"])["mine"] == pytest.approx(expected)
    assert cvicore.metric(mine)(labels["truth"], labels["good"]) == pytest.approx(expected)

    saved, twin = (json.loads(cvicore.compare(labels, index=index).to_json()) for index in (mine, "jaccard"))
    assert (saved["decided_by"], saved["recommended"]) == ("mine", "good")
    ours, theirs = saved["candidates"]["good"], twin["candidates"]["good"]
    assert ours["intervals"]["mine"] == pytest.approx(theirs["intervals"]["jaccard"], abs=0.01)
    assert ours["chance"]["mine"] == pytest.approx(theirs["chance"]["jaccard"], abs=0.005)


def test_a_distance_ranks_the_smallest_first():
    gap = cvicore.define_index("gap", pairs="(k10 + k01) / M", larger_is_better=False)
    assert cvicore.compare(_labels(), index=gap).recommended == "good"


def test_curves_and_estimates_equal_those_of_the_twin():
    mine, labels = cvicore.define_index("mine", pairs=JACCARD), _labels(2000)
    curves = (cvicore.expected_curve(index, [0.7, 0.2, 0.1], [2, 5, 9]) for index in (mine, "JI"))
    np.testing.assert_allclose(*curves)
    assert cvicore.predict_bias(mine, [0.7, 0.3]) == cvicore.predict_bias("JI", [0.7, 0.3])
    sample = cvicore.sample_pairs(labels["good"], 400, rng=0)
    answers = labels["truth"][sample.first] == labels["truth"][sample.second]
    found = cvicore.estimate_from_pairs(sample, answers, labels["good"], [mine, "JI"])
    assert found["mine"].value == pytest.approx(found["jaccard"].value)
    assert found["mine"].low == pytest.approx(found["jaccard"].low, abs=1e-3)


def test_saved_results_open_without_the_definition():
    mine = cvicore.define_index("mine", labels=_jaccard_of_labels)
    report = cvicore.compare(_labels(), index=mine)
    opened = cvicore.Report.from_json(report.to_json())
    assert opened == report and opened.scores["mine"].equals(report.scores["mine"])
    assert "mine" in opened.to_html() and "mine" in opened.to_latex()

    study = cvicore.study({f"set {seed}": _labels(seed=seed) for seed in range(3)}, index=mine)
    again = cvicore.Study.from_json(study.to_json())
    assert again.recommended == "good" and str(again) == str(study) and "mine" in again.to_html()


def test_nothing_is_registered():
    cvicore.score([0, 0, 1], [0, 1, 1], cvicore.define_index("mine", pairs=JACCARD))
    with pytest.raises(cvicore.InputError, match="no index 'mine'"):
        cvicore.score([0, 0, 1], [0, 1, 1], "mine")


def test_a_metric_goes_to_other_processes():
    for index in ("ARI", cvicore.define_index("mine", pairs=JACCARD)):
        metric = cvicore.metric(index)
        assert pickle.loads(pickle.dumps(metric))([0, 0, 1, 1], [0, 0, 0, 1]) == metric(
            [0, 0, 1, 1], [0, 0, 0, 1]
        )


def test_a_formula_on_the_command_line_decides_and_gates():
    arguments = ["compare", DIGITS, "--index", f"mine={JACCARD}", "--format", "json", "--require"]
    passed = CliRunner().invoke(main, [*arguments, "mine>=0.5"])
    saved = json.loads(passed.stdout)
    scores = saved["candidates"][saved["recommended"]]["scores"]
    assert passed.exit_code == 0 and saved["decided_by"] == "mine"
    assert scores["mine"] == pytest.approx(scores["jaccard"])
    assert CliRunner().invoke(main, [*arguments, "mine>=0.99"]).exit_code == 1


def _random_formula(rng, depth):
    if not depth:
        return str(rng.choice(["k11", "k10", "k01", "k00", "M", "2", "0.5"]))
    left, right = _random_formula(rng, depth - 1), _random_formula(rng, int(rng.integers(depth)))
    shapes = [
        "{} + {}",
        "{} - {}",
        "{} * {}",
        "{} / ({} + 0.123)",
        "-{} + {}",
        "({}) ** 2 * {}",
        "max({}, {})",
    ]
    return str(rng.choice([*shapes, "sqrt(abs({})) - ({})"])).format(left, right)


def test_formulas_follow_pythons_order_of_operations():
    rng, counts = np.random.default_rng(0), cvicore.contingency.PairCounts(7, 3, 5, 11)
    names = counts._asdict() | {"M": 26, "sqrt": math.sqrt}
    for _ in range(300):
        text = _random_formula(rng, 3)
        assert parse_formula(text)(counts) == pytest.approx(eval(text, names), abs=1e-9), text


@pytest.mark.parametrize(
    ("formula", "place"),
    [
        ("__import__('os').system('true')", 1),
        ("k11.real", 4),
        ("k11 / (k11 + k12)", 14),
        ("k11 k00", 5),
        ("(k11 + k00", 11),
        ("k11)", 4),
        ("k11 ** 9 ** 9 ** 9", 13),
        ("2 ^ k11", 5),
        ("1e999 * k11", 1),
        ("sqrt(k11, k00)", 9),
        ("(" * 100 + "k11" + ")" * 100, 31),
        ("k11 + " * 100_000, 501),
        ("", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_formula_is_refused_at_its_place(formula, place):
    with pytest.raises(cvicore.InputError, match=f"at character {place}:"):
        cvicore.define_index("mine", pairs=formula)


@pytest.mark.parametrize("form", ["pairs", "table", "labels"])
@pytest.mark.parametrize(
    "function", [lambda *_: 1 / 0, lambda *_: None, lambda *_: "0.5", lambda *_: [1, 2], lambda *_: 10**400]
)
def test_a_function_that_fails_is_named(form, function):
    with pytest.raises(cvicore.InputError, match="“broken”"):
        cvicore.compare(_labels(), index=cvicore.define_index("broken", **{form: function}))


@pytest.mark.parametrize("name", ["ARI", "rand", "", "<b>", "1st", "clusters"])
def test_a_name_must_be_free_and_plain(name):
    with pytest.raises(cvicore.InputError):
        cvicore.define_index(name, pairs=JACCARD)


def test_a_slow_function_is_called_less_and_the_result_says_so(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    def slow(counts):
        clock[0] += 0.5
        return _jaccard_of_table(counts)

    report = cvicore.compare(_labels(), index=cvicore.define_index("slow", table=slow))
    report.to_json()
    assert report.recommended == "good"
    assert "cut-for-time" in [note.code for note in report.words.notes]
    assert clock[0] < 60


@pytest.mark.parametrize("seed", range(5))
def test_adjusted_rand_is_ari_and_adjusted_nmi_is_ami(seed):
    labels = _labels(120, seed)
    both = labels["truth"], labels["poor"]
    rand = cvicore.define_index("ri", pairs="(k11 + k00) / (k11 + k10 + k01 + k00)")
    nmi = cvicore.define_index("nmi2", labels=metrics.normalized_mutual_info_score)
    scores = cvicore.score(*both, [cvicore.adjusted(each) for each in (rand, nmi, "RI", "NMI")])
    ari, ami = metrics.adjusted_rand_score(*both), metrics.adjusted_mutual_info_score(*both)
    assert [scores["adjusted_ri"], scores["adjusted_rand"]] == pytest.approx([ari, ari])
    assert scores["adjusted_normalized_mutual_info"] == pytest.approx(ami)
    assert scores["adjusted_nmi2"] == pytest.approx(ami, abs=0.01)


@pytest.mark.parametrize("key", ["jaccard", "purity", "variation_of_information", "russel_rao"])
def test_an_adjusted_index_scores_0_by_chance_and_1_when_perfect(key):
    index, labels, rng = cvicore.adjusted(key), _labels(60), np.random.default_rng(1)
    metric = cvicore.metric(index)
    assert index.key == f"adjusted_{key}"
    assert metric(labels["truth"], labels["truth"]) == pytest.approx(1)
    shuffled = [metric(labels["truth"], rng.permutation(labels["poor"])) for _ in range(300)]
    assert np.mean(shuffled) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("key", ["jaccard", "purity", "MI", "FM"])
def test_on_few_objects_an_adjusted_index_takes_the_mean_of_all_shuffles(key):
    truth, found, plain = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 1], cvicore.metric(key)
    chance = np.mean([plain(truth, each) for each in set(itertools.permutations(found))])
    expected = (plain(truth, found) - chance) / (plain(truth, truth) - chance)
    assert cvicore.metric(cvicore.adjusted(key))(truth, found) == pytest.approx(expected)


def test_adjusted_mi_stands_beside_ami():
    report = cvicore.compare(_labels(), index=cvicore.adjusted("MI"))
    scores = json.loads(report.to_json())["candidates"]["poor"]["scores"]
    ami = metrics.adjusted_mutual_info_score
    both = _labels()["truth"], _labels()["poor"]
    assert scores["adjusted_mutual_info"] == pytest.approx(ami(*both))
    # The truth has the smaller entropy here, and that is the MI of a perfect match.
    assert scores["adjusted_MI"] == pytest.approx(ami(*both, average_method="min"))


@pytest.mark.parametrize(("chance", "ari"), [("same_count", 0.493646079), ("any_partition", 0.447025041)])
def test_an_adjusted_index_follows_the_model_of_chance_or_refuses_it(chance, ari):
    both = list("aaaaabbbbccc"), list("000011112233")
    for name in ("ri=(k11 + k00) / M", "mirkin", "ARI"):
        (score,) = cvicore.score(*both, cvicore.adjusted(name), chance=chance).values()
        assert score == pytest.approx(ari)  # CluSim's value

    for name, twin in (("NMI", "adjusted_mutual_info"), ("hubert", "adjusted_rand")):
        index = cvicore.adjusted(name)
        ours = json.loads(cvicore.compare(_labels(), index=index, chance=chance).to_json())["candidates"][
            "poor"
        ]
        assert ours["scores"][index.key] == pytest.approx(ours["scores"][twin])
        assert ours["intervals"][index.key] == pytest.approx(ours["intervals"][twin], abs=0.01)
        assert ours["chance"][index.key] == pytest.approx(0, abs=1e-9)

    for name in ("FM", "jaccard", "purity"):
        with pytest.raises(cvicore.InputError, match="shuffle"):
            cvicore.score(*both, cvicore.adjusted(name), chance=chance)
        with pytest.raises(cvicore.InputError, match="shuffle"):
            cvicore.compare(_labels(), index=cvicore.adjusted(name), chance=chance)


@pytest.mark.parametrize("index", ["ARI", "omega", cvicore.adjusted("jaccard")], ids=["ARI", "omega", "own"])
def test_adjusting_twice_changes_nothing(index):
    both = list("aaaaabbbbccc"), list("000011112233")
    assert cvicore.metric(cvicore.adjusted(index))(*both) == cvicore.metric(index)(*both)


def test_every_index_and_its_adjusted_form_go_to_other_processes():
    both = list("aaabbb"), list("xxyyzz")
    for index in cvicore.indices.PARTITION_INDICES.values():
        for each in (index, cvicore.adjusted(index)):
            again = pickle.loads(pickle.dumps(each))
            np.testing.assert_equal(cvicore.metric(again)(*both), cvicore.metric(each)(*both))
    assert pickle.loads(pickle.dumps(scorer(cvicore.adjusted("FM"))))


def test_arguments_go_by_their_names_in_whatever_order_they_stand():
    both = list("aaabbb"), list("xxyyzz")
    recall = cvicore.define_index("mine", pairs=lambda k00, k01, k10, k11: k11 / (k11 + k10))
    assert cvicore.score(*both, recall)["mine"] == pytest.approx(2 / 6)
    swapped = cvicore.define_index(
        "mine", labels=lambda labels_pred, labels_true: metrics.homogeneity_score(labels_true, labels_pred)
    )
    assert cvicore.score(*both, swapped)["mine"] == pytest.approx(metrics.homogeneity_score(*both))


@pytest.mark.parametrize("definition", [{"labels": metrics.accuracy_score}, {"table": np.trace}])
def test_a_classifiers_score_is_refused(definition):
    with pytest.raises(cvicore.InputError, match="renumbered"):
        cvicore.define_index("mine", **definition)


@pytest.mark.parametrize(
    ("formula", "larger_is_better"), [("(k10 + k01) / M", True), ("k11 / (M - k00)", False)]
)
def test_an_index_that_ranks_backwards_cannot_decide(formula, larger_is_better):
    backwards = cvicore.define_index("mine", pairs=formula, larger_is_better=larger_is_better)
    for judge in (cvicore.compare, cvicore.study):
        with pytest.raises(cvicore.InputError, match=f"larger_is_better={not larger_is_better}"):
            judge(_labels(), index=backwards)
    assert "wrong-way" in [each.code for each in cvicore.audit(backwards).findings if each.warning]

    mended = cvicore.define_index("mine", pairs=formula, larger_is_better=not larger_is_better)
    assert cvicore.compare(_labels(), index=mended).recommended == cvicore.compare(_labels()).recommended
    assert "wrong-way" not in [each.code for each in cvicore.audit(mended).findings]


def test_a_list_of_indices_is_not_split_within_a_formula():
    arguments = [
        "study",
        DIGITS,
        "--indices",
        "low=min(k11, max(k10, k01))/M,ARI",
        "--format",
        "csv",
    ]
    outcome = CliRunner().invoke(main, arguments)
    assert outcome.exit_code == 0, outcome.output
    assert {row["index"] for row in csv.DictReader(outcome.stdout.splitlines())} >= {"low", "adjusted_rand"}
