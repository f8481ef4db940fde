import datetime

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.test import Client

from accounts.users import command_user
from foundation.alerts.models import Alert
from tests.accounts.people import NEW_PASSWORD, link_in, signed_in_as
from tests.library import run_jobs
from tests.portal.pages import texts


def reset(client, link):
    page = client.get(link)
    form = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    return client.post(page.url, form) if page.status_code == 302 else page


def link_for(admin, user):
    return texts(admin.post(f"/people/{user.id}/reset-link"), "//*[@class='secret']/code")[0]


def forgot(client, email):
    response = client.post("/password/forgot", {"email": email})
    run_jobs()
    return response


def test_an_administrators_link_sets_a_password_once_and_ends_other_sessions(
    admin, client, reader, portal_as
):
    elsewhere = portal_as(reader)
    assert "Ask your administrator" in client.get("/password/forgot").text
    link = link_for(admin, reader)
    assert "reader" in client.get(link, follow=True).text
    reset(client, link)
    assert (signed_in_as(client), signed_in_as(elsewhere)) == ("reader", "")
    assert reset(Client(), link).status_code == 404
    assert Client().login(username="reader", password=NEW_PASSWORD)
    assert "Made a link" in admin.get(f"/admin/auth/user/{reader.id}/history/").text


def test_a_link_ends_after_a_day(admin, client, reader, monkeypatch):
    link, later = link_for(admin, reader), datetime.datetime.now() + datetime.timedelta(hours=25)
    monkeypatch.setattr(default_token_generator, "_now", lambda: later)
    assert reset(client, link).status_code == 404


def test_no_link_opens_a_deactivated_account_or_that_of_the_commands(admin, client, reader):
    link = link_for(admin, reader)
    User.objects.filter(id=reader.id).update(is_active=False)
    assert reset(client, link).status_code == 404
    assert admin.post(f"/people/{command_user().id}/reset-link").status_code == 404


def test_people_get_a_link_by_mail_and_the_page_does_not_tell_who_has_an_account(client, reader, mails):
    User.objects.create_user("signs-on", "signs-on@example.org")
    pages = {
        forgot(client, email).text.replace(email.lower(), "")
        for email in ("Reader@example.org", "nobody@example.org", "signs-on@example.org")
    }
    assert len(pages) == 1 and [mail["To"] for mail in mails] == [reader.email]
    reset(client, link_in(mails[0]))
    assert signed_in_as(client) == "reader"


def test_no_link_is_mailed_with_the_requests_own_host(client, reader, mails, settings):
    settings.PUBLIC_URL = ""
    assert "Ask your administrator" in forgot(client, reader.email).text
    assert not mails


def test_a_mailbox_cannot_be_flooded(client, reader, mails):
    assert [forgot(client, reader.email).status_code for _ in range(6)] == [302] * 5 + [429]
    assert len(mails) == 5


def test_administrators_hear_of_a_link_that_was_not_sent(client, reader, broken_mail):
    forgot(client, reader.email)
    assert "was not sent" in Alert.objects.get().message


@pytest.mark.parametrize("link", ["/password/reset/MQ/wrong", "/password/reset/é/é", "/password/reset/AA/x"])
def test_a_wrong_link_is_explained(client, reader, link):
    assert "expired or was already used" in client.get(link).text
