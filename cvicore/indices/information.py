"""Indices built from Shannon entropies, in nats."""

from collections.abc import Callable
from functools import partial
from math import inf

import numpy as np

from cvicore.contingency import Number, Table
from cvicore.indices.base import Family, Index, ratio
from cvicore.indices.entropies import Entropies
from cvicore.indices.reduced_information import reduced_mutual_information

Mean = Callable[[Number, Number], Number]

_VINH = "Vinh, Epps and Bailey (2010)"
_V_MEASURE = "Rosenberg and Hirschberg (2007)"

_index = partial(Index, family=Family.INFORMATION, consumes=Entropies)


def arithmetic_mean(first: Number, second: Number) -> Number:
    return (first + second) / 2


def normalized(h: Entropies, mean: Mean) -> Number:
    return ratio(h.mutual, mean(h.truth, h.candidate), undefined=0)


def _adjusted(h: Entropies, mean: Mean) -> Number:
    expected = h.expected_mutual()
    value = ratio(h.mutual - expected, mean(h.truth, h.candidate) - expected)
    return np.where((h.truth == 0) | (h.candidate == 0), 0.0, value)


def _variants(
    suffix: str, mean: Mean, mean_latex: str, normalized_use: str, adjusted_use: str
) -> list[Index]:
    """NMI and AMI with one way of averaging the two entropies."""
    tail, words = (f"_{suffix}", f", {suffix}") if suffix else ("", "")
    symbol_tail = tail.replace("_", "-")
    return [
        _index(
            f"normalized_mutual_info{tail}",
            f"NMI{symbol_tail}",
            f"Normalised mutual information{words}",
            formula=partial(normalized, mean=mean),
            latex=r"\frac{I}{" + mean_latex + "}",
            citation=_VINH,
            advice=normalized_use,
        ),
        _index(
            f"adjusted_mutual_info{tail}",
            f"AMI{symbol_tail}",
            f"Adjusted mutual information{words}",
            formula=partial(_adjusted, mean=mean),
            latex=r"\frac{I-E[I]}{" + mean_latex + "-E[I]}",
            citation=_VINH,
            advice=adjusted_use,
            bounds=(-inf, 1),
            subtracts_chance=True,
        ),
    ]


INDICES = (
    _index(
        "mutual_info",
        "MI",
        "Mutual information",
        formula=lambda h: h.mutual,
        latex=r"I=\sum_{ij}\frac{n_{ij}}{N}\ln\frac{N\,n_{ij}}{a_i b_j}",
        citation=_VINH,
        advice="How much the candidate tells about the truth; splitting a cluster never lowers it.",
        bounds=(0, inf),
        unit=None,
        best=None,
    ),
    *_variants(
        "",
        arithmetic_mean,
        r"\frac12(H_U+H_V)",
        "Widely reported, also as the V-measure, and safe when there are many objects in each cluster.",
        "The first choice when the true classes are unequal and some are small.",
    ),
    *_variants(
        "min",
        np.minimum,
        r"\min(H_U,H_V)",
        "Use it to ask whether one partition is nested in the other.",
        "Use it to ask about nesting when clusters are small enough for chance to matter.",
    ),
    *_variants(
        "geometric",
        lambda first, second: np.sqrt(first * second),
        r"\sqrt{H_U H_V}",
        "Use it to match work on cluster ensembles, which often reports this form.",
        "The form to use beside geometric NMI when clusters are small.",
    ),
    *_variants(
        "max",
        np.maximum,
        r"\max(H_U,H_V)",
        "The strictest NMI; use it when one minus the score must be a true distance.",
        "The strictest AMI; use it to penalise too many and too few clusters most.",
    ),
    _index(
        "variation_of_information",
        "VI",
        "Variation of information",
        formula=lambda h: h.truth + h.candidate - 2 * h.mutual,
        latex=r"H_U+H_V-2I",
        citation="Meilă (2007)",
        advice="Use it when you need a true distance; among weak candidates it favours few clusters.",
        bounds=(0, inf),
        unit=None,
        best=0,
        larger_is_better=False,
    ),
    _index(
        "vi_split",
        "VI-split",
        "Variation of information from splits",
        formula=lambda h: h.candidate - h.mutual,
        latex=r"H_V-I",
        citation="Meilă (2007)",
        advice="The half of VI that comes from splitting classes, or over-segmentation; read it beside VI-merge.",
        bounds=(0, inf),
        unit=None,
        best=0,
        larger_is_better=False,
    ),
    _index(
        "vi_merge",
        "VI-merge",
        "Variation of information from merges",
        formula=lambda h: h.truth - h.mutual,
        latex=r"H_U-I",
        citation="Meilă (2007)",
        advice="The half of VI that comes from merging classes, or under-segmentation; read it beside VI-split.",
        bounds=(0, inf),
        unit=None,
        best=0,
        larger_is_better=False,
    ),
    _index(
        "homogeneity",
        "Homogeneity",
        "Homogeneity",
        formula=lambda h: ratio(h.mutual, h.truth, undefined=1),
        latex=r"\frac{I}{H_U}",
        citation=_V_MEASURE,
        advice="Use it to see whether clusters mix classes; read it beside completeness.",
    ),
    _index(
        "completeness",
        "Completeness",
        "Completeness",
        formula=lambda h: ratio(h.mutual, h.candidate, undefined=1),
        latex=r"\frac{I}{H_V}",
        citation=_V_MEASURE,
        advice="Use it to see whether classes are split; read it beside homogeneity.",
    ),
    _index(
        "reduced_mutual_info",
        "RMI",
        "Reduced mutual information",
        formula=reduced_mutual_information,
        consumes=Table,
        latex=r"\frac{L(U)-L(U\mid V)}{L(U)-L(U\mid U)},\ L(U\mid V)=\min_\alpha\sum_j\ln"
        r"\frac{(r\alpha)^{\overline{b_j}}}{\prod_i\alpha^{\overline{n_{ij}}}}",
        citation="Jerdee, Kirkley and Newman (2023, 2024)",
        advice="Use it in place of NMI when candidates have many small clusters; it forgives splitting a class.",
        caveat="L is the length of a code for the truth, given the candidate, the truth itself or nothing. A bar "
        "marks a rising factorial, and α runs from 0.0001 to 10,000. That floor makes wrong merges nearly free "
        "once the truth has over 10,000 classes. A truth of one class, or of singletons, gives 0 unless the candidate "
        "equals it.",
        bounds=(-inf, 1),
    ),
)
