"""Pair-counting indices. The first 26 have the order and sources of Table 3 of Lei et al. (2017)."""

from functools import partial
from math import inf

import numpy as np

from cvicore.contingency import Number, PairCounts
from cvicore.indices.base import Family, Index, ratio, root


def _agree(k: PairCounts) -> Number:
    return k.k11 + k.k00


def _disagree(k: PairCounts) -> Number:
    return k.k10 + k.k01


def _determinant(k: PairCounts) -> Number:
    return k.k11 * k.k00 - k.k10 * k.k01


def _together(k: PairCounts) -> Number:
    return (k.k11 + k.k10) * (k.k11 + k.k01)


def _margins(k: PairCounts) -> Number:
    return _together(k) * (k.k00 + k.k10) * (k.k00 + k.k01)


def _recall(k: PairCounts) -> Number:
    return ratio(k.k11, k.k11 + k.k10)


def _precision(k: PairCounts) -> Number:
    return ratio(k.k11, k.k11 + k.k01)


def _correlation(k: PairCounts) -> Number:
    return ratio(_determinant(k), root(_margins(k)))


def adjusted_rand(k: PairCounts, joined: Number = None) -> Number:
    """`joined` is the share of pairs that a random candidate joins. A shuffled one joins as many as this one."""
    if joined is not None:
        return 1 - ratio(_disagree(k), (k.k11 + k.k10) * (1 - joined) + (k.k01 + k.k00) * joined)
    return ratio(2 * _determinant(k), (k.k11 + k.k10) * (k.k10 + k.k00) + (k.k11 + k.k01) * (k.k01 + k.k00))


def _sokal_sneath_1(k: PairCounts) -> Number:
    return (_recall(k) + _precision(k) + ratio(k.k00, k.k10 + k.k00) + ratio(k.k00, k.k01 + k.k00)) / 4


_DETERMINANT = r"k_{11}k_{00}-k_{10}k_{01}"
_TOGETHER = r"(k_{11}+k_{10})(k_{11}+k_{01})"
_MARGINS = _TOGETHER + r"(k_{00}+k_{10})(k_{00}+k_{01})"
_BOTH_WAYS = r"\frac{k_{11}}{k_{11}+k_{10}}+\frac{k_{11}}{k_{11}+k_{01}}"

_index = partial(Index, family=Family.PAIR_COUNTING, consumes=PairCounts)

TABLE_3 = (
    _index(
        "rand",
        "RI",
        "Rand index",
        formula=lambda k: ratio(_agree(k), k.total),
        latex=r"\frac{k_{11}+k_{00}}{M}",
        citation="Rand (1971)",
        advice="The share of pairs judged rightly; compare only candidates with like numbers of clusters.",
    ),
    _index(
        "adjusted_rand",
        "ARI",
        "Adjusted Rand index",
        formula=adjusted_rand,
        latex=r"\frac{2(k_{11}k_{00}-k_{10}k_{01})}"
        r"{(k_{11}+k_{10})(k_{10}+k_{00})+(k_{11}+k_{01})(k_{01}+k_{00})}",
        citation="Hubert and Arabie (1985)",
        advice="The first choice when the true classes are large and of similar size.",
        bounds=(-0.5, 1),
        subtracts_chance=True,
    ),
    _index(
        "mirkin",
        "Mirkin",
        "Mirkin distance",
        formula=lambda k: 2 * _disagree(k),
        latex=r"2(k_{10}+k_{01})",
        citation="Mirkin (1996)",
        advice="Use it when you need a true distance; it ranks candidates as the Rand index does.",
        bounds=(0, inf),
        unit=None,
        best=0,
        larger_is_better=False,
    ),
    _index(
        "jaccard",
        "JI",
        "Jaccard index",
        formula=lambda k: ratio(k.k11, k.k11 + _disagree(k)),
        latex=r"\frac{k_{11}}{k_{11}+k_{10}+k_{01}}",
        citation="Jaccard (1908)",
        advice="Use it when pairs that are rightly apart are too easy to deserve credit.",
    ),
    _index(
        "hubert",
        "H",
        "Hubert index",
        formula=lambda k: ratio(_agree(k) - _disagree(k), k.total),
        latex=r"\frac{(k_{11}+k_{00})-(k_{10}+k_{01})}{M}",
        citation="Hubert (1977)",
        advice="The Rand index stretched to run from −1 to 1; use it to match earlier work.",
        bounds=(-1, 1),
        unit=2,
    ),
    _index(
        "wallace_1",
        "W1",
        "Pair recall",
        formula=_recall,
        latex=r"\frac{k_{11}}{k_{11}+k_{10}}",
        citation="Wallace (1983)",
        advice="Use it to see whether classes were split; one big cluster scores perfectly.",
    ),
    _index(
        "wallace_2",
        "W2",
        "Pair precision",
        formula=_precision,
        latex=r"\frac{k_{11}}{k_{11}+k_{01}}",
        citation="Wallace (1983)",
        advice="Use it when a wrong merge costs more than a wrong split, as in removing duplicates.",
    ),
    _index(
        "fowlkes_mallows",
        "FM",
        "Fowlkes–Mallows index",
        formula=lambda k: ratio(k.k11, root(_together(k)), undefined=0),
        latex=r"\frac{k_{11}}{\sqrt{" + _TOGETHER + "}}",
        citation="Fowlkes and Mallows (1983)",
        advice="Balances pair precision and recall; use it at a fixed number of clusters.",
    ),
    _index(
        "minkowski",
        "MK",
        "Minkowski score",
        formula=lambda k: root(ratio(_disagree(k), k.k11 + k.k10)),
        latex=r"\sqrt{\frac{k_{10}+k_{01}}{k_{11}+k_{10}}}",
        citation="Jiang, Tang and Zhang (2004)",
        advice="Errors relative to the truth's own pairs; it ranks candidates as the Rand index does.",
        bounds=(0, inf),
        unit=None,
        best=0,
        larger_is_better=False,
    ),
    _index(
        "hubert_gamma",
        "Γ",
        "Hubert's gamma",
        formula=_correlation,
        latex=r"\frac{" + _DETERMINANT + r"}{\sqrt{" + _MARGINS + "}}",
        citation="Jain and Dubes (1988)",
        advice="The correlation between the two verdicts on a pair; a sound alternative to ARI.",
        bounds=(-1, 1),
    ),
    _index(
        "yule",
        "Y",
        "Yule index",
        formula=lambda k: ratio(_determinant(k), k.k11 * k.k10 + k.k01 * k.k00),
        latex=r"\frac{" + _DETERMINANT + "}{k_{11}k_{10}+k_{01}k_{00}}",
        citation="Sneath and Sokal (1973)",
        advice="Use it only to reproduce the bias paper's table.",
        bounds=(-inf, inf),
        unit=None,
        best=None,
        is_as_printed=True,
        caveat="As Lei et al. print it. It is unbounded and is not Yule's Q, which is Goodman–Kruskal.",
    ),
    _index(
        "dice",
        "Dice",
        "Dice index, or pair F1",
        formula=lambda k: ratio(2 * k.k11, 2 * k.k11 + _disagree(k)),
        latex=r"\frac{2k_{11}}{2k_{11}+k_{10}+k_{01}}",
        citation="Dice (1945)",
        advice="The F1 score of pairs, usual in record linkage; it ranks candidates as Jaccard does.",
    ),
    _index(
        "kulczynski",
        "K",
        "Kulczynski index",
        formula=lambda k: (_recall(k) + _precision(k)) / 2,
        latex=r"\frac12\left(" + _BOTH_WAYS + r"\right)",
        citation="Kulczyński (1928)",
        advice="The mean of pair precision and recall; use it when either alone deserves half marks.",
        caveat="Lei et al. misprint the first denominator; this is the corrected formula.",
    ),
    _index(
        "mcconnaughey",
        "MC",
        "McConnaughey index",
        formula=lambda k: ratio(k.k11 * k.k11 - k.k10 * k.k01, _together(k)),
        latex=r"\frac{k_{11}^2-k_{10}k_{01}}{" + _TOGETHER + "}",
        citation="McConnaughey (1964)",
        advice="Kulczynski stretched to run from −1 to 1; use it to match earlier work.",
        bounds=(-1, 1),
        unit=2,
    ),
    _index(
        "peirce",
        "PE",
        "Peirce index",
        formula=lambda k: ratio(_determinant(k), (k.k11 + k.k01) * (k.k10 + k.k00)),
        latex=r"\frac{" + _DETERMINANT + "}{(k_{11}+k_{01})(k_{10}+k_{00})}",
        citation="Peirce (1884)",
        advice="Use it to ask how much likelier a pair is to be a true one when the candidate joins it.",
        bounds=(-1, 1),
    ),
    _index(
        "sokal_sneath_1",
        "SS1",
        "Sokal–Sneath 1",
        formula=_sokal_sneath_1,
        latex=r"\frac14\left("
        + _BOTH_WAYS
        + r"+\frac{k_{00}}{k_{10}+k_{00}}+\frac{k_{00}}{k_{01}+k_{00}}\right)",
        citation="Sokal and Sneath (1963)",
        advice="Use it to weigh joined and separated pairs equally; chance scores one half.",
    ),
    _index(
        "baulieu_1",
        "B1",
        "Baulieu 1",
        formula=lambda k: ratio(k.total * _agree(k) + (k.k10 - k.k01) ** 2, k.total**2),
        latex=r"\frac{M^2-M(k_{10}+k_{01})+(k_{10}-k_{01})^2}{M^2}",
        citation="Baulieu (1989)",
        advice="Forgives errors that all go one way, so avoid it for choosing the number of clusters.",
    ),
    _index(
        "russel_rao",
        "RR",
        "Russel–Rao index",
        formula=lambda k: ratio(k.k11, k.total),
        latex=r"\frac{k_{11}}{M}",
        citation="Russell and Rao (1940)",
        advice="The share of all pairs rightly joined; a building block, as one big cluster always wins it.",
        best=None,
    ),
    _index(
        "fager_mcgowan",
        "FMG",
        "Fager–McGowan index",
        formula=lambda k: ratio(k.k11, root(_together(k))) - ratio(1, 2 * root(k.k11 + k.k10)),
        latex=r"\frac{k_{11}}{\sqrt{" + _TOGETHER + r"}}-\frac{1}{2\sqrt{k_{11}+k_{10}}}",
        citation="Fager and McGowan (1963)",
        advice="Fowlkes–Mallows with a penalty for few true pairs; it differs only on very small data.",
        bounds=(-0.5, 1),
        best=None,
    ),
    _index(
        "pearson",
        "P",
        "Pearson index",
        formula=lambda k: ratio(_determinant(k), _margins(k)),
        latex=r"\frac{" + _DETERMINANT + "}{" + _MARGINS + "}",
        citation="Lei et al. (2017)",
        advice="Use it only to reproduce the bias paper's table; it shrinks as the data grow.",
        bounds=(-0.5, 0.5),
        unit=None,
        best=None,
        is_as_printed=True,
        caveat="As Lei et al. print it, with no square root. With one it is Hubert's gamma.",
    ),
    _index(
        "baulieu_2",
        "B2",
        "Baulieu 2",
        formula=lambda k: ratio(_determinant(k), k.total**2),
        latex=r"\frac{" + _DETERMINANT + "}{M^2}",
        citation="Baulieu (1989)",
        advice="The covariance of the two verdicts on a pair; compare it only within one truth.",
        bounds=(-0.25, 0.25),
        unit=None,
        best=None,
    ),
    _index(
        "sokal_sneath_2",
        "SS2",
        "Sokal–Sneath 2",
        formula=lambda k: ratio(k.k11, k.k11 + 2 * _disagree(k)),
        latex=r"\frac{k_{11}}{k_{11}+2(k_{10}+k_{01})}",
        citation="Sokal and Sneath (1963)",
        advice="Jaccard with errors counted twice; use it to spread out very good candidates.",
    ),
    _index(
        "sokal_sneath_3",
        "SS3",
        "Sokal–Sneath 3",
        formula=lambda k: ratio(k.k11 * k.k00, root(_margins(k))),
        latex=r"\frac{k_{11}k_{00}}{\sqrt{" + _MARGINS + "}}",
        citation="Sokal and Sneath (1963); Ochiai (1957)",
        advice="Use it when a candidate must do well on both joined and separated pairs.",
    ),
    _index(
        "gower_legendre",
        "GL",
        "Gower–Legendre index",
        formula=lambda k: ratio(2 * _agree(k), 2 * _agree(k) + _disagree(k)),
        latex=r"\frac{k_{11}+k_{00}}{k_{11}+\frac12(k_{10}+k_{01})+k_{00}}",
        citation="Gower and Legendre (1986)",
        advice="The Rand index with errors counted half; use it to match earlier work.",
    ),
    _index(
        "rogers_tanimoto",
        "RT",
        "Rogers–Tanimoto index",
        formula=lambda k: ratio(_agree(k), _agree(k) + 2 * _disagree(k)),
        latex=r"\frac{k_{11}+k_{00}}{k_{11}+2(k_{10}+k_{01})+k_{00}}",
        citation="Rogers and Tanimoto (1960)",
        advice="The Rand index with errors counted twice; use it to match earlier work.",
    ),
    _index(
        "goodman_kruskal",
        "GK",
        "Goodman–Kruskal index",
        formula=lambda k: ratio(_determinant(k), k.k11 * k.k00 + k.k10 * k.k01),
        latex=r"\frac{" + _DETERMINANT + "}{k_{11}k_{00}+k_{10}k_{01}}",
        citation="Goodman and Kruskal (1954); Yule (1900)",
        advice="Yule's Q; use it to detect any association, as merely splitting classes scores perfectly.",
        bounds=(-1, 1),
    ),
)

# The paper's set is closed. Any other pair index goes here.
INDICES = (
    *TABLE_3,
    _index(
        "correlation_distance",
        "CD",
        "Correlation distance",
        formula=lambda k: np.arccos(np.clip(_correlation(k), -1, 1)) / np.pi,
        latex=r"\frac1\pi\arccos\frac{" + _DETERMINANT + r"}{\sqrt{" + _MARGINS + "}}",
        citation="Gösgens, Tikhonov and Prokhorenkova (2021)",
        advice="Use it when you need a true distance with no bias; chance scores about one half.",
        best=0,
        larger_is_better=False,
    ),
    _index(
        "adapted_rand_error",
        "ARE",
        "Adapted Rand error",
        formula=lambda k: ratio(_disagree(k), 2 * k.k11 + _disagree(k)),
        latex=r"\frac{k_{10}+k_{01}}{2k_{11}+k_{10}+k_{01}}",
        citation="Arganda-Carreras et al. (2015)",
        advice="One minus Dice. Use it to match work on image segmentation, with the truth's background ignored.",
        best=0,
        larger_is_better=False,
    ),
)
