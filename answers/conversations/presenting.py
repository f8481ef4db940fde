"""Reads stored answers through today's permissions."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from answers.claims import Layout, Reason
from answers.conversations.liveness import end_if_abandoned
from answers.conversations.shown import (
    SOURCE_REMOVED,
    Failure,
    Record,
    ShownAnswer,
    ShownCitation,
    ShownClaim,
    ShownPassage,
)
from answers.conversations.standing import standing_of
from answers.errors import SourceDeleted
from answers.models import Answer, AnswerKind, AnswerStatus, Citation, Feedback, RewriteSource, StoredPassage
from answers.result_tables import ResultTable
from ingestion.corpus.access import chunk_sets_for
from ingestion.corpus.links import links_for
from ingestion.models import Link, Version
from ingestion.viewer.locations import viewer_url

Readable = Mapping[int, Version]  # By chunk set.
_ATTRIBUTED = (AnswerKind.COMPARISON, AnswerKind.DISAGREEMENT, AnswerKind.DOCUMENTS, AnswerKind.NEWEST)


def present(user: User, answer: Answer) -> ShownAnswer:
    """An answer from `answer_for` or `ask`, less whatever drew on a source that the user cannot read today."""
    if not (shown := present_all(user, [answer])):
        raise SourceDeleted
    return shown[0]


def present_all(user: User, answers: Iterable[Answer]) -> list[ShownAnswer]:
    """`present` for several, such as `conversation.answers.all()`, in a fixed number of queries."""
    ids = [end_if_abandoned(answer).id for answer in answers]
    # Read before the claims, so that no answer counts a claim that the next query has not seen.
    stored = Answer.objects.filter(id__in=ids).select_related("rewrite", "feedback").in_bulk()
    citations, passages, borrowed = _rows_by_answer(list(stored.values()))
    linked = {citation.chunk_set_id for rows in citations.values() for citation in rows}
    linked |= {passage.chunk_set_id for rows in passages.values() for passage in rows}
    readable = _readable(user, linked.union(*borrowed.values()))
    links = list(links_for(user, {version.document_id for version in readable.values()}))
    return [
        _answer(stored[id], citations[id], passages[id], borrowed[id] <= readable.keys(), readable, links)
        for id in ids
        if id in stored
    ]


def present_citations(
    user: User, citations: list[Citation], day: datetime.date | None
) -> list[ShownCitation]:
    """For those that belong to no answer."""
    readable = _readable(user, {citation.chunk_set_id for citation in citations})
    links = list(links_for(user, {version.document_id for version in readable.values()}))
    return [
        _citation(c, readable, links, day or timezone.localdate())
        for c in citations
        if c.chunk_set_id in readable
    ]


def _rows_by_answer(
    answers: list[Answer],
) -> tuple[dict[UUID, list[Citation]], dict[UUID, list[StoredPassage]], dict[UUID, set[int]]]:
    citations, passages, borrowed = defaultdict(list), defaultdict(list), defaultdict(set)
    cited = Citation.objects.filter(claim__answer__in=[answer for answer in answers if answer.claim_count])
    for citation in cited.select_related("claim").order_by("claim__position", "number"):
        citations[citation.claim.answer_id].append(citation)
    for passage in StoredPassage.objects.filter(answer__in=answers):
        passages[passage.answer_id].append(passage)
    rewritten = [answer.id for answer in answers if hasattr(answer, "rewrite")]
    for source in RewriteSource.objects.filter(rewrite__in=rewritten) if rewritten else ():
        borrowed[source.rewrite_id].add(source.chunk_set_id)
    return citations, passages, borrowed


def _readable(user: User, chunk_set_ids: set[int]) -> Readable:
    chunk_sets = (
        chunk_sets_for(user).filter(id__in=chunk_set_ids).select_related("version__document__collection")
    )
    return {chunk_set.id: chunk_set.version for chunk_set in chunk_sets.defer("opening", "notes")}


def _answer(
    answer: Answer,
    citations: list[Citation],
    passages: list[StoredPassage],
    rewrite_readable: bool,
    readable: Readable,
    links: list[Link],
) -> ShownAnswer:
    claims = _claims(answer, citations, readable, links)
    passages = [passage for passage in passages if passage.chunk_set_id in readable]
    source_removed = len(claims) < answer.claim_count
    rewritten = answer.rewrite.text if hasattr(answer, "rewrite") and rewrite_readable else ""
    feedback: Feedback | None = getattr(answer, "feedback", None)
    return ShownAnswer(
        id=answer.id,
        conversation=answer.conversation_id,
        question=answer.question,
        asked_at=answer.created_at,
        as_of=answer.as_of,
        status=AnswerStatus(answer.status),
        kind=AnswerKind(answer.kind),
        claims=claims,
        near_misses=[_passage(passage, readable) for passage in passages if passage.near_miss],
        notices=[*answer.notices, *[SOURCE_REMOVED] * source_removed],
        steps=answer.steps,
        source_removed=source_removed,
        error=Failure(answer.error_code, answer.error_message) if answer.error_code else None,
        record=_record(answer, rewritten, [_passage(p, readable) for p in passages if p.supplied]),
        feedback=feedback,
        reported=answer.reported,
    )


def _claims(
    answer: Answer, citations: list[Citation], readable: Readable, links: list[Link]
) -> list[ShownClaim]:
    claims: list[ShownClaim] = []
    day = answer.as_of or timezone.localdate()
    for claim, group in groupby(citations, lambda citation: citation.claim):
        own = list(group)
        if all(citation.chunk_set_id in readable for citation in own):
            shown = [_citation(citation, readable, links, day) for citation in own]
            # Once for each quote, where the answer sets sources side by side or goes by their dates.
            is_new = not claims or claims[-1].citations != shown or claims[-1].layout is Layout.HEADING
            is_attributed = answer.kind in _ATTRIBUTED and is_new and claim.layout != Layout.HEADING
            fields = {
                name: getattr(claim, name)
                for name in ("position", "text", "marked", "calculation", "stands_in")
            }
            claims.append(
                ShownClaim(
                    **fields,
                    attribution=_attribution(shown) if is_attributed else "",
                    citations=shown,
                    layout=Layout(claim.layout),
                    table=ResultTable(**claim.table) if claim.table else None,
                )
            )
    return claims


def _attribution(citations: list[ShownCitation]) -> str:
    return "; ".join(dict.fromkeys(f"{c.document}, {c.date}" if c.date else c.document for c in citations))


def _citation(citation: Citation, readable: Readable, links: list[Link], day: datetime.date) -> ShownCitation:
    version = readable[citation.chunk_set_id]
    return ShownCitation(
        number=citation.number,
        chunk_id=citation.chunk_id,
        chunk_set_id=citation.chunk_set_id,
        document_id=version.document_id,
        version=version.number,
        document=version.name,
        date=version.document.date,
        sha256=version.sha256,
        outdated=version.outdated,
        **vars(standing_of(version.document, links, day)),
        page=citation.page,
        location=citation.location,
        start=citation.start,
        end=citation.end,
        quote=citation.quote,
        section=citation.section,
        allows_llm=version.document.collection.allow_llm,
        url=viewer_url(citation.chunk_set_id, citation.start, citation.end),
        row_label=citation.row_label,
        column=citation.column,
        unit=citation.unit,
        doubtful_words=citation.doubtful_words,
        read_by_model=citation.read_by_model,
    )


def _passage(passage: StoredPassage, readable: Readable) -> ShownPassage:
    version = readable[passage.chunk_set_id]
    return ShownPassage(
        chunk_id=passage.chunk_id,
        document_id=version.document_id,
        version=version.number,
        document=version.name,
        pages=passage.pages,
        section=passage.section,
        text=passage.text,
        score=passage.score,
        marked=passage.marked,
        url=viewer_url(passage.chunk_set_id, passage.start, passage.end),
    )


def _record(answer: Answer, rewritten_question: str, passages: list[ShownPassage]) -> Record:
    return Record(
        rewritten_question=rewritten_question,
        passages=passages,
        model=answer.model,
        prompt_version=answer.prompt_version,
        passed=answer.claim_count,
        repaired=answer.repaired_count,
        removed=answer.removed_count,
        rejections={Reason[name].value: count for name, count in answer.rejections.items()},
        timings=answer.timings,
        prompt_tokens=answer.prompt_tokens,
        completion_tokens=answer.completion_tokens,
        cost=answer.cost,
    )
