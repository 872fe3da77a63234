"""Which frames count their own rows."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from cvicore.errors import InputError

if TYPE_CHECKING:
    from cvicore.reading.engine_frames import Engine


def _renamed_in_duckdb(relation: Any, names: list[str]) -> Any:
    # Under a collation such as NOCASE, each query would merge labels and spell them in its own way.
    plain = [' COLLATE "binary"' if kind == "VARCHAR" else "" for kind in relation.types]
    return relation.project(", ".join(f"#{at + 1}{plain[at]} AS {name}" for at, name in enumerate(names)))


# Engines read patterns, paths and quotes into names such as *, ^k.*$ and res.0.4, so columns go by position.
ENGINES: dict[str, Callable[[Any, list[str]], Any]] = {
    "polars": lambda frame, names: frame.rename(dict(zip(frame.collect_schema(), names, strict=True))),
    "duckdb": _renamed_in_duckdb,
    "_duckdb": _renamed_in_duckdb,
    "dask": lambda frame, names: frame.rename(columns=dict(zip(frame.columns, names, strict=True))),
    "pyspark": lambda frame, names: frame.toDF(*names),
}


def as_engine(source: Any) -> "Engine | None":
    """The source as an engine's frame, if it is one."""
    package = type(source).__module__.partition(".")[0]
    if package not in ENGINES:
        return None
    if package == "dask" and not find_spec("narwhals_dask"):
        raise InputError("Counting a Dask frame needs one more package. Run `pip install narwhals-dask`.")
    if package == "dask" and hasattr(source, "columns") and source.index.name not in (None, *source.columns):
        # As in pandas, a named index is the first column, and stays the index too.
        source = source.assign(**{str(source.index.name): source.index})[
            [str(source.index.name), *source.columns]
        ]
    from cvicore.reading.engine_frames import counted_by_its_engine  # Files do without Narwhals.

    return counted_by_its_engine(source, ENGINES[package])
