import pytest
from django.contrib.auth.models import User
from django.test import Client

from accounts.users import first_administrator_token
from accounts.views import sign_in
from tests.portal.pages import HTMX

PASSWORD = "tall-green-door"
FORM = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def link(db):
    return f"/setup/{first_administrator_token()}"


def test_an_empty_install_says_where_the_link_is_without_giving_it(client, link):
    page = client.get("/sign-in").text
    assert "no administrator yet" in page and link not in page


def test_the_link_creates_one_administrator_and_signs_them_in(client, link):
    assert client.post(link, FORM).url == "/collections"
    assert client.get("/admin/auth/user/").status_code == 200
    assert Client().post(link, FORM | {"username": "second"}).status_code == 404
    assert [user.username for user in User.objects.all()] == ["admin"]
    assert "no administrator yet" not in Client().get("/sign-in").text


@pytest.mark.parametrize("token", ["0" * 32, "None", "é"])
def test_a_wrong_link_creates_nobody(client, db, token):
    assert client.post(f"/setup/{token}", FORM).status_code == 404
    assert not User.objects.exists()


def test_a_weak_password_is_refused_and_the_link_still_works(client, link):
    assert "too common" in client.post(link, FORM | {"password1": "password", "password2": "password"}).text
    assert client.post(link, FORM).status_code == 302


def test_the_loser_of_a_race_for_the_link_gets_no_account(client, link, monkeypatch):
    wait = sign_in.lock_users

    def lose():
        wait()
        User.objects.create_superuser("quicker", password=PASSWORD)

    monkeypatch.setattr(sign_in, "lock_users", lose)
    assert client.post(link, FORM).status_code == 404
    assert not User.objects.filter(username="admin").exists()


def test_signing_in_returns_to_this_site_only(client, db):
    User.objects.create_user("reader", password=PASSWORD)
    credentials = {"username": "reader", "password": PASSWORD}
    assert "correct username and password" in client.post("/sign-in", credentials | {"password": "no"}).text
    assert (
        client.post("/sign-in", credentials | {"next": "/sources/1?from=2&to=3"}).url
        == "/sources/1?from=2&to=3"
    )
    assert client.post("/sign-in", credentials | {"next": "https://example.org/"}).url == "/"


def test_a_changed_password_ends_other_sessions(portal_as, db):
    user = User.objects.create_user("reader", password=PASSWORD)
    here, elsewhere, new = portal_as(user), portal_as(user), "short-blue-window"
    here.post("/password", {"old_password": PASSWORD, "new_password1": new, "new_password2": new})
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)
    assert Client().login(username="reader", password=new)


def test_after_signing_out_a_script_is_sent_to_sign_in_and_gets_no_page(portal):
    portal.post("/sign-out")
    response = portal.post("/questions", headers=HTMX | {"HX-Current-URL": "/review"})
    assert (response.status_code, response["HX-Redirect"]) == (401, "/sign-in?next=/review")
