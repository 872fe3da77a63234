"""The recommendation in one sentence."""

import math
from collections.abc import Callable, Mapping

from cvicore.arguments import PICKINGS
from cvicore.evaluation.agreement import Agreement
from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.evaluation import Evaluation, Outcome
from cvicore.evaluation.ranking import Ranking
from cvicore.evaluation.scores import mean, spread
from cvicore.evaluation.usual_indices import BRIER
from cvicore.formatting import counted, listed, number, percent, quoted
from cvicore.labelings.dataset import setting_name
from cvicore.reports.chance_words import chance_words
from cvicore.reports.document import sentences
from cvicore.reports.lost_classes import lost_classes
from cvicore.reports.share_words import in_the_verdict
from cvicore.reports.truth_words import are_levels, truth_names


def verdict(evaluation: CountedEvaluation) -> str:
    if evaluation.agreement:
        return _most_central(evaluation, evaluation.agreement)
    if evaluation.outcome == "no-truth":
        return _most_stable(evaluation)
    if evaluation.outcome == "no-score" and evaluation.has_ranks:
        return "The methods cannot be ranked, because no data set has a score for all of them."
    if evaluation.outcome == "no-score":
        return f"No {evaluation.competing} has a defined {evaluation.index.symbol}."
    first = evaluation.rankings[0].names[0]
    return sentences(
        _RECOMMENDATIONS[evaluation.outcome](evaluation),
        _if_assumed_independent(evaluation),
        _how_few(evaluation, first, evaluation.scores.runs_of[first]),
        lost_classes(evaluation),
        in_the_verdict(evaluation),
    )


def _no_better_than_chance(evaluation: CountedEvaluation) -> str:
    first = evaluation.rankings[0].names[0]
    score = _first_score(evaluation)
    rival = "chance" if evaluation.beats_chance else chance_words(evaluation).a_shuffle
    usual = evaluation.ranked_against_shuffle(evaluation.adjusted)
    if first in usual.firsts or not (usual.entrants[0].mean_score or 0) > 0:
        return f"No {evaluation.competing} is better than {rival}: the best, {first}, has {score}."
    # The user's index has put it ahead of some that do know something.
    return f"{first} {_comes_first(evaluation)} ({score}), yet is no better than {rival}, so none is recommended."


def _maybe_luck(evaluation: Evaluation) -> str:
    return (
        f"{evaluation.recommended} {_comes_first(evaluation)} ({_first_score(evaluation)}), but on so few objects a "
        "lucky guess could do as well."
    )


def _alone(evaluation: CountedEvaluation) -> str:
    if evaluation.is_one_image:  # Any smooth picture beats shuffled pixels.
        return f"{evaluation.recommended} has {_first_score(evaluation)} on this image."
    return f"{evaluation.recommended} is better than chance, with {_first_score(evaluation)}."


def _tie(evaluation: CountedEvaluation) -> str:
    ranking = evaluation.rankings[0]
    shared = (
        f"mean rank {ranking.entrants[0].mean_rank:.2f}" if evaluation.has_ranks else _first_score(evaluation)
    )
    tie = f"{listed(ranking.firsts)} tie for best ({shared})"
    close = _close_behind(evaluation)
    return f"{tie}, and {_why_open(evaluation, close)}." if close else f"{tie}."


def _close(evaluation: CountedEvaluation) -> str:
    first = evaluation.recommended
    score = _score_and_copies(evaluation)
    close = _close_behind(evaluation)
    groups = evaluation.rankings[0].groups
    if groups and close == groups.only_here:
        here = f"these {groups.count:,} groups of “{groups.column}”"
        return f"{first} is best over {here} ({score}), but its lead over {listed(close, 4)} may not hold for new ones."
    return f"{first} {_comes_first(evaluation)} ({score}), but {_why_open(evaluation, close)}."


def _clear(evaluation: CountedEvaluation) -> str:
    ranking = evaluation.rankings[0]
    is_first = _comes_first(evaluation) if evaluation.has_ranks else "is best"
    text = f"{evaluation.recommended} {is_first} ({_score_and_copies(evaluation)})"
    runner_up = next((name for name in ranking.names if name not in evaluation.contenders), None)
    if runner_up is None or not (evaluation.has_ranks or ranking.lead):
        return f"{text}."
    text += f", and its lead over {runner_up} is clear"
    if len(evaluation.rankings) > 1:
        text += " against both truths" if len(evaluation.rankings) == 2 else " against every truth"
    if ranking.groups and all(each.groups for each in evaluation.rankings):
        text += f", also for new groups of “{ranking.groups.column}”"
    elif evaluation.is_in_one_group():
        text += f" within this one group of “{evaluation.dependence.groups}”"
    return f"{text}."


def _close_behind(evaluation: Evaluation) -> list[str]:
    return [name for name in evaluation.contenders if name not in evaluation.rankings[0].firsts]


def _score_and_copies(evaluation: Evaluation) -> str:
    copies = evaluation.rankings[0].copies
    if not copies:
        return _first_score(evaluation)
    return f"{_first_score(evaluation)}; {listed(copies, 3)} {are_copies(evaluation, len(copies))}"


def are_copies(evaluation: Evaluation, count: int) -> str:
    if BRIER in evaluation.keys:
        return f"{'has' if count == 1 else 'have'} the same likeliest clusters"
    return f"{'is' if count == 1 else 'are'} the same clustering"


def _why_open(evaluation: CountedEvaluation, close: list[str]) -> str:
    ranking = evaluation.rankings[0]
    if evaluation.is_one_image:
        return "one image cannot show whether that would hold on others"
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
    winners, outcomes = evaluation.winners_by_truth, []
    for truth, ranking in zip(truth_names(evaluation), evaluation.rankings, strict=True):
        for entrant in ranking.entrants:
            if entrant.name == winners.get(truth):
                score = f"{ranking.index.symbol} {number(entrant.mean_score or 0)}"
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


_RECOMMENDATIONS: dict[Outcome, Callable[[CountedEvaluation], str]] = {
    "chance": _no_better_than_chance,
    "maybe-luck": _maybe_luck,
    "alone": _alone,
    "truths-differ": _split_between_truths,
    "tie": _tie,
    "close": _close,
    "clear": _clear,
}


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
    first, symbol = ranking.entrants[0], ranking.index.symbol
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


def _how_few(evaluation: Evaluation, name: str, runs: Mapping[str, list[str]]) -> str:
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
        text += (
            " Each two methods are tested at their best and with equally many settings and seeds, and the larger p "
            "counts."
        )
    if ranking.beyond_ranks:
        text += " A lead must also hold on all the data sets that both methods have."
    return text


def what_stands_for_a_method(evaluation: Evaluation) -> str:
    picks = [pick for on_dataset in evaluation.rankings[0].picks.values() for pick in on_dataset.values()]
    if any(pick.draws for pick in picks):
        return "its mean best of equally many settings, drawn at random"
    return PICKINGS["best" if evaluation.picking in ("fair", "fewest") else evaluation.picking]


def p_text(value: float) -> str:
    return f"{value:.2g}" if value < 0.001 else f"{value:.3f}"
