"""A collection's documents, with their progress, and uploads."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db.models import Expression, F, OrderBy, Q, QuerySet
from django.db.models.functions import Coalesce, Lower
from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.views import PortalRequest
from foundation.api import storable
from foundation.errors import InvalidRequest
from ingestion.corpus.access import (
    adapt_to,
    can_download,
    can_edit,
    collection_for,
    documents_in,
    trashed_documents_for,
)
from ingestion.corpus.listing import NEWEST_STATUS, STATES, described_like, named_like, page_of, state_counts
from ingestion.duplicates.editions import offer_as_edition
from ingestion.duplicates.reviewing import editions_among
from ingestion.forms import UploadForm
from ingestion.models import Collection, Document
from ingestion.pipeline.review import pages_to_review
from ingestion.pipeline.uploads import too_large, upload

MOST_COUNTED = 100  # Pages to review. Their own list has the exact number.
ORDERS: dict[str, Expression | F] = {
    "name": Lower("name"),
    "status": NEWEST_STATUS,
    "pages": Coalesce("version__page_count", 0),
    "added": F("created_at"),
}


@login_required
def show(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = collection_for(request.user, collection_id)
    search, state = storable(request.GET.get("q", "")), request.GET.get("state", "")
    order = request.GET["order"] if request.GET.get("order", "").removeprefix("-") in ORDERS else "-added"
    # Counted first: were the last file to finish after its row was read, polling would stop too soon.
    counts = state_counts(collection)
    documents = _in_order(listed(request.user, collection, request.GET), order).select_related(
        "version", "pending"
    )
    known_count = None if search or collection.redact else counts[state if state in STATES else "all"]
    page = page_of(documents, request.GET.get("page"), known_count)
    adapt_to(request.user, collection, page)
    offers = editions_among(request.user, page)
    to_review = pages_to_review(request.user).filter(version__document__collection=collection).order_by()
    context = {
        "collection": collection,
        "page": page,
        "rows": [(document, offers.get(document.id)) for document in page],
        "counts": counts,
        "search": search,
        "order": order,
        "state": state if state in STATES else "",
        "can_edit": can_edit(request.user, collection),
        "to_review": to_review[:MOST_COUNTED].count(),
        "most_counted": MOST_COUNTED,
        "trashed": trashed_documents_for(request.user).filter(collection=collection).count(),
    }
    if request.htmx:
        return render(request, "ingestion/document_rows.html", context)
    context |= {
        "form": UploadForm(),
        "max_bytes": settings.MAX_FILE_BYTES,
        "too_large": too_large().message,
    }
    return render(request, "ingestion/collection.html", context)


def listed(user: User, collection: Collection, controls: QueryDict) -> QuerySet[Document]:
    """What the list's search box and status chips let through, on all its pages."""
    search, state = storable(controls.get("q", "")), controls.get("state", "")
    matching = described_like if can_download(user, collection) else named_like  # Origins are not redacted.
    return documents_in(user, collection).filter(STATES.get(state, Q()), matching(search))


def _in_order(documents: QuerySet[Document], order: str) -> QuerySet[Document]:
    columns = ORDERS[order.removeprefix("-")], F("id")
    return documents.order_by(*(OrderBy(column, descending=order.startswith("-")) for column in columns))


@login_required
@require_POST
def add(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    """One file a request, so that each has its own progress and fails alone."""
    collection = collection_for(request.user, collection_id, editing=True)
    form, file = UploadForm(request.POST), request.FILES.get("file")
    if not form.is_valid():
        faults = " ".join(str(fault) for faults in form.errors.values() for fault in faults)
        raise InvalidRequest(f"Check the details given for these files. {faults}")
    if not file:
        raise InvalidRequest("No file arrived. Choose one, and try again.")
    started = timezone.now()
    document, changed, restored = upload(collection, file, request.user, form.metadata)
    is_new = document.created_at >= started
    # In a large batch, names that differ only by a date are a series far more often than editions.
    if is_new and "batch" not in request.POST:
        offer_as_edition(document)
    outcome = "uploaded" if is_new else "back from the trash" if restored else "already here"
    result = {"outcome": outcome, "name": document.name, "url": reverse("document", args=[document.id])}
    return JsonResponse(result, status=202 if changed else 200)
