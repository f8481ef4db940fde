"""The exports of earlier releases go into an outside database, which runs each later migration on their rows."""

import json
import random
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from asgiref.sync import async_to_sync
from django.conf import global_settings
from django.contrib.auth.models import Permission, User
from django.db import DatabaseError, connection
from django.test import Client

from answers.models import Answer, Feedback
from benchmarks.product import MANAGE, default_environment
from ingestion.index.names import name_term
from ingestion.index.postings import OCCURRENCE
from ingestion.models import Chunk, Document, Posting, Version
from operations.doctor import database, index, originals
from operations.transfer import importing
from operations.transfer.archive import MANIFEST
from operations.transfer.errors import DamagedExport, ImportFailed
from operations.transfer.importing import import_from
from retrieval.postings import read_postings
from retrieval.scope import scope_for
from tests.library import add, run_jobs
from tests.operations.exports import contents
from tests.operations.outside_database import outside_server
from tests.upgrades.installations import RELEASES

FOLDER = Path(__file__).parent / "exports"
OLDEST = FOLDER / "first-migrations.zip"


@pytest.fixture(scope="module")
def server(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), outside_server() as server:
        yield server


@pytest.fixture
def environment(server, settings, tmp_path):
    """This process and its commands share an empty outside database and a data folder."""
    settings.MEDIA_ROOT = tmp_path / "originals"
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    with server.connected(name := server.new_database()):
        yield default_environment(tmp_path) | {"DATABASE_URL": server.url(name)}


def search(client, query):
    found = client.post("/api/v1/search", {"query": query}, content_type="application/json").json()
    return " ".join(passage["text"] for passage in found["passages"])


@async_to_sync
async def downloaded(response):
    return b"".join([piece async for piece in response])


def signed_in(username):
    client = Client()
    client.force_login(User.objects.get(username=username))
    return client


@pytest.mark.parametrize("export", sorted(FOLDER.glob("*.zip")), ids=lambda path: path.stem)
def test_logins_files_search_and_old_citations_work_after_an_upgrade(environment, export):
    output = subprocess.check_output([*MANAGE, "import", export], env=environment, text=True)
    assert "3 users, 1 collection" in output and "in progress" in output
    assert not any(finding.is_fault for finding in [*database.check()[0], *originals.check(), *index.check()])

    portal, api = Client(), Client(headers={"Authorization": f"Bearer {contents.KEY}"})
    assert portal.post("/sign-in", {"username": "editor", "password": contents.PASSWORD}).status_code == 302
    fares = Document.objects.get(key="fares")
    assert downloaded(api.get(f"/api/v1/documents/{fares.id}/file")) == contents.NEW_FARES.encode()
    assert "9 euros" in search(api, "day ticket") and "7 euros" not in search(api, "day ticket")
    assert contents.CORRECTED in search(api, "boathouse code")
    assert len(read_postings(scope_for(fares.collection.owner), ["ticket", name_term("fare")])) == 2

    [citation] = api.get(f"/api/v1/answers/{Answer.objects.get().id}").json()["citations"]
    assert (citation["version"], citation["outdated"]) == (1, True)
    assert "7 euros" in citation["quote"] and "7 euros" in portal.get(citation["url"]).text
    assert Feedback.objects.get().comment == contents.AWKWARD
    assert signed_in("viewer").get(citation["url"]).status_code == 200
    assert signed_in("outsider").get(citation["url"]).status_code == 404
    assert User.objects.get(username="viewer").has_perm("ingestion.view_collection")

    assert {"queued", "searchable"} <= set(Version.objects.values_list("status", flat=True))
    add(fares.collection, "bicycles.txt", "Bicycles stay on the upper deck.")
    run_jobs()
    assert set(Version.objects.values_list("status", flat=True)) == {"ready"}
    assert "Dogs travel free" in search(api, "dogs")
    assert not any(finding.is_fault for finding in index.check())


def test_an_export_with_a_table_that_is_gone_and_a_long_posting_is_imported_whole(environment, tmp_path):
    with ZipFile(RELEASES / "0.1.0" / "export.zip") as stored:
        members = {name: stored.read(name) for name in stored.namelist()}
    tables = (manifest := json.loads(members[MANIFEST]))["tables"]
    tables["ingestion_abbreviation"] |= {"rows": 1, "last_id": 1}
    tables["ingestion_posting"]["rows"] += 1
    long = random.Random(0).randbytes(1000 * OCCURRENCE.itemsize)
    posting = {"term": "1", "chunk_set_id": "3", "occurrences": f"\\\\x{long.hex()}"}
    row = "\t".join(posting[column] for column in tables["ingestion_posting"]["columns"])
    members["tables/ingestion_posting.tsv"] += f"{row}\n".encode()
    members |= {MANIFEST: json.dumps(manifest), "tables/ingestion_abbreviation.tsv": "1\tdt\tday ticket\t3\n"}
    with ZipFile(tmp_path / "export.zip", "w") as export:
        for name, content in members.items():
            export.writestr(name, content)
    import_from(tmp_path / "export.zip")
    for model in (Answer, Chunk, Document, Version):
        assert model.objects.count() == tables[model._meta.db_table]["rows"] > 0
    assert Posting.objects.count() == tables["ingestion_posting"]["rows"] + 3
    parts = [bytes(each.occurrences) for each in Posting.objects.all() if bytes(each.occurrences) in long]
    assert b"".join(sorted(parts, key=long.index)) == long
    assert "ingestion_abbreviation" not in connection.introspection.table_names()
    assert not Permission.objects.filter(codename__endswith="abbreviation").exists()


def assert_empty_and_usable(settings):
    assert not User.objects.exists() and not settings.MEDIA_ROOT.exists()
    assert not any(finding.is_fault for finding in database.check()[0])
    with connection.cursor() as cursor:
        assert cursor.execute("SELECT count(*) FROM procrastinate_jobs").fetchone() == (0,)


def test_a_migration_that_fails_on_the_rows_leaves_nothing(environment, settings, monkeypatch):
    migrate_forward = importing.migrate_forward

    def fail_on_rows():
        if "auth_user" in connection.introspection.table_names():
            raise DatabaseError("could not extend file")
        migrate_forward()

    monkeypatch.setattr(importing, "migrate_forward", fail_on_rows)
    with pytest.raises(ImportFailed, match="could not extend file"):
        import_from(OLDEST)
    assert_empty_and_usable(settings)


def test_a_damaged_older_export_leaves_nothing(environment, settings, tmp_path):
    (damaged := tmp_path / "damaged.zip").write_bytes(OLDEST.read_bytes().replace(b"Dogs", b"Cats"))
    with pytest.raises(DamagedExport):
        import_from(damaged)
    assert_empty_and_usable(settings)


def test_tables_are_not_replaced_under_a_running_server(environment):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO procrastinate_workers DEFAULT VALUES")
    with pytest.raises(ImportFailed, match="Stop the server"):
        import_from(OLDEST)
