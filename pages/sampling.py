"""The sampling paper's experiment: how the error of an estimate falls as the sample grows."""

import dataclasses

import numpy as np
import pandas as pd
import streamlit as st

from cvicore.arguments import Progress
from cvicore.contingency import Table
from cvicore.estimation.dissection import cut_squares
from cvicore.estimation.experiment import run_experiment
from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.from_points import LabelledPoints
from cvicore.formatting import listed, number
from cvicore.indices import INDICES
from cvicore.labels import Array
from cvicore.plots.estimation_lab import Experiment, bias_panel, error_limits, error_panel, squares_panel
from cvicore.resources import EXAMPLES
from cvicore.ui import url
from cvicore.ui.chart import chart, live_chart
from cvicore.ui.progress import shared
from cvicore.ui.scenes import Scene
from cvicore.ui.shell import page
from cvicore.ui.teaching.curve_data import download
from cvicore.ui.teaching.saved_view import offer_html
from cvicore.ui.teaching.simulation_controls import SEED
from cvicore.ui.text import paragraph

SIZE = url.Slider("log_t", "Answers in the sample, t", 1, 4, 2.5, 0.25, lambda power: f"{round(10**power):,}")
SIZES = np.array([round(10**power) for power in SIZE.resting_places])
DATA = {
    "1000": "Squares of a million points",
    "100": "Squares of 10,000 points",
    "10": "Squares of 100 points",
    "digits": "Real clusterings of 1,797 digits",
}


def digit_tables() -> dict[str, Array]:
    frame = pd.read_csv(EXAMPLES["digits"].path)
    runs = {"Ward": "ward_10", "k-means, k = 30": "kmeans_30", "k-means, k = 2": "kmeans_2"}
    return {name: pd.crosstab(frame["truth"], frame[column]).to_numpy() for name, column in runs.items()}


def scene(values: url.Values) -> Scene:
    at = SIZE.resting_places.index(values["log_t"])
    panels = [error_panel(titles[name], each, "squared", limits, SIZES[at]) for name, each in found.items()]
    first = next(iter(found.values()))
    typical = [
        f"{number(errors.squared[0, at] ** 0.5)} from {method.lower()}"
        for method, errors in first.items()
        if at < len(errors.sizes)
    ]
    if not typical:
        return Scene(
            panels, f"With {SIZES[at]:,} answers you could check everything, and get the exact score."
        )
    return Scene(
        panels,
        f"For “{next(iter(found))}”, {SIZES[at]:,} answers typically miss {index.symbol} by {listed(typical)}.",
    )


with page(
    "sampling",
    "Ten times the answers, a tenth of the squared error",
    "With no full truth, a score can be estimated from a sample. Ask whether random (**uniform**) pairs belong "
    "together, or favour pairs that the candidate joins (**stratified**), or label single **points**.",
):
    main, pictures = st.container(), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choices = {index.key: index.title for index in LabelledPoints.estimable(None)}
        index = INDICES[url.select("index", "Index", choices, "adjusted_rand")]
        data = url.select("data", "Data", DATA)
        replace = url.checkbox(
            "replace", "With replacement", True, "Whether a pair or point can be drawn twice."
        )
    with st.expander("Simulation settings"), st.container(horizontal=True):
        trials = url.number_input(url.Slider("trials", "Trials at each t", 5, 500, 50))
        seed = url.number_input(SEED)

    rng = np.random.default_rng(seed)
    squares = {} if data == "digits" else cut_squares(int(data), rng)
    grids = {name: pair.grid for name, pair in squares.items()} or digit_tables()
    titles = {
        name: f"{name}: {index.symbol} = {number(index.evaluate(Table.from_grid(grid)))}"
        for name, grid in grids.items()
    }
    settings = index.key, data, replace, trials, seed

    def experiments(progress: Progress) -> dict[str, Experiment]:
        done: dict[str, Experiment] = {}
        for name, grid in grids.items():
            done[name] = run_experiment(grid, index, SIZES, trials, replace, rng)
            progress(len(done) / len(grids))
        return done

    with main:
        found = shared(f"sampling {settings}", "Sampling…", experiments)
        limits = error_limits(list(found.values()))
        live_chart("errors", [SIZE], scene, public=settings)
    with pictures:
        rand = {name: number(INDICES["rand"].evaluate(Table.from_grid(grid))) for name, grid in grids.items()}
        drawn = [squares_panel(f"{name}: the clusterings", pair) for name, pair in squares.items()]
        captions = [f"Each piece is a cluster of points. Rand index: {rand[name]}." for name in squares]
        chart(
            "squares",
            [dataclasses.replace(panel, caption=text) for panel, text in zip(drawn, captions, strict=True)],
        )
        if index.consumes not in AnsweredPairs.summaries:
            paragraph(
                "Answers about pairs cannot estimate an information index, so only points are shown.", "quiet"
            )

    st.subheader("The error has two parts", anchor=False)
    paragraph(
        f"Bias is how far the mean of {trials} estimates lies from the exact score; variance is how much "
        "they scatter. Bands are 95% intervals for each mean. An undefined estimate counts as 0, as in "
        "the paper."
    )
    parts = [bias_panel(f"{name}: bias", each) for name, each in found.items()]
    parts += [error_panel(f"{name}: variance", each, "variance", limits) for name, each in found.items()]
    chart("parts", parts)
    table = pd.DataFrame(
        [
            (name, method, *row)
            for name, each in found.items()
            for method, errors in each.items()
            for row in zip(errors.sizes, *errors.squared, errors.bias[0], errors.variance[0], strict=True)
        ],
        columns=["data", "sample", "t", "mean_squared_error", "low", "high", "bias", "variance"],
    )
    with st.container(horizontal=True):
        download(lambda: table, "sampling")
        offer_html("errors")
