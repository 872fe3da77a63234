"""Sources whose ids, index or folder hide what the rows are."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, compare, study
from tests.reading.helpers import confirmed, upload
from tests.reading.test_engines import need

N = 200
RNG = np.random.default_rng(0)
TRUTH = RNG.integers(4, size=N)
MINE = np.where(RNG.random(N) < 0.2, RNG.integers(4, size=N), TRUTH)
ARI = adjusted_rand_score(TRUTH, MINE)
TABLE = pd.DataFrame({"truth": TRUTH, "kmeans": MINE})


def test_one_repeated_obs_name_does_not_make_files_join_by_row(tmp_path):
    anndata = pytest.importorskip("anndata")
    other = int(np.flatnonzero(TRUTH[0] != TRUTH)[0])
    obs = TABLE.set_axis([f"cell{row * (row != other)}" for row in range(N)])
    with pytest.warns(UserWarning, match="not unique"):
        anndata.AnnData(obs=obs[["truth"]]).write_h5ad(tmp_path / "a.h5ad")
        anndata.AnnData(obs=obs[["kmeans"]][::-1].copy()).write_h5ad(tmp_path / "b.h5ad")
    with pytest.raises(InputError, match="the id “cell0” has two labels"):
        confirmed(compare, [tmp_path / "a.h5ad", tmp_path / "b.h5ad"], overlapping=False)
    with pytest.raises(InputError, match=r"“cell0” has several rows\. That may be a slip"):
        compare([tmp_path / "a.h5ad", tmp_path / "b.h5ad"], strict=True)


def test_mudata_is_refused_by_name(tmp_path):
    pytest.importorskip("anndata")
    with pytest.importorskip("h5py").File(tmp_path / "cells.h5mu", "w") as file:
        file.create_group("mod")
    with pytest.raises(InputError, match="MuData"):
        compare(tmp_path / "cells.h5mu")


@pytest.mark.parametrize("nodes", [RNG.permutation(N), np.char.add("n", np.arange(N).astype(str))])
def test_an_infomap_tree_is_joined_on_the_names_of_its_nodes(nodes):
    lines = [f'{MINE[row] + 1}:{row + 1} 0.005 "{nodes[row]}" {row}\n' for row in range(N)]
    tree = upload("# path flow name node_id\n" + "".join(lines), "found.tree")
    truth = upload(pd.DataFrame({"node_id": nodes, "truth": TRUTH}).to_csv(index=False), "truth.csv")
    assert compare([truth, tree], strict=True).scores["adjusted_rand"].item() == approx(ARI)


@pytest.mark.parametrize("judge", [compare, study])
@pytest.mark.parametrize(
    ("mark", "cause"), [("_delta_log/0.json", "Delta Lake.*scan_delta"), (".zgroup", "zarr")]
)
def test_a_folder_that_is_no_plain_table_is_refused(tmp_path, judge, mark, cause):
    TABLE.to_parquet(tmp_path / "part-0.parquet")
    (tmp_path / mark).parent.mkdir(exist_ok=True)
    (tmp_path / mark).write_text("{}")
    with pytest.raises(InputError, match=cause):
        judge(tmp_path)


def test_dask_keeps_its_named_index(dask):
    frame = dask.from_pandas(TABLE.assign(ward=MINE // 2).set_index("truth"), npartitions=2)
    assert compare(frame, strict=True).scores["adjusted_rand"]["kmeans"] == approx(ARI)


def test_a_collation_merges_no_labels():
    connection, labels = need("duckdb").connect(), TABLE.assign(truth=np.array(list("aAbB"), object)[TRUTH])
    connection.sql("create table cells (truth varchar collate nocase, kmeans int, ward int)")
    connection.executemany(
        "insert into cells values (?, ?, ?)", labels.assign(ward=MINE // 2).to_numpy().tolist()
    )
    assert compare(connection.table("cells")).scores["adjusted_rand"]["kmeans"] == approx(ARI)


def test_named_cluster_lines_with_bars_read_alike_at_any_size():
    ids = np.array([f"gi|{row}|{'x' * 400}|" for row in range(N)])
    files = [
        upload("".join(f"OG{label}: {' '.join(ids[labels == label])}\n" for label in range(4)), f"{name}.txt")
        for name, labels in TABLE.items()
    ]
    assert len(files[0].data) > 2**16
    assert compare(files, strict=True).scores["adjusted_rand"].item() == approx(ARI)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_last_line_may_lack_its_empty_last_cell(separator):
    text = TABLE.assign(remark="").to_csv(sep=separator, index=False)
    assert compare(upload(text.rstrip(f"{separator}\n")), strict=True).n == N
    with pytest.raises(InputError, match=f"Line {N + 2}"):
        compare(upload(TABLE.to_csv(sep=separator, index=False) + "1"))


def test_rttm_is_refused_by_name():
    with pytest.raises(InputError, match=r"RTTM.*one row for each frame"):
        compare(upload("SPEAKER meet 1 0.0 2.5 <NA> <NA> a <NA> <NA>\n" * 3))
