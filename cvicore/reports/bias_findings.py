"""Whether an index's bias, or a rival that takes no skill, changes who wins."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from cvicore.bias.status import IN_WORDS, Bias
from cvicore.evaluation.datasets import Run
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.ranking import Ranking, merits_of, winners, winners_after_chance
from cvicore.evaluation.scores import mean
from cvicore.evaluation.usual_indices import AMI, ARI
from cvicore.formatting import counted, listed, mean_count, number
from cvicore.indices import INDICES
from cvicore.indices.registry import OF_SHARES
from cvicore.reports.chance_words import RIVALS, chance_words, share_of_candidates
from cvicore.reports.document import Finding, sentences
from cvicore.reports.shown_indices import headline

_ADJUSTED_FORM = {"rand": ARI, "normalized_mutual_info": AMI}
_HARMLESS_DRIFT = 0.01
_NOTABLE_GAIN = 0.5
_HEAD_START = 0.001
"""Less than this is a near tie, in which rounding would hide the cause."""


def among_candidates(evaluation: Evaluation) -> Iterator[Finding]:
    """Single runs on one data set, each with a chance level of its own."""
    if not evaluation.overlapping:
        yield _where_rand_flips(evaluation)
    yield from _drifts(evaluation)
    if evaluation.recommended:  # Among guesses, a change of winner is noise.
        yield from _changed_winners(evaluation)
    yield from _trivial_rivals(evaluation)


def _where_rand_flips(evaluation: Evaluation) -> Finding:
    truth = evaluation.first.truths[0]
    side = "exactly" if truth.q == 0.5 else "below" if truth.q < 0.5 else "above"
    return Finding(
        "bias",
        f"Two random objects share a true class with chance q = {number(truth.q)}, which is {side} one half. "
        f"Put as quadratic entropy, H2 = 2(1 − q) = {number(truth.h2)}. The Rand index flips at q = ½, H2 = 1.",
    )


def _drifts(evaluation: Evaluation) -> Iterator[Finding]:
    bias, drift = evaluation.first.leaning(evaluation.usual.headline)
    if drift is None:
        return
    fewest, most = drift.clusters
    for key, status in bias.items():
        if status and status is not Bias.NCneu and key in drift.scores:
            start, end = drift.scores[key]
            size = " That is too little to matter." if abs(end - start) < _HARMLESS_DRIFT else ""
            yield Finding(
                "bias",
                f"{INDICES[key].title} {IN_WORDS[status]} ({status}): a random candidate scores {number(start)} "
                f"with {fewest:,} clusters and {number(end)} with {most:,}.{size}",
            )
    neutral = [INDICES[key].symbol for key in evaluation.usual.headline if bias[key] is Bias.NCneu]
    if neutral:
        yield Finding("bias", f"No lean either way (NCneu) among random candidates: {listed(neutral)}.")


def _changed_winners(evaluation: Evaluation) -> Iterator[Finding]:
    names = list(evaluation.first.runs)
    changes = {key: _change(evaluation, names, key) for key in headline(evaluation) if key not in OF_SHARES}
    for key, change in changes.items():
        if change:
            matters = key == evaluation.decider or (
                evaluation.recommended in change and key in _ADJUSTED_FORM
            )
            warning = matters and _can_be_told_apart(evaluation, key, *change)
            yield Finding("bias", _explained(evaluation, key, *change), warning)
    if len(names) > 1 and not any(changes.values()):
        yield Finding(
            "bias",
            "On the leading indices, bias does not decide the overall winner.",
        )
    for stem, series in () if evaluation.overlapping else _series(names).items():
        change = _change(evaluation, series, "rand")
        if change and change != changes.get("rand"):
            yield Finding(
                "bias", f"Among the {stem} runs alone, the {_explained(evaluation, 'rand', *change)}"
            )


def _change(evaluation: Evaluation, names: list[str], key: str) -> tuple[str, str] | None:
    """The winner before and after allowing for chance, if a head start explains why they differ."""
    scores = evaluation.first.scores[0]
    before, after = winners(scores, key, names), winners_after_chance(scores, key, names)
    if not before or not after or set(before) & set(after):
        return None
    picked, fair = (
        evaluation.recommended if evaluation.recommended in tied else tied[0] for tied in (before, after)
    )
    assert picked and fair
    has_head_start = scores[picked, key, "chance"] - scores[fair, key, "chance"] >= _HEAD_START
    return (picked, fair) if has_head_start else None


def _can_be_told_apart(evaluation: Evaluation, key: str, picked: str, fair: str) -> bool:
    """By the index's adjusted form, or else by ARI. Each score's interval reaches so far towards the other."""
    scores, contenders = evaluation.first.scores[0], evaluation.rankings[0].contenders
    form = _ADJUSTED_FORM.get(key, evaluation.usual.adjusted)
    form = form if evaluation.model.keeps_scale(form) else ARI
    if form == evaluation.decider and fair == evaluation.recommended:
        return picked not in contenders
    above, below = scores[fair, form, "value"], scores[picked, form, "value"]
    return above - below > math.hypot(above - scores[fair, form, "low"], scores[picked, form, "high"] - below)


def _explained(evaluation: Evaluation, key: str, picked: str, fair: str) -> str:
    scores, runs, symbol = evaluation.first.scores[0], evaluation.first.runs, INDICES[key].symbol
    form = _ADJUSTED_FORM.get(key)
    adjusted = (
        INDICES[form].symbol
        if form and evaluation.model.keeps_scale(form)
        else f"{symbol} adjusted for chance"
    )
    picks = f"{INDICES[key].title} picks {picked} ({_clusters(runs[picked])}) where {adjusted} picks {fair}"
    picks += f" ({_clusters(runs[fair])})"
    if not _can_be_told_apart(evaluation, key, picked, fair):
        return f"{picks}, but the two cannot be told apart."
    return (
        f"{picks}. That is bias: {chance_words(evaluation).guesses} already get {symbol} "
        f"{number(scores[picked, key, 'chance'])} with the first and only {number(scores[fair, key, 'chance'])} with "
        f"the second, a head start that outweighs its lead of "
        f"{number(scores[picked, key, 'value'] - scores[fair, key, 'value'])}."
    )


def _clusters(run: Run) -> str:
    clusters = counted(run.clusters, "cluster")
    return f"{clusters} and {run.unassigned:,} unassigned" if run.unassigned else clusters


def _series(names: list[str]) -> dict[str, list[str]]:
    """Runs of one method, known by names that differ only in a final number."""
    by_stem = defaultdict(list)
    for name in names:
        by_stem[re.sub(r"[\W_\d]+$", "", name)].append(name)
    return {stem: series for stem, series in by_stem.items() if stem and 2 < len(series) < len(names)}


def _trivial_rivals(evaluation: Evaluation) -> list[Finding]:
    """A rival is a warning only if it does as well as the winner on the deciding index."""
    key, data, findings = str(evaluation.decider), evaluation.first, []
    top = max(merits_of(data.scores[0], key).values())
    for rival, merit in merits_of(data.rivals, key).items():
        wins = _wins_of_rival(evaluation, rival)
        if wins:
            text = f"{RIVALS[rival]} takes no skill, yet beats {'; and '.join(wins)}. Do not rank by these."
            findings.append(
                Finding("rivals", text, merit >= top and not evaluation.model.zeroes_trivial_rivals(key))
            )
    for name, run in data.runs.items():
        if data.scored_objects(name) > 1 and data.is_trivial(name):
            kind = "one big cluster" if run.as_scored == 1 else "all singletons"
            cause = "leaves every object unassigned, so it is" if run.unassigned == data.labelled else "is"
            won = [
                INDICES[key].title
                for key in evaluation.usual.ranked_by
                if name in winners(data.scores[0], key)
            ]
            still = f"It still wins on {listed(won)}." if won and len(data.runs) > 1 else ""
            findings.append(Finding("rivals", sentences(f"{name} {cause} just {kind}.", still), True))
    calm = Finding(
        "rivals", "Neither trivial rival beats most of the candidates on an index that people rank by."
    )
    return findings or [calm]


def _wins_of_rival(evaluation: Evaluation, rival: str) -> list[str]:
    data, by_tally = evaluation.first, defaultdict(list)
    for key in dict.fromkeys([*evaluation.usual.ranked_by, str(evaluation.decider)]):
        score = data.rivals[rival, key, "value"]
        count, total = data.beaten_by(score, key)
        # The verdict already speaks of candidates that score below 0.
        if 2 * count > total and not evaluation.model.zeroes_trivial_rivals(key):
            by_tally[count, total].append(f"{INDICES[key].name} ({number(score)})")
    return [
        f"{share_of_candidates(*tally)} on {listed(names, 6)}"
        for tally, names in sorted(by_tally.items(), reverse=True)
    ]


def among_entrants(evaluation: Evaluation) -> Iterator[Finding]:
    """Settings or methods: who gains from each unadjusted index, and whether chance explains it."""
    usual, winner = evaluation.rankings[0], str(evaluation.recommended)
    fair = {entrant.name: entrant.mean_rank for entrant in usual.entrants if entrant.mean_rank}
    keys, changed = [key for key in evaluation.usual.unadjusted if key != usual.key], {}
    for key in keys:
        ranking = evaluation.ranked_by(key)
        ranks = {
            entrant.name: entrant.mean_rank
            for entrant in ranking.entrants
            if entrant.mean_rank and entrant.name in fair
        }
        if not ranks:
            continue
        gains = {name: fair[name] - rank for name, rank in ranks.items()}
        if ranks.get(winner, math.inf) > min(ranks.values()):
            changed[key] = next(iter(ranks))
            gainer, rival = changed[key], winner
        else:
            gainer, rival = max(gains, key=gains.__getitem__), min(gains, key=gains.__getitem__)
        effect = "No rank moves by half a place."
        if key in changed or gains[gainer] >= _NOTABLE_GAIN:
            rise = f"Under it {gainer} rises from rank {fair[gainer]:.3g} to {ranks[gainer]:.3g}."
            effect = f"{rise} {_cause(evaluation, ranking, gainer, rival)}"
        yield Finding("bias", sentences(_lean(evaluation, key), effect, _moved_settings(evaluation, ranking)))
    if changed:
        firsts = {
            name: [INDICES[key].symbol for key in changed if changed[key] == name]
            for name in changed.values()
        }
        others = "; ".join(f"{name} is first by {listed(symbols)}" for name, symbols in firsts.items())
        is_ruled_out = not {*changed.values()} <= {*usual.contenders}
        yield Finding("indices", f"The winner depends on the index: {others}.", is_ruled_out)
    else:
        symbols = listed([INDICES[key].symbol for key in keys])
        yield Finding("verdict", f"The index did not choose the winner: {symbols} put it first too.")


def _lean(evaluation: Evaluation, key: str) -> str:
    datasets = evaluation.datasets.values()
    leans = []
    for status, count in Counter(
        data.leaning(evaluation.usual.unadjusted).bias[key] for data in datasets
    ).most_common():
        if status not in (None, Bias.NCneu):
            where = f" on {count:,} of {len(datasets):,} data sets" if len(datasets) > 1 else ""
            leans.append(IN_WORDS[Bias(str(status))] + where)
    return f"{INDICES[key].title} {listed(leans) or 'shows no lean'}."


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
        f"Bias helps it: by chance, its {mean_count(clusters)} clusters get {INDICES[ranking.key].symbol} "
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
