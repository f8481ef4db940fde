"""One question and its answer: asking, following, and what can be done with it afterwards."""

from collections.abc import AsyncIterator
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from accounts.views import PortalRequest
from answers.asking import Question, start_asking
from answers.conversations.access import answer_for
from answers.conversations.events import HEARTBEAT, LookedUp, event_stream, follow, last_seen, server_sent
from answers.conversations.feedback import give_feedback, report, report_choices, take_report_back
from answers.conversations.markdown import as_markdown
from answers.conversations.presenting import shown_answer
from answers.conversations.receipts import receipt_of
from answers.conversations.shown import ShownAnswer, ShownClaim
from answers.models import Answer, AnswerStatus
from answers.views.conversations import turns_of
from retrieval.views.choices import Limits, limits_from


@login_required
@require_POST
def ask(request: PortalRequest, conversation_id: UUID | None = None) -> HttpResponse:
    return _start(request, request.POST.get("question", ""), limits_from(request.POST), conversation_id)


@login_required
@require_POST
def retry(request: PortalRequest, answer_id: UUID) -> HttpResponse:
    failed = answer_for(request.user, answer_id)
    return _start(request, failed.question, Limits.model_validate(failed), failed.conversation_id)


@login_required
def events(request: PortalRequest, answer_id: UUID) -> StreamingHttpResponse:
    return event_stream(_events(request, answer_for(request.user, answer_id)))


@login_required
@require_POST
def feedback(request: PortalRequest, answer_id: UUID) -> HttpResponse:
    answer = answer_for(request.user, answer_id)
    given = give_feedback(answer, request.POST.get("helpful") == "yes", request.POST.get("comment", ""))
    context = {"answer": answer, "feedback": given, "commenting": "send" not in request.POST}
    return render(request, "answers/feedback.html", context)


@login_required
def reporting(request: PortalRequest, answer_id: UUID) -> HttpResponse:
    """The choice of an owner or, once the question is reported, whom it went to."""
    answer = answer_for(request.user, answer_id)
    choices = report_choices(request.user, answer)
    if request.POST.get("reported") == "yes":
        chosen = limits_from(request.POST).collections
        report(request.user, answer, chosen[0] if chosen else None)
    elif request.method == "POST":
        take_report_back(answer)
        return render(request, "answers/report.html", {"answer": answer})
    told = next((one for one in choices if one.id == answer.reported_to), None)
    return render(request, "answers/reporting.html", {"answer": answer, "choices": choices, "told": told})


@login_required
def receipt(request: PortalRequest, answer_id: UUID) -> HttpResponse:
    content = receipt_of(shown_answer(request.user, answer_id)).model_dump_json(indent=2)
    disposition = content_disposition_header(True, f"receipt-{answer_id}.json")
    return HttpResponse(content, "application/json", headers={"Content-Disposition": disposition})


@login_required
def table(request: PortalRequest, answer_id: UUID, position: int) -> HttpResponse:
    return shown_answer(request.user, answer_id).table_at(position).as_download(f"answer-{answer_id}")


def _start(request: PortalRequest, text: str, limits: Limits, conversation_id: UUID | None) -> HttpResponse:
    question = Question(text, limits.collections, limits.filters, conversation_id, limits.as_of)
    answer = start_asking(request.user, question)
    address = reverse("conversation", args=[answer.conversation_id])
    if not request.htmx:
        return redirect(address)
    if conversation_id is None:
        return HttpResponseClientRedirect(address)
    failures = Answer.objects.filter(
        conversation=conversation_id, question=answer.question, status=AnswerStatus.FAILED
    )
    context = {"turns": turns_of(request, [answer]), "tried_again": failures.exclude(id=answer.id)}
    return render(request, "answers/turns.html", context)


async def _events(request: PortalRequest, answer: Answer) -> AsyncIterator[str]:
    async for event in follow(request.user, answer.id, last_seen(request)):
        if isinstance(event, ShownClaim):
            claim = render_to_string("answers/claim.html", {"claim": event})
            yield server_sent(claim, "claim", event.position)
        elif isinstance(event, LookedUp):
            yield server_sent(f"{event.position} {event.text}", "step")
        elif isinstance(event, ShownAnswer):
            context = {"answer": event, "markdown": as_markdown(event, request.build_absolute_uri("/"))}
            yield server_sent(render_to_string("answers/answer.html", context), "answer")
        else:
            yield HEARTBEAT
