"""Score clusterings against a ground truth, and learn whether to trust the score."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cvicore import metrics as metrics
    from cvicore._exports import *  # noqa: F403
else:
    # All the exports together load pandas and scipy, which the command's help and plain scores do without.
    _LIGHT = {"score": "cvicore.indices.scoring", "Counts": "cvicore.indices.counts"}

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("cvicore.metrics")
        if name in _LIGHT:
            return globals().setdefault(name, getattr(import_module(_LIGHT[name]), name))
        exports = import_module("cvicore._exports")
        globals().update({each: getattr(exports, each) for each in (*exports.__all__, "__all__")})
        if name not in globals():
            raise AttributeError(f"module 'cvicore' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
