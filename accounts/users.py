"""The accounts that commands act as, and the first administrator."""

from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from foundation.errors import Forbidden, InvalidRequest, NotFound

# The colon keeps this name from anyone who registers or is created by hand.
COMMAND_LINE = "footnote:commands"


def people() -> QuerySet[User]:
    """Without the accounts that Footnote itself acts as, such as for commands and for Slack's channels."""
    return User.objects.exclude(username__contains=":")


def administrators() -> QuerySet[User]:
    """Those who can sign in."""
    has_a_way_in = ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX) | Q(socialaccount__isnull=False)
    return User.objects.filter(has_a_way_in, is_superuser=True, is_active=True)


def are_last_administrators(users: Iterable[User]) -> bool:
    """Call in the transaction that would take them away: two who remove each other then take turns."""
    lock_users()
    return administrators().exists() and not administrators().exclude(id__in=[u.pk for u in users]).exists()


def username_for(typed: str) -> str:
    """From a username or an e-mail address, in any letter case. What fits nobody, or several, signs nobody in."""
    with_password = people().filter(is_active=True).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    for lookup in ("username", "username__iexact", "email__iexact"):
        if len(found := with_password.filter(**{lookup: typed})[:2]) == 1:
            return found[0].username
    return typed.lower()


def check_passwords_are_on() -> None:
    if settings.OIDC_ONLY:
        raise Forbidden("Passwords are switched off here. People come in by single sign-on.")


def end_sessions(user: User) -> None:
    """Django only ignores those of a deactivated user, and so they would come back with the account."""
    theirs = [
        session.pk
        for session in Session.objects.filter(expire_date__gt=timezone.now()).iterator()
        if session.get_decoded().get(SESSION_KEY) == str(user.pk)
    ]
    Session.objects.filter(pk__in=theirs).delete()


def lock_users() -> None:
    """Until the transaction ends, nobody else can create or change one."""
    with connection.cursor() as cursor:
        cursor.execute("LOCK TABLE auth_user IN SHARE ROW EXCLUSIVE MODE")


def command_user(owner: str | None = None) -> User:
    """The user named with --owner, or else a superuser who cannot sign in."""
    if owner is None:
        rights = {"is_superuser": True, "password": make_password(None)}
        return User.objects.get_or_create(username=COMMAND_LINE, defaults=rights)[0]
    if user := User.objects.filter(username=owner).first():
        return user
    raise NotFound(f"There is no user named “{owner}”. Create one in the admin, or with the apikey command.")


def ensure_user(username: str, admin: bool) -> User:
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise InvalidRequest(" ".join(error.messages)) from error
    user = User.objects.get_or_create(username=username, defaults={"password": make_password(None)})[0]
    if not user.is_active:
        raise InvalidRequest(f"The user “{username}” is deactivated. Make them active in the admin first.")
    if admin and not user.is_superuser:
        user.is_superuser = True
        user.save()
    return user


def first_administrator_token() -> str | None:
    """The secret part of the set-up link. There is none once an administrator can sign in."""
    if administrators().exists():
        return None
    # A used link stays dead even if its administrator is later deactivated.
    newest = User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).order_by("id").last()
    return salted_hmac("first administrator", str(newest and newest.pk), algorithm="sha256").hexdigest()[:32]
