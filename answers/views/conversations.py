"""The ask page: a conversation, the history beside it, and the controls for the next question."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from answers.access import conversation_for, conversations_for
from answers.markdown import as_markdown
from answers.models import Answer
from answers.presenting import present_all
from answers.shown import ShownAnswer
from answers.views.choices import Limits, facet_options, limits_from
from ingestion.access import collections_for, documents_for
from rag_project.foundation.accounts.views import PortalRequest
from retrieval.query import LONGEST_QUESTION

HISTORY_PAGE_SIZE = 40


class Turn(NamedTuple):
    answer: ShownAnswer
    markdown: str
    limits: list[str]  # In words.


@login_required
def show(request: PortalRequest, conversation_id: UUID | None = None) -> HttpResponse:
    conversation = conversation_for(request.user, conversation_id) if conversation_id else None
    answers = list(conversation.answers.all()) if conversation else []
    # A follow-up starts from the limits of the question before it.
    limits = Limits.model_validate(answers[-1]) if answers else limits_from(request.GET)
    context = {
        "conversation": conversation,
        "turns": turns_of(request, answers),
        "page": Paginator(conversations_for(request.user), HISTORY_PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
        "has_documents": documents_for(request.user).filter(chunk_set__isnull=False).exists(),
    }
    return render(request, "answers/ask.html", context | _controls(request, limits))


@login_required
def delete(request: PortalRequest, conversation_id: UUID) -> HttpResponse:
    conversation = conversation_for(request.user, conversation_id)
    if request.method == "POST":
        conversation.delete()
        return redirect("ask")
    context = {
        "name": conversation.title,
        "consequence": "The questions and answers of this conversation go. The documents stay.",
        "back": reverse("conversation", args=[conversation.id]),
    }
    return render(request, "confirm_delete.html", context)


def turns_of(request: PortalRequest, answers: Sequence[Answer]) -> list[Turn]:
    limits = {answer.id: Limits.model_validate(answer) for answer in answers}
    document_ids = {id for one in limits.values() for id in one.filters.documents}
    names = dict(collections_for(request.user).values_list("id", "name"))
    names |= dict(documents_for(request.user).filter(id__in=document_ids).values_list("id", "name"))
    site = request.build_absolute_uri("/")
    shown = present_all(request.user, answers)
    return [Turn(answer, as_markdown(answer, site), limits[answer.id].in_words(names)) for answer in shown]


def _controls(request: PortalRequest, limits: Limits) -> dict[str, Any]:
    return {
        "limits": limits,
        "collections": collections_for(request.user),
        "documents": documents_for(request.user).filter(id__in=limits.filters.documents),
        "facets": facet_options(request.user, limits.facets),
        "longest_question": LONGEST_QUESTION,
    }
