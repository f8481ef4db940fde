import itertools

import pytest

from foundation import jobs
from foundation.inference.runtime import local_relevance, relevance
from foundation.remote_models import permission
from foundation.remote_models.permission import permitted
from ingestion.corpus.settings_changes import follow_settings
from ingestion.models import Collection
from operations.doctor import set_up
from operations.rebuilds import changes
from retrieval.filters import Filters
from retrieval.ideas import Idea
from retrieval.scope import scope_for
from retrieval.search import clear_caches, search
from retrieval.vectors.adapters import adapter
from tests.library import queue, run_job, run_jobs, take
from tests.retrieval.model_server import KEY, ModelServer

CANTEEN = "The canteen serves lunch from noon."
STAFF = "| Name | Phone | Desk |\n|---|---|---|\n| Margaret Holloway | 7946 0958 | Pumps |"
BY_MEANING = "Where can I eat?"


@pytest.fixture
def server(settings, monkeypatch):
    monkeypatch.setattr(permission, "_failures", {})
    clear_caches()
    adapter.cache_clear()
    with ModelServer() as server:
        settings.EMBED_URL, settings.RERANK_URL = f"{server.url}/v1", f"{server.url}/rerank"
        settings.EMBED_API_KEY = settings.RERANK_API_KEY = KEY
        settings.EMBED_TRUSTED = settings.RERANK_TRUSTED = True
        yield server
        server.shutdown()
    clear_caches()


@pytest.fixture
def embedder(server, settings):
    settings.EMBED_MODEL = "turned"


@pytest.fixture
def reranker(server, settings):
    settings.RERANK_MODEL = "halved"


def first(reply):
    return reply.json()["passages"][0]["text"]


def test_search_goes_by_the_servers_vectors_and_by_keyword_while_it_is_down(
    server, embedder, add, post_search
):
    server.longest_text = 500
    add("pumps.txt", "Water pumps are inspected every week. " * 25)
    assert add("canteen.txt", CANTEEN).current.status == "ready"
    found = post_search(BY_MEANING)
    assert first(found) == CANTEEN and not found.json()["notice"] and BY_MEANING in server.seen

    server.reply = 503, {"error": KEY}
    calls = len(server.bodies)
    for question in ("canteen", "lunch"):
        found = post_search(question)
        assert first(found) == CANTEEN and KEY not in found.text
        assert "by their words alone" in found.json()["notice"] and "503" in found.json()["notice"]
    assert len(server.bodies) == calls + 1
    assert any(finding.is_fault and "turned" in finding.message for finding in set_up.check_models())


@pytest.mark.parametrize(
    "fault, cause",
    [
        ({"reply": (200, {"data": []})}, "wrong form"),
        ({"reply": (200, {"data": [{"embedding": [float("nan")]}]})}, "wrong form"),
        ({"reply": (401, {})}, "RAG_EMBED_API_KEY"),
        ({"dimensions": 400}, "512 dimensions before"),
    ],
)
def test_a_bad_reply_is_named_and_nothing_of_it_is_stored(server, embedder, add, post_search, fault, cause):
    add("canteen.txt", CANTEEN)
    vars(server).update(fault)
    version = add("later.txt", "The ferry leaves at six.").current
    assert version.status == "searchable" and cause in version.warnings[0]
    found = post_search("ferry")
    assert "ferry" in first(found) and cause in found.json()["notice"]


@pytest.mark.parametrize("role", ["embedder", "reranker"])
def test_a_server_that_is_not_trusted_gets_masked_text(request, role, server, settings, add, post_search):
    request.getfixturevalue(role)
    settings.EMBED_TRUSTED = settings.RERANK_TRUSTED = False
    add("staff.md", STAFF)
    add("canteen.txt", CANTEEN)
    assert "7946 0958" in first(post_search("Which desk does Margaret Holloway have?"))
    assert "Pumps" in server.seen and "[NAME_" in server.seen
    assert not any(secret in server.seen for secret in ("Margaret", "Holloway", "7946", "0958"))


def test_no_piece_of_a_question_that_names_a_document_escapes_masking(server, embedder, settings, add, find):
    settings.EMBED_TRUSTED = False
    add("lakeshore-2018.md", "Calls to customers are logged.")
    add("canteen.txt", CANTEEN)
    assert "logged" in find("Did Lakeshore call +44 20 7946 2018 that day?")[0].text
    assert "that day" in server.seen and "7946" not in server.seen


def test_nothing_goes_out_for_a_collection_that_does_not_allow_the_llm(
    server, embedder, reranker, add, owner, post_search, settings
):
    add("open.txt", "The ferry leaves at six.")
    closed = Collection.objects.create(name="Closed", owner=owner, allow_llm=False)
    server.bodies.clear()
    add("canteen.txt", CANTEEN, into=closed)
    found = post_search(BY_MEANING)
    assert first(found) == CANTEEN and "does not allow the LLM" in found.json()["notice"]
    relevance(settings.RERANKER, BY_MEANING, [CANTEEN])  # Without a permit.
    assert not server.bodies


def test_the_new_embedder_searches_the_old_vectors_once_the_server_is_ruled_out(
    server, embedder, add, collection, owner, post_search, settings, monkeypatch
):
    monkeypatch.setattr("retrieval.vectors.adapters.FEWEST_PAIRS", 50)
    things = [
        "pump",
        "ladder",
        "invoice",
        "badge",
        "laptop",
        "window",
        "printer",
        "forklift",
        "meeting",
        "visitor",
        "garden",
        "piano",
    ]
    deeds = ["cleaned", "insured", "counted", "painted", "sold"]
    rules = [
        f"## {thing} {deed}\n\nEach {thing} is {deed} in May."
        for thing, deed in itertools.product(things, deeds)
    ]
    sample = add("rules.md", "\n\n".join([*rules, "## Food\n\nSandwiches and soup are sold in the kitchen."]))
    add("ferry.txt", "The ferry leaves at six.")
    canteen = add("canteen.txt", CANTEEN)
    server.bodies.clear()
    collection.allow_llm = False
    collection.save()
    follow_settings(collection, ["allow_llm"], [], owner)
    others = {
        "documents": [
            str(id) for id in collection.documents.exclude(id=sample.id).values_list("id", flat=True)
        ]
    }
    waiting = post_search(BY_MEANING, filters=others).json()
    assert not waiting["passages"] and "by their words alone" in waiting["notice"]

    run_job(take(jobs.waiting(jobs.EMBEDDING).get(args__chunk_set_id=sample.chunk_set_id)))
    assert canteen.chunk_set.embeddings.count() == 1
    scope = scope_for(owner, filters=Filters(**others))
    results = search(scope, BY_MEANING, ideas=frozenset({Idea.VECTOR}))
    assert results.passages[0].text == CANTEEN and not results.notice

    late = queue(collection, "late.txt", "It arrived meanwhile.")
    run_jobs()
    for row in (collection, late):
        row.refresh_from_db()
    assert (collection.embedder.name, late.current.status) == (settings.EMBEDDER, "ready")
    assert not server.bodies


def test_naming_a_server_moves_the_collections_to_it(server, add, collection, settings, post_search):
    add("canteen.txt", CANTEEN)
    settings.EMBED_MODEL = "turned"
    changes.follow_settings()
    run_jobs()
    collection.refresh_from_db()
    assert collection.embedder.name == "remote:turned" and first(post_search(BY_MEANING)) == CANTEEN


@pytest.mark.parametrize("style", ["cohere", "llama.cpp", "tei"])
def test_a_servers_scores_come_back_as_the_local_rerankers_logits(server, reranker, settings, style):
    server.style = style
    texts = ["Pumps are inspected weekly.", CANTEEN, "Lunch is free."]
    with permitted(True):
        logits = relevance(settings.RERANKER, "When is lunch?", texts)
    assert CANTEEN in server.seen
    assert logits == pytest.approx(local_relevance(settings.RERANKER, "When is lunch?", texts), abs=0.05)


@pytest.mark.parametrize(
    "reply, cause",
    [
        ((503, {}), "503"),
        ((200, {"results": [{"index": n, "relevance_score": 0.5} for n in range(5)]}), "cannot tell"),
    ],
)
def test_the_local_reranker_stands_in_for_one_that_fails(server, reranker, add, post_search, reply, cause):
    server.reply = reply
    add("canteen.txt", CANTEEN)
    found = post_search("When is lunch?")
    assert (
        first(found) == CANTEEN
        and "local reranker" in found.json()["notice"]
        and cause in found.json()["notice"]
    )
