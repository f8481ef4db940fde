import pymupdf

from tests.library import queue


def page_of(api, document, **query):
    return api.get(f"/api/v1/documents/{document.id}/page", query)


def test_the_parts_of_a_file_without_pages_hold_each_line_once(add, api, monkeypatch):
    monkeypatch.setattr("ingestion.viewer.page_text.PART_CHARACTERS", 700)
    rows = "\n".join(f"| Part {n} | {n * 7} |" for n in range(90))
    notes = "\n\n".join(f"## Pier {n}\n\nPier {n} closes at dusk." for n in range(40))
    document = add("stock.md", f"# Stock\n\n| Part | Stock |\n|---|---|\n{rows}\n\n{notes}")
    first = page_of(api, document).json()
    parts = [page_of(api, document, page=n + 1).json()["text"] for n in range(first["page_count"])]
    whole = api.get(f"/api/v1/documents/{document.id}/text").text
    assert len(parts) > 3 and not first["printed"] and max(map(len, parts)) < 750
    assert [*filter(None, "\n".join(parts).split("\n"))] == [*filter(None, whole.split("\n"))]

    last = document.chunk_set.chunks.last()
    assert page_of(api, document, chunk_id=last.id).json()["page"] >= len(parts) - 1
    assert [page_of(api, document, page=n).status_code for n in (0, len(parts) + 1)] == [404, 404]


def test_a_table_over_two_pages_gives_each_its_own_rows_and_the_header(add, api):
    pdf = pymupdf.open()
    for top, numbers in ((690, range(4)), (60, range(4, 8))):
        page = pdf.new_page()
        for line, cells in enumerate(
            [("Part", "Stock", "Days"), *((f"Bolt {n}", f"1{n}", f"2{n}") for n in numbers)]
        ):
            for column, cell in enumerate(cells):
                left, y = 60 + 120 * column, top + 20 * line
                page.draw_rect((left, y, left + 120, y + 20))
                page.insert_text((left + 4, y + 14), cell)
    document = add("stock.pdf", pdf.tobytes())
    assert document.chunk_set.blocks.get().last_page == 2
    for number, own in ((1, range(4)), (2, range(4, 8))):
        header, _, *rows = page_of(api, document, page=number).json()["text"].split("\n")
        assert (header, rows) == ("| Part | Stock | Days |", [f"| Bolt {n} | 1{n} | 2{n} |" for n in own])


def test_a_bot_finds_its_collection_by_name_and_its_document_by_key(api, collection):
    wanted, _ = queue(collection, "a.txt", "One.", key="wiki/1"), queue(collection, "b.txt", "Two.")

    def found(path, **query):
        return [item["id"] for item in api.get(f"/api/v1/{path}", query).json()["items"]]

    assert (found("collections", name="handbook"), found("collections", name="Hand")) == (
        [str(collection.id)],
        [],
    )
    documents = f"collections/{collection.id}/documents"
    assert (found(documents, key="wiki/1"), found(documents, key="")) == ([str(wanted.id)], [])
