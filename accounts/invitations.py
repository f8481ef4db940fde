"""An invitation is a link that lets one person choose a username and a password."""

import datetime
import secrets
from collections.abc import Iterable

from django.contrib.auth.forms import BaseUserCreationForm
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.keys import digest_of
from accounts.models import Invitation
from foundation.errors import Conflict, NotFound
from foundation.mail import send_mail

VALID_DAYS = 7
_GONE = "This invitation has expired, was withdrawn or was already used. Sign in, or ask for a new one."


@transaction.atomic
def invite(inviter: User, email: str, groups: Iterable[Group]) -> str:
    """Returns the link's path. An earlier link for this address stops working."""
    token = secrets.token_urlsafe(32)
    expires_at = timezone.now() + datetime.timedelta(days=VALID_DAYS)
    details = {"digest": digest_of(token), "invited_by": inviter, "expires_at": expires_at}
    invitation, _ = Invitation.objects.update_or_create(email=email, defaults=details)
    invitation.groups.set(groups)
    return reverse("accept_invitation", args=[token])


def mail_invitation(inviter: User, email: str, link: str) -> None:
    text = (
        f"{inviter.get_full_name() or inviter.username} invites you to Footnote, where you can ask questions "
        f"of your team's documents.\n\nChoose a username and a password here:\n\n{link}\n\n"
        f"The link works once, for {VALID_DAYS} days."
    )
    send_mail("You are invited to Footnote", text, [email])


def invitation_with(token: str) -> Invitation:
    """An invitation is only as good as its sender's rights are today."""
    invitation = Invitation.objects.filter(
        digest=digest_of(token), invited_by__is_active=True, invited_by__is_superuser=True
    ).first()
    if invitation is None or invitation.has_expired:
        raise NotFound(_GONE)
    if User.objects.filter(email__iexact=invitation.email).exists():
        raise Conflict(f"There is an account for {invitation.email} by now. Sign in to that one.")
    return invitation


@transaction.atomic
def accept(invitation: Invitation, form: BaseUserCreationForm) -> User:
    groups = list(invitation.groups.all())
    if not Invitation.objects.select_for_update().filter(digest=invitation.digest):
        raise NotFound(_GONE)
    invitation.delete()
    user = form.save()
    user.groups.set(groups)
    return user
