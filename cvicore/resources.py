"""Where the dashboard's scripts and examples are, in a checkout or an installed package."""

from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
DASHBOARD = _PACKAGE / "_dashboard" if (_PACKAGE / "_dashboard").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    path: Path
    purposes: tuple[str, ...] = ("compare", "study", "estimate")
    truths: tuple[str, ...] = ()
    """If they have to be named."""


EXAMPLES = {
    "digits": Example(
        "Digits",
        "1,797 handwritten digits in ten even classes, clustered twelve ways.",
        DASHBOARD / "examples" / "digits.csv",
    ),
    "skewed": Example(
        "Skewed",
        "All 183 threes and five of each other digit, clustered twelve ways.",
        DASHBOARD / "examples" / "digits_skewed.csv",
    ),
    "benchmark": Example(
        "12 data sets",
        "Five methods with k from 2 to 8, on iris, wine, breast cancer and nine sets of digits.",
        DASHBOARD / "examples" / "benchmark",
        ("study",),
    ),
    "map": Example(
        "Map",
        "1,797 handwritten digits, clustered five ways, with their places in a t-SNE plot. See the Map tab.",
        DASHBOARD / "examples" / "digits_map.csv",
    ),
    "overlapping": Example(
        "Overlapping",
        "600 generated documents, each about one or more of six topics, clustered four ways.",
        DASHBOARD / "examples" / "topics_overlapping.csv",
        ("compare", "study"),
    ),
    "soft": Example(
        "Soft",
        "The handwritten digits 3, 5, 8 and 9, clustered by a Gaussian mixture, fuzzy c-means and k-means.",
        DASHBOARD / "examples" / "digits_soft.csv",
    ),
    "annotators": Example(
        "Two truths",
        "1,797 handwritten digits, clustered five ways. Both truths are simulated, with a tenth of the labels redrawn.",
        DASHBOARD / "examples" / "digits_two_truths.csv",
        ("compare", "study"),
        ("simulated_a", "simulated_b"),
    ),
    "versions": Example(
        "Two versions",
        "k-means on handwritten digits, run again after the zeros were deleted and the sixes added.",
        DASHBOARD / "examples" / "versions",
        ("diff",),
    ),
    "seeds": Example(
        "Seeds",
        "k-means on 1,797 handwritten digits, with eight values of k and five seeds.",
        DASHBOARD / "examples" / "digits_seeds.csv",
    ),
}
