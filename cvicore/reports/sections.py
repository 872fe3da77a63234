"""The report laid out in sections, once, for the page and the HTML file to show."""

from dataclasses import dataclass, field

from cvicore.indices import INDICES
from cvicore.plots import comparison
from cvicore.plots.panel import Panel
from cvicore.reports import tables
from cvicore.reports.model import HEADLINE, Finding, Mistakes, Report, Topic
from cvicore.reports.tables import TextTable

INTERVAL_MEANING = (
    "An interval shows how far the score could move on another sample of as many objects from the same source, "
    "labelled in the same way. It does not cover running the clustering again, errors in the truth, or the luck of "
    "being the best of many."
)

LEAD, BIAS, UNASSIGNED = "Is the lead real?", "Bias", "Unassigned"
PLOTTED = ("rand", "jaccard", "adjusted_rand")

_MOST_WITH_MISTAKES = 12


@dataclass(frozen=True)
class Section:
    title: str
    intro: str = ""
    findings: list[Finding] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    tables: list[TextTable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def about(report: Report, *topics: Topic) -> list[Finding]:
    return [finding for finding in report.findings if finding.topic in topics]


def warnings(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.warning]


def reasons(report: Report) -> list[Finding]:
    """What stands right under the verdict."""
    return [finding for finding in about(report, "verdict", "lead", "agreement") if not finding.warning]


def overview(report: Report) -> list[Section]:
    """Every section but those about a single candidate."""
    names = tables.in_rank_order(report)
    if report.agreement:
        panel = comparison.agreement_panel(list(report.candidates), report.agreement)
        table = tables.agreement_table(report, report.agreement)
        return [Section("Agreement", findings=about(report, "unassigned"), panels=[panel], tables=[table])]
    found = [
        Section(
            "Scores",
            tables=[tables.headline_table(report)],
            notes=[f"{INDICES[key].title}. {INDICES[key].advice}" for key in HEADLINE],
        ),
        Section(
            LEAD,
            INTERVAL_MEANING,
            about(report, "lead", "intervals"),
            [comparison.interval_panel(report, key, names) for key in HEADLINE[:2]],
            [tables.interval_table(report)],
        ),
        Section(
            BIAS,
            "An index is biased when the number of clusters alone moves its score. The gap between a score and its "
            "chance level is what the candidate earned.",
            about(report, "bias"),
            [comparison.chance_panel(report, key) for key in PLOTTED],
            [tables.bias_table(report)],
        ),
        Section(
            "Trivial rivals",
            "Putting all objects in one cluster, or each in its own (singletons), takes no skill. An index that "
            "rates either above your candidates is a poor judge on this truth.",
            about(report, "rivals"),
            tables=[tables.rival_table(report)],
        ),
    ]
    if report.decided_by and about(report, "unassigned"):
        intro = "An object is unassigned when a candidate gives it no label, or the label for noise."
        table = tables.policy_table(report, report.decided_by)
        found.append(Section(UNASSIGNED, intro, about(report, "unassigned"), tables=[table]))
    return [
        *found,
        Section("All indices", tables=[tables.every_index_table(report)], notes=tables.gap_notes(report)),
    ]


def mistakes_section(name: str, mistakes: Mistakes) -> Section:
    panel = comparison.mistakes_panel(name, mistakes)
    return Section(f"Where {name} goes wrong", panels=[panel], tables=tables.mistake_tables(mistakes))


def sections(report: Report) -> list[Section]:
    """The overview, and the mistakes of the best candidates."""
    best = {
        name: report.candidates[name].mistakes for name in tables.in_rank_order(report)[:_MOST_WITH_MISTAKES]
    }
    return overview(report) + [
        mistakes_section(name, mistakes) for name, mistakes in best.items() if mistakes
    ]
