"""The ways into the pipeline: `compare`, `study`, `diff`, and a saved file."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, TypeVar

from cvicore.arguments import BlankTruth, Chance, Picking, Policy, Progress, no_progress
from cvicore.errors import refuse_doubts
from cvicore.evaluation.changes import CountedChanges
from cvicore.evaluation.counted_evaluation import CountedEvaluation
from cvicore.evaluation.kinds import kind_of
from cvicore.indices import INDICES, Index, get_index, select_indices
from cvicore.indices.registry import IndexName
from cvicore.labelings.dataset import Dataset
from cvicore.progress import progress_bar
from cvicore.reading.applying.versions import Versions
from cvicore.reading.layout import Layout
from cvicore.reading.linkages import is_linkage
from cvicore.reading.options import Purpose, read_options
from cvicore.reading.reader import doubts_of, read, read_parsed
from cvicore.reading.version_sources import parse_versions
from cvicore.reports import stored
from cvicore.reports.audit import Audit
from cvicore.reports.change import Change
from cvicore.reports.change_sections import change_words
from cvicore.reports.estimates import Estimates
from cvicore.reports.findings import Wording
from cvicore.reports.pasted_call import offering_a_call
from cvicore.reports.report import Report
from cvicore.reports.result import Result
from cvicore.reports.study import Study

View = TypeVar("View", Report, Study, Change)
LayoutArgument = Layout | str | os.PathLike[str] | None


def compare(
    frame: Any,
    *,
    truth: str | Sequence[str] | None = None,
    candidates: str | Sequence[str] | None = None,
    no_truth: bool = False,
    id: str | Literal[False] | None = None,
    count: str | Literal[False] | None = None,
    noise: Any = -1,
    missing: Sequence[str] | None = None,
    unassigned: Policy | None = None,
    blank_truth: BlankTruth | None = None,
    ignore: Any = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    strict: bool = False,
    groups: str | Literal[False] | None = None,
    index: IndexName | None = None,
    chance: Chance = "shuffle",
    xy: Any = None,
    overlapping: bool | None = None,
    layout: LayoutArgument = None,
    roles: Mapping[str, str | Sequence[str]] | None = None,
    file_format: Mapping[str, str | Sequence[str]] | None = None,
) -> Report:
    """Find which candidate clustering is best, and whether to trust that.

    Parameters
    ----------
    frame : data frame, AnnData, mapping, path or list of paths
        Labelings as columns. Polars, DuckDB, Dask and PySpark frames are counted by their own engine.
        With several files, the first holds the truth. A mapping may hold label images of one shape.
    truth : str or list of str, optional
        The column of true classes. By default it is found by its name. With several, such as two annotators, the
        scores are against the first, and a lead is clear only if it holds against each.
    candidates : list of str, optional
        The columns to score, in which ``*`` stands for any text. By default the other labelings, if that is plain.
    no_truth : bool
        Compare the candidates only with each other.
    id : str, optional
        The column that names the objects, by which several files are joined. False if there is none.
    count : str, optional
        A column that says how many objects each row stands for, as after SQL's GROUP BY. False if none.
    noise : label, None or dict
        The label with which a candidate leaves an object unassigned. With a dict, such as ``{"dbscan_*": 0}``,
        the candidates and methods that it does not name keep -1.
    missing : list of str, optional
        The texts that mean no label. By default empty cells, NA, NaN and nan.
    unassigned : {"cluster", "singletons", "drop", "mixed"}, optional
        Score a candidate's unassigned objects as one cluster, as one cluster each, or not at all. By default a
        blank is alone, and noise is one cluster ("mixed") unless the classes are tiny, as in deduplication.
    blank_truth : {"unknown", "alone"}, optional
        Whether an object with no truth is left out, or is a class of its own. By default it is left out, with a
        doubt if the classes are tiny.
    ignore : label, optional
        A label of the truth, such as an image's background. Its objects are left out.
    header, separator, sheet : optional
        For files: whether the first row names the columns, what parts them, and which Excel sheet to read.
    strict : bool
        Raise `InputError` if there is a doubt about the data, such as ids that fail to match. Otherwise each of the
        report's ``doubts`` is a warning.
    groups : str, optional
        A column of donors, samples or the like. Intervals and contenders then hold for new groups. By default it is
        found by its name. False for none.
    index : str or index, optional
        The index that decides: a key, a symbol, or what `define_index` gave.
        By default ARI, or AMI if the classes are uneven.
    chance : {"shuffle", "same_count", "any_partition"}
        What a candidate is measured against: its own labels shuffled, any partition into as many clusters, or any
        partition at all. It sets ARI, the AMIs and every chance level. With the last two, ARI decides by default.
    xy : pair of str, str or array, optional
        The coordinates for the map: two columns, a key of AnnData's obsm, or an array with a row for each object.
        By default they are found by their names.
    overlapping : bool, optional
        Whether repeated ids, cells such as ``0;1`` and columns of 0 and 1 put an object in several clusters.
    layout : Layout, path or "proposed", optional
        The role of every column: an earlier result's ``layout``, or the file that it saved. The other options
        override it. "proposed" takes a proposal unseen, so the result is provisional.
    roles : dict, optional
        What the other options cannot say, such as ``{"model": "method", "p_*": "shares"}``.
    file_format : dict, optional
        How single files are parsed, such as ``{"truth.txt": "no-header", "found.txt": "clusters"}``.

    Raises
    ------
    LayoutNeeded
        If the input can be read in more than one way. It shows a proposal, and the call that confirms it.

    Examples
    --------
    >>> import cvicore
    >>> labels = {"truth": list("aaaabbbbcccc"), "good": list("111122223332"), "poor": list("121212121212")}
    >>> report = cvicore.compare(labels)
    >>> report.recommended
    'good'
    >>> report.scores["adjusted_rand"].round(2).to_dict()
    {'good': 0.74, 'poor': -0.14}
    """
    arguments = dict(locals())
    options = read_options(
        truth=truth,
        candidates=candidates,
        no_truth=no_truth,
        id=id,
        count=count,
        noise=noise,
        missing=missing,
        blank_truth=blank_truth,
        ignore=ignore,
        groups=groups,
        xy=xy,
        overlapping=overlapping,
        header=header,
        separator=separator,
        sheet=sheet,
        layout=layout,
        roles=roles,
        file_format=file_format,
    )
    with offering_a_call(compare, arguments):
        datasets = read(frame, options, "compare")
    if strict:
        refuse_doubts(doubts_of(datasets))
    with _bar_if_slow(index) as progress:
        report = evaluate("compare", datasets, unassigned, index, chance, progress=progress)
    return _warned_of_doubts(report)


def study(
    data: Any,
    *,
    truth: Any = None,
    pattern: str | Sequence[str] | None = None,
    by: str | None = None,
    index: IndexName | None = None,
    indices: IndexName | Iterable[IndexName] | None = None,
    candidates: str | Sequence[str] | None = None,
    no_truth: bool = False,
    id: str | Literal[False] | None = None,
    count: str | Literal[False] | None = None,
    noise: Any = -1,
    missing: Sequence[str] | None = None,
    unassigned: Policy | None = None,
    blank_truth: BlankTruth | None = None,
    ignore: Any = None,
    cuts: Iterable[int] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    strict: bool = False,
    groups: str | Literal[False] | None = None,
    chance: Chance = "shuffle",
    pick: Picking = "fair",
    xy: Any = None,
    overlapping: bool | None = None,
    layout: LayoutArgument = None,
    roles: Mapping[str, str | Sequence[str]] | None = None,
    file_format: Mapping[str, str | Sequence[str]] | None = None,
    join: bool | None = None,
    shared_objects: bool | None = None,
) -> Study:
    """Find which method and setting is best, over seeds, sweeps and data sets.

    Parameters
    ----------
    data
        A table with a column for each run, as `compare` takes it; a mapping from each data set's name to such a
        table; a folder or a list of such files; or a long table with columns such as dataset, method, setting,
        run, id, truth and cluster. In a mapping of labelings, a scipy linkage matrix is a sweep of its cuts.
    truth : str or list of str, optional
        As for `compare`. Beside a bare linkage matrix, the labels themselves.
    pattern : str or list of str, optional
        How to take the columns' names apart, such as ``"{method}_k{setting}_s{run}"``. Any field may be left out.
        By default a number after seed, s, rep or run is the seed, and one other number is the setting.
        ``"{method}"`` makes each column a method.
    join : bool, optional
        Whether several files hold the same objects, or are a data set each.
    shared_objects : bool, optional
        Whether the data sets hold the same objects, where no ids show it. The tests then allow for that.
    by : str, optional
        A column, such as the sample or donor, that splits the rows into data sets.
    index : str, optional
        The index that decides. By default ARI, or AMI if most data sets have uneven classes.
    indices : list of str, optional
        What `Study.scores` holds beside it. By default ARI, AMI, RI, JI, NMI and accuracy.
    pick : {"fair", "best", "true-count", "held-out"}
        What stands for a method on each data set: its best setting, the one nearest the true number of clusters, or
        the one that does best on the other data sets. Under "fair" it is the best, and a lead over another method
        must also hold with both held to equally many settings.
    cuts : list of int, optional
        The numbers of clusters at which to cut a linkage matrix. By default from 2 to three times the classes.
    candidates, no_truth, id, count, noise, missing, unassigned, blank_truth, groups, chance, xy, overlapping
        As for `compare`.
    ignore, header, separator, sheet, strict, layout, roles, file_format
        As for `compare`.

    Examples
    --------
    >>> import cvicore
    >>> runs = {"truth": list("aaaabbbbcccc"), "km_2_s1": list("111111112222"), "km_2_s2": list("111122222222")}
    >>> runs |= {"km_3_s1": list("111122223333"), "km_3_s2": list("111122223332")}
    >>> study = cvicore.study(runs, pattern="{method}_{setting}_s{run}")
    >>> study.recommended
    'km 3'
    >>> study.settings[["setting", "adjusted_rand", "stability"]].round(2).to_dict("list")
    {'setting': ['2', '3'], 'adjusted_rand': [0.52, 0.87], 'stability': [0.03, 0.74]}
    """
    arguments = dict(locals())
    trees = {"linkage": data} if is_linkage(data) else data
    if isinstance(trees, Mapping) and trees and all(map(is_linkage, trees.values())):
        data, truth = (trees, None) if truth is None else ({"truth": truth, **trees}, "truth")
    options = read_options(
        truth=truth,
        pattern=pattern,
        by=by,
        cuts=cuts,
        join=join,
        shared_objects=shared_objects,
        candidates=candidates,
        no_truth=no_truth,
        id=id,
        count=count,
        noise=noise,
        missing=missing,
        blank_truth=blank_truth,
        ignore=ignore,
        groups=groups,
        xy=xy,
        overlapping=overlapping,
        header=header,
        separator=separator,
        sheet=sheet,
        layout=layout,
        roles=roles,
        file_format=file_format,
    )
    with offering_a_call(study, arguments):
        datasets = read(data, options, "study")
    if strict:
        refuse_doubts(doubts_of(datasets))
    with _bar_if_slow(index) as progress:
        result = evaluate("study", datasets, unassigned, index, chance, indices, pick, progress)
    return _warned_of_doubts(result)


def diff(
    old: Any,
    new: Any,
    *,
    column: str | Sequence[str] | None = None,
    id: str | Literal[False] | None = None,
    noise: Any = -1,
    missing: Sequence[str] | None = None,
    unassigned: Policy | None = None,
    overlapping: bool | None = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    strict: bool = False,
    layout: LayoutArgument = None,
    roles: Mapping[str, str | Sequence[str]] | None = None,
    file_format: Mapping[str, str | Sequence[str]] | None = None,
) -> Change:
    """Find what changed between two versions of a clustering. It takes no truth.

    Parameters
    ----------
    old, new : labeling, table or path
        Each is a labeling as `score` takes it, or a table or file as `compare` does. They are matched by id, and may
        hold different objects. The `objects` of an earlier change stand for its new version, under the stable ids.
    column : str or pair of str, optional
        The column of clusters in both tables, or in the old one and in the new. By default each table's one labeling.
    id, noise, missing, unassigned, overlapping, header, separator, sheet, strict, layout, roles, file_format
        As for `compare`.

    Examples
    --------
    >>> import cvicore
    >>> change = cvicore.diff({"a": 1, "b": 1, "c": 2, "d": 3}, {"a": 7, "b": 7, "c": 7, "e": 8})
    >>> change.verdict
    'Of 3 shared objects, 33.3% moved. Two clusters merged, one is new and one is gone.'
    >>> change.objects["stable"].dropna().to_dict()
    {'a': '1', 'b': '1', 'c': '1', 'e': '4'}
    """
    arguments = dict(locals())
    options = read_options(
        column=column,
        id=id,
        noise=noise,
        missing=missing,
        overlapping=overlapping,
        header=header,
        separator=separator,
        sheet=sheet,
        layout=layout,
        roles=roles,
        file_format=file_format,
    )
    with offering_a_call(diff, arguments):
        (versions,) = read_parsed(parse_versions(old, new, options), options, "diff")
    if strict:
        refuse_doubts(versions.doubts)
    return _warned_of_doubts(change_of(versions, unassigned))


def change_of(versions: Dataset, unassigned: Policy | None = None) -> Change:
    assert isinstance(versions, Versions)
    changes = CountedChanges(versions, unassigned)
    change = Change(changes, change_words(changes))
    change.layout = versions.layout
    return change


def _bar_if_slow(index: IndexName | None) -> AbstractContextManager[Progress]:
    return progress_bar("Scoring", is_wanted=isinstance(index, Index) and index.cost is not None)


def _warned_of_doubts(result: View) -> View:
    for doubt in result.doubts:
        warnings.warn(doubt, stacklevel=3)
    return result


def evaluate(
    purpose: Purpose,
    datasets: Sequence[Dataset],
    unassigned: Policy | None = None,
    index: IndexName | None = None,
    chance: Chance = "shuffle",
    indices: IndexName | Iterable[IndexName] | None = None,
    pick: Picking = "fair",
    progress: Progress = no_progress,
) -> Any:
    """A `Report`, which holds every index, or a `Study`, which holds a few for each of its many runs."""
    chosen = None if index is None else get_index(index, any_kind=True)
    kind = kind_of(datasets, chosen)
    named = [] if indices is None else select_indices(indices, any_kind=True)
    usual = kind.usual.of_a_study if purpose == "study" else kind.indices
    held = [INDICES[key] for key in usual] if indices is None else named
    held = list(dict.fromkeys([*held, *(INDICES[key] for key in kind.always_shown)]))
    evaluation = CountedEvaluation(datasets, kind, held, unassigned, chosen, chance, pick, progress)
    for each in named:
        evaluation.insist_on(each.key)
    result = (Study if purpose == "study" else Report)(evaluation, Wording(evaluation))
    result.layout = datasets[0].layout
    return result


def open_saved(source: stored.JsonSource) -> Result:
    """Whichever kind of result the JSON holds."""
    saved = stored.read(source)
    views: dict[stored.Kind, type[Result]] = {
        "comparison": Report,
        "study": Study,
        "estimate": Estimates,
        "change": Change,
        "audit": Audit,
    }
    return views[saved.kind].opened(saved)
