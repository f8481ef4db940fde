from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.size.made_up_rows import admin_lists, fill, portal_lists
from tests.portal.pages import texts


def queries(client, address):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(address).status_code == 200
    return len(captured)


def test_no_list_makes_more_queries_for_more_rows(collection, portal, admin):
    pages = [(portal, address) for address in portal_lists(collection).values()]
    pages += [(admin, address) for address in admin_lists(User.objects.get(username="admin")).values()]
    fill(collection, range(10), one_in=5)
    for page in pages:
        queries(*page)  # A first visit fills Django's own caches.
    with_few = {page[1]: queries(*page) for page in pages}
    fill(collection, range(10, 250), one_in=5)
    assert {page[1]: queries(*page) for page in pages} == with_few


def test_counts_and_filter_values_leave_out_the_trash(collection, portal, admin):
    fill(collection, range(5), one_in=5)  # The document of type 3 is in the trash.
    states = texts(portal.get(f"/collections/{collection.id}"), "//nav[@class='states']/a")
    assert states == ["All 4", "In progress 1", "Failed 1", "In the trash 1", "1 page to review"]
    assert "4 documents" in portal.get("/collections").text
    types = texts(admin.get("/admin/ingestion/document/"), "//*[@data-filter-title='document type']//a")
    assert types == ["All", "type 0", "type 1", "type 2", "type 4"]
    assert texts(admin.get("/admin/ingestion/auditentry/"), "//*[@data-filter-title='action']//a") == [
        "All",
        "added",
    ]


def test_a_long_list_is_counted_only_so_far_and_still_pages_to_its_end(collection, portal, monkeypatch):
    monkeypatch.setattr("ingestion.corpus.listing.MOST_COUNTED", 30)
    fill(collection, range(100), one_in=1000)
    size = collection.documents.filter(trashed_at=None).count()
    pages = [portal.get(f"/collections/{collection.id}?page={number}") for number in (1, 2, 3, 4)]
    assert texts(pages[0], "//nav[@class='states']/a")[0] == "All 30+"
    assert [texts(page, "//nav[@class='pagination']/span")[0] for page in pages] == [
        "1–25 of 30+",
        "26–50 of 55+",
        "51–75 of 80+",
        f"76–{size} of {size}",
    ]
