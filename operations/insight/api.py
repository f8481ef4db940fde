from uuid import UUID

from django.http import HttpResponse
from ninja import Query, Router
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from foundation.api import ApiRequest
from foundation.counters.counting import DAYS_KEPT_APART
from foundation.errors import Forbidden
from ingestion.corpus.access import managed_collection_for, reads_everything
from operations.insight.gaps import Gaps, gaps
from operations.insight.metrics import metrics_text

router = Router(tags=["Insight"])


@router.get("/metrics")
def get_metrics(request: ApiRequest) -> HttpResponse:
    """For Prometheus. It takes the key of a superuser, or of a user who may read the metrics."""
    if not (request.auth.has_perm("counters.read_metrics") or reads_everything(request.auth)):
        raise Forbidden(
            "In the admin, give this key’s user the permission “Can read the Prometheus metrics”."
        )
    return HttpResponse(metrics_text(), content_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/collections/{uuid:collection_id}/unanswered", response=Gaps)
def get_unanswered(
    request: ApiRequest,
    collection_id: UUID,
    days: int = Query(30, ge=1, le=DAYS_KEPT_APART),
) -> Gaps:
    """For the collection's owner: the questions that got NOT FOUND, grouped by meaning."""
    return gaps(days, managed_collection_for(request.auth, collection_id))
