"""The check on what the rules only assume: would the other reading of a column change the verdict?"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from cvicore.contingency import PairCounts
from cvicore.formatting import quoted
from cvicore.labels import Labeling
from cvicore.messages import Message
from cvicore.reading.column_rules import DATA_SETS, SHARES, Rule, explain
from cvicore.reading.probe import UNRELATED_BELOW, Probe, adjusted_rand, deviations, numbers_in, pairs_of

_FAR_FINER = _MOST_REFERENCES = 20
_BEYOND_LUCK = 3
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
    rivals = [
        name
        for name in unsure
        if name not in chosen and _could_contend(probe, truth, chosen, name, rules[name])
    ]
    left_out = {name: rules[name] for name in rivals if rules[name] is not SHARES}
    if left_out:
        cause = f"{explain(left_out)}. It is set aside, yet as a clustering it could change the verdict"
        yield candidate_doubt("left-out", cause, left_out, chosen)
    shares = tuple(name for name in rivals if name not in left_out)
    if shares:
        yield Message("shares", f"Not scored: {advice_on_shares(shares)}", about=shares)
    pooled = tuple(name for name, rule in rules.items() if rule is DATA_SETS)
    if pooled:
        text = (
            f"The column {quoted(pooled)} suggests that several data sets are pooled here, and they are scored as "
            "one. If each was clustered alone, make a study, which splits them."
        )
        remedy, answers = (
            "If not, name the candidates with {candidates}.",
            {"Yes": {"candidates": tuple(chosen)}},
        )
        yield Message("pooled", text, remedy, pooled, "Were all the rows clustered together?", answers)


def _could_contend(probe: Probe, truth: str | None, chosen: Sequence[str], name: str, rule: Rule) -> bool:
    """By its ARI with the truth, or else with the nearest candidate."""
    column, references = probe.profile(name), [truth] if truth else chosen[:_MOST_REFERENCES]
    most = min(column.filled, _FAR_FINER * max(probe.profile(other).distinct for other in references))
    if rule is SHARES:
        pairs = max(
            (_of_largest(probe, other, probe.shares[name]) for other in references), key=adjusted_rand
        )
    elif column.distinct >= most or column.holds_lists:
        return False
    elif truth:
        pairs = probe.pairs(truth, name)
    elif probe.is_like_names(name):
        return False  # Duplicates share their names, and a file to estimate from must show those.
    else:
        pairs = max((probe.pairs(name, other) for other in references), key=adjusted_rand)
    score = adjusted_rand(pairs)
    if score < UNRELATED_BELOW:
        return False
    scores = [probe.agreement(truth, other) for other in chosen] if truth else [_USUAL_AGREEMENT]
    is_largest = rule is SHARES and score in (scores if truth else [1])
    if is_largest or any(probe.are_twins(other, name) for other in chosen):
        return False  # It is a candidate again, under other names.
    least = best = max(scores)
    if deviations(pairs) > _BEYOND_LUCK:
        least -= 2 / column.filled**0.5  # About as far as the interval of a lead reaches.
        least = min(least, best / 2) if rule.certainty == "assumed" else least
    return score >= least


def _of_largest(probe: Probe, reference: str, shares: Sequence[str]) -> PairCounts:
    cells = probe.together(reference, *shares)
    largest = np.nan_to_num(numbers_in(cells.columns[1:])).argmax(axis=0)
    return pairs_of(cells.columns[0], Labeling(largest, np.arange(len(shares))), cells.counts)


def advice_on_shares(columns: Iterable[str]) -> str:
    return (
        f"{quoted(columns)} sum to 1 in each row, so they are the memberships of one clustering. To score it, add a "
        "column that names the largest in each row."
    )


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
