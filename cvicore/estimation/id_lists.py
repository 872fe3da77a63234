"""The answer about an entity as people write it in a sheet: the ids of its records."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvicore.errors import InputError
from cvicore.estimation.designs import ALONE, SKIP, entity_answer, fellows
from cvicore.estimation.items import Items
from cvicore.formatting import quoted

_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_KEPT_DIGITS = 14


def check_ids_can_be_listed(items: Items) -> None:
    ids = items.rows.ids
    if ids is not None and (not items.has_ids or any(";" in id or not id for id in ids)):
        raise InputError(
            f"Entities are answered by id, but “{items.rows.id}” has an id that is empty, repeats or holds a "
            "semicolon.",
            "Mend it, or name another column with {id}.",
        )


def as_saved(id: str) -> str:
    """An id without what a spreadsheet may change in a number: zeros at either end, and its last digits."""
    if not _NUMBER.fullmatch(id):
        return id
    whole, _, decimals = id.replace(",", ".").lstrip("+0").partition(".")
    return f"{whole[:_KEPT_DIGITS].ljust(len(whole), '0')}.{decimals.rstrip('0')}"


def write_ids(answer: str, items: Items) -> str:
    """Each id ends in a semicolon, which keeps a spreadsheet from taking a lone one for a number or a date."""
    return " ".join(f"{id};" for id in items.ids(np.array(fellows(answer), int))) or answer


@dataclass(frozen=True, eq=False)
class IdFinder:
    items: Items

    def read(self, text: str, record: int, where: str) -> str:
        """The answer as a sheet holds it. The record may list itself."""
        if text == SKIP or text.casefold() == ALONE:
            return text.casefold()
        found = []
        for part in filter(None, map(str.strip, re.split(r"[;\n]", text))):
            # Commas and spaces part ids too, unless they are in one.
            for id in [part] if part in self._exact else re.findall(r"row \d+|[^,\s]+", part):
                found.append(self._find(id, where, alone=id == text))
        return entity_answer(set(found) - {record})

    def _find(self, id: str, where: str, alone: bool) -> int:
        exact = id in self._exact
        # A number that stood alone in its cell may have been rewritten.
        like = (
            [self._exact[id]]
            if exact and not (alone and _NUMBER.fullmatch(id))
            else self._loose[as_saved(id)]
        )
        if len(like) == 1:
            return like[0]
        if like:
            raise InputError(
                f"{where} names {quoted([id])}, which a spreadsheet may have made of any of "
                f"{quoted(self.items.ids(np.array(like)))}. Write the id with a semicolon after it."
            )
        raise InputError(
            f"{where} names {quoted([id])}, which is no id in the data. Write the ids of the record's duplicates "
            "with a semicolon after each, or none, or skip."
        )

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {id: item for item, id in enumerate(self.items.ids(np.arange(len(self.items))))}

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for id, item in self._exact.items():
            found[as_saved(id if self.items.has_ids else id.removeprefix("row "))].append(item)
        return found
