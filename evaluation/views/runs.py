"""A collection's runs: starting one, its results, and two side by side."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.views import PortalRequest
from evaluation import access
from evaluation.errors import NoQuestions
from evaluation.forms import RunForm
from evaluation.models import RunStatus
from evaluation.runs import queue_run, runnable_questions
from evaluation.scores.comparing import compare, run_before
from evaluation.scores.tables import comparison_tables, run_tables
from evaluation.scores.trials import trials_in
from ingestion.corpus.access import collection_for
from ingestion.corpus.listing import page_of

PER_PAGE = 100
SHOWN = {
    "All": Q(),
    "Misses": Q(search__hits_in_top=0),
    "Wrong answers": Q(replies__answers__outcome="wrong"),
    "Declined": Q(replies__answers__outcome="declined"),
}
LISTED_FIGURES = ("hit@5", "mrr@10")


@login_required
def index(request: PortalRequest, collection_id: UUID) -> HttpResponse:
    collection = collection_for(request.user, collection_id, editing=True)
    form = RunForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect(queue_run(collection, **form.cleaned_data))
        except NoQuestions as error:
            form.add_error(None, error.message)
    page = page_of(collection.runs.all(), request.GET.get("page"), None)
    if "compare" in request.GET:
        ticked = [run.id for run in reversed(page) if str(run.id) in request.GET.getlist("run")]
        if len(ticked) == 2:
            return redirect("compare_runs", *ticked)
        messages.warning(request, "Tick exactly two runs to compare them.")
    context = {
        "collection": collection,
        "form": form,
        "question_count": runnable_questions(collection).count(),
        "page": page,
        "rows": [(run, [run.figures.get(key) for key in LISTED_FIGURES]) for run in page],
    }
    return render(request, "evaluation/runs.html", context)


@login_required
def show(request: PortalRequest, run_id: UUID) -> HttpResponse:
    run = access.run_for(request.user, run_id)
    results, shown = access.live_results().filter(run=run), request.GET.get("show", "All")
    page = Paginator(results.filter(SHOWN.get(shown, Q())), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "collection": run.collection,
        "run": run,
        "tables": run_tables(run.figures),
        "before": run_before(run) if run.status == RunStatus.DONE else None,
        "hidden": run.done_count - results.count() if run.status == RunStatus.DONE else 0,
        "choices": list(SHOWN)[: None if run.ask else 2],
        "shown": shown,
        "page": page,
        "trials": trials_in(page),
    }
    return render(request, "evaluation/run.html", context)


@login_required
def compare_two(request: PortalRequest, before_id: UUID, after_id: UUID) -> HttpResponse:
    runs = [access.run_for(request.user, run_id) for run_id in (before_id, after_id)]
    comparison = compare(*runs)
    context = {
        "collection": runs[0].collection,
        "runs": runs,
        "comparison": comparison,
        "tables": comparison_tables(comparison),
        "page": Paginator(comparison.pairs, PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "evaluation/compare.html", context)


@login_required
def delete(request: PortalRequest, run_id: UUID) -> HttpResponse:
    run = access.run_for(request.user, run_id)
    if request.method == "POST":
        run.delete()
        messages.success(request, "The run was deleted.")
        return redirect("runs", run.collection_id)
    consequence = "Its figures and results go. The golden questions stay."
    context = {"name": run, "consequence": consequence, "back": reverse("run", args=[run.id])}
    return render(request, "confirm_delete.html", context)
