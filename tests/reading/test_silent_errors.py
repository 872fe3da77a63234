"""Input that looks plain, and would get a wrong verdict if it were read by the conventions alone."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from sklearn.metrics import adjusted_rand_score

import cvicore
from cvicore import InputError, LayoutNeeded
from cvicore.cli import main
from harness.mistakes import redrawn
from tests.reading.helpers import confirmed, load_rows, upload
from tests.reading.tables import CLASSES, MINE, POOR, TEXTS, csv

RNG = np.random.default_rng(0)
ENTITIES = RNG.integers(120, size=300)
IDS = pd.Series([f"r{row}" for row in range(300)])
FIRSTS = IDS.groupby(ENTITIES).transform("first")
POINTERS = FIRSTS.where(FIRSTS != IDS)


def asked(function, *arguments, **options):
    with pytest.raises(LayoutNeeded) as needed:
        function(*arguments, **options)
    return [question.code for question in needed.value.questions]


def ari(result):
    return result.scores["adjusted_rand"].iloc[0]


@pytest.mark.parametrize("absent", [1, 6, 20])
def test_pointers_to_rows_that_were_filtered_out_still_join_the_others(absent):
    table = pd.DataFrame({"id": IDS, "truth": ENTITIES, "merged_into": POINTERS})
    gone = POINTERS.dropna().unique()[:absent]
    assert ari(confirmed(cvicore.compare, table[~IDS.isin(gone)], strict=True)) == 1


def test_a_word_for_no_link_joins_nothing():
    table = pd.DataFrame({"id": IDS, "truth": ENTITIES, "merged_into": POINTERS.fillna("none")})
    with pytest.raises(InputError, match="“none”"):
        cvicore.compare(table, roles={"merged_into": "pointers"})
    assert ari(confirmed(cvicore.compare, table, strict=True)) == 1


def test_pointers_by_another_column_or_by_row_are_asked_about():
    by_email = pd.DataFrame({"id": range(300), "email": IDS, "truth": ENTITIES, "same_as": POINTERS})
    by_row = pd.DataFrame({"truth": ENTITIES, "same_as": POINTERS.str[1:].astype("Int64")})
    assert asked(cvicore.compare, by_email) == asked(cvicore.compare, by_row) == ["kind"]
    assert ari(cvicore.compare(by_email, id="email", roles={"same_as": "pointers"})) == 1


def test_a_clustering_that_leaves_lone_objects_blank_is_not_asked_about():
    has_company = pd.Series(ENTITIES).duplicated(keep=False)
    table = pd.DataFrame({"truth": ENTITIES, "mine": pd.Series(ENTITIES, dtype="Int64").where(has_company)})
    assert ari(cvicore.compare(table, strict=True)) == 1


@pytest.mark.parametrize("column", ["recording", "document", "sample"])
@pytest.mark.parametrize("names_are_global", [False, True])
def test_labels_that_start_anew_in_each_group_are_asked_about(column, names_are_global):
    rng = np.random.default_rng(1)
    groups, within = np.arange(300) // 30, rng.integers(3, size=300)
    renamed = np.array([rng.permutation(3) for _ in range(10)])[groups, within]
    table = pd.DataFrame({column: groups, "truth": within + 3 * groups * names_are_global, "pred": renamed})
    assert asked(cvicore.compare, table) == ["restarted-labels"]
    assert ari(confirmed(cvicore.compare, table)) == approx(adjusted_rand_score(table["truth"], renamed))
    assert cvicore.study(table, by=column, indices=["ARI"]).scores["value"].tolist() == [1] * 10


def test_clusters_that_split_by_donor_are_not_asked_about():
    rng = np.random.default_rng(1)
    donors, truth = np.arange(600) // 100, rng.integers(3, size=600)
    table = pd.DataFrame({"donor": donors, "truth": truth, "pred": redrawn(truth + 3 * donors, 0.1, rng)})
    assert ari(cvicore.compare(table)) == approx(adjusted_rand_score(truth, table["pred"]))


@pytest.mark.parametrize("flaw", ["noise", "errors"])
def test_a_flawed_clustering_of_classes_that_lie_within_groups_is_not_asked_about(flaw):
    rng, truth = np.random.default_rng(1), np.arange(1000) // 10
    found = np.where(rng.random(1000) < 0.3, -1 if flaw == "noise" else rng.integers(100, size=1000), truth)
    table = pd.DataFrame({"document": truth // 5, "truth": truth, "pred": found})
    assert ari(cvicore.compare(table, unassigned="cluster")) == approx(adjusted_rand_score(truth, found))


@pytest.mark.parametrize("settings", ["0.8 0.9 1 1.1 1.2", "0 0.1 0.5"])
def test_resolutions_are_not_taken_for_copies(settings):
    table = {"truth": CLASSES} | {f"leiden_{setting}": MINE for setting in settings.split()}
    assert cvicore.study(table).settings["setting"].tolist() == settings.split()


def test_a_mostly_blank_clustering_is_not_taken_for_pointers():
    table = pd.DataFrame(
        {"truth": ENTITIES, "mine": pd.Series(ENTITIES, dtype="Int64").where(IDS.index >= 240)}
    )
    assert ari(cvicore.compare(table, unassigned="drop")) == 1


def sweep(**more):
    runs = [
        pd.DataFrame({"id": TEXTS, "truth": CLASSES, "method": method, "run": run, "cluster": labels})
        for method in ("dec", "scan")
        for run, labels in enumerate((MINE if method == "dec" else POOR, POOR))
    ]
    return pd.concat(runs, ignore_index=True).assign(
        **{name: np.repeat(of_runs, 60) for name, of_runs in more.items()}
    )


def test_a_parameter_that_differs_between_seeds_is_asked_about():
    result = confirmed(cvicore.study, sweep(lr=[0.1, 0.01, 0.1, 0.01]))
    assert result.ranking["mean_score"].iloc[0] == approx(adjusted_rand_score(CLASSES, MINE))
    averaged = (adjusted_rand_score(CLASSES, MINE) + adjusted_rand_score(CLASSES, POOR)) / 2
    for result in (
        confirmed(cvicore.study, sweep(seconds=[1.5, 2.5, 3.5, 4.5])),
        cvicore.study(sweep(silhouette=[0.5, 0.4, 0.3, 0.2])),
        cvicore.study(sweep(lr=[0.1, 0.1, 0.01, 0.01])),
    ):
        assert result.ranking["mean_score"].iloc[0] == approx(averaged)


@pytest.mark.parametrize("header", ["km,km.1,ward,ward.1", "km_8,km_8.1,ward_8,ward_8.1", "km,km,ward,ward"])
def test_columns_that_had_one_name_are_asked_about_as_seeds(header):
    rows = pd.DataFrame(np.transpose([CLASSES, CLASSES, POOR, MINE, MINE])).to_csv(index=False, header=False)
    result = confirmed(cvicore.study, upload(f"truth,{header}\n{rows}"))
    expected = [adjusted_rand_score(CLASSES, MINE), (1 + adjusted_rand_score(CLASSES, POOR)) / 2]
    assert sorted(result.ranking["mean_score"]) == approx(sorted(expected))


def test_a_layout_asks_before_it_makes_a_candidate_of_the_gold_file():
    def files(day):
        return [csv(f"x_{day}", id=TEXTS, cluster=MINE), csv(f"gold_{day}", id=TEXTS, cluster=CLASSES)]

    layout = cvicore.compare(files("mon")).layout
    assert cvicore.compare(files("tue"), layout=layout, strict=True).recommended == "x_tue"
    assert asked(cvicore.compare, files("tue")[::-1], layout=layout) == ["file-order"]
    assert confirmed(cvicore.compare, files("tue")[::-1], layout=layout).recommended == "gold_tue"


def test_the_names_of_a_candidates_clusters_are_not_shown_unasked():
    titles = [f"a thing of some kind, {row}" for row in range(300)]
    file = csv(id=IDS, title=titles, cluster=ENTITIES, best_title=np.array(titles)[ENTITIES])
    assert load_rows(file).table.having("description") == ["title"]
    assert "best_title" in load_rows(file, show=["best_title"]).table.having("description")
    assert "revealing" in [note.code for note in load_rows(file).notes]


def test_batches_in_tuples_are_refused_and_labels_in_tuples_are_not():
    with pytest.raises(InputError, match="batches"):
        cvicore.score([tuple(CLASSES[:30]), tuple(CLASSES[30:])], [tuple(POOR[:30]), tuple(POOR[30:])])
    keys = [(label, *range(9)) for label in CLASSES]
    assert cvicore.score(keys, MINE, "ARI")["ARI"] == approx(adjusted_rand_score(CLASSES, MINE))


def test_a_wide_table_of_scores_is_refused(tmp_path):
    (tmp_path / "labels.csv").write_bytes(csv(truth=CLASSES, a=MINE, b=POOR).data)
    written = CliRunner().invoke(main, ["compare", str(tmp_path / "labels.csv"), "--format", "wide"])
    with pytest.raises(InputError, match="cvicore wrote"):
        cvicore.compare(upload(written.stdout))
