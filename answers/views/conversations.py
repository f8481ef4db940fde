"""The ask page: a conversation, the history beside it, and the controls for the next question."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.views import PortalRequest
from answers.conversations import history
from answers.conversations.access import conversation_for
from answers.conversations.history import delete_conversation
from answers.conversations.markdown import as_markdown
from answers.conversations.presenting import present_all
from answers.conversations.shown import ShownAnswer
from answers.models import Answer, AnswerStatus
from answers.models.conversations import LONGEST_TITLE
from foundation.api import storable
from ingestion.corpus.access import collections_for, documents_for
from ingestion.corpus.listing import STATES, told_apart
from ingestion.sample import sample_questions
from retrieval.question.query import LONGEST_QUESTION
from retrieval.views.choices import Limits, limits_from
from retrieval.views.facets import Spellings, options_among

HISTORY_PAGE_SIZE = 40


class ShownTurn(NamedTuple):
    answer: ShownAnswer
    markdown: str
    limits: list[str]  # In words.


@login_required
def show(request: PortalRequest, conversation_id: UUID | None = None) -> HttpResponse:
    conversation = conversation_for(request.user, conversation_id) if conversation_id else None
    sought = storable(request.GET.get("history", ""))
    past = Paginator(history.conversations_about(request.user, sought), HISTORY_PAGE_SIZE)
    page = past.get_page(request.GET.get("page"))
    context: dict[str, Any] = {
        "conversation": conversation,
        "page": page,
        # The open one has the buttons, so it is listed however old it is.
        "listed": page if sought or not conversation or conversation in page else [conversation, *page],
        "sought": sought,
        "longest_title": LONGEST_TITLE,
    }
    if request.htmx:
        return render(request, "answers/history.html", context)
    answers = list(conversation.answers.all()) if conversation else []
    # A follow-up starts from the limits of the question before it.
    limits = Limits.model_validate(answers[-1]) if answers else limits_from(request.GET)
    context |= {"kept_days": history.kept_days(), **_controls(request, limits)}
    if conversation:
        context["turns"] = turns_of(request, _not_tried_again(answers))
    else:
        context["readiness"] = _readiness(request.user)
    return render(request, "answers/ask.html", context)


@login_required
def wait_for_documents(request: PortalRequest) -> HttpResponse:
    return HttpResponse(status=204) if _readiness(request.user) == "reading" else HttpResponseClientRefresh()


@login_required
@require_POST
def rename(request: PortalRequest, conversation_id: UUID) -> HttpResponse:
    history.rename(conversation_for(request.user, conversation_id), request.POST.get("title", ""))
    return redirect("conversation", conversation_id)


@login_required
def delete(request: PortalRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversation_for(request.user, conversation_id)
    if request.method == "POST":
        delete_conversation(conversation)
        return redirect("ask")
    context = {
        "name": conversation.title,
        "consequence": "The questions and answers of this conversation go. The documents stay.",
        "back": reverse("conversation", args=[conversation.id]),
    }
    return render(request, "confirm_delete.html", context)


def turns_of(request: PortalRequest, answers: Sequence[Answer]) -> list[ShownTurn]:
    limits = {answer.id: Limits.model_validate(answer) for answer in answers}
    document_ids = {id for one in limits.values() for id in one.filters.documents}
    names = told_apart(collections_for(request.user))
    names |= dict(documents_for(request.user).filter(id__in=document_ids).values_list("id", "name"))
    site = request.build_absolute_uri("/")
    shown = present_all(request.user, answers)
    return [
        ShownTurn(answer, as_markdown(answer, site), limits[answer.id].in_words(names)) for answer in shown
    ]


def _readiness(user: User) -> str:
    documents = documents_for(user)
    if documents.filter(chunk_set__isnull=False).exists():
        return "ready"
    return "reading" if documents.filter(STATES["busy"]).exists() else "empty"


def _not_tried_again(answers: list[Answer]) -> list[Answer]:
    """A failure gives way to the later turn that asks the same."""
    last = {answer.question: answer for answer in answers}
    return [one for one in answers if one.status != AnswerStatus.FAILED or last[one.question] == one]


def _controls(request: PortalRequest, limits: Limits) -> dict[str, Any]:
    collections, filters = list(collections_for(request.user)), limits.filters
    asked = [one for one in collections if one.id in limits.collections] or collections
    return {
        "limits": limits,
        "collections": collections,
        "collection_names": told_apart(collections),
        "documents": documents_for(request.user).filter(id__in=filters.documents)
        if filters.documents
        else [],
        "facets": options_among([], limits.facets, Spellings(filters.model_dump())),  # The others load later.
        "draft": storable(request.GET.get("q", "")),
        "suggestions": sample_questions(asked[0]) if len(asked) == 1 and not filters.documents else [],
        "longest_question": LONGEST_QUESTION,
    }
