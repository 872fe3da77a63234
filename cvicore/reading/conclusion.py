"""The check on what the rules only assume: would the other reading of a column change the verdict?"""

from collections.abc import Iterator, Mapping, Sequence

from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading.column_rules import DATA_SETS, Rule, explain
from cvicore.reading.probe import UNRELATED_BELOW, Probe, adjusted_rand, deviations

_FAR_FINER = _MOST_REFERENCES = 20
_BEYOND_LUCK, _MOST_TRIED = 3, 8
_FEWEST_IN_A_PART = 20
_USUAL_AGREEMENT = 0.6
"""With no truth, what stands in for the best score."""


def check(
    probe: Probe, truth: str | None, rules: Mapping[str, Rule], chosen: Sequence[str]
) -> Iterator[Message]:
    """An assumed candidate never comes first or second unasked, and no possible contender is left out unasked."""
    unsure = {name: rule for name, rule in rules.items() if rule.certainty != "known"}
    assumed = {name: rule for name, rule in unsure.items() if rule.role == "candidate"}
    if truth and assumed:
        second = sorted(probe.agreement(truth, name) for name in chosen)[-2:][0]
        leading = {name: rule for name, rule in assumed.items() if probe.agreement(truth, name) >= second}
        if leading:
            yield candidate_doubt("assumed-candidate", f"{explain(leading)}, yet is scored", leading, chosen)
    left_out = {
        name: rule
        for name, rule in unsure.items()
        if name not in chosen and _could_contend(probe, truth, chosen, name, rule)
    }
    if left_out:
        cause = f"{explain(left_out)}. It is set aside, yet as a clustering it could change the verdict"
        yield candidate_doubt("left-out", cause, left_out, chosen)


def pooled(
    probe: Probe, truth: str | None, rules: Mapping[str, Rule], chosen: Sequence[str]
) -> list[Message]:
    """A column may tell data sets apart, going by its name or by runs that fit the truth only within each."""

    def divides(name: str) -> bool:
        column = probe.profile(name)
        if column.holds_lists or not (
            truth and probe.is_small and 1 < column.distinct <= column.filled / _FEWEST_IN_A_PART
        ):
            return False
        return any(probe.agree_only_within(name, truth, run) for run in chosen[:_MOST_TRIED])

    parts = [
        name
        for name, rule in rules.items()
        if rule is DATA_SETS or (rule.role != "candidate" and divides(name))
    ]
    text = (
        f"The column {quoted(parts)} suggests that several data sets are pooled here, and they are scored as "
        "one. If each was clustered alone, make a study that is split by it."
    )
    remedy, answers = "If not, name the candidates with {candidates}.", {"Yes": {"candidates": tuple(chosen)}}
    question = "Were all the rows clustered together?"
    return [Message("pooled", text, remedy, (*parts,), question, answers)] if parts else []


def _could_contend(probe: Probe, truth: str | None, chosen: Sequence[str], name: str, rule: Rule) -> bool:
    """By its ARI with the truth, or else with the nearest candidate."""
    column, references = probe.profile(name), [truth] if truth else chosen[:_MOST_REFERENCES]
    most = min(column.filled, _FAR_FINER * max(probe.profile(other).distinct for other in references))
    if column.distinct >= most or column.holds_lists:
        return False
    if truth:
        pairs = probe.pairs(truth, name)
    elif probe.is_like_names(name):
        return False  # Duplicates share their names, and a file to estimate from must show those.
    else:
        pairs = max((probe.pairs(name, other) for other in references), key=adjusted_rand)
    score = adjusted_rand(pairs)
    if score < UNRELATED_BELOW:
        return False
    scores = [probe.agreement(truth, other) for other in chosen] if truth else [_USUAL_AGREEMENT]
    if any(probe.are_twins(other, name) for other in chosen):
        return False  # It is a candidate again, under other names.
    least = best = max(scores)
    if deviations(pairs) > _BEYOND_LUCK:
        least -= 2 / column.filled**0.5  # About as far as the interval of a lead reaches.
        least = min(least, best / 2) if rule.certainty == "assumed" else least
    return score >= least


def candidate_doubt(code: str, cause: str, columns: Mapping[str, Rule], chosen: Sequence[str]) -> Message:
    answers = [
        ("Yes, score it", tuple(dict.fromkeys([*chosen, *columns]))),
        ("No, leave it out", tuple(name for name in chosen if name not in columns)),
    ]
    if not columns.keys() <= set(chosen):
        answers.reverse()
    text, remedy = f"{cause[0].upper()}{cause[1:]}.", "Name the clusterings with {candidates}."
    options = {words: {"candidates": candidates} for words, candidates in answers if candidates}
    return Message(
        code, text, remedy, tuple(columns), f"Is {quoted(columns)} a clustering to judge?", options
    )
