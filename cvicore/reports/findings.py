"""All that is said about an evaluation. Its shape decides what applies, and not the front end that asked."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from cvicore.arguments import CHANCES
from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.evaluation import CountedEvaluation
from cvicore.evaluation.mistakes import confusions, split_and_merged
from cvicore.evaluation.rank_tests import SIGNIFICANCE, data_sets_needed
from cvicore.evaluation.ranking import Pick, best, winners
from cvicore.evaluation.sweeps import usual_mistakes
from cvicore.evaluation.usual_indices import AMI, ARI, BRIER
from cvicore.formatting import counted, listed, number, plural, quoted
from cvicore.indices import INDICES
from cvicore.labelings.dataset import setting_name
from cvicore.messages import Message
from cvicore.reading.names import TruthName, as_truth
from cvicore.reading.reader import doubts_of, notes_of
from cvicore.reports import bias_findings, cautions, verdict
from cvicore.reports.chance_words import about_model, across_models, ill_suited, simulation_notes
from cvicore.reports.document import Finding, provisional, reading_line, sentences
from cvicore.reports.shares import about_shares
from cvicore.reports.shown_indices import headline, with_intervals
from cvicore.reports.truth_words import about_truths

_WEAK_BELOW = 0.2
_RARE = 10


class Wording:
    """The `Words` of an evaluation that was worked out now."""

    def __init__(self, evaluation: CountedEvaluation) -> None:
        self._evaluation = evaluation
        self._sources = [data.source for data in evaluation.datasets.values()]
        self.reading = reading_line(self._sources)
        self.doubts = doubts_of(self._sources)
        self.verdict = provisional(verdict.verdict(evaluation), self.doubts)

    @cached_property
    def findings(self) -> list[Finding]:
        evaluation = self._evaluation
        own = _against_truth(evaluation) if evaluation.decider else _with_no_truth(evaluation)
        return [cautions.accounted(evaluation), *own, *cautions.cautions(evaluation)]

    @cached_property
    def notes(self) -> list[Message]:
        evaluation = self._evaluation
        notes = [
            *notes_of(self._sources),
            *cautions.only_labelled(evaluation),
            *cautions.skipped_work(evaluation),
        ]
        keys = with_intervals(evaluation) if evaluation.competing == "candidate" else evaluation.keys
        return notes + simulation_notes(evaluation, keys)

    @cached_property
    def methods(self) -> str:
        return verdict.methods(self._evaluation)


def _with_no_truth(evaluation: CountedEvaluation) -> Iterator[Finding]:
    agreement = evaluation.agreement
    if agreement is None:
        text = "Stable does not mean right: runs agree in their mistakes too, and few clusters are easy to repeat."
        yield Finding("verdict", text)
        yield from about_model(evaluation)
        return
    yield Finding(
        "agreement",
        f"{INDICES[evaluation.usual.adjusted].title} is 0 for chance agreement and 1 for identical clusterings. "
        "Central does not mean right: runs of one method agree with each other, even in their mistakes.",
    )
    for copy, first in agreement.copies.items():
        yield Finding("agreement", f"{copy} is the same clustering as {first}, and counts once in the means.")
    means = {
        chance: {name: mean for name, mean in under_model.mean.items() if mean is not None}
        for chance, under_model in evaluation.agreements.items()
    }
    top, usual = (max(means[chance].values(), default=0) for chance in (evaluation.model.name, "shuffle"))
    if top < 0 < usual:
        text = (
            f"This model of chance suits these candidates badly: the highest mean ARI is {number(top)}, "
            f"where a shuffle gives {number(usual)}. Prefer the shuffle."
        )
        yield Finding("agreement", text, True)
    yield from about_model(evaluation)
    if len(agreement.mean) > 2 and not evaluation.overlapping:
        central = {chance: best(by_name) for chance, by_name in means.items()}
        yield from across_models(evaluation, central, "the most central candidate", "agreement")


def _against_truth(evaluation: CountedEvaluation) -> Iterator[Finding]:
    ranking, winner = evaluation.rankings[0], evaluation.recommended
    has_contest = winner is not None and len(ranking.entrants) > 1
    yield from about_model(evaluation)  # First, since it changes what every score means.
    yield from about_truths(evaluation)
    if winner and len(evaluation.datasets) == 1:
        yield from _about_winner(evaluation, winner)
    elif winner:
        yield from _over_data_sets(evaluation)
    yield from about_shares(evaluation)
    yield Finding("verdict", _why_it_decides(evaluation))
    yield from _about_truth(evaluation)
    if winner:
        yield from _other_opinions(evaluation, winner)
        yield from _lead(evaluation)
    if ranking.copies:
        same = "have the same largest shares" if BRIER in evaluation.keys else "are the same clustering"
        yield Finding("intervals", f"{listed([ranking.names[0], *ranking.copies])} {same}.")
    if evaluation.competing == "candidate":
        yield from _intervals(evaluation)
        yield from bias_findings.among_candidates(evaluation)
    elif has_contest:
        yield from bias_findings.among_entrants(evaluation)
    if has_contest and not evaluation.overlapping:
        # The models are compared by AMI only if it already decides under one that it does not suit.
        key = ARI if evaluation.model.keeps_scale(ranking.key) else ranking.key
        firsts = {chance: evaluation.ranked_under(chance, key).firsts for chance in CHANCES}
        yield from across_models(evaluation, firsts, f"the winner by {INDICES[key].symbol}", "bias")
    yield from ill_suited(evaluation)


def _about_winner(evaluation: CountedEvaluation, winner: str) -> Iterator[Finding]:
    (data,), ranking = evaluation.datasets.values(), evaluation.rankings[0]
    (picks,) = ranking.picks.values()
    runs = picks[winner].runs
    if evaluation.overlapping:
        yield Finding("verdict", _worst_matches(data, runs[0]))
    elif len(runs) == 1:
        yield Finding("verdict", _mistakes_of_run(data, winner, runs[0]))
    else:
        yield Finding("verdict", _mistakes_in_most_runs(data, winner, picks[winner]))
    if len(runs) == 1:
        return
    steady = {name: data.stability(picks[name].setting) for name in ranking.contenders}
    text = f"Its runs agree with each other with mean {evaluation.between_runs} {number(steady[winner])}."
    for steadiest in best(steady)[:1]:
        if steady[steadiest] > steady[winner] + 0.01:
            text += (
                f" Of those not ruled out, {steadiest} is the steadiest, with {number(steady[steadiest])}."
            )
    yield Finding("verdict", text)
    lucky = winners(data.scores[0], ranking.key)[0]
    yield Finding(
        "runs",
        f"The best single run is {lucky}, with {INDICES[ranking.key].symbol} "
        f"{number(data.scores[0][lucky, ranking.key, 'value'])}. It was picked with the truth, so report a setting's "
        "mean and spread.",
    )


def _worst_matches(data: CountedDataset, run: str) -> str:
    mistakes = data.mistakes(run)
    overlap = f"{run} puts {counted(data.runs[run].in_several, 'object')} in several clusters."
    if mistakes is None:
        return overlap
    worst = mistakes.matches[0]
    if not worst.parts:
        return f"{overlap} No cluster holds any of the class “{worst.label}”."
    cluster, f1 = worst.parts[0]
    if f1 == 1:
        return f"{overlap} It finds every class exactly."
    return f"{overlap} It fits the class “{worst.label}” worst: its best cluster, “{cluster}”, has F1 {number(f1)}."


_NO_EVENT = "neither merges nor splits a class."


def _mistakes_of_run(data: CountedDataset, name: str, run: str) -> str:
    counted_run = data.counted_scores[0].counted[run]
    loose = f"leaves {counted(counted_run.unassigned, 'object')} unassigned" if counted_run.unassigned else ""
    assigned = replace(counted_run, policy="drop").table
    if assigned is None or assigned.identical:
        return f"{name} {loose}, and is right on the rest." if loose else f"{name} matches the truth exactly."
    found = confusions(counted_run.blanked)
    if not found:
        return sentences(f"{name} sets a few objects apart, but {_NO_EVENT}", loose and f"It {loose}.")
    kind, classes, clusters, objects = found[0]
    costliest = {
        "merge": f"merges the classes {quoted(classes, 4)} into the cluster {quoted(clusters)}",
        "split": f"splits the class {quoted(classes)} into the clusters {quoted(clusters, 4)}",
        "stray": f"puts part of the class {quoted(classes[1:])} into the cluster {quoted(clusters)}, with the class "
        f"{quoted(classes[:1])}",
    }[kind]
    split, merged = split_and_merged(counted_run.blanked)
    others = [
        f"{verb} the {noun if len(labels) == 1 else plural(noun)} {quoted(labels[:4], 4, len(labels))}"
        for verb, noun, labels in (
            ("merges classes in", "cluster", merged[merged != clusters[0]] if kind == "merge" else merged),
            ("splits", "class", split[split != classes[0]] if kind == "split" else split),
        )
        if len(labels)
    ]
    further = f"It also {', and '.join(others)}." if others else ""
    if kind == "stray" and not others:
        further = f"It {_NO_EVENT}"
    return sentences(
        f"{name} {costliest}, its costliest mistake ({counted(objects, 'object')}).",
        further,
        loose and f"It {loose}.",
    )


def _mistakes_in_most_runs(data: CountedDataset, name: str, pick: Pick) -> str:
    usual = usual_mistakes(data.counted_scores[0].counted, pick.runs)
    faults = [f"merges the classes {quoted(classes, 4)}" for classes in usual.merged[:2]]
    if len(usual.merged) > 2:
        faults.append(f"makes {counted(len(usual.merged) - 2, 'more merge')}")
    for verb, classes in (("splits", usual.split), ("leaves out", usual.unassigned)):
        if classes:
            faults.append(f"{verb} {counted(len(classes), 'class')} ({quoted(classes, 4)})")
    among = (
        f" among the {usual.looked_at} largest classes" if usual.looked_at < data.truths[0].clusters else ""
    )
    if faults:
        return f"In most runs, {name} {listed(faults)}{among}."
    if usual.recovers_all:
        return f"In most runs, {name} neither merges nor splits a class{among}."
    return f"The mistakes of {name} differ from run to run{among}."


def _over_data_sets(evaluation: CountedEvaluation) -> Iterator[Finding]:
    ranking = evaluation.rankings[0]
    first, entrant_count, ranked_on = ranking.entrants[0], len(ranking.p_values), len(ranking.datasets)
    if entrant_count < 2:
        return
    text = f"{first.name} is best or tied on {first.firsts:,} of {counted(ranked_on, 'data set')}."
    if first.firsts < ranked_on:
        gaps = ranking.merits.max(axis=1) - ranking.merits[:, 0]
        text += f" It trails most on {ranking.datasets[gaps.argmax()]}, by {number(gaps.max())}."
    yield Finding("verdict", text)
    if ranking.friedman is not None:
        meaning = "differ by more than luck" if ranking.friedman < SIGNIFICANCE else "could differ by luck"
        yield Finding(
            "verdict",
            f"Friedman's test gives p = {verdict.p_text(ranking.friedman)}, so the ranks {meaning}.",
        )
    if ranking.sharing:
        text = f"{listed(ranking.sharing, 4)} share {ranking.shared}, which the tests allow for."
        yield Finding("verdict", f"{text} They say less about other data than independent ones would.")
    needed = data_sets_needed(entrant_count, SIGNIFICANCE)
    units, unit = (ranking.groups.count, "group") if ranking.groups else (ranked_on, "data set")
    if units < needed:
        text = (
            f"With {counted(units, unit)} and {entrant_count:,} entrants, no pairwise test can tell two "
            f"apart, however large the gap. That takes at least {counted(needed, unit)}."
        )
        yield Finding("ranks", text, True)
    datasets = evaluation.datasets
    if evaluation.competing == "method" and any(
        len(datasets[title].settings) > len(ranking.picks[title]) for title in ranking.datasets
    ):
        flatters = "" if evaluation.picking in ("true-count", "held-out") else " That flatters them all."
        yield Finding("verdict", f"Each method has {verdict.what_stands_for_a_method(evaluation)}.{flatters}")
        yield from _held_to_one_setting(evaluation, first.name)


def _held_to_one_setting(evaluation: CountedEvaluation, method: str) -> Iterator[Finding]:
    key, datasets = str(evaluation.decider), evaluation.datasets.values()
    settings = {
        setting_name(*setting) for data in datasets for setting in data.settings if setting[0] == method
    }
    for entrant in evaluation.rank(key, "setting").entrants:
        if entrant.name in settings and entrant.mean_score is not None:
            yield Finding(
                "ranks",
                f"Held to one setting everywhere, {method} ranks best as {entrant.name}, with mean "
                f"{INDICES[key].symbol} {number(entrant.mean_score)}.",
            )
            return


def _why_it_decides(evaluation: CountedEvaluation) -> str:
    index = INDICES[str(evaluation.decider)]
    truths = evaluation.telling_truths()
    if evaluation.chosen:
        smaller = "" if index.larger_is_better else ", and smaller is better"
        return f"{index.title} decides, as you chose{smaller}. {index.advice}"
    if evaluation.overlapping:
        return (
            f"{index.title} is 0 for guessing and 1 for a perfect match. It decides because clusters overlap, so "
            "indices for partitions do not apply. On partitions it equals ARI."
        )
    if not evaluation.model.keeps_scale(AMI):
        return f"{index.title} decides. It is 0 for chance and 1 for a perfect match, under every model of chance."
    has_rare = any(_RARE * truth.smallest < truth.largest for truth in truths if not truth.is_uneven)
    shape = "are mostly of like size" if has_rare else "are fairly even"
    if index.key == AMI:
        shape = "are uneven, with some small"
    elif 2 * sum(truth.is_uneven for truth in truths) > len(truths):
        return f"{index.title} decides. The classes are uneven, but AMI would take too long to work out."
    if len(truths) > 1:
        fitting = sum(truth.is_uneven == (index.key == AMI) for truth in truths)
        cause = f"the true classes {shape} in {fitting:,} of {len(truths):,} data sets"
    else:
        (truth,) = truths
        sizes = (
            f"{truth.smallest:,} to {truth.largest:,}"
            if truth.largest > truth.smallest
            else f"{truth.largest:,}"
        )
        cause = f"the {truth.clusters:,} true classes {shape} ({sizes} objects each)"
        if has_rare:
            cause += ", but it hardly notices the smallest"
    return f"{index.title}, 0 for guessing and 1 for a perfect match, decides because {cause}."


def _about_truth(evaluation: CountedEvaluation) -> Iterator[Finding]:
    left_out = evaluation.with_one_class()
    truths = {title: data.truths[0] for title, data in evaluation.datasets.items() if title not in left_out}
    name = evaluation.first.truths[0].name
    for kind, titles in (
        ("a single class", [title for title, truth in truths.items() if truth.clusters == 1]),
        (
            "a different class for every object",
            [title for title, truth in truths.items() if truth.largest == 1],
        ),
    ):
        if titles:
            where = f" in {listed(titles)}" if len(evaluation.datasets) > 1 else ""
            yield Finding(
                "verdict", f"The truth, {name}, has {kind}{where}. Check that it is the right column.", True
            )
    if evaluation.recommended is None and as_truth(name) != TruthName.PLAIN:
        text = f"Check that {name} really holds the true classes. If no column does, choose “no truth”."
        yield Finding("verdict", text, True)


def _other_opinions(evaluation: CountedEvaluation, winner: str) -> Iterator[Finding]:
    decider, model = INDICES[str(evaluation.decider)], evaluation.model

    def score(name: str, key: str) -> float:
        entrants = evaluation.ranked_by(key).entrants
        return next((entrant.mean_score or 0 for entrant in entrants if entrant.name == name), 0)

    gauge = INDICES[AMI if decider.key == AMI and model.keeps_scale(AMI) else evaluation.usual.adjusted]
    earned = score(winner, gauge.key)
    if earned < _WEAK_BELOW:
        text = f"By {gauge.symbol} ({number(earned)}), {winner} is much nearer to guessing than to the truth."
        yield Finding("verdict", text, True)
    if (
        not evaluation.chosen
        and decider.key != evaluation.adjusted
        and winner not in evaluation.against_shuffle.firsts
    ):
        usual = evaluation.against_shuffle.names[0]
        yield Finding(
            "verdict", f"Against a shuffle, AMI would decide on these uneven classes, and pick {usual}.", True
        )
    other = INDICES[evaluation.usual.second_opinion(decider.key)]
    # A study sets its ranks under every index side by side instead.
    if evaluation.competing != "candidate" or not model.keeps_scale(other.key):
        return
    picked = evaluation.ranked_by(other.key).firsts
    if picked and winner not in picked:
        pair, cause = f"{decider.symbol} and {other.symbol}", ""
        if decider.key in (ARI, AMI) and model.keeps_scale(AMI):
            pair = "ARI and AMI"
            cause = "ARI is ruled by the large classes, and AMI gives the small ones more say."
        scores = (
            f"{number(score(picked[0], other.key))}, against {number(score(winner, other.key))} for {winner}"
        )
        yield Finding(
            "verdict",
            sentences(f"{pair} disagree: {other.symbol} picks {picked[0]} ({scores}).", cause),
            True,
        )


def _lead(evaluation: CountedEvaluation) -> Iterator[Finding]:
    ranking = evaluation.rankings[0]
    lead, groups = ranking.lead, ranking.groups
    if groups and groups.leads and all(within is None for within in groups.leads.values()):
        yield Finding(
            "intervals", f"No lead can be measured within a “{groups.column}”: each holds one class."
        )
    if lead is None:
        return
    new = "new groups" if ranking.groups else "new objects"
    if len(evaluation.first.runs) > len(evaluation.first.settings):
        new += " and seeds"
    truths = evaluation.first.truths
    against = f"Against “{truths[0].name}”, " if len(truths) > 1 else ""
    if lead.low <= 0:
        meaning = f"It includes 0, so the order could reverse on {new}"
    elif lead.runner_up in ranking.contenders:
        meaning = f"It lies above 0, but too narrowly for the best of {len(ranking.entrants):,}"
    else:
        meaning = f"It lies above 0, so the lead should hold on {new}"
    yield Finding(
        "lead",
        f"{against}{lead.winner} leads {lead.runner_up} by {number(lead.difference)} in {INDICES[ranking.key].symbol}. "
        f"The paired 95% interval is {number(lead.low)} to {number(lead.high)}. {meaning}.",
    )


def _intervals(evaluation: CountedEvaluation) -> Iterator[Finding]:
    first, spans = evaluation.rankings[0].names[0], []
    for key in headline(evaluation):
        ends = evaluation.first.scores[0].interval(first, key)
        if ends:
            spans.append(f"{INDICES[key].symbol} {number(ends[0])} to {number(ends[1])}")
    if spans:
        yield Finding("intervals", f"The 95% intervals for {first} are {listed(spans)}.")
