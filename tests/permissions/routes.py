"""Every route of the site, each of which one of the three walks must know."""

import re
from contextlib import contextmanager

from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.db import transaction
from django.urls import get_resolver

# In the document's text and name, the collection's name, the metadata, and the owner's own question.
SECRETS = [b"Zanzibar", b"merger-plan", b"Boardroom", b"Quokka", b"takeover"]
EVERYONE = ["stranger", "viewer", "editor", "owner"]
READERS, EDITORS, OWNER, SUPERUSERS = EVERYONE[1:], EVERYONE[2:], EVERYONE[3:], []
SHOWN_TO = {"stranger": [], "viewer": SECRETS[:-1], "editor": SECRETS[:-1], "owner": SECRETS}


def routes_of(part):
    """Pairs of a pattern and its name. Whatever is neither the admin nor an API counts as the portal."""
    parts = {"admin": "admin", "api-1": "api", "chat": "api"}
    return [
        (pattern, name or pattern)
        for _, pattern, namespaces, name in extract_views_from_urlpatterns(get_resolver().url_patterns)
        if parts.get(":".join(namespaces or ()), "portal") == part
    ]


def address_of(pattern, ids):
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(ids[found[1]]), pattern)


def secrets_in(content):
    return [secret for secret in SECRETS if secret in content]


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
