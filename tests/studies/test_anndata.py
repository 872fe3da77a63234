"""AnnData objects and .h5ad files."""

import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from cvicore import InputError, compare, study
from cvicore.reading.formats.files import Upload
from cvicore.reading.formats.h5ad import HDF5
from tests.reading.helpers import load
from tests.studies.helpers import PATTERN, expected, found, run, wide

TABLE = wide()


@pytest.fixture
def cells(tmp_path):
    anndata = pytest.importorskip("anndata")
    obs = TABLE.set_index("id").rename_axis(None).astype(str).astype("category")
    data = anndata.AnnData(
        obs=obs.rename(columns={"truth": "cell_type"}).assign(n_counts=range(500, 1340, 7))
    )
    data.write_h5ad(tmp_path / "cells.h5ad", compression="gzip")
    return data, tmp_path / "cells.h5ad"


def test_objects_join_obs_and_the_map_takes_obsm(cells, tmp_path):
    data, path = cells
    places = np.random.default_rng(0).random((len(TABLE), 50)).round(3)
    data.obsm.update(
        X_pca=places, spatial=places[:, 2:4], X_umap=places[:, 4:6], other=data.obs[["n_counts"]]
    )
    data.obs["barcode"] = data.obs_names[::-1]
    data.write_h5ad(path)
    for source in (data, path):
        report = compare(source, candidates="good_k4_*")
        joined = data.obs.join(report.objects("good_k4_s1"))
        assert joined["cluster"].tolist() == joined["good_k4_s1"].tolist()
        assert sorted(report.figure("map").data[0].x) == sorted(places[:, 4])
        assert sorted(report.figure("map", xy="spatial").data[0].y) == sorted(places[:, 3])
        assert sorted(study(source, xy="spatial").figure("map").data[0].x) == sorted(places[:, 2])
    data.obs = joined
    data.write_h5ad(tmp_path / "named.h5ad")
    run("compare", path, "--objects", tmp_path / "objects.csv")
    assert pd.read_csv(tmp_path / "objects.csv", dtype=str)["id"].tolist() == list(data.obs_names)


def test_an_object_a_file_and_an_upload_give_the_same_scores(cells):
    data, path = cells
    for source in (data, path, str(path)):
        scores = found(study(source, pattern=PATTERN, strict=True))
        assert list(scores.values()) == pytest.approx(list(expected({"cells": TABLE}).values()))
        report = compare(source, candidates="good_k4_*", strict=True)
        assert report.scores["adjusted_rand"].to_dict() == pytest.approx(
            {name: adjusted_rand_score(TABLE["truth"], TABLE[name]) for name in ("good_k4_s0", "good_k4_s1")}
        )
    assert load(Upload("cells.h5ad", path.read_bytes())).truth == "cell_type"
    assert "good" in run("study", path, "--pattern", PATTERN).stdout.splitlines()[0]


def test_only_obs_is_read(cells):
    import h5py

    _, path = cells
    with h5py.File(path, "a") as file:
        file.create_dataset("X", (120, 50_000_000), "f4", chunks=True)
    tracemalloc.start()
    try:
        assert compare(path).n == 120
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_other_and_damaged_hdf5_files_are_refused(cells, tmp_path):
    import h5py

    _, path = cells
    (cut := tmp_path / "cut.h5ad").write_bytes(path.read_bytes()[:3000])
    with h5py.File(linked := tmp_path / "linked.h5ad", "w") as file:
        file["obs"] = h5py.ExternalLink(path, "obs")
    h5py.File(empty := tmp_path / "counts.h5", "w").close()
    for file, message in ((cut, "damaged"), (linked, "elsewhere"), (empty, "no table “obs”")):
        with pytest.raises(InputError, match=message):
            compare(file)


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    (path := tmp_path / "cells.h5ad").write_bytes(HDF5 + bytes(100))
    with pytest.raises(InputError, match="pip install anndata"):
        compare(path)


@pytest.mark.parametrize("keys", [("X_pca", "spatial"), ("X_umap_harmony", "X_umap"), ("X_pca", "X_tsne")])
def test_the_map_is_the_same_in_any_order_and_from_a_frame_in_obsm(keys, cells, tmp_path):
    data, rng = cells[0], np.random.default_rng(0)
    other, best = rng.random((2, len(data), 2))
    entries = {
        keys[0]: other,
        keys[1]: pd.DataFrame(best, data.obs_names, ["across", "up"]).assign(slide="a"),
    }
    for order in (keys, keys[::-1]):
        data.obsm = {key: entries[key] for key in order}
        data.write_h5ad(tmp_path / "maps.h5ad")
        for source in (data, tmp_path / "maps.h5ad"):
            figure = compare(source, candidates=data.obs.columns[1]).figure("map")
            assert sorted(figure.data[0].x) == pytest.approx(sorted(best[:, 0]), abs=1e-6)
