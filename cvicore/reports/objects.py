"""The table of objects as users get it: for which run, whole or in batches, and as a file."""

from collections.abc import Iterable, Iterator
from typing import IO, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from cvicore.errors import InputError, TooLargeError
from cvicore.evaluation.datasets import ScoredDataset
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.objects import ObjectTable
from cvicore.evaluation.ranking import ranked
from cvicore.formatting import quoted
from cvicore.labelings.dataset import setting_name
from cvicore.reading.own_files import spreadsheet_column

MAX_AT_ONCE = 20_000_000
_MOST_WITH_MISTAKES = 3
ObjectFormat = Literal["csv", "parquet"]


def object_tables(evaluation: Evaluation, dataset: str | None, run: str | None) -> dict[str, ObjectTable]:
    """By data set: the one that is named, or all that have the run."""
    datasets = evaluation.with_objects()
    if dataset is not None and dataset not in datasets:
        raise InputError(f"There is no data set “{dataset}”, only {quoted(datasets, 30)}.")
    titles = list(datasets) if dataset is None else [dataset]
    tables = {}
    for title in titles:
        runs = runs_by_name(evaluation, title)
        chosen = next(iter(runs.values())) if run is None else runs.get(run)
        if chosen:
            tables[title] = ObjectTable(datasets[title], chosen, title if len(datasets) > 1 else "")
    if not tables:
        raise InputError(
            f"There is no clustering “{run}”, only {quoted(runs_by_name(evaluation, titles[0]), 30)}."
        )
    return tables


def runs_by_name(evaluation: Evaluation, title: str) -> dict[str, str]:
    """The best first. An entrant or a setting stands for its middle run, so that no lucky seed flatters it."""
    data = evaluation.datasets[title]
    groups = {setting_name(*setting): runs for setting, runs in data.settings.items()}
    if evaluation.rankings:
        picks = evaluation.rankings[0].picks[title]
        leading = {name: picks[name].runs for name in evaluation.rankings[0].names if name in picks}
    else:
        if evaluation.agreement:
            names = [str(evaluation.agreement.central)]
        else:
            names = [setting_name(*setting) for setting in evaluation.stabilities]
        leading = {name: groups[name] for name in names if name in groups}
    middle = {name: _middle(data, runs, evaluation.decider) for name, runs in (leading | groups).items()}
    return middle | {run: run for run in data.runs}


def _middle(data: ScoredDataset, runs: list[str], key: str | None) -> str:
    if key is None:
        return runs[0]
    return ranked({run: data.scores[0][run, key, "value"] for run in runs})[len(runs) // 2]


def leading_runs(evaluation: Evaluation) -> list[str]:
    """On one data set, those whose mistakes a file shows: one for each of the best entrants."""
    if evaluation.decider is None or evaluation.has_ranks:
        return []
    runs = runs_by_name(evaluation, next(iter(evaluation.datasets)))
    return [runs[name] for name in evaluation.rankings[0].names[:_MOST_WITH_MISTAKES]]


def batches(tables: dict[str, ObjectTable]) -> Iterator[pd.DataFrame]:
    """Data sets that were cut from one table come back in its order."""
    if len(tables) == 1:
        (table,) = tables.values()
        for _, frame in table.batches():
            frame.attrs = {"dataset": table.dataset, "run": table.run}
            yield frame
        return
    parts: dict[str, list[tuple[np.ndarray, pd.DataFrame]]] = {}
    for title, table in tables.items():
        for rows, frame in table.batches():
            if "mean_agreement" not in frame:
                frame.insert(5, "mean_agreement", np.nan)
            frame = frame.assign(dataset=title, run=table.run)
            parts.setdefault(table.data.source.source, []).append((rows.positions, frame))
    frames = []
    for of_table in parts.values():
        positions, frame = (
            np.concatenate([at for at, _ in of_table]),
            pd.concat(frame for _, frame in of_table),
        )
        # The data sets of a long table each number their own objects.
        frames.append(frame.iloc[positions.argsort()] if pd.Index(positions).is_unique else frame)
    yield pd.concat(frames)


def whole(tables: dict[str, ObjectTable]) -> pd.DataFrame:
    count = sum(table.data.n for table in tables.values() if table.data.source.is_streamed)
    if count > MAX_AT_ONCE:
        raise TooLargeError(
            f"{count:,} objects are past the limit of {MAX_AT_ONCE:,} in one frame. Take them in batches with "
            "iter_objects(), or write them with --objects."
        )
    return pd.concat(batches(tables))


def write_objects(
    frames: Iterable[pd.DataFrame], file: IO[bytes], form: ObjectFormat, provisional: bool
) -> None:
    """A batch at a time, with the ids first. What a frame's `attrs` say it is about goes into every row."""
    import pyarrow.parquet as pq

    writer = schema = None
    for frame in frames:
        about = frame.attrs | {"qualifiers": "provisional" if provisional else ""}
        table = _as_arrow(frame.assign(**{name: text for name, text in about.items() if text}))
        if form == "csv":
            table = pa.table([*map(spreadsheet_column, table.columns)], table.column_names)
        if writer is None:
            schema = table.schema
            writer = (pa.csv.CSVWriter if form == "csv" else pq.ParquetWriter)(file, schema)
        writer.write_table(table.cast(schema))
    if writer:
        writer.close()


def _as_arrow(frame: pd.DataFrame) -> pa.Table:
    ids = frame.index.to_flat_index()
    columns = {frame.index.name or "id": ids if ids.dtype.kind in "iu" else ids.astype(str), **frame}
    kinds = {"f": pa.float64(), "b": pa.bool_(), "i": None, "u": None}
    return pa.table(
        {
            name: pa.array(values, kinds.get(values.dtype.kind, pa.large_string()), from_pandas=True)
            for name, values in columns.items()
        }
    )
