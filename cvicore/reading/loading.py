"""From whatever the user has to a dataset."""

from typing import Any

from cvicore.labelings.cells import Dataset
from cvicore.reading.engines import as_engine
from cvicore.reading.formats.streaming import as_stream
from cvicore.reading.grouped import Grouped
from cvicore.reading.matrix import most_rows
from cvicore.reading.options import choose
from cvicore.reading.parsed import parse
from cvicore.reading.rows import Rows


def load(
    source: Any,
    *,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    **roles: Any,
) -> Dataset:
    """Read named labelings of the same objects, with the options of `cvicore.compare`.

    An engine's frame, a large Parquet file or a Parquet folder is counted where it is, and never loaded.

    Examples
    --------
    >>> data = load({"truth": ["a", "a", "b"], "dbscan": [0, 0, -1]})
    >>> data.truth, data.candidates
    ('truth', ('dbscan',))
    >>> data.cells("truth", "dbscan").counts
    array([2, 1])
    """
    choices = choose(**roles)
    engine = as_engine(source)
    # A table of counts laid out wide is known by its cells, and it is small.
    if engine and len(head := engine.head(rows := most_rows(engine.columns) + 1)) < rows:
        source = head
    elif counter := engine or as_stream(source):
        return Grouped(counter, choices)
    return parse(source, header=header, separator=separator, sheet=sheet).rows(choices)


def load_rows(
    source: Any,
    *,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    **roles: Any,
) -> Rows:
    """Read one row for each object into memory, with the options of `load`.

    A truth is optional and may be partly filled. Only a column named like one is taken for it.

    Examples
    --------
    >>> rows = load_rows({"id": ["x", "y", "z"], "dbscan": [0, 0, -1]})
    >>> rows.truth, rows.ids.tolist(), rows.labeling("dbscan").codes.tolist()
    (None, ['x', 'y', 'z'], [0, 0, -1])
    """
    if engine := as_engine(source):
        source = engine.head(None)
    parsed = parse(source, header=header, separator=separator, sheet=sheet)
    return parsed.rows(choose(**roles), need_truth=False)
