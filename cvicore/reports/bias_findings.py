"""Whether an index's bias, or a rival that takes no skill, changes who wins."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cvicore.bias.status import IN_WORDS, Bias
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Ranking, merits_of, winners, winners_after_chance
from cvicore.evaluation.scores import mean
from cvicore.evaluation.usual_indices import AMI, ARI
from cvicore.formatting import listed, mean_count, number
from cvicore.reports.chance_words import RIVALS, so_many
from cvicore.reports.document import Finding, sentences
from cvicore.reports.shown_indices import headline, with_intervals

_ADJUSTED_FORM = {"rand": ARI, "normalized_mutual_info": AMI}
_HARMLESS_DRIFT = 0.01
_NOTABLE_GAIN = 0.5
_HEAD_START = 0.001
"""Less than this is a near tie, in which rounding would hide the cause."""
_MOST_TRIVIAL = 5


class _Change(NamedTuple):
    """An index's winner, and its winner once chance is allowed for."""

    picked: str
    fair: str


def about_bias(evaluation: Evaluation) -> Iterator[Finding]:
    if not evaluation.has_ranks:
        yield from _where_rand_flips(evaluation)
        yield from _drifts(evaluation)
    # Among guesses, a change of winner is noise.
    if evaluation.recommended and len(evaluation.scores.runs) > 1:
        yield from _changed_ranks(evaluation) if evaluation.has_ranks else _changed_winners(evaluation)
    trivial = [*_trivial_rivals(evaluation), *_trivial_entrants(evaluation)]
    text = f"Neither trivial rival beats most of the {evaluation.competing}s on an index that people rank by."
    yield from trivial or [Finding("rivals", text, code="no-rival-wins")]


# On one data set


def _where_rand_flips(evaluation: Evaluation) -> Iterator[Finding]:
    if "rand" not in evaluation.usual.headline:
        return
    truth = evaluation.first.truths[0]
    side = "exactly" if truth.q == 0.5 else "below" if truth.q < 0.5 else "above"
    text = (
        f"Two random objects share a true class with chance q = {number(truth.q)}, which is {side} one half. "
        f"Put as quadratic entropy, H2 = 2(1 − q) = {number(truth.h2)}. The Rand index flips at q = ½, H2 = 1."
    )
    yield Finding("bias", text, code="rand-flips")


def _drifts(evaluation: Evaluation) -> Iterator[Finding]:
    bias, drift = evaluation.first.leaning(with_intervals(evaluation))
    if drift is None:
        return
    fewest, most = drift.clusters
    for key, status in bias.items():
        if status in (None, Bias.NCneu) or key not in drift.scores:
            continue
        start, end = drift.scores[key]
        text = (
            f"{evaluation.indices[key].title} {IN_WORDS[Bias(str(status))]} ({status}): a random candidate scores "
            f"{number(start)} with {fewest:,} clusters and {number(end)} with {most:,}."
        )
        if abs(end - start) < _HARMLESS_DRIFT:
            text += " That is too little to matter."
        yield Finding("bias", text, code="leans")
    neutral = [evaluation.indices[key].symbol for key, status in bias.items() if status is Bias.NCneu]
    if neutral:
        yield Finding("bias", f"No preference either way (NCneu): {listed(neutral)}.", code="no-lean")


def _changed_winners(evaluation: Evaluation) -> Iterator[Finding]:
    names = evaluation.scores.runs
    keys = [key for key in headline(evaluation) if "shares" not in evaluation.indices[key].kinds]
    changes = {key: change for key in keys if (change := _change(evaluation, names, key))}
    for key, change in changes.items():
        matters = key == evaluation.decider or (evaluation.recommended in change and key in _ADJUSTED_FORM)
        is_warning = matters and _can_be_told_apart(evaluation, key, change)
        yield Finding("bias", _explained(evaluation, key, change), is_warning, "bias-changes-winner")
    if not changes:
        text = "On the leading indices, bias does not decide the overall winner."
        yield Finding("bias", text, code="bias-keeps-winner")
    if "rand" not in evaluation.usual.headline:
        return
    for stem, series in _series(names).items():
        change = _change(evaluation, series, "rand")
        if change and change != changes.get("rand"):
            text = f"Among the {stem} runs alone, the {_explained(evaluation, 'rand', change)}"
            yield Finding("bias", text, code="bias-within-method")


def _change(evaluation: Evaluation, names: list[str], key: str) -> _Change | None:
    """Only if a head start by chance explains why the two winners differ."""
    scores = evaluation.scores
    before = winners(scores, key, names)
    after = winners_after_chance(scores, key, names)
    if not before or not after or set(before) & set(after):
        return None
    recommended = str(evaluation.recommended)
    picked = recommended if recommended in before else before[0]
    fair = recommended if recommended in after else after[0]
    head_start = evaluation.indices[key].sign * (scores[picked, key, "chance"] - scores[fair, key, "chance"])
    return _Change(picked, fair) if head_start >= _HEAD_START else None


def _can_be_told_apart(evaluation: Evaluation, key: str, change: _Change) -> bool:
    """By the index's adjusted form, or else by ARI. Each score's interval reaches so far towards the other."""
    scores = evaluation.scores
    form = _ADJUSTED_FORM.get(key, evaluation.usual.adjusted)
    if not evaluation.keeps_scale(form):
        form = ARI
    if form == evaluation.decider and change.fair == evaluation.recommended:
        return change.picked not in evaluation.rankings[0].contenders
    above = scores[change.fair, form, "value"]
    below = scores[change.picked, form, "value"]
    reach = math.hypot(above - scores[change.fair, form, "low"], scores[change.picked, form, "high"] - below)
    return above - below > reach


def _explained(evaluation: Evaluation, key: str, change: _Change) -> str:
    scores = evaluation.scores
    index = evaluation.indices[key]
    picked, fair = change
    form = _ADJUSTED_FORM.get(key)
    adjusted = f"{index.symbol} adjusted for chance"
    if form and evaluation.keeps_scale(form):
        adjusted = evaluation.indices[form].symbol
    picks = (
        f"{index.title} picks {picked} ({_clusters(evaluation, picked)}) where {adjusted} picks {fair} "
        f"({_clusters(evaluation, fair)})"
    )
    if not _can_be_told_apart(evaluation, key, change):
        return f"{picks}, but the two cannot be told apart."
    lead = abs(scores[picked, key, "value"] - scores[fair, key, "value"])
    head_start = abs(scores[picked, key, "chance"] - scores[fair, key, "chance"])
    return (
        f"{picks}. That is bias: {index.symbol} prefers {picked} by {number(lead)}, but favours it by "
        f"{number(head_start)} through chance alone."
    )


def _clusters(evaluation: Evaluation, name: str) -> str:
    count = evaluation.clusters_of(name)
    clusters = f"{mean_count(count)} {'cluster' if count == 1 else 'clusters'}"
    unassigned = evaluation.unassigned_by(name)
    return f"{clusters} and {mean_count(unassigned)} unassigned" if unassigned else clusters


def _series(names: list[str]) -> dict[str, list[str]]:
    """Runs of one method, known by names that differ only in a final number."""
    by_stem = defaultdict(list)
    for name in names:
        by_stem[re.sub(r"[\W_\d]+$", "", name)].append(name)
    return {stem: series for stem, series in by_stem.items() if stem and 2 < len(series) < len(names)}


# Clusterings that take no skill


def _trivial_rivals(evaluation: Evaluation) -> Iterator[Finding]:
    """A rival is a warning only if it does as well as the winner on the deciding index."""
    index = evaluation.index
    top = max(merits_of(evaluation.scores, index.key).values())
    for rival, merit in merits_of(evaluation.rivals, index.key).items():
        wins = _wins_of_rival(evaluation, rival)
        if wins:
            text = f"{RIVALS[rival]} takes no skill, yet beats {'; and '.join(wins)}. Do not rank by these."
            is_warning = merit >= top and not evaluation.model.zeroes_trivial_rivals(index)
            yield Finding("rivals", text, is_warning, "rival-wins")


def _wins_of_rival(evaluation: Evaluation, rival: str) -> list[str]:
    by_tally = defaultdict(list)
    for key in _ranked_by(evaluation):
        index = evaluation.indices[key]
        count, total = evaluation.beaten_by(rival, key)
        # The verdict already speaks of clusterings that score below 0.
        if 2 * count > total and not evaluation.model.zeroes_trivial_rivals(index):
            by_tally[count, total].append(f"{index.name} ({number(evaluation.rivals[rival, key, 'value'])})")
    return [
        f"{so_many(evaluation, count, total)} on {listed(names, 6)}"
        for (count, total), names in sorted(by_tally.items(), reverse=True)
    ]


def _ranked_by(evaluation: Evaluation) -> list[str]:
    return list(dict.fromkeys([*evaluation.usual.ranked_by, evaluation.index.key]))


def _trivial_entrants(evaluation: Evaluation) -> Iterator[Finding]:
    """That is to be expected at the ends of a sweep, so there it is a warning only if it wins something."""
    names = evaluation.scores.runs
    for name in [name for name in names if evaluation.is_trivial(name)][:_MOST_TRIVIAL]:
        data, run = evaluation.runs_of(name)[0]
        if data.scored_objects(run) < 2:
            continue
        rival = "one big cluster" if data.runs[run].as_scored == 1 else "all singletons"
        cause = (
            "leaves every object unassigned, so it is" if evaluation.share_unassigned_by(name) == 1 else "is"
        )
        won = [
            evaluation.indices[key].title
            for key in _ranked_by(evaluation)
            if len(names) > 1 and name in winners(evaluation.scores, key)
        ]
        text = sentences(f"{name} {cause} just {rival}.", f"It still wins on {listed(won)}." if won else "")
        yield Finding("rivals", text, bool(won) or evaluation.competing == "candidate", "trivial-clustering")


# On several data sets


def _changed_ranks(evaluation: Evaluation) -> Iterator[Finding]:
    """Who gains from each unadjusted index, and whether chance explains it."""
    winner = str(evaluation.recommended)
    keys = [key for key in evaluation.usual.unadjusted if key != evaluation.decider]
    other_firsts: dict[str, list[str]] = {}
    for key in keys:
        ranking = evaluation.ranked_by(key)
        ranks = {name: rank for name, rank in _mean_ranks(ranking).items() if name in evaluation.scores.runs}
        if not ranks:
            continue
        first = winner if ranks.get(winner) == min(ranks.values()) else next(iter(ranks))
        if first != winner:
            other_firsts.setdefault(first, []).append(ranking.index.symbol)
        effect = _effect_on_ranks(evaluation, ranking, ranks, first)
        text = sentences(_lean(evaluation, key), effect, _moved_settings(evaluation, ranking))
        yield Finding("bias", text, code="leans")
    if other_firsts:
        others = "; ".join(f"{name} is first by {listed(symbols)}" for name, symbols in other_firsts.items())
        is_ruled_out = not set(other_firsts) <= set(evaluation.rankings[0].contenders)
        yield Finding(
            "indices", f"The winner depends on the index: {others}.", is_ruled_out, "indices-disagree"
        )
    else:
        symbols = listed([evaluation.indices[key].symbol for key in keys])
        text = f"The index did not choose the winner: {symbols} put it first too."
        yield Finding("verdict", text, code="bias-keeps-winner")


def _mean_ranks(ranking: Ranking) -> dict[str, float]:
    return {entrant.name: entrant.mean_rank for entrant in ranking.entrants if entrant.mean_rank}


def _effect_on_ranks(evaluation: Evaluation, ranking: Ranking, ranks: dict[str, float], first: str) -> str:
    """It speaks of the new first, or else of whoever gains most."""
    usual = _mean_ranks(evaluation.rankings[0])
    gainer, loser = first, str(evaluation.recommended)
    if first == evaluation.recommended:
        gains = {name: usual[name] - rank for name, rank in ranks.items()}
        gainer = max(gains, key=lambda name: gains[name])
        loser = min(gains, key=lambda name: gains[name])
        if gains[gainer] < _NOTABLE_GAIN:
            return "No rank moves by half a place."
    rise = f"Under it {gainer} rises from rank {usual[gainer]:.3g} to {ranks[gainer]:.3g}."
    return f"{rise} {_cause(evaluation, ranking, gainer, loser)}"


def _lean(evaluation: Evaluation, key: str) -> str:
    datasets = evaluation.datasets.values()
    leans = []
    for status, count in Counter(
        data.leaning(evaluation.usual.unadjusted).bias[key] for data in datasets
    ).most_common():
        if status not in (None, Bias.NCneu):
            where = f" on {count:,} of {len(datasets):,} data sets" if len(datasets) > 1 else ""
            leans.append(IN_WORDS[Bias(str(status))] + where)
    return f"{evaluation.indices[key].title} {listed(leans) or 'shows no bias'}."


def _cause(evaluation: Evaluation, ranking: Ranking, gainer: str, rival: str) -> str:
    def typical(name: str) -> tuple[float, float]:
        """Its chance level and its number of clusters."""
        picks = [
            (evaluation.datasets[title], ranking.picks[title][name])
            for title in evaluation.rankings[0].datasets
            if name in ranking.picks[title]
        ]
        level = mean(mean(data.scores[0].of(pick.runs, ranking.key, "chance")) for data, pick in picks)
        return level, mean(data.clusters(pick.setting) for data, pick in picks)

    (level, clusters), (rivals_level, rivals_clusters) = typical(gainer), typical(rival)
    if not level - rivals_level > _HEAD_START:
        return (
            f"Chance gives it no head start over {rival}, so the index just weighs their mistakes otherwise."
        )
    return (
        f"Bias helps it: by chance, its {mean_count(clusters)} clusters get {ranking.index.symbol} "
        f"{number(level)}, and the {mean_count(rivals_clusters)} of {rival} get {number(rivals_level)}."
    )


def _moved_settings(evaluation: Evaluation, ranking: Ranking) -> str:
    usual, moves = evaluation.rankings[0], []
    for title in usual.datasets:
        data = evaluation.datasets[title]
        for name, pick in ranking.picks[title].items():
            if name in usual.picks[title]:
                moves.append(data.clusters(pick.setting) - data.clusters(usual.picks[title][name].setting))
    more, fewer = sum(move > 0 for move in moves), sum(move < 0 for move in moves)
    if not (more or fewer):
        return ""
    return f"Of {len(moves):,} best settings, it moves {more:,} to more clusters and {fewer:,} to fewer."
