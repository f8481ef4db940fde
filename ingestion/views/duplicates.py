"""The pairs of documents that look alike."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from accounts.views import PortalRequest
from foundation.errors import InvalidRequest
from ingestion.corpus.listing import page_of
from ingestion.duplicates.reviewing import Decision, decide, differences, duplicate_for, duplicates_for
from ingestion.views.review import tab_counts

_OUTCOMES: dict[str, str] = {
    Decision.KEEP_BOTH: "Both are kept.",
    Decision.NEWER_SUPERSEDES: "“{newer}” supersedes “{older}”.",
    Decision.OLDER_SUPERSEDES: "“{older}” supersedes “{newer}”.",
    Decision.REPLACE: "“{newer}” is the next version of “{older}”. Its page of versions can undo that.",
}


@login_required
def index(request: PortalRequest) -> HttpResponse:
    counts = tab_counts(request.user)
    page = page_of(duplicates_for(request.user), request.GET.get("page"), counts["duplicate_count"])
    return render(request, "ingestion/duplicates.html", {"page": page} | counts)


@login_required
def show(request: PortalRequest, duplicate_id: int) -> HttpResponse:
    pair = duplicate_for(request.user, duplicate_id)
    if request.method != "POST":
        return render(request, "ingestion/duplicate.html", {"pair": pair, "sides": differences(pair)})
    decision = request.POST.get("decision", "")
    if decision not in _OUTCOMES:
        raise InvalidRequest("Choose one of the buttons under the two documents.")
    outcome = _OUTCOMES[decision].format(newer=pair.newer, older=pair.older)
    decide(pair, Decision(decision), request.user)
    messages.success(request, outcome)
    if request.htmx:  # From the offer beside a document, which may have just become a version of the other.
        return HttpResponseClientRedirect(reverse("collection", args=[pair.older.collection_id]))
    return redirect("duplicates")
