"""Score clusterings against a ground truth, and learn whether to trust the score."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cvicore._exports import *  # noqa: F403
else:
    # The exports load pandas and scipy, which the command's help does without.

    def __getattr__(name: str) -> object:
        exports = import_module("cvicore._exports")
        globals().update({each: getattr(exports, each) for each in (*exports.__all__, "__all__")})
        if name not in globals():
            raise AttributeError(f"module 'cvicore' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
