"""Whether a column says how much each row stands for, and whether that is a count or a weight."""

import math
from collections.abc import Sequence

from cvicore.doubts import Doubt
from cvicore.reading import names
from cvicore.reading.options import option
from cvicore.reading.probe import Probe


def guess_count(probe: Probe, free: Sequence[str], columns: Sequence[str]) -> tuple[str | None, list[Doubt]]:
    """A table of counts has only labels beside its counts, and lists no combination of them twice."""
    for name in filter(names.COUNT.are, free):
        counts, others = probe.profile(name), [other for other in columns if other != name]
        labels = [other for other in others if not _is_amount(probe, other)]
        if not (counts.whole and counts.low >= 0 and len(labels) >= 2):
            continue
        possible = counts.filled <= _combinations(probe, labels)
        if possible and probe.together(*labels).counts.max() == 1:
            return name, []
        if labels != others:
            continue  # Rows that have measurements of their own are single objects.
        answers = {"The number of objects in each row": {"count": name}, "Something else": {"count": ""}}
        doubt = Doubt(
            f"“{name}” is named like a count, but some rows repeat the same labels. Each row is taken as "
            f"{'that many objects' if possible else 'one object'}. Set {option('count')}.",
            f"What is “{name}”?",
            answers if possible else dict(reversed(answers.items())),
        )
        return name if possible else None, [doubt]
    return None, []


def is_weight(probe: Probe, count: str, id: str | None, labelings: Sequence[str]) -> bool:
    """Whether each row is one observed object, with a weight such as its length."""
    if id and not probe.is_row_numbers(id) and probe.profile(id).one_per_row:
        return True
    return not names.COUNT.within(count) and probe.profile(count).filled > _combinations(probe, labelings)


def _is_amount(probe: Probe, name: str) -> bool:
    return not (probe.is_clustering(name) or probe.truth_rank(name)) and probe.has_wide_gaps(name)


def _combinations(probe: Probe, columns: Sequence[str]) -> int:
    return math.prod(probe.profile(name).distinct + 1 for name in columns)
