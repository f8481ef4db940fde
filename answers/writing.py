"""Stores an answer as it comes about. It takes only claims that the gate has passed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from answers.claims import Passed, Refused
from answers.conversations.citing import Numbers, citations_of
from answers.drafters.drafts import Closest, Given, Notice, Step
from answers.drafters.llm import prompts
from answers.models import Answer, AnswerKind, AnswerStatus, Rewrite, StoredClaim, StoredPassage
from answers.understanding.findings import Findings
from foundation.errors import FootnoteError
from foundation.llm.client import Chat
from foundation.llm.usage import Usage
from retrieval.passages import Passage

NEAR_MISSES = 3
MOST_CITATIONS = 20  # Of one claim. Only a table has more.
MOST_PASSAGES = 40  # That the record keeps. Only a summary or a long table is given more.
_OUTCOME = (
    "status kind notices error_code error_message model prompt_version rejections repaired_count removed_count "
    "timings prompt_tokens completion_tokens cost"
)


class Writer:
    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.shown: list[Passed] = []
        self._found: list[Passage] = []
        self._closest: list[Closest] = []
        self._supplied: dict[UUID, Passage] = {}
        self._numbers: Numbers = {}
        self._has_lost_the_answer = False
        self._started = time.perf_counter()

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self._add_time(stage, time.perf_counter() - started)

    def note_search(self, findings: Findings, follows_up: bool) -> None:
        self._found = findings.passages
        for results in findings.searches:
            for stage, seconds in results.timings.items():
                self._add_time(f"search: {stage}", seconds)
            self._add_usage(results.usage or Usage())
            if results.notice:
                self.add(Notice(results.notice))
        if follows_up and findings.searches[0] is not findings.alone:
            Rewrite.objects.create(answer=self.answer, text=findings.in_context.query)

    def note_chat(self, chat: Chat | None) -> None:
        if chat and chat.usage.prompt_tokens:
            self.answer.model, self.answer.prompt_version = chat.model, prompts.VERSION
            self._add_usage(chat.usage)

    def add(self, item: Passed | Refused | Given | Notice | Step | Closest | AnswerKind) -> None:
        answer = self.answer
        match item:
            case Passed():
                self._show(item)
            case Refused(reason, excerpts, is_the_answer):
                answer.rejections[reason.name] = answer.rejections.get(reason.name, 0) + 1
                self._has_lost_the_answer |= is_the_answer
                self._closest += [
                    Closest(q.passage, "" if q.cell else q.text) for q in excerpts[:is_the_answer]
                ]
            case Given(passages):
                self._supplied |= {passage.chunk_id: passage for passage in passages}
            case Notice(text):
                answer.notices += [text] * (text not in answer.notices)
            case Step(text):
                answer.steps.append(text)
                Answer.objects.filter(id=answer.id).update(steps=answer.steps)
            case Closest():
                self._closest.append(item)
            case AnswerKind():
                answer.kind = item

    def finish(self) -> None:
        self.answer.status = AnswerStatus.ANSWERED if self.shown else AnswerStatus.NOT_FOUND
        with transaction.atomic():
            StoredPassage.objects.bulk_create(self._passage_rows())
            self._save()

    def fail(self, error: FootnoteError) -> None:
        self.answer.status = AnswerStatus.FAILED
        self.answer.error_code, self.answer.error_message = error.code, error.message
        self._save()

    def _show(self, claim: Passed) -> None:
        """From here on it can be read. Models repeat themselves, but two documents may well read the same."""
        if any((claim.text, claim.excerpts[0]) == (other.text, other.excerpts[0]) for other in self.shown):
            return
        self.answer.repaired_count += claim.stands_in + self._has_lost_the_answer
        self._has_lost_the_answer = False
        self.add(Given([quote.passage for quote in claim.excerpts]))
        if len(claim.excerpts) > MOST_CITATIONS:
            self.add(Notice(f"Every row was used, but only the first {MOST_CITATIONS} stretches are cited."))
        citations = citations_of(claim.excerpts[:MOST_CITATIONS], self._numbers)
        fields = {
            name: getattr(claim, name) for name in ("text", "marked", "calculation", "layout", "stands_in")
        }
        StoredClaim(**fields, table=claim.table and claim.table.model_dump()).append_to(
            self.answer, citations
        )
        self.shown.append(claim)

    def _save(self) -> None:
        answer = self.answer
        answer.removed_count = removed = sum(answer.rejections.values()) - answer.repaired_count
        if removed:
            subject = "One statement was" if removed == 1 else f"{removed} statements were"
            self.add(Notice(f"{subject} left out, because the check against the sources failed."))
        self._add_time("total", time.perf_counter() - self._started)
        Answer.objects.filter(id=answer.id).update(
            **{name: getattr(answer, name) for name in _OUTCOME.split()}
        )

    def _add_usage(self, usage: Usage) -> None:
        self.answer.prompt_tokens += usage.prompt_tokens
        self.answer.completion_tokens += usage.completion_tokens
        self.answer.cost += usage.cost

    def _add_time(self, stage: str, seconds: float) -> None:
        self.answer.timings[stage] = round(self.answer.timings.get(stage, 0) + seconds, 4)

    def _passage_rows(self) -> list[StoredPassage]:
        near: dict[UUID, Closest] = {}
        # What search finds for the words "summarize this" is not near to anything.
        found = () if self.answer.kind == AnswerKind.SUMMARY else self._found
        for closest in () if self.shown else [*self._closest, *map(Closest, found)]:
            if len(near) < NEAR_MISSES:
                near.setdefault(closest.passage.chunk_id, closest)
        passages = {id: closest.passage for id, closest in near.items()} | self._supplied
        return [
            StoredPassage(
                answer=self.answer,
                rank=rank,
                supplied=passage.chunk_id in self._supplied,
                near_miss=passage.chunk_id in near,
                marked=near[passage.chunk_id].marked if passage.chunk_id in near else "",
                chunk_set_id=passage.chunk_set_id,
                chunk_id=passage.chunk_id,
                start=passage.span[0],
                end=passage.span[1],
                section=passage.section,
                pages=list(passage.pages),
                text=passage.text,
                score=passage.score,
            )
            for rank, passage in enumerate([*passages.values()][:MOST_PASSAGES])
        ]
