"""AnnData's files. Only `obs` and the maps in `obsm` are read, so the size of the rest does not matter."""

from dataclasses import replace
from typing import Any

import pandas as pd

from cvicore.errors import InputError
from cvicore.reading.formats.refusals import damaged
from cvicore.reading.frames import from_anndata, is_map
from cvicore.reading.limits import check_size
from cvicore.reading.table import RawTable

HDF5 = b"\x89HDF\r\n\x1a\n"


def read_obs(name: str, file: Any) -> RawTable:
    """From a path or an open file."""
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError as error:
        raise InputError(
            f"“{name}” is an HDF5 file, such as .h5ad, and reading it needs anndata: run `pip install anndata`, or "
            "install cvicore's extra “anndata”. Or save the labels alone, with adata.obs.to_csv(…)."
        ) from error

    def entry(group: Any, key: str) -> Any:
        # HDF5 can point into other files, which a server must not open for a visitor.
        return group[key] if isinstance(group.get(key, getlink=True), h5py.HardLink) else None

    def read_maps(opened: Any, rows: int) -> dict[str, Any]:
        obsm = entry(opened, "obsm") or {}
        arrays = [key for key in obsm if is_map(entry(obsm, key))]
        frames = [key for key in obsm if is_frame(entry(obsm, key))]
        of_arrays = sum(2 * size(obsm, key) // obsm[key].shape[1] for key in arrays)
        check_size(of_arrays + sum(size(obsm, key) for key in frames), name)
        maps = {key: obsm[key][:, :2] for key in arrays} | {key: read_elem(obsm[key]) for key in frames}
        return {key: values for key, values in maps.items() if len(values) == rows}

    def is_frame(own: Any) -> bool:
        return isinstance(own, h5py.Group) and own.attrs.get("encoding-type") == "dataframe"

    def size(group: Any, key: str) -> int:
        own = entry(group, key)
        if isinstance(own, h5py.Group):
            return sum(size(own, each) for each in own)
        if own is None or own.external or own.is_virtual:
            raise ValueError("it keeps its labels elsewhere")
        return own.nbytes

    try:
        with h5py.File(file, "r") as opened:
            if "mod" in opened:
                raise InputError(
                    f"“{name}” is a MuData file, with labels for each modality. Save those that you want, as in "
                    'mudata.read(path).obs.to_csv("labels.csv").'
                )
            if "obs" in opened:
                check_size(size(opened, "obs"), name)
            obs = read_elem(opened["obs"]) if "obs" in opened else None
            maps = read_maps(opened, len(obs)) if isinstance(obs, pd.DataFrame) else {}
    except InputError:
        raise
    except Exception as error:  # anndata passes on whatever its parts raise.
        raise damaged(name, ".h5ad", error) from error
    if not isinstance(obs, pd.DataFrame):
        raise InputError(
            f"“{name}” has no table “obs” as anndata has written it since version 0.7. "
            "Open it with anndata and write it again, or save the labels as CSV."
        )
    return replace(from_anndata(obs, maps), name=name)
