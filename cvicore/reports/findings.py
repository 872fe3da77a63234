"""Reasons to doubt a score, in words: bias, trivial rivals and unassigned objects."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from cvicore.bias.status import IN_WORDS, Bias
from cvicore.formatting import counted, listed, number, percent
from cvicore.indices import INDICES
from cvicore.reports.model import (
    HEADLINE,
    POLICIES,
    RIVALS,
    TREATED,
    Candidate,
    Finding,
    Report,
    Scored,
    Truth,
)
from cvicore.reports.ranking import AMI, ARI, best, winners, winners_after_chance

# Indices that people rank by. One-sided ones, such as recall, are won by a trivial rival by design.
RANKING_INDICES = (*HEADLINE, "fowlkes_mallows", "variation_of_information", "accuracy")

_ADJUSTED_FORM = {"rand": ARI, "normalized_mutual_info": AMI}
_HARMLESS_DRIFT = 0.01


def bias_findings(report: Report, truth: Truth) -> Iterator[Finding]:
    side = "exactly" if truth.q == 0.5 else "below" if truth.q < 0.5 else "above"
    yield Finding(
        "bias",
        f"Two random objects share a true class with chance q = {number(truth.q)}, which is {side} one half. "
        f"Put as quadratic entropy, H2 = 2(1 − q) = {number(truth.h2)}. The Rand index flips at q = ½, H2 = 1.",
    )
    yield from _drifts(report)
    if report.recommended is None:
        return  # Among guesses, a change of winner is noise.
    changed = {key: text for key in HEADLINE if (text := _changed_winner(report.candidates, key))}
    for key, text in changed.items():
        yield Finding("bias", text, warning=key in _ADJUSTED_FORM)
    if not changed and len(report.candidates) > 1:
        yield Finding("bias", "On the leading indices, bias does not decide the overall winner.")
    for stem, series in _series(report.candidates).items():
        text = _changed_winner(series, "rand")
        if text and text != changed.get("rand"):
            yield Finding("bias", f"Among the {stem} runs alone, the {text}", warning=True)


def _drifts(report: Report) -> Iterator[Finding]:
    if report.drift is None:
        return
    fewest, most = report.drift.clusters
    for key in HEADLINE:
        status = report.bias[key]
        if status and status is not Bias.NCneu and key in report.drift.scores:
            start, end = report.drift.scores[key]
            size = " That is too little to matter." if abs(end - start) < _HARMLESS_DRIFT else ""
            yield Finding(
                "bias",
                f"{INDICES[key].title} {IN_WORDS[status]} ({status}): a random candidate scores {number(start)} "
                f"with {fewest:,} clusters and {number(end)} with {most:,}.{size}",
            )
    if neutral := [INDICES[key].symbol for key in HEADLINE if report.bias[key] is Bias.NCneu]:
        yield Finding("bias", f"No lean either way (NCneu) among random candidates: {listed(neutral)}.")


def _changed_winner(candidates: Mapping[str, Candidate], key: str) -> str:
    before, after = winners(candidates, key), winners_after_chance(candidates, key)
    if not before or not after or set(before) & set(after):
        return ""
    symbol, picked, fair = INDICES[key].symbol, candidates[before[0]], candidates[after[0]]
    if picked.chance_level(key) - fair.chance_level(key) < 0.001:
        return ""  # A near tie, in which rounding would hide the cause.
    lead = number(picked.score(key) - fair.score(key))
    adjusted = (
        INDICES[_ADJUSTED_FORM[key]].symbol if key in _ADJUSTED_FORM else f"{symbol} adjusted for chance"
    )
    return (
        f"{INDICES[key].title} picks {before[0]} ({counted(picked.clusters, 'cluster')}) "
        f"where {adjusted} picks {after[0]} "
        f"({counted(fair.clusters, 'cluster')}). That is bias: shuffled labels already get {symbol} "
        f"{number(picked.chance_level(key))} with the first and only {number(fair.chance_level(key))} with the "
        f"second, a head start that outweighs its lead of {lead}."
    )


def _series(candidates: Mapping[str, Candidate]) -> dict[str, dict[str, Candidate]]:
    """Runs of one method, known by names that differ only in a final number."""
    by_stem: dict[str, dict[str, Candidate]] = defaultdict(dict)
    for name, candidate in candidates.items():
        by_stem[re.sub(r"[\W_\d]+$", "", name)][name] = candidate
    return {stem: series for stem, series in by_stem.items() if stem and 2 < len(series) < len(candidates)}


def is_trivial(candidate: Candidate) -> bool:
    return candidate.clusters in (1, candidate.n)


def beaten(report: Report, rival: Scored, key: str) -> tuple[int, int]:
    """How many of the candidates that are not trivial themselves a rival beats, and how many there are."""
    sign, real = INDICES[key].sign, [each for each in report.candidates.values() if not is_trivial(each)]
    return sum(sign * (rival.score(key) - each.score(key)) > 1e-12 for each in real), len(real)


def rival_findings(report: Report) -> list[Finding]:
    texts = [_rival_wins(report, slug) for slug in report.rivals]
    for name, candidate in report.candidates.items():
        if candidate.n > 1 and is_trivial(candidate):
            kind = "one big cluster" if candidate.clusters == 1 else "all singletons"
            cause = "leaves every object unassigned, so it is" if candidate.unassigned == report.n else "is"
            won = [INDICES[key].title for key in RANKING_INDICES if name in report.winners[key]]
            still = f" It still wins on {listed(won)}." if won and len(report.candidates) > 1 else ""
            texts.append(f"{name} {cause} just {kind}.{still}")
    calm = Finding(
        "rivals", "Neither trivial rival beats most of the candidates on an index that people rank by."
    )
    return [Finding("rivals", text, True) for text in texts if text] or [calm]


def _rival_wins(report: Report, slug: str) -> str:
    rival, by_tally = report.rivals[slug], defaultdict(list)
    for key in RANKING_INDICES:
        count, total = beaten(report, rival, key)
        # On an adjusted index a rival scores 0, and the verdict already speaks of candidates below that.
        if 2 * count > total and key not in (ARI, AMI):
            by_tally[count, total].append(f"{INDICES[key].name} ({number(rival.score(key))})")
    wins = [
        f"{_share(*tally)} on {listed(names, 6)}" for tally, names in sorted(by_tally.items(), reverse=True)
    ]
    return (
        f"{RIVALS[slug]} takes no skill, yet beats {'; and '.join(wins)}. Do not rank by these."
        if wins
        else ""
    )


def _share(count: int, total: int) -> str:
    if count < total:
        return f"{count:,} of {total:,} real candidates"
    return "every real candidate" if total > 1 else "the candidate"


def unassigned_findings(report: Report) -> Iterator[Finding]:
    loose = {name: each.unassigned for name, each in report.candidates.items() if each.unassigned}
    if not loose:
        return
    amounts = [f"{name} {count:,} ({percent(count / report.n)})" for name, count in loose.items()]
    yield Finding(
        "unassigned",
        f"Objects with no cluster: {listed(amounts)}. Here they are {TREATED[report.unassigned]}.",
    )
    if report.decided_by is None:
        return
    key, current = report.decided_by, report.winners[report.decided_by]
    for policy, words in POLICIES.items():
        found = {
            name: each.by_policy.get(policy, each.scores)[key] for name, each in report.candidates.items()
        }
        scores = {name: -math.inf if score is None else score for name, score in found.items()}
        if (other := best(scores)) and current and not set(other) & set(current):
            name = other[0]
            caution = ""
            if policy == "drop" and name in loose:
                caution = (
                    f" It would be judged only on the {percent(1 - loose[name] / report.n)} that it assigned."
                )
            yield Finding(
                "unassigned",
                f"The policy for unassigned objects changes the winner: with them {words}, {name} "
                f"({INDICES[key].symbol} {number(scores[name])}) would beat {current[0]}.{caution}",
                True,
            )
