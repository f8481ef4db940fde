"""Links a Slack account to a user: they sign in, and send the bot the code that they are shown.

A link in the other direction would be easier to abuse, by asking a colleague to open one's own.
"""

import datetime
import re
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from accounts.keys import digest_of, sign_on_has_lapsed
from slack_bot.models import SlackAccount

CODE = re.compile(r"link-[0-9a-f]{16}")
CODE_MINUTES = 10


def new_code(user: User) -> str:
    code = f"link-{secrets.token_hex(8)}"
    SlackAccount.objects.update_or_create(
        user=user, defaults={"code_digest": digest_of(code), "code_made_at": timezone.now()}
    )
    return code


@transaction.atomic
def link(slack_id: str, code: str) -> User | None:
    """None if the code is wrong, used or too old."""
    since = timezone.now() - datetime.timedelta(minutes=CODE_MINUTES)
    waiting = SlackAccount.objects.filter(code_digest=digest_of(code), code_made_at__gt=since)
    if not (account := waiting.select_for_update().first()):
        return None
    SlackAccount.objects.filter(slack_id=slack_id).update(slack_id=None)
    account.slack_id, account.code_digest = slack_id, ""
    account.save()
    return account.user


def linked_user(slack_id: str) -> User | None:
    account = SlackAccount.objects.filter(slack_id=slack_id, user__is_active=True).first()
    return account.user if account and not sign_on_has_lapsed(account.user) else None
