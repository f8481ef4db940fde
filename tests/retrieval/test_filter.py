import pytest

from ingestion.models import Collection


@pytest.fixture
def policies(add):
    old = {"date": "2023-01-05", "doc_type": "Draft", "tags": ["hr"], "fields": {"site": ["Leeds"]}}
    new = {"date": "2024-01-05", "doc_type": "Policy", "tags": ["hr", "live"], "fields": {"site": ["York"]}}
    add("old.txt", "The travel allowance is 40 euros.", **old)
    add("new.txt", "The travel allowance is 55 euros.", department="People", source="Intranet", **new)


def test_every_filter_leaves_only_what_passes_it(policies, post_search):
    for filters, expected in [
        ({"date_from": "2024-01-05"}, ["new.txt"]),
        ({"date_to": "2023-01-05"}, ["old.txt"]),
        ({"doc_type": ["policy"]}, ["new.txt"]),
        ({"doc_type": ["Policy", "Draft"]}, ["new.txt", "old.txt"]),
        ({"department": ["People"], "source": ["Intranet"]}, ["new.txt"]),
        ({"tags": ["live", "other"]}, ["new.txt"]),
        ({"fields": {"site": ["Leeds"]}}, ["old.txt"]),
        ({"fields": {"site": ["Leeds"]}, "tags": ["live"]}, []),
    ]:
        passages = post_search("travel allowance", filters=filters).json()["passages"]
        assert sorted(passage["document"] for passage in passages) == expected, filters


def test_an_unknown_filter_is_an_error(post_search):
    response = post_search("travel", filters={"year": [2024]})
    assert response.status_code == 422 and "year" in response.json()["message"]


def test_a_copy_in_a_private_collection_is_not_listed(add, stranger, post_search):
    add("mine.txt", "The gate code is 4471.")
    add("theirs.txt", "The gate code is 4471.", into=Collection.objects.create(name="B", owner=stranger))
    [passage] = post_search("gate code").json()["passages"]
    assert (passage["document"], passage["also_in"]) == ("mine.txt", [])
