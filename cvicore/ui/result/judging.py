"""How a visitor wants the candidates judged. The URL holds it, and Compare and Study share it."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import streamlit as st

from cvicore.arguments import CHANCES, PICKINGS, POLICIES, Chance, Picking, Policy
from cvicore.errors import InputError
from cvicore.evaluation.usual_indices import OMEGA
from cvicore.indices import INDICES, get_index
from cvicore.indices.registry import OF_OVERLAPS, OF_SHARES
from cvicore.labelings.dataset import Dataset
from cvicore.reports.chance_words import TREATED
from cvicore.ui import url

_AUTOMATIC = "auto"
_WISHES = {
    "adjusted_rand": "Every pair of objects counts alike",
    "adjusted_mutual_info": "Small classes get more say",
    "balanced_adjusted_rand": "Rare classes matter as much as large ones",
    "homogeneity": "Splitting a class is harmless, mixing is not",
    "completeness": "Merging classes is harmless, splitting is not",
    "accuracy": "Most objects should be in the right place",
    "dice": "Matching records should be found, and only those",
}


def _kept(key: str, default: str) -> str:
    """The URL's value, or else the visitor's last: a link from another page carries no settings."""
    value = st.session_state[f"judging-{key}"] = st.query_params.get(
        key, st.session_state.get(f"judging-{key}", default)
    )
    if value != default:
        st.query_params[key] = value
    return value


def chosen_policy() -> Policy | None:
    wanted = _kept("unassigned", _AUTOMATIC)
    return wanted if wanted in POLICIES else None


def chosen_chance() -> Chance:
    wanted = _kept("chance", "shuffle")
    return wanted if wanted in CHANCES else "shuffle"


def chosen_picking() -> Picking:
    wanted = _kept("pick", "fair")
    return wanted if wanted in PICKINGS else "fair"


def picking_control() -> None:
    choices = {str(key): f"Each method has {words}" for key, words in PICKINGS.items()}
    url.select("pick", "How to pick a setting", choices, label_visibility="collapsed", width=480)


def chosen_index(offered: Collection[str]) -> str | None:
    with suppress(InputError):
        key = get_index(_kept("index", _AUTOMATIC), any_kind=True).key
        if key in offered:
            st.query_params["index"] = key
            return key
    return None


def policy_control() -> None:
    choices = {_AUTOMATIC: "Unassigned objects: as suits the classes"}
    choices |= {str(key): f"Unassigned objects: {words}" for key, words in TREATED.items()}
    url.select("unassigned", "Unassigned objects", choices, label_visibility="collapsed", width=360)


def chance_control() -> None:
    choices = {str(key): f"Chance is {words}" for key, words in CHANCES.items()}
    url.select("chance", "Model of chance", choices, width=380)


def indices_for(datasets: Sequence[Dataset]) -> tuple[str, ...]:
    if any(dataset.overlapping for dataset in datasets):
        return OF_OVERLAPS
    has_shares = any(dataset.is_soft(run) for dataset in datasets for run in dataset.runs)
    return (*OF_SHARES, *INDICES) if has_shares else tuple(INDICES)


def index_control(offered: Collection[str]) -> None:
    choices = {
        _AUTOMATIC: f"Decide by what suits the truth ({'Omega' if OMEGA in offered else 'ARI or AMI'})"
    }
    choices |= {key: f"{wish} ({INDICES[key].symbol})" for key, wish in _WISHES.items() if key in offered}
    choices |= {key: INDICES[key].title for key in offered if key not in _WISHES}
    url.select("index", "What should decide", choices, label_visibility="collapsed", width=420)
