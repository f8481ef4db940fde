"""Golden questions that start from what is on the screen: a selection, or an answer."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.views import PortalRequest
from answers.conversations.access import answer_for
from evaluation.forms import FeedbackForm, SelectionForm
from evaluation.golden.cases import Case
from evaluation.golden.from_feedback import Proposal
from evaluation.golden.questions import add_question
from evaluation.golden.selections import place_at, selected_text
from foundation.errors import InvalidRequest
from ingestion.corpus.access import chunk_set_for, collection_for
from ingestion.viewer.locations import viewer_url

SHORT_ANSWER = 60  # Characters. A selection as short as this is taken for the answer itself.
ADDED = "Added to the collection’s golden questions."
SUGGESTED = "Thank you. An editor of the collection can now approve it."


@login_required
def from_selection(request: PortalRequest, chunk_set_id: int, start: int, end: int) -> HttpResponse:
    chunk_set = chunk_set_for(request.user, chunk_set_id)
    document = chunk_set.version.document
    collection = collection_for(request.user, document.collection_id, editing=True)
    place, selected = place_at(chunk_set, start, end), selected_text(chunk_set, start, end)
    form = SelectionForm(
        request.POST or None, initial={"answers": selected * (len(selected) <= SHORT_ANSWER)}
    )
    back = viewer_url(chunk_set_id, start, end)
    if form.is_valid():
        given = form.cleaned_data
        within = document.id if given["within"] else None
        case = Case(question=given["question"], answers=given["answers"], evidence=[place], within=within)
        add_question(collection, case)
        messages.success(request, ADDED)
        return redirect(back)
    return render(request, "evaluation/write.html", {"form": form, "evidence": [place], "back": back})


@login_required
def from_answer(request: PortalRequest, answer_id: UUID) -> HttpResponse:
    answer = answer_for(request.user, answer_id)
    proposal = Proposal(request.user, answer)
    form, back = (
        FeedbackForm(proposal, request.POST or None),
        reverse("conversation", args=[answer.conversation_id]),
    )
    if form.is_valid():
        given = form.cleaned_data
        try:
            question = proposal.accept(
                given["collection"].id, given["question"], given["answers"], given.get("unanswerable", False)
            )
        except InvalidRequest as error:
            form.add_error("answers", error.message)
        else:
            messages.success(request, ADDED if question.approved else SUGGESTED)
            return redirect(back)
    context = {"form": form, "evidence": proposal.evidence, "feedback": proposal.feedback, "back": back}
    return render(request, "evaluation/write.html", context)
