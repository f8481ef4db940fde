"""Prometheus metrics. All come from Postgres, so any web process gives those of the whole installation."""

from collections.abc import Iterator, Mapping

from django.db.models import Count
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from answers.models import AnswerStatus, Feedback
from foundation.counters.counting import Counts
from foundation.counters.models import Counter
from foundation.jobs.heartbeats import live_workers
from ingestion.models import Document, Status
from operations import dead_letters
from operations.overview import queue_lengths

# Each is a bound of the finer buckets that are stored.
_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 25.0, 50.0, 100.0, 250.0)
_ENDINGS = (AnswerStatus.ANSWERED.value, AnswerStatus.NOT_FOUND.value, AnswerStatus.FAILED.value)
# The label's name, the values that are given even while they are 0, and the help text.
_COUNTERS = {
    "questions": ("status", _ENDINGS, "Questions, by how they ended."),
    "claims": ("outcome", ("shown", "repaired", "removed"), "Claims. A repaired one is also shown."),
    "refusals": ("reason", (), "Drafts of claims that the gate refused."),
    "tokens": ("kind", ("prompt", "completion"), "Tokens that questions took at the model server."),
    "responses": ("status", ("200", "500"), "HTTP responses, by status."),
}
_HISTOGRAMS = {
    "stage_seconds": ("stage", "Time that a question spent in a stage."),
    "response_seconds": ("area", "Time until a response began."),
}


def metrics_text() -> bytes:
    return generate_latest(_Installation())


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        counts = Counts.sum_of(Counter.objects.all())
        for name, (label, always, text) in _COUNTERS.items():
            family = CounterMetricFamily(f"footnote_{name}", text, labels=[label])
            for value in sorted({*always, *counts.labels(name)}):
                family.add_metric([value], counts.value(name, value))
            yield family
        yield CounterMetricFamily("footnote_cost", "Cost of those tokens.", counts.value("cost"))
        for name, (label, text) in _HISTOGRAMS.items():
            yield _histogram(counts, name, label, text)
        yield from _present_state()


def _histogram(counts: Counts, name: str, label: str, text: str) -> Metric:
    family = HistogramMetricFamily(f"footnote_{name}", text, labels=[label])
    for value in counts.labels(name):
        fine = counts.buckets(name, value)
        buckets = [(str(bound), sum(n for upper, n in fine.items() if upper <= bound)) for bound in _BOUNDS]
        family.add_metric([value], [*buckets, ("+Inf", sum(fine.values()))], counts.value(name, value))
    return family


def _present_state() -> Iterator[Metric]:
    kept = Document.objects.filter(trashed_at=None, collection__trashed_at=None, version__isnull=False)
    documents = dict.fromkeys(Status.values, 0) | dict(
        kept.values_list("version__status").annotate(Count("id"))
    )
    yield _gauge("documents", "Documents outside the trash.", "status", documents)
    state = queue_lengths()
    yield _gauge("jobs_running", "Jobs in hand.", "queue", {name: q.running for name, q in state.items()})
    yield _gauge("jobs_waiting", "Jobs that wait.", "queue", {name: q.waiting for name, q in state.items()})
    thumbs = dict(Feedback.objects.values_list("helpful").annotate(Count("pk")))
    by_name = {"up": thumbs.get(True, 0), "down": thumbs.get(False, 0)}
    yield _gauge("feedback", "Thumbs in conversations that still exist.", "thumb", by_name)
    yield GaugeMetricFamily("footnote_dead_letters", "Jobs that gave up.", dead_letters.standing().count())
    yield GaugeMetricFamily("footnote_worker_running", "1 while a worker is alive.", live_workers().exists())


def _gauge(name: str, text: str, label: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(f"footnote_{name}", text, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
