"""An upload whose name looks like a new edition's, and making it the next version of the earlier one."""

import datetime
import re
from itertools import pairwise
from pathlib import PurePath
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, ManyToOneRel, Q

from foundation.errors import Conflict
from ingestion.corpus.deleting import delete_document
from ingestion.corpus.editing import lock_documents, set_effective_dates, set_metadata
from ingestion.corpus.links import links_of
from ingestion.duplicates import near_copies
from ingestion.models import Document, Duplicate, Status, StoredBlock, Version
from ingestion.pipeline.publishing import retire
from ingestion.pipeline.uploads import last_number, line_up

MOST_NAMES_COMPARED = 500
COMPARED_CHARACTERS = 200_000
SHARED_WORDING = 0.4  # Of the pairs of words in either text.
# A number on its own is no such mark: invoice 17 is not an edition of invoice 16.
_MARK_OF_AN_EDITION = re.compile(
    r"""\(\d{1,2}\)
    | \b(?:v|ver|version|rev|revision|ed|edition)\ ?\d+(?:\ \d+)*\b | \brev\ [a-z]\b
    | \b(?:\d\d?\ ){0,2}(?:19|20)\d\d(?:\ ?\d\d){0,2}\b
    | \b(?:final|draft|copy|new|old|latest|updated|revised)\b""",
    re.VERBOSE,
)


def name_without_edition(name: str) -> list[str]:
    """The words that “Travel_Policy 2023.pdf” and “travel-policy-v2 (1).docx” share."""
    spaced = re.sub(r"[^\w()]+|_+", " ", PurePath(name).stem.lower())
    return re.findall(r"\w+", _MARK_OF_AN_EDITION.sub(" ", re.sub(r"(?<=[a-z]{2})(?=\d)", " ", spaced)))


def offer_as_edition(document: Document) -> None:
    """Pairs a new document with the latest earlier one of the same name, for an editor to decide on."""
    words = name_without_edition(document.name)
    if not words:
        return
    earlier = document.collection.documents.filter(trashed_at=None, created_at__lt=document.created_at)
    alike = earlier.filter(name__icontains=max(words, key=len)).order_by("-created_at")
    for older_id, name in alike.values_list("id", "name")[:MOST_NAMES_COMPARED]:
        if name_without_edition(name) == words:
            level = {"level": Duplicate.Level.NEW_EDITION}
            Duplicate.objects.get_or_create(newer=document, older_id=older_id, defaults=level)
            weigh_offers(document.id)
            return


def weigh_offers(document_id: UUID) -> None:
    """Names alone do not tell an edition from the next of a series, such as minutes. Both must have been read."""
    offers = Duplicate.objects.filter(
        Q(newer=document_id) | Q(older=document_id),
        level=Duplicate.Level.NEW_EDITION,
        decided=False,
        newer__chunk_set__isnull=False,
        older__chunk_set__isnull=False,
    )
    for offer_id, *readings in offers.values_list("id", "newer__chunk_set", "older__chunk_set"):
        newer, older = map(_word_pairs, readings)
        if len(newer & older) < SHARED_WORDING * len(newer | older):
            Duplicate.objects.filter(id=offer_id).delete()


def _word_pairs(chunk_set_id: int) -> set[tuple[str, str]]:
    texts = StoredBlock.objects.filter(chunk_set=chunk_set_id, start__lt=COMPARED_CHARACTERS)
    text = " ".join(texts.values_list("text", flat=True))[:COMPARED_CHARACTERS]
    # Figures are what changes from one edition to the next.
    return set(pairwise(word for word in near_copies.words(text) if not word[0].isdigit()))


@transaction.atomic
def make_next_version(newer: Document, older: Document, user: User) -> None:
    """Two documents become one. The versions change hands, so answers that quoted either still open."""
    lock_documents([newer, older])
    if newer.key or links_of([newer.id]).exists():
        raise Conflict(f"“{newer}” has a key or links of its own. Let it supersede “{older}” instead.")
    if newer.chunk_set_id:
        retire(newer.chunk_set_id)
    version = newer.pending or newer.current
    Document.objects.filter(id=newer.id).update(version=None, pending=None, chunk_set=None)
    undo = {"older": _state(older), "newer": _state(newer)}
    newer.versions.filter(id=version.id).update(undo=undo)
    newer.versions.update(document=older, number=F("number") + last_number(older))
    older.versions.filter(id=version.id).update(status=Status.QUEUED, error_code="", error_message="")
    version.refresh_from_db()
    set_metadata(older, older.given | newer.given, user)
    if newer.effective_from or newer.effective_until:
        set_effective_dates(older, newer.effective_from, newer.effective_until, user)
    line_up(older, version, user)
    _hand_over_references(newer, older)
    delete_document(newer, user, f"It is now a version of {older}")


def _state(document: Document) -> dict[str, Any]:
    return {
        "given": document.given,
        "dates": [day and day.isoformat() for day in (document.effective_from, document.effective_until)],
        "newest": str(document.newest.id),
        "versions": list(map(str, document.versions.values_list("id", flat=True))),
    }


@transaction.atomic
def separate(document: Document, user: User) -> Document:
    """Undoes `make_next_version`, and returns the document that was the newer one."""
    lock_documents([document])
    if not (undo := document.newest.undo):
        raise Conflict("The newest version was never a document of its own, so there is nothing to undo.")
    newer = Document.objects.create(collection=document.collection, name=document.newest.file_name)
    if document.chunk_set_id and str(document.version_id) in undo["newer"]["versions"]:
        retire(document.chunk_set_id)
        document.chunk_set = None
    document.pending = None
    document.save(update_fields=["chunk_set", "pending"])
    leaving = Version.objects.filter(id__in=undo["newer"]["versions"])
    staying = document.versions.get(id=undo["newer"]["newest"]).number - len(undo["newer"]["versions"])
    leaving.update(document=newer, number=F("number") - staying, undo=None)
    _restore(document, undo["older"], user)
    _restore(newer, undo["newer"], user)
    return newer


def _restore(document: Document, state: dict[str, Any], user: User) -> None:
    if str(document.version_id) != state["newest"]:
        Version.objects.filter(id=state["newest"]).update(status=Status.QUEUED)
        line_up(document, Version.objects.get(id=state["newest"]), user)
    set_metadata(document, state["given"], user)
    first, last = (day and datetime.date.fromisoformat(day) for day in state["dates"])
    set_effective_dates(document, first, last, user)


def _hand_over_references(newer: Document, older: Document) -> None:
    """What other apps keep about a document, such as golden questions, would be deleted with it."""
    for relation in Document._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.field.model._meta.app_label != "ingestion":
            name = relation.field.name
            relation.field.model._base_manager.filter(**{name: newer}).update(**{name: older})
