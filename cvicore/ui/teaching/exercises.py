"""Exercises in changing an index's formula. The audit marks them."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from cvicore.bias.status import Bias
from cvicore.evaluation.usual_indices import ARI
from cvicore.reports.audit import Audit
from cvicore.ui.text import paragraph


class Exercise(NamedTuple):
    task: str
    start: str
    hint: str
    is_met: Callable[[Audit], bool]


def _never_flips(audit: Audit) -> bool:
    return not audit.ground_truth_bias and not any(column.flips for column in audit.numbers.sides)


EXERCISES = {
    "1": Exercise(
        "Change Rand so that it never flips",
        "(k11 + k00) / (k11 + k10 + k01 + k00)",
        "With more clusters, one of the two counts on top grows and the other shrinks. Can you do without one?",
        _never_flips,
    ),
    "2": Exercise(
        "Make precision symmetric",
        "k11 / (k11 + k01)",
        "When the truth and the candidate trade places, so do k10 and k01.",
        lambda audit: audit.properties["symmetry"],
    ),
    "3": Exercise(
        "Take away all preference",
        "k11 / sqrt((k11 + k10) * (k11 + k01))",
        "By chance alone, k11 would be (k11 + k10) * (k11 + k01) / M. Give no credit for that.",
        lambda audit: _never_flips(audit) and audit.numbers.behaviour.always is Bias.NCneu,
    ),
}


def exercise_buttons() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Exercises:**", width="content")
        for number, exercise in EXERCISES.items():
            settings = {"exercise": number, "index": exercise.start}
            st.button(exercise.task, on_click=st.query_params.update, args=(settings,))


def mark_exercise(audit: Audit) -> None:
    exercise = EXERCISES.get(st.query_params.get("exercise", ""))
    if exercise is None:
        return
    real_runs = audit.numbers.real_runs
    agreement = real_runs.correlations[ARI] if real_runs else None
    if not exercise.is_met(audit):
        paragraph(f"{exercise.task}: not yet. Hint: {exercise.hint}", "info")
    elif agreement is None or agreement <= 0:  # Or a constant would solve them all.
        paragraph(f"{exercise.task}: almost. It must also score good clusterings above poor ones.", "info")
    else:
        paragraph(f"✓ {exercise.task}: solved.", "info")
