"""Which method and setting is best, over seeds, sweeps and many data sets."""

from cvicore.ui.result.page import judge_data
from cvicore.ui.shell import page

with page("study", "Which method is best, over seeds, settings and data sets?"):
    judge_data("study")
