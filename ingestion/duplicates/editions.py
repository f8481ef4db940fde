"""An upload whose name looks like a new edition's, and making it the next version of the earlier one."""

import re
from pathlib import PurePath

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, ManyToOneRel

from foundation.errors import Conflict
from ingestion.corpus.deleting import delete_document
from ingestion.corpus.editing import lock_documents, set_effective_dates, set_metadata
from ingestion.corpus.links import links_of
from ingestion.models import Document, Duplicate, Status
from ingestion.pipeline.publishing import retire
from ingestion.pipeline.uploads import last_number, line_up

MOST_NAMES_COMPARED = 500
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
            return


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
    newer.versions.update(document=older, number=F("number") + last_number(older))
    older.versions.filter(id=version.id).update(status=Status.QUEUED, error_code="", error_message="")
    version.refresh_from_db()
    set_metadata(older, older.given | newer.given, user)
    if newer.effective_from or newer.effective_until:
        set_effective_dates(older, newer.effective_from, newer.effective_until, user)
    line_up(older, version, user)
    _hand_over_references(newer, older)
    delete_document(newer, user, f"It is now a version of {older}")


def _hand_over_references(newer: Document, older: Document) -> None:
    """What other apps keep about a document, such as golden questions, would be deleted with it."""
    for relation in Document._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.field.model._meta.app_label != "ingestion":
            name = relation.field.name
            relation.field.model._base_manager.filter(**{name: newer}).update(**{name: older})
