from ingestion.models import Document
from tests.library import run_jobs
from tests.portal.pages import find, texts


def test_an_empty_installation_leads_to_questions_that_the_sample_answers(portal):
    [address] = find(portal.get("/"), "//form[button='Try a sample collection']/@action")
    assert portal.post(address).url == portal.post(address).url
    run_jobs()
    assert [document.current.status for document in Document.objects.all()] == ["ready"] * 3
    questions = texts(portal.get("/"), "//*[@data-suggestion]")
    for question, fact in zip(questions, ["five", "160", "descaling tablet", "14"], strict=True):
        assert fact in texts(portal.post("/questions", {"question": question}, follow=True), ".claims")[0]


def test_someone_who_only_asks_is_not_shown_the_editors_pages(portal, portal_as, member):
    links = "//nav[@aria-label='Main']/a"
    assert texts(portal_as(member("viewer")).get("/"), links) == ["Ask", "Search", "Check", "Collections"]
    assert "Review" in texts(portal.get("/"), links)
