"""What the columns of several files are called once they stand in one table."""

import re
from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import PurePath

from cvicore.reading import names
from cvicore.reading.table import RawTable

EXTENSIONS = (
    r"(\.(csv|tsv|tab|txt|dat|h5ad|parquet|pq|xls[xmb]?|ods|clstr|clu|f?tree|binning|arff|pa))?(\.gz)?$"
)


def column_names(tables: Sequence[RawTable], own: list[list[str]], sole: list[str | None]) -> list[str]:
    """A file's only labeling is named after the file. Others keep their name unless two files share it."""
    uses = Counter(name for columns in own for name in columns)
    result = []
    for table, columns, only, file in zip(tables, own, sole, file_names(tables), strict=True):
        for name in columns:
            keeps_name = table.header and uses[name] == 1
            if name == only:
                result.append(name if keeps_name and table is tables[0] and name not in ("x", "0") else file)
            else:
                result.append(name if keeps_name else f"{file}: {name}")
    return result


def file_names(tables: Sequence[RawTable]) -> list[str]:
    """Each file's name without its extension or, for namesakes, the nearest folder that tells them apart."""
    paths = [
        PurePath(re.sub(EXTENSIONS, "", table.name, flags=re.IGNORECASE) or "data").parts for table in tables
    ]
    result = []
    # A name such as seed3 leaves it to the folder to say whose run this is.
    repeats = {parts for parts in paths if names.is_only_a_seed(parts[-1])}
    folders = {parts[:-1] for parts in repeats}
    shared_depth = len(commonprefix([*folders]))  # noqa: RUF071  These are lists of parts.
    for parts in paths:
        if 1 < len(folders) < len(repeats) and parts in repeats:
            result.append("/".join(parts[shared_depth:]))
            continue
        namesakes = [other for other in paths if other[-1] == parts[-1] and other != parts]
        for depth in range(1, len(parts) + 1):
            if all(other[-depth:][0] != parts[-depth] for other in namesakes):
                result.append(parts[-depth])
                break
        else:
            own = [part for part in parts if not all(part in other for other in namesakes)]
            result.append("/".join(own or parts))
    return result
