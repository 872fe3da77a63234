"""In a long table the truth may be one of the runs, as it is after pandas' melt."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import cvicore
from cvicore import InputError, Layout
from tests.reading.helpers import confirmed
from tests.studies.helpers import noisy
from tests.visiting import answer, choose, open_panel, upload


def wide(truth="truth", seed=0):
    rng, classes = np.random.default_rng(seed), np.arange(120) % 4
    runs = {"kmeans": noisy(rng, classes, 0.1, 4), "ward": noisy(rng, classes, 0.5, 4)}
    ids = [f"c{seed}-{row}" for row in range(120)]
    return pd.DataFrame({"id": ids, "donor": np.arange(120) % 5, **runs, truth: classes})


def melted(table, labels="cluster"):
    return table.melt(["id", "donor"], var_name="method", value_name=labels).sample(frac=1, random_state=0)


def scores(result):
    return {name: each.scores["ARI"] for name, each in result.candidates.items()}


def expected(table, truth="truth", runs=("kmeans", "ward")):
    return approx({run: adjusted_rand_score(table[truth], table[run]) for run in runs})


@pytest.mark.parametrize("labels", ["cluster", "label", "value"])
@pytest.mark.parametrize("truth", ["truth", "Ground Truth", "cell_type"])
def test_it_is_found_by_its_name_and_reads_as_the_wide_table_does(truth, labels):
    table = wide(truth)
    result = cvicore.compare(melted(table, labels), strict=True)
    assert scores(result) == expected(table, truth)
    assert result.verdict == cvicore.compare(table).verdict


def test_what_is_named_is_final_and_is_saved_in_the_layout():
    table = wide()
    for options, truth, runs in [
        ({"truth": "WARD"}, "ward", ("kmeans", "truth")),
        ({"truth": "truth", "candidates": ["ward"]}, "truth", ("ward",)),
    ]:
        result = cvicore.compare(melted(table), **options)
        again = cvicore.compare(melted(table), layout=Layout.from_toml(result.layout.to_toml()))
        assert scores(result) == scores(again) == expected(table, truth, runs)
    layout = cvicore.compare(melted(table), no_truth=True).layout
    assert cvicore.compare(melted(table), layout=Layout.from_toml(layout.to_toml())).decided_by is None
    assert cvicore.compare(melted(table), candidates=["truth", "ward"]).decided_by is None


def test_a_layout_whose_truth_is_missing_is_refused():
    layout = cvicore.compare(melted(wide())).layout
    with pytest.raises(InputError, match="“truth”"):
        cvicore.compare(melted(wide("birch")), layout=layout)


def test_a_hint_is_asked_about():
    long = melted(wide("manual_annotation"))
    assert confirmed(cvicore.compare, long).decided_by is None
    assert scores(cvicore.compare(long, truth="manual_annotation")) == expected(wide())


@pytest.mark.parametrize("options", [{}, {"candidates": ["cluster"]}])
@pytest.mark.parametrize("column", ["truth", "cell_type"])
@pytest.mark.parametrize("method", ["reference", "ref_mapping"])
def test_beside_a_column_of_truth_every_method_is_a_candidate(method, column, options):
    table = wide(column).rename(columns={"ward": method})
    long = table.melt(["id", "donor", column], var_name="method", value_name="cluster")
    assert scores(cvicore.compare(long, **options)) == expected(table, column, ("kmeans", method))


def test_some_run_must_be_a_candidate():
    with pytest.raises(InputError, match="no candidate"):
        cvicore.compare(melted(wide()), truth=["truth", "kmeans", "ward"])


def test_each_data_set_of_a_study_has_its_own():
    tables = {title: wide(seed=seed) for seed, title in enumerate("abc")}
    long = pd.concat(melted(table).assign(dataset=title) for title, table in tables.items())
    values = cvicore.study(long, indices=["ARI"]).scores.set_index(["dataset", "method"])["value"]
    for title, table in tables.items():
        assert values[title].to_dict() == expected(table)


def test_it_may_come_with_each_seed_if_it_is_the_same():
    long = pd.concat(melted(wide()).assign(seed=seed) for seed in (0, 1))
    assert cvicore.study(long).ranking["mean_score"].to_dict() == expected(wide())
    with pytest.raises(InputError, match="several times"):
        cvicore.study(long.assign(cluster=long["cluster"] + long["seed"]))


def test_a_visitor_chooses_it_on_the_page(visit):
    page, table = visit("/compare"), wide("expert")
    upload(page, "long.csv", melted(table).to_csv(index=False))
    open_panel(page)
    choose(page, "Runs that hold a truth", "expert")
    expect(answer(page)).to_have_text(cvicore.compare(table, truth="expert").verdict)
