"""What is left out, missing or uneven in the input. None of it is averaged over in silence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from cvicore.arguments import POLICIES
from cvicore.bias.chance import MOST_GROUPS_SHUFFLED
from cvicore.evaluation.evaluation import CountedEvaluation, Evaluation
from cvicore.evaluation.ranking import best, merits_of
from cvicore.evaluation.scores import Quantity
from cvicore.formatting import counted, listed, number, percent
from cvicore.indices import INDICES
from cvicore.indices.scoring import Skipped
from cvicore.labelings.dataset import setting_name
from cvicore.messages import Message
from cvicore.reading.proposing.run_names import read_names
from cvicore.reports.chance_words import treatment
from cvicore.reports.document import Finding
from cvicore.reports.qualifiers import left_out_of_ranks

_MANY_UNLABELLED = 0.2
_ALWAYS_QUICK = MOST_GROUPS_SHUFFLED // 3
"""With so few objects, no table is past any limit."""


def accounted(evaluation: CountedEvaluation) -> Finding:
    """What became of every row."""
    datasets = evaluation.datasets.values()
    runs = [(name, run) for data in datasets for name, run in data.runs.items()]
    read, scored = sum(data.n for data in datasets), sum(data.labelled for data in datasets)
    unmatched = sum(data.source.accounts.unmatched for data in datasets)
    skipped = sum(data.source.accounts.skipped for data in datasets)
    loose = sorted(
        ((name, run.unassigned) for name, run in runs if run.unassigned), key=lambda pair: -pair[1]
    )
    parts = []
    if evaluation.competing != "candidate":
        parts += [counted(len(runs), "run"), counted(len({run.method for _, run in runs}), "method")]
    if any(run.setting for _, run in runs):
        parts.append(counted(len({(run.method, run.setting) for _, run in runs}), "setting"))
    if len(datasets) > 1:
        parts.append(counted(len(datasets), "data set"))
    parts.append(f"{counted(read, 'object')} read")
    if read > scored:
        parts.append(f"{scored:,} scored ({read - scored:,} with no truth)")
    if unmatched:
        parts.append(f"{unmatched:,} unmatched")
    truths = [truth for data in datasets for truth in data.truths[:1]]
    for count, where in (
        (sum(truth.in_several for truth in truths), "several classes"),
        (sum(truth.in_none for truth in truths), "no class"),
    ):
        if count:
            parts.append(f"{count:,} in {where}")
    if loose and evaluation.competing == "candidate":
        parts.append("unassigned: " + listed([f"{count:,} in {name}" for name, count in loose], 3))
    elif loose:
        parts.append(f"{counted(len(loose), 'run')} with unassigned objects")
    text = "; ".join(parts) + "."
    return Finding(
        "accounts", f"{text} {counted(skipped, 'row')} had no id or repeated another." if skipped else text
    )


def cautions(evaluation: CountedEvaluation) -> Iterator[Finding]:
    for text in (
        *_missing_methods(evaluation),
        *_empty_settings(evaluation),
        *_missing_runs(evaluation),
        *_unequal_settings(evaluation),
    ):
        yield Finding("ranks", text, True)
    if evaluation.competing == "candidate":
        yield from _unassigned_in_candidates(evaluation)
    else:
        yield from _left_out_of_means(evaluation)
    yield from _ungrouped(evaluation)
    yield from _objects_of_overlapping_truth(evaluation)
    yield from _in_one_group(evaluation)


def _in_one_group(evaluation: CountedEvaluation) -> Iterator[Finding]:
    for level, truth in enumerate(evaluation.first.truths):
        if evaluation.is_in_one_group(level):
            text = f"All objects with a truth in “{truth.name}” are in one group of “{evaluation.dependence.groups}”"
            yield Finding("verdict", f"{text}, so nothing shows that this holds for others.", True)


def _objects_of_overlapping_truth(evaluation: CountedEvaluation) -> Iterator[Finding]:
    """Files of clusters leave out the objects that are in none, so they need not list the same ones."""
    datasets = evaluation.datasets.values()
    if not (
        evaluation.overlapping
        and evaluation.decider
        and any(data.source.accounts.unmatched for data in datasets)
    ):
        return
    read, scored = sum(data.n for data in datasets), sum(data.labelled for data in datasets)
    which = "that the truth has" if scored < read else "that any labeling has"
    yield Finding("accounts", f"Every clustering is scored on the {counted(scored, 'object')} {which}.")


def _on(evaluation: Evaluation, title: str) -> str:
    return f" on {title}" if len(evaluation.datasets) > 1 else ""


def what_names_suggest(names: Sequence[str]) -> str:
    """What a study would make of these candidates, if anything."""
    places = read_names(names).values()
    if len({place[:2] for place in places}) < len(places):
        return "seeds"
    return "a sweep" if len({place.method for place in places}) < len(places) - 1 else ""


def _ungrouped(evaluation: Evaluation) -> Iterator[Finding]:
    runs = {name: run for data in evaluation.datasets.values() for name, run in data.runs.items()}
    kind = "" if any(run.run for run in runs.values()) else what_names_suggest(list(runs))
    if kind == "seeds":
        text = "The names look like seeds, but each is judged alone, so a lucky one can win."
        yield Finding("study", f"{text} A study with no pattern groups them.", True)
    elif kind and evaluation.competing == "candidate":
        yield Finding("study", "The names look like a sweep, which a study shows as a curve.")


def _missing_methods(evaluation: Evaluation) -> Iterator[str]:
    present = {
        title: dict.fromkeys(method for method, _ in data.settings)
        for title, data in evaluation.datasets.items()
    }
    gaps = []
    for method in dict.fromkeys(method for methods in present.values() for method in methods):
        absent = [title for title, methods in present.items() if method not in methods]
        if absent:
            gaps.append(f"{method} on {listed(absent, 3)}")
    if gaps:
        more = [f"and {len(gaps) - 5:,} more methods"] if len(gaps) > 5 else []
        yield f"Missing: {'; '.join(gaps[:5] + more)}."
    if len(present) == 1 or not (evaluation.rankings and evaluation.rankings[0].datasets):
        return
    ranking = evaluation.rankings[0]
    yield from left_out_of_ranks(evaluation)
    unranked = [
        entrant.name
        for entrant in ranking.entrants
        if entrant.mean_rank is None and entrant.name in ranking.contenders
    ]
    if unranked:
        yield f"Not ranked, and so not ruled out, for lack of a score on most data sets: {listed(unranked)}."


def _empty_settings(evaluation: CountedEvaluation) -> Iterator[str]:
    methods = {method for data in evaluation.datasets.values() for method, _ in data.settings}
    empty = dict.fromkeys(
        setting_name(method, setting) + _on(evaluation, title)
        for title, data in evaluation.datasets.items()
        for method, setting, run in data.source.empty_runs
        if (method, setting) not in data.settings and (run or method in methods)
    )
    if empty:
        yield f"Missing, since every run is empty: {listed(list(empty))}."


def _missing_runs(evaluation: Evaluation) -> Iterator[str]:
    counts = [
        (title, setting, len(runs))
        for title, data in evaluation.datasets.items()
        for setting, runs in data.settings.items()
    ]
    most = defaultdict[str, int](int)
    for _, (method, _), count in counts:
        most[method] = max(most[method], count)
    short = [
        f"{setting_name(*setting)} has {count} of {most[setting[0]]}{_on(evaluation, title)}"
        for title, setting, count in counts
        if count < most[setting[0]]
    ]
    if short:
        yield f"Some runs are missing: {listed(short, 4)}. Each mean is over those that are there."


def _unequal_settings(evaluation: Evaluation) -> Iterator[str]:
    tallies = {
        title: Counter(method for method, _ in data.settings) for title, data in evaluation.datasets.items()
    }
    uneven = {title: tally for title, tally in tallies.items() if len({*tally.values()}) > 1}
    is_by_truth = evaluation.picking == "best" or (evaluation.picking == "fair" and len(tallies) == 1)
    if uneven and evaluation.decider and is_by_truth:
        title, tally = next(iter(uneven.items()))
        (top, most), *_, (bottom, fewest) = tally.most_common()
        where = f" on {len(uneven):,} of {len(tallies):,} data sets" if len(tallies) > 1 else ""
        yield (
            f"The methods have unequal numbers of settings{where}: {top} has {most:,} and {bottom} has {fewest:,}"
            f"{_on(evaluation, title)}. Picking the best by the truth flatters those with more."
        )


def _left_out_of_means(evaluation: Evaluation) -> Iterator[Finding]:
    key, datasets, policy = evaluation.decider, evaluation.datasets, evaluation.first.policy
    if key:
        undefined = [
            run + _on(evaluation, title)
            for title, data in datasets.items()
            for run, value in data.scores[0].column(key).items()
            if math.isnan(value)
        ]
        if undefined:
            runs = f"{counted(len(undefined), 'run')}, which no mean includes: {listed(undefined, 3)}"
            yield Finding("ranks", f"{INDICES[key].symbol} is undefined for {runs}.", True)
    loose = dict.fromkeys(
        run.method for data in datasets.values() for run in data.runs.values() if run.unassigned
    )
    text = f"Objects that {listed(list(loose))} left unassigned are {treatment(evaluation)}."
    if loose and policy == "drop":
        yield Finding("verdict", f"{text} A run can then win by assigning little.", True)
    elif loose:
        yield Finding("verdict", text)


def _unassigned_in_candidates(evaluation: Evaluation) -> Iterator[Finding]:
    data, key = evaluation.first, evaluation.decider
    shares = {name: run.unassigned / data.labelled for name, run in data.runs.items() if run.unassigned}
    if not shares:
        return
    amounts = [f"{name} {data.runs[name].unassigned:,} ({percent(share)})" for name, share in shares.items()]
    yield Finding(
        "unassigned", f"Objects with no cluster: {listed(amounts)}. Here they are {treatment(evaluation)}."
    )
    if key is None:
        return
    current, is_first = evaluation.rankings[0].firsts, True
    for policy, scores in data.by_policy.items():
        merits = merits_of(data.scores[0], key) | merits_of(scores, key)
        firsts = best(merits)
        if firsts and current and not set(firsts) & set(current):
            name, index = firsts[0], INDICES[key]
            text = (
                f"The policy for unassigned objects changes the winner: with them {POLICIES[policy]}, {name} "
                f"({index.symbol} {number(index.sign * merits[name])}) would beat {current[0]}"
            )
            if policy == "drop" and name in shares:
                text += f", on just the {percent(1 - shares[name])} that it assigned"
            yield Finding("unassigned", f"{text}.", is_first)
            is_first = False


def is_partly_labelled(evaluation: Evaluation) -> bool:
    """Whether so many rows lack a truth that scores on the others may not hold for the whole."""
    return any(data.labelled <= (1 - _MANY_UNLABELLED) * data.n for data in evaluation.datasets.values())


def only_labelled(evaluation: Evaluation) -> list[Message]:
    text = (
        "The scores cover only the labelled rows, and so miss every false merge with another row. The Estimate page "
        "and the command `cvicore estimate` give estimates for the whole, from a random sample of rows or of entities."
    )
    return [Message("only-labelled", text)] if is_partly_labelled(evaluation) else []


def skipped_work(evaluation: CountedEvaluation) -> list[Message]:
    skipped: dict[tuple[str, str, str], list[str]] = {}
    quantities: dict[Quantity, str] = {"value": "Scores", "chance": "Chance levels"}
    for title, data in evaluation.datasets.items():
        for scores in data.counted_scores[:1] if data.labelled > _ALWAYS_QUICK else []:
            large = [
                run
                for run, counts in scores.counted.items()
                if counts.table and not evaluation.model.affords(counts.table)
            ]
            for quantity, run in product(quantities, large):
                values = {key: scores[run, key, quantity] for key in evaluation.keys}
                reasons = {
                    INDICES[key].symbol: value.reason
                    for key, value in values.items()
                    if isinstance(value, Skipped)
                }
                if reasons:
                    what = quantities[quantity], listed(list(reasons)), next(iter(reasons.values()))
                    skipped.setdefault(what, []).append(run + _on(evaluation, title))
    return [
        Message("not-computed", f"{what} for {symbols} were not computed for {listed(runs)}: {reason}.")
        for (what, symbols, reason), runs in skipped.items()
    ]
