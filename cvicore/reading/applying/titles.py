"""Which columns make one labeling, and what each labeling is called. Both follow from the layout alone."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from os.path import commonprefix
from string import digits
from typing import NamedTuple

from cvicore.reading.layout import BLOCK_KINDS, LABELINGS, ColumnLayout, having
from cvicore.reading.table import distinct_names

_PLACEHOLDERS = ("x", "0")
"""R and pandas write these above a column that has no name."""


class FileRoles(NamedTuple):
    """One of several files, with a column for each labeling."""

    title: str
    has_header: bool
    roles: Mapping[str, ColumnLayout]


def stem_of(name: str) -> str:
    return name.rstrip(digits)


def shared_prefix(parts: Sequence[str]) -> str:
    """What comes before the cluster in names such as gmm_0 and gmm_1, or p_cat and p_cow."""
    prefix = commonprefix(parts)  # noqa: RUF071  These are names, not paths.
    is_numbered = all(part[len(prefix) :][:1].isdigit() or part == prefix for part in parts)
    return re.sub(r"\d+$" if is_numbered else r"[^\W_]+$", "", prefix)


def block_title(parts: Sequence[str], has_header: bool) -> str:
    return (has_header and shared_prefix(parts).strip(" _.-")) or "memberships"


def titled_columns(columns: Mapping[str, ColumnLayout], has_header: bool) -> dict[str, list[str]]:
    """Under each title in one table, its column or its block of columns."""
    blocks = {parts[0]: parts for parts in blocks_of(columns)}
    if not blocks and not any(column.name for column in columns.values()):
        return {name: [name] for name in columns}
    in_blocks = {part for parts in blocks.values() for part in parts}
    titles, members = [], []
    for name, column in columns.items():
        if name in blocks:
            title = column.name or block_title(blocks[name], has_header)
            is_taken = title in columns and title not in in_blocks
            titles.append(f"{title} {column.kind}" if is_taken else title)
            members.append(blocks[name])
        elif name not in in_blocks:
            titles.append(column.name or name)
            members.append([name])
    return dict(zip(distinct_names(titles)[0], members, strict=True))


def blocks_of(columns: Mapping[str, ColumnLayout]) -> list[list[str]]:
    """Columns that are described alike make one labeling, or one for each stem if they are numbered."""
    in_blocks = [
        name for name, column in columns.items() if column.kind in BLOCK_KINDS and column.role in LABELINGS
    ]
    blocks = []
    for column, alike in groupby(in_blocks, columns.__getitem__):
        names = list(alike)
        by_stem = [list(parts) for _, parts in groupby(names, stem_of)]
        if column.name or column.kind in ("pairs", "counts") or min(map(len, by_stem)) < 2:
            blocks.append(names)
        else:
            blocks += by_stem
    return blocks


def repeated_truths(files: Sequence[FileRoles]) -> list[dict[str, tuple[int, str]]]:
    """For each file, the truths that it only repeats beside its candidates, with the file and column of the first."""
    firsts: dict[str, tuple[int, str]] = {}
    repeats: list[dict[str, tuple[int, str]]] = []
    for position, file in enumerate(files):
        repeats.append({})
        for name in having(file.roles, "truth"):
            first = firsts.setdefault(name.casefold(), (position, name))
            if first[0] != position and having(file.roles, "candidate"):
                repeats[-1][name] = first
    return repeats


def joined_titles(files: Sequence[FileRoles]) -> list[dict[str, str]]:
    """For each file, the titles in the joined table of the columns that go into it.

    A file's only labeling is named after the file. Other columns keep their names, unless two files share them.
    """
    labelings = [
        [name for name in having(file.roles, *LABELINGS) if name not in repeated]
        for file, repeated in zip(files, repeated_truths(files), strict=True)
    ]
    uses = Counter(name for own in labelings for name in own)
    seen: set[str] = set()
    wanted: list[dict[str, str]] = []
    for position, (file, own) in enumerate(zip(files, labelings, strict=True)):
        titles = {}
        for name in own:
            is_telling = file.has_header and uses[name] == 1
            is_alone = len(own) == 1 or (not is_telling and having(file.roles, "candidate") == [name])
            if file.roles[name].name:
                titles[name] = name
            elif is_alone:
                keeps_name = is_telling and position == 0 and name not in _PLACEHOLDERS
                titles[name] = name if keeps_name else file.title
            else:
                titles[name] = name if is_telling else f"{file.title}: {name}"
        for name, column in file.roles.items():
            # What several files say of the objects is kept once.
            if column.role not in (*LABELINGS, "id") and not (file.has_header and name in seen):
                seen.add(name)
                titles[name] = name if file.has_header and name not in uses else f"{file.title}: {name}"
        wanted.append(titles)
    distinct = iter(distinct_names(title for titles in wanted for title in titles.values())[0])
    return [{name: next(distinct) for name in titles} for titles in wanted]
