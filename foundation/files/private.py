"""Folders that only their owner may read."""

import os
from pathlib import Path

from foundation.errors import SetupError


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
