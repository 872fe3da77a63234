"""A visitor's sheets: in their session, and mirrored in their browser so that a reload loses nothing."""

import json
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any, NamedTuple

import streamlit as st

from cvicore.arguments import BlankTruth
from cvicore.errors import InputError
from cvicore.estimation.designs import SKIP, Question
from cvicore.estimation.items import Items
from cvicore.estimation.keys import Draw, write_key
from cvicore.estimation.sheet_files import from_keys
from cvicore.estimation.sheets import Sheet

SLOT = "cvicore-answers-1"

_SCRIPT = (files(__package__) / "answer_store.js").read_text(encoding="utf-8")


class OnScreen(NamedTuple):
    """What the page showed when a button was drawn. Old buttons linger in the browser, and share its keys."""

    draw: Draw
    number: int | None
    revision: int

    @property
    def key(self) -> str:
        return f"{self.number}-{self.revision}"


@dataclass
class AnswerStore:
    """Sheets for any data, the latest last."""

    sheets: dict[Draw, Sheet] = field(default_factory=dict)
    planning: bool = False
    """Whether the visitor has set their sheets aside to plan another."""
    unsaved: bool = False
    """Whether the browser refused to store them."""
    contested: dict[Draw, Sheet] = field(default_factory=dict)
    """Uploaded copies, for as long as the visitor has not chosen between their answers and those here."""
    replaced: list[tuple[Draw, int, str]] = field(default_factory=list)
    """Answers that lost to a later one from another tab, by sheet and question. They are shown until the next."""
    deleted_elsewhere: list[Sheet] = field(default_factory=list)
    undone: dict[tuple[Draw, int], str] = field(default_factory=dict)
    """The answers that were taken back, to start from when their question is shown again."""
    _deletions: dict[str, tuple[int, bool]] = field(default_factory=dict)
    """By serial number, when a sample was deleted or uploaded again, so that a stale tab does not bring it back."""
    _times: dict[Draw, dict[int, int]] = field(default_factory=dict)
    """When each answer was last given or taken back, in milliseconds."""
    _upload_times: dict[Draw, int] = field(default_factory=dict)
    """When each sheet last took answers from a file."""
    _history: list[tuple[Draw, int]] = field(default_factory=list)
    _keys: dict[Draw, tuple[Mapping[int, Question], dict[int, str]]] = field(default_factory=dict)
    _session: str = field(default_factory=secrets.token_hex)
    _merged: str = ""
    _revision: int = 0

    def drawn_from(self, items: Items) -> list[Sheet]:
        return [sheet for sheet in self.sheets.values() if sheet.fits(items)]

    def current(self, items: Items | None) -> Sheet | None:
        """The sheet that the visitor is working on."""
        sheets = [] if items is None or self.planning else self.drawn_from(items)
        return sheets[-1] if sheets else None

    def open(self, sheet: Sheet) -> None:
        """Make this the sheet to work on. Whatever differs from its last state was done now."""
        before = self.sheets.pop(sheet.draw, Sheet(sheet.draw)).answers
        times = self._times.setdefault(sheet.draw, {})
        now = max(_now(), self._last_change(sheet.draw) + 1)
        # A skip has no time, so that it never replaces an answer from another tab.
        for number in {at for at, text in before.items() ^ sheet.answers.items() if text != SKIP}:
            times[number] = now
        self.sheets[sheet.draw], self.planning = sheet, False
        self._revision += 1

    def resume(self, draw: Draw) -> None:
        self.open(self.sheets[draw])

    def extend(self, draw: Draw, items: Items, total: int) -> None:
        self.open(self.sheets[draw].extended(items, total))

    def add_upload(self, upload: Sheet, data_name: str) -> None:
        """It only adds answers. Those that differ wait in `contested`."""
        known = replace(self.sheets.get(upload.draw, upload), notes=(), data_name=data_name)
        self._undelete(upload.draw)
        self._open_from_file(known.merged(upload), upload)
        self.contested[upload.draw] = upload

    def settle(self, draw: Draw, take: bool) -> None:
        sheet, upload = self.sheets[draw], self.contested.pop(draw, None)
        if upload and take:
            taken = replace(sheet, answers={**sheet.answers, **sheet.disagreements(upload)})
            self._open_from_file(taken, upload)

    def settle_blanks(self, draw: Draw, meaning: BlankTruth) -> None:
        self._open_from_file(self.sheets[draw].with_blanks_as(meaning))

    def _open_from_file(self, sheet: Sheet, upload: Sheet | None = None) -> None:
        """A change that is no answer given on the page. Warnings name a file only if it has all the answers."""
        is_as_uploaded = self.is_as_uploaded(sheet.draw)
        if upload:
            has_every_answer = sheet.answers == upload.answers
            is_as_uploaded = is_as_uploaded or has_every_answer
            sheet = replace(sheet, name=upload.name if has_every_answer else "")
        self.open(sheet)
        if is_as_uploaded:
            self._upload_times[sheet.draw] = self._last_change(sheet.draw)

    def is_as_uploaded(self, draw: Draw) -> bool:
        """Whether all answers came from files."""
        return 0 < self._last_change(draw) <= self._upload_times.get(draw, 0)

    def _last_change(self, draw: Draw) -> int:
        return max(self._times.get(draw, {}).values(), default=0)

    def delete(self, draw: Draw) -> None:
        for record in (self.sheets, self.contested, self._times, self._upload_times):
            record.pop(draw, None)
        self._deletions[draw.serial.hex()] = _now(), True

    def bring_back(self, sheet: Sheet) -> None:
        self._undelete(sheet.draw)
        self.open(sheet)

    def _undelete(self, draw: Draw) -> None:
        if draw.serial.hex() in self._deletions:
            self._deletions[draw.serial.hex()] = _now(), False
        self.deleted_elsewhere = []

    def on_screen(self, sheet: Sheet) -> OnScreen:
        return OnScreen(sheet.draw, sheet.next_number, self._revision)

    def _is_unchanged(self, shown: OnScreen) -> bool:
        return shown.draw in self.sheets and shown == self.on_screen(self.sheets[shown.draw])

    def answer(self, shown: OnScreen, answer: str) -> None:
        if shown.number is None or not self._is_unchanged(shown):
            return
        sheet = self.sheets[shown.draw]
        self.open(replace(sheet, answers={**sheet.answers, shown.number: answer}))
        self.replaced, self.deleted_elsewhere = [], []
        self._history.append((shown.draw, shown.number))

    def undo(self, shown: OnScreen) -> None:
        """Take back the last answer given in this visit, or else the one before the open question."""
        if not self._is_unchanged(shown):
            return
        draw, sheet = shown.draw, self.sheets[shown.draw]
        before = [number for number in sorted(sheet.answers) if number < (sheet.next_number or float("inf"))]
        typed = [number for of, number in self._history if of == draw and number in sheet.answers]
        last = (typed or before)[-1:]
        self.undone |= {(draw, number): sheet.answers[number] for number in last}
        self.open(replace(sheet, answers={at: text for at, text in sheet.answers.items() if at not in last}))

    def mirror(self) -> None:
        """Write to the browser's storage, first taking in whatever another visit left there."""
        data = {"slot": SLOT, "session": self._session, "merged": self._merged, "text": self._as_text()}
        st.components.v2.component("cvicore_answers", js=_SCRIPT)(
            key="unseen-answers",
            data=data,
            on_found_change=lambda: self.restore(st.session_state["unseen-answers"]["found"]),
            on_failed_change=lambda: setattr(self, "unsaved", True),
        )

    def restore(self, stored: str) -> None:
        """A sheet that is new to this visit goes before the one that is being worked on."""
        self._merged, _, text = stored.partition("\n")
        working_on = list(self.sheets)[-1:]
        with suppress(json.JSONDecodeError):
            for entry in json.loads(text):
                self._restore_entry(*entry)
        for draw in working_on:
            self.sheets[draw] = self.sheets.pop(draw)
        for draw in [draw for draw in self.sheets if self._deletions.get(draw.serial.hex(), (0, False))[1]]:
            sheet = self.sheets.pop(draw)
            if draw in working_on:
                self.deleted_elsewhere.append(sheet)

    def _restore_entry(
        self, data_name: str, answers: dict[str, str], times: dict[str, Any] | None = None, uploaded: int = 0
    ) -> None:
        """An entry of `_as_text`. Earlier releases stored fewer fields."""
        times = times or {}
        if not answers:
            for serial, change in times.items():
                self._deletions[serial] = max(tuple(change), self._deletions.get(serial, (0, False)))
            return
        with suppress(InputError):
            sheet = from_keys("", ((key, answer, "") for key, answer in answers.items()))
            self._take_in(replace(sheet, data_name=data_name), {int(at): when for at, when in times.items()})
            self._upload_times[sheet.draw] = max(uploaded, self._upload_times.get(sheet.draw, 0))

    def _take_in(self, other: Sheet, other_times: dict[int, int]) -> None:
        """Of two answers to a question, or an answer and its undoing, the later stands."""
        known, times = self.sheets.get(other.draw, other), self._times.setdefault(other.draw, {})
        merged = known.merged(other)
        answers: dict[int, str | None] = {**merged.answers}
        for at, own in known.numbers_for(other).items():
            mine, theirs = times.get(own, 0), other_times.get(at, 0)
            if mine != theirs:
                answers[own] = known.answers.get(own) if mine > theirs else other.answers.get(at)
                times[own] = max(mine, theirs)
                lost = other.answers.get(at) if mine > theirs else known.answers.get(own)
                if answers[own] and lost not in (None, SKIP, answers[own]):
                    self.replaced.append((other.draw, own, str(lost)))
        self.sheets[other.draw] = replace(merged, answers={at: text for at, text in answers.items() if text})

    def _as_text(self) -> str:
        """Each sheet as its keys with their answers: row numbers, but none of the data's own text."""
        stored: list[tuple[str, dict[str, str], Mapping[Any, Any], int]] = [
            (
                sheet.data_name,
                {key: sheet.answers.get(number, "") for number, key in self._keys_of(sheet).items()},
                self._times.get(sheet.draw, {}),
                self._upload_times.get(sheet.draw, 0),
            )
            for sheet in self.sheets.values()
        ]
        if self._deletions:  # As a sheet with no questions.
            stored.append(("", {}, self._deletions, 0))
        return json.dumps(stored) if stored else ""

    def _keys_of(self, sheet: Sheet) -> dict[int, str]:
        if sheet.draw not in self._keys or self._keys[sheet.draw][0] != sheet.questions:
            keys = {number: write_key(sheet.draw, number, each) for number, each in sheet.questions.items()}
            self._keys[sheet.draw] = sheet.questions, keys
        return self._keys[sheet.draw][1]


def _now() -> int:
    return time.time_ns() // 10**6


def answer_store() -> AnswerStore:
    return st.session_state.setdefault("answer-store", AnswerStore())
