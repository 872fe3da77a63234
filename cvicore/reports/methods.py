"""The paragraph for a paper."""

from cvicore._version import __version__
from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.usual_indices import AMI, ARI, BRIER, OMEGA
from cvicore.formatting import counted, listed, quoted
from cvicore.indices import Index
from cvicore.reports.chance_words import chance_words, treatment
from cvicore.reports.document import sentences
from cvicore.reports.shown_indices import headline
from cvicore.reports.truth_words import truth_names
from cvicore.reports.verdict import what_stands_for_a_method


def methods(evaluation: CountedEvaluation) -> str:
    runs = [run for data in evaluation.datasets.values() for run in data.runs.values()]
    has_seeds = any(run.run for run in runs)
    parts = [f"We compared {_what_was_compared(evaluation)} using cvicore {__version__}."]
    if any(run.unassigned for run in runs):
        parts.append(f"Unassigned objects were {treatment(evaluation)}.")
    else:
        parts.append("No clustering left an object unassigned.")
    if has_seeds:
        parts.append(f"The stability of a setting is the mean {evaluation.between_runs} between its runs.")
    if evaluation.agreement:
        parts.append(f"The most central is the one with the highest mean {_cited(evaluation.index)}.")
    if evaluation.decider is None:
        return sentences(*parts, chance_words(evaluation).in_paper_with_no_truth)
    parts += _how_scored(evaluation)
    if has_seeds:
        parts.append("The runs of each setting were averaged, and spreads are standard deviations over runs.")
    if evaluation.has_ranks:
        parts += _tests_across_data_sets(evaluation)
    else:
        parts += _tests_on_one_data_set(evaluation, has_seeds)
    if len(evaluation.rankings) > 1:
        parts.append(
            f"To be ruled out, it had to be so against each of {quoted(truth_names(evaluation), 9)}."
        )
    return sentences(*parts)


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


def _how_scored(evaluation: CountedEvaluation) -> list[str]:
    reported = [_cited(evaluation.indices[key]) for key in headline(evaluation)]
    parts = [f"We report {listed(reported, 9)}."]
    if evaluation.usual.adjusted == OMEGA:
        parts.append("BCubed is Amigó et al.'s (2009) extension.")
        parts.append("Chance levels assume a random permutation of the objects.")
    else:
        parts.append("Any object with no reference label was left out.")
        if BRIER in evaluation.keys:
            parts.append("The indices for partitions scored each object's likeliest cluster.")
        parts.append(
            "Entropies use the natural logarithm, and NMI and AMI are normalised by the arithmetic mean of the two "
            "entropies."
        )
        parts.append(chance_words(evaluation).in_paper)
    ranked_by = f"{evaluation.competing.title()}s were ranked by {evaluation.index.symbol}"
    if not evaluation.chosen and evaluation.decider in (ARI, AMI) and evaluation.keeps_scale(AMI):
        ranked_by += ", which suits the balance of the reference classes (Romano et al., 2016)"
    return [*parts, f"{ranked_by}."]


def _tests_on_one_data_set(evaluation: CountedEvaluation, has_seeds: bool) -> list[str]:
    if evaluation.is_one_image:
        return [
            "The pixels of one image are not independent, so no interval was given and no lead was tested."
        ]
    seeds = (
        "to whose variance that between runs was added" if has_seeds else "and treat the clusterings as fixed"
    )
    parts = [
        f"The 95% intervals come from a leave-one-object-out jackknife, paired for differences, {seeds}."
    ]
    groups = evaluation.rankings[0].groups
    if groups:
        parts.append(
            f"A jackknife over the {groups.count:,} groups of “{groups.column}” was used where wider."
        )
    parts.append(
        f"A {evaluation.competing} was ruled out if it trailed the best in a one-sided paired test at the 5% "
        "level, with Bonferroni's correction."
    )
    return parts


def _tests_across_data_sets(evaluation: Evaluation) -> list[str]:
    ranking = evaluation.rankings[0]
    groups = ranking.groups
    parts = []
    has_settings = any(setting for data in evaluation.datasets.values() for _, setting in data.settings)
    if evaluation.competing == "method" and has_settings:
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
            "A difference also had to hold for the expected best of as many settings and seeds as both "
            "methods had (Dodge et al., 2019)."
        )
    if ranking.sharing:
        parts.append(
            f"As some data sets share {ranking.shared}, a difference also had to pass a t-test whose variance "
            "included their covariance, with Bonferroni's correction."
        )
    return parts


def _cited(index: Index) -> str:
    if index.definition:
        return f"{index.title} ({index.definition})"
    return f"{index.name} ({index.symbol}; {index.citation.replace(' (', ', ')}"
