"""Formulas of the four pair counts. The text is parsed into a tree, and is never run as code."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from cvicore.contingency import Number, PairCounts
from cvicore.errors import InputError

MOST_LETTERS = 500
MOST_DEPTH = 30
LARGEST_EXPONENT = 10

_COUNTS = {"k11": "k_{11}", "k10": "k_{10}", "k01": "k_{01}", "k00": "k_{00}", "M": "M"}
_OF_ONE: dict[str, Callable[..., Number]] = {"sqrt": np.sqrt, "log": np.log, "exp": np.exp, "abs": np.abs}
_OF_SEVERAL: dict[str, Callable[..., Number]] = {"min": np.minimum, "max": np.maximum}
_OPERATORS: dict[str, Callable[..., Number]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}
ALLOWED = "k11, k10, k01, k00, their sum M, numbers, + - * / ^, brackets, sqrt, log, exp, abs, min and max"

_TOKEN = re.compile(r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[A-Za-z_]\w*|\*\*|\S", re.ASCII)
_SPELLINGS = {"**": "^", "−": "-", "×": "*", "·": "*"}
_SHOWN_AROUND = 30


@dataclass(frozen=True)
class Formula:
    """A number, a count, or an operator or a function with its operands."""

    symbol: str
    operands: tuple["Formula", ...] = ()

    def __call__(self, k: PairCounts) -> Number:
        """In floats, so that no input can make it slow. 0/0 is NaN."""
        counts = {name: np.asarray(count, float) for name, count in k._asdict().items()}
        counts["M"] = np.asarray(k.total, float)
        with np.errstate(all="ignore"):
            return self._value(counts) + np.zeros_like(counts["M"])

    def _value(self, counts: dict[str, Number]) -> Number:
        if not self.operands:
            return counts[self.symbol] if self.symbol in _COUNTS else np.float64(self.symbol)
        values = [operand._value(counts) for operand in self.operands]
        if self.symbol == "negative":
            return -values[0]
        if self.symbol in _OF_ONE:
            return _OF_ONE[self.symbol](values[0])
        return reduce((_OPERATORS | _OF_SEVERAL)[self.symbol], values)

    @property
    def has_counts(self) -> bool:
        return self.symbol in _COUNTS or any(operand.has_counts for operand in self.operands)

    @property
    def latex(self) -> str:
        if not self.operands:
            return _COUNTS.get(self.symbol) or re.sub(r"[eE]\+?(.+)", r"\\cdot10^{\1}", self.symbol)
        first, last = self.operands[0], self.operands[-1]
        sums = ("+", "-", "negative")
        if self.symbol == "+":
            return f"{first.latex}+{last._bracketed('negative')}"
        if self.symbol == "-":
            return f"{first.latex}-{last._bracketed(*sums)}"
        if self.symbol == "negative":
            return f"-{first._bracketed(*sums)}"
        if self.symbol == "*":
            return rf"{first._bracketed('+', '-')}\cdot {last._bracketed(*sums)}"
        if self.symbol == "/":
            return rf"\frac{{{first.latex}}}{{{last.latex}}}"
        if self.symbol == "^":
            return f"{{{first._bracketed(*sums, *_OPERATORS)}}}^{{{last.latex}}}"
        if self.symbol == "sqrt":
            return rf"\sqrt{{{first.latex}}}"
        if self.symbol == "abs":
            return rf"\left|{first.latex}\right|"
        return rf"\{self.symbol}\left({', '.join(operand.latex for operand in self.operands)}\right)"

    def _bracketed(self, *symbols: str) -> str:
        return rf"\left({self.latex}\right)" if self.symbol in symbols else self.latex


def parse_formula(text: str) -> Formula:
    if len(text) > MOST_LETTERS:
        raise _error(text, MOST_LETTERS, f"A formula can have at most {MOST_LETTERS} characters")
    return _Parser(text).whole()


def _error(text: str, place: int, problem: str) -> InputError:
    start = max(place - _SHOWN_AROUND, 0)
    excerpt = " ".join(f"{text[start:place]}▸{text[place : place + _SHOWN_AROUND]}".split())
    return InputError(f"{problem}, at character {place + 1}: “{'…' if start else ''}{excerpt}”.")


class _Token(NamedTuple):
    text: str
    place: int
    is_number: bool = False


class _Parser:
    """By recursive descent. Each method reads one level of the usual order of operations."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [
            _Token(_SPELLINGS.get(match[0], match[0]), match.start(), bool(match["number"]))
            for match in _TOKEN.finditer(text)
        ]
        self._tokens.append(_Token("", len(text)))
        self._tokens.reverse()
        self._depth = 0

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _fail(self, token: _Token, problem: str) -> InputError:
        return _error(self._text, token.place, problem)

    def whole(self) -> Formula:
        formula = self._sum()
        if self._next.text == ")":
            raise self._fail(self._next, "This bracket was never opened")
        if self._next.text:
            raise self._fail(self._next, "The formula needs one of + - * / ^ here")
        return formula

    def _sum(self) -> Formula:
        formula = self._product()
        while self._next.text in ("+", "-"):
            formula = Formula(self._tokens.pop().text, (formula, self._product()))
        return formula

    def _product(self) -> Formula:
        formula = self._signed()
        while self._next.text in ("*", "/"):
            formula = Formula(self._tokens.pop().text, (formula, self._signed()))
        return formula

    def _signed(self) -> Formula:
        """Everything that nests passes through here."""
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise self._fail(self._next, f"A formula can nest at most {MOST_DEPTH} deep")
        if self._next.text in ("+", "-"):
            is_negative = self._tokens.pop().text == "-"
            formula = Formula("negative", (self._signed(),)) if is_negative else self._signed()
        else:
            formula = self._power()
        self._depth -= 1
        return formula

    def _power(self) -> Formula:
        base = self._operand()
        if self._next.text != "^":
            return base
        self._tokens.pop()
        start = self._next
        exponent = self._signed()
        if exponent.has_counts or not abs(exponent(PairCounts(0, 0, 0, 0))) <= LARGEST_EXPONENT:
            raise self._fail(
                start, f"An exponent must be a number from -{LARGEST_EXPONENT} to {LARGEST_EXPONENT}"
            )
        return Formula("^", (base, exponent))

    def _operand(self) -> Formula:
        token = self._next
        if not token.text:
            raise self._fail(token, "The formula ends too early")
        self._tokens.pop()
        if token.is_number and not math.isfinite(float(token.text)):
            raise self._fail(token, "This number is too large")
        if token.is_number or token.text in _COUNTS:
            return Formula(token.text)
        if token.text == "(":
            formula = self._sum()
            self._expect(")")
            return formula
        if token.text in _OF_ONE or token.text in _OF_SEVERAL:
            return self._call(token)
        raise self._fail(token, f"A formula can hold only {ALLOWED}, and this is none of them")

    def _call(self, function: _Token) -> Formula:
        self._expect("(")
        operands = [self._sum()]
        while self._next.text == "," and function.text in _OF_SEVERAL:
            self._tokens.pop()
            operands.append(self._sum())
        self._expect(")")
        if function.text in _OF_SEVERAL and len(operands) < 2:
            raise self._fail(function, f"{function.text} takes two or more values")
        return Formula(function.text, tuple(operands))

    def _expect(self, text: str) -> None:
        if self._next.text != text:
            raise self._fail(self._next, f"The formula needs “{text}” here")
        self._tokens.pop()
