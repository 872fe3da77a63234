"""Overlapping and soft clusterings as one column each: from blocks of columns, lists in cells, or repeated ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from os.path import commonprefix
from string import digits
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.errors import InputError
from cvicore.formatting import counted, quoted
from cvicore.labelings import memberships
from cvicore.labels import BETWEEN, NO_LABEL, Array, Labeling
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.options import ReadOptions
from cvicore.reading.row_groups import row_groups
from cvicore.reading.table import Column, Profile, RawTable, describe, distinct_names
from cvicore.reading.values import as_labels, as_strings, as_text

_BRACKETS = "()[]{} '\","
_CONSTRUCTOR = r"^(frozen)?set\(|^c\(|^(integer|numeric|character)\(0"
"""As Python and R print a collection."""
_NUMPY_SCALAR = r"np\.\w+\(([^)]*)\)"
_SAMPLED_ROWS, _MOST_SPELLINGS = 5_000, 2_000_000
_PLAINLY_SEVERAL = 3
_SURE_PERCENT = 30
"""Among shares in percent, some object has at least this much in one cluster."""


@dataclass(frozen=True)
class Memberships:
    shares: Array | None = None
    parts: tuple[str, ...] = ()
    """The columns that it was made of."""
    doubt: Message | None = None
    fault: InputError | None = None
    """Like the doubt, it is raised only if the column is scored."""


_NONE = Memberships()


class MembershipColumn(Column):
    """Its labels are sets of clusters, or the largest shares."""

    def __init__(self, values: pa.Array | pa.ChunkedArray, about: Memberships) -> None:
        super().__init__(values)
        self.about, self.overlaps = (
            about,
            bool(pc.match_substring(self.spellings, BETWEEN).true_count),
        )

    @classmethod
    def of(cls, labels: Array, about: Memberships) -> "MembershipColumn":
        return cls(as_strings(labels), about)

    def take(self, rows: Array) -> "MembershipColumn":
        shares = self.about.shares
        about = (
            self.about if shares is None else replace(self.about, shares=shares[rows] * (rows >= 0)[:, None])
        )
        return MembershipColumn(self._dictionary.take(pa.array(rows, mask=rows < 0)), about)

    def tally(self, missing: tuple[str, ...], repeats: Array | None = None) -> Profile:
        """Of the clusters, so that the rules judge it as they would a partition."""
        clusters = pc.split_pattern(as_strings(self.labels(missing).names), BETWEEN).flatten().unique()
        return describe(clusters, super().tally(missing, repeats).filled, len(clusters))


def memberships_of(column: Column) -> Memberships:
    return column.about if isinstance(column, MembershipColumn) else _NONE


def with_memberships(table: RawTable, options: ReadOptions) -> RawTable:
    """The same table if it has none."""
    columns, defined = dict(table.columns), dict(table.defined)
    blocks = {} if table.listed else {block.titles[0]: block for block in _blocks(table, options)}
    if blocks:
        inside, columns = {name for block in blocks.values() for name in block.titles}, {}
        for name, column in table.columns.items():
            if name in blocks:
                stem, column = _as_one(table, *blocks[name], options)
                name = distinct_names([*(table.columns.keys() - inside), *columns, stem])[0][-1]
                if column.about.shares is not None and _is_named_as_a_clustering(stem, column.about.parts):
                    defined[name] = "labeling"
            elif name in inside:
                continue
            columns[name] = column
    for name, column in columns.items() if options.overlapping is not False else ():
        if not (isinstance(column, MembershipColumn) or table.defined.get(name) in ("id", "other")):
            columns[name] = _from_cells(name, column, options) or column
    return table if columns == table.columns else replace(table, columns=columns, defined=defined)


def _is_named_as_a_clustering(stem: str, parts: Sequence[str]) -> bool:
    """Clusters are numbered. The shares of “spliced” and “unspliced” may only describe an object."""
    is_numbered = all(re.search(r"\d", part) for part in parts) or names.is_clustering(stem)
    return is_numbered and not (names.truth_rank(stem) or names.is_description(stem))


class _Block(NamedTuple):
    titles: list[str]
    whole: int = 1
    """What stands for a whole object: 100 where the shares are in percent."""


def _blocks(table: RawTable, options: ReadOptions) -> Iterator[_Block]:
    def may_be_share(name: str) -> bool:
        profile = table.columns[name].profile(options.missing_labels)
        if not profile.numeric:
            return table.columns[name].is_boolean
        return not profile.whole or (profile.low >= 0 and profile.high <= 1)

    def sampled(titles: list[str]) -> Array:
        values = np.array([table.columns[name].sample(rows).numbers() for name in titles])
        return np.nan_to_num(values[:, ~np.isnan(values).all(axis=0)], posinf=0, neginf=0)

    def are_percents(titles: list[str]) -> bool:
        profiles = [table.columns[name].profile(options.missing_labels) for name in titles]
        if not all(profile.numeric and profile.high <= 100 for profile in profiles):
            return False
        is_high = any(profile.high >= _SURE_PERCENT for profile in profiles)
        return is_high and _size_of_shares(titles, sampled(titles) / 100, table.header) == len(titles)

    rows = np.linspace(0, len(table) - 1, min(len(table), _SAMPLED_ROWS)).round().astype(np.intp)
    # Whole percents look like labels, so only their names can tell where a block starts.
    namesakes = [list(titles) for _, titles in groupby(table.columns, _stem)]
    percents = [titles for titles in namesakes if len(titles) > 1 and are_percents(titles)]
    yield from (_Block(titles, 100) for titles in percents)
    taken = {name for titles in percents for name in titles}
    for is_possible, neighbours in groupby(
        table.columns, lambda name: name not in taken and may_be_share(name)
    ):
        titles = list(neighbours)
        if not is_possible or len(titles) < 2:
            continue
        values = sampled(titles)
        is_whole_table, start = len(titles) >= len(table.columns) - 1, 0
        while values.size and start < len(titles) - 1:
            rest = titles[start:], values[start:]
            size = _size_of_cover(*rest, is_whole_table and not start, options) or _size_of_shares(
                *rest, table.header
            )
            if size:
                yield _Block(titles[start : start + size])
            start += size or 1


def _stem(title: str) -> str:
    return title.rstrip(digits)


def _namesakes(titles: Sequence[str]) -> int:
    """How many of the first names differ only in a final number."""
    return 1 if names.has_seed(titles[0]) else len(list(next(groupby(titles, _stem))[1]))


def _size_of_shares(titles: Sequence[str], values: Array, header: bool) -> int:
    """How many of the first columns sum to 1 in most rows, or 0."""
    alike, totals = _namesakes(titles), np.cumsum(np.median(values, axis=1))
    ends = np.flatnonzero((np.cumsum(values.mean(axis=1)) > 0.7) & (totals < 1.3))
    fits = {}
    for size in sorted({*(ends[:10] + 1).tolist(), alike} - {1}):
        block = values[:size]
        errors, tolerance = np.abs(block.sum(axis=0) - 1), memberships.rounding_tolerance(block.T)
        if memberships.is_crisp(block):
            # Two labelings of 0 and 1 may be one clustering with its labels swapped, or a truth and its match.
            is_block = not errors.any() and (size > 2 or (header and alike == 2))
        else:
            # Unrelated columns can come near 1 too, but hardly ever as near as rounding leaves it.
            is_block = np.mean(errors <= tolerance + 1e-9) > 0.7 and (
                size == alike or np.mean(errors < 1e-3) > 0.3
            )
        if is_block:
            fits[size] = round(float(errors.clip(max=0.5).mean()), 9), size != alike
    return min(fits, key=fits.__getitem__, default=0)


def _size_of_cover(titles: Sequence[str], values: Array, is_whole_table: bool, options: ReadOptions) -> int:
    """Of 0/1 columns. Clusters mostly exclude each other, while runs with two clusters go together or are flipped."""
    size = _namesakes(titles)
    if size == 1 and is_whole_table and not any(map(names.is_named_as_labels, titles)):
        size = len(titles)
    block = values[:size]
    if (
        options.overlapping is False
        or size < 2
        or not memberships.is_crisp(block)
        or block.sum(axis=0).max() < 2
    ):
        return 0
    varying = block[block.std(axis=1) > 0]
    if options.overlapping or len(varying) < 3:
        return size if options.overlapping else 0
    together = np.corrcoef(varying)[np.triu_indices(len(varying), 1)]
    is_apart = together.mean() < 0.02 and np.median(np.abs(together)) < 0.55 and block.mean() < 0.45
    return size if is_apart else 0


def _as_one(
    table: RawTable, block: list[str], whole: int, options: ReadOptions
) -> tuple[str, MembershipColumn]:
    prefix = commonprefix(block)  # noqa: RUF071  These are names, not paths.
    is_numbered = all(name[len(prefix) :][:1].isdigit() or name == prefix for name in block)
    prefix = re.sub(r"\d+$" if is_numbered else r"[^\W_]+$", "", prefix)
    stem, clusters = prefix.strip(" _.-"), np.array([name[len(prefix) :] or name for name in block], object)
    title = stem if table.header and stem else "memberships"
    matrix = np.column_stack([table.columns[name].numbers() for name in block]) / whole
    about = Memberships(parts=tuple(block))
    if memberships.is_crisp(np.nan_to_num(matrix)):
        rows, codes = np.nonzero(matrix == 1)
        is_plain = options.overlapping or (table.header and names.NUMBERED_CLUSTER.within(stem))
        if not is_plain and np.bincount(rows).max(initial=0) > 1:
            cause = f"{quoted(block, 3)} are read as the overlapping clusters of one clustering"
            about = replace(
                about, doubt=_doubt(title, f"{cause}, but each could be a labeling of its own.", True)
            )
        return title, MembershipColumn.of(
            memberships.set_labels(rows, Labeling(codes, clusters), len(table)), about
        )
    try:
        role = f"{quoted(block, 3)} in “{table.name}”"
        shares = memberships.as_shares(matrix, role, memberships.rounding_tolerance(matrix), first_row=1)
        about = replace(about, shares=shares)
    except InputError as fault:
        shares, about = np.nan_to_num(matrix), replace(about, fault=fault)
    return title, MembershipColumn.of(
        np.append(clusters, np.array(None))[memberships.largest_shares(shares)], about
    )


def _from_cells(name: str, column: Column, options: ReadOptions) -> MembershipColumn | None:
    """A list is of clusters if its entries are labels of their own elsewhere, or numbers in lists of any length."""
    if column.holds_lists:
        return _from_arrow_lists(column)
    if not column.holds_text:
        return None
    profile = column.profile(options.missing_labels)
    is_amount = profile.numeric and (
        profile.whole or not names.is_named_as_labels(name)
    )  # With a decimal comma.
    if is_amount or names.ID.are(name) or (profile.one_per_row and profile.filled > _SAMPLED_ROWS):
        return None
    spellings = column.spellings
    if len(spellings) > _MOST_SPELLINGS or not pc.match_substring_regex(spellings, r"[;|,]|\d \d").true_count:
        return None
    labels = column.labels(options.missing_labels)
    text = as_strings(labels.names)
    text = pc.replace_substring_regex(
        pc.replace_substring_regex(text, _NUMPY_SCALAR, r"\1"), _CONSTRUCTOR, "["
    )
    are_numbers = not pc.match_substring_regex(text, r"[^-\d\s;|,()\[\]{}]|\d-").true_count
    lists = pc.split_pattern_regex(pc.utf8_trim(text, _BRACKETS), r"[;|,\s]+" if are_numbers else "[;|,]")
    members = as_labels(pc.utf8_trim(lists.flatten(), _BRACKETS), ())
    owners, lengths = pc.list_parent_indices(lists).to_numpy(), lists.value_lengths().to_numpy()
    several = np.flatnonzero(lengths > 1)
    if not len(several):
        return None
    is_alone = np.isin(members.codes[lengths[owners] > 1], members.codes[lengths[owners] == 1])
    is_bracketed = not pc.match_substring_regex(text, r"^[\[{]").false_count
    # A cluster that was split into 1,0 and 1,1 is no label of its own any more.
    parents = np.unique(members.codes[owners.searchsorted(several)])
    are_parts = not (
        is_bracketed or options.overlapping or np.isin(parents, members.codes[lengths[owners] == 1]).any()
    )
    if are_parts and pc.ends_with(text, ",0").true_count >= len(parents):
        return None
    is_list = not are_parts and (is_alone.mean() > 0.5 or (are_numbers and np.ptp(lengths) > 0))
    if not (
        is_list
        or are_numbers
        or is_alone.mean() > 0.5
        or (options.overlapping and names.is_named_as_labels(name))
    ):
        return None
    is_list, example = bool(is_list or options.overlapping), quoted([labels.names[several[0]]])
    doubt = None
    if not (options.overlapping or (is_list and (is_bracketed or len(several) >= _PLAINLY_SEVERAL))):
        readings = ["one label", "several labels"]
        text = f"In “{name}”, {example} is read as {readings[is_list]}, but could be {readings[not is_list]}."
        doubt = _doubt(name, text, is_list)
    sets = memberships.set_labels(owners, members, len(labels.names)) if is_list else labels.names
    return MembershipColumn.of(np.append(sets, np.array(None))[labels.codes], Memberships(doubt=doubt))


def _from_arrow_lists(column: Column) -> MembershipColumn | None:
    """Lists of floats are embeddings, and lists in which an entry repeats are no sets."""
    lists = column.values.combine_chunks()
    kind = getattr(lists.type, "value_type", pa.null())
    if not (pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string())):
        return None
    members, owners = as_labels(as_text(lists.flatten()), ()), pc.list_parent_indices(lists).to_numpy()
    sets = memberships.set_labels(owners, members, len(lists))
    repeats = len(owners) - len(np.unique(owners * np.int64(len(members.names) + 1) + members.codes))
    return None if repeats > len(owners) / 10 else MembershipColumn.of(sets, Memberships())


def gathered(
    name: str, column: Column, objects: Array, options: ReadOptions, is_plain: bool
) -> MembershipColumn:
    """Each row with all the labels that the rows of its object have."""
    sets = memberships.set_labels(objects, column.labels(options.missing_labels), int(objects.max()) + 1)
    rows = np.bincount(objects)
    repeated, doubt = int((rows > 1).sum()), None
    is_common = repeated >= max(_PLAINLY_SEVERAL, np.count_nonzero(rows) / 20) and (rows == 1).any()
    if not (is_plain or options.overlapping or is_common):
        cause = f"In “{name}”, {counted(repeated, 'id')} with several rows {'is' if repeated == 1 else 'are'} read as"
        doubt = _doubt(name, f"{cause} being in several clusters, but that could be a slip.", True)
    return MembershipColumn.of(sets[objects], Memberships(doubt=doubt))


def with_repeats_gathered(table: RawTable, options: ReadOptions) -> RawTable:
    """For a table on its own, whose user has said that clusters overlap: one row for each object and run."""
    ids = (
        [names.find(options.id, table.columns, "id")]
        if options.id
        else [*filter(names.ID.are, table.columns)]
    )
    if not (options.overlapping and options.id != "" and (ids or len(table.columns) > 2)):
        return table
    id = next(iter(ids or table.columns))
    keys = [name for name in table.columns if name in (id, options.by) or names.names_runs(name)]
    objects, firsts = row_groups(table, keys)
    if len(firsts) == len(table) or (not ids and names.is_named_as_labels(id)):
        return table
    columns = {}
    for name, column in table.columns.items():
        codes = np.full(len(table), NO_LABEL) if column.holds_lists else column.labels().codes
        if (codes != codes[firsts][objects]).any():
            column = gathered(name, column, objects, options, is_plain=True)
        columns[name] = column.take(firsts)
    return replace(table, columns=columns, index=None, defined={**table.defined, id: "id"})


def _doubt(about: str, text: str, overlapping: bool) -> Message:
    answers = {"Yes": {"overlapping": True}, "No": {"overlapping": False}}
    in_order = answers if overlapping else dict(reversed(answers.items()))
    return Message(
        "overlapping", text, "Set {overlapping}.", (about,), "Can an object be in several clusters?", in_order
    )
