"""A visitor's sheets: in their session, and mirrored in their browser so that a reload loses nothing."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.resources import files

import streamlit as st

from cvicore.errors import InputError
from cvicore.estimation.designs import Question
from cvicore.estimation.items import Items
from cvicore.estimation.keys import Draw, write_key
from cvicore.estimation.sheet_files import from_keys
from cvicore.estimation.sheets import Sheet

SLOT = "cvicore-answers-1"

_SCRIPT = (files(__package__) / "notebook.js").read_text(encoding="utf-8")


@dataclass
class Notebook:
    """Sheets for any data, the latest last. Each is named after the data that it was drawn from."""

    sheets: dict[Draw, Sheet] = field(default_factory=dict)
    planning: bool = False
    """Whether the visitor has set their sheets aside to plan another."""
    unsaved: bool = False
    """Whether the browser refused to store them."""
    _history: list[tuple[Draw, int]] = field(default_factory=list)
    _keys: dict[Draw, tuple[Mapping[int, Question], dict[int, str]]] = field(default_factory=dict)
    _session: str = field(default_factory=secrets.token_hex)
    _merged: str = ""

    def drawn_from(self, items: Items) -> list[Sheet]:
        return [sheet for sheet in self.sheets.values() if sheet.candidates_in(items)]

    def current(self, items: Items | None) -> Sheet | None:
        """The sheet that the visitor is working on."""
        sheets = [] if items is None or self.planning else self.drawn_from(items)
        return sheets[-1] if sheets else None

    def open(self, sheet: Sheet) -> None:
        """Make this the sheet to work on."""
        self.sheets.pop(sheet.draw, None)
        self.sheets[sheet.draw], self.planning = sheet, False

    def merge(self, sheet: Sheet, name: str) -> None:
        known = self.sheets.get(sheet.draw)
        self.open(replace(replace(known, notes=()).merged(sheet) if known else sheet, name=name))

    def delete(self, draw: Draw) -> None:
        self.sheets.pop(draw, None)

    def answer(self, draw: Draw, number: int, answer: str) -> None:
        sheet = self.sheets[draw]
        self.open(replace(sheet, answers={**sheet.answers, number: answer}))
        self._history.append((draw, number))

    def undo(self, draw: Draw) -> None:
        """Take back the last answer given in this visit, or else the one before the open question."""
        sheet = self.sheets[draw]
        before = [number for number in sorted(sheet.answers) if number < (sheet.next_number or float("inf"))]
        typed = [number for of, number in self._history if of == draw and number in sheet.answers]
        last = (typed or before)[-1:]
        self.open(replace(sheet, answers={at: text for at, text in sheet.answers.items() if at not in last}))

    def mirror(self) -> None:
        """Write to the browser's storage, first taking in whatever another visit left there."""
        data = {"slot": SLOT, "session": self._session, "merged": self._merged, "text": self._as_text()}
        st.components.v2.component("cvicore_notebook", js=_SCRIPT)(
            key="unseen-notebook",
            data=data,
            on_found_change=lambda: self.restore(st.session_state["unseen-notebook"]["found"]),
            on_failed_change=lambda: setattr(self, "unsaved", True),
        )

    def restore(self, stored: str) -> None:
        self._merged, _, text = stored.partition("\n")
        working_on = list(self.sheets)[-1:]
        with suppress(json.JSONDecodeError):
            for name, answers in json.loads(text):
                with suppress(InputError):
                    self.merge(from_keys(name, ((key, answer, "") for key, answer in answers.items())), name)
        for draw in working_on:
            self.open(self.sheets[draw])

    def _as_text(self) -> str:
        """Each sheet as its keys with their answers: row numbers, but none of the data's own text."""
        stored = [
            (sheet.name, {key: sheet.answers.get(number, "") for number, key in self._keys_of(sheet).items()})
            for sheet in self.sheets.values()
        ]
        return json.dumps(stored) if stored else ""

    def _keys_of(self, sheet: Sheet) -> dict[int, str]:
        if sheet.draw not in self._keys or self._keys[sheet.draw][0] is not sheet.questions:
            keys = {number: write_key(sheet.draw, number, each) for number, each in sheet.questions.items()}
            self._keys[sheet.draw] = sheet.questions, keys
        return self._keys[sheet.draw][1]


def notebook() -> Notebook:
    return st.session_state.setdefault("estimate-notebook", Notebook())
