"""The key that signs sessions and links. It is in the database, so that every machine has the same."""

from django.conf import settings

from foundation.database.connection import schema_lock


def adopt_secret_key() -> None:
    """The first process to ask leaves its own random key for the others.

    The table belongs to no model, so that no export holds the key and no import replaces it.
    """
    with schema_lock() as direct:
        direct.execute("CREATE TABLE IF NOT EXISTS footnote_secret_key (key text NOT NULL)")
        if stored := direct.execute("SELECT key FROM footnote_secret_key").fetchone():
            settings.SECRET_KEY = stored[0]
        else:
            direct.execute("INSERT INTO footnote_secret_key VALUES (%s)", [settings.SECRET_KEY])
