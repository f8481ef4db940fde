from foundation.inference.late_chunking import Section, SectionSpan, embed_places
from foundation.inference.runtime import embed_passages, embed_query
from ingestion.index import vectors
from tests.library import run_jobs

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BERLIN = "Berlin is the capital and the largest city of Germany."
INHABITANTS = "Its more than 3.85 million inhabitants make it the most populous city of the union."


def late(*texts):
    return embed_places(
        f"late:{MODEL}", [SectionSpan(Section("", texts), number) for number in range(len(texts))]
    )


def test_a_chunk_learns_its_subject_from_its_neighbour_and_alone_is_embedded_as_ever():
    query, [alone] = embed_query(MODEL, "Berlin"), embed_passages(MODEL, [INHABITANTS])
    assert late(BERLIN, INHABITANTS)[1] @ query > alone @ query + 0.1
    long = "The committee met and approved the minutes. " * 60
    for together, apart in zip(
        late(long, INHABITANTS), embed_passages(MODEL, [long, INHABITANTS]), strict=True
    ):
        assert together @ apart > 0.97


def test_a_collection_can_chunk_late_and_an_edit_then_embeds_only_its_section(
    add, collection, admin_client, api, monkeypatch
):
    def handbook(days):
        lunch = "## Lunch\n\n### Canteen\n\nIt serves soup.\n\n### Hours\n\nIt opens at noon."
        return f"# Handbook\n\n{lunch}\n\n## Leave\n\n### Days\n\nYou get {days}.\n\n### Asking\n\nAsk early."

    add("handbook.md", handbook(25), key="handbook")
    choice = {"collection": collection.id, "model": MODEL, "late_chunking": "on"}
    assert "late chunking" in admin_client.post("/admin/operations/rebuild/add/", choice, follow=True).text
    run_jobs()
    given = []
    monkeypatch.setattr(
        vectors, "embed_places", lambda name, new: given.extend(new) or embed_places(name, new)
    )
    assert add("handbook.md", handbook(30), key="handbook").current.status == "ready"
    assert collection.embedder.name == f"late:{MODEL}"
    assert any("30" in place.section.texts[place.number] for place in given)
    assert len(given) > 1 and "soup" not in str(given)
    found = api.post("/api/v1/search", {"query": "Where can I eat?"}, "application/json").json()
    assert "Lunch" in found["passages"][0]["section"]
