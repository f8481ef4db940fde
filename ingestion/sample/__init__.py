"""Three short documents about a made-up office, so that a new installation has something to ask about."""

from pathlib import Path
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from ingestion.corpus.editing import create_collection
from ingestion.corpus.metadata import Metadata
from ingestion.models import Collection
from ingestion.pipeline.uploads import upload

NAME = "Sample"


class SampleFile(NamedTuple):
    name: str
    metadata: dict[str, str]
    questions: list[str]

    @property
    def key(self) -> str:
        return f"sample/{self.name}"


FILES = [
    SampleFile(
        "Staff handbook.pdf",  # scripts/make_sample_handbook.py writes it.
        {"doc_type": "Policy", "department": "People"},
        ["How many unused days of leave may be carried over?", "What is the hotel limit in Europe?"],
    ),
    SampleFile(
        "Coffee machine.md",
        {"doc_type": "Manual", "department": "Facilities"},
        ["How do I descale the coffee machine?"],
    ),
    SampleFile(
        "Meeting rooms.csv",
        {"doc_type": "List", "department": "Facilities"},
        ["How many seats does the Orchard room have?"],
    ),
]


def add_sample(user: User) -> Collection:
    """An ordinary collection of the user's own. Adding it twice changes nothing."""
    collection = user.collections.filter(name__iexact=NAME, trashed_at=None).first()
    collection = collection or create_collection(user, NAME)
    for file in FILES:
        content = ContentFile((Path(__file__).parent / file.name).read_bytes(), file.name)
        upload(collection, content, user, Metadata.model_validate(file.metadata), file.key)
    return collection


def sample_questions(collection: Collection) -> list[str]:
    """About those files of the sample that it has, and that can answer."""
    if collection.name.casefold() != NAME.casefold():
        return []
    documents = collection.documents.filter(key__in=[file.key for file in FILES])
    keys = {document.key for document in documents if document.can_answer}
    return [question for file in FILES if file.key in keys for question in file.questions]
