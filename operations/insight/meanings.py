"""Embeds the questions that got NOT FOUND, after the asker has had the answer."""

import datetime
import functools
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Subquery, UUIDField
from django.db.models.functions import Coalesce
from django.utils import timezone

from answers.models import Answer, AnswerKind, AnswerStatus, Citation, StoredPassage
from foundation.counters.counting import DAYS_KEPT_APART
from foundation.inference.runtime import embed_query
from ingestion.index.embedders import is_remote
from ingestion.models import Collection
from operations.insight.models import Unanswered

ALIKE = 0.6  # Of the way from unrelated questions to identical ones.
# Embedders differ in how close they put unrelated texts, from a cosine of 0 to 0.8. These tell.
_UNRELATED = (
    "When does the tide turn?",
    "How do I tune a violin?",
    "Who painted the ceiling?",
    "What is the boiling point of olive oil?",
    "Can owls see colours?",
)


def note_unanswered(most: int) -> None:
    """Of those that are not noted yet, the newest."""
    # One that was reported to another collection needs the vector of that one's embedder.
    reported = Unanswered.objects.filter(answer__reported_to__in=Collection.objects.values("id"))
    reported.exclude(collection=F("answer__reported_to")).delete()
    since = timezone.now() - datetime.timedelta(days=DAYS_KEPT_APART)
    misses = StoredPassage.objects.filter(answer=OuterRef("id"), near_miss=True).order_by("rank")
    waiting = (
        Answer.objects.filter(status=AnswerStatus.NOT_FOUND, created_at__gt=since, unanswered=None)
        .exclude(kind=AnswerKind.GREETING)
        .annotate(
            nearest=Coalesce(
                "reported_to",
                Subquery(misses.values("chunk_set__version__document__collection")[:1]),
                output_field=UUIDField(),
            )
        )
        .order_by("-created_at")
        .values_list("id", "question", "nearest", "collections")[:most]
    )
    homes = {id: near or (asked[0] if len(asked) == 1 else None) for id, _, near, asked in waiting}
    collections = Collection.objects.select_related("embedder").in_bulk(set(homes.values()) - {None})
    rows = [_row(id, question, collections.get(homes[id])) for id, question, *_ in waiting]
    if rows:
        with transaction.atomic():  # A conversation may have been deleted meanwhile.
            kept = set(Answer.objects.filter(id__in=homes).select_for_update().values_list("id", flat=True))
            Unanswered.objects.bulk_create([row for row in rows if row.pk in kept], ignore_conflicts=True)


def settle_answered() -> None:
    """Those that someone has since asked in the same words, and got an answer to from the same collection."""
    later = Citation.objects.filter(
        claim__answer__question=OuterRef("answer__question"),
        claim__answer__created_at__gt=OuterRef("answer__created_at"),
        claim__answer__status=AnswerStatus.ANSWERED,
        chunk_set__version__document__collection=OuterRef("collection"),
    )
    Unanswered.objects.filter(Exists(later), outcome="").update(outcome=Unanswered.Outcome.ANSWERED)


def _row(answer_id: UUID, question: str, collection: Collection | None) -> Unanswered:
    """As it was typed: a follow-up that is spelled out can hold words from documents."""
    own = collection.embedder if collection else None
    name = own.name if own and not is_remote(own) else settings.EMBEDDER
    vector = embed_query(name, question).astype(np.float16).tobytes()
    return Unanswered(pk=answer_id, collection=collection, embedder=name, vector=vector, reach=_reach(name))


@functools.cache
def _reach(embedder: str) -> float:
    vectors = np.array([embed_query(embedder, question) for question in _UNRELATED])
    unrelated = float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
    return unrelated + ALIKE * (1 - unrelated)
