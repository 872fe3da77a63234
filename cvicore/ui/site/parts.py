"""What each page of the site holds: the dashboard's scenes, for every combination of the sliders' stops."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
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
_FEW_P1 = FEW_STOPS[0]
_COMPRESSION = 6


class Part(NamedTuple):
    title: str
    text: str
    data: Any = None
    """For the page's script."""
    note: str = ""
    settings: Mapping[str, str | None] = {}
    """Those of a link that it honours beside its controls: with any value, or only with the one given here."""

    @property
    def every_setting(self) -> dict[str, str | None]:
        controls = [*self.data.get("sliders", ()), *self.data.get("choices", ())] if self.data else []
        return {**dict.fromkeys(each["key"] for each in controls), **self.settings}


@dataclass(frozen=True)
class Choice:
    """A setting that has no slider in a chart. It is a list to choose from, or else follows another chart's slider."""

    key: str
    label: str
    values: Sequence[Any]
    readouts: Sequence[str]
    value: Any
    is_listed: bool = True

    @classmethod
    def of(cls, slider: Slider, is_listed: bool) -> "Choice":
        stops = slider.resting_places
        return cls(slider.key, slider.label, stops, [*map(slider.readout, stops)], slider.default, is_listed)


def _still(scene: Scene, **options: Any) -> dict[str, Any]:
    data = {"key": "", "columns": 3, "narrowest": 280, "sliders": [], "scene": scene.parts, **options}
    return json.loads(bytes(as_sent(data)))


def _live(
    sliders: Sequence[Slider], scene: SceneFunction, choices: Sequence[Choice] = (), **options: Any
) -> dict[str, Any]:
    """With a track of the first slider for each combination of the other settings, the last changing fastest."""
    first, *others = sliders
    stops = {each.key: each.resting_places for each in others} | {each.key: each.values for each in choices}
    tracks = [
        track_of(first, sliders, scene, dict(zip(stops, rest, strict=True)), _COMPRESSION)
        for rest in product(*stops.values())
    ]
    # Each is stored once: a balanced truth has the same track whatever p1 is.
    places = {track: place for place, track in enumerate(dict.fromkeys(tracks))}
    values = {each.key: each.nearest(each.default) for each in sliders}
    values |= {each.key: each.value for each in choices}
    controls = [control(each, sliders, scene, values, None, live=False) for each in sliders]
    return _still(
        scene(values),
        sliders=controls,
        choices=choices,
        tracks=list(places),
        trackAt=[places[track] for track in tracks],
        **options,
    )


def _start() -> list[Part]:
    classes = Choice.of(_R, is_listed=True)
    leads = {r: flip.lead(replace(_TRUTH, resting={"r": r})) for r in classes.values}
    chart = _live([P1, flip.C], partial(flip.scene, _TRUTH), [classes], columns=2, leadByR=leads)
    return [Part(flip.CLAIM, flip.lead(_TRUTH), chart)]


def _pairs() -> list[Part]:
    data = board.PARTS | {
        "start": list(board.START),
        "truths": [EVEN_CLASSES, SKEWED_CLASSES],
        "room": [MOST_OBJECTS, MOST_CLASSES],
        "sentences": [lesson.SENTENCE, lesson.ON_PERFECTION],
    }
    return [Part(*lesson.HEADING, data, settings={"classes": None, "clusters": None})]


def _explore() -> list[Part]:
    indices = select_indices(explorer.USUAL)
    most_clusters = 20

    @cache
    def simulated(p1: float, r: int, balanced: int) -> Scene:
        values = {"p1": p1, "r": r, "balanced": balanced, "c_min": 2, "c_max": most_clusters}
        shown = explorer.Explorer(indices, _SIMULATION, _TRUTH, {}, values)
        scene, (dots, _) = shown.scene(values), shown.layer(shown.simulate(no_progress))
        panels = [
            replace(panel, data=[*panel.data, *own.data])
            for panel, own in zip(scene.panels, dots, strict=True)
        ]
        return replace(scene, panels=panels)

    def curves(values: Values) -> Scene:
        return simulated(0 if values["balanced"] else values["p1"], values["r"], values["balanced"])

    @cache
    def candidates(p1: float, r: int, balanced: int) -> GoodCandidates:
        return GoodCandidates(_TRUTH.shares({"p1": p1, "r": r, "balanced": balanced}))

    @cache
    def picked(among: GoodCandidates, kept: float) -> Scene:
        return good_candidates.scene(among, indices, kept, N)

    def picks(values: Values) -> Scene:
        p1 = 0 if values["balanced"] else values["p1"]
        return picked(candidates(p1, values["r"], values["balanced"]), values["kept"])

    key = _SIMULATION.key_to_chart
    truth = [Choice.of(each, is_listed=False) for each in (_FEW_P1, _R, BALANCED)]
    fixed = {"indices": ",".join(explorer.USUAL), "c_min": 2, "c_max": most_clusters, **_SIMULATION._asdict()}
    return [
        Part(
            *explorer.HEADING,
            _live([P1, _R, BALANCED], curves, pin=explorer.pin_traces("", [0], [0], 0), keyToMarks=key),
            key,
            {"pin": None} | {name: str(value) for name, value in fixed.items()},
        ),
        Part(
            good_candidates.TITLE,
            good_candidates.LEAD,
            _live([good_candidates.KEPT], picks, truth, keyToMarks=good_candidates.LEAD),
        ),
    ]


def _threshold() -> list[Part]:
    beta = replace(threshold.BETA, stops=(1, 1.5, 2, 3, 5))
    return [
        Part(*threshold.HEADING, _live([P1, _R, beta], partial(threshold.scene, _TRUTH))),
        Part(*threshold.OTHER_ORDERS),
    ]


def _forgives() -> list[Part]:
    @cache
    def damage(p1: float, r: int) -> Damage:
        return Damage.of(
            forgiving.sizes_of(_TRUTH.shares({"p1": p1, "r": r})), select_indices(forgiving.USUAL)
        )

    def scene(values: Values) -> Scene:
        return forgiving.scene(damage(values["p1"], values["r"]), values["fear"])

    fears = [words.fear for words in forgiving.WORDS.values()]
    fear = Choice("fear", "I most fear", list(forgiving.WORDS), fears, forgiving.USUAL_FEAR)
    chart = _live([_FEW_P1, _R], scene, [fear], keyToMarks=forgiving.KEY_TO_MARKS)
    return [Part(forgiving.CLAIM, forgiving.LEAD, chart, forgiving.KEY_TO_MARKS)]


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
    chart = _live([sampling_lab.SIZE], partial(lab.scene, found))
    return [
        Part(*sampling_lab.HEADING, chart, settings={"index": lab.index.key, "data": "1000", "seed": "0"})
    ]


def _paper_figures() -> list[Part]:
    parts = [Part(*paper_view.HEADING, settings={"figure": None, "seed": "0"})]
    for number, figure in FIGURES.items():
        if number == THRESHOLD_FIGURE:
            panels = [threshold_figure(simulated_thresholds(0, no_progress))]
        else:
            panels = figure_panels(figure, figure.simulate(0))
        credit = paper_view.credit(number, 0)
        parts.append(
            Part(
                f"Figure {number}: {figure.title}",
                figure.claim,
                _still(Scene(panels), columns=min(len(panels), 3), figure=number, **credit),
                paper_view.notes(number, 0),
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
