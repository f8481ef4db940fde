"""The page on which an administrator chooses, tests and removes the LLM."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from foundation.database.connection import release_connection
from foundation.errors import FootnoteError
from foundation.llm.models import FailedCall, ModelServer
from foundation.llm.server import Server, current_server, server_of
from foundation.llm.trial import try_out
from ingestion.corpus import audit
from operations.admin.base import OperationsAdmin
from operations.admin.model_server_form import KNOWN_SERVERS, ModelServerForm

PAGE = "admin:llm_modelserver_changelist"


@admin.register(ModelServer)
class ModelServerAdmin(OperationsAdmin):
    def get_urls(self) -> list[URLPattern]:
        def route(address: str, view: Callable[[Any], HttpResponse], name: str) -> URLPattern:
            def for_superusers(request: Any) -> HttpResponse:
                if not self.has_view_permission(request):
                    raise PermissionDenied
                return view(request)

            return path(address, self.admin_site.admin_view(for_superusers), name=f"llm_modelserver_{name}")

        return [
            route("", self.choose, "changelist"),
            route("models/", require_POST(self.list_models), "models"),
            route("test/", require_POST(self.test), "test"),
            route("remove/", require_POST(self.remove), "remove"),
        ]

    def choose(self, request: Any) -> HttpResponse:
        form = ModelServerForm(request.POST if request.method == "POST" else None)
        if form.is_valid() and "model" not in form.fixed:
            chosen = form.save()
            personal_data = "may see personal data" if chosen.trusted else "gets masked text"
            audit.record(
                request.user, "changed", chosen, f"{chosen.address.partition('?')[0]} {personal_data}"
            )
            messages.success(request, f"Saved. {chosen.model} writes the answers from now on.")
            return redirect(PAGE)
        context = {
            "title": "Model server",
            "form": form,
            "server": current_server(),
            "known_servers": KNOWN_SERVERS,
            "failed_calls": FailedCall.objects.all(),
        }
        return render(
            request, "operations/model_server.html", self.admin_site.each_context(request) | context
        )

    def list_models(self, request: Any) -> HttpResponse:
        from foundation.llm.wire.catalog import model_names

        form = ModelServerForm(request.POST)
        form.fields["model"].required = False
        return _outcome(request, form, lambda server: {"models": model_names(server)})

    def test(self, request: Any) -> HttpResponse:
        return _outcome(request, ModelServerForm(request.POST), lambda server: {"report": try_out(server)})

    def remove(self, request: Any) -> HttpResponse:
        for chosen in ModelServer.objects.all():
            audit.record(request.user, "deleted", chosen)
            chosen.delete()
        messages.success(
            request, "The server and its key are removed. Answers are the documents' own sentences."
        )
        return redirect(PAGE)


def _outcome(request: Any, form: ModelServerForm, ask: Callable[[Server], dict[str, Any]]) -> HttpResponse:
    """Of asking the server that the form describes, which need not have been saved."""
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        release_connection()
        try:
            context = ask(current_server() if "model" in form.fixed else server_of(form.instance))
        except FootnoteError as error:
            context = {"error": error}
    return render(request, "operations/model_server_outcome.html", context)
