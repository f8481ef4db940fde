"""Secrets that Footnote must be able to read again, such as a source's password, are stored encrypted.

The key lies beside the originals: every machine of an installation reaches that place, and neither the
database nor an export holds it.
"""

from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.db import models, transaction

from foundation.database.locks import lock
from foundation.errors import FootnoteError
from foundation.storage import store

KEY_FILE = "secrets.key"


class SecretLost(FootnoteError):
    code = "secret_lost"
    status = 409
    default_message = (
        f"The stored secret was encrypted with another installation’s {KEY_FILE}. Enter the secret again."
    )


class LockedSecret(str):
    """An empty text that stands for a secret whose key is missing. Saving it keeps what was stored."""

    encrypted: str


class EncryptedField(models.TextField):
    """Reads and writes as text. It cannot be filtered by, except for being empty.

    Without the key a row still loads, with an empty secret. Pass the value through `usable` before sending it.
    """

    def from_db_value(self, stored: str | None, *_: Any) -> str | None:
        if not stored:
            return stored
        with suppress(FileNotFoundError, InvalidToken):
            return _cipher().decrypt(stored).decode()
        locked = LockedSecret()
        locked.encrypted = stored
        return locked

    def get_prep_value(self, secret: Any) -> str | None:
        if isinstance(secret, LockedSecret):
            return secret.encrypted
        if not secret:
            return secret
        _make_key_once()
        return _cipher().encrypt(secret.encode()).decode()


def usable(secret: str) -> str:
    if isinstance(secret, LockedSecret):
        raise SecretLost
    return secret


def _cipher() -> Fernet:
    with store.on_disk(KEY_FILE, again_soon=True) as path:
        return Fernet(path.read_bytes())


@transaction.atomic
def _make_key_once() -> None:
    lock(KEY_FILE)
    if not store.exists(KEY_FILE):
        with store.writing(KEY_FILE) as file:
            file.write(Fernet.generate_key())
