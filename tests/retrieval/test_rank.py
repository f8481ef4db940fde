import pymupdf
import pytest

from ingestion.models import Chunk
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.ranking.figures import figures_in
from retrieval.ranking.fusion import nearness
from retrieval.scope import scope_for
from retrieval.search import clear_caches, search
from tests.files import typed_pdf

KEYWORD_ONLY = {Idea.VECTOR, Idea.RERANK}


def sections(*texts):
    return "\n\n".join(f"## Part {number}\n\n{text}" for number, text in enumerate(texts, 1))


def test_other_words_find_a_passage_by_its_meaning(add, find):
    add("rules.md", sections("Staff get thirty vacation days.", "Invoices are paid monthly."))
    assert "vacation" in find("holiday entitlement")[0].text
    assert find("holiday entitlement", without={Idea.VECTOR}) == []


def test_a_rare_word_counts_more_than_a_common_one(add, find):
    add("notes.md", sections(*(f"The pump, pump {n}, is a pump." for n in range(6)), "Cavitation is loud."))
    assert "Cavitation" in find("pump cavitation", without=KEYWORD_ONLY)[0].text


@pytest.mark.parametrize("names", [("northwind-2023.md", "lakeshore-2023.md"), ("scan1.md", "scan2.md")])
def test_the_document_that_a_question_names_comes_first_whatever_its_file_is_called(add, find, names):
    for name, maker, staff in zip(names, ("Northwind", "Lakeshore"), (120, 340), strict=True):
        add(name, f"# {maker} yearly report\n\n" + sections("We make boats.", f"We employ {staff} people."))
    assert "340" in find("How many people does Lakeshore employ?")[0].text
    assert "120" in find("How many people does Northwind employ?")[0].text


def test_the_period_that_a_question_names_is_preferred_and_a_wrong_guess_loses_nothing(add, find):
    add("budget-2022.md", sections("The travel budget is 4,000 euros.", "The ferry was sold."))
    add("budget-2023.md", sections("The travel budget is 9,000 euros."))
    assert "4,000" in find("What was the travel budget in 2022?")[0].text
    assert "9,000" in find("What was the travel budget in 2023?")[0].text
    assert any("ferry" in passage.text for passage in find("Was the ferry sold in 2023?")[:2])


def test_in_a_named_document_the_subject_counts_more_for_meaning_than_the_name(add, owner):
    about = [
        "Lakeshore was founded by two sisters, and Lakeshore is still theirs.",
        "In 2023 Lakeshore looked back on a good year.",
        "The name Lakeshore comes from the first yard.",
    ]
    add("lakeshore-2023.md", sections(*about, "We employ forty people."))
    add("northwind-2023.md", sections("We make boats.", "We employ ninety people."))
    question = "What was Lakeshore's size of staff in 2023?"
    named, plain = (
        search(scope_for(owner), question, ideas=ALL_IDEAS - off) for off in (set(), {Idea.NAMING})
    )
    [staff] = [passage.key for passage in named.passages if "forty" in passage.text]
    assert named.trace.rankings["vector"][staff] > plain.trace.rankings["vector"][staff] + 0.1


def test_in_a_named_document_a_word_counts_by_how_rare_it_is_there(add, owner):
    add("lakeshore.md", sections(*(f"Ferry {n} sails daily." for n in range(8)), "A permit is on board."))
    add("northwind.md", sections(*(f"Permit {n} was renewed." for n in range(30))))
    anywhere = search(scope_for(owner), "ferry permit").trace.terms
    named = search(scope_for(owner), "Lakeshore ferry permit").trace.terms
    assert anywhere["permit"] < anywhere["ferri"] and named["permit"] > named["ferri"]


def test_a_measure_that_looks_like_a_year_counts_as_any_other(add, owner):
    add(
        "lakeshore-2021.md", sections("Pumps.", "At 2000 rpm it lifts 40 litres.", "At 2500 rpm it lifts 55.")
    )
    add("northwind.md", sections("We make boats."))
    terms = search(scope_for(owner), "Lakeshore pump at 2000 or 2500 rpm").trace.terms
    assert terms["2000"] == terms["2500"]


def test_the_table_that_figures_come_from_beats_a_page_that_only_speaks_of_them(add, find):
    rows = {"Timber": "12,480", "Sailcloth": "3,915", "Wages": "48,207", "Rent": "9,600"}
    table = "| Item | Euros |\n|---|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in rows.items())
    talk = ("Costs are watched by the board.", "Timber came to 12,480.", "Wages came to 48,207.")
    add("yard.md", sections(*talk, f"Costs were these.\n\n{table}"))
    assert find("What were the costs in 2023?")[0].has_table
    assert not find("What were the costs in 2023?", without={Idea.SUBSTANCE})[0].has_table


def test_years_are_no_figures_and_only_long_numbers_count_as_repeated(add, find):
    add("a.md", sections("Sold in 2021 and 2022.", "Sold 12 for 4,500.", "Sold 12.", "Sold for 4,500."))
    passages = sorted(find("sold"), key=lambda passage: passage.position)
    assert [bool(each.repeated) for each in figures_in(passages)] == [False, True, False, True]
    assert figures_in(passages)[0].long_numbers == 0


def test_nearness_is_the_same_for_an_embedder_whose_cosines_lie_close_together():
    wide, narrow = nearness({1: 0.6, 2: 0.5, 3: 0.1}), nearness({1: 0.92, 2: 0.9, 3: 0.82})
    assert wide == pytest.approx(narrow) == {1: 1, 2: 0.6, 3: 0}
    assert nearness({1: 1.001, 2: 1}) == {1: 1, 2: 1}


def test_an_identifier_beats_its_neighbours_and_its_subject(add, find):
    parts = [f"Replace the filter with part AB-{number} every spring." for number in range(1230, 1240)]
    add("parts.md", sections(*parts, "In stock: AB-7741."))
    assert "AB-1234" in find("When do I replace the filter AB-1234?")[0].text
    assert "AB-7741" in find("When do I replace the filter AB-7741?")[0].text


def test_a_quoted_phrase_comes_first_in_its_own_order(add, find):
    add("a.md", sections("Control the damage, and control damage early.", "See also: damage control kits."))
    assert "kits" in find('"damage control"')[0].text


def test_a_small_typo_finds_its_word(add, find):
    add("a.md", sections("The thermostat is in the hall.", "The boiler is in the cellar."))
    assert "thermostat" in find("thermsotat", without=KEYWORD_ONLY)[0].text
    assert find("thermsotat", without={*KEYWORD_ONLY, Idea.TYPOS}) == []


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("proofing cabinet", "proofing cabinet"),  # Rare, but a word.
        ("the axed plan", "the axed plan"),
        ("whats the dedline", "whats the deadline"),  # No document has it, and one has "decline".
        ("roofng cabnet", "roofing cabinet"),
        ("saml or ldap onboarding", "saml or ldap onboarding"),
        ("who is Dedlin", "who is Dedlin"),
    ],
)
def test_only_a_slip_is_mended_and_to_the_word_that_was_meant(add, owner, typed, read):
    add("a.md", "The roofing is taxed. You may decline the cabinet.")
    assert search(scope_for(owner), typed).query == read


def test_one_sentence_deep_in_a_passage_on_other_things_is_found_relevant(add, find):
    others = "\n\n".join(
        f"Hall {n} is swept on Mondays, and its windows are cleaned in spring. " * 2 for n in range(6)
    )
    add("site.md", f"# Site\n\n{others}\n\nThe fire alarm is tested every Friday at noon.")
    add("list.md", "| Alarm |\n|---|\n| Fire |")
    first, second = find("When is the fire alarm tested?")[:2]
    assert first.document == "site.md" and first.relevance > 5 > second.relevance


def test_a_page_that_is_named_by_its_number_comes_first(add, find):
    add("a.pdf", typed_pdf(*(f"{name} gave this talk on rivers." for name in ("Ames", "Bell", "Cole"))))
    assert 3 in find("Who gave the talk on page 3?")[0].pages


def test_identical_passages_become_one_that_lists_its_places(add, post_search):
    for name in ("a.txt", "b.txt"):
        add(name, "Guests may park here." if name == "a.txt" else "Guests  MAY park here.")
    add("c.txt", "Guests may not park here.")
    passages = post_search("May guests park here?").json()["passages"]
    places = sorted(sorted(place["document"] for place in [p, *p["also_in"]]) for p in passages)
    assert places == [["a.txt", "b.txt"], ["c.txt"]]


def test_copies_take_no_other_passages_place(add, find):
    rules = [f"Rule {n} covers the valve in hall {n}." for n in range(12)]
    for edition in range(4):
        add(f"rules-{edition}.md", sections(*rules, f"Edition {edition}."))
    assert [len(passage.copies) for passage in find("valve", without=KEYWORD_ONLY)] == [3] * 10


def test_neighbours_do_not_fill_the_results(add, find):
    add("long.txt", " ".join(f"Step {n}: tighten the valve by a turn, and wait." for n in range(200)))
    add("short.txt", "The valve is painted red, and you tighten it by hand.")
    assert Chunk.objects.count() > 10
    positions = [p.position for p in find("tighten the valve") if p.document == "long.txt"][:3]
    assert all(abs(one - other) != 1 for one in positions for other in positions)


def test_a_cached_search_gives_the_same_results(add, find):
    add("a.md", sections("The boiler is in the cellar.", "The boiler is serviced in May."))
    clear_caches()
    assert find("Where is the boiler?") == find("Where is the boiler?") != []


@pytest.mark.parametrize("query", ["?", "the", "'; DROP TABLE x; --", "a\u0000b", '"', "%s {0}", "x" * 4000])
def test_any_text_can_be_searched_for(add, post_search, query):
    add("a.txt", "The boiler is in the cellar.")
    assert post_search(query).status_code in (200, 422)
    assert post_search("boiler").json()["passages"]


def test_keywords_alone_find_a_japanese_word_inside_a_sentence(add, find):
    add("a.md", sections("製品の保証期間は二年です。", "配送には三日かかります。"))
    assert [p.text[-6:] for p in find("保証", without=KEYWORD_ONLY)] == ["は二年です。"]


def test_a_typed_arabic_word_finds_its_pdf_with_the_digits_in_order(add, find):
    document = pymupdf.open()
    document.new_page().insert_htmlbox(
        (60, 100, 540, 200), '<p dir="rtl">مدة ضمان جهازك 24 شهرا من تاريخ شرائه</p>'
    )
    add("a.pdf", document.tobytes())
    assert "24 شهرا" in find("ضمان", without=KEYWORD_ONLY)[0].text
