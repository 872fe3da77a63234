"""With no pattern, a study reads the names of its runs."""

from uuid import NAMESPACE_OID, uuid5

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from cvicore import LayoutNeeded, study
from cvicore.labelings.dataset import RunName
from cvicore.reading.proposing.run_names import read_names
from tests.reading.helpers import confirmed, upload
from tests.report.helpers import mentions, warns

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 400
RNG = np.random.default_rng(0)
TRUTH = RNG.integers(4, size=N)


def noisy(share, clusters=4):
    return np.where(RNG.random(N) < share, RNG.integers(clusters, size=N), TRUTH % clusters)


RUNS = {
    (res, seed): noisy(share, k)
    for res, share, k in ((0.4, 0.2, 2), (0.8, 0.1, 4), (1.2, 0.3, 9))
    for seed in range(3)
}


PLAIN_STYLES = (
    "leiden_res{res}_seed{seed}",
    "leiden_seed{seed}_res{res}",
    "leiden_r{whole}p{tenths}_s{seed}",
    "leiden_resolution_{res}_random_state_{seed}",
    "leiden-{res}-rep{seed}",
    "leiden res={res} run={seed}",
    "leiden.res.{res}.trial.{seed}",
    "leiden{res}_s{seed}",
    "leiden(resolution={res}, seed={seed})",
    "leiden|res={res}|seed={seed}",
    "leiden:{res}:run{seed}",
)
OPEN_STYLES = (
    "leiden_{res}_{seed}",
    "leiden_{res}.{seed}",
    "leiden_res{res}_rs{seed}",
    "leiden|{res}|{seed}",
)


def run_name(style, res, seed):
    whole, tenths = str(res).split(".")
    return style.format(res=res, seed=seed, whole=whole, tenths=tenths)


def table(style=PLAIN_STYLES[0], **more):
    return pd.DataFrame({"truth": TRUTH, **{run_name(style, *key): run for key, run in RUNS.items()}, **more})


@pytest.mark.parametrize("style", PLAIN_STYLES + OPEN_STYLES)
def test_every_style_gives_the_same_study(style):
    expected = study(table(), pattern="{method}_res{setting}_seed{run}")
    result = (
        study(table(style), strict=True)
        if style in PLAIN_STYLES
        else confirmed(study, table(style), strict=True)
    )
    assert (result.recommended, result.verdict) == ("leiden 0.8", expected.verdict)
    assert mentions(result.words.reading, "leiden", "0.4") and result.words.reading in " ".join(
        str(result).split()
    )
    assert {(run.method, run.setting) for run in result.evaluation.first.runs.values()} >= {("leiden", "0.4")}


@pytest.mark.parametrize(
    "places",
    [
        {"sc3_k4": ("sc3", "4", ""), "sc3_k5": ("sc3", "5", ""), "ward_10": ("ward_10", "", "")},
        {"kmeans4": ("kmeans", "4", ""), "kmeans10": ("kmeans", "10", "")},
        {"RNA_snn_res.0.4": ("RNA_snn", "0.4", ""), "RNA_snn_res.1": ("RNA_snn", "1", "")},
        {"birch_r1": ("birch", "1", ""), "birch_r2": ("birch", "2", "")},
        {"seed0_gmm": ("gmm", "", "0"), "seed1_gmm": ("gmm", "", "1")},
        {"db_eps0.5_min5": ("db", "eps0.5_min5", ""), "db_eps0.5_min9": ("db", "eps0.5_min9", "")},
        {"km_k5_cos_run1": ("km_cos", "5", "1"), "km_k5_dot_run1": ("km_dot", "5", "1")},
        {"res0.8_seed0_leiden": ("leiden", "0.8", "0"), "res1_seed0_leiden": ("leiden", "1", "0")},
        {"seed0/leiden/res0.8": ("leiden", "0.8", "0")},
        {"db_eps5": ("db", "eps5", ""), "db_min5": ("db", "min5", "")},
        {"km_repA": ("km", "", "A"), "km_run_ii": ("km", "", "ii"), "km_run": ("km_run", "", "")},
        {"KMeans(n_init=5, random_state=0)": ("KMeans", "5", "0")},
    ],
)
def test_names_are_taken_apart(places):
    assert read_names(list(places)) == {name: RunName(*place) for name, place in places.items()}


@pytest.mark.parametrize(
    "pattern", [None, "leiden_res{setting}_seed{run}", "{method}_res{setting}_seed{run}"]
)
def test_methods_may_have_other_parameters_or_none(pattern):
    others = {f"kmeans_k{k}_rep{seed}": noisy(0.4, k) for k in (3, 4) for seed in (1, 2)}
    result = study(table(Ours=noisy(0.02), **others), pattern=pattern, strict=True)
    assert result.recommended == "Ours"
    assert result.settings.groupby("method").size().to_dict() == {"Ours": 1, "kmeans": 2, "leiden": 3}


def test_one_number_is_a_setting_unless_it_counts_off_from_0():
    sweep = study({"truth": TRUTH, **{f"km_{k}": noisy(0.1, k) for k in (1, 2, 3, 4, 5)}}, strict=True)
    seeds = confirmed(study, {"truth": TRUTH, **{f"km_{seed}": noisy(0.1) for seed in range(5)}}, strict=True)
    assert (sweep.recommended, seeds.recommended) == ("km 4", "km")


def test_a_pattern_settles_the_names_and_a_layout_keeps_them():
    runs = table("leiden_{seed}_{res}")
    with pytest.raises(LayoutNeeded, match="may be a setting, which competes, or a seed"):
        study(runs)
    result = study(runs, pattern="{method}_{run}_{setting}", strict=True)
    assert (result.recommended, result.layout.runs["leiden_2_0.8"]) == ("leiden 0.8", ("leiden", "0.8", "2"))
    assert study(runs, layout=result.layout, strict=True) == result


def test_each_form_of_name_may_have_its_own_pattern():
    others = {f"db_eps{eps}_min{least}": noisy(0.5) for eps in (1, 2) for least in (5, 9)}
    result = confirmed(study, table("leiden_{res}.{seed}", **others), strict=True)
    assert result.settings.groupby("method")["runs"].agg(list).to_dict() == {"db": [1] * 4, "leiden": [3] * 3}


def test_a_method_ends_at_the_first_separator_of_a_pattern():
    names = ["alder_default", "alder_all_genes", "birch_top_genes"]
    result = study({"truth": TRUTH, **{name: noisy(0.2) for name in names}}, pattern="{method}_{setting}")
    assert list(result.layout.runs.values()) == [(*name.split("_", 1), "") for name in names]


def test_a_setting_whose_runs_are_all_empty_is_named():
    result = study(table().assign(**{f"leiden_res0.8_seed{seed}": np.nan for seed in range(3)}))
    assert warns(result, "empty-settings", "leiden 0.8")


def test_a_dataset_column_splits_and_rows_with_no_donor_are_in_none():
    halves = np.where(np.arange(N) < 150, "iris", "wine")
    assert list(study(table(dataset=halves), strict=True).datasets) == ["iris", "wine"]
    result = study(table(donor=["", "NA", *halves[2:]]), by="donor")
    assert (list(result.datasets), "Left out: 2 rows with no “donor”." in result.notes) == (
        ["iris", "wine"],
        True,
    )


def test_a_cut_is_named_by_the_clusters_that_it_has():
    tree = linkage(np.eye(4)[TRUTH[:40]], "complete")
    assert fcluster(tree, 3, "maxclust").max() == 1
    settings = study({"truth": TRUTH[:40], "complete": tree}, cuts=[2, 3, 4, 10]).settings
    assert (settings["setting"].tolist(), settings["adjusted_rand"].tolist()) == (["1", "4"], approx([0, 1]))


@pytest.mark.parametrize(
    "style",
    ["{}_{}", "{}{}", "umap_{}{}", "{}_rep{letter}", "runs/{}/seed{}/labels", "{} params.seed={}"],
)
def test_runs_of_two_methods_are_neither_merged_nor_rivals(style):
    runs = {
        style.format(method, seed, letter="ABCD"[seed], suffix=f".{seed}" if seed else ""): noisy(share)
        for method, share in (("kmeans", 0.1), ("gmm", 0.5))
        for seed in range(4)
    }
    result = study({"truth": TRUTH, **runs, "ward": noisy(0.3)}, layout="proposed")
    scores = [adjusted_rand_score(TRUTH, labels) for labels in runs.values()]
    assert "kmeans" in result.recommended and sorted(result.settings["runs"]) == [1, 4, 4]
    assert result.settings["adjusted_rand"].max() == approx(np.mean(scores[:4]))


@pytest.mark.parametrize("key", ["rng", "restart", "params.random_seed"])
def test_a_long_tables_seed_may_have_other_names(key):
    runs = {
        ("km", 100): noisy(0.5),
        ("km", 200): noisy(0.02),
        ("gmm", 100): noisy(0.1),
        ("gmm", 200): noisy(0.1),
    }
    rows = pd.concat(
        pd.DataFrame({"id": range(N), "truth": TRUTH, "method": method, key: seed, "cluster": run})
        for (method, seed), run in runs.items()
    )
    assert study(rows, strict=True).recommended == "gmm"


@pytest.mark.parametrize("key", ["batch", "min_samples"])
def test_a_long_tables_own_parameter_stays_a_setting(key):
    rows = pd.concat(
        pd.DataFrame(
            {"id": range(N), "truth": TRUTH, "method": method, key: value, "cluster": noisy(share * value)}
        )
        for method, share in (("km", 0.15), ("gmm", 0.25))
        for value in (1, 2, 3)
    )
    assert study(rows, roles={key: "setting"}, strict=True).recommended == "km 1"
    assert (
        study({"truth": TRUTH, "run_a": noisy(0.1), "run_b": noisy(0.7)}, strict=True).recommended == "run_a"
    )


def test_files_with_the_same_objects_and_one_unnamed_run_each_may_be_methods():
    ids, runs = [f"img{row}" for row in range(N)], {"simclr": noisy(0.1), "dino": noisy(0.4)}

    def files(**columns):
        tables = {
            name: pd.DataFrame({**columns, "y_true": TRUTH, "y_pred": run}) for name, run in runs.items()
        }
        return [upload(table.to_csv(index=False), f"{name}.csv") for name, table in tables.items()]

    for columns in ({"id": ids}, {}):
        assert confirmed(study, files(**columns), strict=True).recommended == "simclr"
        assert len(study(files(**columns), join=False, shared_objects=False, strict=True).datasets) == 2
    assert len(study(files(id=ids, sc3=noisy(0.3)), strict=True).datasets) == 2
    other = pd.DataFrame({"id": ids, "y_true": TRUTH[::-1], "y_pred": noisy(0.1)[::-1]})
    assert (
        len(confirmed(study, [files(id=ids)[0], upload(other.to_csv(index=False), "moons.csv")]).datasets)
        == 2
    )


def test_files_that_start_with_numbered_features_are_no_lists_of_pairs():
    tables = [pd.DataFrame(RNG.random((N, 2))).assign(truth=TRUTH, kmeans=noisy(0.1)) for _ in "ab"]
    files = [upload(table.to_csv(index=False), f"set{at}.csv") for at, table in enumerate(tables)]
    assert len(study(files, shared_objects=False, strict=True).datasets) == 2


def test_a_data_set_may_be_several_files_and_spell_a_method_in_other_case(tmp_path):
    data = {}
    for title, method in (("iris", "kmeans"), ("wine", "KMeans")):
        data[title] = [str(tmp_path / f"{title}{number}.csv") for number in (1, 2)]
        pd.DataFrame({"truth": TRUTH}).to_csv(data[title][0], index=False)
        pd.DataFrame({method: noisy(0.1), "ward": noisy(0.5)}).to_csv(data[title][1], index=False)
    result = study(data, shared_objects=False, strict=True)
    assert result.settings["method"].tolist() == ["kmeans", "ward"] * 2


@pytest.mark.parametrize("style", ["km_{:.8}", "km_k4_{:.7}", "km-{}", "km/{:.8}/labels"])
def test_runs_that_differ_in_a_hash_are_asked_about(style):
    hashes = [str(uuid5(NAMESPACE_OID, str(number))) for number in range(3)]
    runs = {style.format(text): noisy(share) for text, share in zip(hashes, (0.5, 0.02, 0.5), strict=True)}
    data = {"truth": TRUTH, **runs, "ward": noisy(0.15)}
    with pytest.raises(LayoutNeeded):
        study(data)
    result = study(data, pattern=style[:3] + "{run}", strict=True)
    mean = np.mean([adjusted_rand_score(TRUTH, labels) for labels in runs.values()])
    assert (result.recommended, result.settings["adjusted_rand"].min()) == ("ward", approx(mean))


LUCKY = {
    (method, seed): noisy(share)
    for method, shares in (("kmeans", (0.4, 0.02, 0.45, 0.4)), ("gmm", (0.15,) * 4))
    for seed, share in enumerate(shares)
}


def long_table(keys):
    return pd.concat(
        pd.DataFrame({"id": range(N), "truth": TRUTH, **keys(*run), "cluster": labels})
        for run, labels in LUCKY.items()
    )


def assert_averaged(result):
    scores = pd.Series({run: adjusted_rand_score(TRUTH, labels) for run, labels in LUCKY.items()})
    found = result.settings.set_index("method")["adjusted_rand"]
    assert found.to_dict() == approx(scores.groupby(level=0).mean().to_dict())


@pytest.mark.parametrize("key", ["run_id", "seed_value", "repetition"])
def test_a_long_tables_seed_may_have_a_longer_name(key):
    assert_averaged(study(long_table(lambda method, seed: {"method": method, key: seed}), strict=True))


@pytest.mark.parametrize("key", ["fold", "chain"])
def test_a_long_tables_counter_under_another_name_is_asked_about(key):
    rows = long_table(lambda method, seed: {"method": method, key: seed})
    assert_averaged(confirmed(study, rows, strict=True))
    assert study(rows, roles={key: "setting"}, strict=True).recommended == "kmeans 1"


def test_a_long_tables_run_may_name_the_method_or_only_count():
    assert_averaged(study(long_table(lambda method, seed: {"run": f"{method}_seed{seed}"}), strict=True))
    rows = long_table(lambda method, at: {"run": at + len(method), "method": method, "neighbors": 5 * at + 5})
    rows["run"] = rows.groupby(["method", "run"]).ngroup()
    with pytest.raises(LayoutNeeded):
        study(rows)
    assert (
        study(rows, roles={"run": "unused", "neighbors": "setting"}, strict=True).recommended == "kmeans 10"
    )


@pytest.mark.parametrize(
    "style",
    [
        "{}_seed{}_20240301_10{at}00",
        "{}_seed{}_4812{at}",
        "{}/seed{at}",
        "{}/seed{}",
    ],
)
def test_a_time_a_job_or_a_folder_leaves_the_seeds_together(style):
    files = [upload(pd.DataFrame({"truth": TRUTH}).to_csv(index=False), "truth.csv")]
    for at, (run, labels) in enumerate(LUCKY.items(), 10):
        name = style.format(*run, at=at) + ".csv"
        files.append(upload(pd.DataFrame({"cluster": labels}).to_csv(index=False), name))
    assert_averaged(study(files, strict=True) if "/" in style else confirmed(study, files, strict=True))


@pytest.mark.parametrize(
    "style", ["gmm_trial{at}_components{k}", "dec_e{k}00b64", "km_k{k}_20240301_10{at}000"]
)
def test_settings_beside_a_counter_are_asked_about(style):
    runs = {style.format(at=at, k=k): noisy(0.1, k) for at, k in enumerate((3, 4, 5))}
    with pytest.raises(LayoutNeeded):
        study({"truth": TRUTH, **runs})


def test_a_long_tables_runs_in_words_are_rivals_unless_they_are_lettered_repeats():
    words = {"kmeans": "baseline", "gmm": "ours"}
    rows = long_table(lambda method, seed: {"run_id": words[method], "seed": seed})
    assert study(rows[rows.pop("seed") == 0], strict=True).recommended == "ours"
    assert (
        confirmed(study, rows.assign(method="dec").groupby(["id", "run_id"]).head(1)).recommended
        == "dec ours"
    )
    rows = long_table(lambda method, seed: {"method": method, "run": f"rep{'ABCD'[seed]}"})
    assert study(rows[rows.pop("method") == "gmm"], strict=True).settings["runs"].tolist() == [4]


def test_a_folder_with_one_run_still_names_it():
    files = [upload(pd.DataFrame({"truth": TRUTH}).to_csv(index=False), "truth.csv")]
    for method in ("kmeans", "gmm"):
        files.append(
            upload(pd.DataFrame({"cluster": LUCKY[method, 0]}).to_csv(index=False), f"{method}/run1.csv")
        )
    assert study(files, strict=True).recommended == "gmm"
