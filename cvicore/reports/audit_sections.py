"""An audit laid out in sections."""

import math

from cvicore.bias.profile import GT1_CLASSES, GT2_CLASSES
from cvicore.bias.properties import Counterexample, applies
from cvicore.bias.status import IN_WORDS
from cvicore.evaluation.audits import DAMAGED_SIZES, AuditNumbers, RealRuns
from cvicore.evaluation.usual_indices import AMI, ARI
from cvicore.formatting import listed, number, percent
from cvicore.indices import INDICES, Index
from cvicore.plots.audit import experiment_panel, flip_panel
from cvicore.plots.panel import Panel
from cvicore.reports.audit_words import MISTAKE_WORDS, how_scored
from cvicore.reports.document import Cell, Document, Section, TextTable, Words
from cvicore.reports.property_words import PROPERTIES, story
from cvicore.reports.result import Charts
from cvicore.reports.sections.parts import number_cell


def audit_document(index: Index, numbers: AuditNumbers, words: Words) -> Document:
    charts = audit_charts(index, numbers)
    sections = [
        Section(
            "Bias",
            "These candidates are made at random, so a slope is credit for nothing but the number of clusters.",
            panels=lambda: [chart() for chart in charts.values()],
            tables=lambda: [_flip_table(numbers)],
        ),
        Section(
            "Properties",
            f"Every partition of up to {numbers.most_objects} objects was tried against every other, except one big "
            "cluster and all singletons. “None found” is no proof, since a larger counterexample may exist.",
            tables=lambda: [_property_table(index, numbers)],
            notes=lambda: _counterexamples(index, numbers),
        ),
        Section(
            "What it forgives",
            "A perfect clustering is damaged in five ways. A mistake is forgiven if it costs next to nothing for the "
            "number of objects that it moves. So a small penalty can count, where few objects are moved.",
            tables=lambda: [_charge_table(numbers)],
        ),
        Section(
            "On real runs",
            tables=lambda: _real_run_tables(index, numbers.real_runs) if numbers.real_runs else [],
        ),
    ]
    return Document(
        title=f"Audit of {index.title}",
        words=words,
        is_clear=False,
        opening=list,
        brief=Section("Summary", tables=lambda: [summary_table(index, numbers)]),
        sections=sections,
    )


def audit_charts(index: Index, numbers: AuditNumbers) -> Charts:
    count = len(GT1_CLASSES)
    caption = f"Each point is {how_scored(numbers)}. ▲ favours more clusters, ▼ fewer, ■ neither and ◆ both."

    def balanced(*_: str) -> Panel:
        curves = {f"r = {curve.classes}": curve for curve in numbers.curves[:count]}
        return experiment_panel(f"{index.symbol} on r equal classes (GT1)", index.symbol, curves, caption)

    def skewed(*_: str) -> Panel:
        curves = {f"p1 = {percent(curve.first_share)}": curve for curve in numbers.curves[count:]}
        title = f"{index.symbol} as the first of {GT2_CLASSES} classes grows (GT2)"
        return experiment_panel(title, index.symbol, curves, caption)

    return {
        "flips": lambda *_: flip_panel(index.symbol, numbers.sides),
        "balanced": balanced,
        "skewed": skewed,
    }


def summary_table(index: Index, numbers: AuditNumbers) -> TextTable:
    behaviour = numbers.behaviour
    flips = next(column.flips for column in numbers.sides if column.classes == GT2_CLASSES)
    answers = {
        "Preference": IN_WORDS[behaviour.always] if behaviour.always else "depends on the truth",
        "Ground-truth bias": behaviour.kinds or "none",
        f"Flips with {GT2_CLASSES} classes": listed([percent(share) for share in flips]) or "never",
    }
    answers |= {about.title: _outcome(index, numbers, name) for name, about in PROPERTIES.items()}
    if numbers.real_runs:
        for key, correlation in numbers.real_runs.correlations.items():
            answers[f"Agreement with {INDICES[key].symbol}"] = number(
                math.nan if correlation is None else correlation
            )
    caption = f"The audit of {index.title}. Agreement is Spearman's rank correlation on real runs."
    return TextTable(
        caption, ["Test", "Result"], [[Cell(test), Cell(text)] for test, text in answers.items()]
    )


def _flip_table(numbers: AuditNumbers) -> TextTable:
    rows = [
        [
            Cell(str(column.classes)),
            Cell(IN_WORDS[column.first]),
            Cell(listed([percent(share) for share in column.flips]) or "never"),
        ]
        for column in numbers.sides
    ]
    caption = "The shares p* of the first class at which the preference changes sides."
    if numbers.trials:
        caption += " They are simulated, and so are rough."
    return TextTable(caption, ["Classes", "With a small first class, it", "Flips at"], rows)


def _outcome(index: Index, numbers: AuditNumbers, name: str) -> str:
    if name in numbers.counterexamples:
        return f"fails on {len(numbers.counterexamples[name][0].arrangement.classes)} objects"
    return "no fault found" if applies(index, name) else "no fixed best score"


def _property_table(index: Index, numbers: AuditNumbers) -> TextTable:
    rows = [
        [Cell(about.title), Cell(_outcome(index, numbers, name)), Cell(about.meaning)]
        for name, about in PROPERTIES.items()
    ]
    return TextTable("The smallest counterexample to each is below.", ["Property", "Result", "Meaning"], rows)


def _counterexamples(index: Index, numbers: AuditNumbers) -> list[str]:
    cases = {name: numbers.counterexamples[name] for name in PROPERTIES if name in numbers.counterexamples}
    return [
        f"{PROPERTIES[name].title}. {story(index, name, case)} {_steps(name, case)}"
        for name, case in cases.items()
    ]


def _steps(name: str, case: Counterexample) -> str:
    """A letter is an object's class, and the digit in the same place is its cluster."""
    steps = zip(PROPERTIES[name].steps, case, strict=True)
    return " ".join(
        f"{title}: classes {step.arrangement.classes}, clusters {step.arrangement.clusters}."
        for title, step in steps
    )


def _charge_table(numbers: AuditNumbers) -> TextTable:
    rows = [
        [
            Cell(MISTAKE_WORDS[name].capitalize()),
            number_cell(charge),
            Cell("yes" if name in numbers.forgives else "no"),
        ]
        for name, charge in numbers.charges.items()
    ]
    sizes = listed([str(size) for size in DAMAGED_SIZES])
    return TextTable(f"On classes of {sizes} objects.", ["Mistake", "Score lost", "Forgiven"], rows)


def _real_run_tables(index: Index, real: RealRuns) -> list[TextTable]:
    agreement = [[Cell(INDICES[key].title), number_cell(value)] for key, value in real.correlations.items()]
    symbols = {ARI: "ARI", AMI: "AMI", index.key: index.symbol}
    picks = [
        [Cell(symbols[key]), *(Cell(str(count)) for count in counts)] for key, counts in real.picks.items()
    ]
    return [
        TextTable(
            f"How alike it ranks {real.runs:,} runs of five methods, on {real.datasets} data sets of the example "
            "benchmark. 1 is the same order.",
            ["Beside", "Spearman's correlation"],
            agreement,
        ),
        TextTable(
            "The number of data sets on which the setting that an index picks has fewer clusters than the truth, as "
            "many, or more.",
            ["Index", "Fewer", "As many", "More"],
            picks,
        ),
    ]
