"""The report laid out in sections, once, for the page and the HTML file to show."""

from collections.abc import Callable
from dataclasses import dataclass, field

from cvicore.evaluation.mistakes import Mistakes
from cvicore.indices import INDICES
from cvicore.plots.panel import Panel
from cvicore.reports import figures, tables
from cvicore.reports.record import HEADLINE, Finding, Record, Topic, in_rank_order
from cvicore.reports.tables import TextTable

INTERVAL_MEANING = (
    "An interval shows how far the score could move on another sample of as many objects from the same source, "
    "labelled in the same way. It does not cover running the clustering again, errors in the truth, or the luck of "
    "being the best of many."
)

PLOTTED = ("rand", "jaccard", "adjusted_rand")

_MOST_WITH_MISTAKES = 12


@dataclass(frozen=True)
class Section:
    """Its charts, tables and notes are functions, so that only what a view shows is worked out."""

    title: str
    intro: str = ""
    findings: list[Finding] = field(default_factory=list)
    panels: Callable[[], list[Panel]] = list
    tables: Callable[[], list[TextTable]] = list
    notes: Callable[[], list[str]] = list
    panel_for: Callable[[str], Panel] | None = None
    """The chart for any index, where a page may let the visitor choose."""
    in_brief: tuple[str, ...] = ()
    """What the short text shows beside the findings: "intro", "tables" or neither."""


def about(report: Record, *topics: Topic) -> list[Finding]:
    return [finding for finding in report.findings if finding.topic in topics]


def warnings(report: Record) -> list[Finding]:
    return [finding for finding in report.findings if finding.warning]


def reasons(report: Record) -> list[Finding]:
    """What stands right under the verdict."""
    return [finding for finding in about(report, "verdict", "lead", "agreement") if not finding.warning]


def overview(report: Record) -> list[Section]:
    """Every section but those about a single candidate."""
    if agreement := report.agreement:
        return [
            Section(
                "Agreement",
                findings=about(report, "unassigned"),
                panels=lambda: [figures.agreement_panel(list(report.candidates), agreement)],
                tables=lambda: [tables.agreement_table(report, agreement)],
                in_brief=("tables",),
            )
        ]
    found = [
        Section(
            "Scores",
            tables=lambda: [tables.headline_table(report)],
            notes=lambda: [f"{INDICES[key].title}. {INDICES[key].advice}" for key in HEADLINE],
            in_brief=("tables",),
        ),
        Section(
            "Is the lead real?",
            INTERVAL_MEANING,
            about(report, "lead", "intervals"),
            lambda: [figures.interval_panel(report, key, in_rank_order(report)) for key in HEADLINE[:2]],
            lambda: [tables.interval_table(report)],
            in_brief=("intro",),
        ),
        Section(
            "Bias",
            "An index is biased when the number of clusters alone moves its score. The gap between a score and its "
            "chance level is what the candidate earned.",
            about(report, "bias"),
            lambda: [figures.chance_panel(report, key) for key in PLOTTED],
            lambda: [tables.bias_table(report)],
            panel_for=lambda key: figures.chance_panel(report, key),
        ),
        Section(
            "Trivial rivals",
            "Putting all objects in one cluster, or each in its own (singletons), takes no skill. An index that "
            "rates either above your candidates is a poor judge on this truth.",
            about(report, "rivals"),
            tables=lambda: [tables.rival_table(report)],
        ),
        Section(
            "Unassigned",
            "An object is unassigned when a candidate gives it no label, or the label for noise.",
            about(report, "unassigned"),
            tables=lambda: [tables.policy_table(report, report.decided_by or HEADLINE[0])],
            in_brief=("tables",),
        )
        if about(report, "unassigned")
        else None,
        Section(
            "All indices",
            tables=lambda: [tables.every_index_table(report)],
            notes=lambda: tables.gap_notes(report),
        ),
    ]
    return [section for section in found if section]


def mistakes_section(name: str, mistakes: Mistakes) -> Section:
    return Section(
        f"Where {name} goes wrong",
        panels=lambda: [figures.mistakes_panel(name, mistakes)],
        tables=lambda: tables.mistake_tables(mistakes),
    )


def sections(report: Record) -> list[Section]:
    """The overview, and the mistakes of the best candidates."""
    best = {name: report.candidates[name].mistakes for name in in_rank_order(report)[:_MOST_WITH_MISTAKES]}
    return overview(report) + [
        mistakes_section(name, mistakes) for name, mistakes in best.items() if mistakes
    ]
