"""The recommendation in one sentence, and the paragraph for a paper."""

import math

from cvicore._version import __version__
from cvicore.arguments import PICKINGS
from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.evaluation import CountedEvaluation, Evaluation
from cvicore.evaluation.scores import mean, spread
from cvicore.evaluation.usual_indices import BRIER
from cvicore.formatting import counted, listed, number, percent
from cvicore.indices import INDICES, Index
from cvicore.labelings.dataset import setting_name
from cvicore.reports.chance_words import chance_words, treatment
from cvicore.reports.document import sentences
from cvicore.reports.lost_classes import lost_classes
from cvicore.reports.shares import in_the_verdict
from cvicore.reports.shown_indices import headline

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
    firsts = set(ranking.firsts)
    close = [name for name in ranking.contenders if name not in firsts]
    doubt = f"{listed(close, 4)} cannot be ruled out"
    if ranking.lead is None and not several:
        doubt = "there is no interval to tell whether that would hold on new objects"
    if len(ranking.firsts) > 1 + len(ranking.copies):
        shared = f"mean rank {ranking.entrants[0].mean_rank:.2f}" if several else score
        tie = f"{listed(ranking.firsts)} tie for best ({shared})"
        return f"{tie}, and {doubt}." if close else f"{tie}."
    if ranking.copies:
        are, have = ("are", "have") if ranking.copies[1:] else ("is", "has")
        same = f"{have} the same largest shares" if BRIER in evaluation.keys else f"{are} the same clustering"
        score += f"; {listed(ranking.copies, 3)} {same}"
    groups = ranking.groups
    if close and groups and close == groups.only_here:
        here = f"these {groups.count:,} groups of “{groups.column}”"
        return f"{first} is best over {here} ({score}), but its lead over {listed(close, 4)} may not hold for new ones."
    if close and close == ranking.by_tuning:
        doubt += ", as the methods were tuned unequally"
    if close:
        return f"{first} {comes_first} ({score}), but {doubt}."
    runner_up = [name for name in ranking.names if name not in ranking.contenders][:1]
    lead = f", and its lead over {runner_up[0]} is clear" if runner_up and (several or ranking.lead) else ""
    if lead and groups:
        lead += f", also for new groups of “{groups.column}”"
    return f"{first} {comes_first if several else 'is best'} ({score}){lead}."


def _comes_first(evaluation: Evaluation) -> str:
    ranked, total = len(evaluation.rankings[0].datasets), len(evaluation.datasets)
    if total == 1:
        return "scores best"
    return (
        f"ranks first over {total:,} data sets"
        if ranked == total
        else f"ranks first over {ranked:,} of {total:,} data sets"
    )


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
    return sentences(*parts, *_how_tested(evaluation, has_seeds))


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
    if ranking.sharing:
        parts.append(
            "As some data sets share objects, a difference also had to pass a t-test whose variance included their "
            "covariance, with Bonferroni's correction."
        )
    friedman = "" if ranking.friedman is None else "Friedman's test and "
    return [
        *parts,
        f"Ranks were taken within each of {counted(len(ranking.datasets), 'complete data set')}, and compared by "
        f"{friedman}two-sided Wilcoxon signed-rank tests, in which ties were split, with Holm's correction, at the 5% "
        "level (Demšar, 2006; Benavoli, Corani and Mangili, 2016).",
    ]


def what_stands_for_a_method(evaluation: Evaluation) -> str:
    draws = {
        pick.draws for picks in evaluation.rankings[0].picks.values() for pick in picks.values() if pick.draws
    }
    if len(draws) == 1:
        return f"its mean best of {counted(min(draws), 'setting')} drawn at random"
    return PICKINGS["best" if evaluation.picking == "fair" and not draws else evaluation.picking]


def _cited(index: Index) -> str:
    return f"{index.name} ({index.symbol}; {index.citation.replace(' (', ', ')}"


def p_text(value: float) -> str:
    return f"{value:.2g}" if value < 0.001 else f"{value:.3f}"
