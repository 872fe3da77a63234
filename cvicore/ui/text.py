"""Users' text on a page. Markdown, alerts and labels would read markup, links and emoji codes in it."""

import html
import re
from collections.abc import Iterable
from typing import Literal

import streamlit as st

from cvicore.errors import InputError
from cvicore.messages import Message, OptionWords

IN_THE_TABLE = "the columns' roles"
PAGE_WORDS = OptionWords(
    "“{Name}”",
    **dict.fromkeys(
        (
            "roles",
            "truth",
            "truth_or_none",
            "no_truth",
            "candidates",
            "id",
            "count",
            "by",
            "groups",
            "column",
            "xy",
        ),
        IN_THE_TABLE,
    ),
    no_id="the id's role to “Not used”",
    no_count="the count's role to “Not used”",
    overlapping="what the column holds",
    no_overlapping="what the column holds",
    study="the role “Clustered separately for each value” on the Study page",
    layout="the layout's file",
    file_format="“Each line is”, “Header” or “Sheet”",
    in_no_class="“A blank truth means”, below, to “In no class”",
    no_shared_objects="“The data sets hold”, below, to “Different objects”",
    cluster_lines="“Each line is”",
    join="“The files are”",
    design="“The rows with a truth are”",
    missing="“Missing labels”",
    blank_truth="“A blank truth means”",
    noise_for="“Noise label”",
    index="the choice of what decides",
)
Text = str | Message | InputError


def worded(text: Text) -> str:
    """With the page's controls for the options."""
    return text if isinstance(text, str) else text.worded(PAGE_WORDS)


def literal(text: str) -> str:
    """For a widget's label, as a span of code, in which Markdown reads nothing."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"


def paragraph(
    text: Text, kind: Literal["plain", "quiet", "lead", "info", "warning", "error"] = "plain"
) -> None:
    """Plain text. The last three kinds are boxes, in place of `st.info`, `st.warning` and `st.error`."""
    role = ' role="alert"' if kind == "error" else ""
    st.html(f'<p class="cvi-text cvi-{kind}"{role}>{html.escape(worded(text))}</p>')


def bullets(texts: Iterable[Text]) -> None:
    items = "".join(f"<li>{html.escape(worded(text))}</li>" for text in texts)
    if items:
        st.html(f'<ul class="cvi-text">{items}</ul>')
