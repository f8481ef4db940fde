"""Sets Django up for benchmarks that call the product's functions. Import it before any model.

The data folder is BENCHMARK_DATA_DIR or else a temporary one, and never that of an installation.
"""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import django

from benchmarks.product import default_environment

if "BENCHMARK_DATA_DIR" not in os.environ:
    os.environ["BENCHMARK_DATA_DIR"] = tempfile.mkdtemp(prefix="footnote-")
    atexit.register(shutil.rmtree, os.environ["BENCHMARK_DATA_DIR"], ignore_errors=True)
_environment = default_environment(Path(os.environ["BENCHMARK_DATA_DIR"]))
os.environ.clear()
os.environ.update(_environment, DJANGO_SETTINGS_MODULE="rag_project.settings", OPENBLAS_NUM_THREADS="1")
django.setup()


@contextmanager
def database() -> Iterator[Any]:
    """Gives the user that commands act as."""
    from django.conf import settings

    from accounts.users import command_user
    from rag_project.schema import migrate
    from tests.library import disconnect

    with settings.EMBEDDED_DATABASE.running():
        try:
            migrate()
            yield command_user()
        finally:
            disconnect()
