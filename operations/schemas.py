from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Schema
from pydantic import Field, field_validator

from foundation.api import Body, Text
from operations import queue
from operations.dead_letters import stage_of
from operations.models import DeadLetter, Job, Rebuild


class JobOut(Schema):
    id: int
    stage: str
    subject: str
    state: str
    attempts: int

    @staticmethod
    def resolve_stage(job: Job) -> str:
        return stage_of(job.task_name, job.queue_name)

    @staticmethod
    def resolve_state(job: Job) -> str:
        return queue.state_of(job)


class DeadLetterOut(Schema):
    id: int
    stage: str
    code: str
    reason: str
    attempts: int
    failed_at: datetime
    document_id: UUID | None
    document: str | None

    @staticmethod
    def resolve_document_id(letter: DeadLetter) -> UUID | None:
        return letter.version.document_id if letter.version else None

    @staticmethod
    def resolve_document(letter: DeadLetter) -> str | None:
        return letter.version.name if letter.version else None


class AlertOut(Schema):
    key: str
    message: str
    url: str
    raised_at: datetime


class EmbedderIn(Body):
    model: Text = Field(
        max_length=500, description="Its name on Hugging Face, or empty to follow the settings."
    )
    multilingual: bool = False
    late_chunking: bool = Field(False, description="Embed each chunk together with its neighbours.")


class RuleIn(Body):
    doc_type: Text = Field("", max_length=200, description="Empty for all other types.")
    size: int = Field(ge=64, le=512, description="In tokens.")
    overlap: int = Field(ge=0, le=25, description="In percent.")


class ChunkingIn(Body):
    rules: list[RuleIn] = Field(max_length=1000)

    @field_validator("rules")
    @classmethod
    def _one_for_each_type(cls, rules: list[RuleIn]) -> list[RuleIn]:
        if len({rule.doc_type.lower() for rule in rules}) < len(rules):
            raise ValueError("a document type can have only one rule")
        return rules


class RebuildOut(Schema):
    id: int
    collection_id: UUID
    kind: str
    state: str
    before: Any
    after: Any
    documents: int
    documents_done: int
    error: str
    scores_before: dict[str, Any] | None
    scores_after: dict[str, Any] | None
    created_at: datetime
    ended_at: datetime | None

    @staticmethod
    def resolve_scores_before(rebuild: Rebuild) -> dict[str, Any] | None:
        return rebuild.run_before.figures if rebuild.run_before else None

    @staticmethod
    def resolve_scores_after(rebuild: Rebuild) -> dict[str, Any] | None:
        return rebuild.run_after.figures if rebuild.run_after else None


class FindingOut(Schema):
    state: str
    check: str
    message: str
    remedy: str
