import io
import json

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from evaluation.golden.files import read_questions
from evaluation.golden.questions import import_cases
from tests.evaluation.questions import CANTEEN, WARRANTY, jsonl
from tests.files import typed_pdf
from tests.portal.conftest import member, portal, portal_as  # noqa: F401


@pytest.fixture
def handbook(add):
    return add("handbook.pdf", typed_pdf("Visitors sign in at the front desk.", WARRANTY))


@pytest.fixture
def notes(add):
    return add("notes.txt", f"{CANTEEN} Coffee is free for all staff.")


@pytest.fixture
def store(collection):
    """`store(question, ...)` imports them as golden questions."""
    return lambda *questions: import_cases(
        collection, read_questions(io.BytesIO(jsonl(*questions)), collection).cases
    )


@pytest.fixture
def evaluate(collection, tmp_path):
    """`evaluate(*options, questions=[...])` gives what the command prints, parsed if that is JSON."""

    def run(*options, questions=None):
        file, printed = tmp_path / "questions.jsonl", io.StringIO()
        file.write_bytes(jsonl(*questions or ()))
        arguments = [*[str(file)] * bool(questions), "--collection", collection.name, *options]
        call_command("evaluate", *arguments, stdout=printed, stderr=io.StringIO())
        return json.loads(printed.getvalue()) if "--json" in options else printed.getvalue()

    return run


@pytest.fixture
def admin(portal_as):  # noqa: F811
    return portal_as(User.objects.create_superuser("admin"))
