"""Temporary files hold documents. In the data folder they are private, and the sweep finds what a kill leaves."""

import os
import tempfile
from pathlib import Path

from django.conf import settings

from foundation.files.private import private_folder

LONGEST_FOLDER = 60  # Chromium puts a socket there, and a socket's path has at most 107 bytes.


def temporary_folder() -> Path:
    """Not `tmp`: the data folder may have one of its owner's, and this one gets emptied."""
    return settings.DATA_DIR / "footnote-tmp"


def use_temporary_folder() -> None:
    """For this process and its children."""
    if len(bytes(temporary_folder())) <= LONGEST_FOLDER:
        os.environ["TMPDIR"] = tempfile.tempdir = str(private_folder(temporary_folder()))
