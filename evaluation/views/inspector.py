"""The search inspector, which starts empty, from a golden question or from a result."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render

from accounts.views import PortalRequest
from evaluation.access import questions_for, results_for
from evaluation.forms import InspectorForm
from evaluation.golden.cases import Case, case_of
from evaluation.golden.naming import Names
from evaluation.scores.inspecting import Inspection, inspect
from evaluation.scores.searching import STAGES, ideas_without
from foundation.errors import FootnoteError, NotFound
from ingestion.corpus.access import collection_for
from ingestion.models import Collection
from retrieval.ideas import ALL_IDEAS


@login_required
def show(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection, query = collection_for(request.user, collection_id, editing=True), request.GET
    data: dict[str, Any] = {name: given if name == "without" else given[-1] for name, given in query.lists()}
    case = None
    if about := query.get("about"):
        case, without = _known_case(request.user, collection, about)
        if "question" not in query:
            within = Names(collection).name_of(case.within) if case.within else ""
            data |= {"question": case.question, "within": within, "without": without}
    form, inspection = InspectorForm(data or None), None
    if form.is_valid():
        try:
            inspection = _inspected(request.user, collection, form.cleaned_data, case)
        except FootnoteError as error:
            form.add_error(None, error.message)
    context = {
        "collection": collection,
        "form": form,
        "inspection": inspection,
        "stages": STAGES,
        "case": case,
    }
    return render(request, "evaluation/inspect.html", context)


def _known_case(user: User, collection: Collection, about: str) -> tuple[Case, list[str]]:
    try:
        id = UUID(about)
    except ValueError:
        raise NotFound from None
    if question := questions_for(user).filter(id=id, collection=collection).first():
        return case_of(question), []
    if result := results_for(user).filter(id=id, run__collection=collection).first():
        return Case.model_validate(result.case), [name for name in result.run.without if name in ALL_IDEAS]
    raise NotFound


def _inspected(user: User, collection: Collection, given: dict[str, Any], known: Case | None) -> Inspection:
    within = Names(collection).find(given["within"]).id if given["within"] else None
    case = (known or Case(question="")).model_copy(update={"question": given["question"], "within": within})
    return inspect(user, collection, case, ideas_without(given["without"]))
