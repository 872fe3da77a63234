"""A contingency table laid out wide: a row for each class and a column for each cluster."""

import numpy as np
import pyarrow as pa

from cvicore.messages import Message
from cvicore.reading.applying.laid_out import LaidOut
from cvicore.reading.layout import ColumnLayout, TableLayout
from cvicore.reading.table import Column, RawTable


def count_columns(entry: TableLayout) -> list[str]:
    return [name for name in entry.having("candidate") if entry.columns[name].kind == "counts"]


def from_matrix(table: RawTable, entry: TableLayout) -> LaidOut:
    """As a truth, a candidate and a count."""
    corner, clusters = entry.having("truth")[0], count_columns(entry)
    classes = table.columns[corner].text()
    if classes[-1] in entry.having("unused"):  # The sums have a row and a column of one name.
        classes = classes[:-1]
    cells = np.concatenate([table.columns[name].text()[: len(classes)] for name in clusters])
    cells[cells == ""] = "0"
    candidate = entry.columns[clusters[0]].name or "candidate"
    long = {
        "truth": np.tile(classes, len(clusters)),
        candidate: np.repeat(np.array(clusters, object), len(classes)),
        "count": cells,
    }
    note = Message(
        "matrix",
        "The table is read as counts, with the truth's classes down the side and one candidate's clusters "
        "along the top.",
        "If each row is one object, set {no_count}.",
    )
    return LaidOut(
        table.name,
        {name: Column(pa.array(values, pa.string())) for name, values in long.items()},
        (*table.notes, note),
        doubts=table.doubts,
        roles={
            "truth": ColumnLayout("truth"),
            candidate: ColumnLayout("candidate"),
            "count": ColumnLayout("count"),
        },
    )
