import pytest
from django.contrib.auth.models import Group, User
from django.test import Client
from django.utils import timezone

from accounts import invitations
from accounts.forms import NewUserForm
from accounts.models import Invitation
from foundation.errors import NotFound
from tests.accounts.people import PASSWORD, link_in, signed_in_as
from tests.portal.pages import texts

FORM = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


def invite(admin, emails="new@example.org", **form):
    return texts(admin.post("/people", {"emails": emails, **form}), "//*[@class='secret']/code")


def test_the_link_makes_one_plain_account_in_the_chosen_groups(admin, client, collection):
    collection.memberships.create(group=(group := Group.objects.create(name="Crew")))
    [link] = invite(admin, groups=group.id)
    assert link.rpartition("/")[2] not in str(Invitation.objects.values().get()) + admin.get("/people").text
    assert "new@example.org" in client.get(link).text
    client.post(link, FORM | {"is_superuser": "on", "email": "other@example.org"})
    user = User.objects.get(username=signed_in_as(client))
    assert (user.email, user.is_staff, user.is_superuser) == ("new@example.org", False, False)
    assert client.get(f"/collections/{collection.id}").status_code == 200
    assert Client().post(link, FORM | {"username": "second"}).status_code == 404


def test_with_a_mail_server_each_gets_their_own_link(admin, client, mails):
    invite(admin, "a@example.org, b@example.org")
    assert [mail["To"] for mail in mails] == ["a@example.org", "b@example.org"]
    client.post(link_in(mails[1]), FORM)
    assert User.objects.get(username="newcomer").email == "b@example.org"


def test_when_the_mail_server_fails_the_links_can_be_copied(admin, broken_mail):
    page = admin.post("/people", {"emails": "a@example.org b@example.org"})
    assert "Check RAG_MAIL_URL" in page.text and page.text.count("pass this link on") == 2
    assert len(broken_mail) == 1


def test_addresses_are_read_as_people_paste_them(admin):
    invite(
        admin,
        '"Crew, Deck" <A@Example.org>; Cook <b@example.org>,\r\n\r\n c@example.org\td@example.org a@example.org;',
    )
    assert [str(invitation) for invitation in Invitation.objects.all()] == [
        f"{n}@example.org" for n in "abcd"
    ]


@pytest.mark.parametrize(
    ("emails", "message"),
    [
        ("a@example.org, b.example.org", "“b.example.org” is not"),
        ("a@example.org, Reader@example.org", "already has an account"),
        (" ".join(f"{n}@example.org" for n in range(101)), "1 to 100"),
    ],
    ids=["malformed", "known", "too many"],
)
def test_a_faulty_list_invites_nobody(admin, reader, emails, message):
    assert message in admin.post("/people", {"emails": emails}).text
    assert not Invitation.objects.exists()


@pytest.mark.parametrize(
    "change", [{"username": "Reader"}, {"password1": "password", "password2": "password"}]
)
def test_a_taken_name_or_a_weak_password_leaves_the_link_working(admin, client, reader, change):
    [link] = invite(admin)
    assert "errorlist" in client.post(link, FORM | change).text
    assert client.post(link, FORM).status_code == 302


ENDINGS = {
    "expired": lambda admin: Invitation.objects.update(expires_at=timezone.now()),
    "withdrawn": lambda admin: admin.post(f"/people/invitations/{Invitation.objects.get().id}"),
    "replaced": invite,
    "sender demoted": lambda admin: User.objects.update(is_superuser=False),
    "account made meanwhile": lambda admin: User.objects.create_user("made", "new@example.org"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_link_that_has_ended_makes_no_account(admin, client, ending):
    [link] = invite(admin)
    ENDINGS[ending](admin)
    assert client.post(link, FORM).status_code in (404, 409)
    assert not User.objects.filter(username="newcomer").exists()


def test_of_two_who_opened_one_link_only_the_first_gets_an_account(admin, client):
    [link] = invite(admin)
    opened = Invitation.objects.get()
    client.post(link, FORM)
    with pytest.raises(NotFound):
        invitations.accept(opened, NewUserForm(FORM | {"username": "second"}, User()))
