"""The options that confirm a proposal, so that a user can paste them."""

from collections.abc import Sequence
from typing import Any

from cvicore.reading.applying.titles import shared_prefix
from cvicore.reading.lookup import matching
from cvicore.reading.proposing.drafts import ColumnDraft, Question, SourceDraft
from cvicore.reading.proposing.stated import columns_called


def confirming_options(questions: Sequence[Question], sources: Sequence[SourceDraft]) -> dict[str, Any]:
    """As keywords of the library's functions."""
    answers = _Answers(sources)
    topics = {question.about for question in questions}
    if "truth" in topics:
        answers.add_truth()
    if "candidates" in topics:
        answers.add_candidates()
    if "versions" in topics:
        answers.add_versions()
    for question in questions:
        for column in question.columns:
            if question.about == "roles":
                answers.add_word(column, str(column.role))
            elif question.about == "kinds":
                answers.add_word(column, str(column.kind))
        for option, value in question.options.items():
            answers.add(option, value)
    return answers.keywords


class _Answers:
    def __init__(self, sources: Sequence[SourceDraft]) -> None:
        self.sources = sources
        self.tables = [table for source in sources for table in source.tables]
        self.keywords: dict[str, Any] = {}
        self._namesakes: dict[str, list[ColumnDraft]] = {}
        for table in self.tables:
            for column in table.columns:
                self._namesakes.setdefault(column.name.casefold(), []).append(column)

    def add(self, option: str, value: Any) -> None:
        if isinstance(value, dict):
            for name, word in value.items():
                self._add_under(option, name, word)
        elif isinstance(value, list):
            self.keywords[option] = list(dict.fromkeys([*self.keywords.get(option, []), *value]))
        else:
            self.keywords[option] = value

    def _add_under(self, option: str, name: str, word: str) -> None:
        """A name has at most two words, such as a role and a kind."""
        words = self.keywords.setdefault(option, {})
        earlier = words.setdefault(name, word)
        if isinstance(earlier, str) and earlier != word:
            words[name] = [earlier, word]

    def add_truth(self) -> None:
        truths = [source.having("truth")[:1] for source in self.sources]
        spellings = {self._spelled(column) for own in truths for column in own}
        runs = list(dict.fromkeys(name for source in self.sources for name in source.true_runs))
        if runs:
            self.add("truth", runs if len(runs) > 1 else runs[0])
        elif not spellings:
            self.add("no_truth", True)
        elif len(spellings) == 1:
            self.add("truth", spellings.pop())
        else:
            for column in (column for own in truths for column in own):
                self.add_word(column, "truth")

    def add_candidates(self) -> None:
        candidates = [column for source in self.sources for column in source.having("candidate")]
        if self.sources[0].options.candidates is None:
            self.add("candidates", [*map(self._spelled, candidates)])
            return
        # The user has named a long table's runs, which leaves its column of labels to be said.
        for source in self.sources:
            for column in source.having("candidate", "unused"):
                if not column.is_stated and not column.objection:
                    self.add_word(column, str(column.role))

    def add_versions(self) -> None:
        by_version = {column.version: column for column in self.sources[0].columns()}
        names = [by_version[age].name for age in ("old", "new") if age in by_version]
        self.add("column", list(dict.fromkeys(names)))

    def add_word(self, column: ColumnDraft, word: str) -> None:
        for name in self._of_parts(column) if column.is_block else [self._spelled(column)]:
            self._add_under("roles", name, word)

    def _spelled(self, column: ColumnDraft) -> str:
        """Its own name, unless that would also mean a column with another role."""
        namesakes = self._namesakes[column.name.casefold()]
        if all((other.role, other.kind) == (column.role, column.kind) for other in namesakes):
            return column.name
        if all(other.table is column.table for other in namesakes):
            return column.name  # They differ in letter case, and the exact name wins.
        return f"{column.table.title}: {column.name}"

    def _of_parts(self, block: ColumnDraft) -> list[str]:
        """With * if that fits its columns and no others."""
        table = block.table
        wildcard = shared_prefix(block.parts) + "*"
        names = (
            [wildcard] if matching(wildcard, table.raw.columns) == list(block.parts) else list(block.parts)
        )
        others = [other for other in self.tables if other is not table]
        is_elsewhere = any(columns_called(name, others) for name in names)
        return [f"{table.title}: {name}" if is_elsewhere else name for name in names]
