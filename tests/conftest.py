"""A real Postgres in a temporary data folder, the real models, and the fixtures that most tests need."""

import gc

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import settings as hypothesis_settings

from accounts.keys import issue_key
from accounts.models import ApiKey
from ingestion.models import Collection
from rag_project.schema import migrate
from tests import library
from tests.fake_llm import llm  # noqa: F401

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # What is loaded by now stays, so the collector need not go through it again and again.


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """The data folder is new, so its own database serves."""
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
