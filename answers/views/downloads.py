"""A claim's table as a file."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from accounts.views import PortalRequest
from answers.conversations.access import answer_for
from answers.conversations.presenting import present
from answers.conversations.shown import ShownAnswer
from foundation.errors import NotFound


@login_required
def table(request: PortalRequest, answer_id: UUID, position: int) -> HttpResponse:
    return csv_response(present(request.user, answer_for(request.user, answer_id)), position)


def csv_response(answer: ShownAnswer, position: int) -> HttpResponse:
    if not (table := next((claim.table for claim in answer.claims if claim.position == position), None)):
        raise NotFound("This answer has no table there.")
    headers = {"Content-Disposition": content_disposition_header(True, f"answer-{answer.id}.csv")}
    return HttpResponse(table.as_csv(), "text/csv; charset=utf-8", headers=headers)
