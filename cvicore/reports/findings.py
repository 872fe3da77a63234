"""All that is said about an evaluation. Its shape decides what applies, and not the front end that asked."""

from collections.abc import Iterator
from functools import cached_property

from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.kinds import Truth
from cvicore.evaluation.rank_tests import SIGNIFICANCE, data_sets_needed
from cvicore.evaluation.ranking import best, winners
from cvicore.evaluation.usual_indices import AMI, ARI, OMEGA
from cvicore.formatting import counted, listed, number
from cvicore.labelings.dataset import setting_name
from cvicore.messages import Message
from cvicore.reading.names import TruthName, as_truth
from cvicore.reading.reader import doubts_of, notes_of
from cvicore.reports import bias_findings, cautions, verdict
from cvicore.reports.chance_words import about_model, beside_the_shuffle, ill_suited, simulation_notes
from cvicore.reports.document import Finding, provisional, reading_line, sentences
from cvicore.reports.methods import methods
from cvicore.reports.mistake_words import about_mistakes
from cvicore.reports.share_words import about_shares
from cvicore.reports.shown_indices import headline, with_intervals
from cvicore.reports.truth_words import about_truths

_WEAK_BELOW = 0.2
_RARE = 10
_NOTABLY_STEADIER = 0.01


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
            *cautions.cut_for_time(evaluation),
        ]
        return notes + simulation_notes(evaluation, with_intervals(evaluation))

    @cached_property
    def methods(self) -> str:
        return methods(self._evaluation)


def _with_no_truth(evaluation: CountedEvaluation) -> Iterator[Finding]:
    agreement = evaluation.agreement
    if agreement is None:
        text = "Stable does not mean right: runs agree in their mistakes too, and few clusters are easy to repeat."
        yield Finding("verdict", text, code="stable-is-not-right")
        yield from about_model(evaluation)
        return
    text = (
        f"{evaluation.index.title} is 0 for chance agreement and 1 for identical clusterings. "
        "Central does not mean right: runs of one method agree with each other, even in their mistakes."
    )
    yield Finding("agreement", text, code="central-is-not-right")
    for copy, first in agreement.copies.items():
        text = f"{copy} is the same clustering as {first}, and counts once in the means."
        yield Finding("agreement", text, code="copies")
    yield from about_model(evaluation)
    shuffled = evaluation.agreements["shuffle"]
    top = agreement.mean.get(str(agreement.central)) or 0
    usual_top = shuffled.mean.get(str(shuffled.central)) or 0
    if top < 0 < usual_top:
        text = (
            f"This model of chance suits these candidates badly: the highest mean ARI is {number(top)}, "
            f"where a shuffle gives {number(usual_top)}. Prefer the shuffle."
        )
        yield Finding("agreement", text, True, "model-ill-suited")
    yield from beside_the_shuffle(agreement.tied, shuffled.tied, "the most central candidate", "agreement")


def _against_truth(evaluation: CountedEvaluation) -> Iterator[Finding]:
    """The first two that are no warning stand right under the verdict, so the order matters."""
    ranking = evaluation.rankings[0]
    winner = evaluation.recommended
    yield from about_model(evaluation)  # First, since it changes what every score means.
    yield from about_truths(evaluation)
    if winner and evaluation.has_ranks:
        yield from _over_data_sets(evaluation)
    elif winner:
        yield from _about_winner(evaluation, winner)
    yield from about_shares(evaluation)
    yield Finding("verdict", _why_it_decides(evaluation), code="why-it-decides")
    yield from _odd_truths(evaluation)
    if winner:
        yield from _if_weak(evaluation, winner)
        yield from _second_opinion(evaluation, winner)
        yield from _lead(evaluation)
    if ranking.copies:
        text = f"{listed([ranking.names[0], *ranking.copies])} {verdict.are_copies(evaluation, 2)}."
        yield Finding("intervals", text, code="copies")
    if not evaluation.scores.runs:
        return
    yield from _intervals(evaluation)
    yield from bias_findings.about_bias(evaluation)
    if winner:
        yield from _moved_by_the_model(evaluation, winner)
    yield from ill_suited(evaluation)


def _about_winner(evaluation: CountedEvaluation, winner: str) -> Iterator[Finding]:
    (data,) = evaluation.datasets.values()
    ranking = evaluation.rankings[0]
    (picks,) = ranking.picks.values()
    yield about_mistakes(data, winner, picks[winner].runs)
    if len(picks[winner].runs) == 1:
        return
    stability = {name: data.stability(picks[name].setting) for name in ranking.contenders}
    text = f"Its runs agree with each other with mean {evaluation.between_runs} {number(stability[winner])}."
    steadiest = next(iter(best(stability)), winner)
    if stability[steadiest] > stability[winner] + _NOTABLY_STEADIER:
        text += f" Of those not ruled out, {steadiest} is the steadiest, with {number(stability[steadiest])}."
    yield Finding("verdict", text, code="stability")
    lucky = winners(data.scores[0], ranking.key)[0]
    text = (
        f"The best single run is {lucky}, with {ranking.index.symbol} "
        f"{number(data.scores[0][lucky, ranking.key, 'value'])}. It was picked with the truth, so report a setting's "
        "mean and spread."
    )
    yield Finding("runs", text, code="best-run")


def _over_data_sets(evaluation: CountedEvaluation) -> Iterator[Finding]:
    ranking = evaluation.rankings[0]
    first = ranking.entrants[0]
    if len(ranking.p_values) < 2:
        return
    text = (
        f"{first.name} is best or tied on {first.firsts:,} of {counted(len(ranking.datasets), 'data set')}."
    )
    if first.firsts < len(ranking.datasets):
        gaps = ranking.merits.max(axis=1) - ranking.merits[:, 0]
        text += f" It trails most on {ranking.datasets[gaps.argmax()]}, by {number(gaps.max())}."
    yield Finding("verdict", text, code="firsts")
    if ranking.friedman is not None:
        meaning = "differ by more than luck" if ranking.friedman < SIGNIFICANCE else "could differ by luck"
        text = f"Friedman's test gives p = {verdict.p_text(ranking.friedman)}, so the ranks {meaning}."
        yield Finding("verdict", text, code="friedman")
    if ranking.sharing:
        text = (
            f"{listed(ranking.sharing, 4)} share {ranking.shared}, which the tests allow for. They say less about "
            "other data than independent ones would."
        )
        yield Finding("verdict", text, code="shared-objects")
    yield from _if_too_few_data_sets(evaluation)
    yield from _about_tuning(evaluation, first.name)


def _if_too_few_data_sets(evaluation: CountedEvaluation) -> Iterator[Finding]:
    ranking = evaluation.rankings[0]
    entrants = len(ranking.p_values)
    needed = data_sets_needed(entrants, SIGNIFICANCE)
    unit = "group" if ranking.groups else "data set"
    units = ranking.groups.count if ranking.groups else len(ranking.datasets)
    if units < needed:
        text = (
            f"With {counted(units, unit)} and {entrants:,} {evaluation.competing}s, no test can tell two apart, "
            f"however large the gap. That takes at least {counted(needed, unit)}."
        )
        yield Finding("ranks", text, True, "too-few-data-sets")


def _about_tuning(evaluation: CountedEvaluation, method: str) -> Iterator[Finding]:
    ranking = evaluation.rankings[0]
    datasets = evaluation.datasets
    is_tuned = any(len(datasets[title].settings) > len(ranking.picks[title]) for title in ranking.datasets)
    if evaluation.competing != "method" or not is_tuned:
        return
    flatters = "" if evaluation.picking in ("true-count", "held-out") else " That flatters them all."
    text = f"Each method has {verdict.what_stands_for_a_method(evaluation)}.{flatters}"
    yield Finding("verdict", text, code="picked-settings")
    its_settings = {
        setting_name(*setting)
        for data in datasets.values()
        for setting in data.settings
        if setting[0] == method
    }
    for entrant in evaluation.rank(ranking.key, "setting").entrants:
        if entrant.name in its_settings and entrant.mean_score is not None:
            text = (
                f"Held to one setting everywhere, {method} ranks best as {entrant.name}, with mean "
                f"{ranking.index.symbol} {number(entrant.mean_score)}."
            )
            yield Finding("ranks", text, code="one-setting")
            return


def _why_it_decides(evaluation: CountedEvaluation) -> str:
    index = evaluation.index
    truths = evaluation.telling_truths()
    if evaluation.chosen:
        smaller = "" if index.larger_is_better else ", and smaller is better"
        return sentences(f"{index.title} decides, as you chose{smaller}.", index.advice)
    if index.key == OMEGA:
        return (
            f"{index.title} is 0 for guessing and 1 for a perfect match. It decides because clusters overlap, so "
            "indices for partitions do not apply. On partitions it equals ARI."
        )
    if not evaluation.keeps_scale(AMI):
        return f"{index.title} decides. It is 0 for chance and 1 for a perfect match, under every model of chance."
    if index.key == ARI and 2 * sum(truth.is_uneven for truth in truths) > len(truths):
        return f"{index.title} decides. The classes are uneven, but AMI would take too long to work out."
    cause = _shape_of_classes(truths, are_uneven=index.key == AMI)
    return f"{index.title} decides, because {cause}. It is 0 for guessing and 1 for a perfect match."


def _shape_of_classes(truths: list[Truth], are_uneven: bool) -> str:
    has_rare = any(_RARE * truth.smallest < truth.largest for truth in truths if not truth.is_uneven)
    if are_uneven:
        shape = "are uneven, with some small"
    elif has_rare:
        shape = "are mostly of like size"
    else:
        shape = "are fairly even"
    if len(truths) > 1:
        fitting = sum(truth.is_uneven == are_uneven for truth in truths)
        return f"the true classes {shape} in {fitting:,} of {len(truths):,} data sets"
    (truth,) = truths
    sizes = f"{truth.largest:,}"
    if truth.smallest < truth.largest:
        sizes = f"{truth.smallest:,} to {sizes}"
    text = f"the {truth.clusters:,} true classes {shape} ({sizes} objects each)"
    return f"{text}, but it hardly notices the smallest" if has_rare else text


def _odd_truths(evaluation: CountedEvaluation) -> Iterator[Finding]:
    left_out = evaluation.with_one_class()
    truths = {title: data.truths[0] for title, data in evaluation.datasets.items() if title not in left_out}
    name = evaluation.first.truths[0].name
    oddities = {
        "a single class": [title for title, truth in truths.items() if truth.clusters == 1],
        "a different class for every object": [
            title for title, truth in truths.items() if truth.largest == 1
        ],
    }
    for oddity, titles in oddities.items():
        if titles:
            where = f" in {listed(titles)}" if evaluation.has_ranks else ""
            text = f"The truth, {name}, has {oddity}{where}. Check that it is the right column."
            yield Finding("verdict", text, True, "trivial-truth")
    if evaluation.recommended is None and as_truth(name) != TruthName.PLAIN:
        text = f"Check that {name} really holds the true classes. If no column does, choose “no truth”."
        yield Finding("verdict", text, True, "check-the-truth")


def _if_weak(evaluation: CountedEvaluation, winner: str) -> Iterator[Finding]:
    """By an index on which 0 is guessing and 1 is the truth."""
    key = AMI if evaluation.decider == AMI and evaluation.keeps_scale(AMI) else evaluation.usual.adjusted
    earned = evaluation.scores[winner, key, "value"]
    if earned < _WEAK_BELOW:
        symbol = evaluation.indices[key].symbol
        text = f"By {symbol} ({number(earned)}), {winner} is much nearer to guessing than to the truth."
        yield Finding("verdict", text, True, "weak-winner")


def _second_opinion(evaluation: CountedEvaluation, winner: str) -> Iterator[Finding]:
    """On one data set. On several, the ranks under every index stand side by side."""
    decider = evaluation.index
    other = evaluation.indices[evaluation.usual.second_opinion(decider.key)]
    if evaluation.has_ranks or not evaluation.keeps_scale(other.key):
        return
    picked = evaluation.ranked_by(other.key).firsts
    if not picked or winner in picked:
        return
    its_score, winners_score = evaluation.scores.of([picked[0], winner], other.key)
    are_usual = {decider.key, other.key} == {ARI, AMI} and evaluation.keeps_scale(AMI)
    pair = "ARI and AMI" if are_usual else f"{decider.symbol} and {other.symbol}"
    text = (
        f"{pair} disagree: {other.symbol} picks {picked[0]} ({number(its_score)}, "
        f"against {number(winners_score)} for {winner})."
    )
    if are_usual:
        text += " ARI is ruled by the large classes, and AMI gives the small ones more say."
    # A near tie is no news. Without an interval it cannot be called one.
    low, high = evaluation.scores.interval(winner, other.key) or (winners_score, winners_score)
    yield Finding("verdict", text, not low <= its_score <= high, "indices-disagree")


def _moved_by_the_model(evaluation: CountedEvaluation, winner: str) -> Iterator[Finding]:
    """Whether the user's choice of a model of chance is what made the winner."""
    decider = evaluation.index
    if evaluation.model.name == "shuffle" or not decider.subtracts_chance:
        return
    firsts = evaluation.rankings[0].firsts
    shuffled = evaluation.ranked_against_shuffle(decider.key).firsts
    yield from beside_the_shuffle(firsts, shuffled, f"the winner by {decider.symbol}", "bias")
    if not evaluation.chosen and decider.key != evaluation.adjusted:
        usual = evaluation.ranked_against_shuffle(evaluation.adjusted)
        if winner not in usual.firsts:
            text = f"Against a shuffle, AMI would decide on these uneven classes, and pick {usual.names[0]}."
            yield Finding("verdict", text, True, "model-changes-index")


def _lead(evaluation: CountedEvaluation) -> Iterator[Finding]:
    ranking = evaluation.rankings[0]
    lead = ranking.lead
    groups = ranking.groups
    if groups and groups.leads and all(within is None for within in groups.leads.values()):
        text = f"No lead can be measured within a “{groups.column}”: each holds one class."
        yield Finding("intervals", text, code="no-lead-within-groups")
    if lead is None:
        return
    new = "new groups" if groups else "new objects"
    if len(evaluation.first.runs) > len(evaluation.first.settings):
        new += " and seeds"
    if lead.low <= 0:
        meaning = f"It includes 0, so the order could reverse on {new}"
    elif lead.runner_up in ranking.contenders:
        meaning = f"It lies above 0, but too narrowly for the best of {len(ranking.entrants):,}"
    else:
        meaning = f"It lies above 0, so the lead should hold on {new}"
    truths = evaluation.first.truths
    against = f"Against “{truths[0].name}”, " if len(truths) > 1 else ""
    text = (
        f"{against}{lead.winner} leads {lead.runner_up} by {number(lead.difference)} in {ranking.index.symbol}. "
        f"The paired 95% interval is {number(lead.low)} to {number(lead.high)}. {meaning}."
    )
    yield Finding("lead", text, code="lead")


def _intervals(evaluation: CountedEvaluation) -> Iterator[Finding]:
    first = evaluation.rankings[0].names[0]
    spans = []
    for key in headline(evaluation):
        ends = evaluation.scores.interval(first, key)
        if ends:
            spans.append(f"{evaluation.indices[key].symbol} {number(ends[0])} to {number(ends[1])}")
    if spans:
        yield Finding("intervals", f"The 95% intervals for {first} are {listed(spans)}.", code="intervals")
