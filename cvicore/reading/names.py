"""What a column's name says about its role."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from cvicore.errors import InputError
from cvicore.formatting import quoted

_REMEMBERED = 4096
_HASH = r"(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}(?:-[\da-f]{4,})*"
_TIME = r"20\d\d-?\d\d-?\d\d[T_ -]?\d\d(?:[-:._]?\d\d){1,2}"
STAMP = rf"(?<=[\W_])(?:{_TIME}|{_HASH})(?![^\W_])"
"""As trackers of experiments name a run."""


class Words:
    """A test for any of some words in a name, so that nCount_RNA holds "count" but country does not."""

    def __init__(self, patterns: str) -> None:
        self._pattern = re.compile(rf"\b(?:{'|'.join(patterns.split())})\b".replace("_", " ?"))
        # A name meets each list several times, in each data set of a study.
        self.within = lru_cache(_REMEMBERED)(self._within)
        self.are = lru_cache(_REMEMBERED)(self._are)

    def _within(self, name: str) -> bool:
        return bool(self._pattern.search(words(name)))

    def outside(self, name: str) -> str:
        """The name's other words."""
        return self._pattern.sub("", words(name)).strip()

    def _are(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(words(name)))


@lru_cache(_REMEMBERED)
def words(name: str) -> str:
    """In lower case, with a space between them."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


ID = Words("(cell_|object_|item_|row_|record_|spot_)?(ids?|barcodes?) uuid index idx row_names? obs_names?")
ROW_NAMES = Words(r"column_1 unnamed_0(_\d+)? (index_)?level_0 null_dask_index")
DATA_SET = Words("(data_sets?|benchmark|corpus)(_name|_id)?")
METHOD = Words("(method|algorithm|algo|model|tool)(_name)?")
SETTING = Words("settings? param(eter)?s? resolution res r k n_clusters eps")
_REPEAT = "(params_)?((random_)?seed|random_state|rng|restart|run|rep(licate|eat|etition)?|trial)(_id|_number|_value)?"
RUN = Words(f"{_REPEAT} s")
_SIDE = re.compile(r"\b(\d|[abijlr]|left|right|[lr]table|source|target|from|to)\b")
_SEEDED = Words(rf"{_REPEAT}_\d+")
COUNT = Words("n counts? count_(star|1) freq frequency len")
TOTAL = Words("(grand_)?totals? sum summe gesamt")
TRUTH = Words("(ground_)?truth true gt gold(_standard)? actual planted_(community|partition)")
_TRUE_AS_A_SETTING = re.compile(r"(?i)= ?true|(?<=[\W_])true[\W_]?[kn](?![a-z])")
LIKELY_TRUTH = Words(
    "reference ref cell_?(sub_)?types? annotations? class(es)? species target category expected manual known"
)
LABELS = Words("labels? curated")
MAYBE_TRUTH = Words("labels? y type")
CLUSTERING = Words(
    r"\w*clust\w* \w*k_means k_medoids leiden louvain h?dbscan optics ward spectral agglomerative gmm "
    r"birch mean_shift affinity linkage infomap res resolution pred\w* candidates? communit(y|ies) "
    r"partitions? modularity components? singletons? baseline k_\d+"
)
NUMBERED_CLUSTER = Words(r"c k cl clust(er)? group topic comm(unity)? module entity \w*bin")
MEASUREMENT = Words(
    "counts? n_(features?|genes?|umis?|reads?|cells?) total percent pct fraction ratio age length weight "
    "height width size prob probability confidence score silhouette distance"
)
SIMILARITY = Words("score similarity sim ratio")
GROUPS = [
    Words(f"({words})(_id|_name|_no)?")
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
OLDER = Words("old before prev(ious)? baseline yesterday")
NEWER = Words("new after next latest today")
POINTER = Words("(is_)?dup(licate|e)?_of(_id)? same_as (master|canonical)_record")
QUALITY_FLAG = Words("doublets? dbl qc")
DESCRIPTION = Words(
    "sex gender condition phase replicate "
    "tissue organ treatment genotype stim lane "
    "text title name description comments? notes? url path file_name date time timestamp"
)


def is_telling(name: str) -> bool:
    """Whether this text is far more likely a column's name than a label."""
    is_plain = words(name) in ("cluster", "label", "labels")
    return is_plain or ID.are(name) or TRUTH.are(name) or LIKELY_TRUTH.are(name)


def find(wanted: str, names: Collection[str], role: str) -> str:
    """The column that the user means, in any letter case."""
    found = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return found[0]
    problem = f"“{wanted}” could mean {quoted(found)}" if found else f"There is no column “{wanted}”"
    raise InputError(f"{problem}. The columns are {quoted(names, 30)}.", f"Correct {{{role}}}.")


def matching(wanted: str, names: Collection[str]) -> list[str]:
    """The names that fit, in any letter case, where * stands for any text."""
    pattern = re.sub(r"[?[]", r"[\g<0>]", wanted.casefold())
    return [name for name in names if fnmatchcase(name.casefold(), pattern)]


def find_all(wanted: Iterable[str], names: Collection[str], free: Collection[str]) -> list[str]:
    """The candidates that the user means. A name with * stands for some of the `free` ones, unless it is one."""
    found = (
        ("*" in each and each not in names and matching(each, free)) or [find(each, names, "candidates")]
        for each in wanted
    )
    return list(dict.fromkeys(name for group in found for name in group))


@lru_cache(_REMEMBERED)
def truth_rank(name: str) -> int:
    """How surely this names the truth: 0 not at all, 1 or 2 perhaps, and from 3 in so many words."""
    if TRUTH.are(name):
        return 5
    name = _TRUE_AS_A_SETTING.sub("", name)
    if CLUSTERING.within(name) or QUALITY_FLAG.within(name):
        return 3 * TRUTH.within(name)
    return max(4 * TRUTH.within(name), 2 * LIKELY_TRUTH.within(name), MAYBE_TRUTH.are(name))


def has_seed(name: str) -> bool:
    return _SEEDED.within(name)


def is_only_a_seed(name: str) -> bool:
    return _SEEDED.are(name)


@lru_cache(_REMEMBERED)
def is_clustering(name: str) -> bool:
    return CLUSTERING.within(name) or has_seed(name)


def names_a_method(name: str) -> bool:
    """For a column of labels: any name but those, such as cluster or y_pred, that say only what it holds."""
    return not is_named_as_labels(name) or is_clustering(re.sub(r"(?i)cluster|pred[a-z]*", "", name))


def is_measured(name: str) -> bool:
    return MEASUREMENT.within(name) or COUNT.are(name)


def names_runs(name: str) -> bool:
    return any(words.are(name) for words in (DATA_SET, METHOD, SETTING, RUN))


def names_groups(name: str) -> bool:
    return any(words.are(name) for words in GROUPS)


@lru_cache(_REMEMBERED)
def is_description(name: str) -> bool:
    return DESCRIPTION.are(name) or ID.are(name) or QUALITY_FLAG.within(name) or names_groups(name)


@lru_cache(_REMEMBERED)
def without_numbers(name: str) -> str:
    """What the names of one sweep have in common."""
    return re.sub(rf"[\W_]*(?:{STAMP}|\d+(?:p\d+)?(?:e-?\d+)?)", "", name)


def are_sides(first: str, second: str) -> bool:
    """Whether they name the two ends of a pair, as id1 and id2, or left_record and right_record, do."""
    stem, other = (_SIDE.sub("", words(name)).strip() for name in (first, second))
    return stem == other and (ID.within(stem) or stem in ("", "record", "rec", "node", "item", "level"))


def is_named_as_labels(name: str) -> bool:
    """Such a name outweighs what a column's type or place in the file would suggest."""
    return bool(truth_rank(name)) or is_clustering(name)
