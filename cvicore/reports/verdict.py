"""The recommendation in one sentence, and the paragraph for a paper."""

import math

from cvicore._version import __version__
from cvicore.arguments import PICKINGS
from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.evaluation import CountedEvaluation, Evaluation
from cvicore.evaluation.ranking import Ranking
from cvicore.evaluation.scores import mean, spread
from cvicore.evaluation.usual_indices import BRIER
from cvicore.formatting import counted, listed, number, percent, quoted
from cvicore.indices import INDICES, Index
from cvicore.labelings.dataset import setting_name
from cvicore.reports.chance_words import chance_words, treatment
from cvicore.reports.document import sentences
from cvicore.reports.lost_classes import lost_classes
from cvicore.reports.shares import in_the_verdict
from cvicore.reports.shown_indices import headline
from cvicore.reports.truth_words import are_levels, truth_names, winners_by_truth

COULD_BE_LUCK = "on so few objects a lucky guess could do as well"


def verdict(evaluation: CountedEvaluation) -> str:
    if evaluation.agreement:
        return _most_central(evaluation, evaluation.agreement)
    if evaluation.decider is None:
        return _most_stable(evaluation)
    ranking = evaluation.rankings[0]
    if ranking.datasets:
        first = ranking.names[0]
        runs = {title: ranking.picks[title][first].runs for title in ranking.datasets}
        return sentences(
            _recommendation(evaluation),
            _if_assumed_independent(evaluation),
            _how_few(evaluation, first, runs),
            lost_classes(evaluation),
            in_the_verdict(evaluation),
        )
    if len(evaluation.datasets) == 1:
        return f"No {evaluation.competing} has a defined {INDICES[ranking.key].symbol}."
    return "The methods cannot be ranked, because no data set has a score for all of them."


def _recommendation(evaluation: CountedEvaluation) -> str:
    ranking, several = evaluation.rankings[0], len(evaluation.datasets) > 1
    first, score, comes_first = ranking.names[0], _first_score(evaluation), _comes_first(evaluation)
    if evaluation.recommended is None:
        rival = "chance" if evaluation.beats_chance else chance_words(evaluation).a_shuffle
        usual = evaluation.against_shuffle
        if first in usual.firsts or not (usual.entrants[0].mean_score or 0) > 0:
            return f"No {evaluation.competing} is better than {rival}: the best, {first}, has {score}."
        return f"{first} {comes_first} ({score}), yet is no better than {rival}, so none is recommended."
    if not evaluation.beats_chance:
        return f"{first} {comes_first} ({score}), but {COULD_BE_LUCK}."
    if len(ranking.entrants) == 1:
        return f"{first} is better than chance, with {score}."
    if len(set(winners_by_truth(evaluation).values())) > 1:
        return _split_between_truths(evaluation)
    firsts = set(ranking.firsts)
    close = [name for name in evaluation.contenders if name not in firsts]
    if len(ranking.firsts) > 1 + len(ranking.copies):
        shared = f"mean rank {ranking.entrants[0].mean_rank:.2f}" if several else score
        tie = f"{listed(ranking.firsts)} tie for best ({shared})"
        return f"{tie}, and {_why_open(evaluation, close)}." if close else f"{tie}."
    if ranking.copies:
        are, have = ("are", "have") if ranking.copies[1:] else ("is", "has")
        same = f"{have} the same largest shares" if BRIER in evaluation.keys else f"{are} the same clustering"
        score += f"; {listed(ranking.copies, 3)} {same}"
    groups = ranking.groups
    if close and groups and close == groups.only_here:
        here = f"these {groups.count:,} groups of “{groups.column}”"
        return f"{first} is best over {here} ({score}), but its lead over {listed(close, 4)} may not hold for new ones."
    if close:
        return f"{first} {comes_first} ({score}), but {_why_open(evaluation, close)}."
    runner_up = next((name for name in ranking.names if name not in evaluation.contenders), None)
    lead = ""
    if runner_up and (several or ranking.lead):
        lead = f", and its lead over {runner_up} is clear"
        if len(evaluation.rankings) > 1:
            lead += " against both truths" if len(evaluation.rankings) == 2 else " against every truth"
        if groups and all(each.groups for each in evaluation.rankings):
            lead += f", also for new groups of “{groups.column}”"
        elif evaluation.is_in_one_group():
            lead += f" within this one group of “{evaluation.dependence.groups}”"
    return f"{first} {comes_first if several else 'is best'} ({score}){lead}."


def _why_open(evaluation: Evaluation, close: list[str]) -> str:
    ranking = evaluation.rankings[0]
    if ranking.lead is None and len(evaluation.datasets) == 1:
        return "there is no interval to tell whether that would hold on new objects"
    doubt = f"{listed(close, 4)} cannot be ruled out"
    if len(evaluation.rankings) > 1:
        by_truth = zip(truth_names(evaluation), evaluation.rankings, strict=True)
        open_against = [truth for truth, each in by_truth if set(close) & set(each.contenders)]
        return f"{doubt} against {quoted(open_against)}"
    return f"{doubt}, as the methods were tuned unequally" if close == ranking.by_tuning else doubt


def _split_between_truths(evaluation: Evaluation) -> str:
    """No one is called best, since the choice of a truth would decide."""
    winners, outcomes = winners_by_truth(evaluation), []
    for truth, ranking in zip(truth_names(evaluation), evaluation.rankings, strict=True):
        for entrant in ranking.entrants:
            if entrant.name == winners.get(truth):
                score = f"{INDICES[ranking.key].symbol} {number(entrant.mean_score or 0)}"
                if evaluation.has_ranks:
                    score = f"mean rank {entrant.mean_rank:.2f}, mean {score}"
                outcomes.append(f"{entrant.name} against “{truth}” ({score})")
    opening = (
        "Each level has its own winner" if are_levels(evaluation) else "The truths disagree on the winner"
    )
    others = [name for name in evaluation.contenders if name not in winners.values()]
    return sentences(
        f"{opening}: {listed(outcomes, 9)}.",
        f"{listed(others, 4)} cannot be ruled out either." if others else "",
    )


def _comes_first(evaluation: Evaluation) -> str:
    ranked, total = len(evaluation.rankings[0].datasets), len(evaluation.datasets)
    if total == 1:
        return "scores best"
    if ranked == total:
        return f"ranks first over {total:,} data sets"
    return f"ranks first over the {counted(ranked, 'data set')} that can be ranked"


def _if_assumed_independent(evaluation: CountedEvaluation) -> str:
    ranking = evaluation.rankings[0]
    is_tested = len(ranking.p_values) > 1 and len(ranking.datasets) > 1 and evaluation.recommended
    if is_tested and not (ranking.sharing or ranking.groups) and evaluation.dependence.is_assumed:
        return "This takes the data sets as independent."
    return ""


def _first_score(evaluation: Evaluation) -> str:
    ranking = evaluation.rankings[0]
    first, symbol = ranking.entrants[0], INDICES[ranking.key].symbol
    if len(evaluation.datasets) > 1:
        score = f"mean {symbol} {number(math.nan if first.mean_score is None else first.mean_score)}"
        return f"mean rank {first.mean_rank:.2f}, {score}" if len(ranking.entrants) > 1 else score
    values = evaluation.first.scores[0].of(ranking.picks[ranking.datasets[0]][first.name].runs, ranking.key)
    score = f"{symbol} {with_spread(values)}"
    return f"{score} over {len(values):,} runs" if len(values) > 1 else score


def with_spread(values: list[float]) -> str:
    deviation = spread(values)
    return (
        number(mean(values))
        if math.isnan(deviation)
        else f"{number(mean(values))} ± {number(round(deviation, 3))}"
    )


def _how_few(evaluation: Evaluation, name: str, runs: dict[str, list[str]]) -> str:
    """`runs` are those that stand for it on each data set."""
    datasets = evaluation.datasets
    total = sum(datasets[title].labelled for title in runs)
    scored = sum(sum(map(datasets[title].scored_objects, runs[title])) // len(runs[title]) for title in runs)
    if scored == total:
        return ""
    return f"{name} is scored only on the {scored:,} of {total:,} objects ({percent(scored / total)}) that it assigns."


def _most_central(evaluation: Evaluation, agreement: Agreement) -> str:
    if agreement.central is None:
        return "No two candidates have two assigned objects in common, so they cannot be compared."
    score, (title,) = number(agreement.mean[agreement.central] or 0), evaluation.datasets
    if len(agreement.mean) == 2:
        named, claim = (
            list(agreement.mean),
            f"{listed(list(agreement.mean))} agree with {evaluation.between_runs} {score}.",
        )
    elif len(agreement.tied) > 1:
        named = agreement.tied
        mean_score = f"a mean {evaluation.between_runs} of {score}"
        claim = f"No candidate is the most central: {listed(named)} tie, with {mean_score}."
    else:
        named = [agreement.central]
        mean_score = f"its mean {evaluation.between_runs} with the others is {score}"
        claim = f"{agreement.central} is the most central candidate: {mean_score}."
    return sentences(claim, *(_how_few(evaluation, name, {title: [name]}) for name in named))


def _most_stable(evaluation: Evaluation) -> str:
    # Runs that all make one big cluster agree perfectly, and say nothing.
    steady = {setting: value for setting, (value, clusters) in evaluation.stabilities.items() if clusters > 1}
    if not steady:
        return "With no truth and no repeated runs that find clusters, there is nothing to rank."
    top = max(steady.values())
    names = [setting_name(*setting) for setting, value in steady.items() if math.isclose(value, top)]
    return (
        f"With no truth, none can be called best. {listed(names, 4)} {'are' if len(names) > 1 else 'is'} the most "
        f"stable, with a mean {evaluation.between_runs} of {number(top)} between runs."
    )


def methods(evaluation: CountedEvaluation) -> str:
    runs = [run for data in evaluation.datasets.values() for run in data.runs.values()]
    has_seeds, words = any(run.run for run in runs), chance_words(evaluation)
    parts = [f"We compared {_what_was_compared(evaluation)} using cvicore {__version__}."]
    if any(run.unassigned for run in runs):
        parts.append(f"Unassigned objects were {treatment(evaluation)}.")
    else:
        parts.append("No clustering left an object unassigned.")
    if has_seeds:
        parts.append(f"The stability of a setting is the mean {evaluation.between_runs} between its runs.")
    if evaluation.agreement:
        parts.append(
            f"The most central is the one with the highest mean {_cited(INDICES[evaluation.usual.adjusted])}."
        )
    if evaluation.decider is None:
        return sentences(*parts, words.in_paper_with_no_truth)
    keys = headline(evaluation) if evaluation.competing == "candidate" else evaluation.keys
    ranked_by = f"{evaluation.competing.title()}s were ranked by {INDICES[evaluation.decider].symbol}"
    if not (evaluation.chosen or evaluation.overlapping) and evaluation.model.keeps_scale(
        "adjusted_mutual_info"
    ):
        ranked_by += ", which suits the balance of the reference classes (Romano et al., 2016)"
    parts += [
        f"We report {listed([_cited(INDICES[key]) for key in keys], 9)}.",
        *_conventions(evaluation),
        f"{ranked_by}.",
    ]
    if has_seeds:
        parts.append("The runs of each setting were averaged, and spreads are standard deviations over runs.")
    parts += _how_tested(evaluation, has_seeds)
    if len(evaluation.rankings) > 1:
        parts.append(
            f"To be ruled out, it had to be so against each of {quoted(truth_names(evaluation), 9)}."
        )
    return sentences(*parts)


def _conventions(evaluation: Evaluation) -> list[str]:
    if evaluation.overlapping:
        return [
            "BCubed is Amigó et al.'s (2009) extension. Chance levels assume a random permutation of the objects."
        ]
    return [
        "Any object with no reference label was left out.",
        "The indices for partitions scored each object's largest share." if BRIER in evaluation.keys else "",
        "Entropies use the natural logarithm, and NMI and AMI are normalised by the arithmetic mean of the two "
        "entropies.",
        chance_words(evaluation).in_paper,
    ]


def _what_was_compared(evaluation: Evaluation) -> str:
    runs = [run for data in evaluation.datasets.values() for run in data.runs.values()]
    data = evaluation.first
    if evaluation.competing == "candidate":
        compared = f"{counted(len(runs), 'clustering')} of {counted(data.labelled, 'object')}"
    else:
        method_count, dataset_count = len({run.method for run in runs}), len(evaluation.datasets)
        compared = f"{counted(len(runs), 'run')} of {counted(method_count, 'method')}"
        compared += f" on {counted(dataset_count, 'data set')}"
    if not data.truths:
        return f"{compared} with each other"
    if len(evaluation.datasets) > 1:
        return f"{compared} with reference labels"
    return f"{compared} with the reference labels “{data.truths[0].name}” ({counted(data.truths[0].clusters, 'class')})"


def _how_tested(evaluation: Evaluation, has_seeds: bool) -> list[str]:
    groups = evaluation.rankings[0].groups
    if len(evaluation.datasets) == 1:
        over_groups = ""
        if groups:
            over_groups = (
                f"A jackknife over the {groups.count:,} groups of “{groups.column}” was used where wider."
            )
        return [
            "The 95% intervals come from a leave-one-object-out jackknife, paired for differences"
            + (
                ", to whose variance that between runs was added."
                if has_seeds
                else ", and treat the clusterings as fixed."
            ),
            over_groups,
            f"A {evaluation.competing} was ruled out if it trailed the best in a one-sided paired test at the 5% "
            "level, with Bonferroni's correction.",
        ]
    ranking, parts = evaluation.rankings[0], []
    if evaluation.competing == "method" and any(
        setting for data in evaluation.datasets.values() for _, setting in data.settings
    ):
        parts.append(
            f"On each data set, each method was represented by {what_stands_for_a_method(evaluation)}."
        )
    friedman = "" if ranking.friedman is None else "Friedman's test and "
    parts.append(
        f"Ranks were taken within each of {counted(len(ranking.datasets), 'complete data set')}, and compared by "
        f"{friedman}two-sided Wilcoxon signed-rank tests, which left out ties, with Holm's correction, at the 5% "
        "level (Demšar, 2006; Benavoli, Corani and Mangili, 2016)."
    )
    if groups:
        parts.append(
            f"For the tests, scores were averaged within the {groups.count:,} groups of “{groups.column}”."
        )
    if ranking.equal_tuning:
        parts.append(
            "A difference also had to hold for the expected best of as many settings as the less tuned of the two "
            "methods had (Dodge et al., 2019)."
        )
    if ranking.sharing:
        parts.append(
            f"As some data sets share {ranking.shared}, a difference also had to pass a t-test whose variance "
            "included their covariance, with Bonferroni's correction."
        )
    return parts


def source_of_p(ranking: Ranking) -> str:
    """The tests behind the p-values of every two entrants."""
    over = "the data sets"
    if ranking.groups:
        over = f"the {ranking.groups.count:,} groups of “{ranking.groups.column}”"
    wilcoxon = f"Wilcoxon's test over {over}, with Holm's correction"
    text = f"Each p comes from {wilcoxon}."
    if ranking.sharing:
        text = (
            f"Since {listed(ranking.sharing, 4)} share {ranking.shared}, p is the larger of two: from a t-test that "
            f"allows for this, with Bonferroni's correction, and from {wilcoxon}."
        )
    if ranking.equal_tuning:
        text += " Each two methods are tested at their best and with equally many settings, and the larger p counts."
    return text


def what_stands_for_a_method(evaluation: Evaluation) -> str:
    picks = [pick for on_dataset in evaluation.rankings[0].picks.values() for pick in on_dataset.values()]
    if any(pick.draws for pick in picks):
        return "its mean best of equally many settings, drawn at random"
    return PICKINGS["best" if evaluation.picking in ("fair", "fewest") else evaluation.picking]


def _cited(index: Index) -> str:
    return f"{index.name} ({index.symbol}; {index.citation.replace(' (', ', ')}"


def p_text(value: float) -> str:
    return f"{value:.2g}" if value < 0.001 else f"{value:.3f}"
