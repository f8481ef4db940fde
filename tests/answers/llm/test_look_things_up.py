import pymupdf
import pytest

from ingestion.models import Collection

FACTS = {2: "The budget is $4 million.", 20: "The bridge opens in 2031.", 39: "The toll is $3 a trip."}


@pytest.fixture
def report(add):
    with pymupdf.open() as pdf:
        for number in range(1, 41):
            pdf.new_page().insert_text(
                (72, 300), FACTS.get(number, f"Pier {number * 37} rests on piles of oak.")
            )
        return add("bridge-plan.pdf", pdf.tobytes())


def test_the_model_searches_again_and_reads_a_page_inside_the_askers_scope(
    add, ask, llm, quoting, report, stranger
):
    add("toll.md", "The toll is $9 a trip.", into=Collection.objects.create(name="Theirs", owner=stranger))
    add("old-toll.md", "The toll is $7 a trip.")
    llm.script("SEARCH: toll for a trip\nREAD: 1, page 20", quoting((FACTS[39],) * 2, (FACTS[20],) * 2))
    answer = ask("What do the piers rest on?", filters={"documents": [str(report.id)]})
    first, second = llm.requests
    assert FACTS[20] not in first.user and "$9" not in second.user and "$7" not in second.user
    assert [citation["page"] for citation in answer["citations"]] == [39, 20]
    assert answer["steps"] == ["Searched in other words", "Read page 20"]


def test_a_query_is_run_and_a_faulty_one_is_handed_back(add, ask, llm):
    add("orders.csv", "Item,Amount\n" + "".join(f"Valve {n},{n}\n" for n in range(1, 301)))

    def query(request):
        table = request.user.partition("<passage tables>")[2].split()
        name = next(word for word in table if word.startswith("t") and word.rstrip(":(,")[1:].isdigit())
        return f"QUERY: SELECT sum(Amount)\nFROM {name.rstrip(':(,')}"

    llm.script("QUERY: SELECT * FROM read_text('/nowhere')", query)
    assert "45,150" in ask("What do all the valve orders come to?")["answer"]
    assert "Already done: QUERY" in llm.requests[1].user


def test_what_the_gate_cannot_confirm_of_rows_is_asked_for_as_a_query(add, ask, llm):
    add("rota.csv", "Name,Desk\nAnn,North\nBo,South\nCy,East\n")
    llm.script("Cy comes next after Bo [1].", "QUERY: SELECT Name FROM t1 WHERE _row = 3")
    assert ask("Who comes after Bo?")["claims"][0]["marked"] == "Cy"
    assert "write a QUERY" in llm.requests[1].user


def test_a_summary_covers_the_whole_document_or_says_how_much(
    ask, llm, monkeypatch, quoting, report, settings
):
    settings.LLM_CONTEXT = 1500
    llm.script(quoting(*((fact, fact) for fact in FACTS.values())))
    answer = ask("Summarize this document.")
    assert [citation["page"] for citation in answer["citations"]] == list(FACTS)
    assert len(llm.requests) > 1 and "Pier 1480" in llm.requests[-1].user

    monkeypatch.setattr("answers.drafters.llm.summaries.MOST_PARTS", 2)
    [notice] = ask("Give me a summary of the bridge plan")["notices"]
    assert notice.startswith("This summary is partial.") and notice.endswith("of 40 pages.")


def test_an_overview_covers_the_collection_unless_a_document_was_just_cited(add, ask, llm, quoting):
    add("plan.md", FACTS[2])
    add("toll.md", FACTS[39])
    llm.script(quoting((FACTS[39],) * 2))
    overview = ask("Give me an overview of this collection")
    assert overview["notices"] == ["This overview draws on the openings of 2 of 2 documents."]
    assert ask("Summarize this document.", after=ask("What is the toll?"))["answer"] == f"{FACTS[39]} [1]"
    assert FACTS[2] not in llm.requests[-1].user


def test_without_an_llm_a_summary_says_so_and_shows_the_opening(add, ask):
    add("plan.md", FACTS[2])
    answer = ask("Summarise this document")
    assert answer["notices"] == ["A summary needs an LLM, and none is set up."]
    assert (answer["status"], answer["near_misses"][0]["text"]) == ("not_found", FACTS[2])
