"""Stores an answer as it comes about. It takes only claims that the gate has passed."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from uuid import UUID

from django.db import transaction

from answers.gate.quotes import folded
from answers.gate.verdicts import Excerpt, Passed, Refused
from answers.models import Answer, AnswerStatus, Citation, Rewrite, RewriteSource, StoredClaim, StoredPassage
from foundation.errors import FootnoteError
from foundation.llm.usage import Usage
from ingestion.models import Page
from ingestion.viewer.locations import blocks_between, locate_in
from retrieval.passages import Passage

NEAR_MISSES = 3
MOST_CITATIONS = 20  # Of one claim. Only a count or a total over a long table has more.
MOST_PASSAGES = 40  # That the record keeps. Only a summary or a long table is given more.
_OUTCOME = (
    "status kind notices error_code error_message model prompt_version rejections repaired_count removed_count "
    "timings prompt_tokens completion_tokens cost"
)


class Writer:
    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.shown: list[Passed] = []
        self.nearest: Sequence[Passage] = ()  # Offered if there is no answer.
        self._supplied: dict[UUID, Passage] = {}
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._said: set[tuple[str, int, int]] = set()
        self._started = time.perf_counter()

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.add_time(stage, time.perf_counter() - started)

    def add_time(self, stage: str, seconds: float) -> None:
        self.answer.timings[stage] = round(self.answer.timings.get(stage, 0) + seconds, 4)

    def add_usage(self, usage: Usage) -> None:
        self.answer.prompt_tokens += usage.prompt_tokens
        self.answer.completion_tokens += usage.completion_tokens
        self.answer.cost += usage.cost

    def notice(self, text: str) -> None:
        """Notices outlive their answer's sources, so they hold no words from a document or a model."""
        if text and text not in self.answer.notices:
            self.answer.notices.append(text)

    def supply(self, passages: Iterable[Passage]) -> None:
        self._supplied |= {passage.chunk_id: passage for passage in passages}

    def count_refusals(self, refusals: Sequence[Refused]) -> None:
        self.answer.rejections = dict(
            Counter(self.answer.rejections) + Counter(r.reason.name for r in refusals)
        )

    @transaction.atomic
    def store_rewrite(self, text: str, chunk_set_ids: Iterable[int]) -> None:
        rewrite = Rewrite.objects.create(answer=self.answer, text=text)
        RewriteSource.objects.bulk_create(
            RewriteSource(rewrite=rewrite, chunk_set_id=id) for id in chunk_set_ids
        )

    def show(self, claims: Iterable[Passed]) -> int:
        """From here on they can be read. Returns how many were new."""
        if not (new := [claim for claim in claims if self._is_new(claim)]):
            return 0
        rows = [
            StoredClaim(
                answer=self.answer,
                position=position,
                text=c.text,
                marked=c.marked,
                calculation=c.calculation,
                table=c.table and c.table.model_dump(),
            )
            for position, c in enumerate(new, len(self.shown))
        ]
        cited = [
            (row, e) for row, claim in zip(rows, new, strict=True) for e in claim.excerpts[:MOST_CITATIONS]
        ]
        citations = self._citations(cited)
        with transaction.atomic():
            StoredClaim.objects.bulk_create(rows)
            Citation.objects.bulk_create(citations)
            self.answer.claim_count = len(self.shown) + len(new)
            Answer.objects.filter(id=self.answer.id).update(claim_count=self.answer.claim_count)
        self.shown += new
        return len(new)

    def finish(self) -> None:
        self.answer.status = AnswerStatus.ANSWERED if self.shown else AnswerStatus.NOT_FOUND
        self._add_closing_notices()
        with transaction.atomic():
            StoredPassage.objects.bulk_create(self._passage_rows())
            self._save()

    def fail(self, error: FootnoteError) -> None:
        self.answer.status = AnswerStatus.FAILED
        self.answer.error_code, self.answer.error_message = error.code, error.message
        self._save()

    def _save(self) -> None:
        self.add_time("total", time.perf_counter() - self._started)
        Answer.objects.filter(id=self.answer.id).update(
            **{name: getattr(self.answer, name) for name in _OUTCOME.split()}
        )

    def _is_new(self, claim: Passed) -> bool:
        """Two steps of a procedure may read the same, and so may two documents."""
        first = claim.excerpts[0]
        key = (folded(claim.text), first.passage.chunk_set_id, first.offset)
        if key in self._said:
            return False
        self._said.add(key)
        return True

    def _add_closing_notices(self) -> None:
        if removed := self.answer.removed_count:
            subject = "One statement was" if removed == 1 else f"{removed} statements were"
            self.notice(f"{subject} left out, because the check against the sources failed.")
        if any(claim.translated for claim in self.shown):
            self.notice(
                "The model translated this. Code checked its quotes, numbers and names, but not its wording."
            )
        if any(len(claim.excerpts) > MOST_CITATIONS for claim in self.shown):
            self.notice(
                f"Every row was used, but only the first {MOST_CITATIONS} stretches of the table are cited."
            )

    def _citations(self, cited: list[tuple[StoredClaim, Excerpt]]) -> list[Citation]:
        citations = [self._citation(row, excerpt) for row, excerpt in cited]
        ordered = sorted(citations, key=lambda citation: (citation.chunk_set_id, citation.start))
        for chunk_set_id, group in groupby(ordered, lambda citation: citation.chunk_set_id):
            _locate(chunk_set_id, list(group))
        return citations

    def _citation(self, claim: StoredClaim, excerpt: Excerpt) -> Citation:
        place = excerpt.passage.chunk_set_id, excerpt.offset, excerpt.offset + len(excerpt.text)
        cell = excerpt.cell
        return Citation(
            claim=claim,
            number=self._numbers.setdefault(place, len(self._numbers) + 1),
            chunk_set_id=place[0],
            chunk_id=excerpt.passage.chunk_id,
            start=place[1],
            end=place[2],
            quote=excerpt.text,
            **({"row_label": cell.row_label, "column": cell.column, "unit": cell.unit} if cell else {}),
        )

    def _passage_rows(self) -> list[StoredPassage]:
        near = {} if self.shown else {passage.chunk_id: passage for passage in self.nearest[:NEAR_MISSES]}
        return [
            StoredPassage(
                answer=self.answer,
                rank=rank,
                supplied=passage.chunk_id in self._supplied,
                near_miss=passage.chunk_id in near,
                chunk_set_id=passage.chunk_set_id,
                chunk_id=passage.chunk_id,
                start=passage.span[0],
                end=passage.span[1],
                section=passage.section,
                pages=list(passage.pages),
                text=passage.text,
                score=passage.score,
            )
            for rank, passage in enumerate([*{**near, **self._supplied}.values()][:MOST_PASSAGES])
        ]


def _locate(chunk_set_id: int, citations: list[Citation]) -> None:
    blocks = blocks_between(chunk_set_id, citations[0].start, max(citation.end for citation in citations))
    for citation in citations:
        own = [block for block in blocks if block.start < citation.end and citation.start < block.end]
        location = locate_in(own, citation.start, citation.end)
        citation.page, citation.location = location.page, location.label
        citation.doubtful_words = location.doubtful_words
        citation.rectangles = [[rectangle.page, *rectangle.box] for rectangle in location.rectangles]
    if pages := {citation.page for citation in citations if citation.page}:
        by_model = Page.objects.filter(chunk_set=chunk_set_id, number__in=pages, route="model")
        numbers = set(by_model.values_list("number", flat=True))
        for citation in citations:
            citation.read_by_model = citation.page in numbers
