"""The page that checks a text. Each sentence fetches its own verdict, so they appear one by one."""

import tempfile
from pathlib import Path
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.views import PortalRequest
from answers.checks.texts import LONGEST_TEXT, sentences_in, text_of
from answers.checks.verdicts import check
from foundation.api import storable
from foundation.errors import FootnoteError
from ingestion.corpus.access import collections_for
from retrieval.scope import scope_for
from retrieval.views.choices import limits_from


@login_required
def show(request: PortalRequest) -> HttpResponse:
    context: dict[str, Any] = {
        "collections": collections_for(request.user),
        "within": request.POST.get("within", ""),
        "text": request.POST.get("text", ""),
    }
    if request.method == "POST":
        try:
            if file := request.FILES.get("file"):
                context["text"] = _text_of(file)
            context["sentences"] = sentences_in(context["text"])
        except FootnoteError as error:
            context["error"] = error.message
    return render(request, "answers/check.html", context)


@login_required
@require_POST
def sentence(request: PortalRequest) -> HttpResponse:
    scope = scope_for(request.user, limits_from(request.POST).collections)
    [checked] = check(request.user, scope, [storable(request.POST.get("sentence", ""))[:LONGEST_TEXT]])
    return render(request, "answers/checked.html", {"checked": checked})


def _text_of(file: UploadedFile) -> str:
    with tempfile.NamedTemporaryFile() as copy:
        copy.writelines(file.chunks())
        copy.flush()
        return text_of(Path(copy.name), file.name or "")
