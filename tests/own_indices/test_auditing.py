"""Audits against the values that the bias paper and algebra give."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn import metrics

import cvicore
from cvicore.cli import main

GPS = "gps=sqrt(k11 / (k11 + k01) * k00 / (k00 + k01))"
_DETERMINANT = "(k11*k00 - k10*k01)"
_TOGETHER = "((k11+k10) * (k11+k01))"
_MARGINS = f"({_TOGETHER} * (k00+k10) * (k00+k01))"
FORMULAS = {
    "rand": "(k11 + k00) / (k11 + k10 + k01 + k00)",
    "jaccard": "k11 / (k11 + k10 + k01)",
    "adjusted_rand": f"2*{_DETERMINANT} / ((k11+k10)*(k10+k00) + (k11+k01)*(k01+k00))",
    "mirkin": "2 * (k10 + k01)",
    "adapted_rand_error": "(k10 + k01) / (2*k11 + k10 + k01)",
    "hubert": "(k11 + k00 - k10 - k01) / M",
    "wallace_1": "k11 / (k11 + k10)",
    "wallace_2": "k11 / (k11 + k01)",
    "fowlkes_mallows": f"k11 / sqrt{_TOGETHER}",
    "minkowski": "sqrt((k10 + k01) / (k11 + k10))",
    "hubert_gamma": f"{_DETERMINANT} / sqrt{_MARGINS}",
    "yule": f"{_DETERMINANT} / (k11*k10 + k01*k00)",
    "dice": "2*k11 / (2*k11 + k10 + k01)",
    "kulczynski": "(k11 / (k11 + k10) + k11 / (k11 + k01)) / 2",
    "mcconnaughey": f"(k11^2 - k10*k01) / {_TOGETHER}",
    "peirce": f"{_DETERMINANT} / ((k11 + k01) * (k10 + k00))",
    "sokal_sneath_1": "(k11/(k11+k10) + k11/(k11+k01) + k00/(k10+k00) + k00/(k01+k00)) / 4",
    "baulieu_1": "(M * (k11 + k00) + (k10 - k01)^2) / M^2",
    "russel_rao": "k11 / M",
    "fager_mcgowan": f"k11 / sqrt{_TOGETHER} - 1 / (2 * sqrt(k11 + k10))",
    "pearson": f"{_DETERMINANT} / {_MARGINS}",
    "baulieu_2": f"{_DETERMINANT} / M^2",
    "sokal_sneath_2": "k11 / (k11 + 2 * (k10 + k01))",
    "sokal_sneath_3": f"k11 * k00 / sqrt{_MARGINS}",
    "gower_legendre": "(k11 + k00) / (k11 + k00 + (k10 + k01) / 2)",
    "rogers_tanimoto": "(k11 + k00) / (k11 + k00 + 2 * (k10 + k01))",
    "goodman_kruskal": f"{_DETERMINANT} / (k11*k00 + k10*k01)",
}
TYPED = [cvicore.INDICES[key] for key in FORMULAS]
audit = cache(cvicore.audit)


def _scores(found):
    return [score for curve in found.numbers.curves for score in curve.scores]


def _assert_twins(typed, twin):
    assert twin.index.key in typed.equals
    assert typed.ground_truth_bias == twin.ground_truth_bias and typed.properties == twin.properties
    assert _scores(typed) == pytest.approx(_scores(twin), abs=1e-9)
    assert typed.numbers.forgives == twin.numbers.forgives
    assert typed.numbers.real_runs.correlations == pytest.approx(
        twin.numbers.real_runs.correlations, abs=0.01
    )
    for r in (2, 3, 5, 20):
        assert typed.flip_points(r) == pytest.approx(twin.flip_points(r), abs=1e-6)
    assert typed.verdict.replace("mine", twin.index.symbol) == twin.verdict


@pytest.mark.parametrize(
    "index",
    [pytest.param(each, id=each.key, marks=[pytest.mark.slow] * (at > 3)) for at, each in enumerate(TYPED)],
)
def test_a_pair_index_typed_as_a_formula_gets_the_audit_of_its_twin(index):
    typed = cvicore.define_index("mine", pairs=FORMULAS[index.key], larger_is_better=index.larger_is_better)
    _assert_twins(audit(typed), audit(index.key))


def test_the_correlation_distance_as_a_function_gets_the_audit_of_its_twin():
    def distance(k11, k10, k01, k00):
        margins = (k11 + k10) * (k11 + k01) * (k00 + k10) * (k00 + k01)
        return np.arccos(np.clip((k11 * k00 - k10 * k01) / np.sqrt(margins), -1, 1)) / np.pi

    typed = cvicore.define_index("mine", pairs=distance, larger_is_better=False)
    _assert_twins(audit(typed), audit("correlation_distance"))


def test_rand_has_both_biases_and_flips_at_the_papers_threshold():
    rand = audit("rand")
    assert rand.ground_truth_bias == {"GT1", "GT2"}
    assert rand.flip_points(4) == [pytest.approx(0.683013, abs=1e-6)]
    for r in (3, 6, 33):
        assert rand.flip_points(r) == [
            pytest.approx((2 + (2 * (r - 1) * (r - 2)) ** 0.5) / (2 * r), abs=1e-6)
        ]
    assert {"mirkin", "hubert", "gower_legendre", "rogers_tanimoto"} <= set(rand.ranks_like)
    assert rand.properties == {"symmetry": True, "baseline": False, "monotonicity": True, "triangle": True}


def test_jaccard_never_flips():
    assert audit("jaccard").ground_truth_bias == set() and audit("jaccard").flip_points(4) == []


def test_gps_always_favours_more_clusters_and_is_new():
    gps = audit(GPS)
    for curve in gps.numbers.curves:
        q = curve.first_share**2 + (1 - curve.first_share) ** 2 / (curve.classes - 1)
        assert curve.scores == pytest.approx(np.sqrt(q * (1 - 1 / np.array(curve.clusters))), abs=1e-3)
    assert gps.verdict.startswith("gps favours more clusters on every truth tried, and never flips.")
    assert not gps.properties["symmetry"] and gps.numbers.adjusted_is_neutral
    assert gps.equals == gps.ranks_like == []
    fewer, _, more = gps.numbers.real_runs.picks["gps"]
    assert more > gps.numbers.real_runs.picks["adjusted_rand"][2] and not fewer


@pytest.mark.parametrize(
    ("together", "apart", "kinds"), [(10, 1, {"GT1", "GT2"}), (30, 1, {"GT1", "GT2"}), (1, 60, {"GT2"})]
)
def test_a_weighted_rand_has_the_biases_that_its_flips_show(together, apart, kinds):
    found = audit(f"({together} * k11 + {apart} * k00) / M")
    assert found.ground_truth_bias == kinds and found.numbers.behaviour.always is None
    # Its curve is flat where the share q of true pairs is apart / (together + apart).
    q, r = apart / (together + apart), 50
    roots = np.roots([r, -2, 1 - q * (r - 1)])
    assert found.flip_points(r) == pytest.approx(sorted(roots[(roots > 0) & (roots < 1)]), abs=1e-6)


def test_an_index_that_leans_back_only_on_equal_classes_flips_on_each_side_of_them():
    rmi = audit("RMI")
    assert "GT2" in rmi.ground_truth_bias
    for r in (4, 5):
        below, above = rmi.flip_points(r)
        assert below < 1 / r < above
        for p1, side in ((below - 0.02, "NCdec"), (1 / r, "NCinc"), (above + 0.02, "NCdec")):
            shares = [p1] + [(1 - p1) / (r - 1)] * (r - 1)
            assert cvicore.predict_bias("RMI", shares, clusters=[2, 3 * r], rng=1) == side


def test_purity_can_lose_its_preference_but_never_favours_fewer_clusters():
    purity = audit("purity")
    assert purity.ground_truth_bias == {"GT2"} and purity.flip_points(5) == []
    assert purity.numbers.behaviour.leans == {"NCinc"} and "fewer" not in purity.verdict


@pytest.mark.parametrize("key", ["jaccard", "purity"])
def test_an_adjusted_index_is_not_charged_with_the_noise_of_its_shuffles(key):
    index = cvicore.adjusted(key)
    found = cvicore.audit(index)
    assert found.ground_truth_bias == set() and found.numbers.behaviour.always == "NCneu"
    assert found.flip_points(6) == [] and not found.numbers.cuts
    assert found.properties["baseline"] and found.properties["symmetry"] == (key == "jaccard")
    assert cvicore.predict_bias(index, [0.6, 0.2, 0.2]) == "NCneu"


def test_an_adjusted_function_is_known_for_what_it_equals():
    def rand(counts):
        sizes = counts, counts.sum(0), counts.sum(1), counts.sum()
        both, clusters, classes, total = (np.sum(each * (each - 1)) for each in sizes)
        return 1 - (classes + clusters - 2 * both) / total

    found = cvicore.audit(cvicore.adjusted(cvicore.define_index("mine", table=rand)))
    assert found.equals == ["adjusted_rand"] or "likeness" in found.numbers.cuts


@pytest.mark.parametrize(
    ("clip", "key"),
    [
        ("max(-0.1, {})", "adjusted_rand"),
        ("max(0.05, {})", "jaccard"),
        ("max(0.001, {})", "jaccard"),
        ("min(0.99, {})", "rand"),
        ("min(0.9999, {})", "rand"),
        ("max(0.2, {})", "rand"),
    ],
)
def test_a_clipped_index_is_no_twin(clip, key):
    found = audit(clip.format(FORMULAS[key]))
    assert found.equals == found.ranks_like == []


@pytest.mark.slow
def test_scikit_learns_nmi_gets_the_curves_of_ours():
    typed = audit(cvicore.define_index("mine", labels=metrics.normalized_mutual_info_score))
    assert "normalized_mutual_info" in typed.equals or "likeness" in typed.numbers.cuts
    assert typed.ground_truth_bias == audit("NMI").ground_truth_bias == set()
    assert typed.properties["symmetry"] and not typed.properties["baseline"]
    for curve in typed.numbers.curves:
        shares = [curve.first_share] + [(1 - curve.first_share) / (curve.classes - 1)] * (curve.classes - 1)
        ours = cvicore.simulate_curve("NMI", shares, curve.clusters, n=typed.numbers.n, rng=0).mean
        assert np.mean(curve.scores) == pytest.approx(ours.mean(), rel=0.3)
    assert typed.numbers.real_runs.correlations["adjusted_mutual_info"] > 0.9


@pytest.mark.parametrize("formula", ["1 + 0 * k11", "k11 / (k10 - k10)", "log(-k11)", "exp(k00)", "-k11"])
def test_a_senseless_formula_still_gets_a_whole_audit(formula):
    found = cvicore.audit(formula)
    assert str(cvicore.Audit.from_json(found.to_json())) == str(found)
    assert found.verdict in found.to_html().replace("&#39;", "'")
    assert "nan" not in found.verdict.lower()


def test_every_export():
    gps = audit(GPS)
    assert r"\toprule" in gps.to_latex() and gps.to_csv().startswith("index,classes,")
    assert [len(gps.figure(name).data) for name in ("balanced", "skewed")] == [5, 9]
    assert gps.figure("flips").data


def test_format_1_opens_whole():
    path = Path(__file__).with_name("audit-1.json")
    opened = cvicore.Audit.from_json(path.read_text("utf-8"))
    assert opened.ground_truth_bias == {"GT1", "GT2"}
    assert opened.flip_points(4) == [pytest.approx(0.683013, abs=1e-6)]
    assert opened.equals == ["rand"] and not opened.properties["baseline"]
    assert json.loads(opened.to_json()) == json.loads(path.read_text("utf-8"))
    assert opened.verdict in opened.to_html()


def test_the_command(tmp_path):
    saved = CliRunner().invoke(main, ["audit", GPS, "-o", str(tmp_path / "gps.json")])
    assert saved.exit_code == 0, saved.output
    printed = CliRunner().invoke(main, ["audit", str(tmp_path / "gps.json")])
    assert "gps favours more clusters" in printed.stdout
    refused = CliRunner().invoke(main, ["audit", "k11 / k12"])
    assert refused.exit_code == 2 and "at character 7" in refused.stderr
