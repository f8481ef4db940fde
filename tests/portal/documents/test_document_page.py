from ingestion.models import Document
from tests.files import typed_pdf
from tests.library import queue, run_jobs
from tests.portal.pages import HTMX, body, find, texts


def submitted(response, **changes):
    """What the page's own form would send."""
    form = {}
    for name, value in find(response, "//main//form")[0].form_values():
        form.setdefault(name, []).append(value)
    return form | changes


def test_guesses_are_marked_and_saving_does_not_adopt_them(portal, add):
    document = add(
        "a.pdf", typed_pdf("Pumps are checked each quarter.", title="Pump care"), department="Plant"
    )
    address = f"/documents/{document.id}"
    assert {"Pump care guessed", "Plant"} <= set(texts(portal.get(address), "//dd"))
    portal.post(f"{address}/metadata", submitted(portal.get(f"{address}/metadata"), date="2024-03-01"))
    assert Document.objects.get().given == {"department": "Plant", "date": "2024-03-01"}


def test_editing_keeps_what_was_not_touched(portal, add):
    given = {"date": "2024-03-01", "tags": ["a, b", "c"], "fields": {"ratio: x": ["1", "2"], "site": "North"}}
    address = f"/documents/{add('a.txt', 'Pumps hum.', **given).id}/metadata"
    portal.post(address, submitted(portal.get(address), title="Pumps"))
    assert Document.objects.get().given == given | {"title": "Pumps"}


def test_bad_metadata_is_explained_and_stays_in_the_form(portal, add):
    address = f"/documents/{add('a.txt', 'Pumps hum.').id}/metadata"
    assert "at most 500" in portal.post(address, {"title": "x" * 501}).text
    nameless = portal.post(address, {"field_name": "", "field_value": "X200"})
    assert "a name" in nameless.text and "X200" in find(nameless, "//input/@value")
    assert Document.objects.get().given == {}


def test_a_suggested_type_applies_once_it_is_saved(portal, add):
    add("a.txt", "The flat is let for a year.", doc_type="Lease")
    document = add("b.txt", "This lease runs for two years.")
    [use] = find(portal.get(f"/documents/{document.id}"), "//a[.='Use it']/@href")
    portal.post(use, submitted(portal.get(use)))
    assert Document.objects.get(id=document.id).given == {"doc_type": "Lease"}


def test_chunks_are_outlined_on_their_page_and_the_log_has_each_page(portal, add):
    prose = " ".join(f"Valve {number} is checked on day {number} of each quarter." for number in range(50))
    document = add("a.pdf", typed_pdf(prose, ""))
    page = portal.get(f"/documents/{document.id}")
    numbers = [str(position + 1) for position in range(document.chunk_set.chunk_count)]
    assert len(numbers) > 1 and find(page, "//g/@data-chunk") == numbers
    assert texts(portal.get(f"/documents/{document.id}/log"), "//tbody/tr/td[2]") == ["native", "blank"]


def test_the_page_waits_for_the_reading_and_then_reloads(portal, collection):
    document = queue(collection, "a.txt", "Pumps hum.")
    [poll] = find(portal.get(f"/documents/{document.id}"), "//*[@hx-trigger='every 1s']/@hx-get")
    assert "Queued" in portal.get(poll, headers=HTMX).text
    run_jobs()
    assert portal.get(poll, headers=HTMX)["HX-Refresh"] == "true"


def test_an_uploaded_web_page_is_only_ever_a_download(portal, add):
    content = b"<html><body><p>Pumps hum.</p><script>alert(1)</script></body></html>"
    document = add("page.html", content)
    for address in (f"/documents/{document.id}/file", f"/sources/{document.chunk_set_id}/file"):
        response = portal.get(address)
        assert body(response) == content and response["Content-Type"] == "application/octet-stream"
        assert response["Content-Disposition"].startswith("attachment")
