"""The product's settings, on an empty data folder and with none of the developer's own variables."""

import atexit
import os
import shutil
import tempfile

for name in [
    name for name in os.environ if name.startswith(("RAG_", "DATABASE_URL")) and name != "RAG_MODEL_DIR"
]:
    del os.environ[name]
os.environ["RAG_DATA_DIR"] = tempfile.mkdtemp(prefix="footnote-test-")
atexit.register(shutil.rmtree, os.environ["RAG_DATA_DIR"], ignore_errors=True)

from rag_project.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow on purpose.
WHITENOISE_AUTOREFRESH = True  # Or each test client lists every static file first.
