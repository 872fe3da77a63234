"""The atlas's table of properties. Each failure links to its smallest counterexample."""

from collections.abc import Mapping, Sequence

import streamlit as st

from cvicore.arguments import Progress
from cvicore.bias.profile import Behaviour
from cvicore.bias.properties import Counterexample, counterexamples
from cvicore.indices import PARTITION_INDICES, Index
from cvicore.reports.property_words import HEADINGS, HOW_SEARCHED, PROPERTIES, verdicts
from cvicore.ui.links import Link
from cvicore.ui.progress import shared
from cvicore.ui.teaching.linked_table import Cell, linked_table


def property_table(indices: Sequence[Index], profiles: Mapping[str, Behaviour]) -> None:
    found = shared("properties", "Searching for counterexamples…", _search)
    st.session_state["property-filters"] = (
        st.query_params.to_dict()
    )  # For the way back from a counterexample.
    st.markdown("\n".join(f"- **{each.title}.** {each.meaning}" for each in PROPERTIES.values()))
    rows = [_row(index, found[index.key], profiles[index.key]) for index in indices]
    linked_table("properties", "Properties of the indices", ["Index", *HEADINGS], rows)
    st.caption(HOW_SEARCHED)


def _row(index: Index, found: Mapping[str, Counterexample], profile: Behaviour) -> list[Cell]:
    def shown(text: str, fails: str) -> str | Link:
        if not fails:
            return text
        return Link(
            "pairs", text, {"index": index.key, "property": fails, **found[fails][0].arrangement._asdict()}
        )

    return [
        [index.title],
        *([shown(each.text, each.fails) for each in cell] for cell in verdicts(index, found, profile)),
    ]


def _search(progress: Progress) -> dict[str, dict[str, Counterexample]]:
    found = {}
    for key, index in PARTITION_INDICES.items():
        found[key] = counterexamples(index)
        progress(len(found) / len(PARTITION_INDICES))
    return found
