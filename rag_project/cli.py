"""`footnote` and `manage.py`: Django's commands, with the database up and migrated."""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext

import django
from django.conf import settings
from django.core.management import execute_from_command_line, get_commands
from django.db import connection

from foundation.errors import FootnoteError, SetupError
from foundation.files.temporary import use_temporary_folder
from rag_project.schema import migrate
from rag_project.secret_key import adopt_secret_key

WITHOUT_DATABASE = {"read"}
# An export must be possible before an upgrade changes anything, and after one has failed.
WITHOUT_MIGRATING = {"export"}
DESPITE_DATABASE_FAULTS = {"doctor"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "rag_project.settings"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The cores are shared out by process and by text already.
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # Or each thread of a child keeps a heap of its own.
    os.umask(0o077)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # Documents are not bound by the locale.
    # Unwinding, unlike the default of dying at once, stops the embedded database.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        _set_up()
        use_temporary_folder()
        with _database(sys.argv[1]) if _needs_database(sys.argv[1:]) else nullcontext():
            execute_from_command_line()
    except FootnoteError as error:
        sys.exit(error.message)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _set_up() -> None:
    """Modules live as long as the process, so looking for garbage among them is wasted time."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _needs_database(arguments: list[str]) -> bool:
    asks_for_help = {"-h", "--help"} & set(arguments)
    return bool(arguments) and arguments[0] in get_commands().keys() - WITHOUT_DATABASE and not asks_for_help


@contextmanager
def _database(command: str) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            if settings.EMBEDDED_DATABASE:
                stack.enter_context(settings.EMBEDDED_DATABASE.running())
            stack.callback(_disconnect)
            if command not in WITHOUT_MIGRATING:
                migrate()
                adopt_secret_key()
        except SetupError as error:
            if command not in DESPITE_DATABASE_FAULTS:
                raise
            print(error.message, file=sys.stderr)
        yield


def _disconnect() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
