"""The sentences that say what a truth does to an index."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from cvicore.bias.entropy import flipping_shares, power_sum, vi_beta_status
from cvicore.bias.status import Bias, rand_status
from cvicore.bias.truths import concentration, is_skewed_form, p_star
from cvicore.formatting import listed, percent, told_apart
from cvicore.labels import Array
from cvicore.plots.panel import Lean

_p_star = cache(p_star)

SIDE = {Bias.NCinc: "below", Bias.NCdec: "above", Bias.NCneu: "exactly at"}
DOES = {
    Bias.NCinc: "rewards more clusters",
    Bias.NCdec: "rewards fewer clusters",
    Bias.NCneu: "does not care how many clusters there are",
}


def threshold_sentence(shares: Array) -> str:
    """For a truth with one class of any share, and the rest even."""
    status, p1, r = rand_status(shares), shares[0], len(shares)
    if r == 2 and status is Bias.NCdec:
        return (
            f"The two classes hold {percent(p1)} and {percent(1 - p1)}. With two classes, any imbalance "
            f"on either side of p* = 50% means that Rand {DOES[status]}."
        )
    return (
        f"The first class holds {percent(p1)}, {SIDE[status]} the threshold p* = "
        f"{_threshold(_p_star(r), p1, status)}, so Rand {DOES[status]}."
    )


def concentration_sentence(shares: Array) -> str:
    status = rand_status(shares)
    return (
        f"Two random objects share a class with chance q = {told_apart(concentration(shares), 0.5)[0]}, "
        f"{SIDE[status]} one half, so Rand {DOES[status]}."
    )


def rand_sentence(shares: Array) -> str:
    return threshold_sentence(shares) if is_skewed_form(shares) else concentration_sentence(shares)


def beta_sentence(shares: Array, beta: float) -> str:
    if beta == 2:
        return rand_sentence(shares)
    status, r = vi_beta_status(shares, beta), len(shares)
    if beta <= 1:
        return f"Up to β = 1, Shannon's entropy, there is no threshold: VI {DOES[status]} on every truth."
    verdict = (
        f"Your class shares, each to the power {beta:g}, sum to {told_apart(power_sum(shares, beta), 0.5)[0]}, "
        f"{SIDE[status]} one half, so VI {DOES[status]}."
    )
    if not is_skewed_form(shares):
        return verdict
    if not (flips := flipping_shares(r, beta)):
        return f"{verdict} With {r} classes it never flips."
    *lower, upper = (_threshold(each, shares[0], status) for each in flips)
    again = "".join(f", and again at {each}" for each in lower)
    return f"{verdict} With {r} classes it flips at p* = {upper}{again}."


def leans_sentence(leans: Iterable[tuple[str, Lean, bool]], first: int, last: int) -> str:
    """From each index's symbol, what it does, and whether that is only known in the limit."""
    groups = defaultdict(list)
    for symbol, lean, is_limit in leans:
        groups[lean, " in the limit of large N" if is_limit else ""].append(symbol)
    parts = [
        f"{listed(symbols, 6)} {lean.said_of(len(symbols))}{when}" for (lean, when), symbols in groups.items()
    ]
    return f"From {first:,} to {last:,} clusters on this truth, {'; '.join(parts)}."


def _threshold(share: float, p1: float, status: Bias) -> str:
    return f"{share:.3%}" if percent(share) == percent(p1) and status is not Bias.NCneu else percent(share)
