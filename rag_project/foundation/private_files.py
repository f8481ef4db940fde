"""Files and folders that only their owner may read."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from rag_project.foundation.errors import SetupError


def private_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.stat().st_uid != os.geteuid():
            raise SetupError(f"{path} belongs to another user. Run as that user, or set RAG_DATA_DIR.")
        path.chmod(0o700)
    except OSError as error:
        raise SetupError(
            f"{path} cannot be used ({error.strerror}). Set RAG_DATA_DIR to a folder of yours."
        ) from error
    return path


def stored_secret(path: Path) -> str:
    """The secret in this file, which is generated on first use."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # A link appears whole or not at all, and the first of two racing processes wins.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
