"""What the admin's pages for evaluation share."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from ingestion.corpus.access import collections_for, documents_for
from ingestion.models import Collection, Document


class EditableChoices(admin.options.BaseModelAdmin):
    def formfield_for_foreignkey(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        editable = {Collection: collections_for, Document: documents_for}.get(db_field.related_model)
        if editable:
            kwargs["queryset"] = editable(request.user, editing=True)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        """Django's cross beside a document looks as if it removed the evidence, and deletes the document."""
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and isinstance(field.widget, RelatedFieldWidgetWrapper):
            field.widget = field.widget.widget
        return field


class EvaluationAdmin(EditableChoices, admin.ModelAdmin):
    change_list_template = "evaluation/list.html"
    list_select_related = ["collection"]

    def route(
        self, address: str, view: Callable[..., HttpResponse], name: str, permission: str
    ) -> URLPattern:
        def permitted(request: Any, **arguments: Any) -> HttpResponse:
            if not getattr(self, f"has_{permission}_permission")(request):
                raise PermissionDenied
            return view(request, **arguments)

        return path(
            address, self.admin_site.admin_view(permitted), name=f"evaluation_{self.opts.model_name}_{name}"
        )

    def page(self, request: Any, template: str, title: str, form: Any = None, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"title": title, "opts": self.opts}
        if isinstance(form, forms.Form):
            fields = [field.name for field in form.visible_fields()]
            context["adminform"] = AdminForm(form, [(None, {"fields": fields})], {})  # type: ignore[arg-type]
        return TemplateResponse(request, f"evaluation/{template}.html", context)
