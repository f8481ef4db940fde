"""Addresses other than loopback are only looked up in a stubbed resolver, and never connected to."""

import socket

import pytest

from sources.errors import NotAllowed
from sources.places.addresses import Guard
from tests.sources.steps import names_in_use

PUBLIC = "93.184.215.14"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.1.9", "169.254.1.1", "100.64.0.9", "0.0.0.0"),
        *("224.0.0.9", "::1", "fe80::9", "fd12::9", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::"),
    ],
)
def test_a_name_with_any_private_or_link_local_address_is_refused(names, address):
    names["host.test"] = [PUBLIC, address]
    with pytest.raises(NotAllowed, match="RAG_SOURCE_PRIVATE_HOSTS"):
        Guard().addresses_of("host.test")


def test_the_operator_opens_names_and_networks(names, settings):
    settings.SOURCE_PRIVATE_HOSTS = ["wiki.test", "10.1.0.0/16"]
    names |= {"wiki.test": ["192.168.1.9"], "files.test": ["10.1.2.3"], "other.test": ["10.2.0.1"]}
    assert Guard().addresses_of("wiki.test") == ["192.168.1.9"]
    assert Guard().addresses_of("files.test") == ["10.1.2.3"]
    with pytest.raises(NotAllowed):
        Guard().addresses_of("other.test")


def test_a_public_source_cannot_lead_even_to_an_opened_host(names, settings):
    settings.SOURCE_PRIVATE_HOSTS = ["wiki.test"]
    names |= {"public.test": [PUBLIC], "wiki.test": ["10.1.2.3"]}
    guard = Guard()
    assert guard.addresses_of("public.test") == [PUBLIC]
    with pytest.raises(NotAllowed, match="public source"):
        guard.addresses_of("wiki.test")


@pytest.mark.parametrize("kind", ["page", "site", "sitemap"])
def test_by_default_a_private_server_is_never_asked(new_site, follow, kind):
    inside = new_site("inside.test")
    assert follow(kind, inside.url).last["error"]["code"] == "not_allowed"
    assert inside.requests == []


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_redirect_does_not_get_past_the_guard(site, new_site, follow, path):
    inside = new_site("inside.test")
    site.page("/")
    site.redirect(path, f"{inside.url}/")
    assert follow("page", site.url).last["error"]["code"] == "not_allowed"
    assert inside.requests == [] and names_in_use() == []


def test_the_connection_goes_to_the_address_that_was_checked(site, follow, monkeypatch):
    """A name that is resolved again for the connection could give another address."""
    resolve, connected_to = socket.getaddrinfo, set()

    def record(host, port, *arguments, **options):
        connected_to.update([host] if port else [])
        return resolve(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", record)
    site.put("/a.txt", "text", content_type="text/plain")
    follow("page", f"{site.url}/a.txt")
    assert connected_to == {"127.0.0.1"}
