"""What a column's name says about its role."""

import re
from enum import IntEnum
from functools import lru_cache

_REMEMBERED = 4096


class Words:
    """A test for any of some words in a name, so that nCount_RNA holds "count" but country does not."""

    def __init__(self, patterns: str) -> None:
        self._pattern = re.compile(rf"\b(?:{'|'.join(patterns.split())})\b".replace("_", " ?"))
        # A name meets each list several times, in each data set of a study.
        self.within = lru_cache(_REMEMBERED)(self._within)
        self.are = lru_cache(_REMEMBERED)(self._are)

    def _within(self, name: str) -> bool:
        return bool(self._pattern.search(words(name)))

    def _are(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(words(name)))


@lru_cache(_REMEMBERED)
def words(name: str) -> str:
    """In lower case, with a space between them."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


# The names of the conventions.
ID = Words("(cell_|object_|item_|row_|record_|spot_)?(ids?|barcodes?) uuid index idx row_names? obs_names?")
ROW_NAMES = Words(r"column_1 unnamed_0(_\d+)? (index_)?level_0 null_dask_index")
TRUTH = Words("(ground_)?truth true gt gold(_standard)? actual planted")
_CLASSES = "reference ref cell_?(sub_)?types? annotations? class(es)? species target category expected"
CLASSES = Words(f"({_CLASSES.replace(' ', '|')})(_labels?)? labels? y")
ALGORITHM = Words(
    r"\w*k_means k_medoids leiden louvain h?dbscan optics ward spectral agglomerative gmm birch mean_shift "
    r"affinity linkage infomap res resolution modularity baseline k_\d+"
)
CLUSTERS = Words(r"\w*clust\w* pred\w* candidates? communit(y|ies) partitions? components? singletons?")
DATA_SET = Words("(data_sets?|benchmark|corpus)(_name|_id)?")
METHOD = Words("(method|algorithm|algo|model|tool)(_name)?")
SETTING = Words("settings? param(eter)?s? resolution res r k n_clusters eps")
_REPEAT = "(params_)?((random_)?seed|random_state|rng|restart|run|rep(licate|eat|etition)?|trial)(_id|_number|_value)?"
SEED = Words(f"{_REPEAT} s")
_SEEDED = Words(rf"{_REPEAT}_\d+")
COUNT = Words("n counts? count_(star|1) freq frequency len")
TOTAL = Words("(grand_)?totals? sum summe gesamt")
GROUPS = [
    Words(f"({words})s?(_id|_name|_no)?")
    for words in (
        "donor|patient|subject|individual|participant|animal|mouse",
        "sample|orig_ident|specimen|slide|library|recording|session|meeting|document|doc",
        "batch",
    )
]
"""Things that are sampled from a population, the largest unit first."""
EMBEDDINGS = [
    Words(kinds)
    for kinds in (r"\w*umap", "t_sne", "spatial", r"phate mds draw_graph embedding coord\w*", "pca? dim")
]
"""What numbered axes may be called, the best for a map first."""
IN_AN_IMAGE = Words("spatial (image)?row")
OLDER = Words("old before prev(ious)? baseline yesterday")
NEWER = Words("new after next latest today")

# These can only raise a question.
_LIKE_CLASSES = Words(rf"{_CLASSES} annotat\w+ manual known curated")
MEASUREMENT = Words(
    "counts? n_(features?|genes?|umis?|reads?|cells?) total percent pct fraction ratio age length weight "
    "height width size prob probability confidence score silhouette distance"
)
DESCRIPTION = Words(
    "sex gender condition phase tissue organ treatment genotype stim lane doublets? dbl qc "
    "text title name description comments? notes? url path date time timestamp"
)
_SIDE = re.compile(r"\b(\d|[abijlr]|left|right|[lr]table|source|target|from|to)\b")
_TRUE_AS_A_SETTING = re.compile(r"(?i)= ?true|(?<=[\W_])true[\W_]?[kn](?![a-z])")


class TruthName(IntEnum):
    """How plainly a name is that of a truth."""

    NO = 0
    HINT = 1
    """As manual_annotation is. It settles nothing."""
    USUAL = 2
    """As label and cell_type are."""
    PLAIN = 3
    """As truth and y_true are."""


@lru_cache(_REMEMBERED)
def as_truth(name: str) -> TruthName:
    if ALGORITHM.within(name) or has_seed(name) or "pred" in words(name):
        return TruthName.NO
    if TRUTH.are(name) or TRUTH.within(_TRUE_AS_A_SETTING.sub("", name)):
        return TruthName.PLAIN
    if CLASSES.are(name):
        return TruthName.USUAL
    return TruthName.HINT if _LIKE_CLASSES.within(name) else TruthName.NO


def has_seed(name: str) -> bool:
    return _SEEDED.within(name)


@lru_cache(_REMEMBERED)
def is_clustering(name: str) -> bool:
    return ALGORITHM.within(name) or CLUSTERS.within(name) or has_seed(name)


def is_named_as_labels(name: str) -> bool:
    return is_clustering(name) or as_truth(name) > TruthName.NO


def is_telling(name: str) -> bool:
    """Whether this text is far more likely a column's name than a label."""
    is_classes = CLASSES.are(name) and len(name) > 1
    return words(name) == "cluster" or ID.are(name) or TRUTH.are(name) or is_classes


def is_measured(name: str) -> bool:
    return MEASUREMENT.within(name) or COUNT.are(name)


def names_groups(name: str) -> bool:
    return any(words.are(name) for words in GROUPS)


@lru_cache(_REMEMBERED)
def without_numbers(name: str) -> str:
    """What the names of one sweep have in common."""
    return re.sub(r"[\W_]*\d+(?:p\d+)?(?:e-?\d+)?", "", name)


def are_sides(first: str, second: str) -> bool:
    """Whether they name the two ends of a pair, as id1 and id2, or left_record and right_record, do."""
    stem, other = (_SIDE.sub("", words(name)).strip() for name in (first, second))
    return stem == other and (ID.within(stem) or stem in ("", "record", "rec", "node", "item", "level"))


def age_order(name: str) -> int:
    """A key for sorting files or columns, which leaves them as they come unless a name says which is the old one."""
    return NEWER.within(name) - OLDER.within(name)
