"""The audit of an index as users hold it."""

from typing import Self

from cvicore.arguments import Progress, whole_number
from cvicore.bias.flips import sides
from cvicore.bias.properties import applies
from cvicore.bias.theory import on_random_candidates
from cvicore.errors import InputError
from cvicore.evaluation.audits import AuditNumbers, audit_numbers
from cvicore.evaluation.scores import Quantity
from cvicore.indices import Index, get_index
from cvicore.indices.registry import IndexName
from cvicore.progress import progress_bar
from cvicore.reports import audit_sections, stored
from cvicore.reports.audit_words import audit_words
from cvicore.reports.document import Document, TextTable, Words
from cvicore.reports.property_words import PROPERTIES
from cvicore.reports.result import Charts, Measured, Result

_MOST_CLASSES = 200


class Audit(Result):
    """What `audit` found.

    Attributes
    ----------
    verdict : str
        The index's bias and its main faults, in a few sentences.
    ground_truth_bias : set
        "GT1" if its preference changes with the number of classes, and "GT2" if it changes with their sizes.
        As in the bias paper, a change from a preference to none counts too.
    properties : dict
        For symmetry, baseline, monotonicity and triangle: whether no counterexample was found.
    equals, ranks_like : list of str
        The keys of the known indices that it equals, and of the others that put candidates in the same order.

    Examples
    --------
    >>> import cvicore
    >>> cvicore.Audit.from_json(cvicore.audit("JI").to_json()).ranks_like
    ['dice', 'sokal_sneath_2', 'adapted_rand_error']
    """

    kind = "audit"

    def __init__(
        self, index: Index, numbers: AuditNumbers, words: Words, saved: stored.Saved | None = None
    ) -> None:
        super().__init__(words, saved)
        self.index = index
        self.numbers = numbers

    @classmethod
    def of(cls, index: Index, progress: Progress) -> Self:
        numbers = audit_numbers(index, progress)
        return cls(index, numbers, audit_words(index, numbers))

    @classmethod
    def _of_saved(cls, saved: stored.Saved) -> Self:
        assert isinstance(saved.numbers, stored.AuditedIndex)
        return cls(*saved.numbers, saved.words, saved)

    @property
    def ground_truth_bias(self) -> set[str]:
        behaviour = self.numbers.behaviour
        return {kind for kind, is_found in (("GT1", behaviour.gt1), ("GT2", behaviour.gt2)) if is_found}

    @property
    def properties(self) -> dict[str, bool]:
        """An index with no fixed best score defines no distance, and so lacks the triangle inequality."""
        return {
            name: applies(self.index, name) and name not in self.numbers.counterexamples
            for name in PROPERTIES
        }

    @property
    def equals(self) -> list[str]:
        return self.numbers.equals

    @property
    def ranks_like(self) -> list[str]:
        return self.numbers.ranks_like

    def flip_points(self, r: int) -> list[float]:
        """The shares p1 of the first of r classes at which the index's preference changes sides."""
        r = whole_number(r, "The number of classes r", at_least=2)
        known = {column.classes: column.flips for column in self.numbers.sides}
        if r in known:
            return list(known[r])
        if self._saved and self.index.definition:
            raise InputError(f"The saved audit has flip points only for r = {', '.join(map(str, known))}.")
        if self.numbers.trials and r > _MOST_CLASSES:
            raise InputError(f"A simulated index has flip points for at most {_MOST_CLASSES} classes.")
        return sides(on_random_candidates(self.index), r, self.numbers.n, self.numbers.trials).flips

    def document(self) -> Document:
        return audit_sections.audit_document(self.index, self.numbers, self.words)

    def charts(self) -> Charts:
        return audit_sections.audit_charts(self.index, self.numbers)

    def measured(self, index: Index, quantity: Quantity) -> Measured:
        raise InputError("An audit has no score to test.")

    @property
    def has_objects(self) -> bool:
        return False

    def to_csv(self, *, wide: bool = False) -> str:
        """The curves of both experiments or, if `wide`, the table for a paper."""
        if wide:
            table = self._for_a_paper()
            return self._csv([table.headers, *([cell.text for cell in row] for row in table.rows)])
        rows = [
            (self.index.key, curve.classes, curve.first_share, clusters, score, str(curve.status))
            for curve in self.numbers.curves
            for clusters, score in zip(curve.clusters, curve.scores, strict=True)
        ]
        return self._csv([("index", "classes", "first_share", "clusters", "score", "bias"), *rows])

    def _for_a_paper(self) -> TextTable:
        return audit_sections.summary_table(self.index, self.numbers)

    def _stored(self) -> bytes:
        return stored.audit_json(self.index, self.numbers, self.words)


def audit(index: IndexName) -> Audit:
    """Test an index for bias as the bias paper tested Rand, and look for its faults and its twins.

    Parameters
    ----------
    index : str or index
        A key, a symbol, a formula of the pair counts, or what `define_index` gave.

    Examples
    --------
    >>> import cvicore
    >>> audit = cvicore.audit("RI")
    >>> sorted(audit.ground_truth_bias), round(audit.flip_points(4)[0], 6)
    (['GT1', 'GT2'], 0.683013)
    """
    chosen = get_index(index)
    with progress_bar("Auditing") as progress:
        return Audit.of(chosen, progress)
