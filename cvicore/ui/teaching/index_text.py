"""An index described in Markdown, for the atlas and for docs/indices.md alike."""

from cvicore.bias.profile import GT1_CLASSES, GT2_CLASSES, GT2_FIRST_SHARES, Behaviour
from cvicore.bias.simulation import TRIALS, N
from cvicore.bias.theory import has_closed_form
from cvicore.formatting import listed, percent
from cvicore.indices import Index

NOTATION = r"""| Symbol | Meaning |
|---|---|
| $N$, $M$ | The number of objects, and of pairs of them |
| $U$, $r$, $a_i$ | The truth, its number of classes, and their sizes |
| $V$, $c$, $b_j$ | The candidate, its number of clusters, and their sizes |
| $n_{ij}$ | The objects in both class $i$ and cluster $j$ |
| $k_{11}$, $k_{00}$ | Pairs together in both partitions, and in neither |
| $k_{10}$, $k_{01}$ | Pairs together in the truth only, and in the candidate only |
| $H_U$, $H_V$, $I$ | Shannon entropies and mutual information, in nats |
| $E[I]$ | The mean of $I$ when the candidate's labels are shuffled |
| $\sigma$ | A one-to-one matching of classes to clusters |"""

FURTHER_NOTATION = (
    "A pair shares $u$ classes and $v$ clusters. $F_{ij}$ is the F1 of class $i$ and cluster $j$, and a bar marks a "
    "mean. Each class or cluster has an entropy, and $H_{U|V}$ sums what its best match leaves of that. $v_{ik}$ is "
    "the share of object $i$ in cluster $k$."
)

HOW_JUDGED = (
    f"Bias is judged on random candidates of {N:,} objects, with 2 to 3r clusters. An index has **GT1 bias** "
    f"if its preference differs among truths of {listed([str(r) for r in GT1_CLASSES])} equal classes, and "
    f"**GT2 bias** if it changes as the first of {GT2_CLASSES} classes grows from "
    f"{percent(GT2_FIRST_SHARES[0])} to {percent(GT2_FIRST_SHARES[-1])}. A simulated verdict rests on "
    f"{TRIALS} trials at each number of clusters. It counts a move that stands clear of their noise, "
    "however small."
)


def index_entry(index: Index, profile: Behaviour | None = None) -> str:
    low, high = (f"{bound:g}".replace("inf", "∞").replace("-", "−") for bound in index.bounds)
    direction = "larger" if index.larger_is_better else "smaller"
    facts = f"- From {low} to {high}; {direction} is better. {index.citation}. Key: `{index.key}`."
    if profile:
        facts += f"\n- {profile.summary}, by {'closed form' if has_closed_form(index) else 'simulation'}."
    return "\n\n".join(
        [
            f"### {index.title}",
            f"{index.advice} {index.caveat}".strip(),
            f"$$\n{index.latex}\n$$",
            facts,
        ]
    )
