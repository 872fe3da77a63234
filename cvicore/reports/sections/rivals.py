"""How the two clusterings that take no skill score."""

from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import winners
from cvicore.reports.chance_words import RIVALS
from cvicore.reports.document import Cell, Section, TextTable, Words, about, sentences
from cvicore.reports.sections.bias import by_order
from cvicore.reports.sections.parts import NONE, shown_number

_INTRO = (
    "Putting all objects in one cluster, or each in its own (singletons), takes no skill. An index that rates either "
    "above your clusterings is a poor judge on this truth."
)


def rivals_section(evaluation: Evaluation, words: Words) -> Section:
    return Section("Trivial rivals", _INTRO, about(words, "rivals"), tables=lambda: _rival_tables(evaluation))


def _rival_tables(evaluation: Evaluation) -> list[TextTable]:
    scores, rivals = evaluation.scores, evaluation.rivals
    if not rivals.runs:
        return []
    keys, alike = by_order(evaluation)
    rows = []
    for key in keys:
        top = scores.of(winners(scores, key), key)
        row = [Cell(evaluation.indices[key].title), Cell(shown_number(top[0])) if top else NONE]
        for rival in rivals.runs:
            count, total = evaluation.beaten_by(rival, key)
            beaten = f"beats {count:,} of {total:,}" if count else ""
            row.append(Cell(shown_number(rivals[rival, key, "value"]), beaten, 0 < count == total))
        rows.append(row)
    means = "Means over the data sets." if evaluation.has_ranks else ""
    caption = sentences(means, f"★ marks a rival that beats every real {evaluation.competing}.", alike)
    headers = ["Index", f"Best {evaluation.competing}", *(RIVALS[rival] for rival in rivals.runs)]
    return [TextTable(caption, headers, rows)]
