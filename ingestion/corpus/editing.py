"""Changes to collections and documents, each with the work that must follow it."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Sum
from django.db.models.functions import Length

from foundation.database.bulk import copy_rows
from foundation.errors import Conflict, InvalidRequest, NotFound
from ingestion.corpus import audit, in_force
from ingestion.corpus.access import check_may_create_collections
from ingestion.corpus.metadata import Metadata, added_to, facet, facets_of
from ingestion.corpus.queueing import chunking_of, queue_reading
from ingestion.corpus.settings_changes import follow_settings
from ingestion.index import backfill
from ingestion.index.names import NamedIn, name_terms, period_term, years_in
from ingestion.index.postings import postings_of
from ingestion.index.terms import term_hash, terms_of
from ingestion.models import ChunkSet, Collection, Document, Posting
from ingestion.models.collections import LONGEST_COLLECTION_NAME
from ingestion.redaction.details import redact_details
from ingestion.text.cleaning import clean_line

LONGEST_NAME = 255


def create_collection(user: User, name: str, **switches: bool) -> Collection:
    check_may_create_collections(user)
    with _naming_a_collection(name) as name:
        collection = Collection.objects.create(name=name, owner=user, **switches)
        audit.record(user, "added", collection)
        return collection


def change_collection(collection: Collection, user: User, **wanted: Any) -> None:
    with _naming_a_collection(wanted.get("name", collection.name)) as name:
        changed = {
            key: value
            for key, value in (wanted | {"name": name}).items()
            if getattr(collection, key) != value
        }
        for key, value in changed.items():
            setattr(collection, key, value)
        collection.save(update_fields=changed)  # A worker may be changing the other fields.
        follow_settings(collection, list(changed), chunking_of(collection), user)


@contextmanager
def _naming_a_collection(name: str) -> Iterator[str]:
    name = clean_line(name)
    if not 0 < len(name) <= LONGEST_COLLECTION_NAME:
        raise InvalidRequest(f"A collection needs a name of 1 to {LONGEST_COLLECTION_NAME} characters.")
    try:
        with transaction.atomic():
            yield name
    except IntegrityError as error:
        raise Conflict(
            f"You already have a collection named “{name}”. Use it, or choose another name."
        ) from error


def lock_document(document: Document) -> None:
    """Loads it anew and unredacted, and holds it until the transaction ends."""
    try:
        document.refresh_from_db(from_queryset=Document.objects.select_for_update(no_key=True))
    except Document.DoesNotExist as error:
        raise NotFound("This document has been deleted.") from error
    document.unredact()


def lock_documents(documents: Iterable[Document]) -> None:
    """Always in one order, so that two callers cannot wait for each other."""
    for document in sorted(documents, key=lambda document: document.id):
        lock_document(document)


@transaction.atomic
def rename_document(document: Document, name: str, key: str, origin: str, user: User | None = None) -> None:
    """Nothing is read again."""
    lock_document(document)
    if key and document.collection.documents.filter(key=key).exclude(id=document.id).exists():
        raise Conflict("Another document of this collection has that key. Delete it, or choose another key.")
    old_name = document.name
    document.name, document.key, document.origin = file_name(name), key, origin
    # Publishing takes the name from the version, and a download does too.
    newest = filter(None, [document.version_id, document.pending_id])
    document.versions.filter(id__in=list(newest)).update(name=document.name, unredacted_name="")
    apply_metadata(document)
    audit.record(user, "renamed", document, f"Was {old_name}")


@transaction.atomic
def set_excluded(document: Document, excluded: bool, user: User) -> None:
    """An excluded document is never searched. It can still be opened, also from old answers."""
    lock_document(document)
    if document.excluded != excluded:
        document.excluded = excluded
        document.save(update_fields=["excluded"])
        in_force.update_days(document.collection_id, [document.id])
        audit.record(user, "excluded" if excluded else "included", document)


def check_effective_dates(first: datetime.date | None, last: datetime.date | None) -> None:
    if first and last and first > last:
        raise InvalidRequest("The document would end before it takes effect. Swap the two dates.")


@transaction.atomic
def set_effective_dates(
    document: Document, first: datetime.date | None, last: datetime.date | None, user: User
) -> None:
    check_effective_dates(first, last)
    lock_document(document)
    if (first, last) != (document.effective_from, document.effective_until):
        document.effective_from, document.effective_until = first, last
        document.save(update_fields=["effective_from", "effective_until"])
        in_force.update_days(document.collection_id, [document.id])
        audit.record(
            user, "changed", document, f"Effective from {first or 'any day'} until {last or 'any day'}"
        )


@transaction.atomic
def read_again(document: Document, user: User) -> None:
    queue_reading(document.newest)
    audit.record(user, "reread", document)


@transaction.atomic
def discard_failure(document: Document, user: User) -> None:
    """Gives up a replacement that could not be read. It stays in the list of versions."""
    lock_document(document)
    if document.has_discardable_failure:
        audit.record(user, "discarded", document, f"Version {document.newest.number}: {document.newest.name}")
        document.pending = None
        document.save(update_fields=["pending"])


def file_name(path: str) -> str:
    cleaned = PureWindowsPath(clean_line(path))
    if 0 < len(cleaned.name) <= LONGEST_NAME:
        return cleaned.name
    return (cleaned.stem or "untitled")[: LONGEST_NAME - 20] + cleaned.suffix[:20]


@transaction.atomic
def set_metadata(document: Document, given: dict[str, Any], user: User | None = None) -> None:
    """Filters see the change at once, and vectors through the backfill."""
    lock_document(document)
    changed = sorted(name for name in document.given | given if document.given.get(name) != given.get(name))
    if changed and document.version_id:  # A new document's metadata is part of adding it.
        audit.record(user, "changed", document, f"Metadata: {', '.join(changed)}")
    old_title, old_type = document.title, document.given.get("doc_type")
    document.given = given
    apply_metadata(document)
    if (
        document.chunk_set
        and given.get("doc_type") != old_type
        and document.collection.chunking_rules.exists()
    ):
        queue_reading(document.current)
    elif document.chunk_set and (document.title != old_title or "title" in changed):
        backfill.start(document, document.chunk_set)


@transaction.atomic
def add_metadata(documents: Sequence[Document], more: Metadata, user: User) -> None:
    lock_documents(documents)
    for document in documents:
        set_metadata(document, added_to(document.given, more), user)


def apply_metadata(document: Document) -> None:
    """Saves a locked and unredacted document with what is derived from its metadata."""
    redact_details(document)
    metadata, chunk_set = document.metadata, document.chunk_set
    document.facets = facets_of(metadata)
    if chunk_set and "language" not in document.given:
        # A document in two languages must not hide from a filter for its second.
        document.facets += [facet("language", language) for language in chunk_set.languages[1:]]
    document.date = datetime.date.fromisoformat(metadata["date"]) if "date" in metadata else None
    document.save()
    in_force.update_days(document.collection_id, [document.id])
    if chunk_set:
        _index_names(document, chunk_set)


def _index_names(document: Document, chunk_set: ChunkSet) -> None:
    # The date on which a file was saved says little about the period that it covers.
    metadata = {"title": document.title} | document.given
    terms = name_terms(document.name, metadata, chunk_set.opening, "".join(chunk_set.languages[:1]))
    terms[NamedIn.LABEL] += map(period_term, _period(document, chunk_set))
    rows = list(postings_of(terms).rows())
    Posting.objects.filter(chunk_set=chunk_set, term__in=chunk_set.name_keys).delete()
    copy_rows(Posting, ["term", "occurrences", "chunk_set_id"], ((*row, chunk_set.id) for row in rows))
    chunk_set.name_keys = [key for key, _ in rows]
    chunk_set.save(update_fields=["name_keys"])


def _period(document: Document, chunk_set: ChunkSet) -> list[str]:
    """The years that people labelled it with or else, of those on its first page, the one it mentions most."""
    given = document.given
    if labelled := years_in(f"{document.name} {given.get('title', '')} {given.get('date', '')}"):
        return labelled
    opening = years_in(f"{document.title} {chunk_set.opening}")
    years = {term_hash(year): year for year in opening}
    terms = Posting.objects.filter(chunk_set=chunk_set, term__in=years).values_list("term")
    sizes = terms.annotate(size=Sum(Length("occurrences"))).order_by("-size", "term")
    return [years[key] for key, _ in sizes[:1]]


def suggested_doc_type(document: Document) -> str:
    """The type, of those its collection uses, that the document mentions first. Filters ignore it."""
    if document.given.get("doc_type") or not document.chunk_set:
        return ""
    typed = document.collection.documents.filter(given__has_key="doc_type", trashed_at=None)
    language = document.metadata.get("language", "")
    text = f"{document.name.replace('_', ' ')} {document.title} {document.chunk_set.opening}"
    mentions = terms_of(text, language)
    positions = {
        doc_type: min(map(mentions.index, terms))
        for doc_type in typed.values_list("given__doc_type", flat=True).distinct()
        if (terms := terms_of(str(doc_type), language)[-3:]) and set(terms) <= set(mentions)
    }
    return str(min(positions, key=positions.__getitem__, default=""))
