import pytest

from ingestion.models import Chunk
from retrieval.ranking import rerank
from tests.fake_llm import Failure

ENGLISH = "## Warranty\n\nThe warranty lasts two years.\n\n## Delivery\n\nWe deliver within three days."
GERMAN = (
    "## Garantie\n\nDie Garantie gilt zwei Jahre.\n\n## Lieferung\n\nWir liefern innerhalb von drei Tagen."
)
SPANISH_QUESTION = "¿Cuánto tiempo dura la garantía del producto?"


def test_a_multilingual_collection_is_found_from_any_language(add, find):
    add("de.md", GERMAN)
    assert "zwei Jahre" in find(SPANISH_QUESTION)[0].text
    assert "drei Tagen" in find("How quickly are orders delivered?")[0].text


def test_the_english_reranker_never_reads_other_languages(add, find, settings, monkeypatch):
    add("de.md", GERMAN)
    models, relevance = [], rerank.relevance
    monkeypatch.setattr(
        rerank, "relevance", lambda name, *rest: models.append(name) or relevance(name, *rest)
    )
    find("How long is the Garantie valid?")
    assert models == [settings.MULTILINGUAL_RERANKER]


def test_with_neither_model_nor_llm_the_language_is_named_as_the_cause(add, post_search):
    add("en.md", ENGLISH)
    assert "another language" in post_search(SPANISH_QUESTION).json()["notice"]
    assert post_search("How long is the warranty?").json()["notice"] is None


def test_an_llm_translates_the_question_and_its_failure_is_an_error(add, post_search, llm):
    add("en.md", ENGLISH)
    llm.script("How long does the warranty last?", Failure(401))
    assert "two years" in post_search(SPANISH_QUESTION).json()["passages"][0]["text"]
    assert post_search(SPANISH_QUESTION).status_code == 502


@pytest.mark.parametrize("allowed", [True, False])
def test_an_llm_rewrites_a_question_that_found_little_where_it_may(
    add, collection, post_search, llm, allowed
):
    collection.allow_llm = allowed
    collection.save()
    add("en.md", ENGLISH)
    llm.script("How long does the warranty last?")
    passages = post_search("what if the gizmo goes kaput").json()["passages"]
    assert len(llm.requests) == allowed
    assert "two years" in passages[0]["text"] or not allowed


def test_a_context_sentence_is_searched_but_never_shown(add, collection, find, llm):
    collection.write_context = True
    collection.save()
    llm.script("This is about the zeppelin.")
    add("a.txt", "It seats twelve.", key="a")
    add("a.txt", "It seats twelve.\n", key="a")
    assert len(llm.requests) == 1 and Chunk.objects.last().context == "This is about the zeppelin."
    assert find("zeppelin", without={"vector", "rewriting"})[0].text == "It seats twelve."
