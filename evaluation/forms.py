"""The forms for golden questions, runs and the inspector."""

import json
from typing import Any

import pydantic
from django import forms

from evaluation.errors import InvalidQuestions
from evaluation.golden.cases import Case
from evaluation.golden.entries import Answers, Entry, as_line, faults_in
from evaluation.golden.from_feedback import Proposal
from evaluation.golden.naming import Names
from evaluation.runs import LONGEST_LABEL
from ingestion.forms import offer_collections
from ingestion.models import Collection
from retrieval.ideas import Idea
from retrieval.question.query import LONGEST_QUESTION

AND = "&&"
MOST_SUGGESTED = 500  # Names of documents. Any other can be typed.
_EVIDENCE = ("document", "page", "text")
_ANSWERS: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(Answers)


class AnswersField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            label="Right answers",
            required=False,
            widget=forms.Textarea({"rows": 3, "dir": "auto"}),
            help_text=f"The few words that a right answer contains. One alternative a line; join parts that are "
            f"all needed with {AND}.",
        )

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(one if isinstance(one, str) else f" {AND} ".join(one) for one in value)

    def clean(self, value: Any) -> Any:
        lines = filter(str.strip, super().clean(value).split("\n"))
        try:
            return _ANSWERS.validate_python([line.split(f" {AND} ") for line in lines])
        except pydantic.ValidationError as error:
            raise forms.ValidationError(f"An answer cannot be used: {faults_in(error)}.") from error


def question_field() -> forms.CharField:
    widget = forms.Textarea({"rows": 2, "dir": "auto", "autofocus": True})
    return forms.CharField(label="Question", max_length=LONGEST_QUESTION, widget=widget)


def unanswerable_field() -> forms.BooleanField:
    return forms.BooleanField(
        label="The documents do not answer this", required=False, help_text="The right reply is NOT FOUND."
    )


class SelectionForm(forms.Form):
    question = question_field()
    answers = AnswersField()
    within = forms.BooleanField(
        label="Ask it of this document alone",
        required=False,
        help_text="For a question that makes sense only there, such as “What is the notice period?”",
    )


class FeedbackForm(forms.Form):
    collection = forms.ModelChoiceField(Collection.objects.none(), empty_label=None)
    question = question_field()
    answers = AnswersField()
    unanswerable = unanswerable_field()

    def __init__(self, proposal: Proposal, data: Any) -> None:
        initial = {name: getattr(proposal, name) for name in ("question", "answers", "unanswerable")}
        super().__init__(data, initial=initial)
        offer_collections(self.fields["collection"], proposal.collections)
        if proposal.citations:
            del self.fields["unanswerable"]


class QuestionForm(forms.Form):
    """All that a line of a file can say, checked as that line would be."""

    question = question_field()
    answers = AnswersField()
    unanswerable = unanswerable_field()
    within = forms.CharField(label="Ask it only of", required=False, help_text="A document’s name.")
    kind = forms.CharField(required=False, max_length=100, help_text="Groups questions in the results.")
    filters = forms.CharField(
        required=False, help_text='As in the API’s search, such as {"department": "Legal"}.'
    )

    def __init__(self, collection: Collection, data: Any, stored: Case | None = None) -> None:
        self.names, self.line = Names(collection), {}
        if stored:
            self.line = as_line(stored, {id: self.names.name_of(id) for id in stored.document_ids})
        super().__init__(data, initial=self.line | {"unanswerable": stored and stored.is_unanswerable})
        if stored and stored.filters:
            self.initial["filters"] = json.dumps(stored.filters, ensure_ascii=False)
        newest = collection.documents.filter(trashed_at=None).order_by("-created_at")
        self.suggested_names = newest.values_list("name", flat=True)[:MOST_SUGGESTED]
        self.fields["within"].widget.attrs["list"] = "document-names"

    def clean_filters(self) -> Any:
        try:
            return json.loads(self.cleaned_data["filters"] or "null")
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(
                "This is not valid JSON. Check its quotation marks and braces."
            ) from error

    def evidence(self) -> list[dict[str, Any]]:
        """A row that is left empty is none."""
        if not self.is_bound:
            return self.line.get("evidence", [])
        data: Any = self.data
        rows = zip(*(data.getlist(f"evidence_{name}") for name in _EVIDENCE), strict=False)
        return [dict(zip(_EVIDENCE, row, strict=True)) for row in rows if "".join(row).strip()]

    def clean(self) -> None:
        if self.errors:
            return
        line = self.cleaned_data | {"evidence": self.evidence()}
        if line.pop("unanswerable") == bool(line["answers"] or line["evidence"]):
            raise forms.ValidationError(
                "Give a right answer or evidence, or say that the documents do not answer this, but not both."
            )
        try:
            self.case = self.names.case_of(Entry.model_validate(line))
        except pydantic.ValidationError as error:
            raise forms.ValidationError(f"Check the {faults_in(error)}.") from error
        except InvalidQuestions as error:
            raise forms.ValidationError(error.message) from error


def _ideas_field() -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label="Switch off",
        choices=[(idea.value, idea.value) for idea in Idea],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="To see what a part of search is worth.",
    )


class ImportForm(forms.Form):
    file = forms.FileField(help_text="JSONL: one question a line.")
    skip_missing = forms.BooleanField(label="Skip questions whose documents are missing", required=False)


class RunForm(forms.Form):
    label = forms.CharField(
        max_length=LONGEST_LABEL, required=False, help_text="What is special about this run."
    )
    ask = forms.BooleanField(
        label="Score answers too",
        required=False,
        help_text="With and without reranking. With an LLM, this makes several calls for each question.",
    )
    without = _ideas_field()


class InspectorForm(forms.Form):
    question = question_field()
    within = forms.CharField(required=False, help_text="A document’s name, to search only there.")
    without = _ideas_field()
    # A golden question or a result, whose evidence is marked and whose filters apply.
    about = forms.UUIDField(required=False, widget=forms.HiddenInput)
