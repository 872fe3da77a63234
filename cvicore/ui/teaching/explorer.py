"""What the explorer shows for given settings: theory while a slider moves, simulation after."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from cvicore.arguments import Progress
from cvicore.bias.simulation import SimulatedCurve, cells_drawn, simulate
from cvicore.bias.status import Bias, rand_status, spread, theorem_2_case
from cvicore.bias.theory import has_closed_form, theory_curves
from cvicore.bias.truths import whole_sizes
from cvicore.indices import INDICES, Index
from cvicore.labels import Array
from cvicore.plots.curves import simulated_layer, theory_panel
from cvicore.plots.panel import GREEN, Panel, Trace, label, line
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.curve_data import curve_rows
from cvicore.ui.teaching.sentences import concentration_sentence, leans_sentence, threshold_sentence
from cvicore.ui.teaching.simulation_controls import Simulation
from cvicore.ui.teaching.truth_controls import BALANCED, P1, R, TruthControls
from cvicore.ui.url import Slider, Values

HEADING = (
    "The truth's shape decides what an index rewards",
    "Each line is the score of a clustering made at random. A slope is a bias: credit for nothing but the "
    "number of clusters.",
)
USUAL = ["rand", "jaccard", "adjusted_rand"]
ALL_CLUSTERS = np.arange(2, 151)
_LADDER = (*range(2, 17), 18, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150)
SLIDERS = [
    P1,
    R,
    Slider("c_min", "Fewest clusters", 2, 149, 2, stops=_LADDER[:-1]),
    Slider("c_max", "Most clusters", 3, 150, 15, above="c_min", stops=_LADDER[1:]),
    BALANCED,
]

SIMULATION_CELLS = 60_000_000
"""A little over the paper's heaviest experiment. Past it, fewer numbers of clusters are simulated."""


@dataclass(frozen=True, eq=False)
class Explorer:
    indices: list[Index]
    settings: Simulation
    truth: TruthControls
    pins: dict[str, Array]
    values: Values
    """The sliders at rest."""

    @cached_property
    def shares(self) -> Array:
        return self.truth.shares(self.values)

    @cached_property
    def clusters(self) -> Array:
        return np.arange(self.values["c_min"], self.values["c_max"] + 1)

    def scene(self, values: Values) -> Scene:
        return self._resting if values == self.values else self._scene(values)

    @cached_property
    def _resting(self) -> Scene:
        return self._scene(self.values)

    def _scene(self, values: Values) -> Scene:
        shares = self.truth.shares(values)
        # A curve with no closed form costs a table for each point, so it gets fewer.
        points = 40 if all(map(has_closed_form, self.indices)) else 14
        clusters = _line_points(values["c_min"], values["c_max"], len(shares), points)
        resting = all(values[key] == self.values[key] for key in ("p1", "r", "balanced"))
        curves = (
            self._full_curves[:, clusters - ALL_CLUSTERS[0]]
            if resting
            else theory_curves(self.indices, shares, clusters, self.settings.n)
        )
        panels = [
            theory_panel(
                index, clusters, curve, len(shares), self.settings.n, pinned=self._pin_traces(row, clusters)
            )
            for row, (index, curve) in enumerate(zip(self.indices, curves, strict=True))
        ]
        return Scene(panels, *self._verdict(values, panels), **self.truth.shown(values))

    def layer(self, simulated: dict[str, SimulatedCurve]) -> tuple[list[Panel], str]:
        """What the simulation adds to the resting scene, and the sentence that then holds."""
        panels = simulated_layer(self.indices, self._resting.panels, simulated)
        return panels, self._verdict(self.values, panels, simulated)[0]

    @property
    def experiment(self) -> tuple:
        """All that the simulation depends on."""
        return self.indices, self.shares.tobytes(), self.clusters.tolist(), self.settings

    def simulate(self, progress: Progress) -> dict[str, SimulatedCurve]:
        """At every c in the range if time allows, or else at a spread of them, or not at all."""
        n, trials, seed = self.settings
        # A simulated verdict rests on the same candidates as in the atlas.
        for most in (len(self.clusters), 40, 16, 6) if all(map(has_closed_form, self.indices)) else (16, 6):
            clusters = spread(self.clusters[0], self.clusters[-1], most)
            # Even a few trials hold a whole table at once, so fewer than ten count as ten.
            if cells_drawn(len(self.shares), clusters, max(trials, 10)) <= SIMULATION_CELLS:
                sizes = whole_sizes(self.shares, n)
                return simulate(self.indices, sizes, clusters, trials, seed, progress=progress)
        return {}

    def rows(self, simulated: dict[str, SimulatedCurve]) -> pd.DataFrame:
        theory = self._full_curves[:, self.clusters - ALL_CLUSTERS[0]]
        return pd.concat(
            curve_rows(index, self.clusters, curve, simulated.get(index.key), self.shares, self.settings)
            for index, curve in zip(self.indices, theory, strict=True)
        )

    @property
    def key_to_marks(self) -> str:
        if all(map(has_closed_form, self.indices)):
            return self.settings.key_to_chart
        dashed = "A dashed line is a limit for large N, so the simulation gives the verdict."
        return f"{self.settings.key_to_chart} {dashed}"

    @property
    def notes(self) -> str:
        notes = [self.key_to_marks]
        if self.truth.typed is None:
            notes.append(f"In the paper, this truth is Theorem 2 for {theorem_2_case(self.shares)[0]}.")
        return " ".join(notes)

    def _verdict(
        self, values: Values, panels: list[Panel], simulated: Container[str] = ()
    ) -> tuple[str, Bias | None]:
        """About Rand's threshold if Rand is shown, and otherwise about what is."""
        if INDICES["rand"] not in self.indices:
            leans = [
                (index.symbol, panel.does, not (has_closed_form(index) or index.key in simulated))
                for index, panel in zip(self.indices, panels, strict=True)
            ]
            return leans_sentence(leans, values["c_min"], values["c_max"]), None
        if self.truth.typed is not None:
            return self._typed_verdict
        shares = self.truth.shares(values)
        return (concentration_sentence if values["balanced"] else threshold_sentence)(shares), rand_status(
            shares
        )

    @cached_property
    def _typed_verdict(self) -> tuple[str, Bias]:
        case, status = theorem_2_case(self.shares)
        return (
            f"{concentration_sentence(self.shares)} In the bias paper, that is Theorem 2 for {case}.",
            status,
        )

    @cached_property
    def _full_curves(self) -> Array:
        return theory_curves(self.indices, self.shares, ALL_CLUSTERS, self.settings.n)

    @cached_property
    def _pinned_curves(self) -> list[Array]:
        return [
            theory_curves(self.indices, shares, ALL_CLUSTERS, self.settings.n)
            for shares in self.pins.values()
        ]

    def _pin_traces(self, row: int, clusters: Array) -> list[Trace]:
        pinned = enumerate(zip(self.pins, self._pinned_curves, strict=True))
        return [
            trace
            for number, (name, curves) in pinned
            for trace in pin_traces(name, clusters, curves[row, clusters - ALL_CLUSTERS[0]], number)
        ]


def pin_traces(name: str, clusters: Any, curve: Any, number: int) -> list[Trace]:
    # Between two dots, and apart from each other, so that the letters of equal curves can be read.
    at = (len(clusters) - 1) * (7 - 2 * number) // 8
    return [
        line(clusters, curve, GREEN, f"Pin {name}", dash="dot", width=2),
        label(np.mean(clusters[at : at + 2]), curve[at], name, "top center"),
    ]


@lru_cache(maxsize=1024)
def _line_points(first: int, last: int, r: int, most: int) -> Array:
    """Enough values of c for a smooth line, with r among them because some curves bend there."""
    return np.union1d(spread(first, last, most), min(max(r, first), last))
