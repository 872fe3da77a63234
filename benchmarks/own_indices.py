"""A user's index against its built-in twin: the scenes behind a slider, and the whole audit."""

import time
from functools import partial

from sklearn.metrics import normalized_mutual_info_score

import cvicore
from benchmarks.scores import quickest
from cvicore.bias.simulation import TRIALS, N
from cvicore.indices import Index, get_index
from cvicore.ui.teaching.explorer import SLIDERS, Explorer
from cvicore.ui.teaching.simulation_controls import Simulation
from cvicore.ui.teaching.truth_controls import P1, TruthControls


def scenes_of_a_slider(index: Index) -> None:
    """The browser draws from these, whatever index they are of."""
    values = {slider.key: slider.default for slider in SLIDERS}
    explorer = Explorer([index], Simulation(N, TRIALS, 0), TruthControls(None, "", values), {}, values)
    for p1 in P1.resting_places:
        assert explorer.scene(values | {"p1": p1}).parts


def seconds_to_audit(index: Index) -> tuple[float, cvicore.Audit]:
    started = time.perf_counter()
    audit = cvicore.audit(index)
    audit.to_html()
    return time.perf_counter() - started, audit


def main() -> None:
    typed, twin = cvicore.define_index("mine", pairs="k11 / (k11 + k10 + k01)"), get_index("jaccard")
    cold, audit = seconds_to_audit(typed)
    assert audit.equals == [twin.key]
    warm, built_in = (seconds_to_audit(index)[0] for index in (typed, twin))
    print(
        f"Audit of a formula: {cold:.1f} s at first (target 5 s), then {warm / built_in:.2f}× its twin's time"
    )

    ours, theirs = (quickest(partial(scenes_of_a_slider, index))[0] for index in (typed, twin))
    print(f"Scenes of a slider: {1e3 * ours:.0f} ms, {ours / theirs:.2f}× its twin's time")

    seconds, audit = seconds_to_audit(cvicore.define_index("mine", labels=normalized_mutual_info_score))
    built_in = seconds_to_audit(get_index("NMI"))[0]
    print(
        f"Audit of scikit-learn's NMI: {seconds:.0f} s (target 60 s), {seconds / built_in:.0f}× our NMI's time"
    )
    print(audit.verdict, *audit.notes, sep="\n")


if __name__ == "__main__":
    main()
