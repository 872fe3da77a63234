"""What the data can say about a column's role, wherever the rows are kept."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from cvicore.indices import INDICES
from cvicore.labelings.cells import Cells, count_cells
from cvicore.labelings.unassigned import Counted
from cvicore.reading import names
from cvicore.reading.table import Profile, RawTable

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}")


@dataclass(frozen=True, eq=False)
class Probe:
    columns: Sequence[str]
    profile: Callable[[str], Profile]
    together: Callable[..., Cells]
    """The rows counted by these columns, with missing labels as NO_LABEL."""
    defined: Mapping[str, str] = field(default_factory=dict)
    header: bool = True
    listed: bool = False

    @classmethod
    def of(cls, table: RawTable, missing: tuple[str, ...]) -> "Probe":
        def together(*columns: str) -> Cells:
            return count_cells([table.columns[name].labels(missing) for name in columns], None, None)

        def profile(name: str) -> Profile:
            return table.columns[name].profile(missing)

        return cls(list(table.columns), profile, together, table.defined, table.header, table.listed)

    def is_clustering(self, name: str) -> bool:
        """Whether its name or its file says so."""
        return self.defined.get(name) == "labeling" or names.CLUSTERING.within(name)

    def truth_rank(self, name: str) -> int:
        return 5 if self.defined.get(name) == "truth" else names.truth_rank(name)

    def is_row_numbers(self, name: str) -> bool:
        """Whole numbers with no name of their own, as pandas and R put before a table."""
        if not (self.header and names.ROW_NAMES.are(name) and (column := self.profile(name)).whole):
            return False
        # Stacked frames repeat their numbers, but far less than labels do.
        return column.distinct**2 > column.filled

    def has_wide_gaps(self, name: str) -> bool:
        """Whether these are numbers that do not count clusters off, as amounts do not."""
        column = self.profile(name)
        return column.numeric and (not column.whole or column.high - column.low >= 4 * column.distinct > 20)

    def is_in_words(self, name: str, beside: str | None = None) -> bool:
        """Whether the labels describe something, unlike 7, B, c12 or the classes of the column `beside`."""
        if self.profile(name).numeric or self.profile(name).one_per_row:
            return not self.profile(name).numeric
        *others, own = (
            column.names[:1000] for column in self.together(*filter(None, [beside, name])).columns
        )
        if others and 2 * len({*own} & {*others[0]}) >= len(own):
            return False
        if any(map(_DATE.match, own[:10])):
            return True
        stems = {re.sub(r"\d+", "", label) for label in own if re.search(r"\d", label)}
        bare = [label for label in own if len(label) > 2 and not re.search(r"\d", label)]
        return len(stems) > 1 or len(bare) > 1 or (bool(bare) and not stems)

    def has_few_labels(self, name: str) -> bool:
        """Whether its labels repeat as classes do, unlike names or addresses."""
        column = self.profile(name)
        return column.distinct <= max(column.filled / 10, column.filled**0.5)

    def agreement(self, first: str, second: str) -> float:
        """ARI on the rows where both have a label."""
        table = Counted(self.together(first, second), "drop").table
        return INDICES["adjusted_rand"].evaluate(table) if table else 0.0

    def are_twins(self, first: str, second: str) -> bool:
        """Whether they label the same rows with the same clustering."""
        a, b = self.profile(first), self.profile(second)
        return (a.distinct, a.filled) == (b.distinct, b.filled) and self.agreement(first, second) == 1

    def are_nested(self, first: str, second: str) -> bool:
        table = Counted(self.together(first, second), "drop").table
        return bool(table and table.cell_count in (table.class_count, table.cluster_count))
