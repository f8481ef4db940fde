"""A real Postgres in a temporary data folder, the real models, and the fixtures that most tests need."""

import gc

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import settings as hypothesis_settings

from accounts.keys import issue_key
from accounts.models import ApiKey
from foundation.database import embedded_postgres
from ingestion.models import Collection
from ingestion.sandbox import pool, process
from rag_project.schema import migrate
from tests import library
from tests.fake_llm import llm  # noqa: F401

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
hypothesis_settings.load_profile("seeded")


# Other tests than its own would only wait for a reader to start again.
pool.IDLE_SECONDS = process.TASKS_PER_CHILD = 100_000

# These folders start first, so that no core stands idle at the end while the other runs a long test.
LONGEST = ["browser", "rag_project", "foundation/inference", "upgrades", "permissions"]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """A file's tests run in one process. So do all those in a browser, which share a server."""
    for item in items:
        is_in_a_browser = item.nodeid.startswith("tests/browser/")
        item.add_marker(pytest.mark.xdist_group("browser" if is_in_a_browser else item.nodeid.split("::")[0]))
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{folder}/") for folder in LONGEST])


def pytest_collection_finish():
    gc.freeze()  # What is loaded by now stays, so the collector need not go through it again and again.


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """The data folder is new, so its own database serves. It is thrown away, and need not wait for the disk."""
    embedded_postgres.OPTIONS["fsync"] = "off"
    with settings.EMBEDDED_DATABASE.running():
        with django_db_blocker.unblock():
            migrate()
        yield
        with django_db_blocker.unblock():
            library.disconnect()


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner")


@pytest.fixture
def stranger(db):
    return User.objects.create_user("stranger")


@pytest.fixture
def collection(owner):
    return Collection.objects.create(name="Handbook", owner=owner)


@pytest.fixture
def add(collection):
    """`add(name, content, **metadata)` uploads a file and runs its jobs to the end."""
    return lambda name, content, into=collection, **metadata: library.add(into, name, content, **metadata)


@pytest.fixture
def api_as(db):
    """A client that sends a user's API key."""
    return lambda user: Client(headers={"Authorization": f"Bearer {issue_key(ApiKey(user=user))}"})


@pytest.fixture
def api(api_as, owner):
    return api_as(owner)
