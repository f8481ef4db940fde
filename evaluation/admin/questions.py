from collections import defaultdict
from typing import Any

import pydantic
from django import forms
from django.contrib import admin
from django.db.models import JSONField, QuerySet, TextField
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.utils.http import content_disposition_header
from django.utils.text import Truncator

from evaluation.access import questions_for
from evaluation.admin.base import EditableChoices, EvaluationAdmin
from evaluation.errors import InvalidQuestions
from evaluation.forms import AnswersField, ImportForm, question_field
from evaluation.golden.cases import case_of, with_evidence
from evaluation.golden.entries import EvidenceEntry, faults_in
from evaluation.golden.files import EXAMPLE, read_questions, write_questions
from evaluation.golden.naming import check_page
from evaluation.golden.questions import import_cases
from evaluation.models import Evidence, GoldenQuestion
from retrieval.filters import Filters

ELSEWHERE = "This document is in another collection than the question."


class EvidenceForm(forms.ModelForm):
    text = forms.CharField(label="Quote", required=False, widget=forms.Textarea({"rows": 2, "dir": "auto"}))

    def clean(self) -> None:
        document, page, text = map(self.cleaned_data.get, ("document", "page", "text"))
        if self.errors or not document:
            return
        try:
            EvidenceEntry(document=document.name, page=page, text=text)
            if page and document.chunk_set_id:
                check_page(document.name, document.current.page_count, page)
        except pydantic.ValidationError as error:
            raise forms.ValidationError(f"This evidence cannot be used: {faults_in(error)}.") from error
        except InvalidQuestions as error:
            raise forms.ValidationError(error.message) from error


class EvidenceFormSet(forms.BaseInlineFormSet):
    def clean(self) -> None:
        for form in self.forms:
            document = getattr(form, "cleaned_data", {}).get("document")
            if document and document.collection_id != self.instance.collection_id:
                form.add_error("document", ELSEWHERE)


class EvidenceInline(EditableChoices, admin.TabularInline):
    model, form, formset = Evidence, EvidenceForm, EvidenceFormSet
    fields = ["document", "page", "text"]
    autocomplete_fields = ["document"]
    extra = 0

    # Evidence is part of its question, and has no permissions of its own.
    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return True

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.has_perm(f"evaluation.{'change' if obj else 'add'}_goldenquestion")

    has_add_permission = has_delete_permission = has_change_permission


class QuestionForm(forms.ModelForm):
    text = question_field()
    answers = AnswersField()

    def clean_filters(self) -> dict[str, Any]:
        try:
            filters = Filters.model_validate(self.cleaned_data["filters"] or {})
        except pydantic.ValidationError as error:
            raise forms.ValidationError(f"These filters cannot be used: {faults_in(error)}.") from error
        return filters.model_dump(mode="json", exclude_defaults=True)

    def clean(self) -> None:
        within, collection = map(self.cleaned_data.get, ("within", "collection"))
        if within and within.collection_id != (collection.id if collection else self.instance.collection_id):
            self.add_error("within", ELSEWHERE)


@admin.register(GoldenQuestion)
class GoldenQuestionAdmin(EvaluationAdmin):
    form, inlines = QuestionForm, [EvidenceInline]
    fieldsets = [
        (
            None,
            {
                "fields": ["collection", "text", "answers", "approved"],
                "description": "With neither answers nor evidence, the right reply is NOT FOUND.",
            },
        ),
        ("More", {"fields": ["within", "kind", "note", "filters"]}),
    ]
    autocomplete_fields = ["within"]
    formfield_overrides = {
        field: {"widget": forms.Textarea({"rows": 2, "class": "vLargeTextField"})}
        for field in (TextField, JSONField)
    }
    list_display = ["question", "expects", "collection", "kind", "approved", "inspector"]
    list_filter = ["approved", ("collection", admin.RelatedOnlyFieldListFilter), "kind"]
    search_fields = ["text", "note"]
    actions = ["approve", "download"]

    def get_queryset(self, request: Any) -> QuerySet[GoldenQuestion]:
        return with_evidence(questions_for(request.user))

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return ["collection"] if obj else []

    def get_urls(self) -> list[URLPattern]:
        return [self.route("import/", self.import_view, "import", "change"), *super().get_urls()]

    @admin.display(ordering="text")
    def question(self, question: GoldenQuestion) -> str:
        return Truncator(question.text).chars(140)

    def expects(self, question: GoldenQuestion) -> str:
        case = case_of(question)
        expected = filter(None, [case.first_answer, *map(str, case.evidence[:1])])
        return Truncator(" · ".join(expected)).chars(120) or "NOT FOUND"

    @admin.display(description="")
    def inspector(self, question: GoldenQuestion) -> str:
        return format_html(
            '<a href="{}?about={}">Inspect</a>', reverse("admin:evaluation_run_inspect"), question.id
        )

    @admin.action(description="Approve selected golden questions", permissions=["change"])
    def approve(self, request: Any, questions: QuerySet[GoldenQuestion]) -> None:
        self.message_user(request, f"Approved: {questions.update(approved=True)}.")

    @admin.action(description="Download selected golden questions as JSONL", permissions=["view"])
    def download(self, request: Any, questions: QuerySet[GoldenQuestion]) -> HttpResponse:
        cases = defaultdict(list)
        for question in questions.order_by("created_at"):
            cases[question.collection].append(case_of(question))
        text = "".join(write_questions(own, collection) for collection, own in cases.items())
        headers = {"Content-Disposition": content_disposition_header(True, "questions.jsonl")}
        return HttpResponse(text, "application/jsonl; charset=utf-8", headers=headers)

    def import_view(self, request: Any) -> HttpResponse:
        form = ImportForm(request.user, request.POST or None, request.FILES or None)
        if form.is_valid():
            given = form.cleaned_data
            try:
                read = read_questions(given["file"], given["collection"], given["skip_missing"])
            except InvalidQuestions as error:
                form.add_error("file", error.message.splitlines())
            else:
                skipped = f" Skipped: {read.skipped:,}." if read.skipped else ""
                self.message_user(request, f"{import_cases(given['collection'], read.cases)}{skipped}")
                return redirect("admin:evaluation_goldenquestion_changelist")
        return self.page(request, "form", "Import golden questions", form, button="Import", example=EXAMPLE)
