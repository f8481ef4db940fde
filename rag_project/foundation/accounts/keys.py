"""Making and recognizing API keys."""

import hashlib
import secrets

from django.contrib.auth.models import User

from rag_project.foundation.accounts.models import ApiKey


def issue_key(record: ApiKey) -> str:
    """Saves the record with a new key, which is returned and can never be shown again."""
    key = f"fn_{secrets.token_urlsafe(32)}"
    record.prefix, record.digest = key[:9], _digest(key)
    record.save()
    return key


def user_with_key(key: str) -> User | None:
    return User.objects.filter(api_keys__digest=_digest(key), is_active=True).first()


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
