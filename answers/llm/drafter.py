"""Has the model draft claims, and shows each one as soon as the gate has passed it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any
from uuid import UUID

import pydantic
from django.conf import settings

from answers.claims import Claim, Quote
from answers.gate.checking import Gate
from answers.gate.verdicts import Passed, Reason, Refused
from answers.inquiry import Inquiry
from answers.kinds.named_things import is_about_another
from answers.llm import context, prompts
from foundation.database.connection import release_connection
from foundation.inference.runtime import relevance
from foundation.llm.errors import ContextTooLong, ModelServerError, ReplyCutOff, UnusableReply
from retrieval.lookup import excerpts_behind
from retrieval.passages import Passage

MOST_CLAIMS = 60
MOST_QUOTES = 20
MOST_REPAIRS = 8
TRANSLATION_ABOVE = -1.5  # The multilingual reranker's logit for a claim and its quote.
_ATTEMPTS_TO_FIT = 3
_MARKER = re.compile(r"\s*\[\d+(?:, ?\d+)*\]")
_NO_PASSAGE = UUID(int=0)


class _DraftedQuote(pydantic.BaseModel):
    passage: int | str
    quote: str


class _Drafted(pydantic.BaseModel, coerce_numbers_to_str=True):
    text: str
    quotes: list[_DraftedQuote] = pydantic.Field(max_length=MOST_QUOTES)
    answer: str | None = None
    calculation: str | None = None


def draft_from_search(inquiry: Inquiry, passages: Sequence[Passage]) -> None:
    """With no evidence, the model is not called. The weakest passages are the first to be left out."""
    if not (best := context.worth_reading(inquiry.question, passages)):
        return
    given = draft(inquiry, prompts.question_text(inquiry.question), [*best, *context.neighbours_of(best)])
    if len(given) < len(best):
        inquiry.writer.notice(
            f"Only the best {len(given)} of {len(best)} passages fit the model's context window, so this may be "
            "incomplete."
        )


def draft(inquiry: Inquiry, task: str, passages: Sequence[Passage]) -> list[Passage]:
    """Returns those of the passages, from the first on, that fit and were given to the model."""
    for _ in range(_ATTEMPTS_TO_FIT):
        if not (given := context.fitting(passages, context.room_beside(task))):
            break
        try:
            _Round(inquiry, task, given).run()
        except ContextTooLong:
            continue  # The client has learned the server's real window by now.
        return given
    raise ContextTooLong


class _Round:
    """One draft, and one attempt to repair what failed."""

    def __init__(self, inquiry: Inquiry, task: str, passages: list[Passage]) -> None:
        self.inquiry, self.writer, self.task, self.passages = inquiry, inquiry.writer, task, passages
        self.numbered = dict(enumerate(context.in_reading_order(passages), 1))
        self.gate = Gate(passages, inquiry.question, _are_related)
        self.faults: list[tuple[Claim, Refused]] = []
        self.shown = 0

    def run(self) -> None:
        assert self.inquiry.chat
        self.writer.answer.model, self.writer.answer.prompt_version = self.inquiry.chat.model, prompts.VERSION
        try:
            for claim in self._claims(self.task, self.numbered):
                if refusal := self._offer(claim):
                    self.faults.append((claim, refusal))
        except (ReplyCutOff, UnusableReply):
            if not self.shown:
                raise
            self.writer.notice("The model's reply broke off, so this may be incomplete.")
        self.writer.supply(self.passages)
        if self.faults:
            self._repair()

    def _repair(self) -> None:
        faults = self.faults[:MOST_REPAIRS]
        task = prompts.repair_text(self.task, [(claim.text, refusal) for claim, refusal in faults])
        cited = {quote.chunk_id for claim, _ in faults for quote in claim.quotes}
        cited_first = sorted(self.passages, key=lambda passage: passage.chunk_id not in cited)
        given = context.fitting(cited_first, context.room_beside(task))
        numbered = {number: passage for number, passage in self.numbered.items() if passage in given}
        before = self.shown
        try:
            for claim in self._claims(task, numbered) if given else ():
                self._offer(claim)
        except ModelServerError as error:
            if not (self.writer.shown or isinstance(error, ContextTooLong)):
                raise  # NOT FOUND would hide that the server failed.
        repaired = min(self.shown - before, len(faults))
        self.writer.answer.repaired_count += repaired
        self.writer.answer.removed_count += len(self.faults) - repaired

    def _offer(self, claim: Claim) -> Refused | None:
        with self.writer.timed("gate"):
            verdict = self.gate.check(claim)
        if isinstance(verdict, Passed) and is_about_another(self.inquiry.question, verdict):
            verdict = Refused(Reason.ANOTHER_SUBJECT)
        if isinstance(verdict, Refused):
            self.writer.count_refusals([verdict])
            return verdict
        self.shown += self.writer.show([verdict])
        return None

    def _claims(self, task: str, numbered: Mapping[int, Passage]) -> Iterator[Claim]:
        assert self.inquiry.chat
        prompt = f"{prompts.passages_text(numbered)}\n\n{task}"
        self.inquiry.chat.draw_on(excerpts_behind(numbered.values()))
        reply = self.inquiry.chat.objects(
            prompts.RULES, prompt, "claims", prompts.CLAIM, context.reply_tokens()
        )
        items = islice(reply, MOST_CLAIMS)
        while True:
            release_connection()
            with self.writer.timed("draft"):
                item = next(items, None)
            if item is None:
                return
            yield self._claim(item)

    def _claim(self, item: dict[str, Any]) -> Claim:
        """What is malformed becomes a claim that the gate refuses, and so gets its repair attempt."""
        try:
            drafted = _Drafted.model_validate(item)
        except pydantic.ValidationError:
            return Claim(str(item.get("text", "")), ())
        ids = {str(number): passage.chunk_id for number, passage in self.numbered.items()}
        quotes = tuple(Quote(ids.get(str(q.passage), _NO_PASSAGE), q.quote) for q in drafted.quotes)
        text = " ".join(_MARKER.sub("", drafted.text).split())
        return Claim(text, quotes, (drafted.answer or "").strip(), drafted.calculation or "")


def _are_related(claim: str, quote: str) -> bool:
    return relevance(settings.MULTILINGUAL_RERANKER, claim, [quote])[0] > TRANSLATION_ABOVE
