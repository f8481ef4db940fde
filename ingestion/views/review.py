"""The queue of scanned pages that OCR was unsure of."""

import hashlib
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views import PortalRequest
from foundation.api import storable
from foundation.errors import Conflict, InvalidRequest, NotFound
from ingestion.corpus import audit
from ingestion.corpus.access import note_reading
from ingestion.corpus.editing import lock_document
from ingestion.corpus.listing import page_of
from ingestion.duplicates.reviewing import duplicates_for
from ingestion.models import PageScan
from ingestion.pipeline import review
from ingestion.text.blocks import DOUBTFUL


@login_required
def queue(request: PortalRequest) -> HttpResponse:
    counts = tab_counts(request.user)
    page = page_of(_waiting(request.user), request.GET.get("page"), counts["page_count"])
    return render(request, "ingestion/review_queue.html", {"page": page, "doubtful": DOUBTFUL} | counts)


@login_required
def page(request: PortalRequest, scan_id: int) -> HttpResponse:
    """Any scanned page opens here, also one that has left the queue."""
    scan = review.correctable_pages(request.user).filter(id=scan_id).first()
    if scan is None:
        raise NotFound("This page’s document was replaced or deleted, or it is not yours to edit.")
    following, document = _waiting(request.user).filter(id__gt=scan.id).first(), scan.version.document
    note_reading(request.user, [document.collection_id])
    context: dict[str, Any] = {"scan": scan, "document": document, "following": following}
    if request.method == "POST":
        text, was_waiting = storable(request.POST.get("text", "")), scan.needs_review
        try:
            outcome = _decide(request, scan, text)
        except (Conflict, InvalidRequest) as error:
            context |= {"text": text, "refusal": error.message, "overtaken": isinstance(error, Conflict)}
            return _show(request, scan, context, error.status)
        messages.success(request, outcome)
        if not was_waiting:
            return redirect("document", document.id)
        return redirect("review_page", following.id) if following else redirect("review_queue")
    return _show(request, scan, context)


def _show(request: PortalRequest, scan: PageScan, context: dict[str, Any], status: int = 200) -> HttpResponse:
    stored = review.scan_text(scan)
    context = {"text": stored, "stored": stored, "seen": _digest(stored)} | context
    context["model_can_read"] = review.model_can_read(scan.version.document.collection)
    return render(request, "ingestion/review_page.html", context, status=status)


def tab_counts(user: User) -> dict[str, int]:
    return {"page_count": _waiting(user).count(), "duplicate_count": duplicates_for(user).count()}


def _waiting(user: User) -> QuerySet[PageScan]:
    return review.pages_to_review(user).order_by("id")


def _digest(text: str) -> str:
    return hashlib.sha256("\n".join(text.strip().splitlines()).encode()).hexdigest()


@transaction.atomic
def _decide(request: PortalRequest, scan: PageScan, text: str) -> str:
    lock_document(scan.version.document)
    scan.refresh_from_db(fields=["data"])
    outcome = _outcome(scan, request.POST.get("action", ""), text, request.POST.get("seen"))
    audit.record(request.user, "reviewed", scan.version.document, outcome)
    return outcome


def _outcome(scan: PageScan, action: str, text: str, seen: str | None) -> str:
    stored = _digest(review.scan_text(scan))
    match action:
        # Accepting an edited text would throw the edits away, so one button does both.
        case "save" if _digest(text) == stored:
            review.accept(scan)
            return f"Page {scan.number} was accepted as it is."
        case "save" if seen and seen != stored:
            raise Conflict("This page was changed while you had it open. Your text is not saved yet.")
        case "save":
            review.correct(scan, text)
            return f"Page {scan.number} was {'corrected' if text else 'emptied'}."
        case "read_again":
            review.read_again(scan)
            return f"Page {scan.number} is being read again. It returns here if it is still hard to read."
        case "model":
            review.have_model_read(scan)
            return f"Page {scan.number} was sent to the model."
    raise InvalidRequest("Choose one of the buttons under the text.")
