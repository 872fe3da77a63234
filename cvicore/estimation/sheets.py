"""Numbered questions about a file's items, with the answers given so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from scipy.special import bdtrc

from cvicore.arguments import BlankTruth, Policy, Seed, generator, whole_number
from cvicore.errors import InputError, TooLargeError
from cvicore.estimation.designs import ALONE, DESIGNS, SAME, SKIP, EntityDesign, Question, fellows
from cvicore.estimation.id_lists import check_ids_can_be_listed
from cvicore.estimation.items import Items
from cvicore.estimation.keys import MAX_QUESTIONS, Draw
from cvicore.estimation.pair_spaces import pair_count
from cvicore.estimation.planning import Forecast, worth_planning
from cvicore.estimation.results import Evidence
from cvicore.estimation.sampling import Sampler
from cvicore.formatting import counted, quoted
from cvicore.indices import Index
from cvicore.messages import Message

_BY_CHANCE = 1e-4
_FEWEST_TO_QUESTION, _FEWEST_MATCHES, _FEWEST_AGREED = 50, 20, 8
_RARELY = 0.15


class OtherDataError(InputError):
    """A sheet is sound, but not for these items."""


@dataclass(frozen=True)
class Sheet:
    """Questions by number from 1, in random order. An answer is SKIP, or what its design says."""

    draw: Draw
    questions: Mapping[int, Question] = field(default_factory=dict)
    answers: Mapping[int, str] = field(default_factory=dict)
    name: str = field(default="", compare=False)
    """Of the file that its answers were read from, if they were."""
    data_name: str = field(default="", compare=False)
    """Of the data that it was drawn from, where a page keeps it among others."""
    notes: tuple[Message, ...] = field(default=(), compare=False)
    shown: tuple[str, ...] = field(default=(), compare=False)
    """The columns that its file showed to the judge."""

    @classmethod
    def blank(
        cls,
        items: Items,
        candidates: Sequence[str],
        kind: str = "pairs",
        *,
        stratify: bool = True,
        replace: bool = False,
        policy: Policy | None = None,
        rng: Seed = None,
    ) -> "Sheet":
        """With no questions yet: `extended` draws them. `kind` is one of DESIGNS, or "difference"."""
        in_effect = policy or items.default_policy
        partitions = [items.partition(name, in_effect) for name in candidates]
        if kind == "entities":
            check_ids_can_be_listed(items)
        if kind == "difference":
            kind, sampler = "pairs", Sampler.between(partitions[0], partitions[1], replace)
        else:
            sampler = Sampler.of(partitions, stratify and kind == "pairs", replace and kind == "pairs")
        design = DESIGNS[kind](**vars(sampler.design))
        return cls(
            Draw(
                generator(rng).bytes(4),
                items.digest,
                design,
                in_effect,
                policy is not None or in_effect == "singletons",
            )
        )

    def reseeded(self) -> "Sheet":
        """A blank sheet of the same design, that will draw other questions."""
        return replace(
            self, draw=replace(self.draw, serial=np.random.default_rng().bytes(4)), questions={}, answers={}
        )

    def policy_in(self, items: Items) -> Policy:
        """What the candidates' unassigned items count as in its estimates."""
        return self.draw.policy if self.draw.is_policy_chosen else items.default_policy

    @property
    def _in_words(self) -> str:
        return f"“{self.name}”" if self.name else "this sample"

    @property
    def noun(self) -> str:
        return self.draw.design.gives.noun

    @property
    def is_checked_as_it_grows(self) -> bool:
        """A sample for a difference is extended until it names a winner. Any other is planned, and read once."""
        return bool(self.draw.design.disputed)

    @property
    def most(self) -> int:
        """How many questions there can be."""
        design = self.draw.design
        return MAX_QUESTIONS if design.replace else min(design.possible, MAX_QUESTIONS)

    @property
    def given(self) -> int:
        return sum(answer != SKIP for answer in self.answers.values())

    @property
    def next_number(self) -> int | None:
        return min(self.questions.keys() - self.answers.keys(), default=None)

    def evidence(self) -> Evidence:
        """The questions up to the last that was answered or skipped. The rest have merely not been reached."""
        reached = range(1, max(self.answers, default=1) + 1)
        asked = np.transpose([self.questions.get(at, Question(0, 0)) for at in reached])
        return self.draw.design.evidence(asked, [self.answers.get(at, SKIP) for at in reached], self.notes)

    def forecasts(self, items: Items, index: Index, guess: float) -> list[Forecast]:
        """The half-width to expect for each candidate as the sheet grows. Its answers are the pilot."""
        pilot = self.evidence() if self.given >= 2 else None
        names = self.candidates_in(items) or items.rows.candidates
        self._check_can_grow(items)
        candidates = worth_planning([items.partition(name, self.draw.policy) for name in names])
        return [self.draw.design.forecast(each, index, guess, pilot) for each in candidates]

    def candidates_in(self, items: Items) -> list[str]:
        """The columns that the sheet was drawn for, whatever they are called now. Other data has none."""
        wanted, found = set(self.draw.design.digests), dict[str, bytes]()
        if self._has_the_ids_of(items):
            rows = items.rows
            for name in chain(rows.candidates, rows.others, filter(None, [rows.truth])):
                if name not in rows.candidates and wanted <= {*found.values()}:
                    break
                digest = items.partition(name, self.draw.policy).digest
                if digest in wanted:
                    found[name] = digest
        return list(found)

    def rivals_in(self, items: Items) -> list[str]:
        """The two candidates that the sheet was drawn to compare, if it was and both are unchanged."""
        names = self.candidates_in(items) if self.draw.design.disputed else []
        by_digest = {items.partition(name, self.draw.policy).digest: name for name in reversed(names)}
        return [by_digest[each] for each in self.draw.design.digests] if len(by_digest) == 2 else []

    def scored_in(self, items: Items, shown: Sequence[str]) -> tuple[list[str], list[Message]]:
        """The candidates to score, those added or changed since the draw too; and notes on any others."""
        names, seen = self.candidates_in(items), {*shown, *self.shown}
        later = [name for name in items.rows.candidates if name not in names]
        if self.rivals_in(items):
            text = f"Not scored: {quoted(later)}. This sample was drawn to compare two others."
            return names, [Message("not-scored", text)] if later else []
        swayed = [name for name in later if name in seen] if names or {*later} - seen else []
        added, notes = [name for name in later if name not in swayed], []
        kept = [name for name in names if name not in items.rows.candidates]
        if kept:
            notes.append(
                Message("drawn-for", f"Scored all the same, as the sample was drawn for it: {quoted(kept)}.")
            )
        if swayed:
            notes.append(Message("not-scored", f"Not scored: {quoted(swayed)}, which the judge was shown."))
        if added:
            text = f"The sample was not drawn for {quoted(added)} as it stands now, but serves for it too."
            notes.append(Message("added-later", text))
        return names + added, notes

    def fits(self, items: Items) -> bool:
        """Ids such as 1, 2, 3 fit any data, so a candidate must be unchanged or agree with the answers."""
        if self.candidates_in(items):
            return True
        return (
            items.has_ids
            and self._has_the_ids_of(items)
            and self.given >= 2
            and self._agrees_with_some(items)
        )

    def _agrees_with_some(self, items: Items, by_chance: float = _BY_CHANCE) -> bool:
        """Whether a candidate joins more of the matches than it would of the pairs that were asked about."""
        evidence = self.evidence()
        matches, asked = evidence.matches, evidence.judged_pairs
        for name in dict.fromkeys([*self.candidates_in(items), *items.rows.candidates]):
            candidate = items.partition(name, self.policy_in(items))
            share = (
                candidate.pairs / pair_count(len(items)) if asked is None else candidate.joins(*asked).mean()
            )
            if bdtrc(int(candidate.joins(*matches).sum()) - 1, matches.shape[1], share) < by_chance:
                return True
        return False

    @property
    def blanks(self) -> list[int]:
        """The questions above the last answer that have none. In a sheet of entities, that may mean no duplicate."""
        if not isinstance(self.draw.design, EntityDesign):
            return []
        last = max(self.answers, default=0)
        return [at for at in self.questions if at < last and at not in self.answers]

    def with_blanks_as(self, meaning: BlankTruth) -> "Sheet":
        answer = ALONE if meaning == "alone" else SKIP
        return replace(self, answers={**dict.fromkeys(self.blanks, answer), **self.answers})

    def doubts(self, items: Items) -> list[Message]:
        doubts = []
        if self.blanks:
            text = (
                f"{counted(len(self.blanks), 'question')} above the last answer in {self._in_words} are blank, and are "
                "left out. If those records have no duplicate, the estimates are too low."
            )
            answers = {
                "Not known: skip them": {"blank_truth": "unknown"},
                "No duplicate": {"blank_truth": "alone"},
            }
            doubts.append(
                Message("blank-answers", text, "Set {blank_truth}.", (), "What does a blank mean?", answers)
            )
        if self.given >= _FEWEST_TO_QUESTION and self._seems_shuffled(items):
            text = (
                f"The answers in {self._in_words} agree with no candidate more than by chance. That happens when only "
                "the column of answers was sorted or pasted. Check some rows."
            )
            doubts.append(Message("unrelated-answers", text))
        return doubts

    def _seems_shuffled(self, items: Items) -> bool:
        design, given = self.draw.design, {at: text for at, text in self.answers.items() if text != SKIP}
        candidates = [items.partition(name, self.draw.policy) for name in self.candidates_in(items)]
        if isinstance(design, EntityDesign):  # The records of one answer match each other in any row.
            links = np.transpose(
                [(self.questions[at].first, other) for at in given for other in fellows(given[at])[:1]]
            )
            is_linked = (candidate.joins(*links).mean() > _RARELY for candidate in candidates)
            return bool(candidates) and links.size >= 2 * _FEWEST_MATCHES and not any(is_linked)
        if design.disputed and candidates:  # Where the two disagree, any answers are possible.
            asked = np.transpose([self.questions[at][:2] for at in given])
            votes, same = (
                np.mean([candidate.joins(*asked) for candidate in candidates], axis=0),
                np.array([*given.values()]) == SAME,
            )
            joined, parted = same[votes == 1], same[votes == 0]
            return (
                min(joined.size, parted.size) >= _FEWEST_AGREED
                and joined.mean() - parted.mean() < 2 * _RARELY
            )
        return self.evidence().matches.shape[1] >= _FEWEST_MATCHES and not self._agrees_with_some(
            items, 0.001
        )

    def _has_the_ids_of(self, items: Items) -> bool:
        return (len(items), items.digest) == (self.draw.design.n, self.draw.ids)

    def check_ids(self, items: Items) -> None:
        if len(items) != self.draw.design.n:
            raise self._other_data(
                items, f"that had {self.draw.design.n:,} rows, and this has {len(items):,}"
            )
        if items.digest != self.draw.ids:
            raise self._other_data(items, "the ids differ, or another column was the id")

    def check_fits(self, items: Items) -> None:
        if not self.fits(items):
            raise self._other_data(items, "none of the candidates that it was drawn for is here unchanged")

    def _other_data(self, items: Items, cause: str) -> InputError:
        return OtherDataError(
            f"“{self.name}” was drawn from other data than “{items.rows.name}”: {cause}. "
            "Load the data that the sheet was made from."
        )

    def extended(self, items: Items, total: int) -> "Sheet":
        """With new questions up to `total` in all, from the same design. The serial number is the seed."""
        more = whole_number(total, "The number of questions") - len(self.questions)
        last = max(self.questions, default=0)
        if more <= 0:
            return self
        if total > self.most or last + more > MAX_QUESTIONS:
            raise TooLargeError(
                f"A sheet for this data holds at most {counted(self.most, self.noun)}, not {total:,}. "
                "Ask for fewer, or for a wider interval."
            )
        rng = np.random.default_rng([int.from_bytes(self.draw.serial), last])
        drawn = self.draw.design.draw(lambda: self._sampler(items), total, rng)
        asked = set() if self.draw.design.replace else set(self.questions.values())
        fresh = [question for question in drawn if question not in asked][:more]
        return replace(self, questions={**self.questions, **dict(enumerate(fresh, last + 1))})

    def can_grow(self, items: Items) -> bool:
        """Strata can be made again only from the candidates that they were made for."""
        here = {items.partition(name, self.draw.policy).digest for name in self.candidates_in(items)}
        return not self.draw.design.together or here == set(self.draw.design.digests)

    def _check_can_grow(self, items: Items) -> None:
        if not self.can_grow(items):
            raise InputError(
                f"Some candidates that {self._in_words} was drawn for have changed or gone, so it cannot grow. "
                "Restore them, or draw a new sample."
            )

    def _sampler(self, items: Items) -> Sampler:
        design, names = self.draw.design, self.rivals_in(items) or self.candidates_in(items)
        partitions = [items.partition(name, self.draw.policy) for name in names]
        if not design.together:
            return Sampler.uniform(design.n, design.replace)
        self._check_can_grow(items)
        if design.disputed:
            return Sampler.between(partitions[0], partitions[1], design.replace)
        return Sampler.of(partitions, True, design.replace)

    def numbers_for(self, other: "Sheet") -> dict[int, int]:
        """Where another copy's questions stand in this one. Copies that grew apart number theirs differently."""
        if other.draw != self.draw:
            raise InputError(
                f"“{other.name}” holds other questions than {self._in_words}, so the two cannot be combined. "
                "Use one at a time."
            )
        mine = {each: at for at, each in self.questions.items()}
        spare = max([*self.questions, *other.questions])
        numbers = {}
        for at, question in other.questions.items():
            if self.questions.get(at) == question or (at not in self.questions and self.draw.design.replace):
                numbers[at] = at
            elif question in mine or at not in self.questions:
                numbers[at] = mine.get(question, at)
            elif at in other.answers:
                numbers[at] = spare = spare + 1
        return numbers

    def disagreements(self, other: "Sheet") -> dict[int, str]:
        """The other copy's answers, where this one has different ones."""
        theirs = {own: other.answers.get(at, SKIP) for at, own in self.numbers_for(other).items()}
        return {
            at: answer
            for at, answer in sorted(theirs.items())
            if answer != SKIP and self.answers.get(at, SKIP) not in (answer, SKIP)
        }

    def merged(self, other: "Sheet") -> "Sheet":
        """With another copy's questions and answers. Where the answers differ, this one's stand."""
        numbers = self.numbers_for(other)
        mine = {number: answer for number, answer in self.answers.items() if answer != SKIP}
        return replace(
            self,
            questions={**self.questions, **{own: other.questions[at] for at, own in numbers.items()}},
            answers={**self.answers, **{numbers[at]: answer for at, answer in other.answers.items()}, **mine},
            notes=tuple(dict.fromkeys((*self.notes, *other.notes))),
            shown=tuple(dict.fromkeys((*self.shown, *other.shown))),
        )
