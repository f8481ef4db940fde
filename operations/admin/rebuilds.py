from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string

from foundation.errors import FootnoteError
from ingestion.corpus.access import collections_for
from operations.admin.base import OperationsAdmin
from operations.models import Rebuild
from operations.rebuilds import changes, embedder

REFRESH_SECONDS = "3"
SCORES = {
    "hit@1": "Found first",
    "hit@5": "Found in the first 5",
    "hit@10": "Found in the first 10",
    "mrr@10": "Mean reciprocal rank",
}


class CollectionField(forms.ModelChoiceField):
    def label_from_instance(self, collection: Any) -> str:
        return f"{collection.name_with_owner}: {embedder.choice_of(collection)}"


class EmbedderForm(forms.Form):
    collection = CollectionField(None)
    model = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput({"class": "vLargeTextField"}),
        help_text="Its name on Hugging Face, such as intfloat/e5-small-v2. Leave it empty to follow the settings.",
    )
    multilingual = forms.BooleanField(
        required=False, help_text="If off, text in other languages than English is found by its words alone."
    )
    late_chunking = forms.BooleanField(
        required=False,
        help_text="Embeds each chunk together with its neighbours. Keep it only if the golden questions score better.",
    )


@admin.register(Rebuild)
class RebuildAdmin(OperationsAdmin):
    list_display = ["collection", "kind", "to", "state", "progress", "created_at"]
    list_filter = ["state", "kind"]
    buttons = ["roll_back"]

    def get_queryset(self, request: Any) -> QuerySet[Rebuild]:
        return changes.visible_rebuilds()

    def has_add_permission(self, request: Any) -> bool:
        return request.user.is_superuser

    def to(self, rebuild: Rebuild) -> str:
        return changes.describe(rebuild, rebuild.after)

    def progress(self, rebuild: Rebuild) -> str:
        return render_to_string("operations/progress.html", {"rebuild": rebuild})

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = EmbedderForm(request.POST or None, initial={"collection": request.GET.get("collection")})
        form.fields["collection"].queryset = collections_for(request.user).select_related("embedder", "owner")  # type: ignore[attr-defined]
        if form.is_valid():
            collection, model, multilingual, late = form.cleaned_data.values()
            try:
                return redirect(changes.change_embedder(collection, model, multilingual, request.user, late))
            except FootnoteError as error:
                form.add_error("model", error.message)
        return self._page(request, "change_embedder", title="Change a collection’s embedder", form=form)

    def change_view(
        self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        rebuild = get_object_or_404(changes.visible_rebuilds(), id=object_id if object_id.isdecimal() else 0)
        runs = [rebuild.run_before, rebuild.run_after]
        response = self._page(
            request,
            "rebuild",
            title=str(rebuild),
            rebuild=rebuild,
            before=changes.describe(rebuild, rebuild.before),
            after=changes.describe(rebuild, rebuild.after),
            scores={label: [run and run.figures.get(name) for run in runs] for name, label in SCORES.items()},
            roll_back=self.button("roll_back", rebuild.id) if changes.can_roll_back(rebuild) else "",
        )
        if rebuild.is_open:
            response["Refresh"] = REFRESH_SECONDS
        return response

    def roll_back(self, request: Any, rebuild_id: int) -> str:
        going_back = changes.roll_back(changes.rebuild_with(rebuild_id), request.user)
        return "The collection is going back." if going_back.is_open else "The change was called off."

    def _page(self, request: Any, template: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request)
        return render(request, f"operations/{template}.html", context)
