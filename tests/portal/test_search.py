import pytest

from ingestion.models import Collection
from retrieval.views.exact import places_of
from retrieval.views.snippets import LENGTH, Sought, snippet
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
    pieces = snippet(text, "en", Sought({"pump": 1, "valv": 1}))
    assert [piece.text for piece in pieces if piece.marked] == ["pump", "valve"]
    shown = "".join(piece.text for piece in pieces).strip("… ")
    assert f" {shown} " in text and len(shown) <= LENGTH


def test_text_without_spaces_is_marked_where_it_matches():
    pieces = snippet("製品の保証期間は二年です", "ja", Sought(dict.fromkeys(["保証", "証期", "期間"], 1)))
    assert "".join(piece.text for piece in pieces if piece.marked) == "保証期間"
    assert "".join(piece.text for piece in pieces) == "製品の保証期間は二年です"


def test_a_code_shows_and_opens_its_row_and_a_missing_one_is_said_to_be(add, portal):
    kinds = ["Hex bolt", "Washer", "Steel bracket", "Flange gasket"]
    rows = [f"FX-{1000 + n},{'Brass hinge' if n == 130 else kinds[n % 4]},{n}" for n in range(160)]
    add("parts.csv", "\n".join(["Part,Description,Stock", *rows]))
    add("note.txt", "Check the stock of every hex bolt on the first day of each month. Then order more.")

    for query, row in (("fx-1077", "FX-1077 · Washer · 77"), ("brass hinge", "FX-1130 · Brass hinge · 130")):
        page = portal.get("/search", {"q": query})
        assert texts(page, ".snippet")[0] == f"Part · Description · Stock {row}"
        opened = portal.get(find(page, "//a[@class='citation']/@href")[0])
        assert " · ".join(texts(opened, "//mark")) == row
    page = portal.get("/search", {"q": "FX-1077"})
    assert (texts(page, HITS), texts(page, "//mark"), texts(page, ".warn")) == (
        ["parts.csv"],
        ["FX-1077"],
        [],
    )
    assert texts(portal.get(link(page, "English")), HITS) == ["parts.csv"]

    for query in ("FX-2077", "FX-107", '"bolt hex"'):
        page = portal.get("/search", {"q": query})
        assert f"“{query.strip(chr(34))}” occurs nowhere" in texts(page, ".warn")[0] and not find(
            page, "//mark"
        )
    assert texts(portal.get("/search", {"q": '"day of each"'}), "//mark") == ["day of each"]


@pytest.mark.parametrize(
    ("wanted", "text", "found"),
    [
        ("AB-12", "ab 12, AB12, AB-123, CAB-12 and AB-12/B", ["ab 12", "AB12", "AB-12"]),
        ("4.2.1", "421, 14.2.1 or 4.2.1.", ["4.2.1"]),
        ("12345", "12,345 of 123456", ["12,345"]),
        ("X200", "型号X200的保修", ["X200"]),
        ("保証期間", "製品の保証期間は", ["保証期間"]),
        ("a (b)", "A\nb", ["A\nb"]),
    ],
)
def test_an_exact_thing_is_found_in_any_spelling_but_not_inside_another(wanted, text, found):
    assert [text[start:end] for start, end in places_of(wanted, text)] == found
