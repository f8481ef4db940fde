"""A collection's golden questions: approving, writing, importing and downloading them."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from accounts.views import PortalRequest
from evaluation.access import question_for, questions_for
from evaluation.errors import InvalidQuestions
from evaluation.forms import ImportForm, QuestionForm
from evaluation.golden.cases import case_of, with_evidence
from evaluation.golden.files import EXAMPLE, read_questions, write_questions
from evaluation.golden.questions import add_question, change_question, import_cases
from evaluation.runs import stored_cases
from foundation.api import storable
from ingestion.corpus.access import collection_for
from ingestion.corpus.listing import page_of


@login_required
def index(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    """Those that wait for approval come first."""
    collection, search = (
        collection_for(request.user, collection_id, editing=True),
        storable(request.GET.get("q", "")),
    )
    questions = questions_for(request.user).filter(
        Q(text__icontains=search) | Q(kind__icontains=search) | Q(note__icontains=search),
        collection=collection,
    )
    page = page_of(
        with_evidence(questions).order_by("approved", "-created_at", "id"), request.GET.get("page"), None
    )
    context = {"collection": collection, "page": page, "search": search}
    return render(
        request, "evaluation/questions.html", context | {"rows": [(one, case_of(one)) for one in page]}
    )


@login_required
def add(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = collection_for(request.user, collection_id, editing=True)
    form = QuestionForm(collection, request.POST or None)
    if form.is_valid():
        add_question(collection, form.case)
        messages.success(request, "The question was added.")
        return redirect("golden_questions", collection.id)
    return render(request, "evaluation/question.html", {"collection": collection, "form": form})


@login_required
def edit(request: PortalRequest, question_id: UUID) -> HttpResponse:
    question = question_for(request.user, question_id)
    form = QuestionForm(question.collection, request.POST or None, case_of(question))
    if form.is_valid():
        change_question(question, form.case)
        messages.success(request, "Saved.")
        return redirect("golden_questions", question.collection_id)
    context = {"collection": question.collection, "question": question, "form": form}
    return render(request, "evaluation/question.html", context)


@login_required
@require_POST
def approve(request: PortalRequest, question_id: UUID) -> HttpResponse:
    question = question_for(request.user, question_id)
    change_question(question, case_of(question))
    messages.success(request, "Approved. It is part of the next run.")
    return redirect("golden_questions", question.collection_id)


@login_required
def delete(request: PortalRequest, question_id: UUID) -> HttpResponse:
    question = question_for(request.user, question_id)
    back = reverse("golden_questions", args=[question.collection_id])
    if request.method == "POST":
        question.delete()
        messages.success(request, "The question was deleted.")
        return redirect(back)
    context = {
        "name": question.text[:200],
        "consequence": "Past runs keep their results for it.",
        "back": back,
    }
    return render(request, "confirm_delete.html", context)


@login_required
def import_file(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = collection_for(request.user, collection_id, editing=True)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            read = read_questions(form.cleaned_data["file"], collection, form.cleaned_data["skip_missing"])
        except InvalidQuestions as error:
            form.add_error("file", error.message.splitlines())
        else:
            skipped = f" Skipped: {read.skipped:,}." if read.skipped else ""
            messages.success(request, f"{import_cases(collection, read.cases)}{skipped}")
            return redirect("golden_questions", collection.id)
    return render(
        request, "evaluation/import.html", {"collection": collection, "form": form, "example": EXAMPLE}
    )


@login_required
def download(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    """The approved ones, since importing the file again would approve the others."""
    collection = collection_for(request.user, collection_id, editing=True)
    text = write_questions(stored_cases(collection), collection)
    headers = {"Content-Disposition": content_disposition_header(True, "questions.jsonl")}
    return HttpResponse(text, "application/jsonl; charset=utf-8", headers=headers)
