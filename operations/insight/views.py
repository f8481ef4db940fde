from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from accounts.views import PortalRequest
from ingestion.corpus.access import managed_collection_for
from operations.insight.gaps import gaps
from operations.insight.usage import PERIODS, period_from

PAGE_SIZE = 50


@login_required
def unanswered(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = managed_collection_for(request.user, collection_id)
    days = period_from(request.GET.get("days"))
    found = gaps(days, collection)
    page = Paginator(found.items, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"collection": collection, "can_manage": True, "days": days, "periods": PERIODS}
    return render(request, "insight/unanswered.html", context | {"gaps": found, "page": page})
