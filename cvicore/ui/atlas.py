"""Many indices at once, as small curves on one truth."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

from cvicore.bias.profile import Behaviour, usual_simulation
from cvicore.bias.simulation import N
from cvicore.bias.status import IN_WORDS, Bias, usual_clusters
from cvicore.bias.theory import has_closed_form, theory_curves
from cvicore.bias.truths import skewed_shares
from cvicore.formatting import listed
from cvicore.indices import INDICES, Index
from cvicore.labels import Array
from cvicore.plots.curves import simulated_layer, theory_panel
from cvicore.plots.panel import Panel
from cvicore.ui.chart import Scene, live_chart, overlay
from cvicore.ui.shared_work import shared
from cvicore.ui.truth_controls import P1, R
from cvicore.ui.url import Values

# Each position redraws every index, so these have fewer than the explorer's.
SLIDERS = [replace(P1, lowest=0.05, highest=0.95, step=0.05), replace(R, highest=20)]

BEHAVIOURS: dict[str, tuple[str, Callable[[Behaviour], bool]]] = {
    "any": ("Any behaviour", lambda profile: True),
    "gt": ("Depends on the truth (GT bias)", lambda profile: not profile.always),
    "gt1": ("Depends on the number of classes (GT1)", lambda profile: profile.gt1),
    "gt2": ("Depends on the sizes of classes (GT2)", lambda profile: profile.gt2),
    "more": ("Always favours more clusters", lambda profile: profile.always is Bias.NCinc),
    "fewer": ("Always favours fewer clusters", lambda profile: profile.always is Bias.NCdec),
    "neutral": ("Never has a preference", lambda profile: profile.always is Bias.NCneu),
}


def atlas_chart(indices: list[Index], found: dict[str, Behaviour]) -> None:
    def with_profiles(panels: Sequence[Panel]) -> list[Panel]:
        return [
            replace(panel, caption=f"{panel.caption}\n{found[index.key].kinds or 'No GT'} bias")
            for index, panel in zip(indices, panels, strict=True)
        ]

    def scene(values: Values) -> Scene:
        shares = skewed_shares(values["p1"], values["r"])
        panels = _panels(indices, shares)
        return Scene(with_profiles(panels), _tally(indices, panels), shares=shares)

    values = live_chart("atlas", SLIDERS, scene, columns=4, public=tuple(index.key for index in indices))
    shares, every = skewed_shares(values["p1"], values["r"]), list(INDICES.values())
    simulated = {}
    if not all(map(has_closed_form, indices)):
        simulated = shared(f"atlas {values}", "Simulating…", lambda bar: usual_simulation(every, shares, bar))
    traces, revised = simulated_layer(indices, _panels(indices, shares), simulated, size=6)
    overlay("atlas", traces, with_profiles(revised))


def _panels(indices: list[Index], shares: Array) -> list[Panel]:
    clusters = usual_clusters(len(shares), N)
    panels = (
        theory_panel(index, clusters, curve, len(shares), N, height=170)
        for index, curve in zip(indices, theory_curves(indices, shares, clusters, N), strict=True)
    )
    # The page says once what the dotted line is, in place of a label on every chart.
    return [replace(each, data=[trace for trace in each.data if trace["mode"] != "text"]) for each in panels]


def _tally(indices: list[Index], panels: list[Panel]) -> str:
    exact = Counter(panel.status for panel in compress(panels, map(has_closed_form, indices)))
    if not exact:
        return "Dashed lines are limits for large N. Dots and verdicts are simulated once you let go."
    tally = [_agreeing(exact[status], IN_WORDS[status]) for status in Bias if exact[status]]
    return f"Of the indices here with a closed form, {listed(tally)}."


def _agreeing(count: int, does: str) -> str:
    """For example "1 favours more clusters" or "7 favour more clusters"."""
    verb, rest = does.split(" ", 1)
    return f"{count} {verb if count == 1 else 'have' if verb == 'has' else verb[:-1]} {rest}"
