"""A big import never holds up a small upload."""

from django.db.models import F

from foundation import jobs
from ingestion.corpus import queueing
from ingestion.index import backfill
from ingestion.models import Collection, Version
from tests.library import queue, run_jobs


def lanes(kind):
    return list(jobs.waiting(kind).order_by("id").values_list("queue_name", flat=True))


def test_an_import_leaves_the_express_lanes_free_while_it_is_read_and_embedded(collection):
    with jobs.in_bulk():
        queue(collection, "one.txt", "One of many.")
    queue(collection, "single.txt", "A single upload.")
    assert lanes(jobs.READING) == ["bulk_reading", "reading"]
    run_jobs(jobs.READING)
    assert lanes(jobs.EMBEDDING) == ["embedding", "bulk_embedding"]


def test_a_few_small_files_all_pass_another_persons_import(collection, stranger):
    for number in range(8):
        queue(collection, f"{number}.txt", f"File {number} of many. " * 70_000)
    theirs = Collection.objects.create(name="Other", owner=stranger)
    small = [queue(theirs, f"{number}.txt", f"Note {number}. " * 2000) for number in range(16)]
    assert lanes(jobs.READING) == [*["reading"] * 2, *["bulk_reading"] * 6, *["reading"] * 16]
    first = jobs.waiting(jobs.READING).order_by("-priority", "id")[:16]
    assert {job.args["version_id"] for job in first} == {str(document.version_id) for document in small}


def test_a_long_run_of_tiny_files_is_an_import_and_a_later_one_is_not(collection):
    for number in range(100):
        queue(collection, f"{number}.txt", f"File {number} of many.")
    assert lanes(jobs.READING)[-5:] == ["bulk_reading"] * 5
    Version.objects.update(created_at=F("created_at") - queueing.SENT_TOGETHER)
    queue(collection, "later.txt", "A single upload.")
    assert lanes(jobs.READING)[-1] == "reading"


def test_a_single_long_file_is_read_at_once_but_leaves_the_express_lane_to_small_ones(
    collection, monkeypatch
):
    monkeypatch.setattr(backfill, "CHUNKS_PER_JOB", 2)
    monkeypatch.setattr(queueing, "BYTES_A_FILE_COSTS", 1)
    queue(
        collection, "long.md", "\n\n".join(f"## Rule {n}\n\nRule {n} applies on weekdays." for n in range(5))
    )
    assert lanes(jobs.READING) == ["reading"]
    run_jobs(jobs.READING)
    assert lanes(jobs.EMBEDDING) == ["bulk_embedding"]
