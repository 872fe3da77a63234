"""A change in words, tables and a flow diagram."""

from bisect import bisect_right
from itertools import groupby

from cvicore.evaluation.changes import Changes, CountedChanges, Tallies
from cvicore.evaluation.mistakes import SPLIT_BELOW
from cvicore.formatting import counted, listed, number, percent, quoted
from cvicore.indices import INDICES
from cvicore.plots.panel import GREEN, GREY, ORANGE, PURPLE, RED, Panel, dots, faint, plot_text
from cvicore.reading.applying.versions import Versions
from cvicore.reports.chance_words import TREATED
from cvicore.reports.document import (
    Cell,
    Document,
    Finding,
    FixedWords,
    Section,
    TextTable,
    Words,
    provisional,
    sentences,
)

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_COLOURS = {"merged": PURPLE, "split": ORANGE, "new": GREEN, "gone": RED, "kept": GREY}
_ROWS_IN_BRIEF, _MOST_ROWS = 12, 200
_MEANINGS = (
    "Pair precision is the share of the new version's pairs that the old one had. It falls with merges.",
    "Pair recall is the share of the old version's pairs that the new one has. It falls with splits.",
)
_DEFINITIONS = (
    "Clusters are matched one to one for the largest overlap, and an object moved if its new cluster is not its old "
    f"one's match. A cluster is split if no new one holds {percent(SPLIT_BELOW)} of it, and clusters merged if a new "
    "one holds over half of each. A cluster is gone if over half of its objects were removed or left unassigned, and "
    "new if over half were added or unassigned before."
)


def versions_line(versions: Versions) -> str:
    roles = []
    origins = [versions.table.origin(title) for title in versions.runs]
    for age, origin in zip(("old", "new"), origins, strict=True):
        where = f" of “{origin.file}”" if versions.table.origins else ""
        roles.append(f"{age}, “{origin.column}”{where}")
    if versions.id and versions.table.index is None:
        roles.append(f"id “{versions.id}”")
    aside = [versions.table.origin(title).column for title in versions.set_aside]
    if aside:
        roles.append(f"set aside {quoted(dict.fromkeys(aside), 4)}")
    return f"Read as: {'; '.join(roles)}."


def change_words(changes: CountedChanges) -> FixedWords:
    versions, tallies = changes.versions, changes.tallies
    findings = []
    if tallies.added or tallies.removed:
        text = f"Not scored: {counted(tallies.added, 'object')} added, and {tallies.removed:,} removed."
        findings.append(Finding("verdict", text))
    if any(changes.unassigned):
        before, after = changes.unassigned
        text = f"Unassigned: {before:,} before, and {after:,} now. In the scores they are {TREATED[changes.policy]}."
        findings.append(Finding("verdict", text))
    verdict, doubts = _verdict(tallies), list(versions.doubts)
    return FixedWords(
        provisional(verdict, doubts), doubts, list(versions.notes), findings, reading=versions_line(versions)
    )


def _verdict(tallies: Tallies) -> str:
    share = percent(tallies.moved / tallies.shared) if tallies.moved else "none"
    events: list[str] = []
    for count, verb in (
        (tallies.merged, "merged"),
        (tallies.split, "split"),
        (tallies.new, "is new" if tallies.new == 1 else "are new"),
        (tallies.gone, "is gone" if tallies.gone == 1 else "are gone"),
    ):
        if count:
            noun = "" if events else " cluster" if count == 1 else " clusters"
            events.append(f"{_NUMBERS[count] if count < len(_NUMBERS) else f'{count:,}'}{noun} {verb}")
    what = listed(events) or "every cluster is kept"
    return f"Of {tallies.shared:,} shared objects, {share} moved. {what[0].upper()}{what[1:]}."


def change_document(changes: Changes, words: Words) -> Document:
    sections = [
        Section("Clusters", _DEFINITIONS, tables=lambda: [event_table(changes, _MOST_ROWS)]),
        Section("Scores", tables=lambda: [_score_table(changes)], notes=lambda: [*_MEANINGS]),
    ]
    return Document(
        "Change between two clusterings",
        words,
        False,
        lambda: [flow_panel(changes)] if changes.flows else [],
        Section("Clusters", tables=lambda: [event_table(changes)]),
        sections,
        has_wide_picture=True,
    )


def event_table(changes: Changes, most: int = _ROWS_IN_BRIEF) -> TextTable:
    links, rows = changes.links, []
    into_merge = {links.old[at]: at for at, event in enumerate(links.event) if event == "merged"}
    for _, places in groupby(range(bisect_right(links.rank, most)), links.rank.__getitem__):
        own = list(places)
        event, first_old = links.event[own[0]], links.old[own[0]]
        if event == "split" and first_old in into_merge:  # Its largest part is listed with the merge.
            own.insert(0, into_merge[first_old])
        old, new = (
            listed([*dict.fromkeys(filter(None, (side[at] for at in own)))])
            for side in (links.old, links.new)
        )
        objects = " + ".join(f"{links.objects[at]:,}" for at in own)
        if own[4:]:
            objects = f"{sum(links.objects[at] for at in own):,}"
        rows.append([Cell(event.title()), Cell(old), Cell(new), Cell(objects)])
    more = links.rank[-1] - len(rows) if rows else 0
    caption = (
        f"The {len(rows):,} largest events, and {more:,} more in the CSV."
        if more
        else "The largest effect first."
    )
    return TextTable(caption, ["Event", "Old cluster", "New cluster", "Objects"], rows)


def _score_table(changes: Changes) -> TextTable:
    rows = [[Cell(INDICES[key].title), Cell(number(value))] for key, value in changes.scores.items()]
    return TextTable(f"On the {changes.tallies.shared:,} shared objects.", ["Index", "Score"], rows)


def flow_panel(changes: Changes) -> Panel:
    flows = changes.flows
    old, new = (
        list(dict.fromkeys(flow.old for flow in flows)),
        list(dict.fromkeys(flow.new for flow in flows)),
    )
    diagram = {
        "type": "sankey",
        "arrangement": "fixed",
        "node": {
            "label": [plot_text(name, 24) for name in (*old, *new)],
            "color": GREY,
            "line": {"width": 0},
            "pad": 9,
            "thickness": 10,
            "hovertemplate": "%{label}<extra>%{value:,d}</extra>",
        },
        "link": {
            "source": [old.index(flow.old) for flow in flows],
            "target": [len(old) + new.index(flow.new) for flow in flows],
            "value": [flow.objects for flow in flows],
            "color": [
                faint(_COLOURS[flow.event or "kept"], 0.2 if flow.event in (None, "kept") else 0.55)
                for flow in flows
            ],
            "label": [flow.event or "" for flow in flows],
            "hovertemplate": "%{source.label} → %{target.label} %{label}<extra>%{value:,d}</extra>",
        },
    }
    events = [event for event in _COLOURS if event != "kept" and any(flow.event == event for flow in flows)]
    key = [dots([None], [None], _COLOURS[event], event.title(), size=12, symbol="square") for event in events]
    drawn = sum(flow.event is not None for flow in flows)
    some = "Only the largest changes are shown." if drawn < len(changes.links.rank) else ""
    hidden = {"visible": False}
    return Panel(
        "Where the objects went",
        "A flow diagram from the old clusters to the new. The table of clusters has the same events.",
        [diagram, *key],
        {"xaxis": hidden, "yaxis": hidden, "showlegend": True, "margin": {"l": 4, "r": 4, "t": 30, "b": 8}},
        caption=sentences(
            f"From “{changes.names[0]}” on the left to “{changes.names[1]}” on the right.", some
        ),
        height=110 + 22 * max(len(old), len(new), 4),
    )
