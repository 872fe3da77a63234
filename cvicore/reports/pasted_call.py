"""The call that confirms a proposed layout, as a user of the library would type it."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from cvicore.reading.layout_needed import LayoutNeeded


@contextmanager
def offering_a_call(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Iterator[None]:
    """Add it to a `LayoutNeeded` that `function` raises with these arguments."""
    try:
        yield
    except LayoutNeeded as needed:
        call = _call(function, arguments, needed.answers)
        needed.confirmation = (
            f"If that is right, call:\n\n  {call}\n\n"
            "If not, change that call, or edit the file that this error's .proposal.save(path) writes and give it as "
            "layout."
        )
        raise


def _call(function: Callable[..., Any], arguments: Mapping[str, Any], answers: Mapping[str, Any]) -> str:
    positional, keywords = [], {}
    for name, parameter in inspect.signature(function).parameters.items():
        value = arguments[name]
        if parameter.kind != parameter.KEYWORD_ONLY:
            positional.append(_paths(value) or name)
        elif value is not parameter.default:
            keywords[name] = value
    for name, answer in answers.items():
        given = keywords.get(name)
        if isinstance(answer, dict) and isinstance(given, Mapping):
            answer = {**given, **answer}
        elif name == "noise" and name in keywords:
            answer = {"*": given, **answer}
        elif name == "pattern" and given:
            answer = [*([given] if isinstance(given, str) else given), *answer]
        keywords[name] = answer
    spelled = [f"{name}={_literal(value) or name}" for name, value in keywords.items()]
    return f"cvicore.{function.__name__}({', '.join([*positional, *spelled])})"


def _paths(data: Any) -> str:
    """Empty for data in memory, which go by the parameter's name."""
    files = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(file, str | os.PathLike) for file in files):
        return ""
    paths = [os.fspath(file) for file in files]
    return repr(paths if files is data else paths[0])


def _literal(value: Any) -> str:
    """Empty for what cannot be typed, such as an array."""
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if isinstance(value, Mapping):
        parts = [*value, *value.values()]
    elif isinstance(value, list | tuple):
        parts = list(value)
    else:
        return repr(value) if value is None or type(value) in (str, int, float, bool, range) else ""
    return repr(value) if all(map(_literal, parts)) else ""
