from contextlib import suppress

import pytest
from django.contrib.auth.models import User
from django.test import Client

from answers import asking
from answers.conversations.access import answers_for
from answers.views import turns
from foundation.llm.errors import ModelServerError


@pytest.fixture
def portal_as(db):
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def portal(portal_as, owner):
    return portal_as(owner)


@pytest.fixture
def admin(portal_as):
    return portal_as(User.objects.create_superuser("admin"))


@pytest.fixture
def member(collection):
    """`member(role)` is a new user with that role in the collection."""

    def join(role):
        user = User.objects.create_user(role)
        collection.memberships.create(user=user, role=role)
        return user

    return join


@pytest.fixture(autouse=True)
def answer_in_the_request(monkeypatch):
    """Another thread would not see the test's transaction. The browser tests answer in the background."""

    def ask(user, question):
        with suppress(ModelServerError):
            return asking.ask(user, question)
        return answers_for(user).last()

    monkeypatch.setattr(turns, "start_asking", ask)
