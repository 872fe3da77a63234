"""The scores under each policy for unassigned objects."""

from cvicore.arguments import POLICIES
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import winners
from cvicore.formatting import mean_count, percent
from cvicore.reports.document import Cell, Section, TextTable, Words, about, sentences
from cvicore.reports.sections.parts import MOST_ROWS, shown_number, star_key

_INTRO = "An object is unassigned when a clustering gives it no label, or the label for noise."
_OTHERS_SHOWN = 3


def unassigned_section(evaluation: Evaluation, words: Words) -> Section | None:
    if not about(words, "unassigned"):
        return None
    return Section(
        "Unassigned", _INTRO, about(words, "unassigned"), tables=lambda: _policy_tables(evaluation)
    )


def _policy_tables(evaluation: Evaluation) -> list[TextTable]:
    """The entrants that leave objects unassigned, beside the best of those that do not."""
    if not evaluation.by_policy:
        return []
    everyone = evaluation.scores.runs
    complete = [name for name in everyone if not evaluation.unassigned_by(name)]
    hidden = set(complete[_OTHERS_SHOWN:])
    names = [name for name in everyone if name not in hidden]
    decider = evaluation.index
    other = evaluation.indices[evaluation.usual.second_opinion(decider.key)]
    rows = {}
    for name in names:
        count = evaluation.unassigned_by(name)
        rows[name] = [
            Cell(name),
            Cell(mean_count(count), percent(evaluation.share_unassigned_by(name)) if count else ""),
        ]
    for scores in evaluation.by_policy.values():
        starred = winners(scores, decider.key, names) if len(names) > 1 else []
        for name, row in rows.items():
            beside = ""
            if other.key in evaluation.keys:
                beside = f"{other.symbol} {shown_number(scores[name, other.key, 'value'])}"
            row.append(Cell(shown_number(scores[name, decider.key, "value"]), beside, name in starred))
    policies = [POLICIES[policy].capitalize() for policy in evaluation.by_policy]
    caption = sentences(f"{decider.symbol} under each policy.", star_key(evaluation))
    table = TextTable(caption, [evaluation.competing.title(), "Unassigned", *policies], list(rows.values()))
    return [table.top(MOST_ROWS)]
