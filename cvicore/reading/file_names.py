"""What several files are called in a result, an option and a layout."""

import re
from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import PurePath

from cvicore.reading import names
from cvicore.reading.table import distinct_names

EXTENSIONS = (
    r"(\.(csv|tsv|tab|txt|dat|npy|h5ad|parquet|pq|xls[xmb]?|ods|clstr|clu|f?tree|binning|arff|pa))?(\.gz)?$"
)


def without_extension(name: str) -> str:
    return re.sub(EXTENSIONS, "", name, flags=re.IGNORECASE)


def file_titles(files: Sequence[str]) -> list[str]:
    """Each file's name without its extension or, for namesakes, the nearest folder that tells them apart."""
    paths = [PurePath(without_extension(file)).parts or ("data",) for file in files]
    by_name = defaultdict(list)
    for parts in paths:
        by_name[parts[-1]].append(parts)
    # A name such as seed3 leaves it to the folder to say whose run this is.
    seeds = {parts for parts in paths if names.SEED.are(names.without_numbers(parts[-1]))}
    folders = {parts[:-1] for parts in seeds}
    shared_depth = len(commonprefix([*folders]))  # noqa: RUF071  These are lists of parts.
    titles = []
    for parts in paths:
        if 1 < len(folders) < len(seeds) and parts in seeds:
            titles.append("/".join(parts[shared_depth:]))
        else:
            titles.append(_told_apart(parts, [other for other in by_name[parts[-1]] if other != parts]))
    return distinct_names(titles)[0]


def _told_apart(parts: tuple[str, ...], namesakes: Sequence[tuple[str, ...]]) -> str:
    for depth in range(1, len(parts) + 1):
        if all(other[-depth:][0] != parts[-depth] for other in namesakes):
            return parts[-depth]
    own = [part for part in parts if not all(part in other for other in namesakes)]
    return "/".join(own or parts)
