import pytest
from django.contrib.auth.models import User

from answers.asking import Question, ask
from tests.portal.conftest import admin, member, portal, portal_as  # noqa: F401


@pytest.fixture
def handbook(add, collection):
    add("ferry.txt", "The ferry to the island leaves at noon. A day ticket costs 9 euros.")
    return collection


@pytest.fixture
def asks(handbook):
    """`asks("ann", question)` is the answer that this member of the handbook gets."""

    def as_member(name, question, collections=()):
        user, is_new = User.objects.get_or_create(username=name)
        if is_new:
            handbook.memberships.create(user=user)
        return ask(user, Question(question, collections))

    return as_member
