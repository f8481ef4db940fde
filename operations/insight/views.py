from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.views import PortalRequest
from ingestion.corpus.access import managed_collection_for
from operations.insight.gaps import dismiss, gaps
from operations.insight.usage import PERIODS, period_from

PAGE_SIZE = 50


@login_required
def unanswered(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = managed_collection_for(request.user, collection_id)
    days = period_from(request.GET.get("days"))
    if request.method == "POST":
        if dismiss(days, collection, request.POST.get("gap", "")):
            messages.success(request, "Dismissed. It returns if people ask it again.")
        else:
            messages.warning(
                request, "That question has gone or changed meanwhile, so nothing was dismissed."
            )
        return redirect(request.get_full_path())
    found = gaps(days, collection)
    page = Paginator(found.items, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"collection": collection, "days": days, "periods": PERIODS}
    return render(request, "insight/unanswered.html", context | {"gaps": found, "page": page})
