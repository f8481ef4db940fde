"""Reads stored answers through today's permissions."""

import datetime
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from answers.claims import Layout, Reason
from answers.conversations.access import answer_for
from answers.conversations.liveness import end_if_abandoned
from answers.conversations.shown import (
    SOURCE_REMOVED,
    Failure,
    Record,
    Related,
    ShownAnswer,
    ShownCitation,
    ShownClaim,
    ShownPassage,
)
from answers.errors import SourceDeleted
from answers.models import Answer, AnswerKind, Citation, RewriteSource, StoredPassage
from foundation.llm.usage import Usage
from ingestion.corpus.access import chunk_sets_for
from ingestion.corpus.links import links_for
from ingestion.models import Link
from ingestion.viewer.locations import viewer_url

_ATTRIBUTED = (AnswerKind.COMPARISON, AnswerKind.DISAGREEMENT, AnswerKind.DOCUMENTS, AnswerKind.NEWEST)

Sourced = Citation | StoredPassage | RewriteSource


def shown_answer(user: User, answer_id: UUID) -> ShownAnswer:
    return present(user, answer_for(user, answer_id))


def present(user: User, answer: Answer) -> ShownAnswer:
    """An answer from `answer_for` or `ask`, less whatever drew on a source that the user cannot read today."""
    if not (shown := present_all(user, [answer])):
        raise SourceDeleted
    return shown[0]


def present_all(user: User, answers: Iterable[Answer]) -> list[ShownAnswer]:
    """`present` for several, such as `conversation.answers.all()`, in a fixed number of queries."""
    ids = [end_if_abandoned(answer).id for answer in answers]
    # Read before the claims, so that no answer counts a claim that the next query has not seen.
    whole = Answer.objects.select_related("rewrite", "feedback")
    stored = whole.prefetch_related("claims__citations", "passages", "rewrite__sources").in_bulk(ids)
    readable = Readable(user, [row for answer in stored.values() for row in _sourced_rows(answer)])
    return [_answer(stored[id], readable) for id in ids if id in stored]


class Readable:
    """Those of the rows' sources that a user may read today."""

    def __init__(self, user: User, rows: Iterable[Sourced]) -> None:
        chunk_sets = chunk_sets_for(user).filter(id__in={row.chunk_set_id for row in rows})
        chunk_sets = chunk_sets.select_related("version__document__collection").defer("opening", "notes")
        self._versions = {chunk_set.id: chunk_set.version for chunk_set in chunk_sets}
        self._links = list(links_for(user, {version.document_id for version in self._versions.values()}))

    def __contains__(self, row: Sourced) -> bool:
        return row.chunk_set_id in self._versions

    def passage(self, stored: StoredPassage) -> ShownPassage:
        return ShownPassage(**self._fields(stored))

    def citation(self, stored: Citation, day: datetime.date | None) -> ShownCitation:
        """With how its document stands on that day, or else today: in force or not, amended, superseded."""
        version, day = self._versions[stored.chunk_set_id], day or timezone.localdate()
        document = version.document
        shown = ShownCitation(
            **self._fields(stored),
            date=document.date,
            sha256=version.sha256,
            outdated=version.outdated,
            in_force=document.in_force_on(day),
            allows_llm=document.collection.allow_llm,
        )
        for link in self._links:
            older, newer, amends = link.older, link.newer, link.kind == Link.Kind.AMENDS
            if amends and newer == document:
                shown.amends.append(Related(document_id=older.id, document=older.name))
            elif amends and older == document and newer.in_force_on(day):
                shown.amended_by.append(Related(document_id=newer.id, document=newer.name))
            elif not amends and older == document and newer.can_answer and (newer.first_day or day) <= day:
                shown.superseded_by.append(Related(document_id=newer.id, document=newer.name))
        return shown

    def _fields(self, stored: Citation | StoredPassage) -> dict[str, Any]:
        version = self._versions[stored.chunk_set_id]
        source = {"document_id": version.document_id, "version": version.number, "document": version.name}
        return vars(stored) | source | {"url": viewer_url(stored.chunk_set_id, stored.start, stored.end)}


def _sourced_rows(answer: Answer) -> Iterator[Sourced]:
    yield from (citation for claim in answer.claims.all() for citation in claim.citations.all())
    yield from answer.passages.all()
    yield from answer.rewrite.sources.all() if hasattr(answer, "rewrite") else ()


def _answer(answer: Answer, readable: Readable) -> ShownAnswer:
    claims = _claims(answer, readable)
    source_removed = len(claims) < answer.claim_count
    passages = [passage for passage in answer.passages.all() if passage in readable]
    shows_rewrite = hasattr(answer, "rewrite") and all(
        row in readable for row in answer.rewrite.sources.all()
    )
    record = Record(
        rewritten_question=answer.rewrite.text if shows_rewrite else "",
        passages=[readable.passage(passage) for passage in passages if passage.supplied],
        model=answer.model,
        prompt_version=answer.prompt_version,
        passed=answer.claim_count,
        repaired=answer.repaired_count,
        removed=answer.removed_count,
        rejections={Reason[name].value: count for name, count in answer.rejections.items()},
        timings=answer.timings,
    )
    parts = {
        "conversation": answer.conversation_id,
        "claims": claims,
        "near_misses": [readable.passage(passage) for passage in passages if passage.near_miss],
        "notices": [*answer.notices, *[SOURCE_REMOVED] * source_removed],
        "source_removed": source_removed,
        "error": Failure(code=answer.error_code, message=answer.error_message) if answer.error_code else None,
        "usage": Usage(answer.prompt_tokens, answer.completion_tokens, answer.cost),
        "record": record,
        "feedback": getattr(answer, "feedback", None),
    }
    return ShownAnswer.model_validate(vars(answer) | parts)


def _claims(answer: Answer, readable: Readable) -> list[ShownClaim]:
    claims: list[ShownClaim] = []
    for stored in answer.claims.all():
        own = sorted(stored.citations.all(), key=lambda citation: citation.number)
        # One has no citations if it was deleted with its source a moment ago.
        if not (own and all(citation in readable for citation in own)):
            continue
        citations = [readable.citation(citation, answer.as_of) for citation in own]
        claim = ShownClaim(**vars(stored), citations=citations)
        # Once for each quote, where the answer sets sources side by side or goes by their dates.
        is_new = not claims or claims[-1].citations != citations or claims[-1].layout is Layout.HEADING
        if answer.kind in _ATTRIBUTED and is_new and claim.layout is not Layout.HEADING:
            names = (f"{c.document}, {c.date}" if c.date else c.document for c in citations)
            claim.attribution = "; ".join(dict.fromkeys(names))
        claims.append(claim)
    return claims
