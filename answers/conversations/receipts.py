"""A receipt says which bytes an answer quoted, so that its quotes can be checked again later."""

import datetime
import hashlib
from typing import Literal
from uuid import UUID

import pydantic
from django.contrib.auth.models import User

from answers.conversations.shown import ShownAnswer
from answers.errors import InvalidReceipt
from ingestion.corpus.access import chunk_sets_for
from ingestion.models import ChunkSet, StoredBlock, Version
from ingestion.text.blocks import as_markdown
from ingestion.viewer.locations import blocks_between, locate_in


class ReceiptClaim(pydantic.BaseModel):
    text: str
    calculation: str
    citations: list[int]


class ReceiptCitation(pydantic.BaseModel):
    number: int
    document: str
    version: int
    sha256: str = pydantic.Field(pattern="^[0-9a-f]{64}$")
    page: int | None
    start: int = pydantic.Field(ge=0, lt=2**31)  # Its offset in the text that was read from the document.
    quote: str = pydantic.Field(min_length=1)


class Receipt(pydantic.BaseModel):
    format: Literal["footnote-receipt-1"] = "footnote-receipt-1"
    answer: UUID
    question: str
    asked_at: datetime.datetime
    claims: list[ReceiptClaim]
    citations: list[ReceiptCitation]


def receipt_of(answer: ShownAnswer) -> Receipt:
    """Its `model_dump_json(indent=2)` is the file that `verify_receipt` reads."""
    return Receipt(
        answer=answer.id,
        question=answer.question,
        asked_at=answer.created_at,
        claims=[
            ReceiptClaim(
                text=claim.text, calculation=claim.calculation, citations=[c.number for c in claim.citations]
            )
            for claim in answer.claims
        ],
        citations=[
            ReceiptCitation.model_validate(citation, from_attributes=True) for citation in answer.citations
        ],
    )


def parse_receipt(content: bytes) -> Receipt:
    try:
        return Receipt.model_validate_json(content)
    except pydantic.ValidationError as error:
        raise InvalidReceipt(
            "This is not a receipt. Download one from an answer, and leave it unchanged."
        ) from error


def faults_in(user: User, receipt: Receipt) -> dict[int, str]:
    """What is wrong with each citation that no longer holds, by its number."""
    faults = {}
    for sha256 in {citation.sha256 for citation in receipt.citations}:
        readings = list(chunk_sets_for(user).filter(version__sha256=sha256).select_related("version"))
        intact = {version for version in {reading.version for reading in readings} if _is_intact(version)}
        for citation in receipt.citations:
            if citation.sha256 != sha256:
                continue
            if not readings:
                faults[citation.number] = "no stored document has this checksum"
            elif not intact:
                faults[citation.number] = "the stored file is missing or was altered"
            elif not any(_holds(reading, citation) for reading in readings if reading.version in intact):
                faults[citation.number] = "the quote is not at that place in the document"
    return faults


def _is_intact(version: Version) -> bool:
    try:
        with version.file.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == version.sha256
    except FileNotFoundError:
        return False


def _holds(reading: ChunkSet, citation: ReceiptCitation) -> bool:
    start, end = citation.start, citation.start + len(citation.quote)
    blocks = blocks_between(reading.id, start, end)
    return (
        _text_between(blocks, start, end) == citation.quote
        and locate_in(blocks, start, end).page == citation.page
    )


def _text_between(blocks: list[StoredBlock], start: int, end: int) -> str:
    if not blocks:
        return ""
    origin = blocks[0].start - len(blocks[0].as_block().markup[0])
    return as_markdown(block.as_block() for block in blocks)[start - origin : end - origin]
