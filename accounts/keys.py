"""Making and recognizing API keys."""

import datetime
import hashlib
import secrets

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Max
from django.utils import timezone

from accounts.models import ApiKey, KeyHolder

DAYS_WITHOUT_SIGN_ON = 30
SHOWN_ONCE = (
    "This key was made already, and is shown only once. If you did not copy it, revoke it and make another."
)


def issue_key(record: ApiKey) -> str:
    """Saves the record with a new key, which is returned and can never be shown again."""
    key = f"fn_{secrets.token_urlsafe(32)}"
    record.prefix, record.digest = key[:9], digest_of(key)
    record.save()
    return key


def user_with_key(key: str) -> KeyHolder | None:
    """Pass on this very object: it carries the key's limits to the `access` modules, which apply them."""
    record = ApiKey.objects.filter(digest=digest_of(key)).first()
    if record is None or record.has_expired:
        return None
    user: KeyHolder | None = KeyHolder._base_manager.filter(id=record.user_id, is_active=True).first()
    if user is None or sign_on_has_lapsed(user):
        return None
    if record.last_used_on != timezone.localdate():
        ApiKey.objects.filter(id=record.id).update(last_used_on=timezone.localdate())
    user.key, user.account_is_superuser = record, user.is_superuser
    if record.is_limited:
        user.is_superuser = user.is_staff = False
    return user


def sign_on_has_lapsed(user: User) -> bool:
    """A provider does not tell us whom it has removed. Such a person just never signs on again."""
    if not settings.OIDC_URL:
        return False
    last = SocialAccount.objects.filter(user=user.pk).aggregate(last=Max("last_login"))["last"]
    return bool(last) and last < timezone.now() - datetime.timedelta(days=DAYS_WITHOUT_SIGN_ON)


def limited_key_of(user: User) -> ApiKey | None:
    return user.key if isinstance(user, KeyHolder) and user.key.is_limited else None


def agent_key_of(user: User) -> ApiKey | None:
    return user.key if isinstance(user, KeyHolder) and user.is_agent else None


def has_superuser_account(user: User) -> bool:
    """Whatever the limits of their key."""
    return user.account_is_superuser if isinstance(user, KeyHolder) else user.is_superuser


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
