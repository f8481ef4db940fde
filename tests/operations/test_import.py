import errno
import json
import os
import shutil
from collections import namedtuple
from pathlib import Path
from zipfile import ZIP_BZIP2, ZipFile

import pytest
from django.contrib.auth.models import Group, User
from django.db import connection

from ingestion.models import ChunkSet, Collection, Version
from operations.doctor import originals
from operations.transfer.archive import MANIFEST
from operations.transfer.errors import DamagedExport, ImportFailed, NewerExport, NotEmpty
from operations.transfer.exporting import export_to
from operations.transfer.importing import import_from
from operations.transfer.layouts import Layout
from tests.library import queue
from tests.operations.exports import contents

VERSIONS = "tables/ingestion_version.tsv"


@pytest.fixture
def move(db, settings, tmp_path):
    """Exports, and then leaves an installation that is empty."""
    settings.MEDIA_ROOT = tmp_path / "old"

    def move(same_folder=False):
        export_to(tmp_path / "export.zip")
        connection.check_constraints()
        with connection.cursor() as cursor:
            cursor.execute("TRUNCATE auth_user, auth_group, procrastinate_jobs RESTART IDENTITY CASCADE")
        if not same_folder:
            settings.MEDIA_ROOT = tmp_path / "new" / "originals"
        return tmp_path / "export.zip"

    return move


@pytest.fixture
def export(move, collection):
    queue(collection, "a.txt", "The ferry leaves at noon.")
    queue(collection, "b.txt", "The last one leaves at nine.")
    return move()


def members_of(path):
    with ZipFile(path) as members:
        return {name: members.read(name) for name in members.namelist()}


def repack(path, members, **options):
    with ZipFile(path, "w", **options) as repacked:
        for name, content in members.items():
            repacked.writestr(name, content)


def every_row():
    with connection.cursor() as cursor:
        tables = [model._meta.db_table for model in Layout.of_database().models]
        return {
            name: cursor.execute(f"SELECT t::text FROM {name} t ORDER BY 1").fetchall() for name in tables
        }


def test_every_row_and_original_arrives_unchanged(move, settings):
    contents.add_unfinished_documents(collection := contents.add_people_and_documents())
    contents.add_ways_in(collection)
    before = every_row()
    import_from(move())
    assert every_row() == before
    assert [finding.state for finding in originals.check()] == ["ok"]
    assert {path.stat().st_mode & 0o777 for path in settings.MEDIA_ROOT.rglob("*")} == {0o600, 0o700}


def test_the_id_of_a_deleted_row_is_not_given_out_again(move, add):
    version = add("a.txt", "The ferry leaves at noon.").current
    deleted = ChunkSet.objects.create(version=version).id
    ChunkSet.objects.filter(id=deleted).delete()
    import_from(move())
    assert ChunkSet.objects.create(version=version).id > deleted


def test_a_disk_that_fills_up_midway_leaves_nothing(export, tmp_path, monkeypatch):
    synced = []

    def fill_up(descriptor):
        synced.append(descriptor)
        if len(synced) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(ImportFailed, match="No space left"):
        import_from(export)
    assert not (tmp_path / "new" / "originals").exists() and not User.objects.exists()


def test_the_data_folder_may_stay_when_the_database_moves(move, collection):
    original = Path(queue(collection, "a.txt", "The ferry leaves at noon.").current.file.path)
    path = move(same_folder=True)
    original.write_text("Something else")
    with pytest.raises(ImportFailed, match="differs from the export"):
        import_from(path)
    assert original.read_text() == "Something else"
    original.write_text("The ferry leaves at noon.")
    import_from(path)
    assert Version.objects.get().file.path == str(original)


def test_originals_that_were_lost_before_do_not_stop_the_rest(move, collection):
    lost, changed = (Path(queue(collection, f"{n}.txt", f"Note {n}").current.file.path) for n in (1, 2))
    lost.unlink()
    changed.write_text("Something else")
    import_from(move())
    assert sorted(finding.message.split()[-1] for finding in originals.check()) == ["altered.", "missing."]


@pytest.mark.parametrize("occupy", [User.objects.create_user, lambda name: Group.objects.create(name=name)])
def test_an_installation_in_use_is_left_alone(export, occupy):
    occupy("first")
    before = every_row()
    with pytest.raises(NotEmpty):
        import_from(export)
    assert every_row() == before


def manifest_with(change):
    def spoil(members):
        manifest = json.loads(members[MANIFEST])
        change(manifest)
        members[MANIFEST] = json.dumps(manifest)

    return spoil


def last_original(members):
    return [name for name in members if name.startswith("originals/")][-1]


def original_named(name):
    def spoil(members):
        old = last_original(members)
        members[VERSIONS] = members[VERSIONS].replace(old.removeprefix("originals/").encode(), name.encode())
        members[f"originals/{name}"] = members.pop(old)

    return spoil


def without_owners(members):
    members["tables/auth_user.tsv"] = b""
    manifest_with(lambda manifest: manifest["tables"]["auth_user"].update(rows=0))(members)


SPOILED = [
    ("newer release", manifest_with(lambda manifest: manifest.update(format=2, tables=None))),
    (
        "newer release",
        manifest_with(lambda manifest: manifest["migrations"].append(["ingestion", "9999_later"])),
    ),
    (
        "is incomplete",
        manifest_with(lambda manifest: manifest["migrations"].remove(["auth", "0001_initial"])),
    ),
    (
        "not those of",
        manifest_with(lambda manifest: manifest["tables"]["auth_user"]["columns"].append('x") --')),
    ),
    ("not those of", manifest_with(lambda manifest: manifest["tables"].pop("auth_group"))),
    ("is not valid", lambda members: members.update({MANIFEST: "[" * 100_000})),
    ("it lacks", lambda members: members.pop(MANIFEST)),
    ("it lacks", lambda members: members.pop(VERSIONS)),
    ("it lacks", lambda members: members.pop(last_original(members))),
    ("its 2 rows", lambda members: members.update({VERSIONS: members[VERSIONS].splitlines(True)[0]})),
    ("refuses its rows", lambda members: members.update({VERSIONS: b"\xff\x00 no rows"})),
    ("refuses its rows", without_owners),
    ("match its checksum", lambda members: members.update({last_original(members): b"Other bytes"})),
    ("outside the folder", original_named("../escaped")),
]


def test_a_spoiled_or_newer_export_is_refused_and_leaves_nothing(export, tmp_path):
    sound, before = members_of(export), every_row()
    for message, spoil in SPOILED:
        spoil(members := dict(sound))
        repack(export, members)
        with pytest.raises((DamagedExport, NewerExport), match=message):
            import_from(export)
        assert not (tmp_path / "new" / "originals").exists()
    assert every_row() == before
    repack(export, sound | {"originals/../../stowaway": b"Named by no row"})
    import_from(export)
    assert Collection.objects.get().documents.count() == 2
    assert not list(tmp_path.rglob("stowaway"))


def test_a_file_that_was_damaged_on_its_way_is_refused(export, tmp_path):
    sound = export.read_bytes()
    for damaged in (b"", b"A letter", sound[: len(sound) // 2], sound.replace(b"at nine", b"at nane")):
        export.write_bytes(damaged)
        with pytest.raises(DamagedExport):
            import_from(export)
    with pytest.raises(ImportFailed, match="no file at"):
        import_from(tmp_path)
    assert not (tmp_path / "new" / "originals").exists() and not User.objects.exists()


def test_an_export_that_would_fill_the_disk_or_the_memory_is_refused_unread(export, monkeypatch):
    members = members_of(export)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(100))
    with pytest.raises(ImportFailed, match="Free some space"):
        import_from(export)
    repack(export, members, compression=ZIP_BZIP2)
    with pytest.raises(DamagedExport, match="kind of compression"):
        import_from(export)
