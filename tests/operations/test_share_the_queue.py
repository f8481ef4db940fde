"""A big import never holds up a single upload."""

from foundation import jobs
from ingestion.models import Collection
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


def test_many_uploads_by_one_person_give_way_to_the_first_of_another(collection, stranger):
    for number in range(30):
        queue(collection, f"{number}.txt", f"File {number} of many.")
    single = queue(Collection.objects.create(name="Other", owner=stranger), "single.txt", "A single upload.")
    assert lanes(jobs.READING) == ["reading", *["bulk_reading"] * 29, "reading"]
    second = jobs.waiting(jobs.READING).order_by("-priority", "id")[1]
    assert second.args == {"version_id": str(single.version_id)}
