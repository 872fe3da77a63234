"""Dataclass fields that are worked out when they are first read, and are plain values from then on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

Value = TypeVar("Value")


@dataclass(frozen=True)
class _Later:
    make: Callable[[], Any]


def later(make: Callable[[], Value]) -> Value:
    """Stands for a field's value in the constructor of a `Lazy` dataclass."""
    return cast(Value, _Later(make))


def work_out(parts: Sequence["Lazy"], progress: Callable[[float], None]) -> None:
    """Read every field of each."""
    for done, part in enumerate(parts, 1):
        part.__getstate__()
        progress(done / len(parts))


class Lazy:
    def __post_init__(self) -> None:
        state = vars(self)
        state["_later"] = {name: state.pop(name) for name in list(state) if isinstance(state[name], _Later)}

    if not TYPE_CHECKING:  # Otherwise a type checker would accept any attribute.

        def __getattr__(self, name: str) -> Any:
            if name not in vars(self).get("_later", ()):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return vars(self).setdefault(name, self._later[name].make())

    def __getstate__(self) -> dict[str, Any]:
        """Every field's value: what a copy or a pickle holds."""
        return {name: getattr(self, name) for name in getattr(self, "__dataclass_fields__", ())}
