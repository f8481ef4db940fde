import runpy
import sys

import httpx2
import pytest
from django.contrib.auth.models import Group, Permission, User
from django.test import Client

from accounts.users import first_administrator_token
from foundation.errors import SetupError
from rag_project import settings as product_settings
from tests.accounts.people import signed_in_as
from tests.accounts.provider import CLIENT_ID, SECRET, running_provider
from tests.portal.pages import find

NEW = {"sub": "1001", "preferred_username": "newcomer", "email": "new@example.org", "email_verified": True}


@pytest.fixture
def use(settings, monkeypatch):
    """Takes the settings that the environment's variables give."""

    def use(url):
        for name, value in {"URL": url, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": SECRET}.items():
            monkeypatch.setenv(f"RAG_OIDC_{name}", value)
        monkeypatch.delitem(sys.modules, "rag_project.environment", raising=False)
        read = runpy.run_path(product_settings.__file__)
        settings.OIDC_URL, settings.SOCIALACCOUNT_PROVIDERS = (
            read["OIDC_URL"],
            read["SOCIALACCOUNT_PROVIDERS"],
        )

    return use


@pytest.fixture
def provider(db, use):
    with running_provider() as provider:
        use(provider.url + "/")
        yield provider


def way_back(provider, address, **claims):
    provider.claims = NEW | claims
    return httpx2.get(address, trust_env=False).headers["Location"]


def sign_on(provider, client, next="", **claims):
    return client.get(way_back(provider, client.get("/sso", {"next": next}).url, **claims))


def connect(provider, client, **claims):
    [address] = find(client.post("/sso/connect"), "//main//a/@href")
    return client.get(way_back(provider, address, **claims))


def groups_of(username):
    return set(User.objects.get(username=username).groups.values_list("name", flat=True))


def test_a_first_login_creates_an_unprivileged_account(provider, client, collection):
    assert "Use single sign-on" in client.get("/sign-in").text
    assert (
        sign_on(provider, client, "/collections", is_superuser=True, groups=["admin"]).url == "/collections"
    )
    user = User.objects.get(username=signed_in_as(client))
    assert (user.username, user.email) == ("newcomer", "new@example.org")
    assert not (
        user.is_staff or user.is_superuser or user.has_usable_password() or user.get_all_permissions()
    )
    assert client.get(f"/collections/{collection.id}").status_code == 404
    assert client.session.get_expiry_age() == 12 * 3600


def test_the_subject_is_the_same_person_under_a_new_name(provider, client):
    sign_on(provider, Client())
    assert (
        sign_on(provider, client, "https://example.org/", preferred_username="b", email="b@example.org").url
        == "/"
    )
    assert (signed_in_as(client), User.objects.count()) == ("newcomer", 1)


def test_the_same_subject_at_another_provider_is_someone_else(provider, client, use):
    sign_on(provider, Client())
    with running_provider() as other:
        use(other.url)
        sign_on(other, client, email="other@example.org")
    assert signed_in_as(client) == "newcomer-2"


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("reader", "reader-2"),
        ("READER", "READER-2"),
        ("footnote:commands", "footnote-commands"),
        (None, "new"),
    ],
)
def test_a_name_takes_over_no_account(provider, client, reader, wanted, given):
    sign_on(provider, client, preferred_username=wanted)
    assert signed_in_as(client) == given


@pytest.mark.parametrize("verified", [False, "false"])
def test_an_unverified_address_takes_over_no_account_and_is_not_kept(provider, client, reader, verified):
    sign_on(provider, client, email=reader.email, email_verified=verified)
    assert signed_in_as(client) == "newcomer"
    assert User.objects.get(email=reader.email) == reader


def test_someone_with_an_account_connects_it_themselves(provider, client, reader, portal_as):
    assert "Connect single sign-on" in sign_on(provider, client, email="Reader@example.org").text
    assert (signed_in_as(client), User.objects.count()) == ("", 1)
    portal = portal_as(reader)
    assert portal.get("/sso/connect").status_code == 405 and "/sso/connect" in portal.get("/keys").text
    connect(provider, portal)
    assert "/sso/connect" not in portal.get("/keys").text
    sign_on(provider, client)
    assert signed_in_as(client) == "reader"


def test_signing_on_in_someone_elses_session_connects_nothing(provider, reader, portal_as):
    portal = portal_as(reader)
    portal.get(way_back(provider, portal.get("/sso", {"process": "connect"}).url))
    assert signed_in_as(portal) == "newcomer"
    assert connect(provider, portal_as(reader)).status_code == 409
    assert not reader.socialaccount_set.exists()


def test_the_providers_groups_come_and_go_and_local_ones_stay(provider, client, collection):
    collection.memberships.create(group=Group.objects.create(name="sso:Finance"))
    Group.objects.create(name="Board")
    sign_on(provider, client, groups=["Finance", "Board", "", 7, "x" * 150])
    assert groups_of("newcomer") == {"sso:Finance", "sso:Board"}
    assert client.get(f"/collections/{collection.id}").status_code == 200
    User.objects.get(username="newcomer").groups.create(name="Choir")
    provider.token_claims = {"groups": "Legal"}
    sign_on(provider, client)
    assert groups_of("newcomer") == {"sso:Legal", "Choir"}
    assert client.get(f"/collections/{collection.id}").status_code == 404
    provider.token_claims = {}
    sign_on(provider, client)
    assert groups_of("newcomer") == {"Choir"}


def test_a_deactivated_account_stays_shut(provider, client):
    sign_on(provider, Client())
    User.objects.update(is_active=False)
    assert "deactivated" in sign_on(provider, client).text
    assert not signed_in_as(client)


@pytest.mark.parametrize(
    "fault", [{"aud": "other"}, {"iss": "other"}, {"exp": 1}, {"sub": "1002"}, {"nonce": "old"}]
)
def test_a_token_that_is_not_for_this_sign_on_is_refused(provider, client, fault):
    provider.token_claims = fault
    assert sign_on(provider, client).status_code == 401
    assert not User.objects.exists()


def test_the_way_back_works_once_and_only_in_the_browser_that_left(provider, client):
    address = way_back(provider, client.get("/sso").url)
    assert [browser.get(address).status_code for browser in (Client(), client, client)] == [401, 302, 401]


def test_cancelling_and_an_outage_are_explained(provider, client):
    address = way_back(provider, client.get("/sso").url)
    assert "You cancelled" in client.get(address + "&error=access_denied").text
    address = way_back(provider, client.get("/sso").url)
    provider.is_down = True
    assert [client.get(step).status_code for step in ("/sso", address)] == [502, 502]


def test_an_administrator_who_signs_on_closes_the_set_up_link(provider, client):
    sign_on(provider, client)
    User.objects.update(is_superuser=True)
    assert first_administrator_token() is None


def test_only_a_superuser_disconnects_a_sign_on(provider, admin, portal_as):
    sign_on(provider, Client())
    user, clerk = User.objects.get(username="newcomer"), User.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.set(Permission.objects.all())
    address, link = f"/admin/auth/user/{user.id}/change/", user.socialaccount_set.get()
    inline = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 1, "0-id": link.id, "0-user": user.id, "0-DELETE": "on"}
    form = {"username": "newcomer", "date_joined_0": "2026-01-01", "date_joined_1": "12:00"}
    form |= {f"socialaccount_set-{name}": value for name, value in inline.items()}
    assert portal_as(clerk).post(address, form).status_code == 403
    assert "/admin/socialaccount/" not in portal_as(clerk).get("/admin/").text
    assert admin.get(address).status_code == 200 and admin.post(address, form).status_code == 302
    assert not user.socialaccount_set.exists()


def test_without_a_provider_there_is_no_sign_on(client, db):
    assert "single sign-on" not in client.get("/sign-in").text
    assert {client.get(address).status_code for address in ("/sso", "/sso/callback")} == {404}


def test_a_provider_elsewhere_needs_tls(use):
    with pytest.raises(SetupError, match="https"):
        use("http://localhost.example/realm")
