"""The layout on a page: a row for each column, with some of its values and a role to choose."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st
from msgspec.structs import replace

from cvicore.formatting import counted, quoted
from cvicore.reading.layout import BLOCK_KINDS, LABELINGS, ColumnLayout, Kind, Layout
from cvicore.reading.lookup import matching
from cvicore.reading.options import Purpose
from cvicore.reading.proposing.proposal import Place, Proposal
from cvicore.reading.proposing.summary import sample_values, tables_to_show
from cvicore.ui.data.loaded import LoadedFiles
from cvicore.ui.data.state import visitor_data
from cvicore.ui.data.widgets import bind
from cvicore.ui.text import bullets, paragraph

_FURTHER_TRUTH = "further truth"
_SCORED = (*LABELINGS, _FURTHER_TRUTH)
ROLES = {
    "truth": "Truth",
    _FURTHER_TRUTH: "Another truth",
    "candidate": "Clustering to judge",
    "id": "Id",
    "unused": "Not used",
    "description": "Describes the object",
    "group": "Donor or sample",
    "dataset": "Clustered separately for each value",
    "method": "Names the run",
    "setting": "Setting of the run",
    "seed": "Seed of the run",
    "count": "Number of objects",
    "weight": "Weight of the object",
    "x": "Map coordinate x",
    "y": "Map coordinate y",
}
ROLES_IN_CHANGES = {"old": "Old version", "new": "New version", "id": "Id", "unused": "Not used"}
KINDS: dict[Kind, str] = {
    "labels": "One label",
    "sets": "Several labels",
    "pointers": "Id of its duplicate",
    "shares": "Probability of one cluster",
    "percents": "Percent in one cluster",
    "memberships": "0 or 1 for one cluster",
    "pairs": "One end of a pair",
    "counts": "Counts for one cluster",
}
_ONE_COLUMN_ONLY = ("truth", "id", "group", "count", "weight", "x", "y", "old", "new")
_ROWS_ON_A_PAGE = 15
_ROLE_WIDTH, _KIND_WIDTH = 280, 200


class _Row(NamedTuple):
    """One column, in all the data sets that have it in the same role."""

    places: list[Place]
    is_open: bool

    @property
    def name(self) -> str:
        return self.places[0].column


class _Editor:
    """The proposal with the visitor's choices on top."""

    def __init__(self, loaded: LoadedFiles, purpose: Purpose, proposal: Proposal) -> None:
        self.proposal, self.purpose, self.is_change = proposal, purpose, purpose == "diff"
        self.tables = loaded.reading(purpose).tables
        self.edits = visitor_data().edits(loaded, purpose)
        self.entries = {entry.file: entry for entry in proposal.layout.tables}
        self.choices = ROLES_IN_CHANGES if self.is_change else ROLES

    def rows(self) -> list[_Row]:
        rows = []
        for alike in tables_to_show(self.proposal.layout):
            for name in self.tables[alike.entry.file].columns:
                places = [Place(title, name) for title in alike.titles]
                rows.append(_Row(places, not self.proposal.open_columns.isdisjoint(places)))
        return rows

    def column(self, place: Place) -> ColumnLayout:
        """A further truth has a role of its own here, so that the visitor can say which comes first."""
        if place in self.edits:
            return self.edits[place]
        column, first = self.entries[place.table].columns[place.column], self.proposal.layout.first_truth
        is_first = not first or matching(first, [*place, ": ".join(place)]) or column.kind in BLOCK_KINDS
        return replace(column, role=_FURTHER_TRUTH) if column.role == "truth" and not is_first else column

    def choice(self, row: _Row) -> str:
        column = self.column(row.places[0])
        if self.is_change:
            return column.version or ("id" if column.role == "id" else "unused")
        return column.role

    def choose(self, rows: Sequence[_Row], choice: str) -> None:
        for place in (place for row in rows for place in row.places):
            column = self.column(place)
            kind = column.kind if column.role in _SCORED else self.proposal.likely_kinds.get(place, "labels")
            if choice in ("old", "new"):
                role = column.role if column.role in _SCORED else "candidate"
                self.edits[place] = replace(column, role=role, kind=kind, version=choice)
            elif self.is_change and choice == "unused" and column.role != "id":
                # It keeps the role that it has on other pages.
                self.edits[place] = replace(column, version=None)
            elif choice in _SCORED:
                self.edits[place] = replace(column, role=choice, kind=kind)
            else:
                self.edits[place] = replace(ColumnLayout("unused"), role=choice)

    def choose_for_one(self, row: _Row, choice: str) -> None:
        """Where only one column can have the role, the two trade places, so that a wrong one is mended in one step."""
        rivals, before = self._rivals(row, choice), self.choice(row)
        self.choose([row], choice)
        labelings = (*_SCORED, "old", "new")
        can_trade = before in labelings and choice in labelings
        self.choose(rivals, before if can_trade else "unused")

    def _rivals(self, row: _Row, choice: str) -> list[_Row]:
        place = row.places[0]
        if choice not in _ONE_COLUMN_ONLY or self.column(place).kind in BLOCK_KINDS:
            return []
        spans_files = self.proposal.layout.join and choice != "id"
        return [
            other
            for other in self.rows()
            if other != row
            and self.choice(other) == choice
            and (spans_files or other.places[0].table == place.table)
        ]

    def choose_kind(self, rows: Sequence[_Row], kind: Kind) -> None:
        for place in (place for row in rows for place in row.places):
            self.edits[place] = replace(self.column(place), kind=kind)

    def layout(self) -> Layout:
        tables = []
        by_role: dict[str, list[str]] = defaultdict(list)
        for entry in self.proposal.layout.tables:
            columns = {}
            for name in entry.columns:
                column = self.column(Place(entry.file, name))
                by_role[column.role].append(f"{entry.file}: {name}" if len(self.entries) > 1 else name)
                columns[name] = replace(column, role="truth") if column.role == _FURTHER_TRUTH else column
            tables.append(replace(entry, columns=columns))
        first_truth = by_role["truth"][0] if by_role["truth"] and by_role[_FURTHER_TRUTH] else ""
        if not self.proposal.layout.join:
            first_truth = first_truth.partition(": ")[2]
        return replace(self.proposal.layout, tables=tuple(tables), first_truth=first_truth)


def role_table(loaded: LoadedFiles, purpose: Purpose) -> None:
    proposal = loaded.reading(purpose).proposal
    if proposal:
        _table(loaded, purpose, proposal)


@st.fragment
def _table(loaded: LoadedFiles, purpose: Purpose, proposal: Proposal) -> None:
    """A choice redraws only this, and changes no result until it is confirmed."""
    editor, key = _Editor(loaded, purpose, proposal), f"{loaded.parsed.token}-{purpose}"
    rows = editor.rows()
    if len(rows) > _ROWS_ON_A_PAGE:
        _show_overview(editor, rows)
        rows = _some_of_many(editor, sorted(rows, key=lambda row: not row.is_open), key)
    with st.container(gap=None):
        file = ""
        for row in rows:
            if len(editor.tables) > 1 and row.places[0].table != file:
                file = row.places[0].table
                paragraph(quoted((editor.tables[place.table].name for place in row.places), 3), "quiet")
            _show_row(editor, row, key)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        is_due = bool(editor.edits or loaded.reading(purpose).needed)
        if st.button("Confirm", key=f"{key}-confirm", type="primary" if is_due else "secondary"):
            visitor_data().confirm(loaded, editor.layout())
            st.rerun()
        st.download_button(
            "Download the layout",
            lambda: editor.layout().to_toml(),
            "layout.toml",
            "application/toml",
            help="To upload with other data that have these columns, or to give to a command as --layout.",
            on_click="ignore",
        )
        if editor.edits:
            paragraph("Your changes count once you confirm them.", "quiet")


def _show_overview(editor: _Editor, rows: Sequence[_Row]) -> None:
    """What Confirm would confirm, where the rows do not all fit on the page."""
    lines = []
    for choice, words in editor.choices.items():
        names = [row.name for row in rows if editor.choice(row) == choice]
        if names:
            lines.append(f"{words}: {quoted(names, 3)}")
    bullets(lines)


def _some_of_many(editor: _Editor, rows: list[_Row], key: str) -> list[_Row]:
    """Draw the controls to find columns, to give all of those one role, and to turn the pages."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input(
            "Find columns", placeholder="Part of a name", key=f"{key}-find", width=220
        ).strip()
        rows = [row for row in rows if matching(f"*{wanted}*", [row.name])]
        if wanted and rows:
            found = counted(len(rows), "column")
            _for_all(
                f"Role of all {found}",
                editor.choices,
                f"{key}-all",
                lambda choice: editor.choose(rows, choice),
            )
            if all(editor.column(row.places[0]).role in _SCORED for row in rows):
                _for_all(
                    "What each holds", KINDS, f"{key}-all-kinds", lambda kind: editor.choose_kind(rows, kind)
                )
        starts = range(0, len(rows), _ROWS_ON_A_PAGE)
        start = 0
        if len(starts) > 1:
            start = st.selectbox(
                "Show",
                starts,
                format_func=lambda first: (
                    f"{first + 1} to {min(first + _ROWS_ON_A_PAGE, len(rows))} of {len(rows):,}"
                ),
                key=f"{key}-page-{len(rows)}",
                width=180,
            )
    if not rows:
        paragraph("No column has such a name.", "quiet")
    return rows[start : start + _ROWS_ON_A_PAGE]


def _for_all(label: str, choices: dict, key: str, change: Callable) -> None:
    bound = bind(key, None, lambda choice: choice and change(choice))
    st.selectbox(label, choices, None, choices.__getitem__, placeholder="Choose", width=_ROLE_WIDTH, **bound)


def _show_row(editor: _Editor, row: _Row, key: str) -> None:
    place = row.places[0]
    table = editor.tables[place.table]
    # Users' text stays out of keys, which become the names of styles.
    number = f"{list(editor.tables).index(place.table)}-{list(table.columns).index(place.column)}"
    spoken = re.sub(r"[^\w .-]", " ", row.name)  # A label is markdown, and only screen readers get this one.
    mark = "open-" if row.is_open else ""
    with st.container(
        key=f"role-row-{mark}{number}", horizontal=True, vertical_alignment="center", gap="xsmall"
    ):
        name, values = html.escape(row.name), html.escape(sample_values(table.columns[row.name]))
        st.html(f'<p class="cvi-column"><b>{name}</b><span>{values}</span></p>')
        st.selectbox(
            f"Role of {spoken}",
            editor.choices,
            format_func=editor.choices.__getitem__,
            label_visibility="collapsed",
            width=_ROLE_WIDTH,
            **bind(
                f"{key}-role-{number}", editor.choice(row), lambda choice: editor.choose_for_one(row, choice)
            ),
        )
        if editor.choice(row) not in (*_SCORED, "old", "new"):
            st.html('<span class="cvi-no-kind"></span>', width=_KIND_WIDTH)
            return
        st.selectbox(
            f"Each cell of {spoken} holds",
            KINDS,
            format_func=KINDS.__getitem__,
            label_visibility="collapsed",
            width=_KIND_WIDTH,
            **bind(
                f"{key}-kind-{number}",
                editor.column(place).kind,
                lambda kind: editor.choose_kind([row], kind),
            ),
        )
