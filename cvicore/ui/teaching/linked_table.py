"""A table whose cells link to pages. Plain links would start a new visit, without the visitor's data."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from cvicore.ui.chart import asset
from cvicore.ui.links import Link

Cell = Sequence[str | Link]


def linked_table(key: str, caption: str, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    """All text is plain. The first cell of a row names it, and the parts of a cell are alternatives."""
    links: list[Link] = []

    def part(content: str | Link) -> str:
        if isinstance(content, str):
            return escape(content)
        links.append(content)
        return f'<a href="{escape(content.address)}">{escape(content.label)}</a>'

    def row(cells: Sequence[Cell]) -> str:
        name, *others = (" or ".join(map(part, cell)) for cell in cells)
        return f'<tr><th scope="row">{name}</th>{"".join(f"<td>{each}</td>" for each in others)}</tr>'

    head = "".join(f'<th scope="col">{escape(each)}</th>' for each in headings)
    html = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(map(row, rows))}</tbody></table>"
    table = st.components.v2.component(
        "cvicore_table",
        js=asset("common.js", "teaching/linked_table.js"),
        css=asset("teaching/linked_table.css"),
        isolate_styles=False,
    )
    result = table(key=key, data={"html": html, "caption": caption}, on_followed_change=lambda: None)
    if result.followed:
        links[result.followed["link"]].follow()
