"""Reads the inspector's form, which starts empty, from a golden question or from a result."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.http import QueryDict

from evaluation.access import questions_for, results_for
from evaluation.forms import InspectorForm
from evaluation.golden.cases import Case, case_of
from evaluation.golden.naming import Names
from evaluation.scores.inspecting import Inspection, inspect
from evaluation.scores.searching import STAGES, ideas_without
from foundation.errors import FootnoteError, NotFound
from ingestion.models import Collection


def inspector_context(user: User, query: QueryDict) -> dict[str, Any]:
    data: dict[str, Any] = {name: given if name == "without" else given[-1] for name, given in query.lists()}
    case = None
    if about := query.get("about"):
        collection, case, without = _known_case(user, about)
        if "question" not in query:
            within = Names(collection).name_of(case.within) if case.within else ""
            data |= {
                "collection": collection.id,
                "question": case.question,
                "within": within,
                "without": without,
            }
        if str(data.get("collection")) != str(collection.id):
            case = None  # Its evidence is in another collection.
    form, inspection = InspectorForm(user, data or None), None
    if form.is_valid():
        try:
            inspection = _inspected(user, form.cleaned_data, case)
        except FootnoteError as error:
            form.add_error(None, error.message)
    return {"form": form, "inspection": inspection, "stages": STAGES, "case": case}


def _known_case(user: User, about: str) -> tuple[Collection, Case, list[str]]:
    try:
        id = UUID(about)
    except ValueError:
        raise NotFound from None
    if question := questions_for(user).filter(id=id).first():
        return question.collection, case_of(question), []
    if result := results_for(user).filter(id=id).first():
        return result.run.collection, Case.model_validate(result.case), result.run.without
    raise NotFound


def _inspected(user: User, given: dict[str, Any], known: Case | None) -> Inspection:
    collection = given["collection"]
    within = Names(collection).find(given["within"]).id if given["within"] else None
    case = (known or Case(question="")).model_copy(update={"question": given["question"], "within": within})
    return inspect(user, collection, case, ideas_without(given["without"]))
