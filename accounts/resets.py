"""Links that set a new password. Django's tokens end with the first change of password, or sign-in."""

from django.conf import settings
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from accounts.users import people
from foundation.mail import send_mail


def can_mail_resets() -> bool:
    """The link's host never comes from the request, which anyone can write."""
    return bool(settings.MAIL_URL and settings.PUBLIC_URL)


def mail_reset_links(email: str) -> int:
    """Not to those without a password: it would let them in after the provider has shut them out."""
    users = [
        user for user in people().filter(email__iexact=email, is_active=True) if user.has_usable_password()
    ]
    for user in users:
        text = (
            f"Someone asked to reset the password of your Footnote account, {user.username}.\n\n"
            f"Choose a new one here:\n\n{settings.PUBLIC_URL}{_path(user)}\n\n"
            "The link works once, for a day. If you did not ask for it, ignore this message."
        )
        send_mail("Reset your Footnote password", text, [user.email])
    return len(users)


def hand_out_reset(administrator: User, user: User) -> str:
    """Returns the link's path. The link opens the account, so the user's history in the admin notes it."""
    LogEntry.objects.log_actions(
        administrator.pk, User.objects.filter(id=user.pk), CHANGE, "Made a link to reset the password."
    )
    return _path(user)


def _path(user: User) -> str:
    token = default_token_generator.make_token(user)
    return reverse("reset_password", args=[urlsafe_base64_encode(str(user.pk).encode()), token])
