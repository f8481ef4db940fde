"""Fills the tables that the portal's and the admin's lists read, in bulk and without any text to search."""

from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Model
from django.test import RequestFactory
from django.urls import reverse

from answers.models import Answer, Conversation, Feedback
from ingestion.models import AuditEntry, ChunkSet, Collection, Document, Duplicate, PageScan, Version

_DOCUMENT, _VERSION = "md5('document' || n)::uuid", "md5('version' || n)::uuid"
_TYPE, _DEPARTMENT = "'type ' || mod(n, 12)", "'department ' || mod(n, 30)"
_WHEN = "now() - interval '1 year' + n * interval '1 minute'"


@transaction.atomic
def fill(collection: Collection, numbers: range, one_in: int = 100) -> None:
    """One in so many documents has failed, and as many each are queued, trashed, in review or alike."""
    ours, name, some = f"'{collection.id}'", "'Report ' || n || '.pdf'", numbers[::one_in]
    published = f"mod(n, {one_in}) NOT IN (1, 2)"
    _insert(
        Document,
        numbers,
        id=_DOCUMENT,
        collection_id=ours,
        name=name,
        created_at=_WHEN,
        version_id=_VERSION,
        chunk_set_id=f"CASE WHEN {published} THEN n END",
        trashed_at=f"CASE WHEN mod(n, {one_in}) = 3 THEN {_WHEN} END",
        given=f"jsonb_build_object('doc_type', {_TYPE}, 'department', {_DEPARTMENT})",
        guessed="jsonb_build_object('title', 'The title of report ' || n, 'language', 'en')",
        facets=f"ARRAY[E'doc_type\\t' || {_TYPE}, E'department\\t' || {_DEPARTMENT}, E'language\\ten']",
    )
    status = f"CASE mod(n, {one_in}) WHEN 1 THEN 'failed' WHEN 2 THEN 'queued' ELSE 'ready' END"
    version = {
        "id": _VERSION,
        "document_id": _DOCUMENT,
        "name": name,
        "status": status,
        "sha256": "md5(n::text)",
    }
    _insert(Version, numbers, **version, number="1", size="n", page_count="12", created_at=_WHEN)
    _insert(ChunkSet, numbers, id="n", version_id=_VERSION, created_at=_WHEN)
    target = {"target_type": "'document'", "target_id": _DOCUMENT, "target_name": name}
    _insert(AuditEntry, numbers, **target, at=_WHEN, action="'added'", collection_id=ours)
    _insert(PageScan, some, version_id=_VERSION, number="1", data="'{}'", needs_review="true")
    older = f"md5('document' || n - {one_in})::uuid"
    _insert(Duplicate, some[1:], newer_id=_DOCUMENT, older_id=older, level="'near_copy'")
    asked = {"id": _DOCUMENT, "created_at": _WHEN}
    _insert(Conversation, some, **asked, author_id=str(collection.owner_id), title="'Question ' || n")
    _insert(Answer, some, **asked, conversation_id=_DOCUMENT, status="'not_found'")
    _insert(Feedback, some, answer_id=_DOCUMENT, helpful="true", given_at=_WHEN)


def portal_lists(collection: Collection) -> dict[str, str]:
    documents = reverse("collection", args=[collection.id])
    return {
        "Ask, with history": reverse("ask"),
        "Collections": reverse("collections"),
        "Documents": documents,
        "Documents that failed": f"{documents}?state=failed",
        "Activity": reverse("activity", args=[collection.id]),
        "Review": reverse("review_queue"),
        "Duplicates": reverse("duplicates"),
        "Trash": reverse("trash"),
    }


def admin_lists(superuser: User) -> dict[str, str]:
    request = RequestFactory().get("/")
    request.user = superuser
    models = (model for app in admin.site.get_app_list(request) for model in app["models"])
    return {f"Admin: {model['name']}": model["admin_url"] for model in models if model["admin_url"]}


def _insert(model: type[Model], numbers: range, **expressions: str) -> None:
    """A row for each number `n`. Columns without an expression get their defaults."""
    others = [
        field
        for field in model._meta.concrete_fields
        if field.column not in expressions and not (field.primary_key or field.has_db_default())
    ]
    columns = ", ".join(map(connection.ops.quote_name, [*expressions, *(field.column for field in others)]))
    values = ", ".join([*expressions.values(), *["%s"] * len(others)])
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
    series = f"generate_series({numbers.start}, {numbers.stop - 1}, {numbers.step}) AS n"
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({columns}) SELECT {values} FROM {series}", defaults
        )
