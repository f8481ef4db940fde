"""What real providers send, and what happens when one stops vouching for somebody."""

import datetime

import pytest
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group, User
from django.test import Client
from django.utils import timezone

from foundation.alerts.models import Alert
from tests.accounts.people import NEW_PASSWORD, PASSWORD, signed_in_as
from tests.accounts.test_reset_password import link_for
from tests.accounts.test_single_sign_on import groups_of, provider, sign_on, use  # noqa: F401

# ruff: noqa: F811
ID = "0b5c7a52-6f0e-4d8e-9d57-3c1f2a9e7b44"


@pytest.mark.parametrize("claim", ["email", "preferred_username"])
def test_without_a_word_on_verification_an_existing_user_gets_no_second_account(
    provider, client, reader, claim
):
    assert (
        "Connect single sign-on"
        in sign_on(provider, client, email_verified=None, **{claim: reader.email}).text
    )
    assert (signed_in_as(client), User.objects.count()) == ("", 1)


def test_names_are_taken_from_the_id_token_too(provider, client):
    provider.token_claims = {"given_name": "Ada", "family_name": "Stone"}
    sign_on(provider, client)
    assert User.objects.get().get_full_name() == "Ada Stone"


def test_groups_made_in_advance_match_a_path_or_an_id(provider, client, admin):
    Group.objects.bulk_create([Group(name="sso:Finance"), Group(name="sso:/Older")])
    inline = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 0, "0-claim": ID}
    admin.post(
        "/admin/auth/group/add/", {"name": "sso:Legal"} | {f"at_provider-{k}": v for k, v in inline.items()}
    )
    sign_on(provider, client, groups=["/Finance", ID, "/Older"])
    assert groups_of("newcomer") == {"sso:Finance", "sso:Legal", "sso:/Older", "sso:Older"}


def test_groups_that_are_too_many_for_a_token_are_fetched_or_their_loss_is_told(provider, client):
    Group.objects.create(name=f"sso:{ID}")
    provider.token_claims, provider.member_objects = {"_claim_names": {"groups": "src1"}}, [ID, "another"]
    sign_on(provider, client)
    assert groups_of("newcomer") == {f"sso:{ID}"} and not Alert.objects.exists()
    provider.member_objects = None
    assert "too many" in client.get(sign_on(provider, client).url, follow=True).text
    assert groups_of("newcomer") == set() and Alert.objects.exists()


def test_keys_stop_after_30_days_without_a_sign_on(provider, api_as):
    sign_on(provider, Client())
    api, statuses = api_as(User.objects.get()), []
    for days in (29, 31):
        SocialAccount.objects.update(last_login=timezone.now() - datetime.timedelta(days))
        statuses.append(api.get("/api/v1/collections").status_code)
    sign_on(provider, Client())
    assert [*statuses, api.get("/api/v1/collections").status_code] == [200, 401, 200]


def test_passwords_can_be_switched_off(provider, admin, client, reader, settings):
    link, settings.OIDC_ONLY = link_for(admin, reader), True
    assert 'type="password"' not in client.get("/sign-in").text
    assert client.post("/sign-in", {"username": "reader", "password": PASSWORD}).status_code == 403
    assert [client.get(address).status_code for address in (link, "/password/forgot")] == [403, 403]
    sign_on(provider, client)
    assert signed_in_as(client) == "newcomer"


@pytest.mark.parametrize(("ticked", "status"), [({}, 200), ({"end_keys": "on"}, 401)])
def test_a_reset_offers_to_end_the_keys(admin, api_as, client, reader, ticked, status):
    api, address = api_as(reader), client.get(link_for(admin, reader)).url
    assert "Revoke all my API keys" in client.get(address).text
    client.post(address, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD} | ticked)
    assert api.get("/api/v1/collections").status_code == status


def test_reactivating_revives_no_session(admin, portal_as, reader):
    session, form = (
        portal_as(reader),
        {"username": "reader", "date_joined_0": "2026-01-01", "date_joined_1": "12:00"},
    )
    for active in ({}, {"is_active": "on"}):
        assert admin.post(f"/admin/auth/user/{reader.id}/change/", form | active).status_code == 302
    assert signed_in_as(session) == "" and signed_in_as(admin)
