import zipfile

import pytest
from django.db import connection

from foundation.secrets import KEY_FILE
from foundation.storage import store
from operations.transfer.exporting import export_to
from sources.models import Source
from sources.sync.syncing import sync

SECRET = "correct-horse-battery"


@pytest.fixture
def source(collection, site, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "originals"
    location = f"http://wiki.test:{site.server_port}/"
    return Source.objects.create(collection=collection, kind="page", location=location, secret=SECRET)


def test_the_database_holds_the_secret_encrypted(source):
    with connection.cursor() as cursor:
        cursor.execute("SELECT sources_source::text FROM sources_source")
        assert SECRET not in cursor.fetchone()[0]
    assert Source.objects.get().secret == SECRET


def test_an_export_has_neither_the_secret_nor_its_key(source, tmp_path):
    export_to(tmp_path / "export.zip")
    with zipfile.ZipFile(tmp_path / "export.zip") as export:
        everything = b"".join(map(export.read, export.namelist()))
    assert str(source.id).encode() in everything
    assert SECRET.encode() not in everything
    assert store.open(KEY_FILE).read() not in everything


def test_without_the_key_the_source_asks_for_its_secret_and_loses_nothing(source):
    with store.on_disk(KEY_FILE) as path:
        key = path.read_bytes()
        path.unlink()
        sync(source.id)
        without = Source.objects.get()
        assert (without.secret, without.error_code) == ("", "secret_lost")
        without.save()
        path.write_bytes(key)
    assert Source.objects.get().secret == SECRET
