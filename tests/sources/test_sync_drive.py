"""The real rclone, against its own WebDAV and SFTP servers on loopback."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from django.urls import reverse

from ingestion.viewer.locations import viewer_url
from sources.places import drives, folders, rclone
from tests.library import run_jobs
from tests.portal.conftest import portal_as  # noqa: F401
from tests.portal.pages import find
from tests.sources.steps import content, names_in_use, notes, write

PASSWORD = "drive-password"


@contextmanager
def served(protocol, root):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--addr=127.0.0.1:{port}", "--user=team", f"--pass={PASSWORD}", "--dir-cache-time=0s"]
    private = [f"--cache-dir={root.parent / 'cache'}", f"--config={os.devnull}", "--quiet"]
    with subprocess.Popen(["rclone", "serve", protocol, root, *options, *private]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield port
        finally:
            server.kill()


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    (root := tmp_path_factory.mktemp("drive") / "root").mkdir()
    password = subprocess.check_output(["rclone", "obscure", PASSWORD], text=True).strip()
    with served("webdav", root) as webdav, served("sftp", root) as sftp:
        remotes = f"""
[dav]\ntype = webdav\nurl = http://127.0.0.1:{webdav}\nuser = team\npass = {password}
[ssh]\ntype = sftp\nhost = 127.0.0.1\nport = {sftp}\nuser = team\npass = {password}\nshell_type = none
[locked out]\ntype = webdav\nurl = http://127.0.0.1:{webdav}\nuser = nobody\npass = {password}
"""
        yield root, remotes, f"http://127.0.0.1:{webdav}"


@pytest.fixture
def drive(servers, settings, tmp_path, monkeypatch):
    """A new folder, which each remote has under the folder's name."""
    root, remotes, _ = servers
    settings.RCLONE_CONFIG = tmp_path / "rclone.conf"
    settings.RCLONE_CONFIG.write_text(remotes)
    monkeypatch.setattr(folders, "QUIET_SECONDS", 0)
    (folder := root / tmp_path.name).mkdir()
    return folder


@pytest.fixture
def downloads(monkeypatch):
    names, running = [], rclone.running

    def record(*arguments, **options):
        names.extend([arguments[-1].rpartition("/")[2]] * (arguments[0] == "cat"))
        return running(*arguments, **options)

    monkeypatch.setattr(rclone, "running", record)
    return names


@pytest.mark.parametrize("remote", ["dav", "ssh"])
def test_a_drive_is_followed_as_a_folder_is(drive, follow, downloads, remote):
    odd = "--config=a b [1]*{é}.txt"
    write(
        drive, {"hr/leave.txt": "27 days.", odd: "Odd.", "old.txt": "Old.", "~$a.docx": "x", "empty.txt": ""}
    )
    source = follow("rclone", f"{remote}:{drive.name}", folder_fields=["department"])
    assert source.last["counts"] == {"added": 3, "failed": 1} and source.errors() == {
        "empty.txt": "empty_file"
    }
    assert (
        content(source.document(odd)) == "Odd."
        and source.document("hr/leave.txt").given["department"] == "hr"
    )
    moving = source.document(odd)

    downloads.clear()
    assert source.sync()["counts"] == {"unchanged": 3, "failed": 1} and downloads == []

    write(drive, {"hr/leave.txt": "30 days now."})
    (drive / odd).rename(drive / "plain.txt")
    (drive / "old.txt").unlink()
    assert source.sync()["counts"] == {"updated": 1, "renamed": 1, "withdrawn": 1, "failed": 1}
    assert source.document("plain.txt") == moving and names_in_use() == ["leave.txt", "plain.txt"]
    assert content(source.document("hr/leave.txt")) == "30 days now."


def test_a_citation_links_back_to_the_file(drive, follow, servers, portal_as, owner):  # noqa: F811
    write(drive, {"a b.txt": "The ferry leaves at noon."})
    source = follow("rclone", f"dav:{drive.name}")
    run_jobs("reading")
    page = portal_as(owner).get(viewer_url(source.document("a b.txt").chunk_set_id, 0, 9))
    assert f"{servers[2]}/{drive.name}/a%20b.txt" in find(page, "//a/@href")
    source.change(link_base="https://files.example.org/team/")
    assert source.document("a b.txt").origin == "https://files.example.org/team/a%20b.txt"


def test_a_broken_listing_withdraws_nothing(drive, follow):
    write(drive, notes(2))
    source = follow("rclone", f"dav:{drive.name}")
    for location, cause in [(f"locked out:{drive.name}", "401"), ("ssh:nowhere", "directory not found")]:
        error = source.change(location=location)["error"]
        assert error["code"] == "unreachable" and cause in error["message"]
        assert names_in_use() == ["0.txt", "1.txt"]


def test_a_folder_that_cannot_be_listed_keeps_its_documents_and_the_rest_goes_on(drive, follow, settings):
    write(drive, {"a/1.txt": "One.", "a/2.txt": "Two.", "b/3.txt": "Three."})
    with settings.RCLONE_CONFIG.open("a") as file:
        file.write(f"[both]\ntype = combine\nupstreams = a=ssh:{drive.name}/a b=ssh:{drive.name}/b\n")
    source = follow("rclone", "both:")
    (drive / "b").rename(drive / "away")
    (drive / "a/2.txt").unlink()
    assert source.sync()["counts"] == {"unchanged": 1, "withdrawn": 1, "failed": 1}
    assert source.errors() == {"b": "refused"} and names_in_use() == ["1.txt", "3.txt"]


def test_a_file_that_grows_after_the_listing_waits(drive, follow, monkeypatch):
    write(drive, {"report.txt": "The first half"})
    monkeypatch.setattr(drives, "sleep", lambda _: write(drive, {"report.txt": "The first half, and more"}))
    assert follow("rclone", f"dav:{drive.name}").errors() == {"report.txt": "still_being_written"}


def test_googles_own_documents_have_no_size_and_keep_their_id_when_renamed(drive, follow, monkeypatch):
    """What rclone lists for Google Drive is laid over a real remote. Each export of a document has other bytes."""
    listed, location = drives._list, rclone.allowed_location

    def as_google(place):
        return [file._replace(size=-1, id="1AbC\tshortcut") for file in listed(place)[0]], ()

    monkeypatch.setattr(drives, "_list", as_google)
    monkeypatch.setattr(
        rclone, "allowed_location", lambda at: location(at)._replace(options={"type": "drive"})
    )
    write(drive, {"Plan.txt": "First export."})
    source = follow("rclone", f"dav:{drive.name}")
    document = source.document("Plan.txt")
    assert document.origin == "https://drive.google.com/open?id=1AbC"
    (drive / "Plan.txt").unlink()
    write(drive, {"Roadmap.txt": "Second export."})
    source.sync()
    assert source.document("Roadmap.txt") == document and names_in_use() == ["Roadmap.txt"]


def test_only_the_remotes_in_the_file_are_taken(drive, post_source, monkeypatch):
    monkeypatch.setenv("RCLONE_CONFIG_EXTRA_TYPE", "memory")
    ad_hoc = [f":local:{drive}", str(drive), "dav,user=other:", "extra:", "--version", "dav"]
    for location in [*ad_hoc, "dav:a/../b", "dav:a\\..\\b", "dav:．．/b"]:
        response = post_source("rclone", location)
        assert response.status_code == 422 and "location:" in response.json()["message"], location


def test_what_the_operator_must_set_up_is_named(drive, post_source, settings, monkeypatch):
    monkeypatch.setenv("PATH", str(drive))
    assert "apt-get install rclone" in post_source("rclone", "dav:").json()["message"]
    for settings.RCLONE_CONFIG in (None, drive / "missing.conf"):
        assert "RAG_RCLONE_CONFIG" in post_source("rclone", "dav:").json()["message"]


def test_an_administrator_browses_to_a_folder(drive, portal_as, administrator):  # noqa: F811
    write(drive, {"b/1.txt": "One.", "A/deep/2.txt": "Two.", "3.txt": "Three."})
    client, at = portal_as(administrator), f"ssh:{drive.name}"

    def browse(location):
        return client.get(reverse("admin:source_folders"), {"location": location}).json()

    assert ["ssh", "ssh:"] in browse("")["folders"]
    assert browse(at)["folders"] == [["A", f"{at}/A"], ["b", f"{at}/b"]]
    assert "REMOTE:PATH" in browse(f":local:{drive}")["message"]
