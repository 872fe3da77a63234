"""Numbered questions about a file's items, with the answers given so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from cvicore.arguments import Seed, generator, whole_number
from cvicore.errors import InputError, TooLargeError
from cvicore.estimation.designs import SKIP, PairDesign, PointDesign, Question
from cvicore.estimation.items import Items
from cvicore.estimation.keys import MAX_QUESTIONS, Draw
from cvicore.estimation.planning import Forecast, worth_planning
from cvicore.estimation.results import Evidence
from cvicore.estimation.sampling import Sampler
from cvicore.formatting import counted
from cvicore.indices import Index


@dataclass(frozen=True)
class Sheet:
    """Questions by number from 1, in random order. An answer is SAME, DIFFERENT, SKIP or a point's label."""

    draw: Draw
    questions: Mapping[int, Question] = field(default_factory=dict)
    answers: Mapping[int, str] = field(default_factory=dict)
    name: str = field(default="this sheet", compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def blank(
        cls,
        items: Items,
        candidates: Sequence[str],
        *,
        points: bool = False,
        stratify: bool = True,
        replace: bool = False,
        singletons: bool = False,
        rng: Seed = None,
    ) -> "Sheet":
        """With no questions yet: `extended` draws them."""
        partitions = [items.partition(name, singletons) for name in candidates]
        drawn = Sampler.of(partitions, stratify and not points, replace and not points).design
        design = (PointDesign if points else PairDesign)(**vars(drawn))
        return cls(Draw(generator(rng).bytes(4), items.digest, design, singletons))

    def reseeded(self) -> "Sheet":
        """A blank sheet of the same design, that will draw other questions."""
        return replace(
            self, draw=replace(self.draw, serial=np.random.default_rng().bytes(4)), questions={}, answers={}
        )

    @property
    def noun(self) -> str:
        return self.draw.design.gives.noun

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

    def forecasts(self, items: Items, names: Sequence[str], index: Index, guess: float) -> list[Forecast]:
        """The half-width to expect for each candidate as the sheet grows. Its answers are the pilot."""
        pilot = self.evidence() if self.given >= 2 else None
        candidates = worth_planning([items.partition(name, self.draw.singletons) for name in names])
        return [self.draw.design.forecast(each, index, guess, pilot) for each in candidates]

    def candidates_in(self, items: Items) -> list[str]:
        """The columns that the sheet was drawn for, whatever they are called now. Other data has none."""
        wanted, found = set(self.draw.design.digests), dict[str, bytes]()
        if (len(items), items.digest) == (self.draw.design.n, self.draw.ids):
            rows = items.rows
            for name in chain(rows.candidates, rows.others, filter(None, [rows.truth])):
                if name not in rows.candidates and wanted <= {*found.values()}:
                    break
                if (digest := items.partition(name, self.draw.singletons).digest) in wanted:
                    found[name] = digest
        return list(found)

    def check_drawn_from(self, items: Items) -> None:
        if self.candidates_in(items):
            return
        if len(items) != self.draw.design.n:
            cause = f"that had {self.draw.design.n:,} rows, and this has {len(items):,}"
        elif items.digest != self.draw.ids:
            cause = "the ids differ, or another column was the id"
        else:
            cause = "none of the candidates that it was drawn for is here unchanged"
        raise InputError(
            f"“{self.name}” was drawn from other data than “{items.rows.name}”: {cause}. "
            "Load the data that the sheet was made from."
        )

    def extended(self, items: Items, total: int) -> "Sheet":
        """With new questions up to `total` in all, from the same design. The serial number is the seed."""
        more, last = (
            whole_number(total, "The number of questions") - len(self.questions),
            max(self.questions, default=0),
        )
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

    def _sampler(self, items: Items) -> Sampler:
        design = self.draw.design
        partitions = [items.partition(name, self.draw.singletons) for name in self.candidates_in(items)]
        if design.together and {partition.digest for partition in partitions} != set(design.digests):
            raise InputError(
                f"Some candidates that “{self.name}” was drawn for have changed or gone, so it cannot grow. "
                "Restore them, or draw a new sample."
            )
        return Sampler.of(partitions, bool(design.together), design.replace)

    def merged(self, other: "Sheet") -> "Sheet":
        """With another copy's questions and answers. Where the answers differ, this one's stand."""
        shared = self.questions.keys() & other.questions.keys()
        if other.draw != self.draw or any(self.questions[at] != other.questions[at] for at in shared):
            raise InputError(
                f"“{other.name}” holds other questions than “{self.name}”, so the two cannot be combined. "
                "Use one at a time."
            )
        mine = {number: answer for number, answer in self.answers.items() if answer != SKIP}
        differ = sum(other.answers.get(number, SKIP) not in (answer, SKIP) for number, answer in mine.items())
        note = f"“{other.name}” disagrees on {counted(differ, 'question')}; the earlier answers were kept."
        return replace(
            self,
            questions={**self.questions, **other.questions},
            answers={**self.answers, **other.answers, **mine},
            notes=(*self.notes, *other.notes, *[note] * bool(differ)),
        )
