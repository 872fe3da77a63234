"""The settings of the paper's simulation, kept out of the way."""

from typing import NamedTuple

import streamlit as st

from cvicore.bias.simulation import TRIALS, N
from cvicore.ui import url

SEED = url.Slider("seed", "Seed", 0, 2**31, 0)


class Simulation(NamedTuple):
    n: int
    trials: int
    seed: int

    @property
    def key_to_chart(self) -> str:
        return (
            f"Lines are theory. Dots are the mean of {self.trials:,} simulated candidates of {self.n:,} "
            "objects, and a band, often too thin to see, holds 95% of them."
        )


def simulation_settings() -> Simulation:
    with st.popover("Simulation settings"):
        return Simulation(
            url.number_input(url.Slider("n", "Objects, N", 200, 10**9, N)),
            url.number_input(url.Slider("trials", "Trials at each c", 2, 1000, TRIALS)),
            url.number_input(SEED),
        )
