"""The forms of the portal and of the admin."""

from typing import Any

import pydantic
from django import forms
from django.contrib.auth.models import User

from evaluation.golden.entries import Answers, faults_in
from evaluation.golden.from_feedback import Proposal
from evaluation.runs import LONGEST_LABEL
from ingestion.corpus.access import collections_for
from ingestion.models import Collection
from retrieval.ideas import Idea
from retrieval.question.query import LONGEST_QUESTION

AND = "&&"
_ANSWERS: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(Answers)


class AnswersField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            label="Right answers",
            required=False,
            widget=forms.Textarea({"rows": 3, "dir": "auto", "class": "vLargeTextField"}),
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

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data and data.replace("\r\n", "\n"))


def question_field() -> forms.CharField:
    widget = forms.Textarea({"rows": 2, "dir": "auto", "autofocus": True, "class": "vLargeTextField"})
    return forms.CharField(label="Question", max_length=LONGEST_QUESTION, widget=widget)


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
    unanswerable = forms.BooleanField(
        label="The documents do not answer this", required=False, help_text="The right reply is NOT FOUND."
    )

    def __init__(self, proposal: Proposal, data: Any) -> None:
        initial = {name: getattr(proposal, name) for name in ("question", "answers", "unanswerable")}
        super().__init__(data, initial=initial)
        self.fields["collection"].queryset = proposal.collections  # type: ignore[attr-defined]
        if proposal.citations:
            del self.fields["unanswerable"]


class EditorsForm(forms.Form):
    collection = forms.ModelChoiceField(Collection.objects.none(), empty_label=None)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["collection"].queryset = collections_for(user, editing=True)  # type: ignore[attr-defined]


def _ideas_field() -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label="Switch off",
        choices=[(idea.value, idea.value) for idea in Idea],
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "ideas"}),
        help_text="To see what a part of search is worth.",
    )


class ImportForm(EditorsForm):
    file = forms.FileField(help_text="JSONL: one question a line.")
    skip_missing = forms.BooleanField(label="Skip questions whose documents are missing", required=False)


class RunForm(EditorsForm):
    label = forms.CharField(
        max_length=LONGEST_LABEL, required=False, help_text="What is special about this run."
    )
    ask = forms.BooleanField(
        label="Score answers too",
        required=False,
        help_text="With and without reranking. With an LLM, this makes several calls for each question.",
    )
    without = _ideas_field()


class InspectorForm(EditorsForm):
    question = question_field()
    within = forms.CharField(required=False, help_text="A document’s name, to search only there.")
    without = _ideas_field()
    # A golden question or a result, whose evidence is marked and whose filters apply.
    about = forms.UUIDField(required=False, widget=forms.HiddenInput)
