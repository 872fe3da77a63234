"""Many indices at once, as small curves on one truth."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from cvicore.bias.profile import Behaviour, usual_simulation
from cvicore.bias.simulation import N, SimulatedCurve
from cvicore.bias.status import IN_WORDS, Bias, usual_clusters
from cvicore.bias.theory import has_closed_form, theory_curves
from cvicore.errors import InputError
from cvicore.formatting import counted, listed, percent
from cvicore.indices import PARTITION_INDICES, Index, get_index, select_indices
from cvicore.labels import Array
from cvicore.plots.curves import simulated_layer, theory_panel
from cvicore.plots.panel import Lean, Panel
from cvicore.ui.chart import live_chart, overlay
from cvicore.ui.links import Link
from cvicore.ui.progress import remembered, shared
from cvicore.ui.scenes import Scene
from cvicore.ui.teaching.explorer import ALL_CLUSTERS
from cvicore.ui.teaching.truth_controls import FEW_STOPS, R, TruthControls
from cvicore.ui.text import paragraph
from cvicore.ui.url import Values

LEANS = {"any": "Any preference"} | {status.value: IN_WORDS[status].capitalize() for status in Bias}
BEHAVIOURS: dict[str, tuple[str, Callable[[Behaviour], bool]]] = {
    "any": ("Any behaviour", lambda profile: True),
    "gt": ("Depends on the truth (GT bias)", lambda profile: not profile.always),
    "gt1": ("Depends on the number of classes (GT1)", lambda profile: profile.gt1),
    "gt2": ("Depends on the sizes of classes (GT2)", lambda profile: profile.gt2),
    "more": ("Always favours more clusters", lambda profile: profile.always is Bias.NCinc),
    "fewer": ("Always favours fewer clusters", lambda profile: profile.always is Bias.NCdec),
    "neutral": ("Never has a preference", lambda profile: profile.always is Bias.NCneu),
}


def found_by(search: str) -> list[Index]:
    """The indices whose words hold all of the search's, the one that it names first."""
    words = search.casefold().replace("-", " ").split()

    def holds(index: Index, *fields: str) -> bool:
        text = " ".join(str(getattr(index, field)) for field in fields).casefold()
        return all(re.search(rf"(?<![^\W_]){re.escape(word)}", text) for word in words)

    named = []
    with suppress(InputError):
        named = [get_index(search)] if words else []
    by_name = [
        index for index in PARTITION_INDICES.values() if holds(index, "key", "symbol", "name", "family")
    ]
    by_use = [index for index in PARTITION_INDICES.values() if holds(index, "name", "advice", "citation")]
    return select_indices([index.key for index in [*named, *by_name] or by_use])


@dataclass(frozen=True, eq=False)
class Atlas:
    truth: TruthControls

    @cached_property
    def _shares(self) -> Array:
        return self.truth.shares({})

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The truth, and the range of c that the explorer needs to reach the same verdicts."""
        last = min(usual_clusters(len(self._shares), N)[-1], ALL_CLUSTERS[-1])
        return self.truth.settings | ({"c_max": last} if len(self._shares) != R.default else {})

    @property
    def about_truth(self) -> str:
        """For a view that has no sliders to show it."""
        classes, largest = counted(len(self._shares), "class"), percent(self._shares.max())
        return f"The preference is that on a truth of {classes}, of which the largest holds {largest}."

    def explorer_link(self, index: Index) -> Link:
        return Link("explore", "Explore", {"indices": index.key, **self.settings})

    @cached_property
    def leans(self) -> dict[str, Bias | None]:
        return {key: panel.status for key, panel in self._layer.items()}

    @cached_property
    def _resting(self) -> dict[str, Panel]:
        every = self._drawable(PARTITION_INDICES.values())
        return {index.key: panel for index, panel in zip(every, _panels(every, self._shares), strict=True)}

    @cached_property
    def _layer(self) -> dict[str, Panel]:
        panels = simulated_layer(
            select_indices(self._resting), [*self._resting.values()], self._simulated, size=6
        )
        return dict(zip(self._resting, panels, strict=True))

    def show(self, wanted: list[Index], found: dict[str, Behaviour]) -> None:
        indices = self._drawable(wanted)
        if indices != wanted:
            paragraph(f"Simulated indices are left out past {R.highest} classes.", "info")
        if not indices:
            return
        kinds = [f"{found[index.key].kinds or 'No GT'} bias" for index in indices]

        def with_kinds(panels: Sequence[Panel]) -> list[Panel]:
            return [
                replace(each, caption=f"{each.caption}\n{kind}")
                for each, kind in zip(panels, kinds, strict=True)
            ]

        resting = [self._resting[index.key] for index in indices]

        def scene(values: Values) -> Scene:
            shares = self.truth.shares(values)
            panels = resting if np.array_equal(shares, self._shares) else _panels(indices, shares)
            return Scene(with_kinds(panels), _tally(indices, panels, shares), **self.truth.shown(values))

        links = [
            [
                self.explorer_link(index),
                Link("indices", "Formula", {"view": "formulas", "search": index.key}),
                Link("audit", "Audit", {"index": index.key}),
            ]
            for index in indices
        ]
        public = self.truth.public(*(index.key for index in indices))
        live_chart("atlas", FEW_STOPS, scene, columns=4, public=public, links=links)
        exact = all(map(has_closed_form, indices))
        overlay("atlas", [] if exact else with_kinds([self._layer[index.key] for index in indices]))

    def _drawable(self, indices: Iterable[Index]) -> list[Index]:
        return [index for index in indices if has_closed_form(index) or len(self._shares) <= R.highest]

    @cached_property
    def _simulated(self) -> dict[str, SimulatedCurve]:
        work = partial(usual_simulation, [*self._resting], self._shares)
        if self.truth.typed is not None:
            return remembered("atlas", self._shares.tobytes(), "Simulating…", work)
        return shared(f"atlas {self.truth.settings}", "Simulating…", work)


def _panels(indices: list[Index], shares: Array) -> list[Panel]:
    clusters = usual_clusters(len(shares), N)
    return [
        theory_panel(index, clusters, curve, len(shares), N, height=170)
        for index, curve in zip(indices, theory_curves(indices, shares, clusters, N), strict=True)
    ]


def _tally(indices: list[Index], panels: list[Panel], shares: Array) -> str:
    exact = Counter(panel.status for panel in compress(panels, map(has_closed_form, indices)))
    span = f"From 2 to {min(3 * len(shares), N):,} clusters"
    if not exact:
        return (
            f"{span}. Dashed lines are limits for large N. Dots and verdicts are simulated once you let go."
        )
    tally = [f"{exact[status]} {Lean.of(status).said_of(exact[status])}" for status in Bias if exact[status]]
    return f"{span}, of the indices here with a closed form, {listed(tally)}."
