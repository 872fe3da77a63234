"""The sampling paper's experiment: how the error of an estimate falls as the sample grows."""

import dataclasses
from functools import partial

import pandas as pd
import streamlit as st

from cvicore.contingency import Table
from cvicore.estimation.from_pairs import AnsweredPairs
from cvicore.estimation.from_points import LabelledPoints
from cvicore.formatting import number
from cvicore.indices import INDICES
from cvicore.plots.estimation_lab import bias_panel, error_limits, error_panel, squares_panel
from cvicore.ui import url
from cvicore.ui.chart import chart, live_chart
from cvicore.ui.progress import shared
from cvicore.ui.shell import page
from cvicore.ui.teaching.curve_data import download
from cvicore.ui.teaching.sampling_lab import HEADING, SIZE, TRIALS, Lab
from cvicore.ui.teaching.simulation_controls import SEED
from cvicore.ui.text import paragraph

DATA = {
    "1000": "Squares of a million points",
    "100": "Squares of 10,000 points",
    "10": "Squares of 100 points",
    "digits": "Real clusterings of 1,797 digits",
}


with page("sampling", *HEADING):
    main, pictures = st.container(), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choices = {index.key: index.title for index in LabelledPoints.estimable(None)}
        index = INDICES[url.select("index", "Index", choices, "adjusted_rand")]
        data = url.select("data", "Data", DATA)
        replace = url.checkbox(
            "replace", "With replacement", True, "Whether a pair or point can be drawn twice."
        )
    with st.expander("Simulation settings"), st.container(horizontal=True):
        trials = url.number_input(url.Slider("trials", "Trials at each t", 5, 500, TRIALS))
        seed = url.number_input(SEED)

    lab, settings = Lab(index, data, seed), (index.key, data, replace, trials, seed)
    squares, grids = lab.squares, lab.grids
    with main:
        found = shared(f"sampling {settings}", "Sampling…", partial(lab.run, trials, replace))
        limits = error_limits(list(found.values()))
        live_chart("errors", [SIZE], partial(lab.scene, found), public=settings)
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
    about_parts = (
        f"Bias is how far the mean of {trials} estimates lies from the exact score; variance is how much "
        "they scatter. Bands are 95% intervals for each mean. An undefined estimate counts as 0, as in "
        "the paper."
    )
    paragraph(about_parts)
    parts = [bias_panel(f"{name}: bias", each) for name, each in found.items()]
    parts += [error_panel(f"{name}: variance", each, "variance", limits) for name, each in found.items()]
    chart("parts", parts, context=about_parts)
    table = pd.DataFrame(
        [
            (name, method, *row)
            for name, each in found.items()
            for method, errors in each.items()
            for row in zip(errors.sizes, *errors.squared, errors.bias[0], errors.variance[0], strict=True)
        ],
        columns=["data", "sample", "t", "mean_squared_error", "low", "high", "bias", "variance"],
    )
    download(lambda: table, "sampling")
