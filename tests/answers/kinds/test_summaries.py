import pymupdf
import pytest

FACTS = {2: "The budget is $4 million.", 30: "The bridge opens in 2031.", 59: "The toll is $3 a trip."}


@pytest.fixture
def report(add):
    with pymupdf.open() as pdf:
        for number in range(1, 61):
            pdf.new_page().insert_text(
                (72, 300), FACTS.get(number, f"Pier {number * 37} rests on piles of oak.")
            )
        return add("bridge-plan.pdf", pdf.tobytes())


def test_a_summary_covers_the_whole_document_or_says_how_much(
    ask, llm, monkeypatch, quoting, report, settings
):
    settings.LLM_CONTEXT = 1600
    llm.script(quoting(*((fact, fact) for fact in FACTS.values())))
    answer = ask("Summarize this document.")
    assert [citation["page"] for citation in answer["citations"]] == list(FACTS)
    assert len(llm.requests) > 1 and "Pier 2220" in llm.requests[-1].user

    monkeypatch.setattr("answers.kinds.summaries.MOST_PARTS", 2)
    [notice] = ask("Give me a summary of the bridge plan")["notices"]
    assert notice.startswith("This summary is partial.") and notice.endswith("of 60 pages.")


def test_without_an_llm_it_says_so_and_shows_passages(add, ask):
    add("plan.md", FACTS[2])
    answer = ask("Summarise this document")
    assert answer["notices"] == [
        "A summary needs an LLM, and none is set up. The best passages are shown instead."
    ]
    assert (answer["status"], answer["near_misses"][0]["text"]) == ("not_found", FACTS[2])


def test_among_several_documents_it_takes_the_one_last_cited_or_asks_which(add, ask, llm, quoting):
    add("plan.md", FACTS[2])
    add("toll.md", FACTS[59])
    llm.script(
        lambda r: "Summarize this document." if "Last question" in r.user else quoting((FACTS[59],) * 2)(r)
    )
    assert "Name the document" in ask("Summarize this document.")["notices"][0]
    assert ask("Summarize this document.", after=ask("What is the toll?"))["answer"] == f"{FACTS[59]} [1]"
    assert FACTS[2] not in llm.requests[-1].user
