"""What follows when a collection's settings have been saved, in the portal or the admin."""

from django.contrib.auth.models import User

from ingestion.corpus import audit
from ingestion.corpus.queueing import Chunking, chunking_of, rechunk_collection, reread_collection
from ingestion.index import backfill
from ingestion.models import Collection

READING_SETTINGS = {"redact", "write_context"}  # Changing one of these changes what is indexed.


def follow_settings(
    collection: Collection, changed: list[str], chunking_before: Chunking, user: User
) -> bool:
    """Returns whether the documents are read again."""
    rechunked = chunking_of(collection) != chunking_before
    changes = [f"{name}: {getattr(collection, name)}" for name in changed] + ["chunking rules"] * rechunked
    if changes:
        audit.record(user, "changed", collection, "; ".join(changes))
    if "allow_llm" in changed:
        backfill.follow_permission(collection)
    if rechunked:
        rechunk_collection(collection, chunking_before, user)
    if reread := bool(READING_SETTINGS.intersection(changed)):
        reread_collection(collection)
    return rechunked or reread
