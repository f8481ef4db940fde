import pytest

from ingestion.models import Collection
from retrieval.views.snippets import LENGTH, snippet
from tests.portal.pages import find, texts

HITS, LINKS = "//a[@class='citation']//bdi", "//nav[@id='narrowing']//a"


@pytest.fixture
def pumps(add):
    add("north.txt", "The pumps in the north hall are inspected monthly.", department="Works", tags=["ISO"])
    add("south.txt", "A pump in the south hall leaks <b>oil</b>.", department="Works")
    add("budget.txt", "Two new pumps cost 900 euros.", department="Finance")
    add("menu.txt", "Soup is served on Fridays.", department="Canteen")


def link(page, label):
    return find(page, f"{LINKS}[bdi='{label}']/@href")[0]


def test_matches_are_marked_in_any_form_and_open_in_their_source(pumps, portal):
    page = portal.get("/search", {"q": "pump inspection"})
    assert texts(page, HITS)[0] == "north.txt" and "menu.txt" not in page.text
    assert sorted(texts(page, "//mark")) == ["inspected", "pump", "pumps", "pumps"]
    assert "leaks <b>oil</b>" in " ".join(texts(page, ".snippet"))
    assert "north hall" in texts(portal.get(find(page, "//a[@class='citation']/@href")[0]), "//mark")[0]


def test_a_facet_counts_passages_narrows_them_and_can_be_taken_back(pumps, portal):
    page = portal.get("/search", {"q": "pump"})
    assert {"Handbook 3", "Works 2", "Finance 1", "ISO 1", "north.txt 1"} <= set(texts(page, LINKS))
    narrowed = portal.get(link(page, "Works"))
    assert sorted(texts(narrowed, HITS)) == ["north.txt", "south.txt"]
    assert texts(narrowed, f"{LINKS}[@aria-current]") == ["Works 2"]
    assert link(narrowed, "Works") == "/search?q=pump"
    assert texts(portal.get(link(narrowed, "south.txt")), HITS) == ["south.txt"]


def test_copies_are_listed_and_nothing_unshared_is_counted(add, portal, stranger):
    text, theirs = "The pumps are inspected monthly.", Collection.objects.create(name="Vault", owner=stranger)
    add("rules.txt", text, department="Works")
    add("copy.md", f"{text}\n", department="Works", tags=["Draft"])
    secret = add("secret.txt", text, into=theirs, department="Works", tags=["Quokka"])
    page = portal.get("/search", {"q": "pumps"})
    assert sorted(texts(page, "//a[@data-source]//bdi")) == ["copy.md", "rules.txt"]
    assert len(texts(page, HITS)) == 1 and {"Works 1", "Draft 1"} <= set(texts(page, LINKS))
    seen = page.text + portal.get("/search", {"q": "pumps", "document": secret.id}).text
    seen += portal.get("/search/filters").text + portal.get("/search/documents").text
    assert not any(word in seen.casefold() for word in ("vault", "secret.txt", "quokka"))
    assert portal.get("/search", {"q": "pumps", "collection": theirs.id}).status_code == 404


def test_a_mention_offers_documents_by_name_or_title(add, portal):
    add("lease.txt", "The rent is 900 euros.", title="Flat contract")
    add("menu.txt", "Soup is served on Fridays.")
    assert find(portal.get("/search/documents", {"q": "CONTR"}), "//@data-name") == ["lease.txt"]


@pytest.mark.parametrize("query", [{"q": "x" * 4001}, {"q": "pump", "date_from": "soon"}])
def test_a_bad_search_is_refused(portal, query):
    assert portal.get("/search", query).status_code == 422


def test_a_long_passage_is_cut_to_where_most_words_match():
    text = (
        "A pump hums. " + "Other things happen here. " * 40 + "The pump valve leaks. " + "More follows. " * 40
    )
    pieces = snippet(text, "en", {"pump", "valv"})
    assert [piece.text for piece in pieces if piece.marked] == ["pump", "valve"]
    shown = "".join(piece.text for piece in pieces).strip("… ")
    assert f" {shown} " in text and len(shown) <= LENGTH


def test_text_without_spaces_is_marked_where_it_matches():
    pieces = snippet("製品の保証期間は二年です", "ja", {"保証", "証期", "期間"})
    assert "".join(piece.text for piece in pieces if piece.marked) == "保証期間"
    assert "".join(piece.text for piece in pieces) == "製品の保証期間は二年です"
