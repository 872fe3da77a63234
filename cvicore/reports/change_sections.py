"""A change in words, tables and a flow diagram."""

from bisect import bisect_right
from itertools import groupby

from cvicore.evaluation.changes import Changes, CountedChanges, Links, Tallies
from cvicore.evaluation.cluster_events import CONTINUES_FROM, Event
from cvicore.evaluation.mistakes import SPLIT_BELOW
from cvicore.formatting import counted, listed, number, percent, quoted
from cvicore.indices import INDICES
from cvicore.plots.panel import GREEN, GREY, ORANGE, PURPLE, RED, Panel, distinct_texts, dots, faint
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
_ROWS_IN_BRIEF = 12
_MOST_ROWS = 200
_MOST_TERMS = 4
_MEANINGS = (
    "Pair precision is the share of the new version's pairs that the old one had. It falls with merges.",
    "Pair recall is the share of the old version's pairs that the new one has. It falls with splits.",
)
_DEFINITIONS = (
    "Clusters are matched one to one for the largest overlap, and an object moved if its new cluster is not its old "
    f"one's match. A cluster continues as its match, under the same id, if that holds over {percent(CONTINUES_FROM)} "
    "of its shared objects, and what they have in common is over half of the smaller one or over "
    f"{percent(CONTINUES_FROM)} of the larger. It is split if no new cluster holds {percent(SPLIT_BELOW)} of its "
    "shared objects, and clusters merged if a new one holds over half of each. Only a cluster that does not continue "
    "can be gone or new."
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
        roles.append(f"not used: {quoted(dict.fromkeys(aside), 4)}")
    return f"Read as: {'; '.join(roles)}."


def change_words(changes: CountedChanges) -> FixedWords:
    versions, tallies = changes.versions, changes.tallies
    findings = []
    if tallies.added or tallies.removed:
        text = f"Not scored: {counted(tallies.added, 'object')} added, and {tallies.removed:,} removed."
        findings.append(Finding("verdict", text, code="not-scored"))
    if changes.remnants:
        text = (
            f"Kept, but with {percent(1 - CONTINUES_FROM)} or more of the objects removed: "
            f"{counted(changes.remnants, 'cluster')}."
        )
        findings.append(Finding("verdict", text, warning=True, code="remnants"))
    if any(changes.unassigned):
        before, after = changes.unassigned
        text = f"Unassigned: {before:,} before, and {after:,} now. In the scores they are {TREATED[changes.policy]}."
        findings.append(Finding("verdict", text, code="unassigned"))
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
    shown = range(bisect_right(links.rank, most))
    for _, of_event in groupby(shown, lambda at: links.rank[at]):
        places = list(of_event)
        event, first_old = links.event[places[0]], links.old[places[0]]
        if event == "split" and first_old in into_merge:  # Its largest part is listed with the merge.
            places.insert(0, into_merge[first_old])
        rows.append(_event_row(links, event, places))
    more = links.rank[-1] - len(rows) if rows else 0
    caption = "The largest effect first."
    if more:
        caption = f"The {len(rows):,} largest events, and {more:,} more in the CSV."
    headers = ["Event", "Old cluster", "New cluster", "Objects"]
    return TextTable(caption, [*headers, "Size"] if links.old_size else headers, rows)


def _event_row(links: Links, event: Event, places: list[int]) -> list[Cell]:
    old = dict.fromkeys(name for at in places if (name := links.old[at]))
    new = dict.fromkeys(name for at in places if (name := links.new[at]))
    objects = _added_up([links.objects[at] for at in places])
    row = [Cell(event.title()), Cell(listed(list(old))), Cell(listed(list(new))), Cell(objects)]
    if not links.old_size:
        return row
    # The links of a split have one old cluster, and those of a merge one new cluster.
    before = _added_up([links.old_size[at] for at in (places[:1] if event == "split" else places)])
    after = _added_up([links.new_size[at] for at in (places[:1] if event == "merged" else places)])
    return [*row, Cell(f"{before} → {after}")]


def _added_up(counts: list[int]) -> str:
    if len(counts) > _MOST_TERMS:
        return f"{sum(counts):,}"
    return " + ".join(f"{count:,}" for count in counts)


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
            "label": [*distinct_texts(old, 24), *distinct_texts(new, 24)],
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
