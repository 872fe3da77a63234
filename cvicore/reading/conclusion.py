"""The check on what the rules only assume: would the other reading of a column change the verdict?"""

from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np

from cvicore.formatting import quoted
from cvicore.labels import Labeling
from cvicore.messages import Message
from cvicore.reading.column_rules import DATA_SETS, SHARES, Rule, explain
from cvicore.reading.probe import Probe, adjusted_rand, numbers_in, pairs_of

_FAR_FINER = 20
_BEYOND_LUCK = 3
_USUAL_AGREEMENT = 0.6
"""With no truth, what stands in for the best score."""


def check(probe: Probe, truth: str | None, rules: Mapping[str, Rule], chosen: Sequence[str]) -> list[Message]:
    """An assumed candidate never comes first or second unasked, and no possible contender is left out unasked."""
    score = cache(partial(_score, probe, truth, chosen))
    unsure = {name: rule for name, rule in rules.items() if rule.certainty != "known"}
    leading = {name: rule for name, rule in unsure.items() if name in chosen and rule.role == "candidate"}
    if leading:
        second = sorted(map(score, chosen))[-2:][0]
        leading = {name: rule for name, rule in leading.items() if score(name) >= second}
    left_out = {name: rule for name, rule in unsure.items() if name not in chosen and score(name) > 0.05}
    scores = {*map(score, chosen)} if truth and left_out else {_USUAL_AGREEMENT, 1.0}
    best = max(scores) if truth else _USUAL_AGREEMENT
    # About as far as the interval of a lead reaches.
    contending = best - 2 / max(probe.profile(truth or chosen[0]).filled, 1) ** 0.5

    def could_matter(name: str, rule: Rule) -> bool:
        if rule is SHARES:  # Beside the shares, their largest is often scored already.
            return score(name) >= contending and score(name) not in scores
        least = contending if rule.certainty == "likely" else min(contending, best / 2)
        is_real = any(
            probe.deviations(other, name) > _BEYOND_LUCK for other in ([truth] if truth else chosen)
        )
        return score(name) >= (least if is_real else best)

    left_out = {name: rule for name, rule in left_out.items() if could_matter(name, rule)}
    shares = {name: left_out.pop(name) for name in list(left_out) if left_out[name] is SHARES}
    pooled = tuple(name for name, rule in rules.items() if rule is DATA_SETS)
    doubts = []
    if leading:
        doubts.append(
            candidate_doubt("assumed-candidate", f"{explain(leading)}, yet is scored", leading, chosen)
        )
    if left_out:
        cause = f"{explain(left_out)}. It is set aside, yet as a clustering it could change the verdict"
        doubts.append(candidate_doubt("left-out", cause, left_out, chosen))
    if shares:
        doubts.append(Message("shares", f"Not scored: {advice_on_shares(shares)}", about=tuple(shares)))
    if pooled:
        text = (
            f"The column {quoted(pooled)} suggests that several data sets are pooled here, and they are scored as "
            "one. If each was clustered alone, make a study, which splits them."
        )
        remedy, question = (
            "If not, name the candidates with {candidates}.",
            "Were all the rows clustered together?",
        )
        doubts.append(
            Message("pooled", text, remedy, pooled, question, {"Yes": {"candidates": tuple(chosen)}})
        )
    return doubts


def _score(probe: Probe, truth: str | None, chosen: Sequence[str], name: str) -> float:
    """Its ARI with the truth, or else with the nearest candidate. 0 for a column left out that cannot be a rival."""
    if name in chosen:
        return probe.agreement(truth, name) if truth else 0
    column, scores = probe.profile(name), [0.0]
    for other in [truth] if truth else chosen[:_FAR_FINER]:
        if name in probe.shares:
            cells = probe.together(other, *probe.shares[name])
            largest = Labeling(
                np.nan_to_num(numbers_in(cells.columns[1:])).argmax(axis=0), np.arange(len(cells.columns))
            )
            scores.append(adjusted_rand(pairs_of(cells.columns[0], largest, cells.counts)))
        elif (
            column.distinct < min(column.filled, _FAR_FINER * probe.profile(other).distinct)
            and not column.holds_lists
        ):
            # Duplicates share their names and addresses, and a file to estimate from must show those.
            describes = not truth and probe.make(name) == "words" and not probe.has_few_labels(name)
            if not describes:
                scores.append(probe.agreement(other, name) if truth else probe.agreement(name, other))
    return max(scores)


def advice_on_shares(columns: Mapping[str, Rule]) -> str:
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
    return Message(
        code,
        f"{cause[0].upper()}{cause[1:]}.",
        "Name the clusterings with {candidates}.",
        tuple(columns),
        f"Is {quoted(columns)} a clustering to judge?",
        {words: {"candidates": candidates} for words, candidates in answers if candidates},
    )
