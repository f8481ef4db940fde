import socket

import pytest
from django.contrib.auth.models import User

from sources.places import folders
from sources.places.web import fetching
from tests.sources.site import Site
from tests.sources.steps import JSON, Followed


@pytest.fixture
def administrator(db):
    return User.objects.create_superuser("administrator")


@pytest.fixture
def admin_api(api_as, administrator):
    return api_as(administrator)


@pytest.fixture
def post_source(admin_api, collection):
    def post(kind, location, **settings):
        body = {"name": "Files", "collection": collection.id, "kind": kind, "location": str(location)}
        return admin_api.post("/api/v1/sources", body | {"pause_seconds": 0} | settings, JSON)

    return post


@pytest.fixture
def follow(admin_api, post_source):
    """Adds a source, and runs its first sync."""

    def follow(kind, location, **settings):
        response = post_source(kind, location, **settings)
        assert response.status_code == 201, response.text
        return Followed(admin_api, response.json()["id"])

    return follow


@pytest.fixture
def folder(tmp_path, settings, monkeypatch):
    monkeypatch.setattr(folders, "QUIET_SECONDS", 0)
    settings.SOURCE_ROOTS = [tmp_path / "root"]
    (folder := tmp_path / "root" / "files").mkdir(parents=True)
    return folder


@pytest.fixture
def own_ports():
    return set()


@pytest.fixture
def names(monkeypatch, own_ports):
    """What each name resolves to. Even with a broken guard, no socket reaches any but the test's own servers."""
    names, connect = {"127.0.0.1": ["127.0.0.1"]}, socket.socket.connect

    def resolve(host, port, *_, **__):
        if host not in names:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in names[host]]

    def connect_to_own(self, address):
        if address not in [("127.0.0.1", port) for port in own_ports]:
            pytest.fail(f"A connection to {address} was attempted.")
        connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect_to_own)
    return names


@pytest.fixture
def new_site(names, own_ports, monkeypatch):
    monkeypatch.setattr(fetching, "RETRY_SECONDS", (0, 0))
    sites = []

    def start(host):
        sites.append(site := Site(host))
        names[host] = ["127.0.0.1"]
        own_ports.add(site.server_port)
        return site

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def site(new_site, settings):
    settings.SOURCE_PRIVATE_HOSTS = ["wiki.test"]
    return new_site("wiki.test")
