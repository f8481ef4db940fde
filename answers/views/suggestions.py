"""Suggests questions for a collection. Each is made from a heading, and is offered only if it gets an answer."""

import re
from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from accounts.views import PortalRequest
from answers.claims import Claim
from answers.drafters.local import drafter
from answers.understanding.findings import find
from answers.understanding.inquiry import understand
from foundation.admission import searches
from foundation.inference.memo import Memo
from ingestion.corpus.access import collection_for
from ingestion.models import Chunk
from ingestion.text.chunking import last_heading
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.scope import Scope, scope_for

SUGGESTED, MOST_TRIED = 3, 5
NEWEST_DOCUMENTS = 5
_SUBJECT = re.compile(r"[\d.)\s]*([^\W\d_][^\[\]█|]{5,70})")  # Less its number.

_is_answered: Memo[bool] = Memo(5000)


@login_required
def show(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = collection_for(request.user, collection_id)
    scope = scope_for(request.user, [collection.id])
    chunk_sets = list(
        scope.documents.order_by("-chunk_set").values_list("chunk_set", flat=True)[:NEWEST_DOCUMENTS]
    )
    answered = (
        question
        for question in islice(_questions(chunk_sets), MOST_TRIED)
        if _is_answered.get(chunk_sets, [question], lambda new: [_gets_an_answer(new[0], scope)])[0]
    )
    context = {"collection": collection, "questions": list(islice(answered, SUGGESTED))}
    return render(request, "answers/suggestions.html", context)


def _questions(chunk_sets: list[int]) -> Iterator[str]:
    """The documents take turns. A first chunk's heading is mostly just the title."""
    chunks = Chunk.objects.filter(chunk_set__in=chunk_sets, position__range=(1, 12)).order_by(
        "position", "-chunk_set"
    )
    for heading, language in dict.fromkeys(
        (last_heading(s), code) for s, code in chunks.values_list("section", "language")
    ):
        if subject := _SUBJECT.fullmatch(heading):
            is_left_alone = heading.endswith("?") or language not in ("", "en")
            yield subject[1] if is_left_alone else f"What does it say about {subject[1].rstrip(':.')}?"


def _gets_an_answer(question: str, scope: Scope) -> bool:
    with searches.turn():
        inquiry = understand(question, scope, ideas=ALL_IDEAS - {Idea.REWRITING})
        findings = find(inquiry)
        return any(isinstance(each, Claim) for each in drafter.draft(inquiry, findings, findings.passages))
