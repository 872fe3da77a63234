"""What each page of the site holds: the dashboard's scenes, for every combination of the sliders' stops."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from cvicore.arguments import no_progress
from cvicore.bias.arrangement import EVEN_CLASSES, MOST_CLASSES, MOST_OBJECTS, SKEWED_CLASSES
from cvicore.bias.damage import Damage
from cvicore.bias.good_candidates import GoodCandidates
from cvicore.bias.simulation import N
from cvicore.indices import INDICES, select_indices
from cvicore.paper.figures import FIGURES, THRESHOLD_FIGURE, simulated_thresholds
from cvicore.plots.paper import figure_panels, threshold_figure
from cvicore.ui.scenes import Scene, SceneFunction, as_sent, control, track_of
from cvicore.ui.teaching import (
    copied_class,
    explorer,
    flip,
    forgiving,
    good_candidates,
    paper_view,
    sampling_lab,
    threshold,
)
from cvicore.ui.teaching.pairs import board, lesson
from cvicore.ui.teaching.simulation_controls import Simulation
from cvicore.ui.teaching.truth_controls import BALANCED, FEW_STOPS, P1, R, TruthControls
from cvicore.ui.url import Slider, Values

_TRUTH = TruthControls(None, "", {each.key: each.default for each in (P1, R, BALANCED)})
_R = replace(R, stops=(2, 3, 4, 5, 7, 10, 20, 50))
_SIMULATION = Simulation(N, trials=20, seed=0)


class Part(NamedTuple):
    title: str
    text: str
    data: Any = None
    """For the page's script."""
    note: str = ""


def _still(scene: Scene, **options: Any) -> dict[str, Any]:
    data = {"key": "", "columns": 3, "narrowest": 280, "sliders": [], "scene": scene.parts, **options}
    return json.loads(bytes(as_sent(data)))


def _live(sliders: Sequence[Slider], scene: SceneFunction, **options: Any) -> dict[str, Any]:
    """With a track of the first slider for each combination of the others, the last of them changing fastest."""
    first, *others = sliders
    values = {each.key: each.nearest(each.default) for each in sliders}
    tracks = [
        track_of(first, sliders, scene, {each.key: value for each, value in zip(others, rest, strict=True)})
        for rest in product(*(each.resting_places for each in others))
    ]
    controls = [control(each, sliders, scene, values, None, live=False) for each in sliders]
    return _still(scene(values), sliders=controls, tracks=tracks, **options)


def _start() -> list[Part]:
    return [Part(flip.CLAIM, flip.lead(_TRUTH), _live([P1, flip.C], partial(flip.scene, _TRUTH), columns=2))]


def _pairs() -> list[Part]:
    data = board.PARTS | {
        "start": list(board.START),
        "truths": [EVEN_CLASSES, SKEWED_CLASSES],
        "room": [MOST_OBJECTS, MOST_CLASSES],
        "sentences": [lesson.SENTENCE, lesson.ON_PERFECTION],
    }
    return [Part(*lesson.HEADING, data)]


def _explore() -> list[Part]:
    indices = select_indices(explorer.USUAL)

    @cache
    def simulated(p1: float, r: int, balanced: int) -> Scene:
        values = {"p1": p1, "r": r, "balanced": balanced, "c_min": 2, "c_max": 20}
        shown = explorer.Explorer(indices, _SIMULATION, _TRUTH, {}, values)
        scene, (dots, _) = shown.scene(values), shown.layer(shown.simulate(no_progress))
        panels = [
            replace(panel, data=[*panel.data, *own.data])
            for panel, own in zip(scene.panels, dots, strict=True)
        ]
        return replace(scene, panels=panels)

    def curves(values: Values) -> Scene:
        return simulated(0 if values["balanced"] else values["p1"], values["r"], values["balanced"])

    def picks(values: Values) -> Scene:
        return good_candidates.scene(candidates, indices, values["kept"], N)

    candidates, key = GoodCandidates(_TRUTH.shares({})), _SIMULATION.key_to_chart
    return [
        Part(
            *explorer.HEADING,
            _live([P1, _R, BALANCED], curves, pin=explorer.pin_traces("", [0], [0], 0), keyToMarks=key),
            key,
        ),
        Part(good_candidates.TITLE, good_candidates.LEAD, _live([good_candidates.KEPT], picks)),
    ]


def _threshold() -> list[Part]:
    beta = replace(threshold.BETA, stops=(1, 1.5, 2, 3, 5))
    return [
        Part(*threshold.HEADING, _live([P1, _R, beta], partial(threshold.scene, _TRUTH))),
        Part(*threshold.OTHER_ORDERS),
    ]


def _forgives() -> list[Part]:
    def scene(values: Values) -> Scene:
        damage = Damage.of(forgiving.sizes_of(_TRUTH.shares(values)), select_indices(forgiving.USUAL))
        return forgiving.scene(damage, "lose")

    return [Part(forgiving.CLAIM, forgiving.LEAD, _live(FEW_STOPS, scene))]


def _adjusted_rand() -> list[Part]:
    second, copied, classes = copied_class.SLIDERS
    sliders = [
        second,
        replace(copied, stops=(0.1, 0.2, 0.3, 0.5, 0.8)),
        replace(classes, stops=(3, 5, 10, 20)),
    ]
    return [
        Part(*copied_class.HEADING, _live(sliders, copied_class.scene, columns=2)),
        Part(*copied_class.REASON),
    ]


def _sampling() -> list[Part]:
    lab = sampling_lab.Lab(INDICES["adjusted_rand"], "1000", seed=0)
    found = lab.run(sampling_lab.TRIALS, True, no_progress)
    return [Part(*sampling_lab.HEADING, _live([sampling_lab.SIZE], partial(lab.scene, found)))]


def _paper_figures() -> list[Part]:
    parts = [Part(*paper_view.HEADING)]
    for number, figure in FIGURES.items():
        if number == THRESHOLD_FIGURE:
            panels = [threshold_figure(simulated_thresholds(0, no_progress))]
        else:
            panels = figure_panels(figure, figure.simulate(0))
        credit = paper_view.credit(number, 0)
        parts.append(
            Part(
                credit["whole"],
                figure.claim,
                _still(Scene(panels), columns=min(len(panels), 3), **credit),
                figure.note,
            )
        )
    return parts


PARTS: dict[str, Callable[[], list[Part]]] = {
    "start": _start,
    "pairs": _pairs,
    "explore": _explore,
    "threshold": _threshold,
    "forgives": _forgives,
    "adjusted_rand": _adjusted_rand,
    "sampling": _sampling,
    "paper_figures": _paper_figures,
}
