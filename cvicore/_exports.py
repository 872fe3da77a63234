"""The public names."""

from cvicore._version import __version__
from cvicore.bias.adjusting import adjusted
from cvicore.bias.entropy import havrda_charvat_entropy, vi_beta
from cvicore.bias.simulation import SimulatedCurve, simulate_curve
from cvicore.bias.status import Bias, predict_bias
from cvicore.bias.theory import expected_curve
from cvicore.bias.truths import p_star
from cvicore.errors import InputError
from cvicore.estimation.consensus import estimate_consensus
from cvicore.estimation.estimators import (
    difference_from_pairs,
    difference_from_points,
    estimate_from_entities,
    estimate_from_pairs,
    estimate_from_points,
)
from cvicore.estimation.planning import plan_pairs, plan_points
from cvicore.estimation.results import Estimate
from cvicore.estimation.sampling import PairSample, sample_pairs
from cvicore.indices import INDICES
from cvicore.indices.counts import Counts
from cvicore.indices.own import define_index
from cvicore.indices.scoring import metric, score, score_each
from cvicore.reading.layout import Layout
from cvicore.reading.layout_needed import LayoutNeeded
from cvicore.reports.audit import Audit, audit
from cvicore.reports.change import Change
from cvicore.reports.entry import compare, diff, study
from cvicore.reports.report import Report
from cvicore.reports.study import Study

__all__ = [
    "INDICES",
    "Audit",
    "Bias",
    "Change",
    "Counts",
    "Estimate",
    "InputError",
    "Layout",
    "LayoutNeeded",
    "PairSample",
    "Report",
    "SimulatedCurve",
    "Study",
    "__version__",
    "adjusted",
    "audit",
    "compare",
    "define_index",
    "diff",
    "difference_from_pairs",
    "difference_from_points",
    "estimate_consensus",
    "estimate_from_entities",
    "estimate_from_pairs",
    "estimate_from_points",
    "expected_curve",
    "havrda_charvat_entropy",
    "metric",
    "p_star",
    "plan_pairs",
    "plan_points",
    "predict_bias",
    "sample_pairs",
    "score",
    "score_each",
    "simulate_curve",
    "study",
    "vi_beta",
]
