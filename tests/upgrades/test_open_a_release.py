"""What each release stored is opened by today's `serve`, and looked at from outside, as its users would."""

import json
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import httpx2
import pytest

from benchmarks.product import MANAGE, default_environment, serving
from foundation.database.embedded_postgres import EmbeddedPostgres
from tests.portal.pages import find, texts
from tests.upgrades.installations import PASSWORD, RELEASES, USER, Api, run_on_database, wiki_page

STORED = sorted(RELEASES.glob("*/*.zip"))


def restore(stored, data_dir):
    if stored.stem == "export":
        subprocess.run([*MANAGE, "import", stored], env=default_environment(data_dir), check=True)
        return
    with ZipFile(stored) as archive:
        for name in archive.namelist():
            if name.startswith(
                "postgres/"
            ):  # Or this release would not find the database, or could not open it.
                assert (data_dir / name).read_bytes() == archive.read(name)
            elif name.startswith("originals/"):
                archive.extract(name, data_dir)
        run_on_database(data_dir, "psql", "--set=ON_ERROR_STOP=1", input=archive.read("database.sql"))


@pytest.fixture(scope="module", params=STORED, ids=lambda path: f"{path.parent.name} {path.stem}")
def upgraded(request):
    seen = json.loads((request.param.parent / "seen.json").read_text())
    with tempfile.TemporaryDirectory() as data, wiki_page() as wiki, EmbeddedPostgres(Path(data)).running():
        restore(request.param, Path(data))
        # The wiki's port is another each time.
        run_on_database(Path(data), "psql", f"--command=UPDATE sources_source SET location = '{wiki}'")
        with serving(
            Path(data), {"RAG_SOURCE_PRIVATE_HOSTS": "127.0.0.1", "RAG_LOG_LEVEL": "warning"}
        ) as server:
            (api := Api(server, seen["key"])).wait_for_jobs()
            yield SimpleNamespace(server=server, api=api, stored=request.param, wiki=wiki, **seen)


def found(api, query):
    return " ".join(passage["text"] for passage in api.post("/search", {"query": query})["passages"])


def test_the_documents_are_there_and_are_found(upgraded):
    api = upgraded.api
    documents = api.items(f"/collections/{upgraded.collection}/documents")
    assert [document["id"] for document in documents] == [document["id"] for document in upgraded.documents]
    fares = next(document["id"] for document in documents if document["key"] == "fares")
    assert api.client.get(f"/documents/{fares}/file").text.endswith("9 euros.")
    assert "9 euros" in found(api, "day ticket") and "7 euros" not in found(api, "day ticket")
    assert "3 nights" in api.post("/ask", {"question": upgraded.answers[1]["question"]})["answer"]


def test_old_answers_read_the_same(upgraded):
    def quotes(answer):
        kept = ("number", "document_id", "version", "page", "quote", "outdated")
        return [[citation[name] for name in kept] for citation in answer["citations"]]

    for before in upgraded.answers:
        after = upgraded.api.get(f"/answers/{before['id']}")
        for name in ("question", "status", "answer", "feedback"):
            assert after[name] == before[name]
        assert quotes(after) == quotes(before)


def test_old_links_open_their_quotes_highlighted(upgraded):
    with httpx2.Client(base_url=upgraded.server.url, trust_env=False) as portal:
        token = find(portal.get("/sign-in"), "//input[@name='csrfmiddlewaretoken']/@value")[0]
        form = {"username": USER, "password": PASSWORD, "csrfmiddlewaretoken": token}
        assert portal.post("/sign-in", data=form).status_code == 302
        citations = [citation for answer in upgraded.answers for citation in answer["citations"]]
        assert {citation["document"].rpartition(".")[2] for citation in citations} == {"md", "pdf", "csv"}
        for citation in citations:
            page = portal.get(httpx2.URL(citation["url"]).raw_path.decode())
            if citation["document"].endswith(".pdf"):
                assert find(page, "//div[.//rect[@class='highlight']]/@data-page") == [str(citation["page"])]
            else:
                marked = texts(page, "//mark")
                assert marked and all(text in citation["quote"] for text in marked)


def test_waiting_jobs_are_done_and_the_source_still_signs_in(upgraded):
    api = upgraded.api
    assert "Dogs travel free" in found(api, "dogs")
    assert [run["status"] for run in api.items(f"/collections/{upgraded.collection}/runs")] == [
        "done",
        "done",
    ]
    [source] = api.items("/sources")
    assert (source["state"], source["has_secret"]) == ("synced", True)
    assert [(file["path"], file["state"]) for file in api.items(f"/sources/{source['id']}/files")] == [
        (upgraded.wiki, "synced")
    ]


def test_dead_letters_are_kept_and_can_be_retried(upgraded):
    api = upgraded.api
    letters = {letter["document"]: letter for letter in api.items("/dead-letters")}
    assert {name: letter["code"] for name, letter in letters.items()} == {
        letter["document"]: letter["code"] for letter in upgraded.dead_letters
    }
    api.post(f"/dead-letters/{letters['bicycles.txt']['id']}/retry")
    api.wait_for_jobs()
    assert "Bicycles stay" in found(api, "bicycles")


def test_an_old_receipt_holds_and_the_doctor_finds_no_fault(upgraded, tmp_path):
    (receipt := tmp_path / "receipt.json").write_text(json.dumps(upgraded.receipt))
    upgraded.server.command("verify_receipt", str(receipt))
    assert [finding for finding in upgraded.api.items("/doctor") if finding["state"] == "fault"] == []
