"""A sentence that answers, and how much of it an answer shows."""

import re
from dataclasses import dataclass

from answers.claims import Claim, Quote
from answers.extractive.question import Question
from answers.gate.evidence import language_of
from ingestion.text.blocks import Kind
from ingestion.text.parts import Part
from ingestion.text.sentences import Span
from retrieval.passages import Passage

LONGEST_ANSWER = 380  # Characters. More would have to be searched by eye again.
_CLAUSE_END = re.compile(r"(?<=[,;:،؛]) |(?<=[，；：、])| (?=[–—] )")
_WORD_END = re.compile(r" |(?<=[\u2e80-\u9fff])")
_POINTS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These|That|Those)\b")


@dataclass(frozen=True)
class Statement:
    passage: Passage
    sentence: Span
    answer: Span | None = None

    @property
    def text(self) -> str:
        return self.passage.text[slice(*self.sentence)]

    @property
    def marked(self) -> str:
        return self.passage.text[slice(*self.answer)] if self.answer else ""

    @property
    def before_the_answer(self) -> str:
        return self.passage.text[self.sentence[0] : self.answer[0]] if self.answer else ""

    @property
    def as_meant(self) -> str:
        lead_in = self.lead_in()
        return f"{lead_in.text} {self.text}" if lead_in else self.text

    @property
    def with_context(self) -> str:
        """With the names above it and the sentence before it, which it may take for granted."""
        passage, before = self.passage, self.lead_in() or self._before()
        return "\n".join(
            [passage.document, passage.title, passage.section, before.text if before else "", self.text]
        )

    def claim(self, question: Question) -> Claim:
        start, end = self._shortened(question)
        text = self.passage.text[start:end]
        return Claim(text, (Quote(self.passage.chunk_id, text, start),), self.marked)

    @property
    def is_heading(self) -> bool:
        return self._part.kind == Kind.HEADING

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？", "؟"))

    @property
    def opens_its_part(self) -> bool:
        return self.sentence[0] == self._part.start

    def lead_in(self) -> "Statement | None":
        """What introduces the list that this is an item of, such as "The warranty does not cover:"."""
        parts = self.passage.parts[: self.passage.parts.index(self._part) + 1]
        before = next((part for part in reversed(parts) if part.kind != Kind.LIST), self._part)
        leads = [Statement(self.passage, span) for span in self.passage.sentences if span[1] == before.end]
        return leads[0] if before != self._part and leads and leads[0].text.endswith(":") else None

    @property
    def _part(self) -> Part:
        return next(part for part in self.passage.parts if self.sentence[0] < part.end)

    def antecedent(self) -> "Statement | None":
        """The sentence before, if this one opens with a word that points back at it."""
        return self._before() if _POINTS_BACK.match(self.text) else None

    def _before(self) -> "Statement | None":
        spans = [span for span in self.passage.sentences if span[1] + 1 == self.sentence[0]]
        return Statement(self.passage, spans[0]) if spans else None

    def _shortened(self, question: Question) -> Span:
        """Of a long sentence, the clauses around the answer that have the most of the question."""
        if len(self.text) <= LONGEST_ANSWER:
            return self.sentence
        text, language = self.passage.text, language_of(self.passage)
        stretches = self._stretches(_CLAUSE_END) or self._stretches(_WORD_END)
        return max(
            stretches,
            key=lambda span: (question.share_in(text[slice(*span)], language), self._room_around(span)),
            default=self.answer or (self.sentence[0], self.sentence[0] + LONGEST_ANSWER),
        )

    def _stretches(self, boundary: re.Pattern[str]) -> list[Span]:
        """From each boundary, the longest stretch that fits and holds the answer."""
        cuts = [match.span() for match in boundary.finditer(self.passage.text, *self.sentence)]
        ends = [*(end for end, _ in cuts), self.sentence[1]]
        stretches = [
            (start, max((end for end in ends if end <= start + LONGEST_ANSWER), default=start))
            for start in [self.sentence[0], *(start for _, start in cuts)]
        ]
        return [span for span in stretches if span[0] < span[1] and self._room_around(span) >= 0]

    def _room_around(self, span: Span) -> int:
        return min(self.answer[0] - span[0], span[1] - self.answer[1]) if self.answer else span[1] - span[0]
