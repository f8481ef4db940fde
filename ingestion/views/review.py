"""The queue of scanned pages that OCR was unsure of."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views import PortalRequest
from foundation.api import storable
from foundation.errors import InvalidRequest, NotFound
from ingestion.corpus import audit
from ingestion.corpus.access import note_reading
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
    waiting = _waiting(request.user)
    scan = waiting.filter(id=scan_id).first()
    if scan is None:
        raise NotFound("This page needs no review any more, or it is not yours to edit.")
    following, document = waiting.filter(id__gt=scan.id).first(), scan.version.document
    note_reading(request.user, [document.collection_id])
    if request.method == "POST":
        outcome = _decide(scan, request.POST.get("action", ""), storable(request.POST.get("text", "")))
        audit.record(request.user, "reviewed", document, outcome)
        messages.success(request, outcome)
        return redirect("review_page", following.id) if following else redirect("review_queue")
    context = {
        "scan": scan,
        "document": document,
        "text": review.scan_text(scan),
        "following": following,
        "model_can_read": review.model_can_read(document.collection),
    }
    return render(request, "ingestion/review_page.html", context)


def tab_counts(user: User) -> dict[str, int]:
    return {"page_count": _waiting(user).count(), "duplicate_count": duplicates_for(user).count()}


def _waiting(user: User) -> QuerySet[PageScan]:
    return review.pages_to_review(user).order_by("id")


def _decide(scan: PageScan, action: str, text: str) -> str:
    match action:
        # Accepting an edited text would throw the edits away, so one button does both.
        case "save" if text.splitlines() == review.scan_text(scan).strip().splitlines():
            review.accept(scan)
            return f"Page {scan.number} was accepted as it is."
        case "save":
            review.correct(scan, text)
            return f"Page {scan.number} was corrected."
        case "read_again":
            review.read_again(scan)
            return f"Page {scan.number} is being read again. It returns here if it is still hard to read."
        case "model":
            review.have_model_read(scan)
            return f"Page {scan.number} was sent to the model."
    raise InvalidRequest("Choose one of the buttons under the text.")
