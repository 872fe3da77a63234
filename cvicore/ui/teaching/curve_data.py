"""The numbers behind a curve, with the settings that made them, to download."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from cvicore.bias.simulation import SimulatedCurve
from cvicore.bias.size_lists import sizes_text
from cvicore.bias.theory import has_closed_form
from cvicore.bias.truths import concentration, whole_sizes
from cvicore.indices import Index
from cvicore.labels import Array
from cvicore.ui.teaching.simulation_controls import Simulation


def curve_rows(
    index: Index,
    clusters: Array,
    theory: Array,
    simulated: SimulatedCurve | None,
    shares: Array,
    settings: Simulation,
) -> pd.DataFrame:
    """One row for each c. The simulation's columns are empty where it was not run."""
    kind = "closed form" if has_closed_form(index) else "large-N limit"
    rows = pd.DataFrame({"index": index.key, "c": clusters, "theory": theory, "theory_kind": kind})
    for name in ("mean", "low", "high"):
        found = pd.Series(getattr(simulated, name), simulated.clusters) if simulated else None
        rows[f"simulated_{name}"] = np.nan if found is None else rows["c"].map(found)
    sizes = sizes_text(whole_sizes(shares, settings.n))
    return rows.assign(r=len(shares), q=concentration(shares), class_sizes=sizes, **settings._asdict())


def download(rows: Callable[[], pd.DataFrame], name: str) -> None:
    """The rows are made only when the button is pressed."""
    st.download_button(
        "Download the data", lambda: rows().to_csv(index=False), f"{name}.csv", "text/csv", on_click="ignore"
    )
