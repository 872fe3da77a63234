"""How a visitor wants the candidates judged. The URL holds it, and Compare and Study share it."""

from collections.abc import Collection, Sequence

import streamlit as st

from cvicore.arguments import CHANCES, PICKINGS, POLICIES, Chance, Picking, Policy
from cvicore.errors import InputError
from cvicore.evaluation.kinds import kind_of
from cvicore.evaluation.usual_indices import OMEGA
from cvicore.indices import INDICES, get_index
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
    return url.kept(key, default, f"judging-{key}")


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
    url.select("pick", "How to pick a setting", choices, label_visibility="collapsed", width=620)


def chosen_index(offered: Collection[str]) -> str | None:
    """A key, or the formula that came with a link."""
    wanted = _kept("index", _AUTOMATIC)
    if wanted == _AUTOMATIC:
        return None
    try:
        index = get_index(wanted, any_kind=True)
    except InputError:
        # It stays in the link, so that the page goes on saying why it is not used.
        del st.session_state["judging-index"]
        return None
    if index.definition:
        st.session_state["judging-formula"] = wanted
        return None if OMEGA in offered else wanted
    if index.key not in offered:
        return None
    st.query_params["index"] = index.key
    return index.key


def policy_control() -> None:
    choices = {_AUTOMATIC: "Unassigned objects: as suits the classes"}
    choices |= {str(key): f"Unassigned objects: {words}" for key, words in TREATED.items()}
    url.select("unassigned", "Unassigned objects", choices, label_visibility="collapsed", width=360)


def chance_control() -> None:
    choices = {str(key): f"Chance is {words}" for key, words in CHANCES.items()}
    url.select("chance", "Model of chance", choices, width=380)


def indices_for(datasets: Sequence[Dataset]) -> tuple[str, ...]:
    kind = kind_of(datasets)
    return tuple(dict.fromkeys([*kind.always_shown, *kind.indices]))


def index_control(offered: Collection[str]) -> None:
    choices = {
        _AUTOMATIC: f"Decide by what suits the truth ({'Omega' if OMEGA in offered else 'ARI or AMI'})"
    }
    formula = st.session_state.get("judging-formula")
    if formula and OMEGA not in offered:
        choices[formula] = f"Your formula: {formula}"
    choices |= {key: f"{wish} ({INDICES[key].symbol})" for key, wish in _WISHES.items() if key in offered}
    choices |= {key: INDICES[key].title for key in offered if key not in _WISHES}
    url.select("index", "What should decide", choices, label_visibility="collapsed", width=420)
