"""The collections that their owners have opened to a channel."""

import datetime
from collections.abc import Collection as Many

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.urls import reverse

from foundation.database.locks import lock
from foundation.errors import NotFound
from ingestion.corpus import sharing
from ingestion.models import Collection, Membership
from slack_bot.models import Channel

LINK_LIFETIME = datetime.timedelta(days=1)
_SALT = "slack channel"


@transaction.atomic
def channel_of(slack_id: str, name: str) -> Channel:
    """Its user's name is what a collection's sharing page shows. The colon keeps it from the lists of people."""
    lock(f"slack channel {slack_id}")
    username = f"Slack: #{name[:80]} ({slack_id})"
    if channel := Channel.objects.filter(slack_id=slack_id).first():
        User.objects.filter(id=channel.user_id).exclude(username=username).update(username=username)
        return channel
    user = User.objects.create(username=username, password=make_password(None))
    return Channel.objects.create(slack_id=slack_id, user=user)


def opening_link(channel: Channel) -> str:
    """Only those in the channel get it, so nobody else can make the bot quote their documents there."""
    return settings.PUBLIC_URL + reverse("slack_channel", args=[signing.dumps(channel.slack_id, salt=_SALT)])


def channel_behind(token: str) -> Channel:
    try:
        return Channel.objects.get(slack_id=signing.loads(token, salt=_SALT, max_age=LINK_LIFETIME))
    except (signing.BadSignature, Channel.DoesNotExist):
        raise NotFound(
            "This link has expired. Mention the bot in the channel, with no question, for a new one."
        ) from None


@transaction.atomic
def open_only(channel: Channel, chosen: Many[Collection], among: Many[Collection], owner: User) -> None:
    """Other owners' collections stay as they are."""
    memberships = dict(Membership.objects.filter(user=channel.user).values_list("collection", "id"))
    for collection in among:
        if collection in chosen and collection.id not in memberships:
            sharing.share(collection, channel.user, Membership.Role.VIEWER, owner)
        elif collection not in chosen and collection.id in memberships:
            sharing.unshare(collection, memberships[collection.id], owner)
