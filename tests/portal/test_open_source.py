import io

import pptx
import pytest

from ingestion.viewer.locations import markdown_of, viewer_url
from ingestion.viewer.text_window import WINDOW
from tests import library
from tests.files import typed_pdf
from tests.portal.pages import HTMX, find, texts


@pytest.fixture
def open_at(portal):
    def show(document, quote):
        start = markdown_of(document.chunk_set_id).index(quote)
        return portal.get(viewer_url(document.chunk_set_id, start, start + len(quote)))

    return show


def add_unembedded(collection, name, content):
    document = library.queue(collection, name, content)
    library.run_jobs("reading")
    document.refresh_from_db()
    return document


def assert_offsets_hold(response, document):
    text, elements = markdown_of(document.chunk_set_id), find(response, "//*[@data-from]")
    assert elements
    for element in elements:
        assert text[int(element.get("data-from")) : int(element.get("data-to"))] == element.text


def test_a_quote_opens_its_page_with_selectable_words(add, open_at, portal):
    document = add("a.pdf", typed_pdf("Pumps hum.", "The rent is 900 a month.", "Valves leak."))
    page = open_at(document, "rent is 900")
    assert find(page, "//@data-page") == ["2"] and len(find(page, "//rect[@class='highlight']")) == 1
    assert texts(page, ".text-layer") == ["The rent is 900 a month."]
    assert_offsets_hold(page, document)
    assert portal.get(find(page, "//div/img/@src")[0]).content.startswith(b"\xff\xd8")
    following = portal.get(find(page, "//*[@id='viewer-next']/@href")[0], headers=HTMX)
    assert find(following, "//@data-page") == ["3"] and not find(following, "//rect")


def test_a_quote_over_a_page_break_shows_both_pages(add, open_at):
    document = add("a.pdf", typed_pdf("Pumps hum.", "Valves leak."))
    page = open_at(document, markdown_of(document.chunk_set_id))
    assert find(page, "//div[.//rect]/@data-page") == ["1", "2"]


def test_text_is_escaped_and_marked_across_blocks(add, open_at):
    document = add("a.txt", "Type <script>alert(1)</script> here.\n\nThen wait & see.")
    page = open_at(document, "</script> here.\n\nThen wait")
    assert texts(page, "//mark") == ["</script> here.", "Then wait"] and not find(page, "//main//script")
    assert_offsets_hold(page, document)


def test_a_row_deep_in_a_long_sheet_has_its_number_and_header(collection, open_at):
    rows = "".join(f"Part {number},{number % 40}\n" for number in range(2, 5001))
    document = add_unembedded(collection, "stock.csv", f"Part,Lead time\n{rows}")
    page = open_at(document, "Part 4000 | 0")
    assert [cell.text_content() for cell in find(page, "//tr[@class='quoted']/*")] == [
        "4000",
        "Part 4000",
        "0",
    ]
    assert texts(page, "//thead//th") == ["Part", "Lead time"] and len(find(page, "//tr")) < 1200
    assert_offsets_hold(page, document)


@pytest.mark.parametrize("name, line", [("a.csv", "Part {0},{0}\n"), ("a.txt", "Part {0} hums. ")])
def test_paging_through_a_long_document_skips_nothing(collection, portal, name, line):
    document = add_unembedded(collection, name, "Part,Count\n" + "".join(map(line.format, range(2, 2800))))
    text, seen, links = markdown_of(document.chunk_set_id), set(), [f"/sources/{document.chunk_set_id}"]
    while links:
        page = portal.get(links[0])
        assert len(texts(page, ".prose")[0]) < 2 * WINDOW
        for element in find(page, "//*[@data-from]"):
            seen.update(range(int(element.get("data-from")), int(element.get("data-to"))))
        assert all(row[0].text == row[2].text_content() for row in find(page, "//tbody/tr"))
        links = find(page, "//*[@id='viewer-next']/@href")
    assert len(text) > 2 * WINDOW and {at for at, letter in enumerate(text) if letter.isalnum()} <= seen


def test_chunks_are_marked_in_text_without_pages(portal, collection):
    document = add_unembedded(
        collection, "a.md", "\n\n".join(f"# Part {n}\n\n" + f"Pump {n} hums along. " * 30 for n in range(60))
    )
    page = portal.get(f"/sources/{document.chunk_set_id}?chunks=1&at=20000")
    shown = [int(number) for number in find(page, "//span/@data-chunk")]
    assert shown[0] > 1 and shown == list(range(shown[0], shown[-1] + 1))
    assert find(page, "//*[@data-from][not(contains(@class, 'chunk'))][normalize-space()]") == []


def test_a_quote_names_its_slide_or_section(add, open_at):
    deck, file = pptx.Presentation(), io.BytesIO()
    for title in ("Welcome", "Prices rise in May"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    deck.save(file)
    slides = open_at(add("a.pptx", file.getvalue()), "rise in May")
    assert texts(slides, ".place") == ["slide 1", "slide 2"] and "Slide 2" in texts(slides, ".viewer-name")[0]
    sections = open_at(
        add("a.md", "# Pumps\n\nThey hum.\n\n# Valves\n\nThey leak.\n\n# Pipes\n\nNone."), "leak"
    )
    assert texts(sections, ".viewer-name") == ["a.md Valves"]


def test_an_old_citation_opens_the_version_that_it_quoted(collection, open_at, portal):
    old = library.add(collection, "a.pdf", typed_pdf("The rent is 900."), key="rent")
    library.add(collection, "a.pdf", typed_pdf("The rent is 950."), key="rent")
    page = open_at(old, "900")
    assert texts(page, ".text-layer") == ["The rent is 900."] and "This is version 1" in page.text
    assert portal.get(find(page, "//div/img/@src")[0]).status_code == 200


def test_a_mangled_address_opens_the_document_or_says_what_is_wrong(add, portal):
    for document in (add("a.pdf", typed_pdf("Pumps hum.")), add("a.txt", "Pumps hum.")):
        address = f"/sources/{document.chunk_set_id}"
        for query in ("", "from=9&to=2", "from=9999999999&to=99999999999", "page=0&at=500", "page=99"):
            assert "Pumps" in portal.get(f"{address}?{query}").text, query
        assert "copied whole" in portal.get(f"{address}?from=-1&to=x").text
        assert portal.get(f"{address}/pages/{10**30}").status_code == 404
    assert portal.get(f"/sources/{10**30}").status_code == 404
