"""The steps from tables and options to a complete layout, in their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from cvicore.errors import InputError
from cvicore.formatting import quoted
from cvicore.messages import Message
from cvicore.reading import names
from cvicore.reading.applying.apply import naming
from cvicore.reading.applying.validity import TooFewLabelings, check_roles, for_purpose
from cvicore.reading.layout import RUN_KEYS, Kind, Layout
from cvicore.reading.options import Purpose, ReadOptions
from cvicore.reading.proposing import ids, kinds, long_tables, other_columns, runs, shapes, versions
from cvicore.reading.proposing.answers import confirming_options
from cvicore.reading.proposing.candidates import find_candidates
from cvicore.reading.proposing.drafts import Question, SourceDraft, TableDraft
from cvicore.reading.proposing.stated import Statements, follow_layout
from cvicore.reading.proposing.truth import find_truth
from cvicore.reading.sources import Parsed, entries_for


class Place(NamedTuple):
    """A column of one of the tables."""

    table: str
    column: str


@dataclass(frozen=True, eq=False)
class Proposal:
    """A complete layout. With no questions, the user and the conventions have settled all of it."""

    layout: Layout
    asked: Sequence[Question]
    sources: Sequence[SourceDraft]

    @cached_property
    def questions(self) -> list[Message]:
        """Data sets with the same columns raise the same ones."""
        return list(dict.fromkeys(Message(each.code, each.text, each.remedy) for each in self.asked))

    @property
    def notes(self) -> list[Message]:
        """On conventions that a reader would not see in the list of roles."""
        return list(dict.fromkeys(note for source in self.sources for note in source.notes))

    @cached_property
    def open_columns(self) -> set[Place]:
        return {
            Place(column.table.title, part)
            for each in self.asked
            for column in each.columns
            for part in column.parts
        }

    @cached_property
    def answers(self) -> dict[str, Any]:
        """The options that confirm it."""
        return confirming_options(self.asked, self.sources)

    @cached_property
    def likely_kinds(self) -> dict[Place, Kind]:
        """What the columns seem to hold, should the user choose to score them."""
        return {
            Place(column.table.title, part): column.kind
            for source in self.sources
            for column in source.columns()
            if column.kind
            for part in column.parts
        }

    def check_usable(self, purpose: Purpose) -> None:
        """Confirming is no use if the roles cannot be scored. The refusal says what was set aside, and why."""
        entries = {entry.file: entry for entry in self.layout.tables}
        for source in self.sources:
            own = for_purpose([entries[table.title] for table in source.tables], self.layout, purpose)
            with naming(source.tables[0].title, len(self.sources)):
                try:
                    check_roles(own, purpose)
                except TooFewLabelings as error:
                    raise _with_reasons(error, source) from None


def _with_reasons(error: InputError, source: SourceDraft) -> InputError:
    by_reason: dict[str, list[str]] = {}
    for column in source.having("unused", "description", "group"):
        if column.objection or column.suspicion:
            by_reason.setdefault(column.objection or column.suspicion, []).append(column.name)
    if not by_reason:
        return error
    reasons = "; ".join(
        f"{'each of ' if len(columns) > 1 else ''}{quoted(columns)} {reason}"
        for reason, columns in by_reason.items()
    )
    return InputError(
        f"{error.text} Of those, {reasons}.", "To score a column all the same, name it with {candidates}."
    )


def propose(parsed: Parsed, options: ReadOptions, purpose: Purpose) -> Proposal:
    settings = options.settings
    tables = {
        title: TableDraft(title, raw, settings.missing, parsed.counted)
        for title, raw in parsed.tables.items()
    }
    asked = _format_questions(parsed)
    is_joined, of_files = _are_joined(parsed, list(tables.values()), options, purpose)
    asked += of_files
    asked += _follow_layout(parsed, tables, options, purpose)
    sources = {
        title: SourceDraft([tables[name] for name in members], options, purpose, parsed.is_ordered)
        for title, members in parsed.sources(is_joined).items()
    }
    statements = [Statements(source) for source in sources.values()]
    for title, stated in zip(sources, statements, strict=True):
        with naming(title, len(sources)):
            _settle_rows(stated)
    only = _runs_of_long_tables(statements, options)
    for source in sources.values():
        _settle_labelings(source, has_named_runs=bool(only))
    if purpose == "study":
        runs.share_candidates(list(sources.values()))
        other_columns.find_groups_of_data_sets(list(sources.values()))
    for source in sources.values():
        _finish(source)
        asked += source.questions

    entries = {title: table.finished() for title, table in tables.items()}
    layout = replace(settings, tables=tuple(entries.values()), join=is_joined)
    for question in asked:
        layout = replace(layout, noise_for=layout.noise_for | question.options.get("noise", {}))
    true_runs = tuple(dict.fromkeys(name for source in sources.values() for name in source.true_runs))
    if any(source.having("method") for source in sources.values()):
        layout = replace(layout, true_runs=true_runs)
    elif layout.true_runs:
        layout = replace(layout, true_runs=None)
    if options.ignore is not None:
        truths = [column.name for source in sources.values() for column in source.having("truth")]
        truths += true_runs
        ignored = {name: (*layout.missing_in([name]), options.ignore) for name in truths}
        layout = replace(layout, missing_for=layout.missing_for | ignored, blank_truth="unknown")
    if options.candidates is not None:
        layout = replace(layout, only=only)
    if purpose == "study":
        places, of_names = runs.place_runs(list(sources.values()), entries, options)
        proposed = [pattern for question in of_names for pattern in question.options["pattern"]]
        layout = replace(layout, runs=places, patterns=tuple(dict.fromkeys([*layout.patterns, *proposed])))
        asked += of_names
    return Proposal(layout, asked, list(sources.values()))


def _format_questions(parsed: Parsed) -> list[Question]:
    return [
        Question(
            question.code,
            question.text,
            about=None,
            options={"file_format": {title: answer["file_format"]}},
            remedy="If not, set {file_format}.",
        )
        for title, table in parsed.tables.items()
        for question in table.questions
        for answer in question.answers.values()
    ]


def _are_joined(
    parsed: Parsed, tables: Sequence[TableDraft], options: ReadOptions, purpose: Purpose
) -> tuple[bool, list[Question]]:
    if len(tables) == 1:
        return True, []
    if parsed.data_sets is not None:
        return False, []
    stated = options.join
    if stated is None and options.layout and len(options.layout.tables) > 1:
        stated = options.layout.join
    if purpose != "study":
        if stated is False:
            raise InputError("These files are a data set each.", "Make a study of them, with {study}.")
        return True, []
    return runs.are_joined(tables, options) if stated is None else (stated, [])


def _follow_layout(
    parsed: Parsed, tables: Mapping[str, TableDraft], options: ReadOptions, purpose: Purpose
) -> list[Question]:
    entries = entries_for(list(tables), options, purpose)
    for table, entry in zip(tables.values(), entries, strict=True):
        if entry and "stable ids" not in table.raw.defined.values():
            follow_layout(table, entry, options.layout_must_fit)
    layout = options.layout
    if layout is None or not layout.join or len(tables) == 1:
        return []
    lacking = [entry.file for entry in layout.tables if entry.having("truth") and entry not in entries]
    if lacking and options.layout_must_fit and not any(entry and entry.having("truth") for entry in entries):
        raise InputError(f"The layout has its truth in {quoted(lacking)}, and no such file was given.")
    renamed = {
        title: entry for title, entry in zip(tables, entries, strict=True) if entry and entry.file != title
    }
    names_the_truth = options.truths or any(word == "truth" for _, word in options.roles)
    if not renamed or names_the_truth:
        return []
    # The user's order holds, unless it makes a candidate of a file that is newly named like a truth.
    has_misplaced_truth = any(
        names.as_truth(title) > names.as_truth(entry.file) and not entry.having("truth")
        for title, entry in renamed.items()
    )
    if parsed.is_ordered and (purpose == "diff" or not has_misplaced_truth):
        return []
    text = "The files have other names than those in the layout, so they may be in another order."
    return [Question("file-order", text, [column for table in tables.values() for column in table.columns])]


def _settle_rows(stated: Statements) -> None:
    """What each row is, how the files join, and which columns cannot be labelings."""
    source = stated.source
    stated.follow_on_columns()
    if source.purpose == "diff":
        versions.follow_named_versions(source)
    for table in source.tables:
        kinds.merge_stated_blocks(table)
        shapes.find_matrix(source, table)
    for table in source.tables:
        shapes.find_pairs(source, table)
        kinds.find_blocks(source, table)
    ids.find_ids(source)
    stated.follow_descriptions()
    for table in source.tables if source.purpose != "diff" else ():
        long_tables.find_data_sets(source, table)
        long_tables.find_runs(source, table)
        shapes.find_count(source, table)
    if source.is_joined:
        ids.settle_join(source)
    else:
        ids.settle_single_table(source)
    other_columns.find_coordinates(source)
    other_columns.find_groups(source)
    for table in source.tables:
        id = next(iter(table.having("id")), None)
        for column in table.columns:
            if column.role is None or column.is_scored:
                kinds.find_lists(source, column)
                if id:
                    kinds.find_pointers(source, column, id)
    other_columns.rule_out_non_labels(source)
    stated.follow_on_labelings()


def _runs_of_long_tables(statements: Sequence[Statements], options: ReadOptions) -> tuple[str, ...]:
    """The named candidates that are no column. Only in a long table can they be anything else."""
    found = {named for stated in statements for named in stated.found}
    for wanted, _ in options.roles:
        if ("roles", wanted) not in found:
            raise statements[0].not_found("roles", wanted)
    unknown = tuple(wanted for wanted in options.candidates or () if ("candidates", wanted) not in found)
    if unknown and not any(stated.source.having(*RUN_KEYS) for stated in statements):
        raise statements[0].not_found("candidates", unknown[0])
    return unknown


def _settle_labelings(source: SourceDraft, has_named_runs: bool) -> None:
    if source.purpose == "diff":
        versions.find_versions(source)
        return
    runs.vouch_for_patterns(source)
    find_truth(source)
    if has_named_runs:
        for column in source.possible_labelings():
            if not column.table.having(*RUN_KEYS):
                column.objection = "was not named"
    if has_named_runs or source.options.candidates is None:
        find_candidates(source)


def _finish(source: SourceDraft) -> None:
    other_columns.settle_the_rest(source)
    for table in source.tables:
        shapes.tell_weight_from_count(table)
        scored = [column for column in table.columns if column.is_scored]
        for column in scored:
            if source.options.overlapping and column.kind is None:
                column.kind = "sets"
            kinds.ask_about_other_pointers(column)
        if source.purpose != "diff":
            kinds.find_repeated_ids(source, table)
        for column in scored:
            if column.kind_question:
                source.ask("kind", column.kind_question, [column], about="kinds", options=column.kind_options)
