"""The table of properties, against a search by plain loops, scikit-learn and published results."""

import math
from itertools import combinations, permutations, product

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx
from sklearn.metrics import adjusted_mutual_info_score

from cvicore import INDICES, score
from cvicore.bias.all_partitions import all_partitions
from cvicore.bias.properties import counterexamples
from cvicore.indices import PARTITION_INDICES, get_index
from tests.core.test_index_values import small_partitions
from tests.visiting import reload

FOUR = ("symmetry", "baseline", "monotonicity", "triangle")


def failures(name):
    return {*counterexamples(get_index(name), FOUR)}


def value(index, truth, candidate):
    return score([*truth], [*candidate], index.key)[index.key]


def joined(labels):
    return {(i, j) for i, j in combinations(range(len(labels)), 2) if labels[i] == labels[j]}


def is_repair(truth, before, after):
    true, old, new = map(joined, (truth, before, after))
    one_step = abs(len({*before}) - len({*after})) == 1 and (old < new or new < old)
    return one_step and new - old <= true and not (old - new) & true


def test_the_results_of_gosgens_tikhonov_and_prokhorenkova():
    assert failures("hubert_gamma") == failures("sokal_sneath_1") == {"triangle"}
    assert failures("correlation_distance") == {"baseline"}


@pytest.mark.parametrize("name", ["mirkin", "VI", "van_dongen", "JI", "NMI-max", "accuracy"])
def test_known_metrics_have_no_shortcut(name):
    assert not {"symmetry", "triangle"} & failures(name)


@pytest.mark.parametrize(("n", "bell"), [(3, 5), (5, 52), (7, 877)])
def test_every_partition_is_there_once(n, bell):
    assert len({frozenset(joined(each)) for each in all_partitions(n).labels}) == bell - 2
    assert len(all_partitions(n).labels) == bell - 2


def test_the_matrix_of_scores_equals_scoring_each_pair():
    world, index = all_partitions(7), INDICES["f_measure"]
    scores = world.scores(index)
    for a, b in np.random.default_rng(0).integers(len(scores), size=(150, 2)):
        assert scores[a, b] == approx(value(index, world.labels[a], world.labels[b]))


def test_plain_loops_over_four_objects_find_the_same_failures():
    every = small_partitions(4)[1:-1]
    scores = {(a, b): score(a, b) for a, b in product(every, repeat=2)}
    repairs = [each for each in product(every, repeat=3) if is_repair(*each)]
    for key, index in PARTITION_INDICES.items():
        s = {pair: own[key] if math.isfinite(own[key]) else math.nan for pair, own in scores.items()}
        shapes = {b: sorted(np.bincount(b)) for b in every}
        means = [np.mean([s[a, c] for c in every if shapes[c] == shapes[b]]) for a, b in s]
        far = {pair: index.sign * ((index.best or 0) - each) for pair, each in s.items()}
        fails = {
            "symmetry": any(abs(s[a, b] - s[b, a]) > 1e-6 for a, b in s),
            "baseline": any(abs(x - y) > 1e-6 for x, y in combinations({*means}, 2)),
            "monotonicity": any(index.sign * (s[a, new] - s[a, old]) < 1e-7 for a, old, new in repairs),
            "triangle": index.best is not None
            and any(far[a, c] > far[a, b] + far[b, c] + 1e-6 for a, b, c in product(every, repeat=3)),
        }
        found = counterexamples(index, FOUR)
        small = {name for name, case in found.items() if len(case[0].arrangement.classes) <= 4}
        assert small == {name for name in FOUR if fails[name]}, key


@pytest.mark.parametrize("index", PARTITION_INDICES.values(), ids=PARTITION_INDICES)
def test_each_counterexample_shows_what_it_claims(index):
    for name, case in counterexamples(index).items():
        values, arrangements = [step.value for step in case], [step.arrangement for step in case]
        if name in ("baseline", "more", "fewer"):
            scored = [
                np.mean([value(index, classes, each) for each in {*permutations(clusters)}])
                for classes, clusters in arrangements
            ]
        else:
            scored = [value(index, *each) for each in arrangements]
        if name == "triangle":
            scored = [abs(index.best - each) for each in scored]
            assert scored[2] > scored[0] + scored[1]
        elif name == "monotonicity":
            assert is_repair(*arrangements[0], arrangements[1].clusters)
            assert index.sign * (scored[1] - scored[0]) < 1e-7
        elif name in ("more", "fewer"):
            assert len({*arrangements[0].clusters}) < len({*arrangements[1].clusters})
            assert (index.sign * (scored[1] - scored[0]) > 0) == (name == "more")
        else:
            assert scored[0] != approx(scored[1])
        assert values == approx(scored, abs=1e-9), name


def test_scikit_learn_agrees_that_a_repair_can_lower_ami():
    before, after = counterexamples(get_index("AMI"))["monotonicity"]
    scores = [adjusted_mutual_info_score(*map(list, step.arrangement)) for step in (before, after)]
    assert scores == approx([before.value, after.value]) and scores[1] < scores[0] - 0.005


def test_a_failure_opens_its_counterexample_in_a_browser(visit):
    page = visit("/indices?view=properties&search=AMI")
    row = page.get_by_role("row", name="Adjusted mutual information (AMI)")
    expect(row.get_by_role("cell").first).to_have_text("none found up to n = 7")
    row.get_by_role("link", name="fails at n = 6").click()
    expect(page.get_by_text("Monotonicity fails for")).to_contain_text("−0.184 before it and −0.190 after")
    expect(page.locator(".cvi-verdict")).to_contain_text("(AMI) is −0.184")
    page.get_by_role("button", name="After the repair").click()
    expect(page.locator(".cvi-verdict")).to_contain_text("(AMI) is −0.190")
    page.wait_for_url("**clusters=010002*")
    reload(page)
    page.get_by_role("button", name="Match the truth").click()
    expect(page.locator(".cvi-verdict")).to_contain_text("(AMI) is 1.000")
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".cvi-verdict")).not_to_contain_text("AMI")


def test_starting_again_returns_to_an_open_counterexample_in_a_browser(visit):
    page = visit("/pairs?classes=aabcde&clusters=012345&index=AMI&property=monotonicity")
    page.get_by_role("button", name="Start again").click()
    expect(page.locator(".cvi-verdict")).to_contain_text("(AMI) is −0.184")
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".cvi-verdict")).not_to_contain_text("AMI")
    page.get_by_role("button", name="Start again").click()
    expect(page.locator(".cvi-object")).to_have_count(20)


def test_a_linked_arrangement_solves_no_challenge_in_a_browser(visit):
    worse_than_luck = "/pairs?classes=aabb&clusters=0101"
    expect(visit(worse_than_luck).locator(".cvi-solved")).to_have_count(1)
    page = visit(f"{worse_than_luck}&index=ARI")
    expect(page.locator(".cvi-verdict")).to_contain_text("and ARI −0.500")
    expect(page.locator(".cvi-solved")).to_have_count(0)


def test_a_filter_by_lean_names_its_truth_where_no_slider_does_in_a_browser(visit):
    page = visit("/indices?view=properties&lean=NCdec&family=pair_counting&p1=0.8&r=4")
    expect(page.get_by_text("The preference is that on")).to_contain_text(
        "4 classes, of which the largest holds 80%"
    )
