"""Stores golden questions."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from evaluation.access import live_questions
from evaluation.golden.cases import Case, case_of, with_evidence
from evaluation.models import Evidence, GoldenQuestion
from ingestion.models import Collection


@dataclass(frozen=True)
class Imported:
    added: int
    unchanged: int
    replaced: int  # Stored questions that gave way to one with the same words and other answers or evidence.

    def __str__(self) -> str:
        return f"Questions stored: {self.added:,} ({self.replaced:,} replaced). Already there: {self.unchanged:,}."


@transaction.atomic
def import_cases(collection: Collection, cases: Sequence[Case]) -> Imported:
    """A question that is stored already takes the file's answers and evidence. All others stay."""
    asked, missing = {case.asked for case in cases}, Counter(map(_identity, cases))
    outdated = []
    for question in with_evidence(live_questions().filter(collection=collection, approved=True)):
        stored = case_of(question)
        if missing[_identity(stored)]:
            missing[_identity(stored)] -= 1
        elif stored.asked in asked:
            outdated.append(question.id)
    GoldenQuestion.objects.filter(id__in=outdated).delete()
    new = []
    for case in cases:
        if missing[_identity(case)]:
            missing[_identity(case)] -= 1
            new.append(case)
    _create(collection, new)
    return Imported(len(new), len(cases) - len(new), len(outdated))


@transaction.atomic
def add_question(collection: Collection, case: Case, note: str = "", approved: bool = True) -> GoldenQuestion:
    """Sending the same twice stores it once."""
    alike = live_questions().filter(collection=collection, text=case.question, note=note, approved=approved)
    same = (question for question in with_evidence(alike) if _identity(case_of(question)) == _identity(case))
    return next(same, None) or _create(collection, [case], note=note, approved=approved)[0]


@transaction.atomic
def change_question(question: GoldenQuestion, case: Case) -> GoldenQuestion:
    """An editor who saves a question approves it."""
    GoldenQuestion.objects.filter(id=question.id).update(**_fields(case), approved=True)
    question.evidence.all().delete()
    Evidence.objects.bulk_create(_evidence(question, case))
    question.refresh_from_db()
    return question


def _identity(case: Case) -> tuple[str, str]:
    return case.fingerprint, case.kind


def _create(collection: Collection, cases: Sequence[Case], **fields: object) -> list[GoldenQuestion]:
    now, tick = timezone.now(), datetime.timedelta(microseconds=1)  # They keep the file's order.
    questions = GoldenQuestion.objects.bulk_create(
        [
            GoldenQuestion(collection=collection, created_at=now + number * tick, **_fields(case), **fields)
            for number, case in enumerate(cases)
        ],
        batch_size=1000,
    )
    pairs = zip(questions, cases, strict=True)
    Evidence.objects.bulk_create([one for pair in pairs for one in _evidence(*pair)], batch_size=1000)
    return questions


def _fields(case: Case) -> dict[str, object]:
    return {"text": case.question, "within_id": case.within} | case.model_dump(
        include={"answers", "filters", "kind"}
    )


def _evidence(question: GoldenQuestion, case: Case) -> list[Evidence]:
    return [
        Evidence(question=question, document_id=place.document_id, page=place.page, text=place.text)
        for place in case.evidence
    ]
