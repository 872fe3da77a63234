"""A lead is no surer than the donors behind it."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from cvicore import Study, compare, study
from harness.mistakes import redrawn
from tests.report.helpers import finding, mentions, section, warns


def ari(table, name):
    return adjusted_rand_score(table["truth"], table[name])


def cells(donor, rates, seed=0):
    """`rates` has each candidate's share of redrawn labels, by donor."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(5, size=len(donor))
    runs = {name: redrawn(truth, np.array(by_donor)[donor], rng) for name, by_donor in rates.items()}
    return pd.DataFrame({"truth": truth, "donor": np.char.add("D", donor.astype(str)), **runs})


def test_uneven_donors_have_kishs_degrees_of_freedom():
    sizes = np.array([1500, 1200, 100, 100, 50, 50])
    table = cells(np.arange(6).repeat(sizes), {"a": [0.1, 0.2, 0.3, 0.1, 0.2, 0.3], "b": [0.35] * 6})
    rest = [table[table["donor"] != donor] for donor in table["donor"].unique()]
    error = np.sqrt(5 * np.var([ari(each, "a") - ari(each, "b") for each in rest]))
    lead = compare(table).lead
    freedom = sizes.sum() ** 2 / (sizes**2).sum() - 1
    assert lead.high - lead.difference == approx(stats.t.ppf(0.975, freedom) * error)


@pytest.mark.parametrize("unassigned", ["cluster", "singletons", "drop"])
def test_leaving_out_a_donor_equals_scoring_the_rest(unassigned):
    table = cells(np.arange(900) % 3, {"a": [0.1, 0.3, 0.5]})
    table["a"] = table["a"].mask(table.index % 7 == 0, -1).mask(table.index % 11 == 0)
    rest = [table[table["donor"] != donor] for donor in table["donor"].unique()]
    scores = [compare(each, unassigned=unassigned).scores.loc["a", "adjusted_rand"] for each in rest]
    mine = compare(table, unassigned=unassigned).candidates["a"]
    half = stats.t.ppf(0.975, 2) * np.sqrt(2 * np.var(scores))
    assert mine.intervals["adjusted_rand"].low == approx(mine.scores["adjusted_rand"] - half)


SAMPLES = np.arange(4800) % 24
NESTED = cells(SAMPLES // 4, {"a": [0.1] * 5 + [0.45], "b": [0.4] * 6}).assign(sample=SAMPLES)


@pytest.mark.parametrize("form", ["by", "by, named", "a file each", "long"])
def test_samples_of_one_donor_count_once(form):
    if form == "a file each":
        result = study({f"s{at}": part.drop(columns="sample") for at, part in NESTED.groupby("sample")})
    elif form == "long":
        long = NESTED.rename(columns={"sample": "dataset"}).rename_axis("id").reset_index()
        result = study(long.melt(["id", "dataset", "donor", "truth"], ["a", "b"], "method", "cluster"))
    else:
        result = study(NESTED, by="sample", groups="donor" if form == "by, named" else None)
    gaps = pd.Series(
        {key: ari(part, "a") - ari(part, "b") for key, part in NESTED.groupby(["donor", "sample"])}
    )
    by_donor = gaps.groupby(level=0).mean()
    assert result.standings[0].p_values[0][1] == approx(stats.wilcoxon(by_donor).pvalue)
    assert (result.outcome, result.recommended, result.groups.only_here) == ("close", "a", ["b"])
    assert mentions(result.verdict, 6, "donor")
    assert result.groups.leads == approx(by_donor.to_dict())
    opened = Study.from_json(result.to_json())
    assert (opened.verdict, opened.groups) == (result.verdict, result.groups)
    (tests,) = section(opened, "Is the lead real?").tables()
    assert mentions(tests.caption, 6, "donor") and mentions(opened.words.reading, "donor")
    assert opened.figure("groups") == result.figure("groups")


def test_without_the_donors_those_samples_would_look_clear():
    assert study(NESTED, by="sample", groups=False).contenders == ["a"]


def test_samples_of_a_single_donor_say_so():
    result = study(NESTED.assign(donor="D0"), by="sample", groups="donor")
    assert (result.outcome, result.groups) == ("clear", None)
    assert mentions(result.verdict, "donor") and warns(result, "one-group", "donor")


def test_a_truth_that_labels_one_donor_says_nothing_of_new_ones():
    table = cells(np.arange(4000) % 8, {"a": [0.1] * 8, "b": [0.5] * 8})
    report = compare(
        table.assign(second=table["truth"].where(table["donor"] == "D0")), truth=["truth", "second"]
    )
    assert not mentions(report.verdict, "donor") and warns(report, "one-group", "second", "donor")


def test_data_sets_that_draw_on_the_same_donors_say_so():
    table = cells(np.arange(6000) % 3, {"a": [0.1, 0.2, 0.5], "b": [0.4, 0.4, 0.2]})
    table["tissue"] = np.arange(6000) // 600
    result = study(table, by="tissue")
    assert (result.contenders, study(table, by="tissue", groups=False).contenders) == (["a", "b"], ["a"])
    assert "share groups of “donor”" in result.qualifiers


def test_the_coarser_of_two_nested_kinds_counts():
    table = NESTED.rename(columns={"donor": "batch"})
    assert (compare(table).groups.column, compare(table, groups="sample").groups.column) == (
        "batch",
        "sample",
    )
    slips = table.assign(batch=table["batch"].mask(table.index == 0).mask(table.index % 97 == 5, "D0"))
    assert compare(slips).groups.column == "batch"
    assert compare(table.assign(batch=table.index // 1000)).groups.column == "sample"


@pytest.mark.parametrize(
    ("holders", "rest_differs", "is_clear"), [(2, False, False), (8, False, True), (2, True, True)]
)
def test_a_lead_on_a_rare_class_needs_enough_donors(holders, rest_differs, is_clear):
    rows = np.arange(8000)
    donor, common = rows % 8, rows // 8 % 3
    truth = np.where((donor < holders) & (rows < 1280 / holders * 2), 3, common)
    worse = np.where(rows // 24 % 2, truth, 0) if rest_differs else common
    table = pd.DataFrame(
        {"truth": truth, "donor": np.char.add("D", donor.astype(str)), "a": truth, "b": worse}
    )
    report = compare(table, index="NCA")
    assert (report.outcome, report.lead.low > 0) == ("clear" if is_clear else "close", is_clear)
    assert report.groups.count == 8 and mentions(report.verdict, "donor")


def test_donors_with_one_class_each_show_no_lead_within():
    rng, donor = np.random.default_rng(0), np.arange(4000) % 8
    truth = donor % 2
    report = compare(
        {"truth": truth, "donor": donor, "a": redrawn(truth, 0.1, rng), "b": redrawn(truth, 0.5, rng)}
    )
    assert report.outcome == "clear" and "groups" not in report.figures
    assert mentions(finding(report, "no-lead-within-groups"), "donor")
