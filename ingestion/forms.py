"""The forms that the portal and the admin share."""

from collections import defaultdict
from operator import attrgetter
from pathlib import PurePath
from typing import Any

import pydantic
from django import forms
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Lower

from foundation.errors import InvalidRequest
from foundation.validation import CommaListField, problem_of
from ingestion.corpus.access import collections_for
from ingestion.corpus.editing import (
    LONGEST_NAME,
    check_effective_dates,
    rename_document,
    set_effective_dates,
    set_excluded,
    set_metadata,
)
from ingestion.corpus.metadata import Metadata
from ingestion.corpus.sharing import keys_that_reach, possible_members, share
from ingestion.models import ChunkingRule, Collection, Document, Membership

DATE_PICKER = forms.DateInput({"type": "date"}, "%Y-%m-%d")


def offer_collections(field: Any, collections: QuerySet[Collection]) -> None:
    """With their owners, so that nothing is put into a stranger's collection of the same name."""
    field.queryset = collections.select_related("owner")
    field.label_from_instance = attrgetter("name_with_owner")


class CollectionForm(forms.ModelForm):
    ocr_languages = CommaListField(
        forms.CharField(),
        label="Languages of scans",
        required=False,
        help_text=Collection._meta.get_field("ocr_languages").help_text,
    )

    class Meta:
        model = Collection
        fields = ["name", "ocr_languages", "allow_llm", "write_context", "redact"]

    def clean_ocr_languages(self) -> list[str]:
        codes = " ".join(self.cleaned_data["ocr_languages"]).lower().split()
        if not all(len(code) == 2 and code.isascii() and code.isalpha() for code in codes):
            raise forms.ValidationError("Give two-letter codes with commas between them, such as de,fr.")
        return codes

    def clean(self) -> None:
        """Django skips the model's own constraint where the owner is not a field of the form."""
        super().clean()
        owner = self.cleaned_data.get("owner", self.instance.owner_id)
        others = Collection.objects.filter(owner=owner, trashed_at=None).exclude(id=self.instance.id)
        if others.filter(name__iexact=self.cleaned_data.get("name", "")).exists():
            self.add_error("name", "Its owner already has a collection of this name. Choose another.")


class ChunkingRuleForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Rules are saved one by one, so two that swapped their types would collide.
        self.fields["doc_type"].disabled = self.instance.pk is not None
        self.fields["doc_type"].widget.attrs["placeholder"] = "All other types"

    class Meta:
        model = ChunkingRule
        fields = ["doc_type", "size", "overlap"]


class OneRulePerType(forms.BaseInlineFormSet):
    def clean(self) -> None:
        super().clean()
        rules = [form.cleaned_data for form in self.forms if form.cleaned_data]
        types = [rule.get("doc_type", "").lower() for rule in rules if not rule.get("DELETE")]
        if len(types) != len(set(types)):
            raise forms.ValidationError("A document type can have only one rule.")


ChunkingRules = forms.inlineformset_factory(
    Collection, ChunkingRule, ChunkingRuleForm, OneRulePerType, extra=1
)


class SharingForm(forms.Form):
    member = forms.ChoiceField(label="Person or group")
    role = forms.ChoiceField(choices=Membership.Role.choices)

    def __init__(self, collection: Collection, data: Any = None) -> None:
        super().__init__(data)
        self.collection = collection
        people = possible_members(collection)
        self.fields["member"].choices = [  # type: ignore[attr-defined]
            ("", "Choose…"),
            (
                "Groups",
                [(f"group:{group.pk}", group.name) for group in Group.objects.order_by(Lower("name"))],
            ),
            ("People", [(f"user:{user.pk}", user.username) for user in people.order_by(Lower("username"))]),
        ]

    def save(self, user: User) -> Membership:
        kind, number = self.cleaned_data["member"].split(":")
        member = Group.objects.get(pk=number) if kind == "group" else User.objects.get(pk=number)
        return share(self.collection, member, self.cleaned_data["role"], user)


class TrustForm(forms.Form):
    def __init__(self, collection: Collection, data: Any = None) -> None:
        super().__init__(data, initial={"keys": collection.trusted_keys.all()})
        keys = forms.ModelMultipleChoiceField(
            keys_that_reach(collection),
            label="Trusted keys",
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        keys.label_from_instance = lambda key: f"{key.name or 'Unnamed'} ({key}) of {key.user}"  # type: ignore[method-assign, assignment]
        self.fields["keys"] = keys


class MetadataForm(forms.Form):
    """Holds only what people gave. Guesses show as placeholders, so that saving does not adopt them."""

    title = forms.CharField(required=False)
    author = forms.CharField(required=False)
    doc_type = forms.CharField(required=False, label="Document type")
    department = forms.CharField(required=False)
    date = forms.DateField(required=False, widget=DATE_PICKER)
    language = forms.CharField(required=False, max_length=3, help_text="A two-letter code, such as de.")
    source = forms.CharField(required=False)
    tags = forms.CharField(required=False, help_text="With commas between them.")

    def __init__(
        self, data: Any = None, given: dict[str, Any] | None = None, guessed: dict[str, Any] | None = None
    ) -> None:
        self.given = given or {}
        super().__init__(data, initial=self.given | {"tags": ", ".join(self.given.get("tags", []))})
        for name, value in (guessed or {}).items():
            if name in self.fields:
                self.fields[name].widget.attrs["placeholder"] = value
                self.fields[name].help_text = f"If left empty: {value} (guessed from the file)."

    def own_fields(self) -> list[tuple[str, str]]:
        """A team's own keys and values. A key with several values comes once for each."""
        if self.is_bound:
            data: Any = self.data
            rows = zip(data.getlist("field_name"), data.getlist("field_value"), strict=False)
            return [(name.strip(), value.strip()) for name, value in rows if value.strip()]
        fields = self.given.get("fields", {})
        return [
            (name, value)
            for name, one in fields.items()
            for value in (one if isinstance(one, list) else [one])
        ]

    def clean(self) -> None:
        values = {
            name: value
            for name, value in self.cleaned_data.items()
            if value and name in Metadata.model_fields
        }
        try:
            self.metadata = Metadata.model_validate(
                values | {"tags": self._tags(), "fields": self._grouped_fields()}
            )
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            field, what = (name, "This") if name in self.fields else (None, "One of your own fields")
            self.add_error(field, f"{what} cannot be saved: {problem_of(fault)}.")

    def _tags(self) -> list[str]:
        if "tags" not in self.changed_data:
            return self.given.get("tags", [])  # One that came by the API may hold a comma.
        return [tag.strip() for tag in self.cleaned_data.get("tags", "").split(",") if tag.strip()]

    def _grouped_fields(self) -> dict[str, str | list[str]]:
        grouped = defaultdict(list)
        for name, value in self.own_fields():
            if not name:
                raise forms.ValidationError(f"Give the field with the value “{value}” a name.")
            grouped[name].append(value)
        return {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}


class DetailsForm(MetadataForm):
    name = forms.CharField(required=False, max_length=LONGEST_NAME)
    field_order = ["name"]

    def __init__(self, data: Any, document: Document) -> None:
        super().__init__(data, document.given, document.guessed)
        self.document, self.initial["name"] = document, document.name

    def clean_name(self) -> str:
        """It keeps its extension, by which the file is read again and opens when it is downloaded."""
        name, suffix = self.cleaned_data["name"], PurePath(self.document.name).suffix
        if "/" in name or "\\" in name:
            raise forms.ValidationError("A file’s name cannot have / or \\ in it. Use a dash instead.")
        return name if not name or name.lower().endswith(suffix.lower()) else name + suffix

    @transaction.atomic
    def save(self, user: User) -> None:
        document, name = self.document, self.cleaned_data["name"]
        set_metadata(document, self.metadata.as_json(), user)
        if name and name != self.initial["name"]:
            rename_document(document, name, document.key, document.origin, user)


class MoveForm(forms.Form):
    collection: forms.ModelChoiceField = forms.ModelChoiceField(None, label="To")

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        offer_collections(self.fields["collection"], collections_for(user, editing=True))


class UploadForm(MetadataForm):
    """These apply to many files at once, which share no title."""

    title = author = None  # type: ignore[assignment]


class InForceForm(forms.Form):
    effective_from = forms.DateField(
        required=False, widget=DATE_PICKER, help_text="The first day on which it applies."
    )
    effective_until = forms.DateField(
        required=False, widget=DATE_PICKER, help_text="The last day on which it applies."
    )
    excluded = forms.BooleanField(
        label="Exclude from search",
        required=False,
        help_text="No question uses it, but it can still be opened.",
    )

    def clean(self) -> None:
        try:
            check_effective_dates(
                self.cleaned_data.get("effective_from"), self.cleaned_data.get("effective_until")
            )
        except InvalidRequest as error:
            raise forms.ValidationError(error.message) from error

    @transaction.atomic
    def apply_to(self, document: Document, user: User) -> None:
        set_effective_dates(
            document, self.cleaned_data["effective_from"], self.cleaned_data["effective_until"], user
        )
        set_excluded(document, self.cleaned_data["excluded"], user)
