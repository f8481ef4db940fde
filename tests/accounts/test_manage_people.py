import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from accounts.models import ApiKey, Invitation
from accounts.users import first_administrator_token
from tests.accounts.people import PASSWORD, signed_in_as
from tests.portal.pages import find, texts


def save(client, user, **ticks):
    form = {"username": user.username, "date_joined_0": "2024-01-01", "date_joined_1": "09:00"}
    return client.post(f"/admin/auth/user/{user.id}/change/", form | ticks)


def test_the_last_administrator_stays_until_there_is_another(portal_as, reader):
    only = User.objects.create_superuser("only", password=PASSWORD)
    client, delete = portal_as(only), f"/admin/auth/user/{only.id}/delete/"
    refused = [save(client, only, is_superuser="on"), save(client, only, is_active="on")]
    refused += [client.post(delete, {"post": "yes"})]
    refused += [
        client.post(
            "/admin/auth/user/", {"action": "delete_selected", "_selected_action": only.id, "post": "yes"}
        )
    ]
    assert all("Nobody else could administer" in page.text for page in refused)

    assert save(client, reader, is_active="on", is_superuser="on").status_code == 302
    assert portal_as(reader).get("/admin/auth/user/").status_code == 200
    assert save(client, only, is_superuser="on").status_code == 302
    assert not User.objects.get(id=only.id).is_active


@pytest.mark.parametrize("typed", ["READER", "Reader@Example.ORG"])
def test_any_spelling_signs_in_and_all_share_one_limit(client, reader, typed):
    client.post("/sign-in", {"username": typed, "password": PASSWORD})
    assert signed_in_as(client) == "reader"
    for name in ("reader", "Reader", "rEader", "reAder", "reader@example.org"):
        Client().post("/sign-in", {"username": name, "password": "guess"})
    assert Client().post("/sign-in", {"username": typed, "password": PASSWORD}).status_code == 429


def test_an_address_that_two_share_signs_neither_in(client, reader):
    User.objects.create_user("twin", reader.email, PASSWORD)
    client.post("/sign-in", {"username": reader.email, "password": PASSWORD})
    assert signed_in_as(client) == ""


def test_with_a_mail_server_set_up_needs_an_address(client, db, mails):
    link = f"/setup/{first_administrator_token()}"
    form = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}
    assert "required" in texts(client.post(link, form), ".errorlist")[0]
    client.post(link, form | {"email": "first@example.org"})
    assert User.objects.get().email == "first@example.org"


def test_a_groups_page_lists_and_changes_its_members(admin, reader, owner):
    admin.post("/admin/auth/group/add/", {"name": "Crew", "members": [reader.id]})
    address = f"/admin/auth/group/{Group.objects.get().id}/change/"
    assert texts(admin.get(address), "//select[@name='members']/option[@selected]") == ["reader"]
    admin.post(address, {"name": "Crew", "members": [owner.id]})
    assert list(Group.objects.get().user_set.all()) == [owner]


@pytest.mark.parametrize(
    ("address", "form", "made"),
    [
        ("/keys", {"name": "Bot", "days": 7}, ApiKey),
        ("/admin/accounts/apikey/add/", {"name": "Bot"}, ApiKey),
        ("/people", {"emails": "new@example.org"}, Invitation),
    ],
)
def test_reloading_a_page_with_a_secret_changes_nothing_but_a_new_form_does(admin, address, form, made):
    def filled_in():
        token = find(admin.get(address), "//input[@name='csrfmiddlewaretoken']/@value")[0]
        return form | {"csrfmiddlewaretoken": token, "user": User.objects.get().id}

    admin.post(address, sent := filled_in())
    first = list(made.objects.values_list("digest"))
    assert "already" in admin.post(address, sent, follow=True).text
    assert list(made.objects.values_list("digest")) == first and len(first) == 1
    admin.post(address, filled_in())
    assert list(made.objects.values_list("digest")) != first
