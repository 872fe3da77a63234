"""An index that a user defines. It is a value like any other, and is registered nowhere."""

import inspect
import math
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from cvicore.contingency import PairCounts, Table
from cvicore.errors import InputError
from cvicore.indices.base import Family, Index
from cvicore.indices.built_in import INDICES
from cvicore.indices.formulas import parse_formula
from cvicore.indices.functions import OneAtATime, UserFunction
from cvicore.indices.scales import gives_a_match_its_worst_score, with_range

_NAME = re.compile(r"[^\W\d][\w-]{0,79}")
_COLUMNS = ("dataset", "truth", "method", "setting", "run", "runs", "clusters", "stability", "candidate", "n")
"""Of the tables in which an index's key is a column too."""
_QUICK_SECONDS = 0.0005


def define_index(
    name: str,
    *,
    pairs: str | Callable[..., Any] | None = None,
    table: Callable[..., Any] | None = None,
    labels: Callable[..., Any] | None = None,
    larger_is_better: bool = True,
) -> Index:
    """Define an index of your own. It goes wherever an index's name goes.

    Parameters
    ----------
    name : str
        Its key in every result: letters, digits, _ and -.
    pairs : str or function, optional
        A formula or a function of k11, k10, k01 and k00. These count the pairs of objects that are together in both
        partitions, in the truth only, in the candidate only, and in neither.
    table : function, optional
        Of a two-dimensional array of counts, with a row for each class and a column for each cluster.
    labels : function, optional
        Of ``labels_true`` and ``labels_pred``, as scikit-learn's are. It must not depend on the order of the objects
        or on what the labels are called.
    larger_is_better : bool
        False for a distance.

    Examples
    --------
    >>> import cvicore
    >>> gps = cvicore.define_index("gps", pairs="sqrt(k11 / (k11 + k01) * k00 / (k00 + k01))")
    >>> round(cvicore.score(list("aaabbb"), list("xxyyzz"), gps)["gps"], 3)
    0.77
    """
    check_name(name)
    given = {"pairs": pairs, "table": table, "labels": labels}
    forms = [form for form, definition in given.items() if definition is not None]
    if len(forms) != 1:
        raise InputError(f"Define “{name}” by exactly one of pairs, table and labels.")
    (form,) = forms
    if isinstance(pairs, str):
        formula = parse_formula(pairs)
        index = own_index(name, " ".join(pairs.split()), formula, consumes=PairCounts, latex=formula.latex)
    elif callable(function := given[form]):
        index = _of_function(name, form, function)
    else:
        raise InputError(f"The {form} of “{name}” must be a function. Only pairs can be a formula.")
    return with_range(replace(index, larger_is_better=bool(larger_is_better)))


def check_name(name: str) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r:.80} cannot name an index. Start with a letter, and use up to 80 letters, digits, _ and -."
        )
    if name in _COLUMNS or any(name in (index.key, index.symbol) for index in INDICES.values()):
        raise InputError(f"The name “{name}” is taken. Give your index another.")


def own_fields(name: str, definition: str) -> dict[str, Any]:
    """What is known of a user's index before it has scored anything."""
    return {
        "key": name,
        "symbol": name,
        "name": name,
        "family": Family.OWN,
        "latex": "",
        "citation": "",
        "advice": "",
        "bounds": (-math.inf, math.inf),
        "best": None,
        "unit": None,
        "definition": definition,
    }


def own_index(name: str, definition: str, formula: Callable[..., Any], **fields: Any) -> Index:
    return Index(formula=formula, **own_fields(name, definition) | fields)


def _of_function(name: str, form: str, function: Callable[..., Any]) -> Index:
    user = UserFunction(name, function, _keywords_of(function, form))
    definition = f"a function of the {'pair counts' if form == 'pairs' else form}"
    # Curves and estimates call a function of pairs thousands of times. A slow one is budgeted as the others are.
    if form == "pairs" and _is_quick(user):
        return own_index(name, definition, user.of_pairs, consumes=PairCounts)
    formula = OneAtATime({"pairs": user.of_pairs_in, "table": user.of_counts, "labels": user.of_labels}[form])
    if form != "pairs":
        _check_ignores_names(name, formula)
    return own_index(name, definition, formula, cost=formula.cost)


def _keywords_of(function: Callable[..., Any], form: str) -> tuple[str, ...]:
    """So that a function of k00, k01, k10 and k11 gets each count, in whatever order it lists them."""
    keywords = {"pairs": PairCounts._fields, "labels": ("labels_true", "labels_pred"), "table": ()}[form]
    try:
        inspect.signature(function).bind(**dict.fromkeys(keywords))
    except (TypeError, ValueError):
        return ()
    return keywords if set(keywords) <= inspect.signature(function).parameters.keys() else ()


def _check_ignores_names(name: str, formula: OneAtATime) -> None:
    """A classifier's score, such as plain accuracy, would depend on how cvicore happens to number the labels."""
    grid = np.array([[17, 2, 1], [4, 11, 3], [0, 5, 7]])
    try:
        first, again, renamed = (formula(Table.from_grid(each)) for each in (grid, grid, grid[:, [1, 2, 0]]))
    except InputError:
        return  # It may well work on real data. If not, it fails there.
    if first == again and not math.isclose(first, renamed, rel_tol=1e-4, abs_tol=1e-6):
        raise InputError(
            f"The index “{name}” changes from {first:.3g} to {renamed:.3g} when the clusters are renumbered. "
            "The numbers of clusters mean nothing, so an index must not depend on them."
        )


def why_backwards(index: Index) -> str:
    """What to tell a user whose index is a distance that is not declared as one, or the reverse. Otherwise empty."""
    if not index.definition or not gives_a_match_its_worst_score(index):
        return ""
    return (
        f"{index.symbol} gives a perfect match its worst score, so it ranks candidates backwards. Put a minus "
        f"before the formula or, in Python, define it with larger_is_better={not index.larger_is_better}."
    )


def _is_quick(user: UserFunction) -> bool:
    """By the best of three calls, since a busy machine may hold up any one."""
    for _ in range(3):
        started = time.perf_counter()
        try:
            user.of_pairs(PairCounts(20, 10, 15, 60))
        except InputError:
            return True
        if time.perf_counter() - started < _QUICK_SECONDS:
            return True
    return False
