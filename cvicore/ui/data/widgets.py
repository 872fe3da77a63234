"""The drop box, the question about a doubt, and controls whose value is kept elsewhere."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from cvicore.messages import Message
from cvicore.reading.formats.files import Upload
from cvicore.ui.text import literal, paragraph

_MOST_ANSWERS = 8
DROP_STYLE = """<style>
[class*="st-key-drop-"] [data-testid="stFileUploaderDropzone"] {
  padding: 0 0.5rem 0 0; height: auto; min-height: 0; flex-flow: row nowrap; align-items: center; gap: 0.6rem;
}
[class*="st-key-drop-"] [data-testid="stFileUploaderDropzoneInstructions"] > * { display: none; }
[class*="st-key-drop-"] [data-testid="stFileUploaderDropzoneInstructions"]::after {
  content: "or drop CSV, Excel, Parquet, h5ad, JSON"; font-size: 0.875rem;
}
.st-key-literal-reading button, .st-key-literal-reading button * { justify-content: flex-start; text-align: left; }
.st-key-literal-reading p { font-size: 0.875rem; white-space: normal; }
div:has(> .st-key-corrections-shut) { display: none; }
[class*="st-key-role-row-"] { padding: 0.15rem 0.5rem; border-left: 4px solid transparent; border-radius: 0.3rem; }
[class*="st-key-role-row-open-"] { border-left-color: #c28a00; background: rgba(194, 138, 0, 0.11); }
@media (max-width: 640px) { [class*="st-key-role-row-"] { margin-bottom: 0.9rem; } }
.cvi-column { margin: 0; display: flex; flex-flow: row wrap; gap: 0 1rem; align-items: baseline; }
.cvi-column * { overflow-wrap: anywhere; }
.cvi-column b { flex: 0 1 13rem; font-weight: 600; }
.cvi-column span { flex: 1 1 9rem; font-size: 0.875rem; opacity: 0.85; }
</style>"""


def drop_box(
    key: str, label: str, uploads: int, receive: Callable[[tuple[Upload, ...]], None], visibility: Any
) -> None:
    # A new key empties the widget, so that the next upload replaces the data and does not pile up.
    key = f"drop-{key}-{uploads}"

    def take() -> None:
        files = st.session_state[key]
        if files:
            receive(tuple(Upload(file.name, file.getvalue()) for file in files))

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, label_visibility=visibility)


def ask(key: str, doubt: Message, settle: Callable[[Mapping[str, Any]], None]) -> None:
    key = f"{key}-{hashlib.sha256(repr(doubt.key).encode()).hexdigest()[:16]}"
    with st.container(key=f"doubt-{key}", gap="xsmall"):
        paragraph(doubt.question or "Is this as you meant it?", "lead")
        paragraph(doubt.text if doubt.answers else doubt)  # The buttons stand in for the remedy.
        answers = list((doubt.answers or {"Yes, go on": {}}).items())
        with st.container(horizontal=True, gap="xsmall"):
            for position, (words, options) in enumerate(answers[:-1][:_MOST_ANSWERS] + answers[-1:]):
                st.button(literal(words), key=f"literal-{key}-{position}", on_click=settle, args=(options,))


def bind(key: str, value: Any, change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and report a change."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def kept_select(label: str, options: dict[str, str], place: str, kept_as: str = "") -> str:
    """A choice lasts while it is on offer, whatever the order of the others, and holds in every `place`."""
    if len(options) < 2:
        return next(iter(options), "")
    kept = f"kept-{kept_as or label}"
    value = st.session_state[kept] if st.session_state.get(kept) in options else next(iter(options))
    bound = bind(f"{place}-{kept}", value, lambda chosen: st.session_state.update({kept: chosen}))
    return st.selectbox(label, options, format_func=options.__getitem__, **bound)


def kept_choice(kept_as: str) -> str | None:
    """What the visitor last chose in a `kept_select`."""
    return st.session_state.get(f"kept-{kept_as}")


def select_or_default(
    key: str,
    label: str,
    options: dict[Any, str],
    value: Any,
    change: Callable[[Any], None],
    help: str | None = None,
) -> None:
    st.selectbox(
        label,
        options,
        index=None,
        format_func=options.__getitem__,
        placeholder="Automatic",
        help=help,
        **bind(key, value if value in options else None, change),
    )
