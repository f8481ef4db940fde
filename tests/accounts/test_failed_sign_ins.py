from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test import Client

from accounts import attempts
from accounts.models import Attempt
from tests.accounts.people import NEW_PASSWORD, PASSWORD, signed_in_as


def sign_in(username="reader", password="wrong", address="192.0.2.1"):
    """The address is only what the request claims to come from."""
    form = {"username": username, "password": password}
    return Client(REMOTE_ADDR=address).post("/sign-in", form)


def fail(times, **who):
    assert {sign_in(**who).status_code for _ in range(times)} == {200}


@pytest.mark.parametrize("username", ["reader", "nobody"])
def test_after_five_failures_even_the_right_password_waits(reader, username):
    fail(5, username=username)
    refused = sign_in(username, PASSWORD)
    assert refused.status_code == 429 and "Try again in 15 minutes" in refused.text
    assert Attempt.objects.count() == 5 and username not in str(Attempt.objects.values())


def test_the_wait_ends(reader):
    fail(5)
    Attempt.objects.update(at=F("at") - attempts.WINDOW)
    assert sign_in(password=PASSWORD).status_code == 302
    assert not Attempt.objects.exists()


def test_a_guesser_elsewhere_neither_locks_a_person_out_nor_gains_by_their_signing_in(reader):
    fail(5)
    assert sign_in(password=PASSWORD, address="192.0.2.2").status_code == 302
    assert sign_in().status_code == 429


def test_many_addresses_share_a_limit_for_one_name(reader, monkeypatch):
    monkeypatch.setattr(attempts, "MOST_FOR_NAME", 3)
    assert [sign_in(address=f"192.0.2.{n}").status_code for n in range(4)] == [200, 200, 200, 429]


def test_many_names_share_a_limit_for_one_network(reader, monkeypatch):
    monkeypatch.setattr(attempts, "MOST_FROM_ADDRESS", 3)
    assert [sign_in(f"n{n}", address=f"2001:db8::{n}").status_code for n in range(4)] == [200, 200, 200, 429]
    assert sign_in(address="2001:db8:1::1").status_code == 200


def test_guesses_on_many_connections_at_once_get_no_more_tries(django_db_setup, django_db_blocker):
    def guess(_):
        try:
            return sign_in().status_code
        finally:
            connection.close()

    with django_db_blocker.unblock(), ThreadPoolExecutor(8) as pool:
        try:
            statuses = list(pool.map(guess, range(16)))
        finally:
            Attempt.objects.all().delete()
    assert statuses.count(200) <= 5 and set(statuses) <= {200, 429}


def test_the_admin_has_no_way_in_of_its_own(client, reader, portal_as):
    assert portal_as(reader).get("/admin/", follow=True).status_code == 403
    User.objects.update(is_staff=True)
    form = {"username": "reader", "password": PASSWORD}
    assert client.post("/admin/login/", form).url == "/sign-in?next=/admin/"
    assert not signed_in_as(client)
    assert client.get("/admin/auth/", follow=True).redirect_chain[-1][0] == "/sign-in?next=/admin/auth/"


def test_the_old_password_cannot_be_guessed_from_an_open_session(reader, portal_as):
    portal, form = portal_as(reader), {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert {portal.post("/password", {"old_password": PASSWORD}).status_code for _ in range(6)} == {200}
    guesses = [portal.post("/password", form | {"old_password": "wrong"}).status_code for _ in range(6)]
    assert guesses == [200] * 5 + [429]
