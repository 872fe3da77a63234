"""Write docs/indices.md from the registry, and its properties: python -m docs.make_indices."""

from pathlib import Path

from cvicore.bias.profile import Behaviour, profiles
from cvicore.bias.properties import counterexamples
from cvicore.indices import INDICES, PARTITION_INDICES
from cvicore.reports.property_words import HEADINGS, HOW_SEARCHED, PROPERTIES, verdicts
from cvicore.ui.teaching.index_text import FURTHER_NOTATION, HOW_JUDGED, NOTATION, index_entry

PAGE = Path(__file__).with_name("indices.md")

_INTRODUCTION = f"""<!-- Written by `python -m docs.make_indices`. Edit the registry or that script. -->
# The indices

There are {len(PARTITION_INDICES)} for partitions, and [more](#overlapping-and-soft) for overlapping and soft
clusterings.
Name an index by its key or its symbol, in any letter case: `cvicore.score(truth, candidate, ["ARI", "purity"])`.
`precision`, `recall` and `f1` stand for the pair indices `wallace_2`, `wallace_1` and `dice`.
The dashboard's index atlas draws each one's curve, and [the theory page](theory.md) derives them.

## Notation

{NOTATION}

## Degenerate partitions

One big cluster, or all singletons, can make a formula divide by zero. The first rule that fits applies.

1. Identical partitions get the index's best value, if it has one.
2. An index that scikit-learn has takes scikit-learn's value, so Fowlkes–Mallows is 0 when $k_{{11}} = 0$. The
   exception is AMI-min against all singletons, a true 0/0, where scikit-learn returns rounding noise.
3. Anything else is NaN for 0/0 and infinite for x/0. NaN is shown as "undefined" and never wins.

## Bias

NC stands for the number of clusters, and GT for the ground truth.
NCinc means that random candidates score better with more clusters, NCdec with fewer, and NCneu neither.
{HOW_JUDGED}
"""

_PROPERTIES = "\n\n".join(
    [
        "## Properties",
        "\n".join(f"- **{each.title}.** {each.meaning}" for each in PROPERTIES.values()),
        f"{HOW_SEARCHED} “Fails at 4” gives the objects in the smallest counterexample, which the atlas opens at "
        "`/indices?view=properties`. "
        "[Choosing an index](choosing.md#properties) compares the table with published results.",
    ]
)


def _property_table(found: dict[str, Behaviour]) -> str:
    rows = [["Index", *HEADINGS], ["---"] * (1 + len(HEADINGS))]
    for key, index in PARTITION_INDICES.items():
        cells = verdicts(index, counterexamples(index), found[key])
        rows.append(
            [index.symbol, *(" or ".join(each.short or each.text for each in cell) for cell in cells)]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def text() -> str:
    found = profiles(list(PARTITION_INDICES.values()))
    parts = [_INTRODUCTION.strip()]
    parts += [_PROPERTIES, _property_table(found)]
    for family in dict.fromkeys(index.family for index in PARTITION_INDICES.values()):
        parts += [
            f"## {family}",
            *(
                index_entry(index, found[index.key])
                for index in PARTITION_INDICES.values()
                if index.family is family
            ),
        ]
    parts += ["## Overlapping and soft", f"See [the guide](memberships.md). {FURTHER_NOTATION}"]
    parts += [index_entry(index) for index in INDICES.values() if "partitions" not in index.kinds]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
