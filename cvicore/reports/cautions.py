"""What is left out, missing or uneven in the input. None of it is averaged over in silence."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from cvicore.arguments import POLICIES
from cvicore.bias.chance import FEWEST_SHUFFLES, MOST_GROUPS_SHUFFLED, shuffle_count
from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.evaluation import Evaluation
from cvicore.evaluation.kinds import COVERS
from cvicore.evaluation.ranking import winners
from cvicore.evaluation.scores import Quantity
from cvicore.formatting import counted, listed, number, percent
from cvicore.indices.scoring import Skipped
from cvicore.labelings.dataset import setting_name
from cvicore.messages import Message
from cvicore.reading.proposing.run_names import read_names
from cvicore.reports.chance_words import treatment
from cvicore.reports.document import Finding
from cvicore.reports.qualifiers import left_out_of_ranks
from cvicore.reports.shown_indices import with_intervals, with_leans

_MANY_UNLABELLED = 0.2
_ALWAYS_QUICK = MOST_GROUPS_SHUFFLED // 3
"""With so few objects, no table is past any limit."""


def accounted(evaluation: CountedEvaluation) -> Finding:
    """What became of every row."""
    parts = [*_runs_read(evaluation), *_objects_read(evaluation), *_unassigned_runs(evaluation)]
    text = "; ".join(parts) + "."
    skipped = sum(data.source.accounts.skipped for data in evaluation.datasets.values())
    if skipped:
        text += f" {counted(skipped, 'row')} had no id or repeated another."
    return Finding("accounts", text, code="accounts")


def _runs_read(evaluation: Evaluation) -> Iterator[str]:
    runs = [run for data in evaluation.datasets.values() for run in data.runs.values()]
    if evaluation.competing != "candidate":
        yield counted(len(runs), "run")
        yield counted(len({run.method for run in runs}), "method")
    if any(run.setting for run in runs):
        yield counted(len({(run.method, run.setting) for run in runs}), "setting")
    if len(evaluation.datasets) > 1:
        yield counted(len(evaluation.datasets), "data set")


def _objects_read(evaluation: CountedEvaluation) -> Iterator[str]:
    datasets = evaluation.datasets.values()
    read = sum(data.n for data in datasets)
    scored = sum(data.labelled for data in datasets)
    yield f"{counted(read, 'object')} read"
    if read > scored:
        yield f"{scored:,} scored ({read - scored:,} with no truth)"
    truths = [truth for data in datasets for truth in data.truths[:1]]
    counts = {
        "unmatched": sum(data.source.accounts.unmatched for data in datasets),
        "in several classes": sum(truth.in_several for truth in truths),
        "in no class": sum(truth.in_none for truth in truths),
    }
    yield from (f"{count:,} {what}" for what, count in counts.items() if count)


def _unassigned_runs(evaluation: Evaluation) -> Iterator[str]:
    runs = [
        (name, run)
        for data in evaluation.datasets.values()
        for name, run in data.runs.items()
        if run.unassigned
    ]
    if runs and evaluation.competing == "candidate":
        most_first = sorted(runs, key=lambda named: -named[1].unassigned)
        yield "unassigned: " + listed([f"{run.unassigned:,} in {name}" for name, run in most_first], 3)
    elif runs:
        yield f"{counted(len(runs), 'run')} with unassigned objects"


def cautions(evaluation: CountedEvaluation) -> Iterator[Finding]:
    for check in CHECKS:
        yield from check(evaluation)


def _in_one_group(evaluation: CountedEvaluation) -> Iterator[Finding]:
    for level, truth in enumerate(evaluation.first.truths):
        if evaluation.is_in_one_group(level):
            text = f"All objects with a truth in “{truth.name}” are in one group of “{evaluation.dependence.groups}”"
            yield Finding(
                "verdict", f"{text}, so nothing shows that this holds for others.", True, "one-group"
            )


def _objects_of_overlapping_truth(evaluation: CountedEvaluation) -> Iterator[Finding]:
    """Files of clusters leave out the objects that are in none, so they need not list the same ones."""
    datasets = evaluation.datasets.values()
    has_unmatched = any(data.source.accounts.unmatched for data in datasets)
    if not (evaluation.kind is COVERS and evaluation.decider and has_unmatched):
        return
    read, scored = sum(data.n for data in datasets), sum(data.labelled for data in datasets)
    which = "that the truth has" if scored < read else "that any labeling has"
    text = f"Every clustering is scored on the {counted(scored, 'object')} {which}."
    yield Finding("accounts", text, code="objects-scored")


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
        yield Finding("study", f"{text} A study with no pattern groups them.", True, "looks-like-seeds")
    elif kind and evaluation.competing == "candidate":
        yield Finding(
            "study", "The names look like a sweep, which a study shows as a curve.", code="looks-like-a-sweep"
        )


def _missing_methods(evaluation: Evaluation) -> Iterator[Finding]:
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
        yield Finding("ranks", f"Missing: {'; '.join(gaps[:5] + more)}.", True, "missing-methods")
    if len(present) == 1 or not (evaluation.rankings and evaluation.rankings[0].datasets):
        return
    ranking = evaluation.rankings[0]
    for text in left_out_of_ranks(evaluation):
        yield Finding("ranks", text, True, "left-out-of-ranks")
    unranked = [
        entrant.name
        for entrant in ranking.entrants
        if entrant.mean_rank is None and entrant.name in ranking.contenders
    ]
    if unranked:
        text = f"Not ranked, and so not ruled out, for lack of a score on most data sets: {listed(unranked)}."
        yield Finding("ranks", text, True, "not-ranked")


def _empty_settings(evaluation: CountedEvaluation) -> Iterator[Finding]:
    methods = {method for data in evaluation.datasets.values() for method, _ in data.settings}
    empty = dict.fromkeys(
        setting_name(method, setting) + _on(evaluation, title)
        for title, data in evaluation.datasets.items()
        for method, setting, run in data.source.empty_runs
        if (method, setting) not in data.settings and (run or method in methods)
    )
    if empty:
        yield Finding(
            "ranks", f"Missing, since every run is empty: {listed(list(empty))}.", True, "empty-settings"
        )


def _missing_runs(evaluation: Evaluation) -> Iterator[Finding]:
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
        text = f"Some runs are missing: {listed(short, 4)}. Each mean is over those that are there."
        yield Finding("ranks", text, True, "missing-runs")


def _unequal_settings(evaluation: Evaluation) -> Iterator[Finding]:
    tallies = {
        title: Counter(method for method, _ in data.settings) for title, data in evaluation.datasets.items()
    }
    uneven = {title: tally for title, tally in tallies.items() if len({*tally.values()}) > 1}
    is_by_truth = evaluation.picking == "best" or (evaluation.picking == "fair" and len(tallies) == 1)
    if uneven and evaluation.decider and is_by_truth:
        title, tally = next(iter(uneven.items()))
        (top, most), *_, (bottom, fewest) = tally.most_common()
        where = f" on {len(uneven):,} of {len(tallies):,} data sets" if len(tallies) > 1 else ""
        text = (
            f"The methods have unequal numbers of settings{where}: {top} has {most:,} and {bottom} has {fewest:,}"
            f"{_on(evaluation, title)}. Picking the best by the truth flatters those with more."
        )
        yield Finding("ranks", text, True, "unequal-tuning")


def _undefined_runs(evaluation: Evaluation) -> Iterator[Finding]:
    """A candidate that is undefined shows so in the tables. A run would vanish into a mean."""
    if evaluation.decider is None or evaluation.competing == "candidate":
        return
    undefined = [
        run + _on(evaluation, title)
        for title, data in evaluation.datasets.items()
        for run, value in data.scores[0].column(evaluation.decider).items()
        if math.isnan(value)
    ]
    if undefined:
        runs = f"{counted(len(undefined), 'run')}, which no mean includes: {listed(undefined, 3)}"
        yield Finding("ranks", f"{evaluation.index.symbol} is undefined for {runs}.", True, "undefined-runs")


def _unassigned(evaluation: Evaluation) -> Iterator[Finding]:
    shares: dict[str, list[float]] = {}
    for data in evaluation.datasets.values():
        for run in data.runs.values():
            shares.setdefault(run.method, []).append(run.unassigned / data.labelled)
    shares = {method: of_runs for method, of_runs in shares.items() if any(of_runs)}
    if not shares:
        return
    amounts = []
    for method, of_runs in shares.items():
        up_to = "up to " if min(of_runs) < max(of_runs) else ""
        amounts.append(f"{method} ({up_to}{percent(max(of_runs))})")
    text = f"Some objects have no cluster in {listed(amounts)}. Here they are {treatment(evaluation)}."
    yield Finding("unassigned", text, code="unassigned")


def _changed_by_policy(evaluation: Evaluation) -> Iterator[Finding]:
    """Only the first is a warning, since the next would say much the same."""
    if evaluation.decider is None or not evaluation.scores.runs:
        return
    index = evaluation.index
    current = winners(evaluation.scores, index.key)
    is_first = True
    for policy, scores in evaluation.by_policy.items():
        firsts = winners(scores, index.key)
        if not firsts or not current or set(firsts) & set(current):
            continue
        name = firsts[0]
        which = "the best mean" if evaluation.has_ranks else "the winner"
        text = (
            f"The policy for unassigned objects changes {which}: with them {POLICIES[policy]}, {name} "
            f"({index.symbol} {number(scores[name, index.key, 'value'])}) would beat {current[0]}"
        )
        if policy == "drop" and evaluation.unassigned_by(name):
            text += f", on just the {percent(1 - evaluation.share_unassigned_by(name))} that it assigned"
        yield Finding("unassigned", f"{text}.", is_first, "policy-changes-winner")
        is_first = False


CHECKS: tuple[Callable[[CountedEvaluation], Iterator[Finding]], ...] = (
    _missing_methods,
    _empty_settings,
    _missing_runs,
    _unequal_settings,
    _undefined_runs,
    _unassigned,
    _changed_by_policy,
    _ungrouped,
    _objects_of_overlapping_truth,
    _in_one_group,
)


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
                    evaluation.indices[key].symbol: value.reason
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


def cut_for_time(evaluation: CountedEvaluation) -> Iterator[Message]:
    """What a user's slow function had no time for."""
    for index in evaluation.own_indices:
        if index.cost is None or evaluation.decider is None:
            continue
        fewest_shuffles, no_interval, no_lean = None, 0, 0
        for data in evaluation.datasets.values():
            no_lean += data.leaning(with_leans(evaluation)).bias.get(index.key) is None
            for run, counts in data.counted_scores[0].counted.items():
                if counts.table is None or isinstance(data.scores[0][run, index.key, "value"], Skipped):
                    continue
                usual = shuffle_count(counts.table)
                afforded = max(index.affordable(usual, counts.table), FEWEST_SHUFFLES)
                if afforded < usual:
                    fewest_shuffles = min(afforded, fewest_shuffles or afforded)
                if index.key in with_intervals(evaluation) and not evaluation.has_ranks:
                    no_interval += data.scores[0].interval(run, index.key) is None
        cuts = []
        if fewest_shuffles:
            cuts.append(f"its chance levels rest on as few as {fewest_shuffles} shuffles")
        if no_interval:
            cuts.append(f"it has no interval for {counted(no_interval, 'run')}")
        if no_lean:
            cuts.append("its bias was not simulated")
        if cuts:
            yield Message("cut-for-time", f"The index “{index.key}” is slow here, so {listed(cuts)}.")
