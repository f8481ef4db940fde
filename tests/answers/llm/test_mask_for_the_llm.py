"""Each layout that once hid personal data from masking, on each way by which text reaches the model."""

import pytest

from foundation.llm.client import Chat
from ingestion.models import Collection
from retrieval.lookup import excerpts_behind, passages_of
from tests.fake_llm import Reply

NUMBER = "55501234"
FILLER = "The night desk covers the loading bay and the yard. " * 70
TABLES = {
    "plain": f"| Team | Phone |\n|---|---|\n| Night desk | {NUMBER} |",
    "header of two rows": f"| Team | Contact |\n|---|---|\n| Team | Phone |\n| Night desk | {NUMBER} |",
    "long row": f"| Team | Notes | Phone |\n|---|---|---|\n| Day | {FILLER} | none |\n| Night desk | | {NUMBER} |",
}


@pytest.fixture(autouse=True)
def untrusted(llm):
    llm.distrust()


def sent(llm):
    assert llm.requests
    return "\n".join(request.user for request in llm.requests)


@pytest.mark.parametrize("layout", TABLES)
def test_a_number_under_its_header_stays_here(add, ask, llm, layout):
    add("desks.md", TABLES[layout])
    llm.script("NOT FOUND")
    ask("Why should I ring the night desk, and how?", status=None)
    assert "[PHONE_1]" in sent(llm) and NUMBER not in sent(llm)


def test_an_earlier_answer_is_masked_as_its_source_would_be(add, ask, llm, settings):
    add("desks.md", TABLES["plain"])
    model, settings.LLM_MODEL = settings.LLM_MODEL, ""
    first = ask("Which phone has the night desk?")
    assert NUMBER in first["answer"]
    settings.LLM_MODEL = model
    llm.script("NOT FOUND")
    ask("And the day desk?", after=first, status=None)
    assert NUMBER not in sent(llm)


def test_one_passage_of_a_table_masks_what_a_query_finds_in_its_other_rows(add, llm):
    rows = "".join(f"Desk {n},Lind,0{55500000 + n},03/25/19{n % 90 + 10}\n" for n in range(400))
    table = add("desks.csv", f"Desk,Surname,Phone,Date of birth\n{rows}Yard,Winter,055509999,12/31/1985\n")
    chat = Chat()
    chat.draw_on(excerpts_behind(passages_of(table.chunk_set_id)[:1]))
    chat.complete("Rules.", "The result: 1985-12-31; 55,509,999; Winter; 401")
    assert sent(llm) == "The result: [BIRTH_1]; [PHONE_1]; [NAME_1]; 401"


def test_context_sentences_are_written_from_masked_text(add, collection, llm):
    Collection.objects.update(write_context=True)
    llm.script(Reply("It is about [NAME_1]."))
    text = f"# Desks\n\nSigned:\nChidi Okonkwo\n\n{TABLES['plain']}\n\n# 合同\n\n合同由王伟于五月四日签署。"
    document = add("desks.md", text)
    assert [secret for secret in ("Chidi", "Okonkwo", NUMBER, "王伟") if secret in sent(llm)] == []
    assert [chunk.context for chunk in document.chunk_set.chunks.all()] == ["It is about Chidi.", ""]


def test_a_sentence_that_cannot_be_masked_is_answered_here(add, ask, llm):
    add("oven.md", "The oven has a warranty of 24 months.\n\n合同由王伟于五月四日签署。")
    answer = ask("How long is the oven's warranty?")
    assert "24 months" in answer["answer"]
    assert any("may not be sent" in notice for notice in answer["notices"])
    assert llm.requests == []
