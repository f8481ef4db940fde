"""What an editor does to many documents of a list at once. It is done to all of them, or to none."""

from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.views import PortalRequest
from foundation.errors import Conflict, InvalidRequest
from ingestion.corpus import deleting, editing, in_force
from ingestion.corpus.access import collection_for
from ingestion.forms import MoveForm, UploadForm
from ingestion.models import Collection, Document
from ingestion.pipeline.moving import MOST_AT_ONCE, move_documents
from ingestion.views.document_list import listed


class Action(NamedTuple):
    apply: Callable[[list[Document], Any, User], object]  # It also gets the valid form.
    done: str
    question: str = ""  # If there is one, a page asks it first.
    form: Callable[[User, Any], Any] = lambda user, data: None


def _each(change: Callable[[Document, User], object]) -> Callable[[list[Document], Any, User], object]:
    return lambda documents, form, user: [change(document, user) for document in documents]


ACTIONS = {
    "change": Action(
        lambda documents, form, user: editing.add_metadata(documents, form.metadata, user),
        "Changed the details of {}.",
        "Change the details of {}",
        lambda user, data: UploadForm(data),
    ),
    "move": Action(
        lambda documents, form, user: move_documents(documents, form.cleaned_data["collection"], user),
        "Moved {}.",
        "Move {}",
        MoveForm,
    ),
    "retry": Action(_each(editing.read_again), "Reading {} again."),
    "trash": Action(_each(deleting.trash_document), "Moved {} to the trash.", "Move {} to the trash?"),
}


@login_required
@require_POST
def act(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = collection_for(request.user, collection_id, editing=True)
    back = reverse("collection", args=[collection.id], query=request.GET)
    name, documents = request.POST.get("action", ""), _selected(request, collection)
    if name not in ACTIONS or not documents:
        messages.warning(request, "Nothing was changed: none of the selected documents is in this list.")
        return redirect(back)
    action, confirmed, refusal = ACTIONS[name], "confirmed" in request.POST, ""
    form = action.form(request.user, request.POST if confirmed else None)
    counted = f"{len(documents):,} document{pluralize(len(documents))}"
    if (confirmed or not action.question) and (form is None or form.is_valid()):
        try:
            with transaction.atomic():
                editing.lock_documents(documents)
                action.apply(documents, form, request.user)
        except (Conflict, InvalidRequest) as error:
            refusal = f"Nothing was changed. {error.message}"
        else:
            messages.success(request, action.done.format(counted))
            return redirect(back)
    context = {
        "collection": collection,
        "action": name,
        "question": action.question.format(counted),
        "documents": documents,
        "form": form,
        "refusal": refusal,
        "back": back,
    }
    if name == "trash":
        context["days"] = deleting.TRASH_DAYS
        context["answering"] = [document for document in documents if document.pending_id]
        context["returning"] = in_force.returning_without(document.id for document in documents)
    return render(request, "ingestion/selection.html", context)


def _selected(request: PortalRequest, collection: Collection) -> list[Document]:
    """The page that asks first sends the ids back in one field, since Django takes at most 1,000 fields."""
    if "all" in request.POST:
        documents = listed(request.user, collection, request.GET)
    else:
        try:
            ids = list(map(UUID, " ".join(request.POST.getlist("document")).split()))
        except ValueError:
            raise InvalidRequest("The selection cannot be read. Reload the list, and select again.") from None
        documents = collection.documents.filter(id__in=ids, trashed_at=None)
    selected = list(documents.order_by("name")[: MOST_AT_ONCE + 1])
    if len(selected) > MOST_AT_ONCE:
        raise InvalidRequest(f"Select at most {MOST_AT_ONCE:,} documents at once. Narrow the list first.")
    return selected
